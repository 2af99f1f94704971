"""Small named checks that a learner or a Nature keeps the rules."""
