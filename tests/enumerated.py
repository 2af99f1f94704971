"""Regret by enumeration, under fractional payoffs that depend on the predictions."""

import itertools

import numpy as np


def every_labeling(game):
    if game.kind == "gambling":
        return np.array(list(itertools.permutations(range(game.n))))
    return np.array(list(itertools.product(range(game.k), repeat=game.n)))


def against_the_lean(game, stretch, seed=0):
    """A Nature that pays a hidden labeling, except when the learner leans on it early in a stretch.

    It takes the round and gives the query, with a function from the prediction to the payoffs.
    """
    rng, labelings = np.random.default_rng(seed), every_labeling(game)
    hidden = labelings[rng.permutation(len(labelings))]

    def present(t):
        items = rng.permutation(game.n)[: game.r]
        truth = game.outcomes(hidden[t // stretch % len(hidden)][None, items])[0]
        payoff = (2 * truth - 1) * rng.uniform(0.6, 1, game.shape)
        price = 0.5 + 0.5 * (t % stretch / stretch) ** 2
        return tuple(items.tolist()), lambda played: -payoff if (played * truth).sum() > price else payoff

    return present


class Record:
    """``totals[t]`` is each labeling's lead over the learner after t rounds."""

    def __init__(self, game):
        self.game, self.labelings = game, every_labeling(game)
        self.totals = [np.zeros(len(self.labelings))]

    def play(self, learner, nature, rounds):
        """Yields after each round."""
        for t in range(rounds):
            items, reveal = nature(t)
            played = learner.predict(items)
            payoff = reveal(played)
            leads = (self.game.outcomes(self.labelings[:, items]) - played).reshape(-1, payoff.size)
            self.totals.append(self.totals[-1] + leads @ payoff.ravel())
            learner.update(items, payoff)
            yield t

    def regret(self, start=0, stop=-1):
        return (self.totals[stop] - self.totals[start]).max()
