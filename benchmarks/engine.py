"""The referee's own cost, start-up times, and the strength of the adaptive Nature."""

import os
import tempfile
from collections.abc import Iterator

import numpy as np

import olframe
from benchmarks.common import fastest, print_table, python_seconds

ROUNDS = 200_000


class Idle:
    """Both players at once, doing as little as the rules allow."""

    def __init__(self, game: olframe.Game) -> None:
        self.game, self.items = game, tuple(range(game.r))
        self.table = np.full(game.shape, 1 / np.prod(game.shape))

    def present(self) -> olframe.Items:
        return self.items

    def reveal(self, items: olframe.Items, prediction: olframe.Floats) -> olframe.Floats:
        return self.table

    def predict(self, items: olframe.Items) -> olframe.Floats:
        return self.table

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        pass

    def update_bandit(self, items: olframe.Items, outcome: int, payoff: float) -> None:
        pass


def command(*argv: str, repeats: int = 5, **environment: str) -> str:
    return f"{python_seconds(*argv, repeats=repeats, env=os.environ | environment):.2f} s"


def figures() -> Iterator[tuple[str, str]]:
    for game in (olframe.Game.max_cut(100, ROUNDS), olframe.Game.local(100, 2, 3, ROUNDS)):
        seconds = fastest(lambda game=game: olframe.play(Idle(game), Idle(game)))  # type: ignore[misc]
        yield (
            f"The engine, {game.kind}, r = {game.r}, checks included",
            f"{seconds / ROUNDS * 1e6:.1f} µs a round",
        )
    game = olframe.Game.max_cut(100, ROUNDS)
    for label, seconds in (
        ("with a trace", fastest(lambda: olframe.play(Idle(game), Idle(game), trace=True))),
        ("under bandit feedback", fastest(lambda: olframe.play(Idle(game), Idle(game), feedback="bandit"))),
    ):
        yield f"The engine, max-cut, {label}", f"{seconds / ROUNDS * 1e6:.1f} µs a round"
    yield "`import olframe`", command("-c", "import olframe")
    yield "`olframe --help`", command("-m", "olframe", "--help")
    with tempfile.TemporaryDirectory() as cache:
        for label in ("compiling", "compiled"):
            yield (
                f"The default tournament, {label}",
                command("-m", "olframe", "tournament", repeats=1, NUMBA_CACHE_DIR=cache),
            )
    for learner in ("per-query", "logdet-omd"):
        regret = olframe.play(learner, "adaptive-max-cut:n=128,rounds=12800", checkpoints=1).regret
        assert regret
        yield (
            f"Regret of `{learner}` against `adaptive-max-cut`, n = 128, T = 12,800",
            f"{regret.lower:,.0f} to {regret.upper:,.0f}",
        )


if __name__ == "__main__":
    print_table(["What", "Measured"], figures())
