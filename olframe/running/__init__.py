"""Tournaments: what to play, where to play it, and how to keep the results."""
