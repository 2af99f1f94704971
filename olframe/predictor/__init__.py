"""Predictions for named items, with no size or horizon given."""
