"""Rel by playouts, against enumeration on graphs small enough for both."""

import networkx as nx
import numpy as np
import pytest

import olframe
from olframe import Game
from olframe_graphs.rel import table
from olframe_graphs.rel.complexity import Complexity


@pytest.fixture
def no_enumeration(monkeypatch):
    monkeypatch.setattr(table, "MOST_VERTICES", 0)


def priced(game, every, price):
    """min over f of d(y, f) + price·cut(f), for each row y."""
    cuts = (game.graph.sum() - ((every @ game.graph) * every).sum(axis=1)) / 4
    return ((game.n - every @ every.T) / 2 + price * cuts).min(axis=1)


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("oracle", ["tree program", "minimum cuts"])
def test_playouts_estimate_the_exact_strategy(oracle, scripted, distances, awkward):
    graph = nx.random_labeled_tree(9, seed=1) if oracle == "tree program" else awkward(9)
    game, labels = Game.node_labels(graph, budget=1), np.array([1, 1, -1, 1, 1, -1, -1, 1, 1])
    match, means = scripted("rel:playouts=2500", game, labels)
    every, phi = distances(game, 1)
    if oracle == "minimum cuts":
        phi = priced(game, every, match.details["price"])
    assert oracle in match.details["method"]
    assert match.details["sampling"] == 9 / (2 * 50)
    assert match.details["rel_empty"] >= 4.5 - phi.mean()
    phi = phi.reshape((2,) * 9)
    for label, mean in zip(labels, means, strict=True):
        assert mean == pytest.approx(phi[0].mean() - phi[1].mean(), abs=4 / 50)
        phi = phi[int(label > 0)]
    assert match.mistake_bound == pytest.approx(phi + match.details["rel_empty"] + 0.09, abs=0.01)


@pytest.mark.parametrize("price", [0.01, 0.3, 1, 50])
def test_the_bound_on_rel_empty_holds_and_is_not_idle(price, distances, awkward):
    for graph in (nx.path_graph(9), nx.complete_graph(9), awkward(9)):
        game = Game.node_labels(graph)
        exact = 4.5 - priced(game, distances(game, 0)[0], price).mean()
        assert exact <= Complexity(game.graph).at(price) + 1e-9 <= 2 * exact


@pytest.mark.parametrize(
    ("nature", "method"),
    [
        ("graph=tree,n=22,budget=0", "components"),
        ("graph=tree,n=16,budget=2", "enumeration"),
        ("graph=tree,n=23,budget=2", "playouts over a tree program"),
        ("game=bits,n=23,budget=2", "playouts over a tree program"),
        ("graph=grid,n=23,budget=2", "playouts over minimum cuts"),
    ],
)
def test_it_picks_the_method_and_says_which(nature, method):
    match = olframe.play("rel", f"planted:{nature}")
    assert match.details["method"] == method
    assert method in match.details["note"]
    assert ("in expectation" in match.details["note"]) == method.startswith("playouts")


def test_one_playout_needs_the_sampling_term():
    match = olframe.play("rel:playouts=1", "adaptive-max-cut:game=bits,n=200,budget=1")
    assert match.details["sampling"] == 100
    assert match.mistake_bound - 100 < match.mistakes <= match.mistake_bound
