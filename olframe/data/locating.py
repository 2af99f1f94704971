"""Which columns mean what: as the user says, or as an earlier table had it, or as is evident."""

import math
import re
from collections.abc import Sequence
from typing import Any

import attrs

from olframe.data import headings
from olframe.data.columns import A_FRAME, MEANINGS, TWO_COLUMNS, Ambiguous, Columns, Reading, is_position
from olframe.data.table import Table
from olframe.data.times import date_readings, is_calendar
from olframe.data.words import FLAGS, MISSING, heading_key
from olframe.errors import InputError

Located = dict[str, list[int]]
"""Each meaning's columns, from 0."""

_TIME_WORDS = {"date", "time", "datetime", "timestamp", "tstamp", "day", "month"}
_OTHER_TIMES = {"birth", "born", "dob", "birthday", "birthdate", "updated", "modified", "version"}
_LEADING = {"home", "white", "team"}  # the sides that come first wherever they are listed
_YEAR_OR_SERIAL = re.compile(r"(1[5-9]|2[01])\d\d(\.\d+)?|\d{5,6}(\.\d+)?")
_GROUNDS = {"neutral", "is", "site", "venue", "ground", "field", "court"}


def inherit(columns: Columns, earlier: Reading, table: Table) -> Columns | None:
    """Add what the user left unsaid from an ``earlier`` reading, if the table is laid out as that one was."""
    was, by_heading = earlier.columns, table.has_own_header
    if not was.items or by_heading == is_position(was.items[0]):
        return None
    if columns.by_entrant and not was.by_entrant:
        return None
    keys = ["items", *(key for key in ("event", "team") if not getattr(columns, key))]
    keys += [] if columns.has_result else ["outcome", "scores", "winner_first", "place"]
    keys += [] if columns.time or columns.no_time else ["time", "no_time"]
    taken = {key: getattr(was, key) for key in keys}
    if columns.scores and was.scores and was.winner_first:
        taken["winner_first"] = True
    wanted = Columns(**taken)
    # Another column could be an outcome, which winner_first would pass over.
    fits = table.width == earlier.width or (
        by_heading and not (wanted.winner_first and table.width > earlier.width)
    )
    if not fits or not all(map(table.has, wanted.named)):
        return None
    if columns.items and list(map(table.team, columns.items)) != list(map(table.team, was.items)):
        return None
    if not columns.neutral and all(map(table.matches, was.neutral)):
        gained = neutral_columns(table) if 0 < earlier.width < table.width else []
        taken["neutral"] = was.neutral or tuple(map(table.label, gained))
    return attrs.evolve(
        columns, **taken, in_order=was.in_order if columns.in_order is None else columns.in_order
    )


def locate(columns: Columns, table: Table, is_inherited: bool = False) -> tuple[Located, bool]:
    """The columns that are named, or else evident, or else the defaults; and whether the first item won.

    Under "check" is a column of outcomes that evident scores should agree with; "draw" marks draws.
    The "items" are each side's first column, and its "mates" are the others.
    """
    found = {key: [table.team(column)[0] for column in getattr(columns, key)] for key in MEANINGS}
    for column in {column for key in MEANINGS[1:] for column in getattr(columns, key)}:
        table.find(column)  # only names can be joined
    found["mates"] = [at for side in columns.items for at in table.team(side)[1:]]
    taken = [at for key, group in found.items() for at in group if key != "event"]
    if twice := [at for at in taken if taken.count(at) > 1]:
        raise InputError(f"{table.name}: {table.title(twice[0])} is given twice")
    if columns.by_entrant or (not (columns.items or columns.outcome) and lists_entrants(table, columns)):
        return locate_entrants(columns, table, found), False
    if len(columns.scores) == 1:
        raise InputError(f"{TWO_COLUMNS}; got {columns.scores[0]!r}")
    pairs = [] if columns.items else [sides.columns for sides in headings.side_pairs(table)]
    if pairs := [pair for pair in pairs if not set(pair) & set(taken)]:
        found["items"] = _only(table, "items", pairs)
        is_telling = headings.words_of(table, found["items"][0]) & _LEADING
        if table.width == 3 and 2 not in found["items"] and not is_telling:
            found["items"] = [0, 1]
    winner_first = columns.winner_first
    if found["items"] and not is_inherited:
        winner_first = _find_result(columns, table, found)
    has_result = bool(winner_first or found["outcome"] or found["scores"])
    free = [at for at in range(table.width) if not any(at in group for group in found.values())]
    needs = 2 * (not found["items"]) + (not has_result)
    told = {table.find(column) for piece in columns.pieces.values() for column in piece if needs}
    free = [at for at in free if at not in told]
    dates = [] if columns.time or columns.no_time or len(free) <= needs else date_columns(table, free)
    if len(dates) == 1 or (dates and pairs and not columns.in_order):
        found["time"] = _only(table, "time", [[at] for at in dates])
        free.remove(*found["time"])
    if needs and (len(free) < needs or (table.has_own_header and (table.width > 3 or len(free) > needs))):
        asks = ["--items COL COL"] * (not found["items"])
        how = " and ".join(asks + ["--outcome COL, --scores COL COL or --winner-first"] * (not has_result))
        keywords = " (in Python, keywords of these names)" if table.name == A_FRAME else ""
        raise InputError(f"{table.name}: say which columns to use, with {how}{keywords}; {table.describe()}")
    if not found["items"]:
        found["items"], free = free[:2], free[2:]
    if not has_result:
        found["outcome"] = free[:1]
    if not (columns.neutral or is_inherited or winner_first):
        found["neutral"] = neutral_columns(table)
    if winner_first or not found["scores"]:
        found["draw"] = _draw_columns(table, found["items"], winner_first)
    return found, winner_first


