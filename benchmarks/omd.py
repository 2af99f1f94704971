"""logdet-omd and lifted: time against SCS and against the machine, memory, guarantees and real files."""

import itertools
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import olframe
from benchmarks.baseline import Round, play, record, scs_seconds
from benchmarks.common import data_directory, fastest, matmul_rate, print_table
from olframe_logdet.ftrl.sets import Marginals


def holding_every_item(game: olframe.Game, rounds: list[Round]) -> Any:
    """logdet-omd with its kernels loaded and its matrix at full size."""
    learner = olframe.make_learner("logdet-omd", game)
    play(learner, [((item, item + 1), rounds[0][1]) for item in range(game.n - 1)])
    return learner


def per_round(spec: str) -> float:
    game, rounds = record("uniform", spec)
    learner = holding_every_item(game, rounds)
    return min(play(learner, rounds) for _ in range(3))


def per_row(spec: str) -> float:
    game, rounds = record("uniform", spec)
    learner = holding_every_item(game, rounds)
    items, payoffs = (np.array(column) for column in zip(*rounds, strict=True))
    return fastest(lambda: learner.play_rows(items, payoffs)) / len(rounds)


def against_scs() -> Iterator[tuple[str, ...]]:
    for title, nature, length, target in (
        ("max-cut, n = 32", "planted:n=32", 3200, 50_000),
        ("local, n = 16, k = 3", "planted:game=local,n=16,k=3", 1600, 4_000),
    ):
        spec = f"{nature},rounds={length}"
        game, rounds = record("uniform", spec)
        baseline = scs_seconds(Marginals(game.n, game.k, game.n), game, rounds)
        for way, measure in (("`predict`, `update`", per_round), ("`play_rows`", per_row)):
            ours = measure(spec)
            figures = f"{ours * 1e6:.2f} µs", f"{baseline * 1e3:.0f} ms", f"{baseline / ours:,.0f}×"
            yield title, way, *figures, f"{target:,}×"


def against_the_machine() -> Iterator[tuple[str, ...]]:
    rate = matmul_rate()
    for title, nature, flops, target in (
        ("max-cut, n = 20: 4n²", "n=20,rounds=8192", 4 * 20**2, ""),
        ("max-cut, n = 200: 4n²", "n=200,rounds=8192", 4 * 200**2, ""),
        ("max-cut, n = 2,000: 4n²", "n=2000,rounds=2048", 4 * 2000**2, "0.8×"),
        ("local, n = 500, k = 4: 4n²k³", "game=local,n=500,k=4,rounds=512", 4 * 500**2 * 4**3, "2×"),
    ):
        ours, limit = per_round(f"planted:{nature}"), flops / rate
        yield title, f"{ours * 1e6:,.1f} µs", f"{limit * 1e6:,.1f} µs", f"{ours / limit:.2f}×", target


def memory() -> Iterator[tuple[str, ...]]:
    for game, seen, entry_bytes in (
        (olframe.Game.max_cut(10**6, rounds=5000), 2000, 8),
        (olframe.Game.max_cut(10_000), 2000, 8),
        (olframe.Game.gambling(10_000), 1000, 16),
        (olframe.Game.local(2000, 4), 500, 8 * 4**2),
    ):
        payoff = np.random.default_rng(0).uniform(-1, 1, game.shape)
        rounds: list[Round] = [((item, item + 1), payoff) for item in range(seen - 1)]
        play(olframe.make_learner("logdet-omd", game), rounds[:4])
        tracemalloc.start()
        play(olframe.make_learner("logdet-omd", game), rounds)
        peak, matrix = tracemalloc.get_traced_memory()[1], entry_bytes * seen**2
        tracemalloc.stop()
        title = f"{game.kind}, {seen:,} of {game.n:,} items, {'known' if game.rounds else 'hidden'} horizon"
        yield title, f"{peak / 1e6:.1f} MB", f"{matrix / 1e6:.1f} MB", f"{peak / matrix:.2f}×", "1.25×"


