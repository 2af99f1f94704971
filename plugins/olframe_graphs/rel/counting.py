"""Rel in closed form, at any size, where Φ depends only on counts of labels."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import betainc

import olframe
from olframe_graphs.neighbours import neighbours_vote
from olframe_graphs.rel.relaxation import RelMethod
from olframe_graphs.vertices import Labels, askable


def at_least(heads: int, coins: int) -> float:
    """The probability of at least so many heads.

    >>> at_least(2, 3)
    0.5
    """
    if not 0 < heads <= coins:
        return float(heads <= 0)
    return float(betainc(heads, coins - heads + 1, 0.5))


def binomial(coins: int) -> olframe.Floats:
    """The probability of each number of heads, built from the middle outward so that nothing overflows."""
    heads = np.arange((coins + 1) // 2, coins)
    upper = np.append(1, np.cumprod((coins - heads) / (heads + 1)))
    weights = np.concatenate([upper[::-1], upper[1 - coins % 2 :]])
    return weights / weights.sum()


class Components(RelMethod):
    """No edge may be cut, so Φ adds up the size of the minority in each component."""

    method = "components"

    def __init__(self, game: olframe.Game) -> None:
        self._components = connected_components(game.adjacency, connection="strong")[1]
        sizes = np.bincount(self._components, askable(game)).astype(np.int64)
        self._sizes, self._hidden, self._plus = sizes.tolist(), sizes.tolist(), [0] * len(sizes)
        self.shift = sum(
            float(count * binomial(size) @ np.abs(np.arange(size + 1) - size / 2))
            for size, count in zip(*np.unique(sizes, return_counts=True), strict=True)
        )

    def mean(self, vertex: int) -> float:
        """The chance that +1 has the majority among the component's other vertices, less that of -1."""
        component = self._components[vertex]
        others, coins, plus = self._sizes[component] - 1, self._hidden[component] - 1, self._plus[component]
        minus, majority = others - coins - plus, others // 2 + 1
        return at_least(majority - plus, coins) - at_least(majority - minus, coins)

    def reveal(self, vertex: int, label: int) -> None:
        self._hidden[self._components[vertex]] -= abs(label)
        self._plus[self._components[vertex]] += label > 0


class Star(RelMethod):
    """With J of the m leaves unlike the centre and k cuts allowed, Φ = min((J-k)₊, 1 + (m-J-k)₊)."""

    method = "star"

    def __init__(self, n: int, centre: int, cuts: int) -> None:
        self._centre, self._centre_label = centre, 0
        self._hidden, self._seen = n - 1, {-1: 0, 1: 0}
        unlike = np.arange(n)
        self._phi = np.minimum(np.maximum(unlike - cuts, 0), 1 + np.maximum(n - 1 - unlike - cuts, 0))
        bends = np.diff(np.diff(self._phi), prepend=0)
        self._bends = [(int(at), int(bends[at])) for at in np.flatnonzero(bends)]
        """Where Φ's slope in J changes, and by how much: four places at most."""
        self.shift = n / 2 - self._expected(1)

    def _expected(self, centre_label: int) -> float:
        unlike = self._seen[-centre_label]
        return float(binomial(self._hidden) @ self._phi[unlike : unlike + self._hidden + 1])

    def _slope(self, centre_label: int) -> float:
        """What one hidden leaf adds to EΦ by being unlike the centre."""
        unlike = self._seen[-centre_label]
        return sum(bend * at_least(at - unlike, self._hidden - 1) for at, bend in self._bends)

    def mean(self, vertex: int) -> float:
        if vertex == self._centre:
            return self._expected(-1) - self._expected(1)
        if self._centre_label:
            return self._centre_label * self._slope(self._centre_label)
        return (self._slope(1) - self._slope(-1)) / 2

    def reveal(self, vertex: int, label: int) -> None:
        if vertex == self._centre:
            self._centre_label = label
        elif label:
            self._hidden -= 1
            self._seen[label] += 1


class CutSize(RelMethod):
    """Φ = price·cut, with a price low enough to be smooth. An edge with a hidden end is cut half the time."""

    method = "closed form"
    excess = None

    def __init__(self, adjacency: Any, price: float) -> None:
        self._adjacency, self._price = adjacency, price
        self._labels = np.zeros(adjacency.shape[0])
        self.shift = adjacency.shape[0] / 2 - price * float(adjacency.sum()) / 4

    def mean(self, vertex: int) -> float:
        return self._price * neighbours_vote(self._adjacency, self._labels, vertex)[0]

    def reveal(self, vertex: int, label: int) -> None:
        self._labels[vertex] = label

    def potential(self, labels: Labels) -> float:
        """Φ at one way to fill in the missing labels; the bound holds for each."""
        plus = np.where(labels, labels > 0, labels.sum() > 0).astype(np.float64)
        return self._price * float(plus @ (self._adjacency @ (1 - plus)))
