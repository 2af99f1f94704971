"""Check the players' moves. Each check returns plain numbers that the player cannot reach."""

import functools
import operator
import reprlib
from typing import Any

import numpy as np

from olframe.base.aliases import Items
from olframe.errors import IllegalMove
from olframe.games.game import Game

SUM_TOLERANCE = 1e-6
_FLOAT = np.dtype(np.float64)


class Foul(IllegalMove):
    """An illegal move. The loop adds who made it, and when."""


def show(value: Any) -> str:
    return reprlib.repr(value.tolist() if isinstance(value, np.ndarray) else value)


class Moves:
    """The legal moves of one match."""

    def __init__(self, game: Game) -> None:
        self._n, self._r, self._shape = game.n, game.r, game.shape
        self.distribution = functools.partial(check_distribution, game.shape)
        self._asked = bytearray(game.n) if game.rules.asks_once else None
        self._order = None if game.order is None else iter(game.order.tolist())

    def items(self, move: Any) -> Items:
        try:
            items = tuple(map(operator.index, move))
        except TypeError:
            raise Foul(f"presented {show(move)}, which is not a tuple of whole numbers") from None
        if not len(items) == len(set(items)) == self._r:
            raise Foul(f"presented {show(items)}, but a query is {self._r} distinct items")
        for item in items:
            if not 0 <= item < self._n:
                raise Foul(f"presented {show(items)}, but items run from 0 to {self._n - 1}")
        if self._asked is not None:
            for item in items:
                if self._asked[item]:
                    raise Foul(f"presented vertex {item} a second time")
                self._asked[item] = 1
        if self._order is not None and items[0] != (due := next(self._order)):
            raise Foul(f"presented vertex {items[0]}, but the game's order has {due} next")
        return items

    def payoff(self, move: Any) -> list[float]:
        values = _numbers(self._shape, move, "payoff")
        for value in values:
            if not -1 <= value <= 1:
                raise Foul(f"gave the payoff {show(move)}, but {value} is not within [-1, 1]")
        return values


def check_distribution(shape: tuple[int, ...], move: Any) -> list[float]:
    """The numbers of a distribution of this shape, in a flat list. Raises ``IllegalMove`` if it is none."""
    values = _numbers(shape, move, "prediction")
    # A NaN or an infinity fails the first comparison.
    if not (abs(sum(values) - 1) <= SUM_TOLERANCE and min(values) >= 0):
        if not np.isfinite(values).all():
            raise Foul(f"gave the prediction {show(move)}, which is not finite")
        if min(values) < 0:
            raise Foul(f"gave the prediction {show(move)}, which has the negative entry {min(values)}")
        raise Foul(f"gave the prediction {show(move)}, which sums to {sum(values):.9g}, not 1")
    return values


def _numbers(shape: tuple[int, ...], move: Any, what: str) -> list[float]:
    if type(move) is not np.ndarray or move.dtype is not _FLOAT:
        try:
            move = np.asarray(move).astype(np.float64, casting="same_kind")
        except TypeError, ValueError:
            raise Foul(f"gave the {what} {show(move)}, which is not an array of numbers") from None
    if move.shape != shape:
        raise Foul(f"gave the {what} {show(move)} of shape {move.shape}, not {shape}")
    return move.tolist() if len(shape) == 1 else move.ravel().tolist()