def lists_entrants(table: Table, columns: Columns) -> bool:
    """Whether the headings are those of a table with a row for each entrant."""
    needed = ("event", "items") if len(columns.scores) == 1 else ("event", "items", "place")
    return all(headings.entrant_columns(table, key) for key in needed) and not headings.side_pairs(table)


def locate_entrants(columns: Columns, table: Table, found: Located, is_played: bool = True) -> Located:
    """Add the evident columns to those ``found``, in a table with a row for each entrant."""
    if max(len(columns.items), len(columns.scores)) > 1:
        raise InputError(
            "with a row for each entrant (event, place or team), items and scores are one column"
        )
    for key in ("outcome", "winner_first", "neutral"):
        if getattr(columns, key):
            raise InputError(f"{key} does not apply where each entrant has a row; give place or scores")
    taken = {at for key, group in found.items() for at in group if key != "time"}
    for key in ("event", "items", *["place"] * (is_played and not found["scores"])):
        evident = [at for at in headings.entrant_columns(table, key) if at not in taken]
        if evident and not found[key]:
            found[key] = evident if key == "event" else _only(table, key, [[at] for at in evident])
        if not found[key] and (is_played or key == "items"):
            raise InputError(
                f"{table.name}: {TWO_COLUMNS}. If each entrant has a row, give --event COL, --items COL, and "
                f"--place COL or --scores COL; {table.describe()}"
            )
    taken = {at for key, group in found.items() for at in group if key != "event"}
    if not (found["time"] or columns.no_time):
        dates = date_columns(table, [at for at in range(table.width) if at not in taken])
        if len(dates) == 1 or (dates and not columns.in_order):
            found["time"] = _only(table, "time", [[at] for at in dates])
    teams = [at for at in table.matches("team") if at not in taken][:1]
    if teams and is_played and not (columns.items or columns.team):  # a driver's team is no side
        keys = [*found["event"], *teams, *(found["place"] or found["scores"])]
        rows = list(zip(*map(table.head, keys), strict=False))
        found["team"] = teams if len({row[:-1] for row in rows}) == len(set(rows)) < len(rows) else []
    return found


def _find_result(columns: Columns, table: Table, found: Located) -> bool:
    """Add the evident scores or outcomes to what is ``found``. Returns whether the first item won."""
    items = found["items"]
    if headings.are_by_result(table, items[::-1]) and not columns.outcome:
        if columns.items and columns.winner_first:
            raise InputError(f"{table.name}: {table.title(items[0])} cannot hold the winner; name it second")
        items.reverse()
        found["scores"].reverse()
    is_by_result = headings.are_by_result(table, items) and not columns.outcome
    if not columns.has_result:
        scores = headings.score_pairs(table, items)
        outcomes = [] if is_by_result else headings.outcome_columns(table, items)
        if scores:
            found["scores"], found["check"] = _only(table, "scores", scores), outcomes[:1]
        elif outcomes:
            found["outcome"] = _only(table, "outcome", [[at] for at in outcomes])
            is_id = ["id" in headings.words_of(table, at) for at in (*found["outcome"], items[0])]
            if is_id == [True, False] and not all(map(str.isdecimal, table.head(items[0]))):
                raise InputError(
                    f"{table.name}: {table.title(outcomes[0])} holds ids, and the sides are given by name; "
                    f"give the two columns of ids with --items; {table.describe()}"
                )
    if found["outcome"] and not columns.items and items[0] > items[1] and _is_of_either(table, found):
        _only(table, "items", [items, items[::-1]])
    return columns.winner_first or is_by_result


