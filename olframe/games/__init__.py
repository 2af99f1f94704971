"""The games: what a query, an outcome and a labeling are."""
