"""Sides of several names: in one cell, or in several columns. A reader takes a team for one name at first."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np
import polars as pl

from olframe.data.columns import SINGLE, Ambiguous, Origin, as_flags
from olframe.data.contests import Contests, Mask, runs
from olframe.data.names import in_order_of_appearance, read_names
from olframe.data.table import Cells, Table, factorize
from olframe.data.values import GAPS
from olframe.data.words import quoted
from olframe.errors import InputError

_JOINT = "\x1f"  # between the names of several columns
_SURE, _DOUBTFUL = "|", ("/", "&", "+", ";", " and ")
_NEARLY_ALL, _MANY = 0.8, 0.2


def read_cells(table: Table, sides: list[list[int]], groups: Mapping[str, Sequence[int]]) -> dict[str, Cells]:
    """Read the ``groups``. The "items" have a column for each of the ``sides``, which joins its names."""
    cells = table.read(**{**groups, "items": [at for side in sides for at in side], "mates": []})
    if max(map(len, sides)) > 1:
        names, codes, _ = read_names(cells["items"])
        names = names.replace(list(GAPS), "")
        columns = dict(zip(cells["items"].columns, map(names.gather, codes.T), strict=True))
        joined = [pl.select(pl.concat_str([columns[at] for at in side], separator=_JOINT)) for side in sides]
        values, codes = factorize(pl.concat(joined).to_series().str.strip_chars(_JOINT))
        leads = tuple(side[0] for side in sides)
        cells["items"] = Cells(table, leads, values, codes.reshape(len(sides), -1).T, cells["items"].lines)
    return cells


def refuse_same_teams(sides: Cells, alone: Mask, separator: str | None) -> None:
    """Of the rows that pair a name with itself, and are otherwise left out."""
    if alone.any():
        marks = [_JOINT] + [separator or _SURE] * (separator != SINGLE)
        for line in sides.lines[alone & sides.texts().str.contains_any(marks).to_numpy()[sides.codes[:, 0]]]:
            raise InputError(f"{sides.table.origin.where(line)}: the same team is on both sides")


def split_teams(
    rows: Contests, separator: str | None, is_joined: bool, origin: Origin
) -> tuple[Contests, str | None, tuple[str, ...]]:
    """The rows with each team as its members, the separator, and notes. None looks for an evident one."""
    notes: tuple[str, ...] = ()
    if separator is None and not is_joined:
        separator, notes = _evident(rows, origin)
    if is_joined or separator not in (None, SINGLE):
        rows = _split(rows, _JOINT if separator in (None, SINGLE) else separator)
    if "members" in rows and not rows["members"].all():
        at = rows.owners("side")[rows["members"].argmin()]
        raise InputError(f"{origin.where(rows['line'][at])}: a team is empty")
    if "members" in rows and (repeats := rows.repeats()).any():
        one = rows.take(np.flatnonzero(repeats)[:1])
        name = quoted(rows.names[int(np.bincount(one["item"]).argmax())])
        where = "twice in this event" if "sides" in rows else "on both sides, or twice on one"
        raise InputError(f"{origin.where(one['line'][0])}: {name} is {where}")
    return rows.replace(members=None) if rows.size("member") == rows.size("side") else rows, separator, notes


def _split(rows: Contests, separator: str) -> Contests:
    parts = pl.Series(rows.names, dtype=pl.String).str.replace_all(_JOINT, separator, literal=True)
    parts = parts.str.split(separator).list.eval(pl.element().str.strip_chars())
    parts = parts.list.eval(pl.element().filter(pl.element() != ""))
    sizes, cells = parts.list.len().to_numpy().astype(np.int64), rows["item"]
    names, codes = factorize(parts.filter(sizes > 0).explode())
    names, items = in_order_of_appearance(names, codes[runs((np.cumsum(sizes) - sizes)[cells], sizes[cells])])
    members = np.add.reduceat(sizes[cells], rows.first_members)
    return attrs.evolve(rows.replace(item=items, members=members), names=names)  # type: ignore[arg-type]


def _evident(rows: Contests, origin: Origin) -> tuple[str | None, tuple[str, ...]]:
    """A bar in nearly every name parts a team. Other marks also occur in single names, such as org/model."""
    names = pl.Series(rows.names, dtype=pl.String)
    for mark in (_SURE, *_DOUBTFUL):
        marked = names.filter(names.str.contains(mark, literal=True))
        if len(marked) < max(2, len(names) * (_MANY if mark == _SURE else _NEARLY_ALL)):
            continue
        example, flag = quoted(marked[0]), as_flags({"members": [mark]})
        if mark == _SURE and len(marked) >= _NEARLY_ALL * len(names):
            return mark, (
                f"Names such as {example} are read as teams, as by {flag}; --members none keeps them whole.",
            )
        split = _split(rows, mark)
        shares_members = len(split.names) < marked.str.count_matches(mark, literal=True).sum() + len(names)
        if shares_members and split["members"].all() and not split.repeats().any():
            doubt = f"{origin.name}: names such as {example} could be teams or single names"
            raise Ambiguous(doubt, [{"members": [mark]}, {"members": [SINGLE]}])
        return SINGLE, (f"Names such as {example} are single items; if they are teams, give {flag}.",)
    return None, ()