def _is_of_either(table: Table, found: Located) -> bool:
    """Whether an outcome such as 3-1 or W could be the home side's, or that of the side listed before it."""
    (outcome,), first = found["outcome"], headings.words_of(table, found["items"][0])
    # In chess, 1-0 is White's whoever is listed first.
    plain = r"(?i)([-+]?[\d.]+|w|l|win|loss|true|false)$" + (r"|[-+\d]" if "home" in first else "")
    is_named = headings.words_of(table, outcome) & {"home", "away", "white", "black"}
    is_plain = any(re.match(plain, cell) for cell in table.head(outcome))
    return is_plain and bool(first & {"home", "white"}) and not is_named


def _draw_columns(table: Table, items: list[int], winner_first: bool) -> list[int]:
    """A column that marks the draws, which a column of winners cannot show."""
    headed = [at for key in ("draw", "tie", "is_draw", "is_tie") for at in table.matches(key)]
    flags = [at for at in headed if all(cell.lower() in FLAGS for cell in table.head(at))]
    flags = [at for at in flags if set(table.head(at)) != {"1"} or len(table.head(at)) < 3]  # a tie's number
    results = [at for key in ("result", "outcome") for at in table.matches(key) if winner_first]
    return [at for at in flags + results if at not in items][:1]


def _only(table: Table, meaning: str, choices: list[list[int]]) -> list[int]:
    if len(choices) > 1:
        doubt = f"{table.name}: several columns could be the {meaning}"
        raise ambiguous(table, doubt, [(meaning, choice) for choice in choices[:8]])
    return choices[0]


def ambiguous(table: Table, doubt: str, choices: Sequence[tuple[str, Sequence[int]]]) -> InputError:
    """The error that offers each meaning and its columns, if every file of the table has them."""
    readings = [{key: tuple(map(table.label, at))} for key, at in choices if all(map(table.is_whole, at))]
    if readings:
        return Ambiguous(doubt, readings)
    return InputError(
        f"{doubt}, and none is in every file; head the files alike, or learn them one at a time with "
        f"--model; {table.describe()}"
    )


def neutral_columns(table: Table) -> list[int]:
    """The column that evidently tells of neutral ground, if there is one."""
    headed = [at for at in range(table.width) if {"neutral"} <= headings.words_of(table, at) <= _GROUNDS]
    return [at for at in headed if all(cell.lower() in FLAGS for cell in table.head(at))][:1]


def date_columns(table: Table, among: list[int]) -> list[int]:
    """The columns that evidently hold the rows' dates. Of several, one headed just "date" stands alone."""
    dates = [at for at in among if _holds_dates(headings.words_of(table, at), table.head(at))]
    return [at for at in dates if heading_key(table.heading(at)) == "date"] or dates


def _holds_dates(words: set[str], cells: list[str]) -> bool:
    """Written dates under any heading, 20240131 or Unix times under one of time, or years under "date"."""
    cells = [cell[:100] for cell in cells if cell.casefold() not in MISSING][:20]

    def is_date(cell: str) -> bool:
        if not cell.replace(".", "", 1).isdecimal():
            return not all(map(math.isnan, date_readings(cell)))
        is_year_or_serial = words == {"date"} and _YEAR_OR_SERIAL.fullmatch(cell)
        return bool(is_year_or_serial or (words & _TIME_WORDS and is_calendar(cell)))

    return 2 * sum(map(is_date, cells)) > len(cells) and not words & _OTHER_TIMES


def teams_of(columns: Columns, located: Located, table: Table) -> list[list[int]]:
    """Each side's columns of names."""
    named = {side[0]: side for side in map(table.team, columns.items if located.get("mates") else ())}
    return [named.get(at, [at]) for at in located["items"]]


def as_found(columns: Columns, located: Located, table: Table, winner_first: bool) -> Columns:
    """The columns that were used."""
    names: dict[str, Any] = {key: tuple(map(table.label, located[key])) for key in MEANINGS}
    if located["mates"]:
        names["items"] = [list(map(table.label, side)) for side in teams_of(columns, located, table)]
    no_time = columns.no_time or bool(columns.in_order and not located["time"])
    return attrs.evolve(columns, **names, no_time=no_time, winner_first=winner_first)
