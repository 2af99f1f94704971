"""The native solvers play the maximiser that Algorithm 1 defines."""

import itertools
import math

import numpy as np
import pytest
from scipy.optimize import brentq

import olframe
from ftrl.reference import Paper, predictions, transcript
from olframe import Game
from olframe_logdet.ftrl import methods

LEARNERS = ["logdet-ftrl", "mmw"]


def played(rounds):
    return np.array([prediction for _, prediction, _ in rounds])


@pytest.mark.parametrize("nature", ["planted", "lure", "adaptive-max-cut"])
@pytest.mark.parametrize(
    ("learner", "regulariser"),
    [
        ("logdet-ftrl", "logdet"),
        ("logdet-ftrl:eta=0.62", "logdet"),
        ("mmw", "von-neumann"),
        ("mmw:eta=4", "von-neumann"),
    ],
)
@pytest.mark.parametrize(
    ("game", "accuracy"),
    [
        ("n=6", 1e-4),
        ("game=local,n=5,k=2", 1e-3),
        ("game=local,n=4,k=3", 1e-3),
        ("game=local,n=3,k=4", 1e-3),
        ("game=clusters,n=4,k=3", 1e-3),
        ("game=gambling,n=3", 1e-3),
    ],
)
def test_every_pair_gets_the_answer_of_the_papers_program(game, accuracy, learner, regulariser, nature):
    player, game, rounds = transcript(learner, f"{nature}:{game},rounds=90")
    paper = Paper(game, regulariser)
    A, _ = paper.solve(player.details()["eta"], rounds)
    for items in itertools.permutations(range(game.n), 2):
        np.testing.assert_allclose(player.predict(items), paper.prediction(A, items), atol=accuracy, rtol=0)


@pytest.mark.parametrize(
    "learner", ["logdet-ftrl:eta=none", "logdet-ftrl:eta=0.62", "mmw:eta=none", "mmw:eta=3"]
)
@pytest.mark.parametrize(
    ("nature", "accuracy"),
    [
        ("planted:n=32,rounds=320", 1e-4),
        ("planted:n=10,noise=0,rounds=1500", 1e-4),
        ("lure:n=16,rounds=600", 1e-4),
        ("adaptive-max-cut:n=24,rounds=400", 1e-4),
        ("adaptive-max-cut:game=local,n=6,k=3,rounds=120", 1e-3),
    ],
)
def test_no_round_of_a_long_match_strays_from_a_tight_solve(nature, accuracy, learner):
    _, game, rounds = transcript(learner, nature)
    tight = predictions(f"{learner},tolerance={accuracy / 1000}", game, rounds)
    assert np.abs(played(rounds) - tight).max() <= accuracy


@pytest.mark.parametrize("wins", [1, 2, 3, 20])
def test_two_items_have_closed_forms(wins):
    """X = [[1, x], [x, 1]] has the eigenvalues 1 ± x, and earns η·wins·x."""
    pull = 0.2 * wins
    logdet = 1 if pull >= 2 / 3 else brentq(lambda x: pull - 2 * x / (4 - x * x), 0, 1)
    for name, x in (("logdet-ftrl", logdet), ("mmw", math.tanh(pull / 2))):
        learner = olframe.make_learner(f"{name}:eta=0.2", Game.max_cut(2))
        for _ in range(wins):
            learner.update((0, 1), np.array([1.0, -1.0]))
        assert learner.predict((1, 0))[0] == pytest.approx((1 + x) / 2, abs=1e-4)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("game", ["n=9", "game=clusters,n=6,k=2", "game=clusters,n=6,k=3"])
def test_the_special_cases_agree_with_the_general_path(game, learner):
    spec = f"{learner}:eta=0.3"
    special, game, rounds = transcript(spec, f"lure:{game},rounds=150")
    general = olframe.as_local(olframe.learner_factory(spec))(game, np.random.default_rng(0))
    for items, prediction, payoff in rounds:
        np.testing.assert_allclose(general.predict(items), prediction, atol=1e-3)
        general.update(items, payoff)
    assert general.details()["method"] == "splitting"
    assert special.details()["method"] == ("newton" if game.k == 2 else "splitting")


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("game", ["n=14", "game=local,n=9,k=3", "game=clusters,n=9,k=3"])
def test_leaving_out_unseen_items_changes_no_prediction(game, learner, monkeypatch):
    spec = f"{learner}:eta=0.4,tolerance=1e-7"
    _, game, rounds = transcript(spec, f"planted:{game},rounds=30")
    monkeypatch.setattr(methods, "FIRST_SIDE", 2)
    assert olframe.make_learner(spec, game).details()["side"] <= 5
    np.testing.assert_allclose(predictions(spec, game, rounds), played(rounds), atol=1e-5)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_hidden_horizon_plays_the_step_of_the_next_power_of_two(learner):
    _, game, rounds = transcript(learner, "planted:n=6,rounds=40", horizon="hidden")
    for horizon in (8, 16, 32, 64):
        stretch = slice(horizon // 2, horizon)
        known = predictions(learner, game.replace(rounds=horizon), rounds)
        np.testing.assert_allclose(played(rounds)[stretch], known[stretch], atol=2e-4)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("game", [Game.max_cut(5), Game.local(4, 3), Game.gambling(3)], ids=str)
def test_swapping_a_pair_swaps_the_answer(game, learner):
    player, rng = olframe.make_learner(f"{learner}:eta=0.5", game), np.random.default_rng(0)
    for _ in range(20):
        player.update(tuple(rng.permutation(game.n)[:2]), rng.uniform(-1, 1, game.shape))
    forward, backward = player.predict((0, 2)), player.predict((2, 0))
    np.testing.assert_allclose(forward, backward[::-1] if game.kind == "gambling" else backward.T, atol=1e-12)


@pytest.mark.parametrize("learner", LEARNERS)
def test_gambling_learns_the_ranking_of_a_handful_of_teams(learner):
    match = olframe.play(learner, "planted:game=gambling,n=5,noise=0,rounds=400")
    assert match.error_rate < 0.25
    assert match.regret.upper <= match.certificate <= match.bound


def test_splitting_crosses_a_plateau_on_which_acceleration_sticks():
    _, game, rounds = transcript("mmw:eta=20", "adaptive-max-cut:game=clusters,n=8,k=3,rounds=8")
    assert np.abs(predictions("mmw:eta=20,tolerance=1e-5", game, rounds) - played(rounds)).max() <= 1e-3


@pytest.mark.parametrize("nature", ["planted", "random", "lure"])
@pytest.mark.parametrize("game", ["gambling,n=2", "gambling,n=3", "local,k=2,n=2", "local,k=3,n=3"])
def test_mmw_plays_the_smallest_games_at_its_largest_step(nature, game):
    for repeat in range(3):
        match = olframe.play("mmw:eta=100", f"{nature}:game={game},rounds=150", repeat=repeat)
        assert match.regret.upper <= match.certificate


def test_mmw_at_its_largest_step_follows_the_leader_and_forgets_what_cancels():
    learner, win = olframe.make_learner("mmw:eta=100", Game.gambling(2)), np.array([1.0, -1.0])
    for payoff, expected in ((win, [1, 0]), (-win, [0.5, 0.5]), (-win, [0, 1]), (win, [0.5, 0.5])):
        learner.update((0, 1), payoff)
        assert learner.predict((0, 1)) == pytest.approx(expected, abs=1e-3)
