"""Any proposer, held to a mistake bound."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import attrs
import numpy as np

import olframe
from olframe_graphs.vertices import VertexLearner, clip

if TYPE_CHECKING:
    from olframe_graphs.guarded.chains import Chains
    from olframe_graphs.guarded.proposer import Proposer

_ROUNDING = 1e-6
"""Slack that is never spent, so that rounding cannot carry the mistakes past the bound."""
_BYTES_PER_VERTEX, _BYTES_PER_ARC = 400, 40


@attrs.define(eq=False)
class RelGuarded(VertexLearner):
    """A learned predictor of vertex labels, clipped by a Rel guard: what auto plays on graphs.

    The guard is Rel = ½log₂P(labels so far), for a mixture P of Markov chains along a depth-first line. Its
    slack starts at log₂n, gains -½log₂p(label) in each round and pays for the mistakes. The proposal is
    moved just enough to keep the slack from going below 0, so in any order, whatever is proposed,
    mistakes ≤ log₂n - ½log₂P(labels).

    ``learner`` replaces the built-in proposer. The chains stand in for a move that is no distribution.

    >>> match = olframe.play("rel-guarded", "star-graph:n=101")
    >>> match.mistakes < 4, round(match.mistake_bound, 6)
    (True, 12.959784)
    """

    rng: np.random.Generator
    learner: olframe.LearnerFactory | None = None
    _chains: Chains = attrs.field(init=False, repr=False)
    _proposer: Proposer | None = attrs.field(init=False, repr=False, default=None)
    _guest: olframe.Learner = attrs.field(init=False, repr=False)
    _excess: float = attrs.field(init=False, repr=False)
    _bound: float = attrs.field(init=False, repr=False)
    _slack: float = attrs.field(init=False, repr=False)
    _played: tuple[int, float, bool] = attrs.field(init=False, repr=False, default=(-1, 0.0, False))
    """The vertex last predicted, its q, and whether the guard moved it."""
    _clipped: int = attrs.field(init=False, repr=False, default=0)

    def _start(self) -> None:
        from olframe_graphs.guarded.chains import Chains

        n, adjacency = self.game.n, self.game.adjacency
        size = _BYTES_PER_VERTEX * n + _BYTES_PER_ARC * adjacency.nnz
        olframe.require_memory(size, f"rel-guarded on {n:,} vertices and {adjacency.nnz // 2:,} edges")
        if self.learner is None:
            from olframe_graphs.guarded.proposer import Proposer

            self._proposer = Proposer(adjacency)
        else:
            self._guest = self.learner(self.game.replace(), self.rng)
        self._chains = Chains(adjacency)
        self._bound = math.log2(n)
        self._slack = max(self._bound - _ROUNDING, 0)
        allowance = olframe.cut_allowance(self.game.budget)
        lightest = np.sort(adjacency.data[adjacency.data <= allowance])[::2]
        self._excess = self._bound + self._chains.excess(int((lightest.cumsum() <= allowance).sum()))

    def _proposal(self, vertex: int) -> float:
        if self._proposer:
            plus = self._proposer.probability(vertex)
            return (plus > 0.5) - (plus < 0.5)
        given = _distribution(self._guest.predict((vertex,)))
        minus, plus = given or self._chains.step(vertex, 0)
        return clip(plus - minus)

    def _mean(self, vertex: int) -> float:
        q = proposal = self._proposal(vertex)
        if self._slack < 1:  # a round costs at most 1
            minus, plus = self._chains.step(vertex, 0)
            lowest, highest = 1 - 2 * self._slack + math.log2(plus), 2 * self._slack - 1 - math.log2(minus)
            q = clip(min(max(q, lowest), highest))
        self._played = vertex, q, q != proposal
        return q

    def _learn(self, vertex: int, label: int, payoff: olframe.Floats) -> None:
        if self._played[0] != vertex:
            self._mean(vertex)
        _, q, clipped = self._played
        if self._proposer is None:
            self._guest.update((vertex,), np.array(payoff, dtype=np.float64))
        elif label:
            self._proposer.learn(vertex, label)
        self._clipped += clipped
        if label:
            earned = -math.log2(self._chains.step(vertex, label)[label > 0]) / 2
            self._bound += earned
            self._slack += earned - (1 - q * label) / 2

    def forecast(self, items: olframe.Items) -> olframe.Floats:
        """The proposer's probabilities or, where it has none, the chains'. No bound covers them."""
        vertex = self._vertex(items)
        if self._proposer:
            plus = self._proposer.probability(vertex)
            return np.array((1 - plus, plus))
        own = olframe.optional_method(self._guest, "forecast")
        return np.array((own and _distribution(own((vertex,)))) or self._chains.step(vertex, 0))

    def mistake_bound(self) -> float:
        return self._bound

    def bound(self) -> float | None:
        """This grows in proportion to n. The mistake bound says far more where labels follow the graph."""
        return self._regret(min(self._excess, self.game.rounds or self.game.n))

    def details(self) -> dict[str, str | float | bool]:
        note = (
            "The mistake bound is the guard's, from the label changes along a depth-first line, "
            f"not the lecture's distance + Rel(∅). The guard moved {self._clipped:,} predictions."
        )
        return {"method": "chain guard", "clipped": self._clipped, "note": note}


def _distribution(move: object) -> tuple[float, float] | None:
    """Another learner's move, if it is a distribution over the two labels."""
    try:
        minus, plus = np.asarray(move).astype(np.float64, casting="same_kind").tolist()
        return (minus, plus) if min(minus, plus) >= 0 and abs(minus + plus - 1) <= 1e-6 else None
    except (TypeError, ValueError):
        return None
