"""The baselines against their definitions, and the star."""

import networkx as nx
import numpy as np
import pytest

import olframe
from olframe import Game
from olframe_graphs import harmonic


@pytest.mark.parametrize("largest_dense", [0, 1000])
def test_harmonic_is_the_sign_of_a_fresh_solution(largest_dense, scripted, awkward, monkeypatch):
    monkeypatch.setattr(harmonic, "_LARGEST_DENSE", largest_dense)
    monkeypatch.setattr(harmonic, "_DELAY", 7)
    graph, rng = awkward(90), np.random.default_rng(0)
    labels, order = rng.choice([-1, 1], 90), rng.permutation(90)
    laplacian = nx.laplacian_matrix(graph).toarray()
    _, means = scripted("harmonic", Game.node_labels(graph), labels, order)
    for t in range(90):
        seen, hidden = order[:t], order[t:]
        pull = -laplacian[np.ix_(hidden, seen)] @ labels[seen]
        value = np.linalg.lstsq(laplacian[np.ix_(hidden, hidden)], pull)[0][0]
        assert means[t] == np.sign(value if abs(value) > 1e-8 else labels[seen].sum())


def test_neighbours_weighs_the_votes_and_falls_back_on_the_majority(scripted):
    graph = nx.empty_graph(5)
    graph.add_weighted_edges_from([(0, 3, 1.0), (1, 3, 1.0), (2, 3, 2.5)])
    assert scripted("neighbours", Game.node_labels(graph), [1, 1, -1, 1, 1])[1] == [0, 1, 1, -1, 1]


@pytest.mark.parametrize("learner", ["harmonic", "rel-quadratic"])
def test_a_graph_too_large_is_refused_at_once(learner):
    with pytest.raises(olframe.TooLarge):
        olframe.make_learner(learner, Game.bits(300_000))


@pytest.mark.parametrize(("centre", "places"), [("first", {0}), ("last", {3}), ("random", {0, 1, 2, 3})])
def test_the_star_puts_its_centre_where_asked(centre, places):
    found = set()
    for seed in range(30):
        star = olframe.make_nature(f"star-graph:n=4,centre={centre},order=known", seed)
        order = [star.present()[0] for _ in range(4)]
        assert order == star.game.order.tolist()
        assert [star.reveal((vertex,), np.full(2, 0.5))[1] for vertex in range(4)] == [-1, 1, 1, 1]
        found.add(order.index(0))
    assert found == places
    assert star.game.graph.sum(axis=1).tolist() == [3, 1, 1, 1]


@pytest.mark.parametrize("params", ["n=1", "noise=2", "centre=middle", "budget=-1"])
def test_the_star_names_a_bad_parameter(params):
    with pytest.raises(olframe.InputError, match=params.partition("=")[0]):
        olframe.make_nature(f"star-graph:{params}")
