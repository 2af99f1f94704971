"""Matches or events to predict, from a file or a frame."""

from collections.abc import Container, Sequence
from typing import Any

import attrs

from olframe.data import entrants, fields, figures, information
from olframe.data.columns import MEANINGS, SINGLE, ColumnName, Columns, Reading, is_position
from olframe.data.contests import Contests
from olframe.data.headings import entrant_columns, side_pairs
from olframe.data.locating import Located, date_columns, locate_entrants, neutral_columns
from olframe.data.names import in_order_of_appearance, read_named_pairs
from olframe.data.opening import open_table
from olframe.data.table import Table
from olframe.data.teams import read_cells, split_teams
from olframe.errors import InputError


def read_pairs(
    source: Any, earlier: Reading | None = None, known: Container[str] = (), **options: Any
) -> tuple[Contests, Reading]:
    """Read matches or events that are not yet played. A missing time is NaN.

    The columns are those named, or else those of the ``earlier`` history. ``known`` names tell a first row
    of names from a header.
    """
    columns, earlier = Columns.of(options), earlier or Reading()
    table = open_table(source, columns.items or earlier.columns.items, known)
    located, sides = _locate_entrants(table, columns, earlier) or _locate(table, columns, earlier)
    pieces, _, lacks = information.locate_pieces(table, columns, earlier, located, is_played=False)
    cells, times, entries = read_cells(table, sides, located | pieces), None, None
    if "time" in cells:
        dated = ~figures.missing(cells["time"])[cells["time"].codes[:, 0]] & cells["items"].filled()
        times = fields.read_times(cells["time"], dated, dict(earlier.conventions))
    if len(sides) == 1:
        rows, notes, entries = entrants.read_events(cells, times)
    else:
        names, codes, kept = read_named_pairs(cells["items"])
        rows = Contests.duels(
            *in_order_of_appearance(names, codes[kept]),
            time=None if times is None else times[kept],
            neutral=fields.read_flags(cells["neutral"], kept)[kept] if "neutral" in cells else None,
            line=cells["items"].lines[kept],
        )
        rows, notes = information.informed(rows, cells, kept)
    members = columns.members or earlier.columns.members
    members = members or (SINGLE if any(name in known for name in rows.names) else None)
    rows, members, on_teams = split_teams(rows, members, max(map(len, sides)) > 1, table.origin)
    reading = attrs.evolve(
        earlier,
        columns=attrs.evolve(earlier.columns, members=members),
        notes=(*table.notes, *on_teams, *notes, *lacks),
        entries=entries,
    )
    return attrs.evolve(rows, names=list(rows.names)), reading


def _present(table: Table, earlier: Reading, names: Sequence[ColumnName]) -> list[ColumnName]:
    """A position holds only in a table of the history's shape."""
    fits = table.width == earlier.width and not table.has_own_header
    return [name for name in names if (fits or not is_position(name)) and table.has(name)]


def _locate_entrants(
    table: Table, columns: Columns, earlier: Reading
) -> tuple[Located, list[list[int]]] | None:
    """None for a table of pairs. A table with no column of events is one event."""
    was, found = earlier.columns, {key: list[int]() for key in MEANINGS}
    own = _present(table, earlier, was.items) if was.by_entrant else []
    is_evident = entrant_columns(table, "items") and (was.by_entrant or entrant_columns(table, "event"))
    is_list = was.by_entrant and table.width == 1
    is_paired = columns.items or side_pairs(table) or len(_present(table, earlier, was.items)) == 2
    if not columns.by_entrant and (is_paired or not (own or is_evident or is_list)):
        return None
    for key in ("event", "team", "time"):
        found[key] = list(
            map(table.find, getattr(columns, key) or _present(table, earlier, getattr(was, key)))
        )
    sides = list(map(table.team, columns.items or own or [1] * is_list))
    found["items"] = [side[0] for side in sides]
    asked = Columns(items=columns.items, no_time=columns.no_time or not earlier.calendar)
    return locate_entrants(asked, table, found, is_played=False), sides or [found["items"]]


def _locate(table: Table, columns: Columns, earlier: Reading) -> tuple[Located, list[list[int]]]:
    """The columns, and each side's columns of names."""

    def present(names: Sequence[ColumnName]) -> list[int]:
        return list(map(table.find, _present(table, earlier, names)))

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
    is_named = columns.items and (len(free) > 2 or all(map(table.has, columns.items)))
    if len(named := columns.items if is_named else _present(table, earlier, was.items)) == 2:
        sides = list(map(table.team, named))
        return {"items": [side[0] for side in sides], **found}, sides
    if len(headed := side_pairs(table)) == 1 and (table.width > 2 or "home" in headed[0].marks[0]):
        free = headed[0].columns
    elif table.has_own_header and len(free) > 3:
        raise InputError(f"{table.name}: say which columns to use, with --items COL COL; {table.describe()}")
    return {"items": free[:2], **found}, [[at] for at in free[:2]]
