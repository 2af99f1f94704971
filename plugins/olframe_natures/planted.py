"""The ``planted`` Nature."""

from bisect import bisect_left

import attrs
import numpy as np

import olframe
from olframe import Floats, Ints
from olframe_natures.generated import Generated


@attrs.define(eq=False, slots=False)
class Planted(Generated):
    """Answers by a hidden labeling, wrongly with probability ``noise``.

    A wrong answer pays +1 to one of the other outcomes, drawn uniformly. With ``switches``, the labeling is
    drawn afresh that many times, at equal intervals.
    """

    noise: float = 0.1
    switches: int | None = None

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.noise <= 1:
            raise olframe.InputError(f"noise is a probability, from 0 to 1; got {self.noise}")
        super().__attrs_post_init__()
        self._starts, self._drawn = [0], 0
        if self.switches is not None:
            self._starts = self._equal_stretches(self.switches)
            self.segments = self._starts.copy

    def _equal_stretches(self, switches: int) -> list[int]:
        rounds = self.game.rounds or 0
        if self.game.rules.asks_once:
            raise olframe.InputError(
                f"switches does not apply to {self.game.kind}, which asks each vertex once"
            )
        if not 0 <= switches < rounds:
            raise olframe.InputError(
                f"switches must be from 0 to {rounds - 1:,}, one less than the rounds; got {switches}"
            )
        return [rounds * part // (switches + 1) for part in range(switches + 1)]

    def _truth(self, items: Ints) -> Floats:
        """The payoffs without noise for the next block, in which the labeling may change."""
        first, self._drawn = self._drawn, self._drawn + len(items)
        due = self._starts[bisect_left(self._starts, max(1, first)) : bisect_left(self._starts, self._drawn)]
        parts = []
        for part, stretch in enumerate(np.split(items, [start - first for start in due])):
            if part:
                self.hidden = self.labeling(self.game)
            if len(stretch):
                parts.append(super().payoffs(stretch))
        return np.concatenate(parts)

    def payoffs(self, items: Ints) -> Floats:
        true = self._truth(items).reshape(len(items), -1)
        rounds, outcomes = true.shape
        slip = self.rng.integers(1, outcomes, size=rounds) * (self.rng.random(rounds) < self.noise)
        answer = (true.argmax(axis=1) + slip) % outcomes
        return np.where(np.arange(outcomes) == answer[:, None], 1.0, -1.0).reshape(rounds, *self.game.shape)
