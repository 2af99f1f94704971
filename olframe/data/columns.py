"""The options that say how to read a table of results, and the record of how one was read."""

import re
import shlex
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

import attrs

from olframe.data.words import counted, heading_words
from olframe.errors import InputError, unknown

type ColumnName = str | int
"""A heading, or a position from 1."""

A_FRAME = "the frame"
MEANINGS = ("items", "scores", "outcome", "time", "neutral", "event", "place", "team")
KINDS = ("context", "before", "after")
SINGLE = "none"
"""As ``members``, it says that a cell is one name whatever it holds."""

type Pieces = dict[str, tuple[ColumnName, ...]]
"""The columns of each piece of side information."""


def _several(value: Any) -> tuple[Any, ...]:
    if isinstance(value, set | frozenset | Mapping):
        raise InputError(f"give columns in a list, in their order; got {value!r}")
    is_one = isinstance(value, str) or not hasattr(value, "__len__")
    return () if value is None else (value,) if is_one else tuple(value)


def _of_sides(value: Any) -> tuple[ColumnName, ...]:
    """A column for each side. A team's several are joined, as in a1+a2."""
    if len(sides := _several(value)) > 2:
        raise InputError(f"{TWO_COLUMNS}; got {value!r}")
    return tuple("+".join(map(str, side)) if isinstance(side, tuple | list) else side for side in sides)


TWO_COLUMNS = (
    "items and scores must each be two columns, such as ('home', 'away'), or one beside event and place"
)


def is_position(column: ColumnName) -> bool:
    """Of a column as it is remembered, where text is a heading unless it joins positions."""
    return not isinstance(column, str) or bool(re.fullmatch(r"\d+(\+\d+)+", column))


def shared_name(columns: Sequence[ColumnName]) -> str:
    """What to call a piece of side information.

    >>> [shared_name(two.split()) for two in ("rank1 rank2", "w_ace l_ace", "WRank LRank", "age", "3 4")]
    ['rank', 'ace', 'Rank', 'age', '3_4']
    """
    texts = list(map(str, columns))
    if len(texts) != 2 or texts[0].isdecimal():
        return "_".join(texts)
    words = [word for word in heading_words(texts[0]) if word in heading_words(texts[1])]
    run = SequenceMatcher(None, texts[0], texts[1]).find_longest_match()
    return "_".join(words) or texts[0][run.a : run.a + run.size] or "_".join(texts)


def _pieces(value: Any) -> Pieces:
    if isinstance(value, Mapping):
        return {str(name): _several(columns) for name, columns in value.items()}
    pieces: Pieces = {}
    for columns in dict.fromkeys(map(_several, _several(value))):
        name = shared_name(columns)
        pieces["_".join(map(str, columns)) if name in pieces else name] = columns
    return pieces


def _one(value: Any) -> tuple[ColumnName, ...]:
    if isinstance(value, tuple | list) and len(value) < 2:
        return tuple(value)
    return () if value is None else (value,)


@attrs.frozen(kw_only=True)
class Columns:
    """How to read a table of results. A meaning that was not named has no columns.

    ``members`` separates the names in a cell. A table with a row for each entrant has one column of
    ``items``, an ``event``, a ``place`` or ``scores``, and perhaps a ``team``.
    ``no_time`` keeps an evident column of dates from being used. ``in_order`` says that the table's order
    is the order of play, and None that nobody has said. ``far_dates`` accepts a lone date far from the rest.
    """

    items: tuple[ColumnName, ...] = attrs.field(default=None, converter=_of_sides)
    outcome: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    scores: tuple[ColumnName, ...] = attrs.field(default=None, converter=_of_sides)
    winner_first: bool = attrs.field(default=False, converter=bool)
    time: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    neutral: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    no_time: bool = attrs.field(default=False, converter=bool)
    in_order: bool | None = None
    far_dates: bool = False
    members: str | None = None
    event: tuple[ColumnName, ...] = attrs.field(default=None, converter=_several)
    place: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    team: tuple[ColumnName, ...] = attrs.field(default=None, converter=_one)
    context: Pieces = attrs.field(default=None, converter=_pieces)
    before: Pieces = attrs.field(default=None, converter=_pieces)
    after: Pieces = attrs.field(default=None, converter=_pieces)
    odds: tuple[ColumnName, ...] = attrs.field(default=None, converter=_several)

    def __attrs_post_init__(self) -> None:
        if self.outcome and self.winner_first:
            raise InputError("give only one of outcome and winner_first")
        if self.time and self.no_time:
            raise InputError("give only one of time and no_time")
        if self.members is not None and not (isinstance(self.members, str) and self.members):
            raise InputError(f"members is a separator, such as '|', or {SINGLE!r}; got {self.members!r}")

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
    def pieces(self) -> Pieces:
        """The side information, by its names in ``Contests``."""
        named = {f"{kind}/{name}": at for kind in KINDS for name, at in getattr(self, kind).items()}
        return named | ({"odds": self.odds} if self.odds else {})

    def with_pieces(self, pieces: Pieces) -> Columns:
        kinds: dict[str, Any] = {
            kind: {name.partition("/")[2]: at for name, at in pieces.items() if name.startswith(kind)}
            for kind in KINDS
        }
        return attrs.evolve(self, **kinds, odds=pieces.get("odds"))

    @property
    def by_entrant(self) -> bool:
        return bool(self.event or self.place or self.team) or len(self.items) == 1

    @property
    def has_result(self) -> bool:
        return bool(self.outcome or self.scores or self.winner_first or self.place)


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
    entries: Any = attrs.field(default=None, eq=False)
    """For coming events, a frame of each row's ``event``, ``name`` and ``side``, in the table's order."""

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
