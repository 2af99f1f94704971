"""A table of any format. Its columns are read with each repeated value held once."""

import abc
from collections.abc import Callable, Sequence

import attrs
import numpy as np
import polars as pl
from numpy.typing import NDArray

from olframe.data.columns import ColumnName, Origin
from olframe.data.contests import Mask
from olframe.data.words import heading_key, listed, quoted
from olframe.errors import InputError, closest

type Codes = NDArray[np.int32]


@attrs.frozen(eq=False)
class Cells:
    """One or more columns of one meaning: a cell is ``values[codes[row, column]]``.

    Parsing ``values`` costs little however many rows there are. They are text without surrounding spaces,
    except where a frame held numbers or dates.
    """

    table: Table
    columns: tuple[int, ...]
    values: pl.Series
    codes: Codes
    lines: Codes

    def texts(self) -> pl.Series:
        return as_text(self.values)

    def filled(self) -> Mask:
        """Which rows have a cell that is not empty."""
        return np.any((self.texts() != "").to_numpy()[self.codes], axis=1)

    def refuse(self, bad: Mask, problem: str | Callable[[str], str]) -> None:
        """Name the first cell that ``bad``, of the shape of ``codes``, marks. ``problem`` follows it."""
        if bad.any():
            row, column = map(int, np.unravel_index(bad.argmax(), bad.shape))
            text = as_text(self.values.slice(int(self.codes[row, column]), 1)).item()
            cell = quoted(text) if text else "the empty cell"
            title = self.table.title(self.columns[column])
            fault = problem if isinstance(problem, str) else problem(text)
            raise InputError(f"{self.table.origin.where(self.lines[row])}: {cell} in {title} {fault}")

    def take(self, rows: Mask) -> Cells:
        used, codes = renumbered(self.codes[rows], len(self.values))
        return Cells(self.table, self.columns, self.values.filter(used), codes, self.lines[rows])

    def left_out(self, rows: Mask, why: str) -> tuple[str, ...]:
        return self.table.origin.left_out(self.lines[rows], why)


