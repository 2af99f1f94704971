"""The description of a game that both players are given."""

import copy
import math
import numbers
import operator
from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np

from olframe.base.aliases import Floats, Ints, Items
from olframe.comparator.totals import Best, Totals
from olframe.errors import InputError, whole
from olframe.games import kinds
from olframe.games.rules import Rules

MAX_OUTCOMES = 2**16


def _same_graph(a: Any, b: Any) -> bool:
    return a is b or (a is not None and b is not None and a.shape == b.shape and (a != b).nnz == 0)


@attrs.frozen(repr=False)
class Game:
    """``n`` items with ``k`` labels each, asked about ``r`` at a time for ``rounds`` rounds.

    ``rounds=None`` means that the learner is not told the horizon.

    >>> game = Game.local(10, 3, rounds=500)
    >>> game.kind, game.shape
    ('local', (3, 3))
    """

    rules: Rules
    n: int
    k: int = 2
    r: int = 2
    rounds: int | None = None
    directed: bool = True
    graph: Any = attrs.field(
        default=None, eq=attrs.cmp_using(eq=_same_graph, require_same_type=False), hash=False
    )
    order: Ints | None = attrs.field(
        default=None, eq=attrs.cmp_using(eq=np.array_equal, require_same_type=False), hash=False
    )
    budget: float = 0
    kind: str = attrs.field(init=False)
    shape: tuple[int, ...] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "r", whole("r", self.r, 1))
        object.__setattr__(self, "n", whole("n", self.n, self.r))
        object.__setattr__(self, "k", whole("k", self.k, 2))
        if self.rounds is not None:
            object.__setattr__(self, "rounds", whole("rounds", self.rounds, 1))
            if self.rules.asks_once and self.rounds > self.n:
                raise InputError(
                    f"each of the {self.n} vertices comes once, so rounds cannot be {self.rounds}"
                )
        if not (isinstance(self.budget, numbers.Real) and 0 <= self.budget < math.inf):
            raise InputError(f"budget must be a number of cut edges, at least 0; got {self.budget!r}")
        object.__setattr__(self, "kind", self.rules.kind)
        object.__setattr__(self, "shape", self.rules.shape(self))
        if len(self.shape) > 16 or math.prod(self.shape) > MAX_OUTCOMES:
            raise InputError(f"a round would have {self.k}^{self.r} outcomes; the limit is {MAX_OUTCOMES:,}")

    @classmethod
    def local(cls, n: int, k: int, r: int = 2, rounds: int | None = None) -> Game:
        """Predict the labels of ``r`` items."""
        return cls(kinds.Local(), n, k, r, rounds)

    @classmethod
    def max_cut(cls, n: int, rounds: int | None = None, directed: bool = True) -> Game:
        """Predict (same side, cut). ``directed=False`` promises that a pair's order means nothing."""
        return cls(kinds.MaxCut(), n, 2, 2, rounds, directed)

    @classmethod
    def clusters(cls, n: int, k: int, rounds: int | None = None) -> Game:
        """Predict (same cluster, different), against partitions into at most ``k`` clusters."""
        return cls(kinds.Clusters(), n, k, 2, rounds)

    @classmethod
    def gambling(cls, n: int, rounds: int | None = None) -> Game:
        """Predict (first wins, second wins), against rankings."""
        return cls(kinds.Gambling(), n, n, 2, rounds)

    @classmethod
    def node_labels(
        cls, graph: Any, order: Iterable[Any] | None = None, *, budget: float = 0, rounds: int | None = None
    ) -> Game:
        """Predict each vertex's label (-1, +1), against labelings that cut edges of weight ≤ ``budget``.

        ``graph`` is a SciPy sparse matrix or a NetworkX graph. ``order`` lists the vertices as they will
        come; without it Nature picks each one as it goes. Fewer ``rounds`` leave some vertices unasked.

        NetworkX vertices 0 to n-1 keep their numbers. Any others are numbered in the graph's own order, and
        ``order`` may give their names.
        """
        from olframe.games.graph import as_adjacency, as_items

        adjacency = as_adjacency(graph)
        order = None if order is None else as_items(graph, order)
        return cls._on_vertices(kinds.NodeLabels(), adjacency.shape[0], adjacency, order, budget, rounds)

    @classmethod
    def bits(cls, n: int, order: Iterable[int] | None = None, *, budget: float = 0) -> Game:
        """Predict ``n`` bits (-1, +1), against sequences with at most ``budget`` switches."""
        return cls._on_vertices(kinds.Bits(), whole("n", n, 1), None, order, budget, None)

    @classmethod
    def _on_vertices(
        cls, rules: Rules, n: int, graph: Any, order: Iterable[int] | None, budget: float, rounds: int | None
    ) -> Game:
        if order is None:
            return cls(rules, n, 2, 1, n if rounds is None else rounds, graph=graph, budget=budget)
        known = np.array(order if isinstance(order, np.ndarray) else list(order))
        if known.ndim != 1 or known.dtype.kind not in "iu" or ((known < 0) | (known >= n)).any():
            raise InputError(f"order must list vertices by their numbers, from 0 to {n - 1}")
        known = known.astype(np.int64)
        counts = np.bincount(known, minlength=1)
        if counts.max() > 1:
            raise InputError(f"order lists vertex {counts.argmax()} more than once")
        if rounds not in (None, len(known)):
            raise InputError(f"order lists {len(known)} vertices, but rounds is {rounds}")
        return cls(rules, n, 2, 1, len(known), graph=graph, order=known, budget=budget)

    @property
    def adjacency(self) -> Any:
        """``graph``, or the path that stands for it in ``bits``: a symmetric SciPy CSR array."""
        from olframe.games.graph import path

        return path(self.n) if self.graph is None else self.graph

    def check_query(self, items: Items) -> Items:
        """The items as plain integers. Raises :class:`InputError` unless they are ``r`` distinct ones."""
        try:
            query = tuple(map(operator.index, items))
        except TypeError:
            query = ()
        if not (len(query) == len(set(query)) == self.r and min(query) >= 0 and max(query) < self.n):
            raise InputError(f"a query is {self.r} distinct items from 0 to {self.n - 1}; got {items!r}")
        return query

    def outcomes(self, labels: Ints) -> Floats:
        """The distribution over outcomes that each row of ``r`` labels, from 0 to k-1, picks.

        >>> Game.gambling(3).outcomes([[2, 0], [1, 1]]).tolist()
        [[1.0, 0.0], [0.5, 0.5]]
        """
        return self.rules.outcomes(self, np.asarray(labels, dtype=np.int64))

    def best(self, totals: Totals, quick: bool = False) -> Best:
        """A certified bracket on the payoff of the best labeling.

        >>> triangle = Totals.of([[0, 1], [1, 2], [0, 2]], [[0, 1], [0, 1], [0, 1]])
        >>> Game.max_cut(3).best(triangle).upper
        2.0
        """
        return self.rules.best(self, totals, quick)

    def replace(self, **changes: Any) -> Game:
        """A copy, with some fields changed, that shares no array with this game."""
        arrays = {"graph": copy.deepcopy(self.graph), "order": copy.deepcopy(self.order)}
        return attrs.evolve(self, **{**arrays, **changes})

    def __repr__(self) -> str:
        return f"Game({self.kind}, n={self.n}, k={self.k}, r={self.r}, rounds={self.rounds})"
