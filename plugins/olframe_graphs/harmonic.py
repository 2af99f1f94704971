"""The harmonic solution of Zhu, Ghahramani and Lafferty (2003), kept up to date label by label."""

from typing import Any

import attrs
import numpy as np

import olframe
from olframe_graphs.dense import inverse
from olframe_graphs.vertices import VertexLearner, refuse_if_slow

_LARGEST_DENSE = 8000
_DELAY = 192
_TIE = 1e-8
_RIDGE = 1e-13
_SECONDS_PER_ARC = 1e-7
"""Of one round of conjugate gradients."""


class _DenseField:
    """The mean and covariance of the Gaussian field on a component's unlabelled vertices.

    A label takes a rank-one term from the covariance. The terms wait, and are taken a block at a time by
    one matrix product, so a whole match costs about two inversions.
    """

    def __init__(self, laplacian: Any, vertex: int, label: int) -> None:
        size = laplacian.shape[0]
        others = np.delete(np.arange(size), vertex)
        self._rows = np.insert(np.arange(size - 1), vertex, 0)
        self._covariance = inverse(laplacian[others][:, others], "harmonic")
        self._mean = np.full(size - 1, float(label))
        self._terms = np.empty((min(_DELAY, size), size - 1))
        self._waiting: list[int] = []

    def value(self, vertex: int) -> float:
        return self._mean[self._rows[vertex]]

    def fix(self, vertex: int, label: int) -> None:
        row, terms = self._rows[vertex], self._terms[: len(self._waiting)]
        column = self._covariance[row] - terms[:, row] @ terms
        if column[row] > 0:
            self._mean += column * ((label - self._mean[row]) / column[row])
            self._terms[len(self._waiting)] = column / np.sqrt(column[row])
            self._waiting.append(row)
        if len(self._waiting) == _DELAY < len(self._mean):
            self._take_terms()

    def _take_terms(self) -> None:
        from scipy.linalg import blas

        kept = np.ones(len(self._mean), dtype=np.bool_)
        kept[self._waiting] = False
        rows = np.flatnonzero(kept)
        terms = self._terms.take(rows, axis=1).T
        shrunk = self._covariance.reshape(-1)[: len(rows) ** 2].reshape(len(rows), -1)
        for new, old in enumerate(rows):  # in place: a row never moves to a later address
            shrunk[new] = self._covariance[old][rows]
        self._covariance = blas.dgemm(-1, terms, terms, 1, shrunk.T, trans_b=True, overwrite_c=True).T
        self._mean, self._rows = self._mean[rows], (np.cumsum(kept) - 1)[self._rows]
        self._terms, self._waiting = np.empty((_DELAY, len(rows))), []


class _SparseField:
    """The same mean by conjugate gradients, each solve starting from the last."""

    def __init__(self, laplacian: Any, vertex: int, label: int) -> None:
        self._laplacian = laplacian
        self._mean = np.full(laplacian.shape[0], float(label))
        self._preconditioner = 1 / laplacian.diagonal()
        """Jacobi's, with 0 at the labelled vertices, which holds them still."""
        self._preconditioner[vertex] = 0

    def value(self, vertex: int) -> float:
        return self._mean[vertex]

    def fix(self, vertex: int, label: int) -> None:
        self._mean[vertex], self._preconditioner[vertex] = label, 0
        residual = -(self._laplacian @ self._mean)
        direction = step = self._preconditioner * residual
        progress = residual @ step
        for _ in range(10 * len(residual)):
            if np.abs(step).max() < _TIE:
                return
            pushed = self._laplacian @ direction
            length = progress / (direction @ pushed)
            self._mean += length * direction
            residual -= length * pushed
            step = self._preconditioner * residual
            progress, before = residual @ step, progress
            direction = step + (progress / before) * direction
        raise olframe.SolverError("harmonic: conjugate gradients did not converge")


@attrs.define(eq=False)
class Harmonic(VertexLearner):
    """Baseline: the sign of the harmonic extension of the labels (Zhu, Ghahramani and Lafferty).

    Each unlabelled vertex has the weighted mean of its neighbours' values. The solution is exact in every
    round and in any order. Where it is 0, or the component has no label yet, the majority so far decides.

    >>> olframe.play("harmonic", "star-graph:n=10,centre=last").mistakes
    1.5
    """

    _laplacian: Any = attrs.field(init=False, repr=False)
    """Sorted by component."""
    _components: olframe.Ints = attrs.field(init=False, repr=False)
    _starts: olframe.Ints = attrs.field(init=False, repr=False)
    _places: olframe.Ints = attrs.field(init=False, repr=False)
    """Each vertex's number within its component."""
    _fields: dict[int, _DenseField | _SparseField] = attrs.field(init=False, repr=False, factory=dict)
    _majority: int = attrs.field(init=False, default=0)

    def _start(self) -> None:
        import scipy.sparse
        from scipy.sparse.csgraph import connected_components

        adjacency, n = self.game.adjacency, self.game.n
        self._components = connected_components(adjacency, directed=False)[1]
        sizes = np.bincount(self._components)
        arcs = np.bincount(self._components, np.diff(adjacency.indptr) + 4)
        work = (sizes * arcs)[sizes > _LARGEST_DENSE].sum() * (self.game.rounds or n) / n
        what = f"harmonic on a component of {sizes.max():,} vertices"
        refuse_if_slow(work * _SECONDS_PER_ARC, what)
        olframe.require_memory(8 * int((sizes[sizes <= _LARGEST_DENSE] ** 2).sum()), what)
        order = np.argsort(self._components, kind="stable")
        self._starts = np.append(0, np.cumsum(sizes))
        self._places = np.argsort(order) - self._starts[self._components]
        degrees = scipy.sparse.diags_array(adjacency.sum(axis=1) * (1 + _RIDGE))
        self._laplacian = (degrees - adjacency).tocsr()[order][:, order]

    def _mean(self, vertex: int) -> float:
        field = self._fields.get(self._components[vertex])
        value = field.value(self._places[vertex]) if field else 0.0
        return float(np.sign(value if abs(value) > _TIE else self._majority))

    def _learn(self, vertex: int, label: int, payoff: olframe.Floats) -> None:
        self._majority += label
        component, place = self._components[vertex], self._places[vertex]
        start, stop = self._starts[component : component + 2]
        if label and component in self._fields:
            self._fields[component].fix(place, label)
        elif label and stop - start > 1:
            field = _DenseField if stop - start <= _LARGEST_DENSE else _SparseField
            self._fields[component] = field(self._laplacian[start:stop, start:stop], place, label)
