"""The histories on which forecasts are measured, real and simulated, as models that have learned them."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import olframe
from benchmarks.common import random_pairs
from benchmarks.leagues import LEAGUES, Results
from olframe.data.order import arranged

_RESULT: dict[str, Any] = {"items": ("first", "second"), "outcome": "result"}
_NEUTRAL = _RESULT | {"neutral": "neutral"}
MATCHES = {
    "football": (
        "matches/international_results.csv",
        {"items": ("home_team", "away_team"), "scores": ("home_score", "away_score"), "neutral": "neutral"},
    ),
    "llmfao": ("forecasts/llm_llmfao.csv.gz", _RESULT),
    "England": (
        "forecasts/odds_england.csv.gz",
        {"items": ("first", "second"), "scores": ("score1", "score2")},
    ),
    "tennis": ("forecasts/odds_tennis.csv.gz", _NEUTRAL),
    "NBA": ("forecasts/forecast_nba.csv.gz", _RESULT),
    "chess": ("forecasts/chess_elite.csv.gz", _RESULT),
    "AlpacaEval": ("forecasts/llm_alpacaeval.csv.gz", _NEUTRAL),
    "doubles": ("forecasts/teams_doubles.csv.gz", _NEUTRAL | {"members": "none"}),
    "ATP 2022": (
        "published/atp_matches_2022.csv",
        {"items": ("winner_name", "loser_name"), "winner_first": True},
    ),
}
SIGNS = {
    "Bitcoin Alpha": ("signed/soc-sign-bitcoinalpha.csv.gz", {"time": 4}),
    "wikielections": ("signed/wikielections.csv", {}),
    "cow": ("signed/cow.csv", {"items": (1, 2), "outcome": 3, "time": 4}),
    "congress": ("signed/congress.csv", {}),
    "highlandtribes": ("signed/highlandtribes.csv", {}),
}
FILES: dict[str, dict[str, tuple[str, dict[str, Any]]]] = {"gambling": MATCHES, "max-cut": SIGNS}
SMALL, SEEDS = 1000, 20
"""A history of fewer rows is measured as the mean over this many seeds."""


def taught(game: str, source: Any, seed: int = 0, **columns: Any) -> olframe.Predictor:
    model = olframe.Predictor(game, seed=seed)
    model.learn_many(source, **columns)
    return model


def several(make: Callable[[int], olframe.Predictor]) -> list[olframe.Predictor]:
    first = make(0)
    return [first, *map(make, range(1, SEEDS if first.rows < SMALL else 1))]


def real(data: Path, game: str, name: str) -> list[olframe.Predictor]:
    file, columns = FILES[game][name]
    return several(lambda seed: taught(game, data / file, seed, **columns))


def as_played(model: olframe.Predictor) -> tuple[Results, olframe.Floats]:
    """The model's rows in the order of play, for a peer, and the log-odds that it gave them."""
    history = model._history
    order = arranged(history.rows(), history.roster.hashes, history.maker.seed)[0]
    rows, forecasts = history.rows().take(order), model.backtest().to_frame()[order]
    results = Results(
        rows.pairs.astype(np.int64),
        rows.outcomes.astype(float),
        rows.columns.get("time"),
        rows.scores if "score" in rows else None,
        rows["neutral"],
    )
    return results, np.log(forecasts["p_first"] / forecasts["p_second"]).to_numpy()


def league(results: Results, seed: int = 0) -> olframe.Predictor:
    """A model of a simulation, whose undated rows are in the order of play."""
    columns: dict[str, Any] = {
        "first": results.items[:, 0],
        "second": results.items[:, 1],
        "result": results.signs,
    }
    options = dict(_RESULT)
    if results.scores is not None:
        columns |= {"one": results.scores[:, 0], "other": results.scores[:, 1]}
        options |= {"outcome": None, "scores": ("one", "other")}
    for name, column in (("time", results.times), ("neutral", results.neutral)):
        if column is not None:
            columns[name], options[name] = column, name
    return taught("gambling", pl.DataFrame(columns), seed, **options, in_order=results.times is None)


def _network(name: str, n: int, rows: int, seed: int) -> olframe.Predictor:
    rng = np.random.default_rng(100 + seed)
    a, b = random_pairs(rng, n, rows)
    sides, tastes = rng.choice([-1, 1], n), rng.standard_normal((4, n))
    turned = np.where(np.arange(rows)[:, None] > rng.uniform(0, 2 * rows, n)[np.c_[a, b]], -1, 1).prod(axis=1)
    log_odds = {
        "two sides": 2.2 * sides[a] * sides[b],
        "three clusters": np.where(a % 3 == b % 3, 2.2, -2.2),
        "harsh raters": 1.5 + 1.5 * tastes[0, a] + 1.5 * tastes[1, b],
        "tastes": 3 * (tastes[:2, a] * tastes[2:, b]).sum(axis=0),
        "changing sides": 2.2 * sides[a] * sides[b] * turned,
    }[name]
    signs = np.where(rng.logistic(size=rows) < log_odds, 1, -1)
    return taught("max-cut", pl.DataFrame({"a": a, "b": b, "sign": signs}), in_order=True)


def everything(data: Path, game: str) -> Iterator[tuple[str, list[olframe.Predictor]]]:
    """Each real file, then each simulation. Two leagues are also played without their grounds."""
    for name in FILES[game]:
        yield name, real(data, game, name)
    if game == "max-cut":
        for name in ("two sides", "three clusters", "harsh raters", "tastes", "changing sides"):
            for n, rows in ((60, 12_000), (2000, 20_000)):
                yield f"{name}, {n} items", [_network(name, n, rows, 0)]
        return
    for name in ("England", "NBA"):
        file, columns = MATCHES[name]
        yield f"{name} without grounds", [taught(game, data / file, **columns, neutral=True)]
    for name, simulate in LEAGUES.items():
        yield (
            name,
            several(lambda seed, simulate=simulate: league(simulate(np.random.default_rng(100 + seed)))),
        )