class Table(abc.ABC):
    """A file or a frame. ``header`` is None if its columns have no names."""

    origin: Origin
    width: int
    header: list[str] | None
    has_own_header: bool
    notes: tuple[str, ...] = ()
    separator: str | None = None

    @abc.abstractmethod
    def load(self, columns: Sequence[int], names: Sequence[int]) -> pl.DataFrame:
        """The ``columns``, each headed by its position, and each row's ``line``. A file loads only once."""

    @abc.abstractmethod
    def head(self, column: int) -> list[str]:
        """The first cells of a column, as text."""

    def holds_numbers(self, column: int) -> bool:
        """Whether the source has a column as numbers, and not as their text."""
        return False

    def is_whole(self, column: int) -> bool:
        """Whether every file of the table has a column."""
        return True

    @property
    def name(self) -> str:
        return self.origin.name

    def heading(self, column: int) -> str:
        return self.header[column] if self.header and self.has_own_header else ""

    def label(self, column: int) -> ColumnName:
        """What to call a column: its heading if that names just one, or else its position."""
        heading = self.heading(column)
        return heading if heading and self.matches(heading) == [column] else column + 1

    def title(self, column: int) -> str:
        return f"column {quoted(self.heading(column)) if self.heading(column) else column + 1}"

    def describe(self) -> str:
        if self.header:
            return f"its columns are {listed(self.header, 40)}"
        return f"it has no header, and its columns are numbered 1 to {self.width}"

    def matches(self, column: ColumnName) -> list[int]:
        """The columns, from 0, that a heading or a position could mean. The exact spelling comes first."""
        if isinstance(column, str):
            for key in (str, heading_key):
                if found := [at for at, name in enumerate(self.header or ()) if key(name) == key(column)]:
                    return found
        text = str(column).strip()
        if text.isdecimal() and 1 <= int(text) <= self.width:
            return [int(text) - 1]
        return [at for at in range(self.width) if self.heading(at) == text]

    def find(self, column: ColumnName) -> int:
        found = self.matches(column)
        if len(found) > 1:
            either = " or ".join(str(at + 1) for at in found)
            raise InputError(f"{self.name} has several columns {quoted(column)}; give a position: {either}")
        if not found:
            near = closest(str(column), self.header or ())
            hint = " (positions start from 1)" if str(column) == "0" else ""
            hint = f" (did you mean {near!r}?)" if near else hint
            raise InputError(f"{self.name} has no column {quoted(column)}{hint}; {self.describe()}")
        return found[0]

    def team(self, column: ColumnName) -> list[int]:
        """The column of a side's names, or the several that are joined as in a1+a2."""
        return [self.find(part) for part in self._parts(column)]

    def has(self, column: ColumnName) -> bool:
        return all(map(self.matches, self._parts(column)))

    def _parts(self, column: ColumnName) -> Sequence[ColumnName]:
        return column.split("+") if isinstance(column, str) and not self.matches(column) else [column]

    def read(self, **groups: Sequence[int]) -> dict[str, Cells]:
        """Read groups of columns, each under its keyword. ``items`` are the columns of names."""
        frame = self.load(sorted({at for group in groups.values() for at in group}), groups["items"])
        lines, cells = frame["line"].to_numpy(), {}
        for key in filter(groups.__getitem__, groups):
            values, codes = factorize(stacked([frame[str(at)] for at in groups[key]]))
            values = values.str.strip_chars() if values.dtype == pl.String else values
            cells[key] = Cells(
                self, tuple(groups[key]), values, np.stack(np.split(codes, len(groups[key])), axis=1), lines
            )
        cells = self._without_headers(cells) if self.has_own_header else cells
        return self._without_foot(cells) if len(groups["items"]) > 1 else cells

    def _without_headers(self, cells: dict[str, Cells]) -> dict[str, Cells]:
        """Leave out the headers that come again where files were joined."""
        headings = [heading.lower() for heading in self.header or ()]
        again, texts = np.ones(len(cells["items"].lines), bool), {}
        for key, group in sorted(cells.items(), key=lambda item: len(item[1].values)):
            texts[key] = group.texts().str.strip_chars('\ufeff"').str.to_lowercase()
            is_heading = (texts[key].is_in(headings) & (texts[key] != "")).to_numpy()
            if not is_heading.any() or not (again := again & is_heading[group.codes].all(axis=1)).any():
                return cells
        for key, group in cells.items():
            is_own = [(texts[key] == headings[at]).to_numpy() for at in group.columns]
            moved = ~np.stack([own[codes] for own, codes in zip(is_own, group.codes.T, strict=True)], axis=1)
            group.refuse(moved & again[:, None], "starts a table of another layout; give each as a file")
        return {key: group.take(~again) for key, group in cells.items()}

    def _without_foot(self, cells: dict[str, Cells]) -> dict[str, Cells]:
        """Leave out the rows below the last names: totals, remarks, or a formula that was filled down."""
        items = cells["items"]
        if not (is_empty := (items.texts() == "").to_numpy()).any() or not len(items.lines):
            return cells
        is_total = items.texts().str.contains(r"(?i)^(totals?|sum)?:?$").to_numpy()
        is_named = np.any(~is_total[items.codes], axis=1) | np.all(~is_empty[items.codes], axis=1)
        kept = np.arange(len(items.lines)) < len(items.lines) - np.flip(is_named).argmax()
        is_filled = [group.filled() for group in cells.values()]
        self.notes += items.left_out(~kept & np.any(is_filled, axis=0), "at the end, with no names")
        return {key: group.take(kept) for key, group in cells.items()}


def as_text(values: pl.Series) -> pl.Series:
    """Values as a file would spell them: 7.0 is "7", and a missing one is empty."""
    text = values.cast(pl.String)
    return (text.str.strip_suffix(".0") if values.dtype.is_float() else text).fill_null("")


def stacked(columns: list[pl.Series]) -> pl.Series:
    """Columns end to end, as text if their types differ."""
    is_mixed = any(column.dtype != columns[0].dtype for column in columns)
    return pl.concat(map(as_text, columns) if is_mixed else columns)


def renumbered(codes: Codes, count: int) -> tuple[Mask, Codes]:
    """Which of ``count`` values the codes use, and the codes as positions among those."""
    used = np.zeros(count, bool)
    used[codes] = True
    return used, (np.cumsum(used, dtype=np.int32) - 1)[codes]


def factorize(values: pl.Series) -> tuple[pl.Series, Codes]:
    """The distinct values, and the position of each value among them."""
    if values.dtype == pl.String:
        values = values.fill_null("").cast(pl.Categorical)
    is_text = values.dtype == pl.Categorical
    codes = (values.to_physical() if is_text else values.rank("dense").fill_null(0)).to_numpy()
    example = np.full(int(codes.max(initial=0)) + 1, -1, np.int32)
    example[codes] = np.arange(len(codes), dtype=np.int32)
    distinct, places = values.gather(example[example >= 0]), np.cumsum(example >= 0, dtype=np.int32) - 1
    return distinct.cast(pl.String) if is_text else distinct, places[codes]
