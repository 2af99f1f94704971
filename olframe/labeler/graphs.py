"""A graph whose vertices have names, from any source."""

import functools
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import polars as pl
import scipy.sparse

from olframe.base.aliases import Ints
from olframe.data.columns import ColumnName
from olframe.data.edges import Edges, read_edges
from olframe.data.graphs import _numbered, _read, _repairs
from olframe.data.names import lookalikes
from olframe.data.networks import Network, load_network
from olframe.data.unpacking import load
from olframe.data.words import clean_name
from olframe.errors import InputError
from olframe.games.graph import as_adjacency, from_edges


def spelled(name: object) -> str:
    """A vertex or a class as a file would give it, so that 7 and "7" are one."""
    return clean_name(str(int(name) if isinstance(name, float) and name.is_integer() else name))


def is_pandas(value: object, dimensions: int) -> bool:
    return hasattr(type(value), "iloc") and getattr(value, "ndim", 0) == dimensions


@attrs.frozen(eq=False, slots=False)
class NamedGraph:
    """``vertices`` are sorted by their text, so that no order of edges changes the graph."""

    vertices: list[Hashable]
    adjacency: scipy.sparse.csr_array
    is_open: bool
    """Whether it is from a file or a frame, which may leave out the vertices that have no edge."""

    @functools.cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return dict(zip(self.vertices, range(len(self.vertices)), strict=True))

    @functools.cached_property
    def texts(self) -> dict[str, int]:
        texts = self.vertices if self.is_open else map(spelled, self.vertices)
        return dict(zip(texts, range(len(self.vertices)), strict=True))  # type: ignore[arg-type]

    def number(self, vertex: Any) -> int:
        """-1 for a vertex that is not in the graph."""
        if not self.is_open and isinstance(vertex, Hashable) and vertex in self._numbers:
            return self._numbers[vertex]
        return self.texts.get(spelled(vertex), -1)

    def including(self, lone: Sequence[str]) -> tuple[NamedGraph, Ints]:
        """An open graph with more vertices, and the numbers in it of the old ones and then of these."""
        names, numbers = _numbered(pl.Series([*self.vertices, *lone], dtype=pl.String))
        arcs = self.adjacency.tocoo()
        moved = scipy.sparse.csr_array((arcs.data, (numbers[arcs.row], numbers[arcs.col])), (len(names),) * 2)
        return NamedGraph(names.to_list(), moved, True), numbers.astype(np.int64)

    def has_the_edges_of(self, other: NamedGraph) -> bool:
        numbers = np.array([self.number(vertex) for vertex in other.vertices])
        arcs = other.adjacency.tocoo()
        if arcs.nnz != self.adjacency.nnz or (numbers[arcs.row] < 0).any():
            return False
        return not arcs.nnz or np.array_equal(self.adjacency[numbers[arcs.row], numbers[arcs.col]], arcs.data)


def read_graph(
    source: Any, labels: Any, items: Sequence[ColumnName] | None, weight: ColumnName | None
) -> tuple[NamedGraph, Any, tuple[str, ...]]:
    """The graph, its labels and notes. Labels that only the source can explain come back read."""
    if scipy.sparse.issparse(source) or isinstance(source, np.ndarray):
        if items is not None or weight is not None:
            raise InputError("a matrix has no columns for items or weight to name")
        adjacency = as_adjacency(source)
        return _checked(NamedGraph(list(range(adjacency.shape[0])), adjacency, False)), labels, ()
    if is_pandas(source, 2) and len(source) > 3 and source.index.equals(source.columns):
        raise InputError("a frame is a list of edges, and this one is a matrix; give networkx.Graph(frame)")
    if (network := load_network(source)) is not None:
        if network.holds(labels):
            key = network.class_attribute(labels)
            stated = source.nodes(data=key, default=source.graph.get("node_default", {}).get(key))
            labels = {vertex: label for vertex, label in stated if label is not None}
        graph, notes = _assembled(_edges_of(network, items, weight), list(source))
        return graph, labels, notes
    if isinstance(source, Edges):
        edges = source
    elif labels is not None:
        edges, read = _read(source, labels, items, weight)
        labels = labels if isinstance(labels, Mapping) else read
    elif len(parts := load(source)) == 1 and (network := load_network(parts[0])) is not None:
        network.name_by_label(None)
        edges = _edges_of(network, items, weight)
    else:
        edges = read_edges(parts, items, weight)
    graph, notes = _assembled(edges, None)
    return graph, labels, notes + lookalikes(edges.names)


def _edges_of(network: Network, items: object, weight: ColumnName | None) -> Edges:
    if items is not None:
        raise InputError(f"{network.name} has no columns for items to name")
    return network.edges(None if weight is None else str(weight))


def _assembled(edges: Edges, objects: list[Hashable] | None) -> tuple[NamedGraph, tuple[str, ...]]:
    names, numbers = _numbered(edges.names)
    upper = from_edges(len(names), numbers[edges.ends], edges.weights)
    vertices = names.to_list() if objects is None else [objects[at] for at in np.argsort(numbers).tolist()]
    graph = _checked(NamedGraph(vertices, symmetric(upper), objects is None))
    return graph, (*edges.notes, *_repairs(edges.ends, upper.nnz, edges.weights is not None))


def symmetric(upper: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    """From the upper triangle, without its edges of weight 0."""
    return (upper + upper.T).tocsr()


def _checked(graph: NamedGraph) -> NamedGraph:
    if not graph.vertices:
        raise InputError("the graph has no vertices")
    return graph
