"""Every printed bound, against opponents that choose the vertex and the label."""

import copy

import networkx as nx
import numpy as np
import pytest

import olframe
from olframe import Game

BOUNDED = [
    "rel",
    "rel:potential=eq20",
    "rel:potential=eq21",
    "rel-quadratic",
    "rel-quadratic:budget=0",
    "auto",
]
EVERY = ["rel", "rel-quadratic", "rel-guarded", "neighbours", "harmonic"]


def assert_within_bounds(match):
    assert match.mistakes <= match.mistake_bound + 1e-9
    for point in match.curve:
        assert point.bound is None or point.regret.lower <= point.bound + 1e-9


@pytest.mark.parametrize("graph", ["path", "grid", "tree", "blocks"])
@pytest.mark.parametrize("learner", BOUNDED)
def test_against_the_built_in_natures(learner, graph):
    for nature, n, budget in (("adaptive-max-cut", 12, 2), ("adaptive-max-cut", 30, 1), ("lure", 60, 0)):
        assert_within_bounds(olframe.play(learner, f"{nature}:graph={graph},n={n},budget={budget}"))


@pytest.mark.parametrize("learner", BOUNDED)
def test_against_an_opponent_that_reads_every_prediction(learner, opposed, awkward):
    for graph, budget in (
        (awkward(12), 1),
        (awkward(40), 0),
        (nx.barbell_graph(7, 0), 1),
        (nx.star_graph(30), 2),
    ):
        for patience in (0, len(graph) // 2, len(graph) - 3):
            assert_within_bounds(opposed(learner, Game.node_labels(graph, budget=budget), patience))


@pytest.mark.parametrize("learner", ["rel", "rel-quadratic", "rel-quadratic:budget=0"])
def test_in_every_order_with_every_label(learner, distances):
    graph = nx.Graph([(0, 1, {"weight": 3}), (1, 2, {"weight": 0.5}), (0, 2, {"weight": 0.5})])
    graph.add_node(3)
    game = Game.node_labels(graph, budget=1)
    first = olframe.make_learner(learner, game)
    every, phi = distances(game, first.details()["budget"])
    distance = dict(zip(map(tuple, every), phi, strict=True))

    def worst(player, labels):
        """The most mistakes, less the distance, that any opponent can still force."""
        if all(labels):
            return -distance[tuple(labels)]
        values = []
        for vertex in np.flatnonzero(labels == 0):
            for label in (-1, 1):
                after = copy.deepcopy(player)
                cost = after.predict((vertex,))[int(label < 0)]
                after.update((vertex,), np.array([-label, label]))
                values.append(cost + worst(after, labels + label * (np.arange(4) == vertex)))
        return max(values)

    assert 2 - phi.mean() - 1e-9 <= worst(first, np.zeros(4, int)) <= first.details()["rel_empty"] + 1e-9


def test_two_cliques(scripted):
    """Keeping every label in g would make 4.88 mistakes here."""
    game = Game.node_labels(nx.barbell_graph(10, 0), budget=1)
    match, _ = scripted("rel-quadratic", game, np.repeat([1, -1], 10))
    assert (match.mistakes, match.mistake_bound) == pytest.approx((2.92, 4.35), abs=0.005)


def test_the_quadratic_relaxation_follows_its_definition(scripted, awkward):
    game, rng = Game.node_labels(awkward(300)), np.random.default_rng(0)
    labels, order = np.where(rng.random(300) < 0.9, 1, -1), rng.permutation(300)
    weights = game.graph.toarray()
    matrix = 2 * np.linalg.inv((np.diag(weights.sum(axis=1)) - weights) / 2 + np.eye(300) / 300)
    match, means = scripted("rel-quadratic:budget=0.5", game, labels, order)
    g = np.zeros(300)
    for t, vertex in enumerate(order):
        a, b = g @ matrix @ g + matrix.diagonal()[order[t:]].sum(), matrix[vertex] @ g
        z = (np.sqrt(a + 2 * b) - np.sqrt(a - 2 * b)) / 2
        assert means[t] == pytest.approx(np.clip(z, -1, 1), abs=1e-9)
        g[vertex] = labels[vertex] * (labels[vertex] * z < 1)
    assert match.details["rel_empty"] == pytest.approx(np.sqrt(matrix.trace()) / 2)


@pytest.mark.parametrize("unit", [1e-150, 1e16, 1e150])
@pytest.mark.parametrize("learner", BOUNDED)
def test_with_weights_far_from_the_budget(learner, unit, opposed, awkward):
    game = Game.node_labels(Game.node_labels(awkward(12)).graph * unit, budget=1)
    assert_within_bounds(opposed(learner, game, 3))


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("learner", BOUNDED)
def test_with_ties_and_vertices_that_never_come(learner, known, scripted, awkward):
    rng = np.random.default_rng(0)
    for graph in (awkward(10), awkward(26), nx.star_graph(25), nx.path_graph(26)) * 2:
        order = rng.permutation(len(graph))[:-3]
        game = Game.node_labels(graph, order if known else None, budget=rng.integers(2), rounds=len(order))
        assert_within_bounds(scripted(learner, game, rng.choice([-1, 0, 1, 1, 1], len(graph)), order)[0])


@pytest.mark.parametrize("learner", ["rel", "rel-quadratic", "auto"])
def test_unequal_stakes_withdraw_the_regret_bound(learner, scripted):
    match, _ = scripted(learner, Game.bits(4), [0.1, 0.1, 0.1, -1])
    assert match.bound is None
    assert match.mistakes <= match.mistake_bound + 1e-9


def test_a_smaller_budget_than_the_games_gives_no_regret_bound():
    for learner in ("rel:budget=1", "rel-quadratic:budget=1"):
        assert olframe.play(learner, "star-graph:budget=2").bound is None


@pytest.mark.parametrize("learner", EVERY)
def test_graphs_with_next_to_nothing_in_them(learner, scripted):
    for graph in (nx.empty_graph(1), nx.empty_graph(30), nx.path_graph(2)):
        match, means = scripted(learner, Game.node_labels(graph, budget=1), [1] * len(graph))
        assert means[0] == pytest.approx(0)
        assert match.mistake_bound is None or match.mistakes <= match.mistake_bound + 1e-9


@pytest.mark.parametrize("learner", EVERY)
def test_misuse_is_named(learner):
    with pytest.raises(olframe.Unsupported, match="max-cut"):
        olframe.make_learner(learner, Game.max_cut(4))
    player = olframe.make_learner(learner, Game.bits(4))
    for items in ((4,), (-1,), (0, 1)):
        with pytest.raises(olframe.InputError, match="from 0 to 3"):
            player.predict(items)
    player.update((2,), np.array([1.0, -1.0]))
    with pytest.raises(olframe.InputError, match="comes once"):
        player.predict((2,))


@pytest.mark.parametrize("player", [*EVERY, "star-graph"])
def test_olframe_check_passes(player, cli):
    status, out, _ = cli("check", player)
    assert status == 0, out
