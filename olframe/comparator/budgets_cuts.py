"""Cuts of a weighted graph: all of them on a small one, the cheapest on any."""

from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from olframe.base.aliases import Floats, Ints


def cut_allowance(budget: float) -> float:
    """The most weight that a labeling within ``budget`` may cut: 0.1 + 0.2 fits in 0.3."""
    return budget * (1 + 1e-12)


def subset_sums(values: Floats) -> Floats:
    """The sum of every subset, in an array with an axis of length 2 for each value.

    >>> subset_sums(np.array([1.0, 10.0])).tolist()
    [[0.0, 10.0], [1.0, 11.0]]
    """
    sums = np.zeros(1)
    for value in values[::-1]:
        sums = np.concatenate([sums, sums + value])
    return sums.reshape((2,) * len(values))


def cut_weights(adjacency: Any) -> Floats:
    """The weight that each labeling cuts, in an array with an axis of length 2 for each vertex.

    >>> cut_weights(scipy.sparse.csr_array([[0.0, 3.0], [3.0, 0.0]])).tolist()
    [[0.0, 3.0], [3.0, 0.0]]
    """
    weights = adjacency.toarray()
    cuts: Floats = np.zeros(())
    for vertex in reversed(range(len(weights))):
        to_ones = subset_sums(weights[vertex, vertex + 1 :])
        cuts = np.stack([cuts + to_ones, cuts + np.flip(to_ones)])
    return cuts


def min_cut(capacities: Any, gains: Ints) -> tuple[NDArray[np.bool_], Ints]:
    """The x in {0, 1}ⁿ that maximises gains·x - cut(x), and the gains that a maximum flow leaves over.

    The positive leftovers add up to the maximum. ``capacities`` is a symmetric CSR array; it and ``gains``
    hold whole numbers below 2³⁰.

    >>> labels, left = min_cut(scipy.sparse.csr_array([[0, 2], [2, 0]]), np.array([5, -3]))
    >>> labels.tolist(), left.tolist()
    ([True, False], [3, -1])
    """
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    n = len(gains)
    source, sink = n, n + 1
    givers, takers = np.flatnonzero(gains > 0), np.flatnonzero(gains < 0)
    edges = capacities.tocoo()
    tails = np.concatenate([edges.row, np.full(len(givers), source), takers], dtype=np.int32)
    heads = np.concatenate([edges.col, givers, np.full(len(takers), sink)], dtype=np.int32)
    limits = np.concatenate([edges.data, gains[givers], -gains[takers]]).astype(np.int32)
    network = scipy.sparse.csr_array((limits, (tails, heads)), shape=(n + 2, n + 2))
    flow = maximum_flow(network, source, sink).flow
    labels = np.zeros(n + 2, dtype=np.bool_)
    labels[breadth_first_order(network - flow, source, return_predecessors=False)] = True
    return labels[:n], gains - flow[n:].toarray().sum(axis=0)[:n]
