"""Every learner on every game that it plays, and every command, at three sizes, each ten times the last."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import olframe
from benchmarks.common import print_table, python_seconds, random_pairs
from olframe.players.registry import registry

SECONDS = 2.0
ROUNDS_PER_ITEM = 8
SIZES = {
    "game=max-cut": (10, 100, 1000),
    "game=clusters,k=3": (10, 100, 1000),
    "game=gambling": (10, 100, 1000),
    "game=local,k=3": (10, 100, 1000),
    "game=local,r=3": (10, 100, 1000),
    "game=bits": (100, 1000, 10_000),
    "graph=blocks": (100, 1000, 10_000),
}


def per_round(name: str, game: str, n: int) -> str:
    """The mean time of ``predict`` and ``update``. A star marks a match that was cut short."""
    rounds = n if SIZES[game][0] > 10 else ROUNDS_PER_ITEM * n
    nature = olframe.make_nature(f"planted:{game},n={n},rounds={rounds}", seed=1)
    try:
        learner = olframe.learner_factory(name)(nature.game, np.random.default_rng(1))
    except olframe.TooLarge:
        return "refused"
    spent, played = 0.0, 0
    while played < rounds and spent < SECONDS:
        items = nature.present()
        payoff = nature.reveal(items, np.empty(0))
        start = time.perf_counter()
        learner.predict(items)
        learner.update(items, payoff)
        spent, played = spent + time.perf_counter() - start, played + 1
    return f"{spent / played * 1e6:,.0f}" + "\\*" * (played < rounds)


def learners() -> Iterator[list[str]]:
    for name in sorted(registry().entries["learner"]):
        row = []
        for game, sizes in SIZES.items():
            try:
                per_round(name, game, sizes[0])  # compiles
                row.append(" / ".join(per_round(name, game, n) for n in sizes))
            except olframe.Unsupported:
                row.append("")
        if any(row):  # a bandit is timed in benchmarks.variants
            yield [f"`{name}`", *row]


def commands(folder: Path) -> Iterator[list[str]]:
    sizes, rng = (10**3, 10**4, 10**5), np.random.default_rng(1)
    for rows in sizes:
        first, second = random_pairs(rng, rows // 20, rows)
        wins = first - second + rng.normal(0, rows / 60, rows) > 0
        pl.DataFrame({"a": first, "b": second, "outcome": 2 * wins - 1}).write_csv(folder / f"{rows}.csv")

    def seconds(command: str) -> float:
        return python_seconds("-m", "olframe", *command.split(), repeats=1, cwd=folder)

    for command in (
        "tournament --learners logdet-omd --natures planted:n=100,rounds={}",
        "replay {}.csv --game gambling",
        "replay {}.csv --game max-cut",
        "predict {}.csv --game gambling --ranking",
        "predict {0}.csv --game max-cut --pairs {0}.csv --items a b --outcome outcome",
    ):
        seconds(command.format(sizes[0]))  # compiles
        yield [f"`{command.format('T')}`", *(f"{seconds(command.format(rows)):.1f} s" for rows in sizes)]


if __name__ == "__main__":
    with olframe.one_blas_thread():
        print_table(["µs a round", *(f"`{game}`" for game in SIZES)], learners())
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Command", "T = 1,000", "10,000", "100,000"], commands(Path(scratch)))
