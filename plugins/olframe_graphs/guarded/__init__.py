"""A learned proposer, clipped by a Rel guard. Only ``learner`` is imported before a player is built."""
