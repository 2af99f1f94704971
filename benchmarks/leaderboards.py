"""Leaderboards: agreement with Bradley-Terry and with the forecasts, the intervals' coverage, and speed."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import evalica
import numpy as np
import polars as pl
from scipy.stats import kendalltau

import olframe
from benchmarks.common import data_directory, print_table, random_pairs
from benchmarks.histories import MATCHES, real, taught

COLUMNS: dict[str, Any] = {"items": ("first", "second"), "outcome": "result", "neutral": True}
LEAGUES = [
    # names, results for each, the spread of skills, and how far one drifts in the whole history
    (20, 38, 0.6, 0.0),
    (30, 400, 1.0, 0.0),
    (200, 100, 1.5, 0.0),
    (500, 16, 1.0, 0.0),
    (20, 200, 0.7, 0.5),
    (30, 1000, 1.0, 1.0),
    (100, 200, 1.0, 1.0),
    (50, 100, 1.0, 0.5),
]
_WINNERS = {1: evalica.Winner.X, 0: evalica.Winner.Draw, -1: evalica.Winner.Y}


def league(seed: int, n: int, each: int, spread: float, drift: float) -> tuple[pl.DataFrame, olframe.Floats]:
    """Days on which everyone plays once, and the last day's skills."""
    rng = np.random.default_rng(seed)
    skills = rng.normal(0, spread, n) + rng.normal(0, drift / np.sqrt(each), (each, n)).cumsum(axis=0)
    first, second = rng.permuted(np.tile(np.arange(n), (each, 1)), axis=1).reshape(-1, 2).T
    day = np.arange(each).repeat(n // 2)
    results = np.sign(skills[day, first] - skills[day, second] + rng.logistic(size=len(day)))
    return pl.DataFrame({"day": day, "first": first, "second": second, "result": results}), skills[-1]


def covered(board: pl.DataFrame, skills: olframe.Floats) -> tuple[float, float]:
    true = skills[board["name"].to_numpy()]
    error, ranks = board["score"].to_numpy() - true, 1 + (-true).argsort().argsort()
    return (
        np.mean(abs(error - error.mean()) <= 1.96 * board["uncertainty"].to_numpy()),
        np.mean((board["rank_best"].to_numpy() <= ranks) & (ranks <= board["rank_worst"].to_numpy())),
    )


def coverage(seed: int = 1000) -> Iterator[list[str]]:
    for n, each, spread, drift in LEAGUES:
        made = [league(seed + at, n, each, spread, drift) for at in range(max(4, 1500 // n))]
        cells = []
        for dates in [{"time": "day"}, {"no_time": True}][: 1 if drift else 2]:
            boards = [(taught("gambling", rows, **COLUMNS, **dates), skills) for rows, skills in made]
            shares = np.mean([covered(model.leaderboard(), skills) for model, skills in boards], axis=0)
            cells.append("{:.1%}, {:.1%}".format(*shares))
        yield [f"{n}, {each}, {spread}, {drift}", *cells, ""][:3]


def by_evalica(rows: pl.DataFrame) -> tuple[list[Any], list[Any], list[Any]]:
    return rows["first"].to_list(), rows["second"].to_list(), [_WINNERS[each] for each in rows["result"]]


def agreement(data: Path) -> Iterator[list[str]]:
    rows = pl.read_csv(data / MATCHES["llmfao"][0])
    board = taught("gambling", rows, **MATCHES["llmfao"][1]).leaderboard()
    theirs = evalica.bradley_terry(*by_evalica(rows)).scores[board["name"].to_list()]
    yield ["llmfao: Kendall's τ with evalica", f"{kendalltau(board['score'], theirs).statistic:.3f}"]
    for name in ("football", "England", "tennis", "NBA"):
        (model,) = real(data, "gambling", name)
        top = model.leaderboard().filter(status="ranked")["name"][:50]
        least = min(model.probability(*pair, neutral=True) for pair in itertools.combinations(top, 2))
        yield [f"{name}: the least chance of a higher side among the top 50", f"{least:.1%}"]


def votes(names: int, count: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    (first, second), skills = random_pairs(rng, names, count), rng.normal(size=names)
    results = np.sign(skills[first] - skills[second] + rng.logistic(size=count)).astype(int)
    return pl.DataFrame({"first": first, "second": second, "result": results}).cast(
        {"first": str, "second": str}
    )


def speed() -> Iterator[list[str]]:
    for names, count, in_order in ((200, 10**6, False), (10**6, 3 * 10**6, False), (10**6, 3 * 10**6, True)):
        rows, start = votes(names, count), time.perf_counter()
        model = taught("gambling", rows, **COLUMNS, in_order=in_order)
        learned = time.perf_counter()
        model.leaderboard()
        kind = "results in order" if in_order else "votes"
        yield [
            f"{count:,} {kind}, {names:,} names",
            f"{learned - start:.1f}",
            f"{time.perf_counter() - learned:.1f}",
        ]
    given, start = by_evalica(votes(200, 10**6)), time.perf_counter()
    evalica.bootstrap(evalica.bradley_terry, *given, n_resamples=10, bootstrap_method="percentile")
    yield ["evalica on the first, with 10 bootstrap rounds", "", f"{time.perf_counter() - start:.1f}"]


if __name__ == "__main__":
    print_table(["Agreement", ""], agreement(data_directory(__doc__)))
    print_table(["Names, results each, spread, drift", "Dated: scores, ranks", "As a set"], coverage())
    print_table(["Seconds", "To learn", "The leaderboard"], speed())
