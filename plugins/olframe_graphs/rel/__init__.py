"""The lecture's strategy, and the ways to compute it."""
