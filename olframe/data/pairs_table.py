"""Pairs to predict, from a file or a frame."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from olframe.data import fields, figures
from olframe.data.history import Pairs
from olframe.data.names import in_order_of_appearance, read_named_pairs
from olframe.data.opening import open_table
from olframe.data.results_table import HEADINGS, Columns
from olframe.data.table import ColumnName, Table
from olframe.errors import InputError


def read_pairs(
    source: Any,
    *,
    items: Sequence[ColumnName] | None = None,
    neutral: ColumnName | None = None,
    time: ColumnName | None = None,
    borrowed: bool = True,
    known: Container[str] = (),
    conventions: Mapping[str, str] | None = None,
) -> Pairs:
    """Read pairs to predict. ``conventions`` are the history's, and hold its headings.

    ``borrowed`` columns were named for the history, so those that this source lacks are passed over.
    ``known`` names tell a first row of names from a header.
    """
    columns, settled = Columns(items=items, neutral=neutral, time=time), dict(conventions or {})
    headings = {key: [settled[name] for name in names if name in settled] for key, names in HEADINGS.items()}
    with open_table(source, columns.items or headings["items"], known) as table:
        located = _locate(table, columns, headings, borrowed)
        cells = table.read(located.pop("items"), **located)
    names, codes, kept = read_named_pairs(cells["names"])
    times = flags = None
    if "time" in cells:
        dated = kept & ~figures.missing(cells["time"])[cells["time"].codes[:, 0]]
        times = fields.read_times(cells["time"], dated, settled)[kept]
    if "neutral" in cells:
        flags = fields.read_neutral(cells["neutral"], kept)[kept]
    names, numbered = in_order_of_appearance(names, codes[kept])
    return Pairs(names.to_list(), numbered, times, flags, table.notes)


def _locate(
    table: Table, columns: Columns, headings: Mapping[str, Sequence[str]], borrowed: bool
) -> dict[str, list[int]]:
    def present(names: Sequence[ColumnName]) -> list[int]:
        return [table.find(name) for name in names if table.matches(name)]

    inherited = {key: present(names) if table.has_own_header else [] for key, names in headings.items()}
    is_like_history = len(inherited["items"]) == 2
    if borrowed and is_like_history:
        return inherited
    found: dict[str, list[int]] = {}
    for key in ("neutral", "time") if table.width > 2 else ():
        asked = getattr(columns, key)
        found[key] = (present(asked) if borrowed else list(map(table.find, asked))) or inherited[key]
    free = [at for at in range(table.width) if [at] not in found.values()]
    if len(free) < 2:
        raise InputError(f"{table.name} needs two columns of names; {table.describe()}")
    if columns.items and (len(free) > 2 or len(present(columns.items)) == 2):
        free = list(map(table.find, columns.items))
    elif is_like_history:
        free = inherited["items"]
    elif table.has_own_header and len(free) > 3:
        raise InputError(f"{table.name}: say which columns to use, with --items COL COL; {table.describe()}")
    return {"items": free[:2], **found}
