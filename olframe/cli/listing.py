"""Print rows as an aligned table, CSV, Markdown or HTML, with users' text kept as text."""

import csv
import html
import io
import sys
from collections.abc import Sequence
from pathlib import Path

import attrs

from olframe.base.files import atomic_write
from olframe.base.text import markdown_safe, printable, spreadsheet_safe

_WIDEST = 100
"""A longer cell is printed whole, but the others are not padded to match it."""
_SUFFIXES = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>olframe</title>
<style>
table { margin: 1em auto; border-collapse: collapse; font: 15px system-ui; }
th, td { padding: 4px 12px; border-bottom: 1px solid #8884; font-variant-numeric: tabular-nums; }
th { position: sticky; top: 0; background: Canvas; }
</style>
"""


@attrs.frozen
class Column:
    """``style`` formats a number in the table; a column without one holds text. None is an empty cell."""

    heading: str
    values: Sequence[object]
    style: str | None = None


def _cells(column: Column) -> list[str]:
    return [
        column.heading,
        *("" if value is None else format(value, column.style or "") for value in column.values),
    ]


def print_table(columns: Sequence[Column]) -> None:
    from rich.cells import cell_len

    from olframe.cli.console import console

    aligned = []
    for column in columns:
        cells = _cells(column)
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


def _csv(columns: Sequence[Column]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column.heading for column in columns)
    cells = (
        column.values if column.style else [spreadsheet_safe(printable(cell)) for cell in _cells(column)[1:]]
        for column in columns
    )
    writer.writerows(zip(*cells, strict=True))
    return text.getvalue()


def _markdown(columns: Sequence[Column]) -> str:
    cells = (_cells(column) if column.style else map(markdown_safe, _cells(column)) for column in columns)
    heading, *rows = zip(*cells, strict=True)
    rule = ["--:" if column.style else ":--" for column in columns]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *rows))


def _html(columns: Sequence[Column]) -> str:
    """A page whose table can be pasted into another."""
    aligns = [' align="right"' if column.style else ' align="left"' for column in columns]

    def line(tag: str, row: Sequence[str]) -> str:
        cells = zip(aligns, map(html.escape, map(printable, row)), strict=True)
        return f"<tr>{''.join(f'<{tag}{align}>{cell}</{tag}>' for align, cell in cells)}</tr>\n"

    heading, *rows = zip(*map(_cells, columns), strict=True)
    body = "".join(line("td", row) for row in rows)
    return f"{_PAGE}<table>\n<thead>{line('th', heading)}</thead>\n<tbody>\n{body}</tbody>\n</table>\n"


FORMATS = {"csv": _csv, "markdown": _markdown, "html": _html}


def _format(path: Path | None, form: str | None) -> str:
    return form or _SUFFIXES.get(path.suffix.lower() if path else "", "csv")


def is_csv(path: Path | None, form: str | None) -> bool:
    """Whether ``--out`` and ``--format`` ask for a table that a program may read."""
    return bool(path or form) and _format(path, form) == "csv"


def write_table(columns: Sequence[Column], path: Path | None, form: str | None = None) -> None:
    """Write to ``path``, or to standard output if it is None. The suffix picks a format, by default CSV."""
    content = FORMATS[_format(path, form)](columns)
    if path is None:
        sys.stdout.buffer.write(content.encode())  # UTF-8 whatever the locale, so that no name is lost
        return
    with atomic_write(path) as file:  # spreadsheets need the byte-order mark to read accents
        file.write(content.encode("utf-8-sig" if is_csv(path, form) and not content.isascii() else "utf-8"))
