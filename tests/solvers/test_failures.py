"""A solver that fails or is inaccurate raises an error that names it, and no stale answer is played."""

import cvxpy
import numpy as np
import pytest

import olframe
from olframe import Game
from olframe_logdet.ftrl import LogDet, newton, splitting

SOLVE, MAXIMISER = cvxpy.Problem.solve, LogDet.maximiser


def breaks_down(patch, solver):
    def fail(*args, **options):
        raise cvxpy.SolverError("no progress")

    if solver == "native":
        patch.setattr(LogDet, "maximiser", lambda self, w, rho: np.full_like(w, np.nan))
    else:
        patch.setattr(cvxpy.Problem, "solve", fail)


def runs_out_of_steps(patch, solver):
    if solver == "native":
        patch.setattr(newton, "TRACKING_STEPS", 0)
        patch.setattr(newton, "MAX_STEPS", 1)
        patch.setattr(splitting, "STEPS", 1)
        patch.setattr(splitting, "MAX_LINEARISATIONS", 1)
    else:
        limit = {"max_iters": 2} if solver == "scs" else {"max_iter": 2}
        patch.setattr(cvxpy.Problem, "solve", lambda self, **options: SOLVE(self, **options, **limit))


def gives_no_answer(patch, solver):
    if solver == "native":
        patch.setattr(LogDet, "maximiser", lambda self, w, rho: np.full_like(w, np.inf))
    else:
        patch.setattr(cvxpy.Problem, "solve", lambda self, **options: None)


def stands_still(patch, solver):
    """Its answer is feasible, and was optimal a round ago."""

    def one_round_late(self, **options):
        (gains,) = self.parameters()
        asked, gains.value = gains.value, gains.value * 5 / 6
        SOLVE(self, **options)
        gains.value = asked

    if solver == "native":
        patch.setattr(newton.kernels, "advance", lambda *args: np.inf)
        patch.setattr(newton.kernels, "settle", lambda *args: 1.0)
        patch.setattr(splitting.anderson, "iterate", lambda *args: (1.0, False, 0))
        patch.setattr(splitting, "MAX_LINEARISATIONS", 20)
        patch.setattr(newton, "MAX_STEPS", 20)
    else:
        patch.setattr(cvxpy.Problem, "solve", one_round_late)


@pytest.mark.parametrize("fault", [breaks_down, runs_out_of_steps, gives_no_answer, stands_still])
@pytest.mark.parametrize("game", [Game.max_cut(5), Game.local(4, 3)], ids=str)
def test_a_fault_is_named_and_play_goes_on_once_it_is_mended(game, fault, solver, monkeypatch):
    payoff = np.array([1.0, -1.0]) if game.kind == "max-cut" else np.diag([1.0, 1.0, -1.0])
    learner, healthy = (olframe.make_learner(f"logdet-ftrl:eta=0.08,solver={solver}", game) for _ in range(2))
    for player in (learner, healthy):
        for _ in range(6):
            player.update((0, 1), payoff)
    with monkeypatch.context() as patch:
        fault(patch, solver)
        for ask in (lambda: learner.predict((0, 1)), lambda: learner.predict((0, 1)), learner.certificate):
            with pytest.raises(olframe.SolverError, match=f"the solver {solver} failed after 6 rounds"):
                ask()
    np.testing.assert_allclose(learner.predict((0, 1)), healthy.predict((0, 1)), atol=1e-3)


def test_a_tournament_reports_the_failure(solver, monkeypatch):
    breaks_down(monkeypatch, solver)
    (match,) = olframe.tournament(
        [f"logdet-ftrl:solver={solver}"], ["random:n=4,rounds=9"], repeats=1, jobs=1
    )
    assert match.status == "failed"
    assert f"the solver {solver} failed" in match.error
