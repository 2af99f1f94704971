"""Clusters beside union-find on planted groups, and reputation on Bitcoin Alpha."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import rankdata

import olframe
from benchmarks.common import data_directory, print_table
from benchmarks.partitions import Design, frame_of, labels_of, pairwise_errors, planted, settled, union_find

NOISE, SEEDS = 0.05, range(100, 103)
DESIGNS = {
    "500 in 8, at random": Design(500, 8, 10_000),
    "2,000 in 20, at random": Design(2000, 20, 100_000),
    "5,000 in 250, 40% within": Design(5000, 250, 30_000, 0.4),
    "5,000 in 500 of unequal sizes, 40% within": Design(5000, 500, 25_000, 0.4, skew=0.8),
    "6,000 in 1,500, among lookalikes": Design(6000, 1500, 30_000, block=3),
    "6,000 in 1,500, 40% within": Design(6000, 1500, 18_000, 0.4),
    "6,000 in 2,000, 50% within": Design(6000, 2000, 6000, 0.5),
}
LARGE = [Design(2000, 20, 10**6), Design(100_000, 10_000, 10**6, 0.5), Design(500_000, 150_000, 10**6, 0.4)]


def taught(pairs: Any, signs: Any) -> olframe.Predictor:
    model = olframe.Predictor("clusters")
    model.learn_many(frame_of(pairs, signs))
    return model


def accuracy() -> Iterator[list[str]]:
    for name, design in DESIGNS.items():
        n, totals = design.items, np.zeros(6)
        for seed in SEEDS:
            _, pairs, signs = planted(design, 0.0, seed)
            model, (asked, answers) = taught(pairs, signs), settled(n, pairs, signs, seed)
            wrong = pairwise_errors(labels_of(model.clusters(), n), union_find(n, pairs, signs))
            wrong += np.count_nonzero([model.probability(*pair) > 0.5 for pair in asked.tolist()] != answers)
            truth, pairs, signs = planted(design, NOISE, seed)
            model, is_right = taught(pairs, signs), truth[pairs[:, 0]] == truth[pairs[:, 1]]
            found = (
                labels_of(model.clusters(), n),
                *(union_find(n, pairs, s) for s in (signs, signs * is_right)),
            )
            told = np.mean([model.probability(*pair) > 0.5 for pair in pairs[signs > 0].tolist()])
            totals += [wrong, *(pairwise_errors(each, truth) for each in (*found, np.arange(n))), told]
        wrong, ours, theirs, oracle, alone, told = totals / len(SEEDS)
        counts = (f"{count:,.0f}" for count in (design.judgements, wrong, ours, theirs))
        yield [name, *counts, f"{ours / theirs:.2g}", f"{oracle:,.0f}", f"{alone:,.0f}", f"{told:.0%}"]


def speed() -> Iterator[list[str]]:
    for design in LARGE:
        truth, pairs, signs = planted(design, NOISE, SEEDS[0])
        start = time.process_time()
        clusters = (model := taught(pairs, signs)).clusters()
        learned = time.process_time()
        model.backtest()
        seconds = f"{learned - start:.1f} s", f"{time.process_time() - learned:.0f} s"
        found = labels_of(clusters, design.items), union_find(design.items, pairs, signs)
        errors = (f"{pairwise_errors(each, truth):,}" for each in found)
        yield [f"{design.items:,} in {design.groups:,}", *seconds, *errors]


def trust(path: Path) -> Iterator[list[str]]:
    ratings = pl.read_csv(path, has_header=False, new_columns=["source", "target", "rating", "time"])
    worst = ratings.group_by("target").agg(pl.sum("rating")).sort("rating", "target")["target"][:10]
    earlier, later = np.array_split(
        np.argsort(ratings["time"].to_numpy(), kind="stable"), [len(ratings) * 4 // 5]
    )
    for name, rating in (("ratings", pl.col("rating")), ("their signs alone", pl.col("rating").sign())):
        whole, past, given = (
            olframe.Predictor("max-cut"),
            olframe.Predictor("max-cut"),
            ratings.with_columns(rating),
        )
        whole.learn_many(given, time="time")
        past.learn_many(given[earlier], time="time")
        chances, known = whole.reputation(), past.reputation()
        ranks = dict(zip(chances, rankdata(list(chances.values()), "max") / len(chances), strict=True))
        coming = ratings[later].filter(pl.col("target").is_in(list(known)))
        is_trust = (coming["rating"] > 0).to_numpy()
        above = (
            rankdata([known[name] for name in coming["target"]])[is_trust].mean() - (is_trust.sum() + 1) / 2
        )
        yield [name, f"{max(ranks[name] for name in worst):.1%}", f"{above / (~is_trust).sum():.3f}"]


if __name__ == "__main__":
    data = data_directory(__doc__)
    header = ["Items in groups", "Judgements", "No noise: wrong", "olframe", "Union-find", "Ratio"]
    print_table([*header, "Oracle", "Every item alone", '"Same" over 50%'], accuracy())
    print_table(["Items in groups", "Learn and `clusters()`", "Backtest", "Errors", "Union-find's"], speed())
    header = ["From", "The ten worst totals are in the lowest", "AUC on later ratings"]
    print_table(header, trust(data / "signed" / "soc-sign-bitcoinalpha.csv.gz"))
