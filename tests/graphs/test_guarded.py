"""The guard against its definition, and the proposer against the baselines."""

import itertools
import math

import attrs
import networkx as nx
import numpy as np
import pytest
from scipy.special import logsumexp

import olframe
from olframe import Game, Spec
from olframe_graphs.guarded import field
from olframe_graphs.guarded.terrain import terrain_of


def guard_potential(n, changes):
    count = math.ceil(math.sqrt(n))
    flips = np.sin(np.pi * (np.arange(count) + 0.5) / (2 * count)) ** 2
    log_mean = logsumexp(changes * np.log(flips) + (n - 1 - changes) * np.log1p(-flips)) - np.log(count)
    return math.log2(n) + 0.5 - log_mean / (2 * math.log(2))


@attrs.define
class Stubborn:
    game: Game
    rng: np.random.Generator
    move: object = (1.0, 0.0)

    def predict(self, items):
        return self.move

    def update(self, items, payoff):
        pass


def guarded(move):
    return Spec("rel-guarded", learner=Spec(Stubborn, move=move))


@pytest.mark.parametrize(("n", "bound"), [(10, 7.0740005814), (101, 12.9597843495)])
def test_the_bound_on_the_star(n, bound):
    assert olframe.play("auto", f"star-graph:n={n}").mistake_bound == pytest.approx(bound, abs=1e-9)


@pytest.mark.parametrize("flip", [0.0, 0.03, 0.5, 1.0])
@pytest.mark.parametrize("n", [16, 17, 1500])
def test_the_bound_counts_changes_along_a_depth_first_line(n, flip, scripted, awkward):
    game, rng = Game.node_labels(awkward(n)), np.random.default_rng(0)
    line = list(nx.dfs_preorder_nodes(nx.from_scipy_sparse_array(game.graph)))
    changes = rng.random(n - 1) < flip
    labels = np.empty(n)
    labels[line] = np.append(1, (-1) ** changes.cumsum())
    match, _ = scripted(guarded((1.0, 0.0)), game, labels, rng.permutation(n))
    assert match.mistakes <= match.mistake_bound == pytest.approx(guard_potential(n, changes.sum()))


def test_a_chain_that_fell_far_behind_comes_back(scripted):
    labels = np.append(np.ones(2000), (-1) ** np.arange(1, 4001))
    match, _ = scripted(guarded((1.0, 0.0)), Game.bits(6000), labels)
    assert match.mistakes <= match.mistake_bound == pytest.approx(guard_potential(6000, 4000))


def test_a_hostile_proposer_spends_all_the_slack_and_no_more(scripted):
    match, _ = scripted(guarded((1.0, 0.0)), Game.bits(500), np.ones(500))
    assert match.mistake_bound - 1e-5 < match.mistakes <= match.mistake_bound < 15
    assert match.details["clipped"] > 480


def test_a_good_proposer_is_left_alone(scripted):
    match, _ = scripted(guarded((0.0, 1.0)), Game.bits(500), np.ones(500))
    assert (match.mistakes, match.details["clipped"]) == (0, 0)


@pytest.mark.parametrize("move", [None, "up", (math.nan, 1.0), (2.0, -1.0), (0.2, 0.2), (1.0,)])
def test_the_chains_stand_in_for_a_move_that_is_no_distribution(move, scripted):
    match, _ = scripted(guarded(move), Game.bits(100), np.ones(100))
    assert match.mistakes < 4
    assert match.details["clipped"] == 0


def test_the_regret_bound_covers_every_labeling(scripted, distances):
    game = Game.node_labels(nx.disjoint_union(nx.balanced_tree(2, 2), nx.path_graph(2)), budget=1)
    every, phi = distances(game, 1)
    line = list(nx.dfs_preorder_nodes(nx.from_scipy_sparse_array(game.graph)))
    potentials = [guard_potential(9, changes) for changes in (np.diff(every[:, line]) != 0).sum(axis=1)]
    assert min((potentials - phi).max(), 9) <= olframe.make_learner("auto", game).bound() / 2


def test_contradiction_costs_it_little_more_than_half_the_rounds():
    nature = "adaptive-max-cut:graph=blocks,n=400"
    assert olframe.play("auto", nature).mistakes < 215
    assert olframe.play("harmonic", nature).mistakes > 380


def communities():
    sizes = [150, 100, 60, 40]
    graph = nx.random_partition_graph(sizes, 0.06, 0.008, seed=0)
    return graph, np.repeat([1, -1, -1, -1], sizes)


def noisy_regions():
    graph = nx.random_geometric_graph(400, 0.09, seed=0)
    clean = [1 if sum(position) > 1 else -1 for _, position in graph.nodes(data="pos")]
    return graph, clean * np.random.default_rng(0).choice([-1, 1], 400, p=[0.1, 0.9])


def two_sides():
    return nx.bipartite.random_graph(150, 150, 0.04, seed=0), np.repeat([1, -1], 150)


@pytest.mark.parametrize(("problem", "share"), [(communities, 0.9), (noisy_regions, 1.05), (two_sides, 0.3)])
def test_its_mistakes_beside_the_better_baseline(problem, share, scripted):
    graph, labels = problem()
    game = Game.node_labels(graph)
    orders = [np.random.default_rng(seed).permutation(game.n) for seed in range(4)]
    auto, *others = (
        sum(scripted(learner, game, labels, order)[0].mistakes for order in orders)
        for learner in ("auto", "harmonic", "neighbours")
    )
    assert auto < share * min(others)


def test_the_forecast_is_near_the_entropy_of_the_noise():
    match = olframe.play("auto", "planted:graph=blocks,n=4000,noise=0.1")
    assert 0.3 < match.log_loss < 0.36  # the entropy is 0.325


def test_neither_the_seed_nor_the_unit_of_weight_matters(scripted, awkward):
    graph, labels = Game.node_labels(awkward(80)).graph, np.random.default_rng(0).choice([-1, 1], 80)
    transcripts = [
        scripted("auto", Game.node_labels(graph * unit), labels, seed=seed)[1]
        for unit, seed in itertools.product((1, 2.0**-200, 2.0**200), (0, 1))
    ]
    assert all(transcript == transcripts[0] for transcript in transcripts)


def test_weights_far_apart_and_a_huge_hub_keep_the_forecast_finite(scripted):
    rng = np.random.default_rng(0)
    for graph in (nx.gnm_random_graph(300, 900, seed=0), nx.star_graph(5000)):
        for edge in graph.edges.values():
            edge["weight"] = 10 ** rng.uniform(-30, 30)
        match, _ = scripted("auto", Game.node_labels(graph), rng.choice([-1, 1], len(graph)))
        assert match.log_loss < 0.8


def test_prefetching_changes_no_forecast():
    """Isolated vertices take the field past the size at which it starts to prefetch."""
    graph = Game.node_labels(nx.gnm_random_graph(200, 800, seed=0)).graph
    labels, fields = np.random.default_rng(0).choice(3, 200), []
    for n in (10_000, 20_000):
        graph.resize(n, n)
        terrain, state = terrain_of(graph), field.new_field(np.full(n, 16.0), 3)
        for vertex, label in enumerate(labels.tolist()):
            field.spread(terrain, state, vertex, label)
        fields.append(state.rows[:200])
    assert fields[0][:, field._PULLS].any()
    assert fields[0].tolist() == fields[1].tolist()
