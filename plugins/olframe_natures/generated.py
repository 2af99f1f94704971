"""What the generated Natures share: their parameters, their game and a hidden labeling."""

import math
from collections.abc import Iterator
from typing import Literal

import attrs
import numpy as np

import olframe
from olframe import Floats, Game, Ints, Items
from olframe_natures.networks import BLOCK_DEGREE, Shape, network

Kind = Literal["max-cut", "local", "clusters", "gambling", "node-labels", "bits"]

ROUNDS_PER_ITEM = 50
_NUMBERS_PER_BLOCK = 4096
_BYTES_PER_ITEM = 32
_BYTES_PER_VERTEX = 100 * BLOCK_DEGREE

# The parameters that mean something in each game, beside n and rounds.
_TAKES: dict[Kind, set[str]] = {
    "max-cut": {"directed"},
    "local": {"k", "r"},
    "clusters": {"k"},
    "gambling": set(),
    "node-labels": {"graph", "order", "budget"},
    "bits": {"order", "budget"},
}


@attrs.define(eq=False, slots=False)
class Generated:
    """Asks about items drawn uniformly. Without ``game=``, the other parameters imply the game."""

    rng: np.random.Generator
    n: int = 32
    rounds: int | None = None
    kind: Kind | None = attrs.field(default=None, alias="game")
    k: int | None = None
    r: int | None = None
    directed: bool | None = None
    graph: Shape | None = None
    order: Literal["known", "hidden"] | None = None
    budget: float | None = None

    def __attrs_post_init__(self) -> None:
        kind = self.kind or self._implied_kind()
        if self.n < 1:
            raise olframe.InputError(f"n must be at least 1; got {self.n}")
        on_vertices = "order" in _TAKES[kind]
        each = _BYTES_PER_VERTEX if on_vertices else _BYTES_PER_ITEM
        olframe.require_memory(each * self.n, f"a Nature with {self.n:,} items")
        self.game, self.hidden = self._vertex_game(kind) if on_vertices else self._item_game(kind)
        for name in sorted(set().union(*_TAKES.values()) - _TAKES[kind]):
            given = getattr(self, name)
            if given is not None and (name not in ("k", "r") or given != getattr(self.game, name)):
                takers = ", ".join(other for other, takes in _TAKES.items() if name in takes)
                raise olframe.InputError(f"{name}={given} does not apply to {kind}; it is for game={takers}")
        self._rounds = self._stream()
        self.payoff = np.zeros(self.game.shape)
        """What :meth:`payoffs` drew for the query last presented."""

    def _implied_kind(self) -> Kind:
        if self.graph:
            return "node-labels"
        return "max-cut" if {self.k, self.r} <= {None, 2} else "local"

    def _item_game(self, kind: Kind) -> tuple[Game, Ints]:
        n, k, r = self.n, 2 if self.k is None else self.k, 2 if self.r is None else self.r
        rounds = ROUNDS_PER_ITEM * n if self.rounds is None else self.rounds
        if kind == "gambling":
            game = Game.gambling(n, rounds)
        elif kind == "max-cut":
            game = Game.max_cut(n, rounds, self.directed is not False)
        elif kind == "clusters":
            game = Game.clusters(n, 3 if self.k is None else k, rounds)
        else:
            game = Game.local(n, k, r, rounds)
        return game, self.labeling(game)

    def labeling(self, game: Game) -> Ints:
        """A labeling drawn uniformly: in gambling, a ranking."""
        return (
            self.rng.permutation(game.n)
            if game.kind == "gambling"
            else self.rng.integers(game.k, size=game.n)
        )

    def _vertex_game(self, kind: Kind) -> tuple[Game, Ints]:
        graph, hidden = network(self.graph or "path", self.n, self.rng)
        if kind == "bits":
            game = Game.bits(self.n, budget=self.budget or 0).replace(
                rounds=self.n if self.rounds is None else self.rounds
            )
        else:
            game = Game.node_labels(graph, budget=self.budget or 0, rounds=self.rounds)
        self.vertices = (np.arange(self.n) if kind == "bits" else self.rng.permutation(self.n))[: game.rounds]
        return game.replace(order=self.vertices) if self.order == "known" else game, hidden

    def payoffs(self, items: Ints) -> Floats:
        """The payoff tables for a block of queries: +1 for the hidden labeling's outcome, else -1."""
        return 2 * self.game.outcomes(self.hidden[items]) - 1

    def _stream(self) -> Iterator[tuple[Items, Floats]]:
        """Queries and payoffs, drawn in blocks that double in size, so that a short match stays cheap."""
        largest = max(1, _NUMBERS_PER_BLOCK // math.prod(self.game.shape))
        drawn = 0
        while True:
            size = min(largest, drawn + 64)
            once = self.game.rules.asks_once
            items = self.vertices[drawn : drawn + size, None] if once else self._distinct_items(size)
            if not len(items):
                return
            drawn += size
            yield from zip(map(tuple, items.tolist()), self.payoffs(items), strict=True)

    def _distinct_items(self, size: int) -> Ints:
        items = self.rng.integers(self.n - np.arange(self.game.r), size=(size, self.game.r))
        for place in range(1, self.game.r):  # step over the items already taken, smallest first
            for taken in np.sort(items[:, :place], axis=1).T:
                items[:, place] += items[:, place] >= taken
        return items

    def present(self) -> Items:
        items, self.payoff = next(self._rounds)
        return items

    def reveal(self, items: Items, prediction: Floats) -> Floats:
        return self.payoff


def lean(prediction: Floats, payoff: Floats) -> float:
    """How far a prediction favours the best-paid outcome: 0 if it is uniform, 1 if it is certain."""
    size = payoff.size
    return float((size * np.ravel(prediction)[payoff.argmax()] - 1) / (size - 1))
