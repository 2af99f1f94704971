"""A model's results as a Polars frame."""

import numpy as np
import polars as pl

from olframe.data.contests import Contests
from olframe.data.times import MICROSECONDS_A_DAY


def history_frame(rows: Contests, calendar: bool) -> pl.DataFrame:
    """``calendar`` says that times are dates. Names are text, unless all are whole numbers."""
    used, pairs = np.unique(rows.pairs, return_inverse=True)
    names = [rows.names[at] for at in used.tolist()]
    column = (
        pl.Series(names)
        if names and all(type(name) is int for name in names)
        else pl.Series(map(str, names), dtype=pl.String)
    )
    first, second = pairs.reshape(-1, 2).T
    times = pl.Series(rows["time"].copy(), nan_to_null=True)
    if calendar:
        moments = (times * MICROSECONDS_A_DAY).round().cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
        times = moments.dt.date() if (times % 1 == 0).all() else moments
    columns = {
        "first": column.gather(first),
        "second": column.gather(second),
        "outcome": rows.outcomes.astype(np.int64),
        "first_score": rows.scores[:, 0].copy(),
        "second_score": rows.scores[:, 1].copy(),
        "neutral": rows["neutral"].copy(),
        "time": times,
    }
    return pl.DataFrame(columns, nan_to_null=True)
