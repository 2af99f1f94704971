"""auto on match results, untuned, beside peers that each have their best setting in hindsight."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import olframe
from benchmarks.common import data_directory, print_table, random_pairs
from benchmarks.leagues import LEAGUES, Results
from benchmarks.raters import peers, rows

SHUFFLES, SMALL = 20, 10_000
FAMILIES = "River", "trueskill", "Glicko-2", "Elo"


class Score(NamedTuple):
    errors: float
    loss: float
    setting: str = ""


def numbered(frame: pl.DataFrame, first: str, second: str) -> olframe.Ints:
    return np.unique(frame.select(first, second).to_numpy(), return_inverse=True)[1].reshape(-1, 2)


def football(data: Path) -> Results:
    frame = pl.read_csv(data / "matches/international_results.csv", null_values="NA", try_parse_dates=True)
    frame = frame.drop_nulls("home_score").sort("date", maintain_order=True)
    scores = frame.select("home_score", "away_score").to_numpy().astype(float)
    items, days = numbered(frame, "home_team", "away_team"), frame["date"].cast(pl.Float64).to_numpy()
    return Results(items, np.sign(np.subtract(*scores.T)), days, scores, frame["neutral"].to_numpy())


def llmfao(data: Path) -> Results:
    frame = pl.read_csv(data / "matches/llmfao_crowd-comparisons.csv")
    signs = frame["winner"].replace_strict({"left": 1.0, "right": -1.0, "tie": 0.0}).to_numpy()
    return Results(numbered(frame, "left", "right"), signs)


def winners_only(results: Results, seed: int, *, shuffle: bool = False) -> Results:
    """No draws and no scores, and the sides in a random order. No learner is told that it is random."""
    rng, kept = np.random.default_rng(seed), np.flatnonzero(results.signs)
    kept = rng.permutation(kept) if shuffle else kept
    swap = rng.random(len(kept)) < 0.5
    return Results(
        np.where(swap[:, None], results.items[kept, ::-1], results.items[kept]),
        np.where(swap, -1, 1) * results.signs[kept],
        times=None if results.times is None else results.times[kept],
        chances=None if results.chances is None else np.abs(swap - results.chances[kept]),
    )


def auto(results: Results) -> list[float]:
    model, leans, count = olframe.Predictor("gambling"), [], len(results.signs)
    times, scores, grounds = (
        [absent] * count if column is None else column.tolist()
        for column, absent in ((results.times, None), (results.scores, None), (results.neutral, False))
    )
    for (i, j, sign), when, score, neutral in zip(rows(results), times, scores, grounds, strict=True):
        leans.append(model.probability(i, j, time=when, neutral=bool(neutral)))
        model.learn(i, j, int(sign), scores=score, time=when, neutral=bool(neutral))  # type: ignore[arg-type]
    return (np.log(leans) - np.log1p(-np.array(leans))).tolist()


def judged(leans_of: Callable[[Results], list[float]], streams: Sequence[Results]) -> tuple[float, float]:
    """Errors and log loss on matches not drawn; in a simulation, their expectations."""
    figures = []
    for results in streams:
        decided = results.signs != 0
        truth = ((1 + results.signs) / 2 if results.chances is None else results.chances)[decided]
        leans = np.array(leans_of(results))[decided]
        figures.append((0.5 - np.sign(leans) * (truth - 0.5), np.logaddexp(0, leans) - truth * leans))
    errors, loss = np.concatenate(figures, axis=1).mean(axis=1)
    return errors, loss


def best_peers(streams: Sequence[Results], *, with_river: bool) -> dict[str, Score]:
    """Each family's fewest errors, with that setting, and its least log loss at any setting."""
    tried: dict[str, list[Score]] = {}
    for peer in peers(streams[0], with_river=with_river):
        errors, loss = judged(peer.leans, streams)
        score = Score(errors, loss if peer.gives_log_odds else np.inf, peer.setting)
        tried.setdefault(peer.family, []).append(score)
    return {name: min(all_)._replace(loss=min(s.loss for s in all_)) for name, all_ in tried.items()}


