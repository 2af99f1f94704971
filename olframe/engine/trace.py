"""Every round of a match."""

import math
from typing import Any

import attrs
import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.base.memory import require_memory
from olframe.games.game import Game


@attrs.frozen(eq=False)
class Trace:
    """Arrays with a row for each round: its query, its prediction and the payoff of every outcome.

    Under bandit feedback, ``draws`` holds the outcome whose payoff the learner was told.
    """

    items: Ints
    predictions: Floats
    payoffs: Floats
    draws: Ints | None = None

    @classmethod
    def blank(cls, game: Game) -> Trace:
        """Room for all the rounds of a game."""
        rounds = game.rounds or 0
        require_memory(8 * rounds * (game.r + 2 * math.prod(game.shape)), f"a trace of {rounds:,} rounds")
        tables = (rounds, *game.shape)
        return cls(np.zeros((rounds, game.r), dtype=np.int64), np.zeros(tables), np.zeros(tables))

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, rounds: slice) -> Trace:
        return Trace(**{name: array[rounds] for name, array in self.arrays().items()})

    def arrays(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False, filter=lambda _, array: array is not None)
