"""One bank of problems for every solver: the conditions for an optimum, and agreement."""

import itertools

import numpy as np
import pytest

import olframe
from ftrl.reference import Paper, transcript
from olframe import Game
from olframe_logdet.ftrl import LogDet, VonNeumann
from olframe_logdet.ftrl.methods import Method

REGULARISERS = {"logdet": LogDet(), "von-neumann": VonNeumann()}
LEARNERS = {"logdet": "logdet-ftrl", "von-neumann": "mmw"}


def noise(game, count, seed=0):
    rng = np.random.default_rng(seed)
    return [(tuple(rng.permutation(game.n)[:2]), rng.uniform(-1, 1, game.shape)) for _ in range(count)]


def every_pair(game, payoff):
    return [(pair, np.array(payoff, float)) for pair in itertools.combinations(range(game.n), 2)]


CUT, THREE = Game.max_cut(6), Game.local(3, 3)
BANK = {  # the game, the step, and the rounds so far
    "no rounds": (THREE, 1, []),
    "two items": (Game.max_cut(2), 0.3, [((1, 0), np.array([-1.0, 1.0]))]),
    "weak noise": (CUT, 0.01, noise(CUT, 20)),
    "strong noise": (CUT, 3, noise(CUT, 40)),
    "one side, of rank one": (Game.max_cut(4), 2, every_pair(Game.max_cut(4), [1, -1])),
    "frustration, with equal eigenvalues": (CUT, 2, every_pair(CUT, [-1, 1])),
    "two labels": (Game.local(5, 2), 1, noise(Game.local(5, 2), 30)),
    "three labels": (THREE, 0.5, noise(THREE, 20)),
    "three labels, most entries zero": (THREE, 5, noise(THREE, 20)),
    "colouring a clique": (Game.local(4, 3), 2, every_pair(Game.local(4, 3), -np.eye(3))),
    "four labels": (Game.local(2, 4), 2, noise(Game.local(2, 4), 5)),
    "an item left out": (Game.local(3, 3, rounds=1), 2, [((0, 1), np.diag([1.0, 0, -1]))]),
    "clusters": (Game.clusters(4, 3), 4, noise(Game.clusters(4, 3), 20)),
}


@pytest.mark.parametrize("regulariser", REGULARISERS)
@pytest.mark.parametrize("problem", BANK)
def test_the_answer_is_optimal_and_is_the_papers(problem, regulariser, solver, ran):
    (game, eta, rounds), phi = BANK[problem], REGULARISERS[regulariser]
    method = Method(game, phi, solver, 1e-5, None)
    running = method.start(method.most_held)
    feasible = running.feasible
    W, L = np.zeros((feasible.size,) * 2), feasible.lift
    for (i, j), payoff in rounds:
        feasible.add(W, eta, i, j, payoff, np.zeros(game.shape))
    Y, N = running.solve(W), running.multipliers()
    assert ran == {running.name} == {solver}

    # Y is in the cone and in the polyhedron.
    Z = L.T @ Y @ L
    z = np.linalg.eigvalsh(Z)
    np.testing.assert_allclose(L @ Z @ L.T, Y, atol=1e-9)
    assert z.min() >= -1e-4
    rows, columns, starts, totals, low, high = feasible.polyhedron
    simplices, intervals = np.split(Y[rows, columns], starts[-1:])
    np.testing.assert_allclose(np.add.reduceat(simplices, starts[:-1]), totals, atol=1e-4)
    assert simplices.min() >= -1e-4
    assert np.all((low - 1e-4 <= intervals) & (intervals <= high + 1e-4))

    # Z maximises the Lagrangian over the cone, and the multipliers press only where Y is at a limit.
    w, U = np.linalg.eigh(Z + L.T @ (W + N) @ L)
    np.testing.assert_allclose((U * phi.maximiser(w, 1.0)) @ U.T, Z, atol=1e-3)
    assert np.vdot(-N, Y) == pytest.approx(feasible.polyhedron.support(-N), abs=2e-3)
    assert np.vdot(W, Y) + phi.value(np.maximum(z, 0)).sum() == pytest.approx(running.ceiling(W), abs=2e-3)

    paper = Paper(game, regulariser)
    A, _ = paper.solve(eta, [(items, None, payoff) for items, payoff in rounds])
    for i, j in itertools.permutations(range(feasible.held), 2):
        np.testing.assert_allclose(feasible.block(Y, i, j), paper.prediction(A, (i, j)), atol=5e-4)


@pytest.mark.parametrize("regulariser", REGULARISERS)
@pytest.mark.parametrize("horizon", ["known", "hidden"])
@pytest.mark.parametrize("game", ["n=5", "game=local,n=3,k=3", "game=gambling,n=2"])
def test_a_learner_plays_the_papers_answers_on_the_solver_that_it_names(
    game, horizon, regulariser, solver, ran
):
    spec = f"{LEARNERS[regulariser]}:solver={solver}"
    learner, game, rounds = transcript(spec, f"adaptive-max-cut:{game},rounds=12", horizon)
    assert learner.certificate() <= learner.bound()
    assert ran == {learner.details()["solver"]} == {solver}
    paper, (items, prediction, _) = Paper(game, regulariser), rounds[-1]
    A, _ = paper.solve(learner.details()["eta"], rounds[:-1])
    np.testing.assert_allclose(prediction, paper.prediction(A, items), atol=1e-3)


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_regret_is_within_the_certificate_and_that_within_the_bound(learner, solver, ran):
    match = olframe.play(f"{learner}:solver={solver}", "adaptive-max-cut:n=3,rounds=60")
    assert ran == {match.details["solver"]} == {solver}
    assert match.regret.upper <= match.certificate <= match.bound
    assert match.certificate < 2 * 60