def compared(ours: tuple[float, float], theirs: dict[str, Score]) -> tuple[str, ...]:
    family = min(theirs, key=theirs.__getitem__)
    best, loss = theirs[family], min(score.loss for score in theirs.values())
    errors = f"{ours[0]:.2%}", f"{best.errors:.2%}", f"{ours[0] / best.errors:.3f}"
    return *errors, f"{ours[1]:.4f}", f"{loss:.4f}", f"{family}, {best.setting}"


HEADER = ["`auto`'s errors", "Best peer's", "Ratio", "`auto`'s log loss", "Best peer's", "Fewest errors"]


def real_files(data: Path) -> None:
    published, votes = football(data), llmfao(data)
    files = {
        "football": [winners_only(published, 0)],
        "llmfao": [winners_only(votes, seed, shuffle=True) for seed in range(SHUFFLES)],
        "football as published": [published],
    }
    ours = {name: judged(auto, streams) for name, streams in files.items()}
    theirs = {name: best_peers(streams, with_river=True) for name, streams in files.items()}
    print_table(["File", *HEADER], ((name, *compared(ours[name], theirs[name])) for name in files))
    print_table(
        ["File", *FAMILIES],
        ((name, *(f"{theirs[name][family].errors:.2%}" for family in FAMILIES)) for name in files),
    )
    logs = np.log([ours[name][0] / min(theirs[name].values()).errors for name in files])
    errors, loss = ours["football as published"]
    print_table(
        ["Figure", "`auto`", "Target"],
        [
            ("Geometric mean of the ratio, football and llmfao", f"{np.exp(logs[:2].mean()):.3f}", "0.97"),
            ("The same, with football as published", f"{np.exp(logs.mean()):.3f}", "0.97"),
            ("Football as published: errors", f"{errors:.2%}", "23.7%"),
            ("Football as published: log loss", f"{loss:.4f}", "0.485"),
        ],
    )
    less = {
        "times": published._replace(times=None),
        "scores": published._replace(scores=None),
        "times, scores and grounds": Results(published.items, published.signs),
    }
    print_table(
        ["Football as published, without", "Errors", "Log loss"],
        ((name, *"{:.2%} {:.4f}".format(*judged(auto, [results])).split()) for name, results in less.items()),
    )


def simulations() -> Iterator[tuple[str, ...]]:
    for name, league in LEAGUES.items():
        seasons = [league(np.random.default_rng(100))]
        if len(seasons[0].signs) < SMALL // 10:
            seasons = [league(np.random.default_rng(100 + seed)) for seed in range(SHUFFLES)]
        views = {name: [winners_only(results, seed) for seed, results in enumerate(seasons)]}
        if seasons[0].scores is not None or not seasons[0].signs.all():
            views[f"{name}, as played"] = seasons
        for title, streams in views.items():
            yield title, *compared(judged(auto, streams), best_peers(streams, with_river=False))


def speeds() -> Iterator[tuple[str, ...]]:
    rng = np.random.default_rng(0)
    for count in (20_000, 200_000, 2_000_000):
        n = count // 10
        (first, second), signs = random_pairs(rng, n, count), rng.choice([-1, 1], count)
        frame, model = pl.DataFrame({"a": first, "b": second, "sign": signs}), olframe.Predictor("gambling")
        start = time.perf_counter()
        model.learn_many(frame)
        yield f"{count:,}", f"{n:,}", f"{(time.perf_counter() - start) / count * 1e6:.1f} µs"


if __name__ == "__main__":
    real_files(data_directory(__doc__))
    print_table(["Simulation", *HEADER], simulations())
    print_table(["Rows", "Items", "`learn_many`, a row"], speeds())
