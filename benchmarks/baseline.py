"""The baseline of the log-det learners: the reduced cvxpy model in SCS, on recorded rounds."""

import time
from typing import Any

import cvxpy
import numpy as np

import olframe
from benchmarks.common import fastest
from olframe_logdet.ftrl import LogDet, Regulariser
from olframe_logdet.ftrl.sets import FeasibleSet, Marginals

Round = tuple[olframe.Items, olframe.Floats]


class Model:
    """Algorithm 1 as a plain cvxpy problem with one parameter, without the learner's checks."""

    def __init__(self, feasible: FeasibleSet, regulariser: Regulariser, eta: float) -> None:
        self.feasible, self.eta, self.gains = feasible, eta, np.zeros((feasible.size,) * 2)
        shape = (feasible.side,) * 2
        self.reduced, self.parameter = cvxpy.Variable(shape, PSD=True), cvxpy.Parameter(shape)
        objective = cvxpy.sum(cvxpy.multiply(self.parameter, self.reduced))
        objective += regulariser.expression(self.reduced)
        self.problem = cvxpy.Problem(cvxpy.Maximize(objective), feasible.constraints(self.reduced))

    def add(self, rounds: list[Round]) -> None:
        for (i, j), payoff in rounds:
            if payoff.ndim == 1 and isinstance(self.feasible, Marginals):
                payoff = np.array([payoff, payoff[::-1]])
            self.feasible.add(self.gains, self.eta, i, j, payoff, payoff)

    def solve(self, **options: Any) -> olframe.Floats:
        lift = self.feasible.lift
        self.parameter.value = lift.T @ self.gains @ lift
        self.problem.solve(warm_start=True, **options)
        return lift @ np.asarray(self.reduced.value) @ lift.T


def record(learner: str, nature: str, stop: int | None = None) -> tuple[olframe.Game, list[Round]]:
    """The rounds of a match, up to ``stop``."""
    opponent = olframe.make_nature(nature)
    player, rounds = olframe.make_learner(learner, opponent.game), []
    for _ in range(stop or opponent.game.rounds or 0):
        items = opponent.present()
        rounds.append((items, np.array(opponent.reveal(items, player.predict(items)))))
        player.update(*rounds[-1])
    return opponent.game, rounds


def play(player: Any, rounds: list[Round]) -> float:
    """The seconds that a round takes."""
    start = time.perf_counter()
    for items, payoff in rounds:
        player.predict(items)
        player.update(items, payoff)
    return (time.perf_counter() - start) / len(rounds)


def scs_seconds(feasible: FeasibleSet, game: olframe.Game, rounds: list[Round]) -> float:
    """The mean time of a warm solve, over three rounds in the middle of each quarter of the match."""
    model, done, times = Model(feasible, LogDet(), LogDet().steps(game, None).at(1)), 0, []
    for eighth in (1, 3, 5, 7):
        start = len(rounds) * eighth // 8
        model.add(rounds[done:start])
        model.solve(solver="SCS")
        for done in range(start + 1, start + 4):
            model.add(rounds[done - 1 : done])
            times.append(fastest(lambda: model.solve(solver="SCS"), repeats=1))
    return float(np.mean(times))
