"""The comparator of the vertex games, judged by enumeration."""

import itertools
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import olframe
from olframe.comparator import budgets_general
from olframe.comparator.budgets_general import Search


def cut(adjacency, labelings):
    return ((labelings @ adjacency) * (1 - labelings)).sum(axis=-1)


def problem(family, n, seed, weights=(1.0,)):
    rng = np.random.default_rng(seed)
    graph = {
        "path": lambda: nx.path_graph(n),
        "star": lambda: nx.star_graph(n - 1),
        "tree": lambda: nx.random_labeled_tree(n, seed=seed),
        "forest": lambda: nx.random_labeled_rooted_forest(n, seed=seed),
        "sparse": lambda: nx.gnm_random_graph(n, 2 * n, seed=seed),
    }[family]()
    for edge in graph.edges.values():
        edge["weight"] = rng.choice(weights)
    game = olframe.Game.node_labels(graph, budget=float(rng.choice([0, 1, 2, 3.5, 6])))
    asked = rng.permutation(n)[: rng.integers(n // 2, n + 1)]
    signs = rng.choice([-1.0, 1.0], len(asked))
    payoffs = rng.uniform(-1, 1, (len(asked), 2)) if seed % 2 else np.stack([-signs, signs], axis=1)
    return game, olframe.Totals.of(asked[:, None], payoffs)


def earned(totals, labelings):
    return totals.sums[np.arange(len(totals.sums)), labelings[..., totals.queries[:, 0]]].sum(axis=-1)


EVERY = np.array(list(itertools.product((0, 1), repeat=14)))


@pytest.mark.parametrize("weights", [(1.0,), (0.5, 1.5, 4.0), (1.0, 2**0.5, np.pi)])
@pytest.mark.parametrize("family", ["path", "star", "tree", "forest", "sparse"])
def test_small_graphs_are_exact(family, weights):
    for seed in range(8):
        game, totals = problem(family, 14, seed, weights)
        best = game.best(totals)
        truth = earned(totals, EVERY[cut(game.graph, EVERY) <= game.budget]).max()
        assert (best.method, best.lower) == ("exact", best.upper)
        assert best.lower == pytest.approx(truth) == earned(totals, best.labeling)
        assert cut(game.graph, best.labeling) <= game.budget


@pytest.mark.parametrize("quick", [True, False])
@pytest.mark.parametrize("flow_edges", [0, 1000])
def test_the_search_brackets_the_truth(quick, flow_edges, monkeypatch):
    monkeypatch.setitem(budgets_general._MOST_FLOW_EDGES, quick, flow_edges)
    for seed in range(12):
        game, _ = problem("sparse", 14, seed, (0.3, 1.0, 2**0.5))
        gains = np.random.default_rng(seed).normal(size=14) * 2
        gains = gains if seed % 2 else 2 * gains.round()
        search = Search(game.graph, game.budget + 1, gains)
        search.run(quick)
        truth = (EVERY[cut(game.graph, EVERY) <= game.budget + 1] @ gains).max()
        assert cut(game.graph, search.labeling) <= game.budget + 1
        assert gains @ search.labeling - 1e-9 <= truth <= search.upper + 1e-9
        assert quick or search.closed


@pytest.mark.parametrize("family", ["path", "star", "forest"])
def test_large_forests_agree_with_the_integer_program(family):
    for seed in range(3):
        game, totals = problem(family, 120, seed)
        game = game.replace(budget=60 if seed == 2 else 7)
        gains = np.bincount(totals.queries[:, 0], np.diff(totals.sums)[:, 0], game.n)
        search = Search(game.graph, game.budget, gains)
        search.run(quick=False)
        best = game.best(totals, quick=True)
        assert best.method == "exact"
        assert cut(game.graph, best.labeling) <= game.budget
        assert best.lower == pytest.approx(earned(totals, search.labeling))


def test_a_planted_cut_is_found_on_a_large_graph():
    graph = nx.grid_2d_graph(40, 40)
    labels = np.array([int(row < 20) for row, _ in graph])
    noisy = labels ^ (np.random.default_rng(0).random(1600) < 0.1)
    totals = olframe.Totals.of(np.arange(1600)[:, None], np.stack([1.0 - 2 * noisy, 2.0 * noisy - 1], axis=1))
    game = olframe.Game.node_labels(graph, budget=40)
    best = game.best(totals)
    assert cut(game.graph, best.labeling) <= 40
    assert earned(totals, labels) <= best.lower <= best.upper <= best.lower + 10


def test_weights_that_add_up_to_the_budget_fit_in_it():
    graph = nx.Graph([(0, 1, {"weight": 0.1}), (1, 2, {"weight": 0.2}), (2, 3, {"weight": 0.2})])
    totals = olframe.Totals.of([[0], [1], [2]], [[1, -1], [-1, 1], [1, -1]])
    assert olframe.Game.node_labels(graph, budget=0.3).best(totals).lower == 3


def test_small_cases_compile_nothing():
    script = (
        "import sys, olframe; olframe.play('rel:budget=1', 'star-graph:n=101,budget=1');"
        "olframe.Game.bits(100, budget=3).best(olframe.Totals.of([[0]], [[0, 1]]));"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_quick_bracket_finds_communities_under_heavy_noise():
    nature = olframe.make_nature("planted:graph=blocks,n=3000")
    noisy = nature.hidden ^ (np.random.default_rng(0).random(3000) < 0.3)
    totals = olframe.Totals.of(np.arange(3000)[:, None], np.stack([1.0 - 2 * noisy, 2.0 * noisy - 1], axis=1))
    game = nature.game.replace(budget=1.05 * cut(nature.game.graph, nature.hidden))
    best = game.best(totals, quick=True)
    assert cut(game.graph, best.labeling) <= game.budget
    assert earned(totals, nature.hidden) <= best.lower <= game.best(totals).upper <= best.upper
