"""What makes one kind of game differ from another. The engine asks nothing else about a game."""

from __future__ import annotations

import abc
from typing import TYPE_CHECKING, ClassVar

import attrs

from olframe.base.aliases import Floats, Ints
from olframe.comparator.totals import Best, Totals

if TYPE_CHECKING:
    from olframe.games.game import Game


@attrs.frozen
class Rules(abc.ABC):
    """Subclass this to add a game, and play it as ``Game(MyRules(), n=..., k=..., r=...)``."""

    kind: ClassVar[str]
    asks_once: ClassVar[bool] = False
    """Each item comes at most once, and records count mistakes."""

    def shape(self, game: Game) -> tuple[int, ...]:
        """The shape of a prediction and of a payoff."""
        return (2,)

    def contest(self, game: Game) -> tuple[object, ...]:
        """What the game is, whatever its size. A learner object plays only the contest it was built for."""
        return self.kind, game.r, game.k

    @abc.abstractmethod
    def outcomes(self, game: Game, labels: Ints) -> Floats:
        """The distribution over outcomes that each row of ``r`` labels picks."""

    @abc.abstractmethod
    def best(self, game: Game, totals: Totals, quick: bool) -> Best:
        """Bracket the best labeling. ``quick`` allows a wider bracket, for a point on a curve.

        The same totals must give the same answer.
        """
