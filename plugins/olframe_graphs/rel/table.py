"""Rel from a table of Φ with an axis for each vertex; index 0 is the label -1."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

import olframe
from olframe_graphs.rel.relaxation import RelMethod
from olframe_graphs.vertices import Labels, askable

MOST_VERTICES = 22
_BLOCK_BITS = 12


def tabulate(potential: Callable[[olframe.Ints], Any], n: int, vectorized: bool) -> olframe.Floats:
    """A user's Φ at every labeling."""
    low = min(n, _BLOCK_BITS)
    block = np.empty((2**low, n), dtype=np.int64)
    block[:, n - low :] = list(itertools.product((-1, 1), repeat=low))
    table = np.empty((2 ** (n - low), len(block)))
    for row, prefix in zip(table, itertools.product((-1, 1), repeat=n - low), strict=True):
        block[:, : n - low] = prefix
        labelings = block.copy()
        values = potential(labelings) if vectorized else list(map(potential, labelings))
        try:
            row[:] = np.asarray(values, dtype=np.float64).reshape(row.shape)
        except TypeError, ValueError:
            raise olframe.InputError("the potential must give one number for each labeling") from None
        if not (row > -np.inf).all():
            at = int(np.argmin(row > -np.inf))
            raise olframe.InputError(
                f"the potential must be a number or +inf, but is not at {block[at].tolist()}"
            )
    if np.isinf(table).all():
        raise olframe.InputError("the potential is infinite at every labeling")
    return table.reshape((2,) * n)


def envelope(table: olframe.Floats) -> olframe.Floats:
    """The largest smooth function below Φ: the least Φ(f) + d(y, f) over f."""
    table = table.copy()
    for axis in range(table.ndim):
        pairs = table.reshape(2**axis, 2, -1)
        np.minimum(pairs, pairs[:, ::-1] + 1, out=pairs)
    return table


def distances(adjacency: Any, budget: float) -> olframe.Floats:
    """The Hamming distance to the labelings that cut at most ``budget``."""
    return envelope(np.where(olframe.cut_weights(adjacency) <= olframe.cut_allowance(budget), 0.0, np.inf))


def from_table(game: olframe.Game, table: olframe.Floats, comparator: olframe.Floats) -> RelMethod:
    """The best strategy for Φ that the game's order allows. ``comparator`` is a table of distances."""
    order = list(range(game.n)) if game.order is None else game.order.tolist()

    def as_asked(values: olframe.Floats) -> olframe.Floats:
        """Put the axes in order. A vertex that never comes has whichever label suits."""
        values = values.transpose([*order, *np.flatnonzero(~askable(game))])
        return np.ascontiguousarray(values).reshape(*(2,) * len(order), -1).min(axis=-1)

    table = as_asked(table)
    below = envelope(table)
    smooth = bool(np.allclose(table, below, rtol=1e-12, atol=1e-9))
    relaxation: RelMethod
    if smooth:
        table, relaxation = below, Averaging(below, order)
    elif game.order is None:
        relaxation = Averaging(below, order)
        relaxation.method = "enumeration of the smooth envelope"
        # Nature may pick the order 0, 1, …, so no strategy has a smaller shift than that order allows.
        table, relaxation.looseness = below, relaxation.shift - Minimax(table, order).shift
    else:
        relaxation = Minimax(table, order)
    excess = float((table - as_asked(comparator)).max())
    relaxation.smooth, relaxation.excess = smooth, excess if excess < np.inf else None
    return relaxation


class Averaging(RelMethod):
    """For a smooth Φ, in any order: Rel = (hidden vertices)/2 - EΦ, with random labels on those hidden."""

    method = "enumeration"

    def __init__(self, table: olframe.Floats, vertices: list[int]) -> None:
        self._table, self._hidden = table, list(vertices)
        self.shift = table.ndim / 2 - float(table.mean())

    def _axis(self, vertex: int) -> int:
        if vertex not in self._hidden:
            raise olframe.InputError(f"vertex {vertex} is not in the game's order")
        return self._hidden.index(vertex)

    def mean(self, vertex: int) -> float:
        axis = self._axis(vertex)
        return float(self._table.take(0, axis).mean() - self._table.take(1, axis).mean())

    def reveal(self, vertex: int, label: int) -> None:
        if label:
            self._table = np.asarray(self._table.take(int(label > 0), self._axis(vertex)))
            self._hidden.remove(vertex)

    def potential(self, labels: Labels) -> float:
        return float(self._table.min())


class Minimax(RelMethod):
    """For any Φ, in a known order.

    From Rel = -Φ at the end, with a and b the values after +1 and -1: q = a - b, clipped, and
    Rel = max(a, b, (a + b + 1)/2).
    """

    method = "minimax"

    def __init__(self, table: olframe.Floats, order: list[int]) -> None:
        self._order, self._values = order, [-table]
        self._path: tuple[int, ...] = ()
        while self._values[0].ndim:
            b, a = self._values[0][..., 0], self._values[0][..., 1]
            self._values.insert(0, np.maximum(np.maximum(a, b), (a + b + 1) / 2))
        self.shift = float(self._values[0])

    def _next_values(self, vertex: int) -> list[float]:
        if self._order[len(self._path) :][:1] != [vertex]:
            raise olframe.InputError(f"vertex {vertex} is not next in the game's order")
        return self._values[len(self._path) + 1][self._path].tolist()

    def mean(self, vertex: int) -> float:
        b, a = self._next_values(vertex)
        return 0.0 if a == b else a - b

    def reveal(self, vertex: int, label: int) -> None:
        b, a = self._next_values(vertex)
        if not label:  # the tree has no branch for a tie, and the one taken may not be the comparator's
            label, self.excess = 1 if a > b else -1, None
        self._path += (int(label > 0),)

    def potential(self, labels: Labels) -> float:
        return -float(self._values[-1][self._path].max())
