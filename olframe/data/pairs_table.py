"""Pairs to predict, from a file or a frame."""

from collections.abc import Container, Sequence
from typing import Any

import attrs

from olframe.data import fields, figures
from olframe.data.columns import ColumnName, Columns, Reading
from olframe.data.contests import Contests
from olframe.data.headings import side_pairs
from olframe.data.locating import Located, date_columns, neutral_columns
from olframe.data.names import in_order_of_appearance, read_named_pairs
from olframe.data.opening import open_table
from olframe.data.table import Table
from olframe.errors import InputError


def read_pairs(
    source: Any, earlier: Reading | None = None, known: Container[str] = (), **options: Any
) -> tuple[Contests, Reading]:
    """Read results that are not yet played. A missing time is NaN.

    The columns are those named, or else those of the ``earlier`` history. ``known`` names tell a first row
    of names from a header.
    """
    columns, earlier = Columns.of(options), earlier or Reading()
    table = open_table(source, columns.items or earlier.columns.items, known)
    cells = table.read(**_locate(table, columns, earlier))
    names, codes, kept = read_named_pairs(cells["items"])
    times = flags = None
    if "time" in cells:
        dated = kept & ~figures.missing(cells["time"])[cells["time"].codes[:, 0]]
        times = fields.read_times(cells["time"], dated, dict(earlier.conventions))[kept]
    if "neutral" in cells:
        flags = fields.read_flags(cells["neutral"], kept)[kept]
    names, numbered = in_order_of_appearance(names, codes[kept])
    pairs = Contests.duels(names.to_list(), numbered, time=times, neutral=flags)
    return pairs, attrs.evolve(earlier, notes=table.notes)


def _locate(table: Table, columns: Columns, earlier: Reading) -> Located:
    def present(names: Sequence[ColumnName]) -> list[int]:
        """A position holds only in a table of the history's shape, or for items that lead the row."""
        fits = table.width == earlier.width and not table.has_own_header
        return [table.find(name) for name in names if (isinstance(name, str) or fits) and table.matches(name)]

    was, found = earlier.columns, {}
    if table.width > 2:
        found["neutral"] = list(map(table.find, columns.neutral)) or present(was.neutral)
        found["neutral"] = found["neutral"] or present(["neutral"]) or neutral_columns(table)
        found["time"] = list(map(table.find, columns.time)) or present(was.time)
    dates = [] if found.get("time") or columns.no_time else date_columns(table, [*range(table.width)])
    if len(dates) == 1:  # dates are no names, and they are times only if the history's are dates too
        found["time" if earlier.calendar else "unused"] = dates
    free = [at for at in range(table.width) if [at] not in found.values()]
    if len(free) < 2:
        raise InputError(f"{table.name} needs two columns of names; {table.describe()}")
    if columns.items and (len(free) > 2 or all(map(table.matches, columns.items))):
        free = list(map(table.find, columns.items))
    elif len(inherited := present(was.items)) == 2:
        free = inherited
    elif len(headed := side_pairs(table)) == 1 and (table.width > 2 or "home" in headed[0].marks[0]):
        free = headed[0].columns
    elif table.has_own_header and len(free) > 3:
        raise InputError(f"{table.name}: say which columns to use, with --items COL COL; {table.describe()}")
    return {"items": free[:2], **found}
