"""The best labeling in hindsight: exact where that is quick, else a certified bracket."""
