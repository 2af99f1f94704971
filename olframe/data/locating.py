"""Which columns mean what: as the user says, or as an earlier table had it, or as is evident."""

from __future__ import annotations

import math
from typing import Any

import attrs
import numpy as np

from olframe.data.columns import MEANINGS, ColumnName, Columns, Reading
from olframe.data.table import Table
from olframe.data.times import PLAIN, date_readings, number_days
from olframe.data.words import MISSING, heading_key, heading_words
from olframe.errors import InputError

Located = dict[str, list[int]]
"""Each meaning's columns, from 0."""

_SIDES = ("winner", "loser")
_TIME_WORDS = {"date", "time", "datetime", "timestamp", "tstamp", "day"}
_OTHER_TIMES = {"birth", "born", "dob", "birthday", "birthdate", "updated", "modified", "version"}


def inherit(columns: Columns, earlier: Reading, table: Table) -> Columns:
    """Add what the user left unsaid from an ``earlier`` reading, if the table is laid out as that one was."""
    was, by_heading = earlier.columns, table.has_own_header
    if not was.items or by_heading != isinstance(was.items[0], str):
        return columns
    taken = {
        "items": was.items,
        **(
            {}
            if columns.has_result
            else {key: getattr(was, key) for key in ("outcome", "scores", "winner_first")}
        ),
        **({} if columns.time or columns.no_time else {"time": was.time, "no_time": was.no_time}),
    }
    wanted = attrs.evolve(Columns(), **taken)
    # Another column could be an outcome, which winner_first would pass over.
    too_wide = wanted.winner_first and table.width > earlier.width
    if (
        too_wide
        or not all(map(table.matches, wanted.named))
        or not (by_heading or table.width == earlier.width)
    ):
        return columns
    if columns.items and list(map(table.find, columns.items)) != list(map(table.find, was.items)):
        return columns
    if not columns.neutral and all(map(table.matches, was.neutral)):
        taken["neutral"] = was.neutral
    return attrs.evolve(
        columns, **taken, in_order=was.in_order if columns.in_order is None else columns.in_order
    )


def locate(columns: Columns, table: Table) -> Located:
    """The named columns, an evident column of dates, and the defaults where the table is plain enough."""
    found = {key: [table.find(column) for column in getattr(columns, key)] for key in MEANINGS}
    if columns.winner_first and not columns.items and table.width <= 3 and all(map(table.matches, _SIDES)):
        found["items"] = list(map(table.find, _SIDES))
    has_items, has_result = bool(found["items"]), columns.has_result
    taken = [at for group in found.values() for at in group]
    for at in taken:
        if taken.count(at) > 1:
            raise InputError(f"{table.name}: {table.title(at)} is given twice")
    free, needs = [at for at in range(table.width) if at not in taken], 2 * (not has_items) + (not has_result)
    if (
        not (columns.time or columns.no_time)
        and len(free) > needs
        and len(dates := date_columns(table, free)) == 1
    ):
        found["time"], free = dates, [at for at in free if at not in dates]
    asks = [] if has_items else ["--items COL COL"]
    if not has_result:
        asks.append("--outcome COL, --scores COL COL or --winner-first")
    is_plain = not table.has_own_header or (table.width <= 3 and len(free) == needs)
    if asks and not (is_plain and len(free) >= needs):
        how = " and ".join(asks)
        if table.separator is None:
            how = how.replace(" COL COL", "=(COL, COL)").replace(" COL", "=COL").replace("--", "")
            how = how.replace("winner-first", "winner_first=True")
        raise InputError(f"{table.name}: say which columns to use, with {how}; {table.describe()}")
    if not has_items:
        found["items"], free = free[:2], free[2:]
    if not has_result:
        found["outcome"] = free[:1]
    return found


def date_columns(table: Table, among: list[int]) -> list[int]:
    """The columns that evidently hold the rows' dates. Of several, one headed just "date" stands alone."""
    headings = table.header or [""] * table.width
    dates = [at for at in among if _holds_dates(set(heading_words(headings[at])), table.head(at))]
    return [at for at in dates if heading_key(headings[at]) == "date"] or dates


def _holds_dates(words: set[str], cells: list[str]) -> bool:
    """Written dates under any heading, or numbers such as 20240131 or Unix times under a heading of time."""
    cells = [cell for cell in cells if cell.casefold() not in MISSING][:20]
    if not cells or words & _OTHER_TIMES:
        return False
    numbers = [float(cell) for cell in cells if cell.replace(".", "", 1).isdecimal()]
    if 2 * len(numbers) > len(cells):
        dates = (
            sum(number_days(np.array([number]))[1] != PLAIN for number in numbers)
            if words & _TIME_WORDS
            else 0
        )
    else:
        dates = sum(not all(map(math.isnan, date_readings(cell))) for cell in cells)
    return 2 * dates > len(cells)


def as_found(columns: Columns, located: Located, table: Table) -> Columns:
    """The columns that were used, by heading where that names just one."""

    def name(at: int) -> ColumnName:
        heading = table.header[at] if table.header and table.has_own_header else ""
        return heading if heading and table.matches(heading) == [at] else at + 1

    names: dict[str, Any] = {key: tuple(map(name, group)) for key, group in located.items()}
    return attrs.evolve(columns, **names, no_time=not located["time"])
