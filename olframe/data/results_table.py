"""Results from a file or a frame."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
import polars as pl

from olframe.data import fields, order
from olframe.data.columns import Columns, Reading
from olframe.data.contests import PLACES, Contests, Mask, time_text
from olframe.data.hashing import name_hashes
from olframe.data.locating import Located, as_found, date_columns, inherit, locate
from olframe.data.names import in_order_of_appearance, lookalikes, read_names, refuse_nameless
from olframe.data.opening import open_table
from olframe.data.outcomes import UNPLAYED, read_outcomes
from olframe.data.table import Cells, Table
from olframe.data.words import counted, listed
from olframe.errors import InputError
from olframe.protocols import Floats

_LISTED, _ONCE, _TWICE = "each game is listed", "once", "from both sides"
_TELLING = 8  # rows: fewer may all be mirrored by chance


def read_results(source: Any, earlier: Reading | None = None, **options: Any) -> tuple[Contests, Reading]:
    """Read the played rows of a path or a frame, in its order. The options are those of :class:`Columns`.

    An ``earlier`` reading supplies the columns that are not named, and settles dates that this source
    leaves open. A source that contradicts it is refused.

    >>> frame = pl.DataFrame({"a": ["Peru", "Chile"], "b": ["Chile", "NA"], "winner": ["chile", "draw"]})
    >>> rows, _ = read_results(frame)
    >>> rows.names, rows.pairs.tolist(), rows.outcomes.tolist()
    (['Peru', 'Chile', 'NA'], [[0, 1], [1, 2]], [-1, 0])
    """
    columns, earlier = Columns.of(options), earlier or Reading()
    with open_table(source, columns.named or earlier.columns.named) as table:
        return results_of(table, inherit(columns, earlier, table), earlier.conventions)


def results_of(table: Table, columns: Columns, conventions: dict[str, str]) -> tuple[Contests, Reading]:
    """:func:`read_results` for a table that is already open."""
    located, settled = locate(columns, table), dict(conventions)
    cells = table.read(located["items"], **{key: located[key] for key in located.keys() - {"items"}})
    sides = cells["names"]
    names, items, nameless = read_names(sides)
    blank = nameless[:, 0] & nameless[:, 1]

    points = None
    if "scores" in cells:
        points, codes = fields.read_scores(cells["scores"]), cells["scores"].codes
        margins = np.sign(points[codes[:, 0]] - points[codes[:, 1]])
        outcomes = np.nan_to_num(margins, copy=False, nan=UNPLAYED).astype(np.int8)
        del margins
    elif "outcome" in cells:
        outcomes = read_outcomes(cells["outcome"], sides, names, items, settled)
    else:
        outcomes = np.where(blank, np.int8(UNPLAYED), np.int8(1))

    played = outcomes != UNPLAYED
    refuse_nameless(sides, nameless & played[:, None])
    alone = played & (items[:, 0] == items[:, 1])
    kept = played & ~alone
    rows = np.flatnonzero(kept).astype(np.int32)
    times = _times(cells.pop("time"), kept, columns, settled) if "time" in cells else None
    located["time"] = [] if times is None else located["time"]
    neutral = fields.read_neutral(cells["neutral"], kept)[rows] if "neutral" in cells else None
    unordered = np.ones(len(rows), bool) if columns.winner_first else None
    names, numbered = in_order_of_appearance(names, items.take(rows, axis=0))
    contests = Contests.duels(
        names.to_list(),
        numbered,
        place=PLACES.take(outcomes[rows], axis=0),
        score=None if points is None else points[cells.pop("scores").codes.take(rows, axis=0)],
        time=times,
        neutral=neutral if unordered is None else unordered,
        unordered=unordered,
        line=sides.lines[rows],
    )
    notes = (
        *table.notes,
        *_date_notes(table, columns, located),
        *left_out(sides, ~played & ~blank, "not yet played, with no result"),
        *left_out(sides, alone, "pairing an item with itself"),
        *(lookalikes(names) if sides.values.dtype == pl.String else ()),
    )
    numeric = all(map(table.holds_numbers, sides.columns)) and names.str.contains(r"^-?\d+$").all()
    used = as_found(columns, located, table)
    return contests, Reading(used, table.width, settled, notes, table.name, table.unit, numeric)


def _times(cells: Cells, kept: Mask, columns: Columns, conventions: dict[str, str]) -> Floats | None:
    """Dates that nobody named give way to a stated order, if they are unreadable or contradict it."""
    if columns.time:
        return fields.read_times(cells, kept, conventions)[kept]
    settled = dict(conventions)
    try:
        times = fields.read_times(cells, kept, settled)[kept]
    except InputError as error:
        if columns.in_order:
            return None
        raise InputError(f"{error}. To do without this column, give --in-order or --no-time") from None
    if columns.in_order and (times[1:] < times[:-1]).any():
        return None
    conventions.update(settled)
    return times


def _date_notes(table: Table, columns: Columns, located: Located) -> tuple[str, ...]:
    if columns.time or columns.no_time:
        return ()
    if located["time"]:
        return (f"The dates in {table.title(located['time'][0])} are taken for the rows' times.",)
    used = {at for group in located.values() for at in group}
    dates = [] if columns.in_order else date_columns(table, sorted(set(range(table.width)) - used))
    if len(dates) > 1:
        which = listed([table.header[at] if table.header else at + 1 for at in dates])
        return (f"Several columns hold dates ({which}), and none is used; name one with --time.",)
    return ()


def left_out(cells: Cells, rows: Mask, why: str) -> tuple[str, ...]:
    if not rows.any():
        return ()
    count, first = int(rows.sum()), f"{cells.table.unit} {cells.lines[rows.argmax()]}"
    return (f"Left out {counted(count, 'row')} {why} ({first if count == 1 else f'the first is {first}'}).",)


def each_game_once(rows: Contests, reading: Reading) -> tuple[Contests, Reading]:
    """Merge the two rows of each game, in a dated table of matches that lists games from both sides.

    A table too short to tell, or cut between a game's two rows, is taken to be like the one before it.
    """
    if "time" not in rows or reading.columns.in_order or not len(rows):
        return rows, reading
    was, is_short = reading.conventions.get(_LISTED), len(rows) < _TELLING
    is_balanced = abs(rows.outcomes.sum(dtype=np.int64)) <= len(rows) / 10
    sample = np.flatnonzero(rows["time"] <= np.partition(rows["time"], at := min(len(rows) - 1, 999))[at])
    is_likely = was == _TWICE or (is_balanced and order.mirrored(rows.take(sample)).mean() > 0.5)
    paired = order.mirrored(rows) if is_likely else np.zeros(len(rows), bool)
    merges = was == _TWICE if is_short and was else paired.all() or (was == _TWICE and paired.mean() > 0.5)
    notes: tuple[str, ...] = ()
    if merges:
        count, rows = len(rows), order.one_of_each(rows, name_hashes(rows.names))
        notes = (
            f"Each game is listed from both sides, and counts once: {count:,} rows are "
            f"{counted(len(rows), 'game')}.",
        )
    elif paired.mean() >= 0.9 and not is_short:
        lone = f"{reading.unit} {rows['line'][paired.argmin()]}"
        notes = (f"Most games seem to be listed from both sides, but {lone} is not, so every row counts.",)
    listing = {} if is_short else {_LISTED: _TWICE if merges else _ONCE}
    return rows, attrs.evolve(reading, notes=reading.notes + notes, conventions=reading.conventions | listing)


def refuse_far_dates(rows: Contests, reading: Reading, others: Floats | None = None) -> None:
    """Refuse a lone date far from the rest of these rows and of the ``others``, as a mistyped year is."""
    if reading.columns.far_dates or "time" not in rows:
        return
    times = rows["time"]
    usual = order.span(times if others is None else np.concatenate([others, times]))
    if (far := (times < usual.first) | (times > usual.last)).any():
        at = int(far.argmax())
        own, first, last = (
            time_text(time, reading.calendar) for time in (times[at], usual.first, usual.last)
        )
        raise InputError(
            f"{reading.source}, {reading.unit} {rows['line'][at]}: the time {own} is far from the others, "
            f"which run from {first} to {last}; correct it, or accept it with --far-dates "
            "(far_dates=True)"
        )
