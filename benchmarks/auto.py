"""The regret, speed and scale of auto. ``--rows 10000000`` runs the largest file, which takes minutes."""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import polars as pl
from river import reco

import olframe
from benchmarks.common import print_table, random_pairs
from benchmarks.histories import as_played, real

NATURES = {"random": 1.5, "planted": 0.25, "lure": 1.5, "adaptive-max-cut": 1.5}
PAYOFFS = {1: np.array([1.0, -1.0]), -1: np.array([-1.0, 1.0])}


class Stream(NamedTuple):
    n: int
    rows: list[tuple[int, int, int]]


def regrets() -> Iterator[list[object]]:
    for nature, target in NATURES.items():
        spec, unit = f"{nature}:n=256,rounds=25600", math.sqrt(256 * 25_600)
        known = [olframe.play("auto", spec, repeat=repeat, checkpoints=1) for repeat in range(3)]
        hidden = olframe.play("auto", spec, horizon="hidden", checkpoints=1)
        base = olframe.play("logdet-omd", spec, checkpoints=1)
        brackets = [cast(olframe.Bracket, match.regret) for match in (*known, hidden, base)]
        shown = [max(brackets[:3], key=lambda regret: regret.upper), *brackets[3:]]
        cells = [f"{regret.lower / unit:.2f} to {regret.upper / unit:.2f}" for regret in shown]
        yield [nature, target, *cells, f"{(known[0].bound or math.inf) / unit:.2f}"]


def ways(stream: Stream) -> dict[str, Callable[[], object]]:
    frame = pl.DataFrame(stream.rows, schema=["first", "second", "sign"], orient="row")

    def river() -> None:
        model = reco.BiasedMF(seed=0)
        for first, second, sign in stream.rows:
            model.predict_one(first, second)
            model.learn_one(first, second, sign)

    def learner() -> None:
        model = olframe.make_learner("auto", olframe.Game.max_cut(stream.n, len(stream.rows)))
        for first, second, sign in stream.rows:
            model.predict((first, second))
            model.update((first, second), PAYOFFS[sign])

    def predictor() -> None:
        model = olframe.Predictor("max-cut")
        for first, second, sign in stream.rows:
            model.probability(first, second)
            model.learn(first, second, sign)

    def many() -> None:
        olframe.Predictor("max-cut").learn_many(frame)

    return {
        "River BiasedMF": river,
        "predict, update": learner,
        "probability, learn": predictor,
        "learn_many": many,
    }


def speeds(name: str, stream: Stream, repeats: int) -> list[str]:
    """Each way's least processor time, taken in turns so that all meet the same load."""
    runs = ways(stream)
    least = dict.fromkeys(runs, math.inf)
    for _ in range(repeats):
        for way, run in runs.items():
            start = time.process_time()
            run()
            least[way] = min(least[way], 1e6 * (time.process_time() - start) / len(stream.rows))
    peer, *ours = least.values()
    return [name, f"{peer:.1f} µs", *(f"{own:.1f} µs ({peer / own:.1f}×)" for own in ours)]


def made_up(game: str, n: int, rows: int) -> pl.DataFrame:
    """Uniform pairs, answered by hidden sides or strengths with 10% noise."""
    rng = np.random.default_rng(0)
    hidden = rng.standard_normal(n)
    first, second = random_pairs(rng, n, rows)
    lean = hidden[first] * hidden[second] if game == "max-cut" else hidden[first] - hidden[second]
    signs = np.where((lean > 0) == (rng.random(rows) > 0.1), 1, -1)
    return pl.DataFrame({"first": first, "second": second, "outcome": signs})


def scale(game: str, rows: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        history = Path(folder) / "history.csv"
        names = [pl.format("player{}", side).alias(side) for side in ("first", "second")]
        made_up(game, rows // 10, rows).with_columns(names).write_csv(history)
        command = ["predict", str(history), "--game", game, "--out", f"{folder}/ranking.csv"]
        start = time.perf_counter()
        command += ["--model", f"{folder}/model"]
        child = subprocess.Popen([sys.executable, "-m", "olframe", *command], stderr=subprocess.PIPE)
        # On Linux the child's peak memory is never given as less than this process's.
        _, status, usage = os.wait4(child.pid, 0)
        seconds, size = time.perf_counter() - start, (Path(folder) / "model").stat().st_size
    if status:
        raise SystemExit(child.communicate()[1].decode())
    times = f"{seconds:.1f}", f"{usage.ru_utime + usage.ru_stime:.1f}"
    return [
        game,
        f"{rows:,}",
        f"{rows // 10:,}",
        *times,
        f"{usage.ru_maxrss / 1e6:.2f}",
        f"{size / 1e6:,.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--rows", type=int, default=10**6, help="rows of the largest made-up file")
    args = parser.parse_args()

    header = ["Regret/√(nT)", "target", "auto, worst of 3", "horizon hidden", "logdet-omd", "auto's bound"]
    print_table(header, regrets())

    bitcoin, _ = as_played(real(args.data, "max-cut", "Bitcoin Alpha")[0])
    signed = zip(*bitcoin.items.T.tolist(), bitcoin.signs.astype(int).tolist(), strict=True)
    inputs = {"Bitcoin Alpha": Stream(int(bitcoin.items.max()) + 1, list(signed))}
    for n, rows in ((100, 1_000), (1_000, 10_000), (10_000, 100_000), (100, 30_000)):
        inputs[f"{rows:,} rows, {n:,} items"] = Stream(n, made_up("max-cut", n, rows).rows())
    rounds = (speeds(name, stream, 3 if len(stream.rows) < 50_000 else 1) for name, stream in inputs.items())
    print_table(["A row of", *ways(inputs["Bitcoin Alpha"])], rounds)

    header = ["olframe predict", "rows", "items", "seconds", "processor seconds", "peak GB", "model MB"]
    sizes = (args.rows // 100, args.rows // 10, args.rows)
    print_table(header, (scale(game, rows) for game in ("max-cut", "gambling") for rows in sizes))


if __name__ == "__main__":
    main()
