"""Duels, as the facts that a plugin observes."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olframe.data.contests import is_information
from olframe.data.values import decoded

AFTERWARDS = ("scores", "after")
NOTHING: Mapping[str, Any] = {"context": {}, "before": {}, "odds": None}
"""What replaces an earlier question's side information."""

_PLAIN = ("neutral", "time", "timeless", "continues", "lean")


def columns_of(rows: Mapping[str, Any], count: int) -> dict[str, NDArray[Any]]:
    """The columns that concern a learner, each with a row for each duel."""
    kept = {
        name: np.asarray(rows[name])
        for name in rows
        if name in (*_PLAIN, "item", "place", "score") or is_information(name)
    }
    return {
        name: column.reshape(count, 2) if column.size > count else column for name, column in kept.items()
    }


def facts_of(rows: Mapping[str, Any], count: int) -> Iterator[dict[str, Any]]:
    """Each duel's facts. Side information that is missing is left out, or is None for one side.

    >>> next(facts_of({"time": [7.0], "before/rank": [3.0, np.nan], "odds": [1.5, 2.5]}, 1))
    {'time': 7.0, 'before': {'rank': (3.0, None)}, 'odds': (1.5, 2.5)}
    """
    columns, words = (
        {name: column.tolist() for name, column in columns_of(rows, count).items()},
        rows.get("words") or {},
    )
    plain, told = [name for name in columns if name in _PLAIN], [name for name in columns if "/" in name]
    for at in range(count):
        facts = {name: columns[name][at] for name in plain}
        for name in told:
            kind, _, piece = name.partition("/")
            given = columns[name][at]
            value = (
                decoded(given, words) if kind == "context" else tuple(decoded(one, words) for one in given)
            )
            if value not in (None, (None, None)):
                facts.setdefault(kind, {})[piece] = value
        for name, fact in (("score", "scores"), ("odds", "odds")):
            if name in columns and (first := columns[name][at][0]) == first:
                facts[fact] = tuple(columns[name][at])
        if "odds" in facts and "draw_odds" in columns and (draw := columns["draw_odds"][at]) == draw:
            facts["odds"] = facts["odds"][0], draw, facts["odds"][1]
        yield facts
