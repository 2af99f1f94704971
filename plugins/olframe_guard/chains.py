"""A mixture of Markov chains along a line through the graph, and the probability that it gives a label.

The line is a depth-first preorder. Chain j flips from one vertex to the next with probability
θ_j = sin²(π(j+½)/2G), for G = ⌈√n⌉ chains. Labels d apart have the correlation ρ_j^d, where ρ = 1 - 2θ.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe

_FOLD_EVERY = 8
"""A round can cost a chain a factor of θ₀² ≈ 0.4/n², so this many stay far above underflow."""
_NEGLIGIBLE_LOG = -340.0


class Chains:
    """The posterior over the chains, given the labels so far.

    Chain j's weight is scale·recent. ``recent`` collects a few rounds' probabilities and is then folded
    into a logarithm, so a round takes no logarithms and a chain that has fallen behind can come back.
    """

    def __init__(self, adjacency: Any) -> None:
        self._n = n = adjacency.shape[0]
        count = math.isqrt(n - 1) + 1
        self._flips = np.sin(np.pi * (np.arange(count) + 0.5) / (2 * count)) ** 2
        self._places, self._components = _preorder(
            adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32, copy=False)
        )
        # ρ^d = powers[d % G]·powers[G + d // G]: 2n numbers, where a row for every d would take n^1.5.
        self._powers = (1 - 2 * self._flips) ** np.append(np.arange(count), count * np.arange(count))[:, None]
        self._powers[np.abs(self._powers) < 1e-30] = 0
        self._logs, self._scale, self._recent = np.zeros(count), np.ones(count), np.ones(count)
        self._spare = np.empty((2, count))
        self._tree = np.zeros(2 << (n - 1).bit_length(), dtype=np.int8)

    def step(self, vertex: int, label: int) -> tuple[float, float]:
        """The probabilities of -1 and +1 at a vertex. Then, unless ``label`` is 0, learn it."""
        posterior = self._logs, self._scale, self._recent
        return _step(self._places, self._tree, self._powers, *posterior, self._spare, vertex, label)

    def excess(self, cut_edges: int) -> float:
        """Bound -½log₂P(y) - d(y, f) over every y, and every f that cuts at most so many edges.

        Along the line y changes label m ≤ 2·cut_edges + (components - 1) + 2d times, and P is at least any
        one chain's share. That chain's bound is concave in m, with one corner.
        """
        steps = self._n - 1
        corner = min(2 * cut_edges + self._components - 1, steps)
        m = np.array([[0], [corner], [steps]])
        bits = -m * np.log2(self._flips) - (steps - m) * np.log2(1 - self._flips)
        bits += 1 + np.log2(len(self._flips))
        return float((bits - np.maximum(m - corner, 0)).max(axis=0).min() / 2)


@olframe.kernel
def _preorder(starts: olframe.Ints, heads: NDArray[np.int32]) -> tuple[NDArray[np.int32], int]:
    """Each vertex's place in a depth-first preorder, and the number of components."""
    n = len(starts) - 1
    places, stack, next_edge = np.empty(n, np.int32), np.empty(n, np.int32), starts.copy()
    places[:] = -1
    placed = components = 0
    for root in range(n):
        if places[root] >= 0:
            continue
        places[root], stack[0], depth = placed, root, 0
        placed, components = placed + 1, components + 1
        while depth >= 0:
            vertex = stack[depth]
            if next_edge[vertex] == starts[vertex + 1]:
                depth -= 1
                continue
            head = heads[next_edge[vertex]]
            next_edge[vertex] += 1
            if places[head] < 0:
                places[head], stack[depth + 1] = placed, head
                placed, depth = placed + 1, depth + 1
    return places, components


@olframe.kernel
def _nearest(tree: NDArray[np.int8], leaf: int, side: np.int64) -> tuple[int, int]:
    """The label of the nearest labelled leaf to the left (side 0) or right (1), and its distance; or (0, 0).

    ``tree`` is a binary heap whose leaves are the labels along the line; a node is 0 if all below it are.
    """
    node = leaf
    while node > 1 and (node & 1 == side or tree[node ^ 1] == 0):
        node >>= 1
    if node == 1:
        return 0, 0
    node ^= 1
    while 2 * node < len(tree):
        near = 2 * node + 1 - int(side)
        node = near if tree[near] else near ^ 1
    return tree[node], abs(node - leaf)


@olframe.kernel(fastmath={"reassoc", "contract"})
def _step(
    places: NDArray[np.int32],
    tree: NDArray[np.int8],
    powers: olframe.Floats,
    logs: olframe.Floats,
    scale: olframe.Floats,
    recent: olframe.Floats,
    spare: olframe.Floats,
    vertex: int,
    label: int,
) -> tuple[float, float]:
    """With a and b the means given each neighbour on the line, p_θ(y) = (1 + ya)(1 + yb)/(2(1 + ab))."""
    count, leaf = powers.shape[1], len(tree) // 2 + places[vertex]
    left, d = _nearest(tree, leaf, np.int64(0))
    right, e = _nearest(tree, leaf, np.int64(1))
    d_low, d_high = powers[d % count], powers[count + d // count]
    e_low, e_high = powers[e % count], powers[count + e // count]
    if_minus, if_plus = spare[0], spare[1]
    for j in range(count):
        a, b = left * d_low[j] * d_high[j], right * e_low[j] * e_high[j]
        share = recent[j] / (2 * (1 + a * b))
        if_minus[j], if_plus[j] = share * (1 - a) * (1 - b), share * (1 + a) * (1 + b)
    minus = plus = 0.0
    for j in range(count):
        minus += scale[j] * if_minus[j]
        plus += scale[j] * if_plus[j]
    if label:
        after = if_plus if label > 0 else if_minus
        for j in range(count):
            recent[j] = after[j]
        tree[leaf] = label
        while leaf > 1 and tree[leaf >> 1] == 0:
            leaf >>= 1
            tree[leaf] = 1
        tree[0] = (tree[0] + 1) % _FOLD_EVERY  # the heap leaves this entry free
        if tree[0] == 0:
            top = -np.inf
            for j in range(count):
                logs[j] += math.log(recent[j])
                top = max(top, logs[j])
            for j in range(count):
                logs[j] -= top
                scale[j], recent[j] = math.exp(logs[j]) if logs[j] > _NEGLIGIBLE_LOG else 0.0, 1.0
    return minus / (minus + plus), plus / (minus + plus)
