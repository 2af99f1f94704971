"""The proposer for gambling: who wins a match."""
