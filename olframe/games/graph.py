"""A user's graph, as the one matrix form that learners see."""

import numbers
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.sparse

from olframe.errors import InputError


def _vertices(graph: Any) -> list[Any]:
    """A NetworkX graph's vertices by item number: in its own order, unless they are 0 to n-1 already."""
    numbered = range(len(graph))
    return list(numbered if all(vertex in graph for vertex in numbered) else graph)


def as_items(graph: Any, order: Iterable[Any]) -> Iterable[Any]:
    """``order`` as item numbers, if it names the vertices of a NetworkX graph."""
    if not hasattr(graph, "adjacency"):
        return order
    given, items = list(order), {vertex: item for item, vertex in enumerate(_vertices(graph))}
    are_items = all(
        isinstance(vertex, numbers.Integral) and 0 <= int(vertex) < len(items) for vertex in given
    )
    if strangers := [vertex for vertex in given if vertex not in graph]:
        if are_items:
            return given
        raise InputError(f"order lists {strangers[0]!r}, which is not a vertex of the graph")
    named = [items[vertex] for vertex in given]
    if are_items and named != given:
        raise InputError(
            "order could list the graph's own vertices or item numbers, which differ here; "
            f"number the vertices from 0 to {len(items) - 1} with networkx.convert_node_labels_to_integers"
        )
    if len(set(named)) < len(named):
        raise InputError(f"order lists vertex {Counter(given).most_common(1)[0][0]!r} more than once")
    return named


def _check_weights(weights: Any) -> None:
    bad = weights[~(np.isfinite(weights) & (weights >= 0))]
    if len(bad):
        raise InputError(f"edge weights must be finite and not negative; found {bad[0]}")


def from_edges(n: int, ends: Any, weights: Any = None) -> scipy.sparse.csr_array:
    """The upper triangle. An edge given several times, in either direction, keeps its largest weight."""
    low, high = np.minimum(ends[:, 0], ends[:, 1]), np.maximum(ends[:, 0], ends[:, 1])
    proper = low != high
    keys = (low.astype(np.int64) * n + high)[proper]
    if weights is None:
        keys.sort()
    else:
        order = np.argsort(keys)
        keys, weights = keys[order], weights[proper][order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    data = np.ones(len(starts)) if weights is None or not len(keys) else np.maximum.reduceat(weights, starts)
    rows, columns = (part.astype(np.int32) for part in np.divmod(keys[starts], n))
    return scipy.sparse.csr_array((data, (rows, columns)), shape=(n, n))


def as_adjacency(graph: Any) -> scipy.sparse.csr_array:
    """A symmetric CSR matrix of positive weights, without loops, that shares no memory with ``graph``.

    Where an edge is given several times, or in each direction, its largest weight stands.
    """
    if hasattr(graph, "adjacency"):
        if not len(graph):
            raise InputError("the graph has no vertices")
        items = {vertex: item for item, vertex in enumerate(_vertices(graph))}
        edges = list(graph.edges(data="weight", default=1))
        try:
            weights = np.array([weight for _, _, weight in edges], np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"edge weights must be numbers: {error}") from None
        _check_weights(weights)
        ends = np.array([(items[u], items[v]) for u, v, _ in edges], np.int32).reshape(-1, 2)
        graph = from_edges(len(items), ends, weights)
    if not (scipy.sparse.issparse(graph) or isinstance(graph, np.ndarray)):
        raise InputError(f"a graph is a SciPy sparse matrix or a NetworkX graph, not {type(graph).__name__}")
    if graph.ndim != 2 or graph.shape[0] != graph.shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {graph.shape}")
    matrix = scipy.sparse.csr_array(graph, dtype=np.float64)
    _check_weights(matrix.data)
    matrix = matrix.maximum(matrix.T).tocsr()
    loops = matrix.diagonal()
    if loops.any():
        matrix = (matrix - scipy.sparse.diags_array(loops)).tocsr()
    matrix.eliminate_zeros()
    matrix.sum_duplicates()
    return matrix


def path(n: int) -> scipy.sparse.csr_array:
    """The path 0, 1, …, n-1."""
    ends = np.arange(n - 1)
    return as_adjacency(scipy.sparse.coo_array((np.ones(n - 1), (ends, ends + 1)), shape=(n, n)))
