"""The guard for vertex labels, which holds any proposals to a mistake bound.

It is Rel = ½log₂P(labels so far), for a mixture P of Markov chains along a depth-first line. Its slack starts
at log₂n, gains -½log₂p(label) in each round and pays for the mistakes. A proposal is moved just enough to
keep the slack from going below 0, so in any order, whatever is proposed,

    mistakes ≤ log₂n - ½log₂P(labels)
"""

import math

import numpy as np

import olframe
from olframe_guard.chains import Chains

_ROUNDING = 1e-6
"""Slack that is never spent, so that rounding cannot carry the mistakes past the bound."""


class MistakeGuard:
    """A guess is q in [-1, 1], its mean. ``bound`` is the mistakes guaranteed for the labels so far, and
    ``excess`` the most by which they can exceed those of the best labeling within the game's budget."""

    def __init__(self, game: olframe.Game) -> None:
        adjacency, allowance = game.adjacency, olframe.cut_allowance(game.budget)
        self.chains = Chains(adjacency)
        self.bound = math.log2(game.n)
        self._slack = max(self.bound - _ROUNDING, 0)
        lightest = np.sort(adjacency.data[adjacency.data <= allowance])[::2]
        self.excess = self.bound + self.chains.excess(int((lightest.cumsum() <= allowance).sum()))

    def allowed(self, vertex: int, q: float) -> float:
        """The safe guess that is nearest to q."""
        if self._slack >= 1:  # a round costs at most 1
            return q
        minus, plus = self.chains.step(vertex, 0)
        lowest, highest = 1 - 2 * self._slack + math.log2(plus), 2 * self._slack - 1 - math.log2(minus)
        return max(-1.0, min(1.0, highest, max(q, lowest)))

    def settle(self, vertex: int, q: float, label: int) -> None:
        earned = -math.log2(self.chains.step(vertex, label)[label > 0]) / 2
        self.bound += earned
        self._slack += earned - (1 - q * label) / 2
