"""The formats of tables other than delimited text. A library parses each."""

import io
import json
import re
import zipfile
from collections.abc import Container, Sequence
from typing import Any

import polars as pl

from olframe.base.memory import require_memory
from olframe.data.frames import FrameTable, spelled
from olframe.data.headings import side_pairs
from olframe.data.layout import SAMPLE_ROWS, find_layout
from olframe.data.table import Table
from olframe.data.unpacking import Content, chosen, require_rows
from olframe.data.words import listed
from olframe.errors import InputError

_BYTES_A_CELL, _JSON_BYTES_A_CHARACTER = 50, 12


def read_excel(content: Content, named: Sequence[str], known: Container[str]) -> list[Table]:
    """Of the sheets that were asked for, or else the visible ones, those with the columns wanted, or any."""
    import fastexcel

    _require_sheets(content)
    book, tables = fastexcel.read_excel(content.data), {}
    for title in chosen(content.name, book.sheet_names, content.part or "*"):
        sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        if sheet.width > 1 and (content.part or sheet.visible == "visible"):
            tables[title] = _sheet(sheet.to_polars(), f"{content.name}#{title}", named, known)
    titles = [title for title, table in tables.items() if table.width > 1]
    wanted = [
        key for key in titles if (all(map(tables[key].matches, named)) if named else side_pairs(tables[key]))
    ]
    taken = chosen(content.name, wanted or titles, content.part)
    if others := [title for title in titles if title not in taken]:
        tables[taken[0]].notes += (f"Left out the sheets that lack the columns: {listed(others)}.",)
    return [tables[title] for title in taken]


def _sheet(frame: pl.DataFrame, name: str, named: Sequence[str], known: Container[str]) -> Table:
    # A time of day is held as a moment of the spreadsheet's day zero, which is no date of play.
    frame = frame.select(
        pl.all().cast(pl.String).str.replace(r"^(?:1899-12-3[01]|1904-01-01) (\d\d:)", "${1}")
    )
    first_rows = ([spelled(cell).strip() for cell in row] for row in frame.head(SAMPLE_ROWS).rows())
    layout = find_layout({at: row for at, row in enumerate(first_rows, 1) if any(row)}, named, known)
    top = min(layout.sample, default=len(frame) + 1)
    frame = frame[top - 1 :, : max(layout.width, 1)]
    has_hashtags = frame.width > 1 and frame[:, 1].str.contains(r"^#\w").any()
    is_struck = frame[:, 0].str.contains("^# " if has_hashtags else r"^#[^\d]").fill_null(False)
    is_struck &= frame[:, 0].ne_missing("#N/A")
    table = FrameTable(frame.select(pl.when(~is_struck).then(pl.all())), name, top)
    table.header, table.has_own_header = layout.header, bool(layout.header)
    table.notes = layout.notes + table.origin.left_out(is_struck.arg_true() + top, "commented out")
    return table


def _require_sheets(content: Content) -> None:
    """A sheet is held as a whole rectangle, so one stray cell in a far corner can fill the memory."""
    if zipfile.is_zipfile(file := io.BytesIO(content.data)):
        archive = zipfile.ZipFile(file)
        for member in archive.namelist():
            if found := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', archive.open(member).read(4096)):
                width = sum((letter - 64) * 26**place for place, letter in enumerate(found[1][::-1]))
                sheet = f"a sheet of {content.name}, which reaches cell {(found[1] + found[2]).decode()},"
                require_memory(_BYTES_A_CELL * width * int(found[2]), sheet)


def read_parquet(content: Content, *_: object) -> list[Table]:
    scan = pl.scan_parquet(io.BytesIO(content.data))
    rows, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
    require_rows(content.name, rows * max(1, width // 8))
    return [FrameTable(scan, content.name)]


def read_json(content: Content, *_: object) -> list[Table]:
    """A record on each line, a list of records, an object around one such list, or an object of columns."""
    require_memory(_JSON_BYTES_A_CHARACTER * len(content.text), f"reading {content.name} as JSON")
    decoder, gap, text, at = json.JSONDecoder(), re.compile(r"\s*"), content.text.strip(), 0
    records: Any = []
    while at < len(text):
        record, at = decoder.raw_decode(text, at)
        records.append(record)
        at = gap.match(text, at).end()  # type: ignore[union-attr]
    if len(records) == 1:
        records = _records_in(records[0])
    rows = [
        row if isinstance(row, dict) else {f"column_{at}": x for at, x in enumerate(row)} for row in records
    ]
    keys = dict.fromkeys(key for row in rows for key in row)
    require_memory(_BYTES_A_CELL * len(keys) * len(rows), f"the {len(keys):,} fields of {content.name}")
    columns = {key: pl.Series([spelled(row.get(key)) for row in rows], dtype=pl.String) for key in keys}
    return [FrameTable(pl.DataFrame(columns), content.name)]


def _records_in(whole: Any) -> Any:
    if isinstance(whole, list):
        return whole
    if all(isinstance(part, list | dict) for part in whole.values()) and len(whole) > 1:
        columns = [part.values() if isinstance(part, dict) else part for part in whole.values()]
        if not any(isinstance(cell, dict | list) for column in columns for cell in column):
            return [dict(zip(whole, cells, strict=True)) for cells in zip(*columns, strict=True)]
    lists = [part for part in whole.values() if isinstance(part, list) and part and isinstance(part[0], dict)]
    is_record = sum(not isinstance(part, list | dict) for part in whole.values()) > 2
    return lists[0] if len(lists) == 1 and (len(lists[0]) > 2 or not is_record) else [whole]


def read_matrix(content: Content, *_: object) -> list[Table]:
    """An edge for each entry that is written, between vertices numbered from 1."""
    import scipy.io
    import scipy.sparse

    data = content.text.lstrip().encode() + b"\n"
    rows, columns, entries, _form, field, symmetry = scipy.io.mminfo(io.BytesIO(data))
    if rows != columns or entries > len(data) or field == "complex":
        raise InputError(
            f"{content.name} should hold a square, real matrix, with every entry that it declares"
        )
    require_rows(content.name, entries)
    matrix = scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(data), spmatrix=False))
    edges = pl.DataFrame({"source": matrix.row + 1, "target": matrix.col + 1, "weight": matrix.data})
    edges = edges if symmetry == "general" else edges.filter(pl.col("source") >= pl.col("target"))
    edges = edges.drop("weight") if field == "pattern" else edges
    return [FrameTable(edges.with_columns(pl.col("source", "target").cast(pl.String)), content.name)]
