"""A model's results as a Polars frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from olframe.base.aliases import Floats, Ints
from olframe.data.contests import Contests, field_of
from olframe.data.times import MICROSECONDS_A_DAY
from olframe.data.values import TEXT, Words


def history_frame(rows: Contests, calendar: bool) -> pl.DataFrame:
    """A row for each result; or, if any has more than two sides, a row for each side of each ``event``.

    ``calendar`` says that times are dates. Names are text, unless all are whole numbers, and where there
    are teams a side is a list of them.
    """
    sides, columns = _sides(rows), {}
    is_wide = len(sides) == 2 * len(rows)
    owners = slice(None) if is_wide else rows.owners("side")

    def of_sides(name: str, column: pl.Series) -> dict[str, pl.Series]:
        if not is_wide:
            return {name: column}
        return {
            f"{which}_{name}".removesuffix("_name"): column.gather_every(2, at)
            for at, which in enumerate(("first", "second"))
        }

    if is_wide:
        columns = of_sides("name", sides) | {"outcome": pl.Series(rows.outcomes, dtype=pl.Int64)}
    else:
        columns = {
            "event": pl.Series(rows.owners("side")),
            "name": sides,
            "place": pl.Series(rows["place"], dtype=pl.Int64),
        }
    columns |= of_sides("score", _values(rows["score"], {}))
    columns |= {
        "neutral": pl.Series(rows["neutral"][owners].copy()),
        "time": times_of(rows["time"][owners], calendar),
    }
    if "strength" in rows and (rows["strength"] != 1).any():
        columns["strength"] = pl.Series(rows["strength"].copy())
    for name in rows.information:
        piece, values = name.split("/", 1)[-1], rows[name]
        for label in (piece, name):
            is_shared = field_of(name).level == "result"
            added = (
                {label: _values(values[owners], rows.words)}
                if is_shared
                else of_sides(label, _values(values, rows.words))
            )
            if not added.keys() & columns.keys():
                break
        columns |= added
    return pl.DataFrame(columns)


def times_of(days: Floats, calendar: bool) -> pl.Series:
    times = pl.Series(days.copy(), nan_to_null=True)
    if not calendar:
        return times
    moments = (times * MICROSECONDS_A_DAY).round().cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
    return moments.dt.date() if (times % 1 == 0).all() else moments


def names_of(known: Sequence[Any], items: Ints) -> pl.Series:
    """These items' names: text, unless all are whole numbers that fit in 64 bits."""
    used, at = np.unique(items, return_inverse=True)
    names = [known[item] for item in used.tolist()]
    is_numeric = names and all(type(name) is int and abs(name) < 2**63 for name in names)
    return (pl.Series(names) if is_numeric else pl.Series(list(map(str, names)), dtype=pl.String)).gather(at)


def _sides(rows: Contests) -> pl.Series:
    members = names_of(rows.names, rows["item"])
    if len(members) == rows.size("side"):
        return members
    listed = pl.DataFrame({"side": np.arange(rows.size("side")).repeat(rows["members"]), "name": members})
    return listed.group_by("side", maintain_order=True).agg("name")["name"]


def _values(values: Floats, words: Words) -> pl.Series:
    """Numbers; or text, if any value is."""
    if not (words and (values >= TEXT).any()):
        return pl.Series(values.copy(), nan_to_null=True)
    distinct, codes = np.unique(values, return_inverse=True)
    texts = [None if value != value else words.get(value, f"{value:.15g}") for value in distinct.tolist()]
    return pl.Series(texts, dtype=pl.String).gather(codes)
