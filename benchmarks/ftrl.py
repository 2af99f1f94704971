"""logdet-ftrl and mmw: accuracy and time a round against cvxpy, and how the time grows with the game."""

import itertools
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import olframe
from benchmarks.baseline import Model, Round, play, record, scs_seconds
from benchmarks.common import fastest, print_table
from olframe_logdet.ftrl import LogDet, VonNeumann
from olframe_logdet.ftrl.methods import Method
from olframe_logdet.ftrl.sets import Correlations, Marginals

REGULARISERS = {"logdet-ftrl": LogDet(), "mmw": VonNeumann()}
TIGHT: dict[str, dict[str, Any]] = {
    "logdet-ftrl": {"solver": "SCS", "eps_abs": 1e-8, "eps_rel": 1e-8},
    "mmw": {"solver": "CLARABEL", "tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "max_threads": 1},
}


def native_seconds(learner: str, game: olframe.Game, rounds: list[Round]) -> float:
    return min(play(olframe.make_learner(learner, game), rounds) for _ in range(3))


def speed() -> Iterator[tuple[str, ...]]:
    for nature in (
        "planted:n=32,rounds=320",
        "planted:n=32,rounds=3200",
        "adaptive-max-cut:n=32,rounds=3200",
        "planted:game=local,n=16,k=3,rounds=320",
        "planted:game=local,n=16,k=3,rounds=1600",
        "adaptive-max-cut:game=local,n=16,k=3,rounds=1600",
    ):
        game, rounds = record("logdet-ftrl", nature)
        ours, mmw = (native_seconds(learner, game, rounds) for learner in REGULARISERS)
        baseline, special, target = scs_seconds(Marginals(game.n, game.k, game.n), game, rounds), "", "40×"
        if game.kind == "max-cut":
            special, target = (
                f"{scs_seconds(Correlations(game.n, 2, game.n), game, rounds) / ours:.0f}×",
                "500×",
            )
        figures = f"{ours * 1e6:,.0f} µs", f"{baseline * 1e3:.0f} ms", f"{baseline / ours:,.0f}×"
        yield f"`{nature}`", *figures, target, special, f"{mmw / ours:.2f}×"


def worst_error(learner: str, nature: str) -> float:
    """The greatest error in any probability of any pair, at four points of the match."""
    game, rounds = record(learner, nature)
    name = learner.partition(":")[0]
    player: Any = olframe.make_learner(learner, game)
    feasible = (Correlations if game.kind == "max-cut" else Marginals)(game.n, game.k, game.n)
    model, worst = Model(feasible, REGULARISERS[name], player.details()["eta"]), 0.0
    for start, stop in itertools.pairwise(len(rounds) * part // 16 for part in (0, 1, 4, 8, 16)):
        play(player, rounds[start:stop])
        model.add(rounds[start:stop])
        exact = model.solve(**TIGHT[name])
        for i, j in itertools.combinations(range(game.n), 2):
            worst = max(worst, np.abs(player.predict((i, j)) - feasible.block(exact, i, j)).max())
    return worst


def accuracy() -> Iterator[tuple[str, ...]]:
    for learners, game, target in (
        (("logdet-ftrl", "logdet-ftrl:eta=0.62"), "n=32,rounds=800", "1e-4"),
        (("logdet-ftrl", "logdet-ftrl:eta=0.62"), "game=local,n=8,k=2,rounds=200", "1e-3"),
        (("logdet-ftrl", "logdet-ftrl:eta=0.62"), "game=local,n=8,k=3,rounds=200", "1e-3"),
        (("logdet-ftrl", "logdet-ftrl:eta=0.62"), "game=local,n=6,k=4,rounds=200", "1e-3"),
        (("mmw", "mmw:eta=2"), "n=8,rounds=200", "1e-3"),
        (("mmw", "mmw:eta=2"), "game=local,n=4,k=3,rounds=100", "1e-3"),
        (("mmw", "mmw:eta=2"), "game=local,n=3,k=4,rounds=100", "1e-3"),
    ):
        for learner in learners:
            errors = (
                worst_error(learner, f"{name}:{game}") for name in ("planted", "lure", "adaptive-max-cut")
            )
            yield f"`{learner}`", f"`{game}`", *(f"{error:.0e}" for error in errors), target


def growth() -> Iterator[tuple[str, ...]]:
    """Rounds that follow 8n others, in a match of 50n."""
    for setting, n, timed in (
        *(("game=max-cut", n, 2000 // n) for n in (10, 32, 100, 256, 1000)),
        *(("game=local,k=3", n, 600 // n) for n in (5, 16, 50, 149)),
    ):
        game, rounds = record("uniform", f"planted:{setting},n={n},rounds={50 * n}", 8 * n + 2 * timed)
        seconds = []
        for regulariser in REGULARISERS.values():
            tracemalloc.start()
            method = Method(game, regulariser, "native", 1e-4, None)
            solver, eta = method.start(n), regulariser.steps(game, None).at(1)
            gains, times = np.zeros((solver.feasible.size,) * 2), []
            for t, ((i, j), payoff) in enumerate(rounds):
                solver.feasible.add(gains, eta, i, j, payoff, payoff)
                if t == 8 * n + 1:
                    peak = tracemalloc.get_traced_memory()[1]
                    tracemalloc.stop()
                if t >= 8 * n:
                    times.append(fastest(partial(solver.solve, gains), repeats=1))
            seconds.append(float(np.mean(times[timed:])))
        matrix = solver.feasible.lift.T @ gains @ solver.feasible.lift
        peer = fastest(partial(np.linalg.eigh, matrix))
        figures = (f"{value * 1e3:,.2f} ms" for value in (*seconds, peer))
        yield (
            f"`{setting},n={n}`",
            str(len(matrix)),
            *figures,
            f"{seconds[0] / peer:.1f}×",
            f"{peak / 1e6:.1f} MB",
        )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Solution may be inaccurate")
    with olframe.one_blas_thread():
        print_table(
            ["Nature", "`logdet-ftrl`", "SCS", "Faster by", "Target", "On the max-cut model", "`mmw`'s time"],
            speed(),
        )
        print_table(["Learner", "Game", "`planted`", "`lure`", "`adaptive-max-cut`", "Target"], accuracy())
        print_table(["Game", "Side", "`logdet-ftrl`", "`mmw`", "One `eigh`", "Ratio", "Memory"], growth())
