"""A game whose rounds are known in advance, ready to be replayed."""

import functools
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from olframe.errors import InputError, one_of
from olframe.games.game import Game

Order = Literal["moments", "set", "rounds"]


@attrs.frozen(eq=False, repr=False)
class Recording:
    """Round ``t`` presents ``items[t]`` and pays ``payoffs[t]``, an array of the game's shape.

    ``facts`` may hold ``time``, ``neutral`` and ``scores``, each with a row per round. ``names[i]`` is
    item ``i`` as the source calls it. ``notes`` tell the user how the source was read.

    ``order`` says what the order of the rounds means. In "moments", neighbouring rounds of one time have
    none, and all are predicted before any is learned. A "set" has none at all. "rounds" are played as listed.

    >>> recording = Recording(Game.max_cut(3, rounds=2), [[0, 1], [1, 2]], [[1, -1], [-1, 1]])
    >>> recording
    Recording(max-cut, n=3, rounds=2)
    """

    game: Game
    items: NDArray[Any] = attrs.field(converter=np.asarray)
    payoffs: NDArray[Any] = attrs.field(converter=np.asarray)
    facts: Mapping[str, NDArray[Any]] = attrs.field(factory=dict)
    names: Sequence[str] = ()
    notes: tuple[str, ...] = ()
    order: Order = "moments"

    def __attrs_post_init__(self) -> None:
        game = self.game
        one_of("order", self.order, Order)
        shapes = {"items": (game.r,), "payoffs": game.shape, "time": (), "neutral": (), "scores": (2,)}
        for name, array in self._arrays().items():
            if name not in shapes:
                raise InputError(f"a recording's facts are time, neutral and scores, not {name!r}")
            if array.shape != (due := (game.rounds, *shapes[name])):
                raise InputError(f"a recording of {game} needs {name} of shape {due}, not {array.shape}")

    def _arrays(self) -> dict[str, NDArray[Any]]:
        facts = {name: np.asarray(self.facts[name]) for name in sorted(self.facts)}
        return {"items": self.items, "payoffs": self.payoffs, **facts}

    @functools.cached_property
    def fingerprint(self) -> str:
        """A hash of all that a match depends on. The source's name and spelling are no part of it."""
        game, arrays = self.game, self._arrays()
        order = "" if self.order == "moments" else f"|{self.order}"
        digest = hashlib.sha256(f"{game}|{game.directed}|{float(game.budget)}{order}".encode())
        if game.graph is not None:
            graph = game.graph
            arrays.update(starts=graph.indptr, neighbours=graph.indices, weights=graph.data)
        for name, array in arrays.items():
            digest.update(f"|{name}|{array.dtype.str}|".encode())
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"Recording({self.game.kind}, n={self.game.n}, rounds={len(self)})"
