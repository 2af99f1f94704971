"""``olframe predict``'s leaderboard."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from olframe.cli.console import say
from olframe.cli.listing import Column, is_csv

if TYPE_CHECKING:
    from olframe.predictor.model import Predictor

_STYLES = {
    "rank": "d",
    "name": None,
    "score": ".3f",
    "uncertainty": ".3f",
    "results": ",d",
    "rank_best": "d",
    "rank_worst": "d",
    "last_played": None,
    "status": None,
    "group": "d",
}
_MARKS = {"provisional": "provisional, with few results", "inactive": "inactive"}


def board(model: Predictor, args: argparse.Namespace) -> list[Column]:
    from olframe.data.words import counted

    whole = model.leaderboard(args.at)
    for status, meaning in _MARKS.items():
        if count := (whole["status"] == status).sum():
            say(f"Listed after the ranked names as {meaning}: {counted(int(count), 'name')}.")
    if "group" in whole:
        groups = whole.filter(status="ranked")["group"].n_unique()
        say(f"warning: the ranked fall into {groups:,} groups that never meet, and so do not compare.")
    table = whole[: args.top]
    columns = {
        name: Column(name, table[name].to_list(), style) for name, style in _STYLES.items() if name in table
    }
    if table["uncertainty"].has_nulls():
        del columns["uncertainty"], columns["rank_best"], columns["rank_worst"]
    if is_csv(args.out, args.format):
        return list(columns.values())
    if "rank_best" in columns:
        ends = zip(columns["rank_best"].values, columns.pop("rank_worst").values, strict=True)
        columns["rank_best"] = Column("95% ranks", [f"{a}" if a == b else f"{a}-{b}" for a, b in ends], "s")
    style = ".10g" if table["last_played"].dtype.is_float() else None
    columns["last_played"] = Column("last played", columns["last_played"].values, style)
    columns["status"] = Column("status", [None if each == "ranked" else each for each in table["status"]])
    return [column for column in columns.values() if any(value is not None for value in column.values)]
