"""The score of a match. Its memory follows the distinct queries, not the rounds."""

import numpy as np

from olframe.comparator.totals import Totals
from olframe.engine.trace import Trace
from olframe.games.game import Game

SMALLEST_FORECAST = 1e-15
"""A forecast of 0 for what then happens counts as this, so that log loss stays finite."""


class Ledger:
    """The loop appends each round to four flat lists, and :meth:`settle` adds them up.

    A ``trace`` is filled with the rounds as they are settled.
    """

    def __init__(self, game: Game, trace: Trace | None = None) -> None:
        self._trace, self._settled = trace, 0
        self._r, self._shape = game.r, game.shape
        self.items: list[int] = []
        self.predictions: list[float] = []
        self.forecasts: list[float] = []
        self.payoffs: list[float] = []
        self.payoff = 0.0
        self.mistakes = 0.0
        self.surprise = 0.0
        self.decided = 0
        """The rounds that did not pay every outcome alike."""
        self._parts: list[Totals] = []

    def settle(self) -> None:
        items = np.array(self.items, dtype=np.int64).reshape(-1, self._r)
        payoffs = np.array(self.payoffs).reshape(len(items), -1)
        predictions = np.array(self.predictions).reshape(payoffs.shape)
        predictions /= predictions.sum(axis=1, keepdims=True)  # the tolerance on the sum earns nothing
        if self._trace is not None:
            rows = self._trace[self._settled : self._settled + len(items)]
            for column, played in zip(rows.arrays().values(), (items, predictions, payoffs), strict=True):
                column[:] = played.reshape(column.shape)
            self._settled += len(items)
        wrong = payoffs < payoffs.max(axis=1, keepdims=True)
        decided = wrong.any(axis=1)
        self.payoff += float((predictions * payoffs).sum())
        self.mistakes += float(predictions[wrong].sum())
        self.decided += int(decided.sum())
        if self.forecasts:
            on_right = (np.array(self.forecasts).reshape(payoffs.shape) * ~wrong).sum(axis=1)
            self.surprise -= float(np.log(np.maximum(on_right[decided], SMALLEST_FORECAST)).sum())
        for column in (self.items, self.predictions, self.forecasts, self.payoffs):
            column.clear()
        self._parts.append(Totals(items, payoffs.reshape(-1, *self._shape)))
        # Merging only when the new rows outnumber the merged ones keeps the total cost near-linear.
        if sum(len(part.queries) for part in self._parts[1:]) > len(self._parts[0].queries):
            self.totals()

    def totals(self) -> Totals:
        """The sum of the settled rounds' payoffs, by query."""
        queries = np.concatenate([part.queries for part in self._parts])
        sums = np.concatenate([part.sums for part in self._parts])
        self._parts = [Totals.of(queries, sums)]
        return self._parts[0]
