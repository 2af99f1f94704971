"""The comparator against published max-cut values, and its time on every game at three sizes."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import olframe
from benchmarks.common import data_directory, print_table

# The published cut, and the value of the semidefinite relaxation.
INSTANCES = {
    "g05_60.0": (536, 550.0454),
    "g05_60.1": (532, 543.1139),
    "pm1s_100.0": (127, 143.2334),
    "w01_100.0": (651, 740.8833),
    "G11": (564, 629.1648),
    "G14": (3064, 3191.5668),
}
GAMES = ("game=max-cut", "game=clusters,k=3", "game=local,k=3", "game=local,r=3", "game=gambling")


def timed(game: olframe.Game, totals: olframe.Totals) -> tuple[olframe.Best, str]:
    start = time.perf_counter()
    best = game.best(totals)
    return best, f"{time.perf_counter() - start:.2f}"


def published(folder: Path) -> Iterator[list[object]]:
    for name, (cut, relaxed) in INSTANCES.items():
        edges = np.loadtxt(folder / name, skiprows=1)
        pairs = edges[:, :2].astype(np.int64) - 1
        totals = olframe.Totals.of(pairs, np.outer(edges[:, 2], [0, 1]))
        best, seconds = timed(olframe.Game.max_cut(pairs.max() + 1), totals)
        yield [
            name,
            cut,
            f"{best.lower:.0f}",
            relaxed,
            f"{best.upper:.2f}",
            f"{best.upper / relaxed - 1:.4%}",
            seconds,
        ]


def stream(spec: str) -> tuple[olframe.Game, olframe.Totals]:
    nature = olframe.make_nature(spec)
    rounds = range(nature.game.rounds or 0)
    played = [(items := nature.present(), nature.reveal(items, np.empty(0))) for _ in rounds]
    return nature.game, olframe.Totals.of(*map(np.array, zip(*played, strict=True)))


def sizes() -> Iterator[list[object]]:
    for game in GAMES:
        stream_game, totals = stream(f"planted:{game},n=40,noise=0.3")
        stream_game.best(totals)  # compiles
        results = [timed(*stream(f"planted:{game},n={n},rounds={20 * n}")) for n in (100, 1000, 10_000)]
        yield [game, *(f"{seconds} s, {best.upper / best.lower - 1:.1%}" for best, seconds in results)]


if __name__ == "__main__":
    folder = data_directory(__doc__) / "maxcut"
    with olframe.one_blas_thread():
        print_table(["Planted, T = 20n: time, width", "n = 100", "n = 1,000", "n = 10,000"], sizes())
        print_table(
            ["Instance", "Published cut", "Lower", "SDP", "Upper", "Above SDP", "Seconds"], published(folder)
        )
