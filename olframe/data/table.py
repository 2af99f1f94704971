"""The one table reader. Files and frames give the same columns, with each repeated value held once."""

from __future__ import annotations

import abc
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import attrs
import numpy as np
import polars as pl
from numpy.typing import NDArray

from olframe.data.columns import ColumnName
from olframe.data.contests import Mask
from olframe.data.words import heading_key, listed, quoted
from olframe.errors import InputError, closest

Codes: TypeAlias = NDArray[np.int32]
Block: TypeAlias = tuple[Codes, dict[int, pl.Series]]
"""Some rows: their line numbers, and their cells by column."""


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

    def where(self, row: int) -> str:
        return f"{self.table.name}, {self.table.unit} {self.lines[row]}"

    def refuse(self, bad: Mask, problem: str | Callable[[str], str]) -> None:
        """Name the first cell that ``bad``, of the shape of ``codes``, marks. ``problem`` follows it."""
        if bad.any():
            row, column = map(int, np.unravel_index(bad.argmax(), bad.shape))
            text = as_text(self.values.slice(int(self.codes[row, column]), 1)).item()
            cell = quoted(text) if text else "the empty cell"
            title = self.table.title(self.columns[column])
            fault = problem if isinstance(problem, str) else problem(text)
            raise InputError(f"{self.where(row)}: {cell} in {title} {fault}")


class Table(abc.ABC):
    """A file or a frame. ``header`` is None if its columns have no names."""

    name: str
    unit: str
    width: int
    header: list[str] | None
    has_own_header: bool
    notes: tuple[str, ...] = ()
    separator: str | None = None

    @abc.abstractmethod
    def blocks(self, columns: Sequence[int]) -> Iterator[Block]:
        """The rows in order, in at least one block. A file can be read only once."""

    @abc.abstractmethod
    def head(self, column: int) -> list[str]:
        """The first cells of a column, as text."""

    def holds_numbers(self, column: int) -> bool:
        """Whether the source has a column as numbers, and not as their text."""
        return False

    def title(self, column: int) -> str:
        return f"column {quoted(self.header[column]) if self.header and self.header[column] else column + 1}"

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
        return [at for at, name in enumerate(self.header or ()) if name == text and self.has_own_header]

    def find(self, column: ColumnName) -> int:
        found = self.matches(column)
        if len(found) > 1:
            positions = " or ".join(str(at + 1) for at in found)
            raise InputError(
                f"{self.name} has several columns {quoted(column)}; give a position: {positions}"
            )
        if not found:
            near = closest(str(column), self.header or ())
            hint = " (positions start from 1)" if str(column) == "0" else ""
            hint = f" (did you mean {near!r}?)" if near else hint
            raise InputError(f"{self.name} has no column {quoted(column)}{hint}; {self.describe()}")
        return found[0]

    def read(self, names: Sequence[int], **others: Sequence[int]) -> dict[str, Cells]:
        """Read groups of columns, each under its keyword. The values of ``names`` are distinct."""
        groups = {key: tuple(group) for key, group in {"names": names, **others}.items() if group}
        coders = {key: _Coder(distinct=key == "names") for key in groups}
        numbers = []
        for block_lines, block in self.blocks(sorted({at for group in groups.values() for at in group})):
            numbers.append(block_lines)
            for key, group in groups.items():
                coders[key].add([block[at] for at in group])
        lines = np.concatenate(numbers)
        return {key: Cells(self, group, *coders.pop(key).finish(), lines) for key, group in groups.items()}


def as_text(values: pl.Series) -> pl.Series:
    """Values as a file would spell them: 7.0 is "7", and a missing one is empty."""
    if values.dtype == pl.String:
        return values
    text = values.cast(pl.String)
    if values.dtype.is_float():
        text = text.str.strip_suffix(".0")
    return text.fill_null("")


def factorize(values: pl.Series) -> tuple[pl.Series, Codes]:
    """The distinct values, and the position of each value among them."""
    if values.dtype == pl.String:
        values = values.fill_null("").cast(pl.Categorical(pl.Categories.random()))
    if not isinstance(values.dtype, pl.Categorical):
        distinct = values.unique(maintain_order=True)
        places = values.replace_strict(distinct, np.arange(len(distinct)), return_dtype=pl.Int32)
        return distinct, places.to_numpy() if len(values) else np.empty(0, np.int32)
    codes = values.to_physical().to_numpy()
    example = np.full(int(codes.max(initial=0)) + 1, -1, np.int32)
    example[codes] = np.arange(len(codes), dtype=np.int32)
    used = example >= 0
    return values.gather(example[used]).cast(pl.String), (np.cumsum(used, dtype=np.int32) - 1)[codes]


class _Coder:
    """Turns blocks of cells into codes as they come, so that a file's text is never held whole.

    Unless the values must be ``distinct``, each block is coded by itself, which is cheaper when few repeat.
    """

    def __init__(self, distinct: bool) -> None:
        self._shared: Any = pl.Categorical(pl.Categories.random()) if distinct else None
        self._values: list[pl.Series] = []
        self._codes: list[Codes] = []
        self._shapes: list[tuple[int, int]] = []

    def add(self, columns: list[pl.Series]) -> None:
        if len({column.dtype for column in columns}) > 1:
            columns = [as_text(column) for column in columns]
        cells = pl.concat(columns)
        self._shapes.append((len(columns), len(columns[0])))
        if self._shared is None:
            values, codes = factorize(cells)
            self._codes.append(codes + sum(map(len, self._values)))
            self._values.append(values)
        else:
            self._values.append(cells.fill_null("").cast(self._shared) if cells.dtype == pl.String else cells)

    def finish(self) -> tuple[pl.Series, Codes]:
        values = pl.concat(self._values)
        if self._shared is not None:
            values, codes = factorize(values)
            self._codes = np.split(codes, np.cumsum([len(part) for part in self._values[:-1]], dtype=int))
        blocks = [codes.reshape(shape).T for codes, shape in zip(self._codes, self._shapes, strict=True)]
        return values.str.strip_chars() if values.dtype == pl.String else values, np.concatenate(blocks)
