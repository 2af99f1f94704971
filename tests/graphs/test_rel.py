"""Exact Rel, against closed forms, brute force and a linear program."""

import itertools
import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog

import olframe
from olframe import Game, Spec


def rel(potential, **params):
    return Spec("rel", potential=potential, **params)


def star_mistakes(n, k):
    total = sum(math.comb(n - 1, j) * min(max(j - k, 0), 1 + max(n - 1 - j - k, 0)) for j in range(n))
    return float(1 + Fraction(n, 2) - Fraction(total, 2 ** (n - 1)))


@pytest.mark.parametrize("centre", ["first", "last", "random"])
@pytest.mark.parametrize("budget", [0, 1, 2])
@pytest.mark.parametrize("n", [10, 101, 1001])
def test_the_star(n, budget, centre):
    match = olframe.play(f"rel:budget={budget}", f"star-graph:n={n},centre={centre}")
    assert match.mistakes == pytest.approx(star_mistakes(n, budget), abs=1e-9)
    assert match.mistake_bound == pytest.approx(match.mistakes, abs=1e-9)
    assert match.details["method"] == "star"


def test_by_default_the_star_is_the_lectures_example():
    match = olframe.play("rel", "star-graph")
    rademacher = sum(math.comb(101, j) * abs(2 * j - 101) for j in range(102)) / 2**102
    assert match.mistakes == pytest.approx(1 + rademacher) == pytest.approx(5.0192564881)
    assert match.regret.upper == pytest.approx(match.bound) == 2 * match.details["rel_empty"]
    assert olframe.play("rel", "star-graph:budget=2").mistakes == pytest.approx(7.0192564881)


@pytest.mark.parametrize(
    ("graph", "budget", "method"),
    [
        (nx.star_graph(5), 1, "star"),
        (nx.relabel_nodes(nx.Graph([(1, 0), (2, 0), (3, 0), (4, 0)]), str), 9, "star"),
        (nx.disjoint_union_all([nx.cycle_graph(3), nx.path_graph(2), nx.empty_graph(1)]), 0, "components"),
        (nx.cycle_graph(6), 2, "enumeration"),
        (
            nx.Graph([(0, 1, {"weight": 0.5}), (1, 2, {"weight": 2}), (2, 3), (3, 0), (4, 5)]),
            1.5,
            "enumeration",
        ),
    ],
)
def test_mistakes_equal_the_distance_plus_the_shift_on_every_sequence(
    graph, budget, method, scripted, distances
):
    game, rng = Game.node_labels(graph, budget=budget), np.random.default_rng(0)
    every, phi = distances(game, budget)
    for labels, distance in zip(every, phi, strict=True):
        match, _ = scripted("rel", game, labels, rng.permutation(game.n))
        assert match.mistakes == pytest.approx(distance + game.n / 2 - phi.mean()) == match.mistake_bound
    assert (match.details["method"], match.details["smooth"]) == (method, True)


@pytest.mark.parametrize("vectorized", [False, True])
def test_any_smooth_function(vectorized, scripted):
    def potential(y):
        return np.abs(y @ np.array([0.5, -0.3, 0.1, 0.4, 0.2]) + 0.3)

    every, rng = np.array(list(itertools.product((-1, 1), repeat=5))), np.random.default_rng(0)
    shift = 2.5 - potential(every).mean()
    for labels in every:
        match, _ = scripted(rel(potential, vectorized=vectorized), Game.bits(5), labels, rng.permutation(5))
        assert match.mistakes == pytest.approx(potential(labels) + shift) == match.mistake_bound
    assert match.details["rel_empty"] == pytest.approx(shift)


def test_a_potential_on_twenty_bits(scripted):
    labels = np.random.default_rng(0).choice([-1, 1], 20)
    weights = np.linspace(0.02, 0.5, 20)
    _, means = scripted(rel(lambda y: y @ weights, vectorized=True), Game.bits(20), labels)
    assert means == pytest.approx(-2 * weights)


def test_three_bits_by_hand(scripted):
    match, means = scripted("rel", Game.bits(3), [1, -1, 1])
    assert (match.details["rel_empty"], *means) == pytest.approx((0.75, 0, 0.5, 0))


def least_shift(phi, n):
    """Minimise s over strategies with mistakes ≤ Φ + s on every sequence; q has an entry for each prefix."""
    prefixes = [prefix for t in range(n) for prefix in itertools.product((-1, 1), repeat=t)]
    rows = [
        [-y[len(prefix)] / 2 * (y[: len(prefix)] == prefix) for prefix in prefixes] + [-1]
        for y in itertools.product((-1, 1), repeat=n)
    ]
    bounds = [(-1, 1)] * len(prefixes) + [(None, None)]
    return linprog([0] * len(prefixes) + [1], rows, phi.ravel() - n / 2, bounds=bounds).fun


