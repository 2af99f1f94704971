"""Pairwise results from a file or a frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import polars as pl

from olframe.data import fields
from olframe.data.history import History
from olframe.data.names import in_order_of_appearance, lookalikes, read_names, refuse_nameless
from olframe.data.opening import open_table
from olframe.data.outcomes import UNPLAYED, read_outcomes
from olframe.data.sides import swapped
from olframe.data.table import Cells, ColumnName, Mask, Table
from olframe.data.words import counted
from olframe.errors import InputError

_SIDES = ("winner", "loser")
HEADINGS = {
    "items": ("the first item's column", "the second item's column"),
    "time": ("the time's column",),
    "neutral": ("the column of neutral ground",),
}
"""The conventions that keep a history's headings, by which a file of pairs is understood."""


def _two(value: Sequence[ColumnName] | None) -> tuple[ColumnName, ...]:
    if value is None:
        return ()
    if isinstance(value, str) or not hasattr(value, "__len__") or len(value) != 2:
        raise InputError(
            f"items and scores must each be two columns, such as ('home', 'away'); got {value!r}"
        )
    return tuple(value)


def _one(value: ColumnName | None) -> tuple[ColumnName, ...]:
    return () if value is None else (value,)


@attrs.frozen(kw_only=True)
class Columns:
    """The columns that the user named, by meaning. A meaning that was not named has none."""

    items: tuple[ColumnName, ...] = attrs.field(default=None, converter=_two)
    scores: tuple[ColumnName, ...] = attrs.field(default=None, converter=_two)
    outcome: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    time: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    neutral: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    winner_first: bool = False

    def __attrs_post_init__(self) -> None:
        if bool(self.outcome) + bool(self.scores) + bool(self.winner_first) > 1:
            raise InputError("give only one of outcome, scores and winner_first")

    @property
    def named(self) -> tuple[ColumnName, ...]:
        return self.items + self.scores + self.outcome + self.time + self.neutral

    def locate(self, table: Table) -> dict[str, list[int]]:
        """Each meaning's columns in the table, with the defaults where the table is plain enough."""
        meanings = ("items", "scores", "outcome", "time", "neutral")
        found = {key: [table.find(column) for column in getattr(self, key)] for key in meanings}
        if self.winner_first and not self.items and table.width <= 3 and all(map(table.matches, _SIDES)):
            found["items"] = list(map(table.find, _SIDES))
        has_items, has_result = bool(found["items"]), bool(self.outcome or self.scores or self.winner_first)
        taken = [at for columns in found.values() for at in columns]
        for at in taken:
            if taken.count(at) > 1:
                raise InputError(f"{table.name}: {table.title(at)} is given twice")
        free = [at for at in range(table.width) if at not in taken]
        asks = [] if has_items else ["--items COL COL"]
        if not has_result:
            asks.append("--outcome COL, --scores COL COL or --winner-first")
        needs = 2 * (not has_items) + (not has_result)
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


def read_history(
    source: Any,
    *,
    items: Sequence[ColumnName] | None = None,
    outcome: ColumnName | None = None,
    scores: Sequence[ColumnName] | None = None,
    winner_first: bool = False,
    time: ColumnName | None = None,
    neutral: ColumnName | None = None,
    seed: int = 0,
    conventions: Mapping[str, str] | None = None,
) -> History:
    """Read results from a path or a frame. A column is a heading or a position from 1.

    ``seed`` orders the sides of ``winner_first`` rows. ``conventions`` are an earlier history's: they
    settle dates that this source leaves open, and a source that contradicts them is refused.

    >>> frame = pl.DataFrame({"a": ["Peru", "Chile"], "b": ["Chile", "NA"], "winner": ["chile", "draw"]})
    >>> history = read_history(frame)
    >>> history.names, history.items.tolist(), history.outcomes.tolist()
    (['Peru', 'Chile', 'NA'], [[0, 1], [1, 2]], [-1, 0])
    """
    columns = Columns(
        items=items, outcome=outcome, scores=scores, winner_first=winner_first, time=time, neutral=neutral
    )
    with open_table(source, columns.named) as table:
        return history_of(table, columns, seed, conventions)


def history_of(
    table: Table, columns: Columns, seed: int = 0, conventions: Mapping[str, str] | None = None
) -> History:
    """:func:`read_history` for a table that is already open."""
    located, settled = columns.locate(table), dict(conventions or {})
    if table.header and table.has_own_header:
        for meaning, keys in HEADINGS.items():
            settled.update(zip(keys, (table.header[at] for at in located[meaning]), strict=False))
    cells = table.read(located.pop("items"), **located)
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
    notes = (
        *table.notes,
        *left_out(sides, ~played & ~blank, "not yet played, with no result"),
        *left_out(sides, alone, "pairing an item with itself"),
    )

    rows = np.flatnonzero(kept).astype(np.int32)
    times = neutral = scores = None
    if "time" in cells:
        times = fields.read_times(cells.pop("time"), kept, settled)[rows]
        if (times[1:] < times[:-1]).any():
            order = np.argsort(times, kind="stable")
            rows, times = rows[order], times[order]
    if "neutral" in cells:
        neutral = fields.read_neutral(cells["neutral"], kept)[rows]
    if points is not None:
        scores = points[cells.pop("scores").codes.take(rows, axis=0)]
    items, outcomes = items.take(rows, axis=0), outcomes[rows]
    if columns.winner_first:
        swap = swapped(names, items, times, seed)
        items[swap], outcomes[swap], neutral = items[swap, ::-1], -1, np.ones(len(rows), bool)
    names, numbered = in_order_of_appearance(names, items)
    if sides.values.dtype == pl.String:
        notes += lookalikes(names)
    numeric = all(map(table.holds_numbers, sides.columns)) and names.str.contains(r"^-?\d+$").all()
    return History(names.to_list(), numbered, outcomes, scores, times, neutral, notes, settled, numeric)


def left_out(cells: Cells, rows: Mask, why: str) -> tuple[str, ...]:
    if not rows.any():
        return ()
    count, first = int(rows.sum()), f"{cells.table.unit} {cells.lines[rows.argmax()]}"
    return (f"Left out {counted(count, 'row')} {why} ({first if count == 1 else f'the first is {first}'}).",)
