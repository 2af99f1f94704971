"""The theorem, round by round and over whole matches."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import olframe
from olframe import Game
from olframe_logdet.omd.pairs import gamma
from olframe_logdet.steps import Steps
from omd.dense import divergence, stream

GAMES = ["game=max-cut", "game=gambling", "game=clusters,k=3", "game=local,k=2", "game=local,k=3"]


@pytest.mark.parametrize("nature", ["random", "planted", "lure", "adaptive-max-cut"])
@pytest.mark.parametrize("horizon", ["known", "hidden"])
@settings(max_examples=15)
@given(
    game=st.sampled_from(GAMES),
    n=st.integers(3, 7),
    rounds=st.integers(1, 600),
    eta=st.sampled_from(["none", "none", 1e-12, 0.01, 0.6]),
    seed=st.integers(0, 1000),
)
def test_regret_is_within_the_certificate_and_that_within_the_bound(
    nature, horizon, game, n, rounds, eta, seed
):
    spec = f"{nature}:{game},n={n},rounds={rounds}"
    match = olframe.play(f"logdet-omd:eta={eta}", spec, seed=seed, horizon=horizon, checkpoints=3)
    assert match.regret.exact
    for point in match.curve:
        assert point.regret.upper <= point.certificate <= point.bound


def ranking_matrix(strength):
    """X = (|S| + iS)/γ, for the ranking's sign matrix S."""
    signs = np.sign(np.subtract.outer(strength, strength))
    values, vectors = np.linalg.eigh(1j * signs)
    return (vectors * (np.abs(values) + values)) @ vectors.conj().T / gamma(len(signs)), signs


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


def labelings(game):
    """Each labeling, with its Σ."""
    if game.kind == "gambling":
        for labels in map(np.array, itertools.permutations(range(game.n))):
            yield labels, np.eye(game.n) + ranking_matrix(labels)[0]
        return
    for labels in map(np.array, itertools.product(range(game.k), repeat=game.n)):
        v = 2.0 * labels - 1 if game.kind == "max-cut" else math.sqrt(game.k) * np.eye(game.k)[labels].ravel()
        yield labels, np.eye(len(v)) + np.outer(v, v)


@pytest.mark.parametrize("eta", [0.05, 0.6])
@pytest.mark.parametrize(
    "game", [Game.max_cut(4), Game.gambling(4), Game.local(4, 2), Game.local(3, 3)], ids=str
)
def test_each_round_is_paid_for_by_the_divergence_to_every_labeling(game, eta):
    learner = olframe.make_learner(f"logdet-omd:eta={eta}", game)
    for item in range(game.n - 1):  # so that the rows are in the items' order
        learner.update((item, item + 1), np.zeros(game.shape))
    weight, (every, targets) = gamma(4) if game.kind == "gambling" else 1, zip(*labelings(game), strict=True)

    def divergences():
        first, side = learner._sigma.first, learner._sigma.side
        precision = np.linalg.inv(learner._sigma.rows(first, side - first)[:, first:side])
        return np.array([divergence(target, precision) for target in targets])

    before, tightest = divergences(), math.inf
    assert before.max() <= game.n * (game.k - 1 if game.kind == "local" else 1) * math.log(2)
    for items, payoff in stream(game, 100, noise=0.5):
        paid = game.outcomes(np.array(every)[:, items]) - learner.predict(items)
        regret, certificate = paid.reshape(len(every), -1) @ payoff.ravel(), learner.certificate()
        learner.update(items, payoff)
        cost, after = learner.certificate() - certificate, divergences()
        assert 0 <= cost <= weight * 1.25 * eta / (1 - 1.6 * eta)
        tightest = min(tightest, (weight * (before - after) / eta + cost - regret).min())
        before = after
    assert abs(tightest) < 1e-8  # it holds in every round, and with equality in some


@pytest.mark.parametrize(
    ("game", "labels", "weight"),
    [(Game.max_cut(30, 900), 2, 1), (Game.clusters(30, 4, 900), 4, 1), (Game.gambling(10, 900), 2, 1.989)],
    ids=str,
)
def test_the_bound_has_its_closed_form(game, labels, weight):
    a, b = game.n * (labels - 1) * math.log(2), 1.25 * 900
    bound = olframe.make_learner("logdet-omd", game).bound()
    assert bound == pytest.approx(weight * (2 * math.sqrt(a * b) + 1.6 * a), rel=1e-4)


@given(n=st.integers(2, 1000), k=st.integers(2, 5), rounds=st.integers(1, 3000))
def test_a_hidden_horizon_costs_little(n, k, rounds):
    hidden = Steps(n, k, None)
    steps = [Steps(n, k, 2 ** math.ceil(math.log2(t))).at(1) for t in range(1, rounds + 1)]
    total = n * (k - 1) * math.log(2) / steps[-1] + sum(1.25 * eta / (1 - 1.6 * eta) for eta in steps)
    assert hidden.bound(rounds) == pytest.approx(total)
    assert hidden.bound(rounds) <= 1.57 * Steps(n, k, rounds).bound()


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
