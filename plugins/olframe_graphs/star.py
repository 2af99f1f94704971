"""The lecture's example."""

from collections.abc import Iterator
from typing import Literal

import attrs
import numpy as np

import olframe


@attrs.define(eq=False)
class StarGraph:
    """The lecture's star: centre 0 has the label -1, and every leaf +1.

    The labels cut every edge, yet are one flip from a constant labeling. The leaves come in a random order,
    and the centre ``first``, ``last`` or at ``random``. ``noise`` is the chance that a leaf is -1 too.
    ``order=known`` tells the learner the order, and ``budget`` is the comparator's.

    >>> round(olframe.play("rel:budget=1", "star-graph:n=101").mistakes, 8)
    6.01925649
    """

    rng: np.random.Generator
    n: int = 101
    centre: Literal["first", "last", "random"] = "random"
    order: Literal["known", "hidden"] = "hidden"
    budget: float = 0
    noise: float = 0
    game: olframe.Game = attrs.field(init=False)
    _waiting: Iterator[int] = attrs.field(init=False, repr=False)
    _labels: olframe.Floats = attrs.field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        import scipy.sparse

        n = self.n
        if n < 2:
            raise olframe.InputError(f"a star has a centre and a leaf, so n must be at least 2; got {n}")
        if not 0 <= self.noise <= 1:
            raise olframe.InputError(f"noise is a probability, from 0 to 1; got {self.noise}")
        olframe.require_memory(200 * n, f"a star of {n:,} vertices")
        leaves = np.arange(1, n)
        place = {"first": 0, "last": n - 1, "random": int(self.rng.integers(n))}[self.centre]
        order = np.insert(self.rng.permutation(leaves), place, 0)
        self._waiting = iter(order.tolist())
        self._labels = np.where(self.rng.random(n) < self.noise, -1.0, 1.0)
        self._labels[0] = -1
        star = scipy.sparse.coo_array((np.ones(n - 1), (np.zeros_like(leaves), leaves)), shape=(n, n))
        self.game = olframe.Game.node_labels(
            star, order if self.order == "known" else None, budget=self.budget
        )

    def present(self) -> olframe.Items:
        return (next(self._waiting),)

    def reveal(self, items: olframe.Items, prediction: olframe.Floats) -> olframe.Floats:
        label = self._labels[items[0]]
        return np.array((-label, label))
