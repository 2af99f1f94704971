"""The options that say how to read a table of results, and the record of how one was read."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import attrs

from olframe.data.words import counted
from olframe.errors import InputError, unknown

ColumnName: TypeAlias = str | int
"""A heading, or a position from 1."""

A_FRAME = "the frame"
MEANINGS = ("items", "scores", "outcome", "time", "neutral")


def _two(value: Sequence[ColumnName] | None) -> tuple[ColumnName, ...]:
    if value is None or (isinstance(value, tuple | list) and not value):
        return ()
    if isinstance(value, str) or not hasattr(value, "__len__") or len(value) != 2:
        raise InputError(
            f"items and scores must each be two columns, such as ('home', 'away'); got {value!r}"
        )
    return tuple(value)


def _one(value: Any) -> tuple[ColumnName, ...]:
    if isinstance(value, tuple | list) and len(value) < 2:
        return tuple(value)
    return () if value is None else (value,)


@attrs.frozen(kw_only=True)
class Columns:
    """How to read a table of results. A meaning that was not named has no columns.

    ``no_time`` keeps an evident column of dates from being used. ``in_order`` says that the table's order
    is the order of play, and None that nobody has said. ``far_dates`` accepts a lone date far from the rest.
    """

    items: tuple[ColumnName, ...] = attrs.field(default=None, converter=_two)
    outcome: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    scores: tuple[ColumnName, ...] = attrs.field(default=None, converter=_two)
    winner_first: bool = attrs.field(default=False, converter=bool)
    time: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    neutral: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    no_time: bool = attrs.field(default=False, converter=bool)
    in_order: bool | None = None
    far_dates: bool = False

    def __attrs_post_init__(self) -> None:
        if self.outcome and self.winner_first:
            raise InputError("give only one of outcome and winner_first")
        if self.time and self.no_time:
            raise InputError("give only one of time and no_time")

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Columns:
        """From a user's keywords."""
        for key in options.keys() - set(OPTIONS):
            raise unknown("option", key, OPTIONS)
        return cls(**options)

    @property
    def named(self) -> tuple[ColumnName, ...]:
        return tuple(column for meaning in MEANINGS for column in getattr(self, meaning))

    @property
    def has_result(self) -> bool:
        return bool(self.outcome or self.scores or self.winner_first)


OPTIONS = tuple(attrs.fields_dict(Columns))


def as_flags(options: Mapping[str, Any]) -> str:
    """Keywords as they are typed on the command line.

    >>> as_flags({"items": ("Team 1", 2), "winner_first": True, "time": ()})
    "--items 'Team 1' 2 --winner-first"
    """
    given = {
        f"--{key.replace('_', '-')}": () if value is True else value
        for key, value in options.items()
        if value
    }
    return shlex.join(str(word) for flag, values in given.items() for word in (flag, *values))


class Ambiguous(InputError):
    """A source with several plausible ``readings``, each given as the options that choose it."""

    def __init__(self, doubt: str, readings: Sequence[Mapping[str, Any]] = ()) -> None:
        super().__init__(f"{doubt}; choose {' or '.join(map(as_flags, readings))}" if readings else doubt)
        self.doubt, self.readings = doubt, readings


@attrs.frozen
class Origin:
    """What messages call a table and its rows. Each of several ``parts`` follows so many lines."""

    name: str = ""
    unit: str = "row"
    parts: tuple[tuple[int, Origin], ...] = ()

    def place(self, line: int) -> str:
        within = [part.where(line - before) for before, part in self.parts if before < line]
        return within[-1] if within else f"{self.unit} {line}"

    def where(self, line: int) -> str:
        return self.place(line) if self.parts else f"{self.name}, {self.place(line)}"

    def left_out(self, lines: Any, why: str) -> tuple[str, ...]:
        if not len(lines):
            return ()
        first = ("the first is " if len(lines) > 1 else "") + self.place(lines[0])
        return (f"Left out {counted(len(lines), 'row')} {why} ({first}).",)


@attrs.frozen
class Reading:
    """How a table was read. A model keeps the last one, and reads the next table in the same way.

    ``columns`` are by heading where the table had headings. ``conventions`` hold what only a whole column
    could settle, such as whether the day or the month comes first. ``notes`` are sentences for the user.
    """

    columns: Columns = Columns()
    width: int = 0
    conventions: dict[str, str] = attrs.field(factory=dict)
    notes: tuple[str, ...] = ()
    origin: Origin = Origin()
    numeric: bool = False
    """A frame held the names as whole numbers."""

    @property
    def calendar(self) -> bool:
        """Whether times are days since 1970."""
        return self.conventions.get(TIME) == A_DATE

    @property
    def source(self) -> str:
        return self.origin.name

    @property
    def is_by_result(self) -> bool:
        """Whether the two sides were listed by result, as winner and loser are."""
        return self.columns.winner_first or self.conventions.get(SIDES) == BY_RESULT

    def after(self, earlier: Reading, keeps_time: bool) -> Reading:
        """What to remember. A table that lacks an earlier one's times or grounds does not cancel them."""
        was, now = earlier.columns, self.columns
        lacked = {"neutral": was.neutral, "time": was.time if keeps_time else ()}
        kept: dict[str, Any] = {key: old for key, old in lacked.items() if old and not getattr(now, key)}
        if now.items != was.items or not kept:
            return self
        columns = attrs.evolve(now, **kept, no_time=now.no_time and "time" not in kept)
        return attrs.evolve(self, columns=columns, width=max(self.width, earlier.width))

    def to_record(self) -> dict[str, Any]:
        """What a later table needs, as JSON values."""
        return {"columns": attrs.asdict(self.columns), "width": self.width, "conventions": self.conventions}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Reading:
        return cls(Columns(**record["columns"]), record["width"], dict(record["conventions"]))


SIDES, BY_RESULT = "the sides are listed", "by result"
TIME, A_DATE = "a time", "a date"
"""The convention that says what the times are, and its value where they are days since 1970."""
