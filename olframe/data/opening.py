"""Open files or frames as one table."""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any

import polars as pl

from olframe.data import formats
from olframe.data.columns import MEANINGS, ColumnName, Columns, Origin
from olframe.data.delimited import TextTable
from olframe.data.frames import FrameTable
from olframe.data.headings import outcome_heading, side_pairs
from olframe.data.locating import locate
from olframe.data.table import Cells, Table, stacked
from olframe.data.unpacking import Content, load
from olframe.errors import InputError, OlframeError

_READERS: dict[str, Callable[[Content, Sequence[str], Container[str]], list[Table]]] = {
    "text": lambda *arguments: [TextTable(*arguments)],
    "Excel": formats.read_excel,
    "Parquet": formats.read_parquet,
    "JSON": formats.read_json,
    "Matrix Market": formats.read_matrix,
}
_ADVICE = {
    "PGN": "write each game's White, Black, Result and Date as a row of CSV, as python-chess can",
    **dict.fromkeys(("GML", "GraphML"), "`--game node-labels` reads it as a graph, in replay or predict"),
    "DIMACS CNF": "`olframe replay --game sat` reads it as a formula",
}


def open_table(source: Any, columns: Iterable[ColumnName | None] = (), known: Container[str] = ()) -> Table:
    """The ``columns`` that the user asked for, and names ``known`` to be items, help to find the header."""
    texts = [part for column in columns if isinstance(column, str) for part in column.split("+")]
    named = [text for text in texts if text and not text.strip().isdecimal()]
    tables = [table for part in load(source) for table in _tables(part, named, known)]
    for table in tables:
        if not table.width:
            raise InputError(f"{table.name} is empty")
    if not tables:
        raise InputError("the list of files is empty")
    return tables[0] if len(tables) == 1 else JoinedTable(tables)


def _tables(part: Any, named: Sequence[str], known: Container[str]) -> list[Table]:
    if not isinstance(part, Content):
        return [part if isinstance(part, Table) else FrameTable(part)]
    if part.format not in _READERS:
        advice = _ADVICE.get(part.format, "save it as CSV, Excel, Parquet or JSON, plain or in gzip or zip")
        raise InputError(f"{part.name} is {part.format}, which olframe does not read as a table; {advice}")
    try:
        return _READERS[part.format](part, named, known)
    except OlframeError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:  # each library has errors of its own
        raise InputError(f"{part.name} is not a valid table in {part.format}: {error}") from None


def _align(table: Table, first: Table) -> None:
    """Give a table's evident columns the headings that the ``first`` table has for the same meanings."""
    if table.header == first.header or not (table.header and side_pairs(table) and side_pairs(first)):
        return
    try:
        (own, is_by_result), (theirs, are_by_result) = locate(Columns(), table), locate(Columns(), first)
    except InputError:
        return
    for key in MEANINGS if is_by_result == are_by_result else ():
        for at, other in zip(own[key], theirs[key], strict=False):
            said = outcome_heading(table, at, own["items"]), outcome_heading(first, other, theirs["items"])
            if (key != "outcome" or said[0] == said[1]) and not table.matches(first.heading(other)):
                table.header[at] = first.heading(other)


class JoinedTable(Table):
    """Tables one after another. Their columns are matched by heading, or by position if they have none."""

    def __init__(self, tables: list[Table]) -> None:
        first, self._tables = tables[0], tables
        for table in tables:
            if table.has_own_header != first.has_own_header:
                raise InputError(f"only one of {first.name} and {table.name} has a header")
            if table.width != first.width and not first.has_own_header:
                raise InputError(f"{first.name} and {table.name} have no header, and differ in width")
        self.origin, self.width = Origin(f"{first.name} and {len(tables) - 1} more"), first.width
        # The separator that leaves the most doubt about numbers stands for all.
        self.separator = next((one.separator for one in tables if one.separator not in (None, ",")), None)
        self.has_own_header, self.header = first.has_own_header, None
        if first.has_own_header:
            self.header = header = list(first.header or ())
            for table in tables:
                _align(table, first)
                header += [heading for heading in table.header or () if not self.matches(heading)]
            self.width = len(header)

    def _own(self, table: Table, column: int) -> ColumnName:
        return column + 1 if table.header == self.header or not self.header else self.header[column]

    def is_whole(self, column: int) -> bool:
        return all(table.matches(self._own(table, column)) for table in self._tables)

    def head(self, column: int) -> list[str]:
        found = ((table, table.matches(self._own(table, column))) for table in self._tables)
        return [cell for table, places in found for at in places[:1] for cell in table.head(at)[:50]]

    def read(self, **groups: Sequence[int]) -> dict[str, Cells]:
        self._optional = {at for group in groups.values() for at in group}
        self._optional -= {at for key in set(MEANINGS) - {"neutral"} for at in groups.get(key, ())}
        return super().read(**groups)

    def load(self, columns: Sequence[int], names: Sequence[int]) -> pl.DataFrame:
        frames, parts, before = [], [], 0
        for table in self._tables:
            wanted = [at for at in columns if at not in self._optional or table.matches(self._own(table, at))]
            own = {at: table.find(self._own(table, at)) for at in wanted}
            frame = table.load(sorted(set(own.values())), [own[at] for at in names])
            cells = {str(at): pl.col(str(own[at])) if at in own else pl.lit("") for at in columns}
            frames.append(frame.select(pl.col("line") + before, **cells))
            parts.append((before, table.origin))
            before += frame["line"][-1] if len(frame) else 0
            self.notes += tuple(f"{table.name}: {note}" for note in table.notes)
        self.origin = Origin(self.name, parts=tuple(parts))
        return pl.DataFrame({key: stacked([frame[key] for frame in frames]) for key in frames[0].columns})
