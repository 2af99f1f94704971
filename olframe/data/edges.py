"""A graph's edges and its vertices' classes, from tables."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import polars as pl

from olframe.base.aliases import Floats
from olframe.data import figures
from olframe.data.columns import ColumnName, Columns
from olframe.data.delimited import TextTable
from olframe.data.headings import is_heading, side_pairs
from olframe.data.names import cleaned, read_named_pairs, read_names, refuse_nameless
from olframe.data.opening import open_table
from olframe.data.table import Cells, Codes, Table, factorize, renumbered
from olframe.data.unpacking import load
from olframe.data.words import MISSING, clean_name, heading_key, quoted
from olframe.errors import InputError

_WEIGHT_HEADINGS = ("weight", "weights", "w", "value", "count", "strength")
_CLASS_HEADINGS = ("class", "label", "category", "group", "community")
_SHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_UNLABELLED = sorted(MISSING - {"-"} | {"?"} | _SHEET_ERRORS)


@attrs.frozen(eq=False)
class Edges:
    """``ends[edge]`` indexes the distinct ``names``. Duplicates and loops are still there."""

    names: pl.Series
    ends: Codes
    weights: Floats | None = None
    notes: tuple[str, ...] = ()


@attrs.frozen(eq=False)
class Labels:
    """Distinct ``vertices`` by name, in the source's order, and their ``classes``, empty where unknown."""

    vertices: pl.Series
    classes: pl.Series
    notes: tuple[str, ...] = ()


def class_names(texts: pl.Series) -> pl.Series:
    """One spelling for each class: 1.0 is 1, Red is red if that came first, and NA is no class."""
    texts = cleaned(texts.str.strip_chars()).str.replace(r"^\+?(-?\d+)(?:\.0*)?$", "$1")
    frame = pl.DataFrame({"text": texts, "key": texts.str.to_lowercase()})
    spelling = (
        pl.when(pl.col("key").is_in(_UNLABELLED)).then(pl.lit("")).otherwise(pl.first("text").over("key"))
    )
    return frame.select(spelling).to_series()


def read_edges(source: Any, items: Sequence[ColumnName] | None, weight: ColumnName | None) -> Edges:
    """An edge list: two columns of vertices, and perhaps one of weights."""
    columns = Columns(items=items)
    if len(columns.items) == 1:
        raise InputError(f"items must be two columns of vertices; got {items!r}")
    table = open_table(source, (*columns.items, weight))
    if table.width < 2:
        raise InputError(f"{table.name} is no edge list, which has two vertices on each line")
    if isinstance(table, TextTable) and not table.header:  # only some of the edges may have a weight
        table.width = max(map(len, table.sample.values()))
    ends = [table.find(column) for column in columns.items] or _end_columns(table)
    weighed, notes = _weight_columns(table, ends, weight)
    cells = table.read(items=ends, weight=weighed)
    names, codes, kept = read_named_pairs(cells["items"])
    weights = _weights(cells["weight"])[kept] if weighed else None
    codes = codes if kept.all() else codes[kept]
    if not table.header and len(codes) > 1 and _is_sizes(names, codes):
        codes, weights = codes[1:], None if weights is None else weights[1:]
        notes += ("The first row is read as the numbers of vertices and of edges.",)
    used, codes = renumbered(codes, len(names))
    return Edges(names.filter(used), codes, weights, table.notes + notes)


def _end_columns(table: Table) -> list[int]:
    if len(headed := side_pairs(table)) == 1:
        return headed[0].columns
    others = [heading_key(name) for name in table.header or () if heading_key(name) not in _WEIGHT_HEADINGS]
    if table.has_own_header and (len(others) > 2 or (table.width == 2 and table.matches("weight"))):
        raise InputError(f"{table.name}: name the edges' ends with --items COL COL; {table.describe()}")
    return [table.find(name) for name in others] if len(others) == 2 and all(others) else [0, 1]


