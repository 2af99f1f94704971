"""A user's graph, as the one matrix form that learners see."""

from typing import Any

import numpy as np
import scipy.sparse

from olframe.errors import InputError


def as_adjacency(graph: Any) -> scipy.sparse.csr_array:
    """A symmetric CSR matrix of positive weights, without loops, that shares no memory with ``graph``.

    A NetworkX graph's vertices are numbered in its own order. Where an edge has a weight in each
    direction, the larger one stands.
    """
    if hasattr(graph, "adjacency"):
        import networkx

        if not len(graph):
            raise InputError("the graph has no vertices")
        graph = networkx.to_scipy_sparse_array(graph, dtype=np.float64)
    if not (scipy.sparse.issparse(graph) or isinstance(graph, np.ndarray)):
        raise InputError(f"a graph is a SciPy sparse matrix or a NetworkX graph, not {type(graph).__name__}")
    if graph.ndim != 2 or graph.shape[0] != graph.shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {graph.shape}")
    matrix = scipy.sparse.csr_array(graph, dtype=np.float64)
    bad = matrix.data[~(np.isfinite(matrix.data) & (matrix.data >= 0))]
    if len(bad):
        raise InputError(f"edge weights must be finite and not negative; found {bad[0]}")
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
