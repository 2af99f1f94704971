"""Parameters, bad input, limits of size, and a third party's regulariser."""

import tracemalloc

import cvxpy
import numpy as np
import pytest

import olframe
from ftrl.reference import predictions, transcript
from olframe import Game, Spec
from olframe_logdet.ftrl import Regulariser

WIN = np.array([1.0, -1.0])


@pytest.mark.parametrize("learner", ["logdet-ftrl", "mmw"])
def test_it_passes_olframe_check(learner, cli):
    status, out, _ = cli("check", learner)
    assert status == 0, out


@pytest.mark.parametrize(
    ("spec", "word"),
    [
        ("logdet-ftrl:eta=0.625", "0.625"),
        ("logdet-ftrl:eta=0", "positive"),
        ("mmw:eta=-1", "positive"),
        ("mmw:eta=1000", "100"),
        ("mmw:solver=mosek", "clarabel"),
        ("mmw:tolerance=0.5", "tolerance"),
        ("mmw:max_side=0", "max_side"),
        ("logdet-ftrl:regulariser=ridge", "von-neumann"),
        (Spec("logdet-ftrl", regulariser=Regulariser), "cannot be built"),
    ],
)
def test_a_bad_parameter_is_named(spec, word):
    with pytest.raises(olframe.InputError, match=word):
        olframe.make_learner(spec, Game.max_cut(4))


@pytest.mark.parametrize("game", [Game.local(5, 2, r=3), Game.bits(5)], ids=str)
def test_it_plays_only_pairs(game):
    with pytest.raises(olframe.Unsupported, match="2 items"):
        olframe.make_learner("mmw", game)


@pytest.mark.parametrize("game", [Game.max_cut(4), Game.local(4, 2), Game.gambling(4)], ids=str)
def test_a_bad_move_is_refused_and_changes_nothing(game):
    learner, untouched = (olframe.make_learner("logdet-ftrl", game) for _ in range(2))
    good = np.linspace(-1, 1, np.prod(game.shape)).reshape(game.shape)
    for player in (learner, untouched):
        player.update((0, 1), good)
    for items in [(0, 0), (0, 4), (-1, 2), (0,), (0, 1, 2), (0.5, 1), None]:
        with pytest.raises(olframe.InputError, match="distinct items"):
            learner.update(items, good)
    for payoff in [good * 2, good * np.nan, np.zeros(3)]:
        with pytest.raises(ValueError, match=r"payoff|size"):
            learner.update((0, 1), payoff)
    assert learner.predict((0, 1)).tolist() == untouched.predict((0, 1)).tolist()
    assert learner.certificate() == untouched.certificate()


def test_writing_into_a_prediction_changes_no_certificate():
    learner, untouched = (olframe.make_learner("mmw", Game.max_cut(2, 100)) for _ in range(2))
    for _ in range(50):
        learner.predict((0, 1))[:] = 7
        for player in (learner, untouched):
            player.update((0, 1), WIN)
    assert learner.certificate() == untouched.certificate()


@pytest.mark.parametrize(
    ("spec", "game", "size"),
    [
        ("logdet-ftrl", Game.max_cut(10**6), r"1,000,000 × 1,000,000 matrix.* GB"),
        ("mmw", Game.max_cut(1001, 10**5), r"1,001 × 1,001 matrix.* GB"),
        ("mmw", Game.local(200, 3), r"401 × 401 matrix.* GB"),
        ("logdet-ftrl", Game.gambling(30), r"871 × 871 matrix.* GB"),
        ("logdet-ftrl", Game.gambling(300), r"89,701 × 89,701 matrix.* GB"),
        ("logdet-ftrl:solver=scs", Game.max_cut(500), r"500 × 500 matrix.* GB"),
        ("mmw:solver=clarabel", Game.max_cut(40), r"40 × 40 matrix.* GB"),
        ("mmw:max_side=5", Game.max_cut(6), "side of 5"),
    ],
)
def test_a_game_too_large_is_refused_with_its_size_before_anything_is_allocated(spec, game, size):
    olframe.make_learner("logdet-ftrl", Game.max_cut(2))
    tracemalloc.start()
    with pytest.raises(olframe.TooLarge, match=size):
        olframe.make_learner(spec, game)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6


@pytest.mark.parametrize("game", [Game.max_cut(10**9, 40), Game.local(10**9, 3, rounds=40)], ids=str)
def test_the_matrix_follows_the_items_that_occur(game):
    learner = olframe.make_learner("logdet-ftrl:eta=0.5", game)
    payoff = np.eye(3) if game.kind == "local" else WIN
    for item in range(0, 20 * 10**7, 10**7):
        learner.update((item, item + 10**7), payoff)
    assert learner.details()["items"] == 21
    assert learner.details()["side"] <= 50
    assert np.vdot(learner.predict((0, 10**7)), payoff) > np.vdot(learner.predict((1, 2)), payoff) + 0.05


class Frobenius(Regulariser):
    def value(self, z):
        return -z * z / 2

    def maximiser(self, w, rho):
        return np.maximum(w, 0) / (1 + rho)


class FullFrobenius(Frobenius):
    def expression(self, matrix):
        return -cvxpy.sum_squares(matrix) / 2

    def round_cost(self, eta):
        return eta / 4


@pytest.mark.parametrize("game", ["n=6", "game=local,n=4,k=3"])
def test_a_third_partys_regulariser_runs_on_every_solver_and_has_a_bound(game):
    nature = f"adaptive-max-cut:{game},rounds=25"
    _, game, rounds = transcript(Spec("logdet-ftrl", regulariser=FullFrobenius), nature)
    for solver in ("scs", "clarabel"):
        found = predictions(Spec("logdet-ftrl", regulariser=FullFrobenius(), solver=solver), game, rounds)
        np.testing.assert_allclose(found, [prediction for _, prediction, _ in rounds], atol=1e-3)
    match = olframe.play(Spec("logdet-ftrl", regulariser=FullFrobenius), nature)
    assert match.details["regulariser"] == "FullFrobenius"
    assert match.regret.upper <= match.certificate <= match.bound


def test_a_regulariser_needs_only_two_methods():
    match = olframe.play(Spec("logdet-ftrl", regulariser=Frobenius), "lure:n=6,rounds=200")
    assert match.bound is None
    assert match.regret.upper <= match.certificate < 200
    with pytest.raises(olframe.Unsupported, match="solver=native"):
        olframe.make_learner(Spec("logdet-ftrl", regulariser=Frobenius, solver="scs"), Game.max_cut(3))


def test_a_false_bound_is_never_reported():
    class Boastful(Frobenius):
        def round_cost(self, eta):
            return 0.0

    with pytest.raises(olframe.SolverError, match="above the bound"):
        olframe.play(Spec("logdet-ftrl", regulariser=Boastful, eta=1), "adaptive-max-cut:n=4,rounds=300")


def test_a_convex_regulariser_is_refused():
    class Convex(Frobenius):
        def value(self, z):
            return z * z

    with pytest.raises(olframe.InputError, match="Convex must be strictly concave"):
        olframe.make_learner(Spec("logdet-ftrl", regulariser=Convex), Game.max_cut(3))
