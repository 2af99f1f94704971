"""Errors and log loss of auto on signed networks, beside peers tuned in hindsight.

Predict, then learn, in time order. Rows with equal or no times are shuffled, files under 10,000 rows are
averaged over 20 shuffles, and a tied prediction counts as half an error.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
from river import linear_model, optim, reco

import olframe
from benchmarks.common import data_directory, print_table
from olframe.data.results_table import read_history

BITCOIN = "soc-sign-bitcoinalpha.csv.gz"
TIME_COLUMNS = {BITCOIN: 4, "cow.csv": 4}
RECORDED = {
    BITCOIN: 0.0398,
    "wikielections.csv": 0.1626,
    "cow.csv": 0.0209,
    "congress.csv": 0.1965,
    "highlandtribes.csv": 0.431,
}
"""The best peer's errors in an earlier run of this protocol, whose peers included Vowpal Wabbit."""
SHUFFLES, SMALL = 20, 10_000


class Stream(NamedTuple):
    n: int
    rows: list[tuple[int, int, int]]
    times: list[float | None]


Peer = Callable[[Stream], list[float]]
"""Gives the probability of a positive sign for each row, before it learns that row."""


def streams(folder: Path, name: str) -> list[Stream]:
    history = read_history(folder / "signed" / name, items=(1, 2), outcome=3, time=TIME_COLUMNS.get(name))
    signed = np.flatnonzero(history.outcomes)
    made = []
    for seed in range(SHUFFLES if len(signed) < SMALL else 1):
        order = np.random.default_rng(seed).permutation(signed)
        times: list[float | None] = [None] * len(order)
        if history.times is not None:
            order = order[np.argsort(history.times[order], kind="stable")]
            times = history.times[order].tolist()
        rows = zip(*history.items[order].T.tolist(), history.outcomes[order].tolist(), strict=True)
        made.append(Stream(len(history.names), list(rows), times))
    return made


def auto(stream: Stream, dated: bool = True) -> tuple[float, float]:
    """The errors are those of the guarded decision; the log loss is the forecast's."""
    model, errors, chances = olframe.Predictor("max-cut"), 0.0, []
    for (first, second, sign), time in zip(stream.rows, stream.times, strict=True):
        time = time if dated else None
        chances.append(model.probability(first, second, time=time))
        errors += model.decision(first, second, time=time)[int(sign > 0)]
        model.learn(first, second, sign, time=time)
    return errors / len(chances), score(stream, chances)[1]


def score(stream: Stream, chances: list[float]) -> tuple[float, float]:
    """The error rate and the log loss."""
    right = np.where(np.array(stream.rows)[:, 2] > 0, chances, 1 - np.array(chances))
    return float((1 - np.sign(right - 0.5)).mean() / 2), float(-np.log(right).mean())


def recommender(build: Callable[[], Any], stream: Stream) -> list[float]:
    model, ratings = build(), []
    for first, second, sign in stream.rows:
        ratings.append(model.predict_one(first, second))
        model.learn_one(first, second, sign)
    return np.clip((1 + np.nan_to_num(ratings)) / 2, 0.01, 0.99).tolist()


def logistic(rate: float, stream: Stream) -> list[float]:
    model, chances = linear_model.LogisticRegression(optim.SGD(rate), intercept_lr=0.01), []
    for first, second, sign in stream.rows:
        features = {first: 1.0, ~second: 1.0}
        chances.append(model.predict_proba_one(features)[True])
        model.learn_one(features, sign > 0)
    return chances


def item_means(prior: float, stream: Stream) -> list[float]:
    """Adds the log-odds of the signs that the first item has given and that the second has had."""
    counts: dict[int | None, list[float]] = defaultdict(lambda: [0.0, 0.0])
    chances = []
    for first, second, sign in stream.rows:
        overall = (counts[None][1] + 1) / (counts[None][0] + 2)
        odds = (1 - overall) / overall
        for seen, positive in (counts[first], counts[~second]):
            odds *= (positive + prior * overall) / (seen - positive + prior * (1 - overall))
        chances.append(odds / (1 + odds))
        for key in (None, first, ~second):
            counts[key][0] += 1
            counts[key][1] += sign > 0
    return chances


def last_sign(trust: float, stream: Stream) -> list[float]:
    last: dict[frozenset[int], int] = {}
    chances, balance = [], 0
    for seen, (first, second, sign) in enumerate(stream.rows):
        pair = frozenset((first, second))
        chances.append(0.5 + (last[pair] * (trust - 0.5) if pair in last else balance / (2 * seen + 4)))
        last[pair], balance = sign, balance + sign
    return chances


def peers(small: bool) -> Iterator[tuple[str, Peer]]:
    """Small files, which need larger steps, get a wider grid."""
    for rate in (0.05, 0.1, 0.2, 0.3):
        build = partial(reco.Baseline, optim.SGD(rate))
        yield f"River Baseline, lr {rate}", partial(recommender, build)
    for rate in (0.1, 0.2, 0.3, 0.5) if small else (0.1,):
        build = partial(reco.BiasedMF, 10, optim.SGD(rate), optim.SGD(rate), seed=0)
        yield f"River BiasedMF, lr {rate}", partial(recommender, build)
        build = partial(reco.FunkMF, 10, optim.SGD(rate), seed=0)
        yield f"River FunkMF, lr {rate}", partial(recommender, build)
    for rate in (0.2, 0.5, 1.0):
        yield f"River LogisticRegression, lr {rate}", partial(logistic, rate)
    for prior in (1.0, 2.0, 4.0, 8.0):
        yield f"per-item means, prior {prior:g}", partial(item_means, prior)
    for trust in (0.95, 0.98):
        yield f"the pair's last sign, trusted {trust:.0%}", partial(last_sign, trust)


def main() -> None:
    folder, ratios = data_directory(__doc__), []

    def row(name: str) -> list[str]:
        shuffles = streams(folder, name)
        with np.errstate(all="ignore"):  # a large step can diverge
            tried = {
                label: np.mean([score(stream, peer(stream)) for stream in shuffles], axis=0)
                for label, peer in peers(small=len(shuffles) > 1)
            }
        sharpest, calibrated = (min(tried, key=lambda label: tried[label][at]) for at in (0, 1))
        errors, loss = np.mean([auto(stream) for stream in shuffles], axis=0)
        undated = f"{auto(shuffles[0], dated=False)[0]:.2%}" if name in TIME_COLUMNS else ""
        best = min(tried[sharpest][0], RECORDED[name])
        ratios.append(errors / best)
        return [
            *(name, f"{errors:.2%}", undated, f"{tried[sharpest][0]:.2%} ({sharpest})"),
            *(f"{RECORDED[name]:.2%}", f"{ratios[-1]:.3f}"),
            *(f"{loss:.4f}", f"{tried[calibrated][1]:.4f} ({calibrated})"),
        ]

    errors = ["auto's errors", "not told the times", "best peer here", "best peer on record", "ratio"]
    print_table(["File", *errors, "auto's log loss", "best peer's"], map(row, RECORDED))
    print(f"Geometric mean of the ratios to the lower peer: {geometric_mean(ratios):.3f} (target 0.80)")


if __name__ == "__main__":
    main()
