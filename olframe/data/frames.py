"""A table in a data frame of any library that Narwhals knows. Nothing here needs pyarrow."""

from collections.abc import Iterator, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from olframe.data.table import Block, Table
from olframe.errors import InputError


class FrameTable(Table):
    unit = "row"

    def __init__(self, native: Any, name: str = "the frame") -> None:
        try:
            frame = nw.from_native(native, pass_through=True)
        except nw.exceptions.DuplicateError as error:
            raise InputError(f"{name} repeats a column's name: {error}") from None
        if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
            raise InputError(f"expected a file's path or a data frame, not {type(native).__name__}")
        self._frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
        self._labels = self._frame.columns
        self.name, self.width = name, len(self._labels)
        self.header = [str(label) for label in self._labels]
        # These are the names that pandas and Polars make up for a table that has no header.
        made_up = [[f"{prefix}{at + start}" for at in range(self.width)] for prefix, start in _MADE_UP]
        self.has_own_header = self.header not in made_up
        if not any(isinstance(label, str) for label in self._labels):
            self.header = None

    def holds_numbers(self, column: int) -> bool:
        values = self._frame.get_column(self._labels[column])
        if values.dtype in (nw.Categorical, nw.Enum, nw.Object):  # these may hold anything
            return not any(isinstance(value, str) for value in values.to_list())
        return values.dtype.is_numeric()

    def head(self, column: int) -> list[str]:
        cells = self._frame.get_column(self._labels[column]).head(_HEAD_ROWS)
        return [_spelled(cell) for cell in cells.drop_nulls().to_list()]

    def blocks(self, columns: Sequence[int]) -> Iterator[Block]:
        cells = {at: _plain(_to_polars(self._frame.get_column(self._labels[at]))) for at in columns}
        yield np.arange(1, len(self._frame) + 1, dtype=np.int32), cells


_HEAD_ROWS = 200
_MADE_UP = (("", 0), ("column_", 0), ("column_", 1))


def _to_polars(column: nw.Series[Any]) -> pl.Series:
    if column.implementation.is_polars():
        return column.to_native()
    if column.dtype == nw.Datetime:
        return pl.Series(column.to_numpy().astype("datetime64[us]"))  # Polars has no unit of seconds
    missing = column.is_null()
    if (column.dtype.is_numeric() or column.dtype == nw.Boolean) and not missing.any():
        return pl.Series(column.to_numpy())
    values = column.to_list()
    for row in np.flatnonzero(missing.to_numpy()):
        values[row] = None
    if column.dtype != nw.String or set(map(type, values)) - {str, type(None)}:
        values = [_spelled(value) for value in values]
    return pl.Series(values, dtype=pl.String)


def _spelled(value: object) -> str:
    if value is None:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _plain(column: pl.Series) -> pl.Series:
    """The column as whole numbers, floats, moments or text."""
    dtype = column.dtype
    if dtype.is_float():
        return column.fill_nan(None)
    if dtype.is_integer() or dtype in (pl.Date, pl.Datetime):
        return column
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        raise InputError(f"a column of type {dtype} holds no names, numbers or dates")
    return column.cast(pl.String)
