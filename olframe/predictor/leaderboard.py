"""The leaderboard, and chosen names' scores over time, as Polars frames."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from olframe.base.aliases import Floats, Ints
from olframe.data.contests import Contests
from olframe.data.order import arranged, starts
from olframe.predictor.frames import names_of, times_of
from olframe.predictor.history import History
from olframe.predictor.ranks import rank_intervals
from olframe.predictor.standing import RANKED, STATUSES, Standing

_STOPS = 120


def leaderboard(history: History, time: float) -> pl.DataFrame:
    standing = Standing(history, time)
    (scores, doubts), is_ranked = standing.rated(), standing.statuses == RANKED
    ranks = 1 + np.searchsorted(np.sort(-scores[is_ranked]), -scores)  # equal scores share a rank
    best = worst = pl.Series([None] * len(ranks), dtype=pl.Int64)
    if doubts is not None:
        low, high = rank_intervals(scores, doubts, is_ranked)
        best, worst = pl.Series(np.minimum(low, ranks)), pl.Series(np.maximum(high, ranks))
    board = pl.DataFrame(
        {
            "name": names_of(history.roster.names, standing.items),
            "rank": pl.Series(ranks).set(pl.Series(~is_ranked), None),
            "rank_best": best,
            "rank_worst": worst,
            "score": scores,
            "uncertainty": _or_null(doubts, len(scores)),
            "results": standing.results,
            "last_played": times_of(standing.last_played, history.calendar),
            "status": pl.Series(STATUSES).gather(standing.statuses),
            "group": _groups(history.rows())[standing.items],
        }
    ).sort(pl.Series(standing.statuses), -pl.col("score"), "name")
    if history.hashed or board.filter(status=STATUSES[RANKED])["group"].n_unique() < 2:
        return board.drop("group")
    highest = pl.col("line").min().over("group").rank("dense").cast(pl.Int64)
    return board.with_row_index("line").with_columns(group=highest).drop("line")


def _or_null(doubts: Floats | None, count: int) -> pl.Series:
    return pl.Series(np.full(count, np.nan) if doubts is None else doubts, nan_to_null=True)


def _groups(rows: Contests) -> Ints:
    """A number for each name, which it shares with all that it has met, directly or not."""
    items, count = rows["item"], len(rows.names)
    ends = (
        rows.pairs.T
        if rows.is_duels
        else (items, items[rows.first_members[rows.first_sides]][rows.owners("member")])
    )
    met = sparse.coo_array((np.ones(len(ends[0]), bool), tuple(ends)), (count, count))
    return connected_components(met, directed=False)[1] if count else items


def courses(history: History, items: Sequence[int]) -> pl.DataFrame:
    """The scores that these items had, at evenly spaced stops from their first result to the last of all.

    ``time`` counts results if some have no times.
    """
    rows = history.rows()
    order, continues = arranged(rows, history.roster.hashes, history.maker.seed)
    is_dated, ends = bool(np.isfinite(rows["time"]).all()), np.flatnonzero(~continues)
    span = history.journal.span
    times = np.minimum(starts(rows)[order][ends], span.last) if is_dated else ends + 1.0
    played = np.isin(np.arange(len(rows)), rows.owners("member")[np.isin(rows["item"], items)])[order]
    first, last = times[np.searchsorted(ends, played.argmax())], times[-1]
    wanted = np.linspace(min(max(first, span.first) if is_dated else first, last), last, _STOPS)
    past, parts, done = history.holding(rows.take(order[:0])), [], 0
    for stop in np.unique(np.searchsorted(times, wanted, "right") - 1):
        past.extend(rows.take(order[done : ends[stop] + 1]))
        standing, done = Standing(past, np.nan), ends[stop] + 1
        among = np.flatnonzero(np.isin(standing.items, items))
        scores, doubts = standing.rated()
        columns = {"item": standing.items[among], "time": times[stop], "score": scores[among]}
        parts.append(pl.DataFrame(columns).with_columns(uncertainty=_or_null(doubts, len(scores))[among]))
    frame = pl.concat(parts)
    return frame.select(
        names_of(history.roster.names, frame["item"].to_numpy()).alias("name"),
        times_of(frame["time"].to_numpy(), is_dated and history.calendar).alias(
            "time" if is_dated else "results"
        ),
        "score",
        "uncertainty",
    )
