"""The proposer for max-cut and clusters: whether two items agree."""
