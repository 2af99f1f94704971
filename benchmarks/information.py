"""Log loss with teams, races and side information, on the second half of each file.

Each file is also given five columns of noise; and its results are replaced by coin flips, where a loss below
a coin's would be a leak. The last column is what the guarantee's mixture costs beside the model alone.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import olframe
from benchmarks.common import data_directory, print_table
from benchmarks.histories import taught


def pairs(**stems: str) -> dict[str, tuple[str, str]]:
    return {name: (f"{stem}1", f"{stem}2") for name, stem in stems.items()}


_SIDES: dict[str, Any] = {"items": ("first", "second")}
_RESULT, _SCORES = _SIDES | {"outcome": "result"}, _SIDES | {"scores": ("score1", "score2")}
DOUBLES = _RESULT | {"members": "|", "neutral": "neutral", "in_order": True}
RACES = {"event": "race", "items": "name", "place": "place", "in_order": True}
_TENNIS = _SCORES | {"outcome": "result", "neutral": "neutral"}
_TENNIS_TOLD = {"context": ["surface", "court", "best_of"], "before": pairs(rank="rank")}
_TENNIS_TOLD |= {"after": pairs(games="post_games")}
_PAST = pairs(shots="post_shots", target="post_target", corners="post_corners", early="early", close="close")
_LENGTHS = _RESULT | {"before": pairs(length="length"), "in_order": True}
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "doubles": ("teams_doubles", DOUBLES),
    "doubles, games won": ("teams_doubles", DOUBLES | {"scores": ("post_games1", "post_games2")}),
    "Formula 1": ("races_f1", RACES),
    "Formula 1, grid and car": ("races_f1", RACES | {"before": {"grid": "grid", "car": "car"}}),
    "speedway": ("races_speedway", RACES),
    "speedway, gate": ("races_speedway", RACES | {"before": {"gate": "grid"}}),
    "England": ("odds_england", _SCORES),
    "England, past shots, corners and odds": ("odds_england", _SCORES | {"after": _PAST}),
    "England, closing odds": ("odds_england", _SCORES | {"odds": ("close1", "closeX", "close2")}),
    "tennis": ("odds_tennis", _TENNIS),
    "tennis, all but the odds": ("odds_tennis", _TENNIS | _TENNIS_TOLD),
    "tennis, closing odds": ("odds_tennis", _TENNIS | {"odds": ("close1", "close2")}),
    "NBA": ("forecast_nba", _RESULT),
    "NBA, FiveThirtyEight's forecast": ("forecast_nba", _RESULT | {"odds": ("prob1",)}),
    "chess": ("chess_elite", _RESULT),
    "chess, ratings": ("chess_elite", _RESULT | {"before": pairs(elo="elo")}),
    "llmfao": ("llm_llmfao", _RESULT | {"in_order": True}),
    "llmfao, length, judge and prompt": ("llm_llmfao", _LENGTHS | {"context": ["prompt", "judge"]}),
    "AlpacaEval": ("llm_alpacaeval", _RESULT | {"neutral": "neutral", "in_order": True}),
    "AlpacaEval, length and prompt": (
        "llm_alpacaeval",
        _LENGTHS | {"neutral": "neutral", "context": ["prompt"]},
    ),
}


def table(data: Path, file: str) -> pl.DataFrame:
    return pl.read_csv(data / "forecasts" / f"{file}.csv.gz", infer_schema_length=None)


def loss(chances: pl.DataFrame, rows: pl.DataFrame) -> float:
    """Over three outcomes where more than 5% are draws, and over the rows that have odds if any do."""
    outcomes, given = chances["outcome"].to_numpy(), chances["p_first", "p_draw", "p_second"].to_numpy()
    kept = np.arange(len(rows)) >= len(rows) // 2
    if "close1" in rows:
        kept &= rows["close1"].is_not_null().to_numpy()
    if (outcomes == 0).mean() <= 0.05:
        given, kept = given * [1, 0, 1], kept & (outcomes != 0)
    return float(-np.log(np.choose(1 - outcomes[kept], given[kept].T) / given[kept].sum(axis=1)).mean())


def second_half(rows: pl.DataFrame, columns: dict[str, Any]) -> tuple[float, olframe.Predictor]:
    model = taught("gambling", rows, **columns)
    if "race" in rows:
        dates = rows.unique("race", maintain_order=True)["date"]
        return model.backtest(dates[len(dates) // 2]).log_loss, model
    return loss(model.backtest().to_frame(), rows), model


def market(rows: pl.DataFrame, odds: tuple[str, ...]) -> float:
    if len(odds) == 1:
        chances = [rows[odds[0]], 0.0, 1 - rows[odds[0]]]
    else:
        chances = [1 / rows[odds[0]], 1 / rows[odds[1]] if len(odds) == 3 else 0.0, 1 / rows[odds[-1]]]
    named = dict(zip(("p_first", "p_draw", "p_second"), chances, strict=True))
    return loss(rows.select(**named, outcome="result"), rows)


def with_noise(rows: pl.DataFrame, columns: dict[str, Any]) -> tuple[pl.DataFrame, dict[str, Any]]:
    """A category and a number for each result, and a category and two numbers for each side."""
    rng, count = np.random.default_rng(0), len(rows)
    result = rows["race"].rank("dense").to_numpy() - 1 if "race" in rows else np.arange(count)
    noise = {"kind": rng.choice(list("abcdef"), count)[result], "level": rng.normal(size=count)[result]}
    for side in "12":
        noise[f"shirt{side}"] = rng.choice(list("abcd"), count)
        noise |= {f"{name}{side}": rng.lognormal(size=count) for name in ("size", "tally")}
    told: Any = pairs(shirt="shirt", size="size", tally="tally")
    if "race" in rows:
        told = {name: both[0] for name, both in told.items()}
    return rows.with_columns(**noise), columns | {
        "context": [*columns.get("context", []), "kind", "level"],
        "after": columns.get("after", {}) | {"tally": told.pop("tally")},
        "before": columns.get("before", {}) | told,
    }


def flipped(rows: pl.DataFrame) -> pl.DataFrame:
    """What is known only afterwards still agrees with the result, so it would show if it were seen early."""
    rng = np.random.default_rng(0)
    if "race" in rows:
        return rows.with_columns(place=rng.random(len(rows)))
    rows = rows.filter(pl.col("result") != 0)
    turn = pl.lit(rng.random(len(rows)) < 0.5)
    stems = {name[:-1] for name in rows.columns if name.startswith(("post_", "score"))}
    swapped = {
        stem + own: pl.when(turn).then(stem + other).otherwise(stem + own)
        for stem in stems
        for own, other in ("12", "21")
    }
    return rows.with_columns(**swapped, result=pl.when(turn).then(-pl.col("result")).otherwise("result"))


def lines(data: Path) -> Iterator[list[str]]:
    for name, (file, columns) in CASES.items():
        rows = table(data, file)
        ours, model = second_half(rows, columns)
        rivals = model.backtest().scores
        yield [
            name,
            f"{ours:.4f}",
            f"{market(rows, columns['odds']):.4f}" if "odds" in columns else "",
            f"{second_half(*with_noise(rows, columns))[0] - ours:+.4f}",
            f"{second_half(flipped(rows), columns)[0] - math.log(2):+.4f}",
            f"{rivals['olframe'].log_loss - rivals['model'].log_loss:+.4f}",
        ]


if __name__ == "__main__":
    header = [
        "File and columns",
        "Log loss",
        "The odds'",
        "With noise",
        "Coin flips, less ln 2",
        "The mixture",
    ]
    print_table(header, lines(data_directory(__doc__)))
