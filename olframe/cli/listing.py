"""Print rows as an aligned table or as CSV, with users' text kept as text. A million rows are fine."""

import csv
import io
import sys
from collections.abc import Sequence
from pathlib import Path

import attrs

from olframe.base.files import atomic_write
from olframe.base.text import printable, spreadsheet_safe

_WIDEST = 100
"""A longer cell is printed whole, but the others are not padded to match it."""


@attrs.frozen
class Column:
    """``style`` formats a number in the table; a column without one holds text. None is an empty cell."""

    heading: str
    values: Sequence[object]
    style: str | None = None


def print_table(columns: Sequence[Column]) -> None:
    from rich.cells import cell_len

    from olframe.cli.console import console

    aligned = []
    for column in columns:
        cells = [
            column.heading,
            *("" if value is None else format(value, column.style or "") for value in column.values),
        ]
        if column.style:
            width = max(map(len, cells))
            aligned.append([cell.rjust(width) for cell in cells])
        else:
            cells = [printable(cell) for cell in cells]
            widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
            width = max(own for own in widths if own <= _WIDEST)
            aligned.append([cell + " " * (width - own) for cell, own in zip(cells, widths, strict=True)])
    heading, *lines = ("  ".join(row).rstrip() for row in zip(*aligned, strict=True))
    console().print(heading, style="bold", soft_wrap=True)
    sys.stdout.writelines(line + "\n" for line in lines)


def write_csv(columns: Sequence[Column], path: Path | None) -> None:
    """Write to ``path``, or to standard output if it is None."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column.heading for column in columns)
    cells = (
        column.values
        if column.style
        else [spreadsheet_safe(printable(str(value))) for value in column.values]
        for column in columns
    )
    writer.writerows(zip(*cells, strict=True))
    content = text.getvalue()
    if path is None:
        sys.stdout.buffer.write(content.encode())  # UTF-8 whatever the locale, so that no name is lost
        return
    with atomic_write(path) as file:  # spreadsheets need the byte-order mark to read accents
        file.write(content.encode("utf-8" if content.isascii() else "utf-8-sig"))