def guarantees() -> Iterator[tuple[str, ...]]:
    """The worst case over four Natures and both horizons, on games small enough to enumerate."""
    for learner, game in (
        ("logdet-omd", "game=max-cut,n=12"),
        ("logdet-omd", "game=clusters,n=8,k=3"),
        ("logdet-omd", "game=local,n=8,k=3"),
        ("logdet-omd", "game=gambling,n=8"),
        ("lifted", "game=local,n=6,r=3"),
    ):
        ratios = []
        natures = "random", "planted", "lure", "adaptive-max-cut"
        horizons: tuple[Any, ...] = "known", "hidden"
        for nature, horizon in itertools.product(natures, horizons):
            match: Any = olframe.play(learner, f"{nature}:{game},rounds=2000", horizon=horizon)
            ratios.append((match.regret.upper / match.certificate, match.certificate / match.bound))
        yield f"`{learner}`", f"`{game}`", *(f"{ratio:.2f}" for ratio in np.max(ratios, axis=0)), "1"


def refusals() -> Iterator[tuple[str, ...]]:
    for learner, game in (
        ("logdet-omd", olframe.Game.max_cut(10**7)),
        ("lifted", olframe.Game.local(1000, 2, r=5)),
    ):
        start = time.perf_counter()
        try:
            olframe.make_learner(learner, game)
        except olframe.TooLarge as error:
            yield f"`{learner}`", f"{(time.perf_counter() - start) * 1e3:.1f} ms", str(error)


def bitcoin_alpha(data: Path) -> Any:
    return olframe.replay(data / "signed/soc-sign-bitcoinalpha.csv.gz", "max-cut", time=4, in_order=True)


def answers(data: Path) -> Iterator[tuple[str, ...]]:
    errors = olframe.play("logdet-omd", bitcoin_alpha(data), checkpoints=1).details["likelier_error_rate"]
    yield "Bitcoin Alpha: errors of the likelier outcome", f"{errors:.1%}", "11.5%"
    match: Any = olframe.play("lifted", olframe.replay(data / "cnf/uf20-01.cnf", "sat"))
    satisfied = (match.best.lower + match.rounds) / 2
    yield "uf20-01: clauses that the best labeling satisfies", f"{satisfied:.0f}", "91"


def matches(data: Path) -> Iterator[tuple[str, ...]]:
    for title, learner, nature, target in (
        (
            "Gambling, 300 teams, 50,000 rounds",
            "logdet-omd",
            "planted:game=gambling,n=300,rounds=50000",
            "20 s",
        ),
        ("Bitcoin Alpha", "logdet-omd", bitcoin_alpha(data), "60 s"),
        ("uf50-01", "lifted", olframe.replay(data / "cnf/uf50-01.cnf", "sat"), "10 s"),
        ("r = 3, 250 items, 1,065 rounds", "lifted", "planted:game=local,n=250,r=3,rounds=1065", ""),
        ("r = 5, 50 items, 500 rounds", "lifted", "planted:game=local,n=50,r=5,rounds=500", ""),
    ):
        start = time.perf_counter()
        match = olframe.play(learner, nature)
        whole = time.perf_counter() - start
        yield (
            title,
            f"`{learner}`",
            f"{match.error_rate:.1%}",
            f"{match.seconds:.2f} s",
            f"{whole:.1f} s",
            target,
        )


if __name__ == "__main__":
    folder = data_directory(__doc__)
    with olframe.one_blas_thread():
        print_table(["Game", "Calls", "`logdet-omd`", "SCS", "Faster by", "Target"], against_scs())
        print_table(["Game and flops", "A round", "Those flops", "Ratio", "Target"], against_the_machine())
        print_table(["Game", "Peak memory", "One matrix", "Ratio", "Target"], memory())
        print_table(
            ["Match", "Learner", "Expected errors", "Learner's time", "Whole match", "Target"],
            matches(folder),
        )
        print_table(["Question", "Answer", "Expected"], answers(folder))
        print_table(["Learner", "Game", "Regret/certificate", "Certificate/bound", "Limit"], guarantees())
        print_table(["Learner", "Refused in", "Message"], refusals())
