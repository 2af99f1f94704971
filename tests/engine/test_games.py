import networkx
import numpy as np
import pytest
import scipy.sparse

import olframe
from olframe import Game


@pytest.mark.parametrize(
    ("game", "shown"),
    [
        (Game.local(5, 3, r=3, rounds=7), ("local", 5, 3, 3, (3, 3, 3), 7)),
        (Game.max_cut(5), ("max-cut", 5, 2, 2, (2,), None)),
        (Game.clusters(5, 4), ("clusters", 5, 4, 2, (2,), None)),
        (Game.gambling(5), ("gambling", 5, 5, 2, (2,), None)),
        (Game.bits(5), ("bits", 5, 2, 1, (2,), 5)),
        (Game.node_labels(networkx.path_graph(5), order=[4, 2]), ("node-labels", 5, 2, 1, (2,), 2)),
    ],
)
def test_what_a_game_shows(game, shown):
    assert (game.kind, game.n, game.k, game.r, game.shape, game.rounds) == shown
    assert game.replace() == game != game.replace(rounds=1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Game.max_cut(1), "n must be at least 2"),
        (lambda: Game.max_cut(2.5), "n must be a whole number"),
        (lambda: Game.max_cut(4, rounds=0), "rounds must be"),
        (lambda: Game.local(4, 1), "k must be"),
        (lambda: Game.local(99, 10, r=9), r"10\^9 outcomes"),
        (lambda: Game.bits(3, order=[0, 1, 1]), "vertex 1 more than once"),
        (lambda: Game.bits(3, order=[0, 3]), "from 0 to 2"),
        (lambda: Game.bits(3, budget=-1), "budget"),
        (lambda: Game.node_labels(np.ones((2, 3))), "square"),
        (lambda: Game.node_labels(-np.ones((2, 2))), "not negative"),
        (lambda: Game.node_labels("graph.gml"), "not str"),
        (lambda: Game.node_labels(networkx.Graph([(0, 1, {"weight": "x"})])), "weights must be numbers"),
    ],
)
def test_a_bad_game_names_the_cause(make, cause):
    with pytest.raises(olframe.InputError, match=cause):
        make()


def test_networkx_and_scipy_graphs_become_one_symmetric_matrix_without_loops():
    named = networkx.DiGraph([("a", "b", {"weight": 2}), ("b", "c"), ("c", "c")])
    matrix = scipy.sparse.coo_matrix([[0, 2, 0], [0, 0, 0], [0, 1, 5]])
    for graph in (named, matrix):
        assert Game.node_labels(graph).graph.toarray().tolist() == [[0, 2, 0], [2, 0, 1], [0, 1, 0]]


def test_a_new_game_needs_only_its_rules():
    class Parity(olframe.Rules):
        kind = "parity"

        def outcomes(self, game, labels):
            return np.eye(2)[labels.sum(axis=1) % 2]

        def best(self, game, totals, quick):
            tables = totals.sums[:, np.indices((2,) * game.r).sum(axis=0) % 2]
            return Game.local(game.n, 2, game.r).best(olframe.Totals(totals.queries, tables), quick)

    class Odd:
        game = Game(Parity(), n=4, r=3, rounds=50)

        def present(self):
            return 0, 1, 2

        def reveal(self, items, prediction):
            return [-1, 1]

    match = olframe.play("hedge", Odd)
    assert (match.game, match.best.lower) == ("parity", 50)
    assert 0 < match.regret.upper <= match.bound


def test_vertices_numbered_from_zero_keep_their_numbers_in_whatever_order_they_were_added():
    game = Game.node_labels(networkx.Graph([(2, 0), (0, 1)]), order=[2, 0, 1])
    assert game.graph.toarray().tolist() == [[0, 1, 1], [1, 0, 0], [1, 0, 0]]
    assert game.order.tolist() == [2, 0, 1]


@pytest.mark.parametrize("names", ["abc", [1, 2, 3], [(0, 0), (0, 1), (1, 1)]])
def test_an_order_gives_vertices_by_name_or_by_number(names):
    graph = networkx.path_graph(names)
    by_name = Game.node_labels(graph, order=(names[item] for item in (2, 0, 1)))
    assert by_name.order.tolist() == [2, 0, 1]
    assert by_name == Game.node_labels(graph, order=np.array([2, 0, 1]))


@pytest.mark.parametrize(
    ("names", "order", "cause"),
    [
        ("abc", ["a", "z"], "'z', which is not a vertex"),
        ("abc", ["b", "a", "b"], "vertex 'b' more than once"),
        ([1, 2, 3], [1, 2], "own vertices or item numbers"),
    ],
)
def test_a_bad_order_of_named_vertices_names_the_cause(names, order, cause):
    with pytest.raises(olframe.InputError, match=cause):
        Game.node_labels(networkx.path_graph(names), order=order)


@pytest.mark.parametrize("items", [(0, 0), (0, 4), (-1, 1), (0, 1, 2), (0.5, 1), ("a", "b"), 3])
def test_a_query_is_distinct_whole_numbers_in_range(items):
    game = olframe.Game.max_cut(4)
    assert game.check_query(np.array([3, 0])) == (3, 0)
    with pytest.raises(olframe.InputError, match="2 distinct items from 0 to 3"):
        game.check_query(items)
