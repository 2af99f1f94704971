"""The model of signs, on made-up networks of several kinds."""

import numpy as np
import polars as pl
import pytest

import olframe
from olframe import Game, Predictor

WIN = np.array([1.0, -1.0])


def random_pairs(n, rows, rng):
    first = rng.integers(n, size=rows)
    return first, (first + rng.integers(1, n, size=rows)) % n


def drawn(log_odds, rng):
    return np.where(rng.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds)), 1, -1)


def forecasts(n, first, second, signs):
    learner, chances = olframe.make_learner("auto", Game.max_cut(n)), []
    for query, sign in zip(zip(first.tolist(), second.tolist(), strict=True), signs, strict=True):
        chances.append(learner.forecast(query)[0])
        learner.study(query, sign * WIN)
    return np.array(chances)


def cut(a, b, n, rng):
    sides = rng.choice([-1, 1], n)
    return 2.2 * sides[a] * sides[b]


def clusters(a, b, n, rng):
    return np.where(a % 3 == b % 3, 2.2, -2.2)


def harsh_raters(a, b, n, rng):
    return 1.5 + 1.5 * rng.standard_normal(n)[a] + 1.5 * rng.standard_normal(n)[b]


def tastes(a, b, n, rng):
    return 3 * (rng.standard_normal((n, 2))[a] * rng.standard_normal((n, 2))[b]).sum(axis=1)


def changing_sides(a, b, n, rng):
    sides = np.cumprod(np.where(rng.random((len(a), n)) < 1 / 6000, -1, 1), axis=0) * rng.choice([-1, 1], n)
    return 2.2 * sides[np.arange(len(a)), a] * sides[np.arange(len(a)), b]


def coins(a, b, n, rng):
    return np.zeros(len(a))


@pytest.mark.parametrize("network", [cut, clusters, harsh_raters, tastes, changing_sides, coins])
def test_forecasts_are_calibrated_and_approach_the_truth(network):
    n, rng, late = 60, np.random.default_rng(0), slice(6000, None)
    first, second = random_pairs(n, 12_000, rng)
    log_odds = network(first, second, n, rng)
    signs = drawn(log_odds, rng)
    chances, positive = forecasts(n, first, second, signs)[late], signs[late] > 0
    least_loss = np.logaddexp(0, -signs * log_odds)[late].mean()
    assert -np.log(np.where(positive, chances, 1 - chances)).mean() < least_loss + 0.11
    bins = (5 * chances).astype(int)
    assert np.abs(np.bincount(bins, chances - positive)).sum() / len(bins) < 0.03


def taught(first, second, signs, **options):
    model = Predictor("max-cut", **options)
    model.learn_many(pl.DataFrame({"first": first, "second": second, "sign": signs}), in_order=True)
    return model


GRID = np.arange(400).reshape(20, 20)
LATTICE = np.r_[GRID[:-1].ravel(), GRID[:, :-1].ravel()], np.r_[GRID[1:].ravel(), GRID[:, 1:].ravel()]


@pytest.mark.parametrize(
    ("edges", "noise", "least"),
    [
        ((np.arange(399), np.arange(1, 400)), 0, 1),
        (LATTICE, 0, 1),
        (LATTICE, 0.02, 0.97),
        (random_pairs(400, 4000, np.random.default_rng(1)), 0.2, 0.98),
    ],
    ids=["path", "grid", "noisy grid", "random"],
)
def test_sides_recover_a_planted_cut(edges, noise, least):
    rng = np.random.default_rng(0)
    truth, (first, second) = rng.choice([-1, 1], 400), rng.permutation(np.array(edges), axis=1)
    signs = truth[first] * truth[second] * np.where(rng.random(len(first)) < noise, -1, 1)
    found = taught(first, second, signs).sides()
    assert abs(np.mean([found[item] * truth[item] for item in range(400)])) >= least


def test_undirected_means_that_no_order_matters():
    rng = np.random.default_rng(0)
    first, second = random_pairs(30, 500, rng)
    signs = drawn(harsh_raters(first, second, 30, rng), rng)
    learners = [olframe.make_learner("auto", Game.max_cut(30, directed=False)) for _ in range(2)]
    for a, b, sign in zip(first.tolist(), second.tolist(), signs, strict=True):
        assert learners[0].forecast((a, b)).tolist() == learners[1].forecast((b, a)).tolist()
        assert learners[0].predict((a, b)) == pytest.approx(learners[1].predict((b, a)))
        learners[0].update((a, b), sign * WIN)
        learners[1].update((b, a), sign * WIN)
    directed = taught(first, second, signs)
    assert directed.probability(0, 1) != directed.probability(1, 0)


def test_three_rows_are_enough_for_the_enemy_of_an_enemy():
    model = Predictor("max-cut", directed=False)
    assert (model.probability("a", "b"), model.ranking(), model.sides()) == (0.5, [], {})
    for row in [("a", "b", -1), ("b", "c", -1), ("c", "d", 1), ("e", "f", 0)]:
        model.learn(*row)
    assert model.probability("a", "c") > 0.5 > model.probability("b", "d")
    assert [model.sides()[name] for name in "abcd"] == [-1, 1, -1, -1]
    assert {rating.name for rating in model.ranking() if rating.score == 0} == {"e", "f"}


def test_a_long_run_of_one_sign_leaves_the_model_sound():
    first, second = random_pairs(5, 60_000, np.random.default_rng(0))
    model = taught(first, second, np.where(np.arange(60_000) < 59_700, 1, -1))
    assert 0 < model.probability(0, 1) < 0.1