@pytest.mark.parametrize("seed", range(4))
def test_a_rough_potential_gets_the_least_shift_in_a_known_order(seed, scripted):
    rng = np.random.default_rng(seed)
    phi, order = rng.exponential(3, (2,) * 4), rng.permutation(4)
    spec, least = rel(lambda y: phi[tuple((y + 1) // 2)]), least_shift(phi.transpose(order), 4)
    for labels, value in zip(itertools.product((-1, 1), repeat=4), phi.ravel(), strict=True):
        known, _ = scripted(spec, Game.bits(4, order), labels)
        assert known.mistakes - 1e-9 <= known.mistake_bound == pytest.approx(value + least)
        hidden, _ = scripted(spec, Game.bits(4), labels, rng.permutation(4))
        assert hidden.mistakes - 1e-9 <= hidden.mistake_bound <= value + hidden.details["rel_empty"] + 1e-9
    assert (known.details["smooth"], known.details["achievable"]) == (False, least <= 0)
    assert hidden.details["rel_empty"] >= least - 1e-9


@pytest.mark.parametrize("order", [None, [0, 1]])
def test_a_large_mean_does_not_make_a_rough_potential_achievable(order):
    details = olframe.make_learner(rel(lambda y: 2 * (y[0] < 0)), Game.bits(2, order)).details()
    assert (details["rel_empty"], details["smooth"], details["achievable"]) == (0.5, False, False)


def test_an_envelope_does_not_call_an_achievable_potential_unachievable(scripted):
    spec = rel(lambda y: 0.5 if abs(y.sum()) == 5 else math.inf)
    known, _ = scripted(spec, Game.bits(5, range(5)), [-1] * 5)
    assert (known.mistakes, known.details["achievable"]) == (0.5, True)
    hidden, _ = scripted(spec, Game.bits(5), [-1] * 5)
    assert hidden.details["rel_empty"] > 0
    assert "achievable" not in hidden.details
    assert scripted(spec, Game.bits(5, range(5)), [1, -1, 1, 1, 1])[0].mistake_bound is None


def test_eq20_is_achievable_with_nothing_to_spare(scripted, distances):
    game = Game.node_labels(nx.cycle_graph(5), budget=2)
    every, phi = distances(game, 2)
    constant = (every @ every[phi == 0].T).max(axis=1).mean() / 2
    matches = [scripted(rel("eq20"), game, labels)[0] for labels in every]
    assert [match.mistakes for match in matches] == pytest.approx(phi + constant)
    details = matches[0].details
    assert (details["rel_empty"], details["achievable"]) == (0, True)
    assert details["constant"] == pytest.approx(constant)


@pytest.mark.parametrize("order", ["known", "hidden"])
@pytest.mark.parametrize("scale", [0, 0.001, 0.1, 1000])
def test_eq21_is_unachievable_at_every_scale(scale, order):
    match = olframe.play(rel("eq21", scale=scale), f"adaptive-max-cut:graph=grid,n=9,order={order}")
    assert match.details["achievable"] is False
    assert match.details["smooth"] is (scale <= 0.001)
    assert match.details["rel_empty"] >= 0.5
    assert "unachievable" in match.details["note"]
    assert match.mistakes <= match.mistake_bound + 1e-9


@pytest.mark.parametrize("n", [10, 60])
def test_eq21_equals_its_bound_at_any_size(n, scripted, awkward):
    game, labels = Game.node_labels(awkward(n)), np.random.default_rng(0).choice([-1, 1], n)
    total, price = game.graph.sum() / 2, 1 / game.graph.sum(axis=1).max()
    cut = (total - labels @ game.graph @ labels / 2) / 2
    match, _ = scripted(rel("eq21"), game, labels)
    assert match.mistakes == pytest.approx(price * (cut - total / 2) + n / 2) == match.mistake_bound


@pytest.mark.parametrize(
    ("params", "n", "error", "words"),
    [
        ({"budget": -1}, 4, olframe.InputError, "at least 0"),
        ({"budget": math.inf}, 4, olframe.InputError, "budget"),
        ({"playouts": 0}, 4, olframe.InputError, "at least 1"),
        ({"scale": 1}, 4, olframe.InputError, "eq21"),
        ({"potential": "eq21", "budget": 1}, 4, olframe.InputError, "budget goes with"),
        ({"potential": "eq22"}, 4, olframe.InputError, "eq21"),
        ({"potential": lambda y: y}, 4, olframe.InputError, "one number"),
        ({"potential": lambda y: None}, 4, olframe.InputError, "a number"),
        ({"potential": lambda y: math.inf}, 4, olframe.InputError, "infinite"),
        ({"potential": sum}, 23, olframe.TooLarge, "22 vertices"),
        ({"potential": "eq21", "scale": 1}, 23, olframe.TooLarge, "not smooth"),
        ({"budget": 3}, 200_000, olframe.TooLarge, "rel-guarded"),
    ],
)
def test_refusals_name_the_cause(params, n, error, words):
    with pytest.raises(error, match=words):
        olframe.make_learner(Spec("rel", **params), Game.bits(n))
