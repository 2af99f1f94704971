"""auto on signed networks, untuned, beside peers that get the same columns and the same moments."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from river import linear_model, optim, reco
from scipy.special import logit

from benchmarks.common import data_directory, print_table
from benchmarks.histories import SIGNS, as_played, real
from benchmarks.leagues import Results
from benchmarks.raters import Peer, by_moments, river
from benchmarks.scoring import HEADER, compared


def recommender(results: Results, build: Callable[[], Any]) -> list[float]:
    """A rating r counts as the probability (1 + r)/2, kept within 0.01 and 0.99."""
    return logit(np.clip((1 + np.nan_to_num(river(results, build))) / 2, 0.01, 0.99)).tolist()


def logistic(results: Results, rate: float) -> list[float]:
    model = linear_model.LogisticRegression(optim.SGD(rate), intercept_lr=0.01)
    return by_moments(
        results,
        lambda _, i, j: logit(model.predict_proba_one({i: 1.0, ~j: 1.0})[True]),
        lambda _, i, j, sign: model.learn_one({i: 1.0, ~j: 1.0}, sign > 0),
    )


def item_means(results: Results, prior: float) -> list[float]:
    """Adds the log-odds of the signs that the first item has given and that the second has had."""
    counts: dict[int | None, list[float]] = defaultdict(lambda: [0.0, 0.0])

    def lean(row: int, i: int, j: int) -> float:
        overall = (counts[None][1] + 1) / (counts[None][0] + 2)
        odds = (1 - overall) / overall
        for seen, positive in (counts[i], counts[~j]):
            odds *= (positive + prior * overall) / (seen - positive + prior * (1 - overall))
        return math.log(odds)

    def learn(row: int, i: int, j: int, sign: float) -> None:
        for key in (None, i, ~j):
            counts[key][0] += 1
            counts[key][1] += sign > 0

    return by_moments(results, lean, learn)


def last_sign(results: Results, trust: float) -> list[float]:
    last: dict[frozenset[int], float] = {}
    counts = {1.0: 1, 0.0: 0, -1.0: 1}

    def lean(row: int, i: int, j: int) -> float:
        pair = frozenset((i, j))
        return (
            last[pair] * math.log(trust / (1 - trust)) if pair in last else math.log(counts[1] / counts[-1])
        )

    def learn(row: int, i: int, j: int, sign: float) -> None:
        last[frozenset((i, j))] = sign
        counts[sign] += 1

    return by_moments(results, lean, learn)


def peers(small: bool) -> Iterator[Peer]:
    """Small files, which need larger steps, get a wider grid."""
    builds = {
        f"Baseline, lr {rate}": partial(reco.Baseline, optim.SGD(rate)) for rate in (0.05, 0.1, 0.2, 0.3)
    }
    for rate in (0.1, 0.2, 0.3, 0.5) if small else (0.1,):
        builds[f"BiasedMF, lr {rate}"] = partial(reco.BiasedMF, 10, optim.SGD(rate), optim.SGD(rate), seed=0)
        builds[f"FunkMF, lr {rate}"] = partial(reco.FunkMF, 10, optim.SGD(rate), seed=0)
    for setting, build in builds.items():
        yield Peer("River", setting, partial(recommender, build=build))
    for rate in (0.2, 0.5, 1.0):
        yield Peer("River", f"LogisticRegression, lr {rate}", partial(logistic, rate=rate))
    for prior in (1.0, 2.0, 4.0, 8.0):
        yield Peer("per-item means", f"prior {prior:g}", partial(item_means, prior=prior))
    for trust in (0.95, 0.98):
        yield Peer("the pair's last sign", f"trusted {trust:.0%}", partial(last_sign, trust=trust))


def row(data: Path, name: str) -> list[str]:
    streams, ours = zip(*map(as_played, real(data, "max-cut", name)), strict=True)
    return [name, *compared(streams, ours, peers(small=len(streams) > 1))]


if __name__ == "__main__":
    print_table(["File", *HEADER], map(partial(row, data_directory(__doc__)), SIGNS))
