"""Open a path or a frame as a table."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from olframe.data.columns import ColumnName
from olframe.data.delimited import TextTable
from olframe.data.table import Table
from olframe.data.textfile import open_text
from olframe.errors import InputError


@contextmanager
def open_table(
    source: Any, columns: Iterable[ColumnName | None] = (), known: Container[str] = ()
) -> Iterator[Table]:
    """The ``columns`` that the user asked for, and names ``known`` to be items, help to find the header."""
    if not isinstance(source, str | os.PathLike):
        from olframe.data.frames import FrameTable

        yield FrameTable(source)
        return
    named = [column for column in columns if isinstance(column, str) and not column.strip().isdecimal()]
    with open_text(source) as file:
        table = TextTable(os.fspath(source), file, named, known)
        if not table.width:
            raise InputError(f"{table.name} is empty")
        yield table
