"""The theorems, round by round and over whole matches."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import olframe
from ftrl.reference import Paper, transcript
from olframe import Game
from olframe_logdet.ftrl import LogDet, VonNeumann

GAMES = [
    *(f"n={n}" for n in (2, 3, 5, 9)),
    "game=gambling,n=3",
    "game=gambling,n=4",
    "game=clusters,n=5,k=2",
    "game=clusters,n=5,k=3",
    "game=local,n=2,k=3",
    "game=local,n=5,k=2",
    "game=local,n=4,k=4",
]


@pytest.mark.parametrize("learner", ["logdet-ftrl", "mmw"])
@pytest.mark.parametrize("nature", ["random", "planted", "lure", "adaptive-max-cut"])
@pytest.mark.parametrize("horizon", ["known", "hidden"])
@settings(max_examples=12)
@given(
    game=st.sampled_from(GAMES),
    rounds=st.integers(1, 300),
    eta=st.sampled_from(["none", "none", "none", 1e-12, 0.01, 0.6]),
    seed=st.integers(0, 1000),
)
def test_regret_is_within_the_certificate_and_that_within_the_bound(
    learner, nature, horizon, game, rounds, eta, seed
):
    spec = f"{nature}:{game},rounds={rounds}"
    match = olframe.play(f"{learner}:eta={eta}", spec, seed=seed, horizon=horizon, checkpoints=3)
    assert match.regret.exact
    for point in match.curve:
        assert point.regret.upper <= point.certificate + 1e-9
        assert point.certificate <= point.bound


def labeling_matrix(game, labels):
    """A labeling's Y: X in max-cut, else kA."""
    v = 2.0 * labels - 1 if game.kind == "max-cut" else math.sqrt(game.k) * np.eye(game.k)[labels].ravel()
    return np.outer(v, v)


def whole_matrix(learner, game):
    """The learner's Y, read from its predictions on every pair."""
    n, k = game.n, game.k
    if game.kind == "max-cut":
        return np.array(
            [[1 if i == j else learner.predict((i, j)) @ [1, -1] for j in range(n)] for i in range(n)]
        )
    marginals = [np.diag(learner.predict((i, (i + 1) % n)).sum(axis=1)) for i in range(n)]
    return k * np.block(
        [[marginals[i] if i == j else learner.predict((i, j)) for j in range(n)] for i in range(n)]
    )


@pytest.mark.parametrize("nature", ["adaptive-max-cut", "planted"])
@pytest.mark.parametrize("game", ["n=5", "game=local,n=4,k=2", "game=local,n=3,k=3"])
@pytest.mark.parametrize(
    ("name", "regulariser", "eta", "cost"),
    [
        ("logdet-ftrl", LogDet(), 0.05, 1.25 * 0.05 / (1 - 1.6 * 0.05)),
        ("logdet-ftrl", LogDet(), 0.5, 1.25 * 0.5 / (1 - 1.6 * 0.5)),
        ("mmw", VonNeumann(), 0.05, 0.05 * math.exp(0.025) / 4),
        ("mmw", VonNeumann(), 1.0, math.exp(0.5) / 4),
    ],
)
def test_each_round_raises_the_optimum_by_its_payoff_and_at_most_its_cost(
    name, regulariser, eta, cost, game, nature
):
    """The potential is the most that payoff + R/η can be. It also stays above every labeling's."""
    spec = f"{name}:eta={eta},tolerance=1e-8"
    _, game, rounds = transcript(spec, f"{nature}:{game},rounds=25")
    learner = olframe.make_learner(spec, game)
    every = np.array(list(itertools.product(range(game.k), repeat=game.n)))

    def regularised(matrix):
        return regulariser.value(np.maximum(np.linalg.eigvalsh(matrix), 0)).sum() / eta

    labelings = np.array([regularised(labeling_matrix(game, labels)) for labels in every])
    before = regularised(whole_matrix(learner, game))
    assert before - labelings.min() <= regulariser.steps(game, eta).range / eta + 1e-5
    for t, (items, prediction, payoff) in enumerate(rounds, 1):
        learner.update(items, payoff)
        earned = sum(np.vdot(learner.predict(pair), paid) for pair, _, paid in rounds[:t])
        after = earned + regularised(whole_matrix(learner, game))
        assert -1e-5 <= after - before - np.vdot(prediction, payoff) <= cost
        labelings += game.outcomes(every[:, items]).reshape(len(every), -1) @ payoff.ravel()
        assert labelings.max() <= after + 1e-5
        before = after


@pytest.mark.parametrize(("name", "regulariser"), [("logdet-ftrl", "logdet"), ("mmw", "von-neumann")])
def test_the_certificate_is_the_optimum_less_the_payoff(name, regulariser):
    learner, game, rounds = transcript(f"{name}:eta=0.2", "lure:game=local,n=4,k=3,rounds=200")
    _, optimum = Paper(game, regulariser).solve(0.2, rounds)
    at_a_labeling = math.log(1 + 12) if regulariser == "logdet" else -12 * math.log(12)
    earned = sum(np.vdot(prediction, payoff) for _, prediction, payoff in rounds)
    assert learner.certificate() == pytest.approx((optimum - at_a_labeling) / 0.2 - earned, abs=0.02)


@pytest.mark.parametrize(
    "game", [Game.max_cut(30, 900), Game.local(10, 3, rounds=900), Game.gambling(4, 900)], ids=str
)
def test_the_bounds_have_their_closed_forms(game):
    n, k = game.n, game.k
    a = n * (k - 1) * math.log(2)
    logdet = 2 * math.sqrt(a * 1.25 * 900) + 1.6 * a
    assert olframe.make_learner("logdet-ftrl", game).bound() == pytest.approx(logdet)
    a = n * math.log(n) if game.kind == "max-cut" else n * k * math.log(n * k) - n * math.log(n)
    etas = np.array([1 / (0.25 + math.sqrt(900 / (4 * a))), *np.geomspace(0.01, 3, 500)])
    bounds = a / etas + etas * np.exp(etas / 2) * 900 / 4
    assert olframe.make_learner("mmw", game).bound() == pytest.approx(bounds[0])
    assert bounds[0] <= 1.01 * bounds.min()


@pytest.mark.parametrize("learner", ["logdet-ftrl", "mmw"])
def test_playing_past_the_horizon_raises_the_bound(learner):
    game, rng = Game.max_cut(9, rounds=2), np.random.default_rng(0)
    player = olframe.make_learner(learner, game)
    for _ in range(400):
        player.update(tuple(rng.permutation(9)[:2]), rng.permutation([1.0, -1.0]))
    assert olframe.make_learner(learner, game).bound() < player.certificate() <= player.bound()