def _weight_columns(
    table: Table, ends: list[int], weight: ColumnName | None
) -> tuple[list[int], tuple[str, ...]]:
    if weight is not None:
        return [table.find(weight)], ()
    rest = [at for at in range(table.width) if at not in ends]
    if not table.has_own_header:
        is_networkx = any(cell.startswith("{") for at in rest[:1] for cell in table.head(at))
        return rest if is_networkx else rest[:1], ()
    found = [at for heading in _WEIGHT_HEADINGS for at in table.matches(heading) if at in rest]
    if rest and not found:
        return [], ("Every edge weighs 1; name a column of weights with --weight COL.",)
    return found[:1], ()


def _weights(cells: Cells) -> Floats:
    """An empty cell is 1. NetworkX's ``{}`` and ``{'weight': 2}`` are understood."""
    if cells.values.dtype == pl.String and cells.values.str.starts_with("{").any():
        parts = [cells.values.gather(column) for column in cells.codes.T]
        data = pl.select(pl.concat_str([pl.lit(part) for part in parts], separator=" ")).to_series()
        values, codes = factorize(data.str.extract(r"""['"]weight['"]:\s*(?:np\.\w+\()?([^,})]*)"""))
        cells = attrs.evolve(cells, values=values, codes=codes[:, None])
    weights = np.where((cells.texts() == "").to_numpy(), 1.0, figures.numbers(cells))[cells.codes]
    cells.refuse(~(weights >= 0), "is not a weight, which is a number, at least 0")
    return weights[:, 0]


def _is_sizes(names: pl.Series, codes: Codes) -> bool:
    """Whether the first row counts the vertices and the edges of the others."""
    vertices, edges = names.gather(codes[0])
    if not (vertices.isdecimal() and edges == str(len(codes) - 1)):
        return False
    others = np.unique(codes[1:])
    return int(vertices) == len(others) and (codes[0, 1] not in others or len(codes) > 30)


def read_labels(source: Any, known: pl.Series) -> Labels:
    """A table of vertices and their classes. ``known`` are the graph's vertices."""
    table = open_table(parts := load(source))
    if isinstance(table, TextTable) and table.header and table.width == 2:
        # A name above a column of numbers looks like a heading, unless the rest of its row gives it away.
        name, its_class = table.header
        if not any(map(is_heading, table.header)) and (name in known or its_class in table.head(1)):
            table = open_table(parts, known=set(map(clean_name, table.header)))
    table.notes = table.notes if table.header else ()  # the graph's vertices settle that doubt, below
    if isinstance(table, TextTable) and not table.header and any(table.head(1)):  # some may have no class
        table.width = max(2, table.width)
    headed = [at for heading in _CLASS_HEADINGS for at in table.matches(heading)]
    if table.width != 2 and not (table.width > 2 and headed and headed[0] > 0):
        raise InputError(
            f"{table.name}: a label file has a vertex and its class on each line, or else the vertex "
            f"first and a column headed class or label; {table.describe()}"
        )
    column = headed[0] if headed else 1
    vertex, label = table.read(items=[int(column == 0)], label=[column]).values()
    names, codes, nameless = read_names(vertex)
    classes, merged = factorize(class_names(label.texts()))
    vertices, given = codes[:, 0], merged[label.codes[:, 0]]
    labelled = (classes != "").to_numpy()[given]
    refuse_nameless(vertex, nameless & labelled[:, None])

    notes, kept = table.notes, ~nameless[:, 0]
    if not table.header and len(given) > 1:
        name, alone = names[int(vertices[0])], (given == given[0]).sum() == 1
        if alone and kept[0] and name not in known and not name.isdecimal():
            kept[0] = False
            notes += (f"The label file's first row ({quoted(name)}) is read as a header.",)
    # A vertex may be listed again, with the same class or with none.
    class_of = np.full(len(names), len(classes))
    stated = np.flatnonzero(kept & labelled)
    found, first = np.unique(vertices[stated], return_index=True)
    class_of[found] = given[stated[first]]
    vertex.refuse((kept & labelled & (class_of[vertices] != given))[:, None], "already has another class")
    order = pl.Series(vertices[kept]).unique(maintain_order=True).to_numpy()
    return Labels(names.gather(order), pl.concat([classes, pl.Series([""])]).gather(class_of[order]), notes)
