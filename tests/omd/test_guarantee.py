"""The theorem, round by round and over whole matches."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import olframe
from enumerated import Record, against_the_lean
from olframe import Game
from olframe_logdet.omd.pairs import gamma
from olframe_logdet.omd.schedules import Planned
from omd.dense import divergence, labelings, ranking_matrix, stream

GAMES = ["game=max-cut", "game=gambling", "game=clusters,k=3", "game=local,k=2", "game=local,k=3"]
SMALL = [Game.max_cut(4), Game.clusters(4, 3), Game.gambling(4), Game.local(4, 2), Game.local(3, 3)]
SETTINGS = ["eta=1e-12", "eta=0.01,shift=1", "eta=100,shift=0.01", "shift=0.01", "eta=5,shift=100"]
LEARNERS = ["logdet-omd", "logdet-ada", *(f"logdet-omd:{setting}" for setting in SETTINGS)]


@pytest.mark.parametrize("nature", ["random", "planted", "lure", "adaptive-max-cut"])
@pytest.mark.parametrize("horizon", ["known", "hidden"])
@settings(max_examples=15)
@given(
    game=st.sampled_from(GAMES),
    n=st.integers(3, 7),
    rounds=st.integers(1, 600),
    learner=st.sampled_from(LEARNERS),
    seed=st.integers(0, 1000),
)
def test_regret_is_within_the_certificate_and_that_within_the_bound(
    nature, horizon, game, n, rounds, learner, seed
):
    spec = f"{nature}:{game},n={n},rounds={rounds}"
    match = olframe.play(learner, spec, seed=seed, horizon=horizon, checkpoints=3)
    assert match.regret.exact
    for point in match.curve:
        assert point.regret.upper <= point.certificate <= point.bound


@pytest.mark.parametrize(
    ("learner", "rounds"), [("logdet-omd", 800), ("logdet-omd", None), ("logdet-ada", None)]
)
@pytest.mark.parametrize("game", SMALL, ids=str)
def test_fractional_payoffs_stay_within_the_claims_in_every_round(game, learner, rounds):
    player = olframe.make_learner(learner, game.replace(rounds=rounds))
    record = Record(game)
    for _ in record.play(player, against_the_lean(game, 800), 800):
        assert record.regret() <= player.certificate() <= player.bound()
    assert 0.25 * player.certificate() < record.regret() < player.bound() < 800  # the claims bite


@pytest.mark.parametrize("n", [2, 3, 10, 31])
def test_a_ranking_is_the_imaginary_part_of_a_correlation_matrix(n):
    x, signs = ranking_matrix(np.random.default_rng(n).permutation(n))
    np.testing.assert_allclose(x.diagonal(), 1)
    np.testing.assert_allclose(gamma(n) * x.imag, signs, atol=1e-12)
    assert np.linalg.eigvalsh(x).min() > -1e-12


def test_gamma_of_a_huge_game_is_rounded_up():
    n = 100_001
    exact = np.abs(1 / np.tan((np.arange(n) + 0.5) * np.pi / n)).mean()
    assert exact <= gamma(n) <= exact + 1e-8


def constants(game, shift):
    """The weight, a and b."""
    a, d = game.n * math.log(1 + 1 / shift), 1 + shift
    if game.kind == "local":
        return 1, (game.k - 1) * a, (d * d + 1) / 4
    return gamma(game.n) if game.kind == "gambling" else 2 - 2 / game.k, a, d * d / 4


@pytest.mark.parametrize(("eta", "shift"), [(0.05, 0.4), (0.6, 1), (8, 0.05)])
@pytest.mark.parametrize("game", SMALL, ids=str)
def test_each_round_is_paid_for_by_the_divergence_to_every_labeling(game, eta, shift):
    learner = olframe.make_learner(f"logdet-omd:eta={eta},shift={shift}", game)
    for item in range(game.n - 1):  # so that the rows are in the items' order
        learner.update((item, item + 1), np.zeros(game.shape))
    (weight, a, b), (every, targets) = constants(game, shift), zip(*labelings(game, shift), strict=True)
    targets = np.array(targets)

    def divergences():
        first, side = learner._sigma.first, learner._sigma.side
        return divergence(targets, np.linalg.inv(learner._sigma.rows(first, side - first)[:, first:side]))

    before, tightest = divergences(), math.inf
    assert before.max() <= a
    for items, payoff in stream(game, 100, noise=0.5):
        paid = game.outcomes(np.array(every)[:, items]) - learner.predict(items)
        regret, certificate = paid.reshape(len(every), -1) @ payoff.ravel(), learner.certificate()
        learner.update(items, payoff)
        cost, after = learner.certificate() - certificate, divergences()
        assert -1e-9 <= cost <= weight * min(b * eta, 2)
        tightest = min(tightest, (weight * (before - after) / eta + cost - regret).min())
        before = after
    assert abs(tightest) < 1e-8  # it holds in every round, and with equality in some


@pytest.mark.parametrize(
    ("game", "planned", "adaptive"),
    [
        (Game.max_cut(30), 1.567, 2.62),
        (Game.clusters(30, 4), 1.567 * 1.5, 2.62 * 1.5),
        (Game.gambling(10), 1.567 * 1.989, 2.62 * 1.989),
        (Game.local(30, 5), 1.854 * 2, 3.577 * 2),
    ],
    ids=str,
)
def test_the_bounds_have_their_closed_forms(game, planned, adaptive):
    game = game.replace(rounds=10**6)
    bounds = [olframe.make_learner(name, game).bound() for name in ("logdet-omd", "logdet-ada")]
    assert bounds == pytest.approx(np.multiply([planned, adaptive], math.sqrt(game.n * 10**6)), rel=1e-3)


@given(a=st.floats(1, 1000), rounds=st.integers(1, 3000))
def test_a_hidden_horizon_costs_little(a, rounds):
    steps = [math.sqrt(2 * a / 2 ** math.ceil(math.log2(t))) for t in range(1, rounds + 1)]
    hidden = Planned(a, 0.5, None).bound(rounds)
    assert hidden == pytest.approx(a / steps[-1] + sum(steps) / 2)
    assert hidden <= 1.57 * Planned(a, 0.5, rounds).bound()


def test_without_noise_the_adaptive_step_stops_losing():
    match = olframe.play("logdet-ada", "planted:n=32,rounds=32000,noise=0", checkpoints=10)
    assert match.regret.upper < 1.1 * match.curve[0].regret.lower < 0.1 * match.bound


def test_playing_past_the_horizon_raises_the_bound():
    game = Game.max_cut(5, rounds=10)
    learner = olframe.make_learner("logdet-omd", game)
    for items, payoff in stream(game, 2000, noise=1):
        learner.update(items, np.sign(payoff))
    assert olframe.make_learner("logdet-omd", game).bound() < learner.certificate() <= learner.bound()


@pytest.mark.parametrize("kind", [Game.max_cut, Game.gambling, lambda n: Game.local(n, 2)])
def test_growing_restarts_at_each_doubling_and_adds_the_bounds(kind):
    learner, bounds, certificates = olframe.make_learner("logdet-omd", kind(2)), 0, 0
    for capacity, sizes in [(2, [2]), (4, [3, 4]), (16, [9, 12, 16])]:
        fresh = olframe.make_learner("logdet-omd", kind(capacity))
        for n in sizes:
            learner.grow(n)
            for items, payoff in stream(kind(n), 30):
                assert learner.predict(items).tolist() == fresh.predict(items).tolist()
                learner.update(items, payoff)
                fresh.update(items, payoff)
        bounds, certificates = bounds + fresh.bound(), certificates + fresh.certificate()
        assert (learner.bound(), learner.certificate()) == pytest.approx((bounds, certificates))
