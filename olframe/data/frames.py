"""A table in a data frame of any library that Narwhals knows. Nothing here needs pyarrow."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from olframe.data.columns import A_FRAME, Origin
from olframe.data.layout import SAMPLE_ROWS
from olframe.data.table import Table
from olframe.errors import InputError

_MADE_UP = (("", 0), ("column_", 0), ("column_", 1))
"""The headings that pandas and Polars make up for a table that has none."""
_LISTS = "the column {!r} holds lists; write a team in one cell as 'Ann|Bo', and give members='|'"


class FrameTable(Table):
    """``first`` is the number by which messages call the first row."""

    def __init__(self, native: Any, name: str = A_FRAME, first: int = 1) -> None:
        try:
            frame = nw.from_native(native, pass_through=True)
        except nw.exceptions.DuplicateError as error:
            raise InputError(f"{name} repeats a column's name: {error}") from None
        if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
            raise InputError(f"expected a file's path or a data frame, not {type(native).__name__}")
        frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
        self._columns, self._lines = list(frame.iter_columns()), (first, first + len(frame))
        self.origin, self.width, header = Origin(name), len(frame.columns), list(map(str, frame.columns))
        made_up = [[f"{prefix}{at + start}" for at in range(self.width)] for prefix, start in _MADE_UP]
        self.has_own_header = header not in made_up
        self.header = header if any(isinstance(label, str) for label in frame.columns) else None

    def holds_numbers(self, column: int) -> bool:
        values = self._columns[column]
        if values.dtype in (nw.Categorical, nw.Enum, nw.Object):  # these may hold anything
            return not any(isinstance(value, str) for value in values.to_list())
        return values.dtype.is_numeric()

    def head(self, column: int) -> list[str]:
        return list(map(spelled, self._columns[column].head(SAMPLE_ROWS).drop_nulls().to_list()))

    def load(self, columns: Sequence[int], names: Sequence[int]) -> pl.DataFrame:
        cells = {str(at): _plain(_to_polars(self._columns[at])) for at in columns}
        return pl.DataFrame({**cells, "line": np.arange(*self._lines, dtype=np.int32)})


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
    kinds = set(map(type, values))
    if kinds & {list, set, np.ndarray}:
        raise InputError(_LISTS.format(column.name))
    if column.dtype != nw.String or kinds - {str, type(None)}:
        values = list(map(spelled, values))
    return pl.Series(values, dtype=pl.String)


def spelled(value: object) -> str:
    return "" if value is None else str(int(value) if isinstance(value, float) and value % 1 == 0 else value)


def _plain(column: pl.Series) -> pl.Series:
    """The column as whole numbers, floats, moments or text."""
    dtype = column.dtype
    if dtype == pl.List:
        raise InputError(_LISTS.format(column.name))
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        raise InputError(f"a column of type {dtype} holds no names, numbers or dates")
    if dtype.is_float():
        return column.fill_nan(None)
    return column if dtype.is_integer() or dtype in (pl.Date, pl.Datetime) else column.cast(pl.String)
