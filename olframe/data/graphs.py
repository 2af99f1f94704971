"""A graph with labelled vertices, as the game of node labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import polars as pl

from olframe.data.columns import ColumnName
from olframe.data.contests import Mask
from olframe.data.edges import Edges, Labels, class_names, read_edges, read_labels
from olframe.data.names import lookalikes
from olframe.data.networks import load_network
from olframe.data.recording import Recording
from olframe.data.table import Codes, factorize
from olframe.data.unpacking import load
from olframe.data.words import counted, listed, quoted
from olframe.errors import InputError, unknown
from olframe.games.game import Game
from olframe.games.graph import from_edges


def read_node_labels(
    source: Any,
    *,
    labels: Any = None,
    positive: str | int | None = None,
    budget: float = 0,
    items: Sequence[ColumnName] | None = None,
    weight: ColumnName | None = None,
) -> Recording:
    """``source`` is an edge list, a GML or GraphML file, or a NetworkX graph.

    ``labels`` is a file, a frame or a dict of vertices and classes, or else an attribute of the vertices.
    The class ``positive`` is +1 and all others are -1. Rounds follow the order of the labels.
    """
    edges, classes = _read(source, labels, items, weight)
    names, numbers = _numbered(pl.concat([edges.names, classes.vertices]))
    in_graph, listed_vertices = np.split(numbers, [len(edges.names)])
    labelled = (classes.classes != "").to_numpy()
    asked = listed_vertices[labelled]
    if not len(asked):
        raise InputError("the labels give no vertex a class")
    has_edges = np.zeros(len(names), bool)
    has_edges[in_graph] = True
    if not has_edges[asked].any():
        raise InputError(
            f"no labelled vertex is in the graph: the labels are for {_some(classes.vertices)}, "
            f"but the graph's vertices are {_some(edges.names)}"
        )
    is_positive, choice = _two_classes(classes.classes.filter(labelled), positive)
    adjacency = from_edges(len(names), in_graph[edges.ends], edges.weights)
    repairs = _repairs(edges.ends, adjacency.nnz, edges.weights is not None)
    game = Game.node_labels(adjacency, asked, budget=budget)
    counts = {
        "Without an edge": int((np.diff(game.graph.indptr) == 0).sum()),
        "Unlabelled, so kept in the graph but never asked": len(names) - len(asked),
    }
    facts = [f"{what}: {counted(count, 'vertex', 'vertices')}." for what, count in counts.items() if count]
    signs = np.where(is_positive, np.int8(1), np.int8(-1))
    notes = (*classes.notes, choice, *edges.notes, *repairs, *facts, *lookalikes(names))
    return Recording(game, asked[:, None], np.stack([-signs, signs], axis=1), {}, names.to_list(), notes)


def _read(
    source: Any, labels: Any, items: Sequence[ColumnName] | None, weight: ColumnName | None
) -> tuple[Edges, Labels]:
    if isinstance(labels, Mapping):
        columns = {"vertex": list(labels), "class": list(labels.values())}
        labels = pl.DataFrame(
            {key: ["" if cell is None else str(cell) for cell in cells] for key, cells in columns.items()}
        )
    source = load(source)
    network = load_network(source[0]) if len(source) == 1 else None
    if network is None:
        if labels is None:
            raise InputError("an edge list needs --labels FILE, with a vertex and its class on each line")
        edges = read_edges(source, items, weight)
        return edges, read_labels(labels, edges.names)
    if items is not None:
        raise InputError(f"{network.name} has no columns for items to name")
    if labels is None or network.holds(labels):
        classes = network.labels(labels)
        network.name_by_label(None)
        classes = attrs.evolve(classes, vertices=network.names)
    else:
        classes = read_labels(labels, pl.concat([network.names, network.attribute("label")]))
        network.name_by_label(classes.vertices)
    return network.edges(None if weight is None else str(weight)), classes


def _some(names: pl.Series) -> str:
    return listed(names.head(4).to_list(), 3) or "none"


def _numbered(names: pl.Series) -> tuple[pl.Series, Codes]:
    """The distinct names, sorted so that no order of rows changes the graph, and each name's number."""
    distinct, codes = factorize(names)
    frame = pl.DataFrame({"value": distinct.cast(pl.Float64, strict=False), "name": distinct})
    order = frame.select(pl.arg_sort_by("value", "name", nulls_last=True)).to_series().to_numpy()
    return distinct.gather(order), np.argsort(order).astype(np.int32)[codes]


def _two_classes(classes: pl.Series, positive: str | int | None) -> tuple[Mask, str]:
    """Which vertices are +1, and a sentence that says so."""
    names, codes = _numbered(classes.str.to_lowercase())
    sizes, spelled = np.bincount(codes), classes.gather(np.unique(codes, return_index=True)[1]).to_list()
    if positive is not None:
        found = np.flatnonzero(names == class_names(pl.Series([str(positive)])).str.to_lowercase()[0])
        if not len(found):
            raise unknown("class", str(positive), spelled[:100])
        chosen = int(found[0])
    else:
        chosen = len(names) - 1 if len(names) <= 2 else int(sizes.argmax())
    size, rest = counted(int(sizes[chosen]), "vertex", "vertices"), len(codes) - sizes[chosen]
    own = f"{quoted(spelled[chosen])} ({size})"
    if len(names) == 1:
        sentence = f"The only class, {own}, is +1."
    elif len(names) == 2:
        sentence = f"Class {own} is +1 and class {quoted(spelled[1 - chosen])} ({rest:,}) is -1."
    elif positive is None:
        sentence = (
            f"Of {len(names):,} classes the largest, {own}, plays against the rest ({rest:,}); "
            "--positive names another."
        )
    else:
        sentence = f"Of {len(names):,} classes, {own} plays against the rest ({rest:,})."
    return codes == chosen, sentence


def _repairs(ends: Codes, distinct: int, is_weighted: bool) -> list[str]:
    loops = int(np.count_nonzero(ends[:, 0] == ends[:, 1]))
    repeats, largest = len(ends) - loops - distinct, ", at its largest weight" * is_weighted
    notes = [f"Left out {counted(repeats, 'duplicate edge')}: each pair counts once{largest}."] * bool(
        repeats
    )
    return notes + [f"Left out {counted(loops, 'loop')}."] * bool(loops)
