import itertools

import networkx as nx
import numpy as np
import pytest

import olframe


class Script:
    """A Nature that presents ``order``, with the labels ``labels[vertex]``; 0 pays both labels alike."""

    def __init__(self, game, labels, order=None):
        self.game, self.labels, self.means = game, labels, []
        self.waiting = iter(next(each for each in (order, game.order, range(game.n)) if each is not None))

    def present(self):
        return (int(next(self.waiting)),)

    def reveal(self, items, prediction):
        self.means.append(prediction[1] - prediction[0])
        return np.array([-1.0, 1.0]) * self.labels[items[0]]


class Opponent:
    """Reads the learner's prediction at every hidden vertex, and asks for the one that suits it best.

    It contradicts the most confident prediction or, for its first ``patience`` rounds, gives +1 to the vertex
    that is least expected to have it, which builds up a confidence to betray.
    """

    def __init__(self, game, learner, patience):
        self.game, self.learner, self.patience = game, learner, patience
        self.hidden = list(range(game.n))

    def present(self):
        means = np.array([np.diff(self.learner.predict((vertex,)))[0] for vertex in self.hidden])
        self.patience -= 1
        return (self.hidden.pop(means.argmin() if self.patience >= 0 else np.abs(means).argmax()),)

    def reveal(self, items, prediction):
        return np.array([-1.0, 1.0]) * (1 if self.patience >= 0 or prediction[1] < 0.5 else -1)


@pytest.fixture
def scripted():
    """Play a learner on fixed labels; returns the match, and the learner's q in each round."""

    def play(learner, game, labels, order=None, seed=0):
        nature = Script(game, labels, order)
        return olframe.play(learner, nature, seed=seed, checkpoints=1), nature.means

    return play


@pytest.fixture
def opposed():
    def play(spec, game, patience):
        learner = olframe.make_learner(spec, game)
        return olframe.play(learner, Opponent(game, learner, patience), checkpoints=1)

    return play


@pytest.fixture
def distances():
    """By brute force: every labeling, and its distance to those that cut at most a budget."""

    def compute(game, budget):
        every = np.array(list(itertools.product((-1, 1), repeat=game.n)))
        cuts = (game.adjacency.sum() - ((every @ game.adjacency) * every).sum(axis=1)) / 4
        return every, (game.n - (every @ every[cuts <= budget + 1e-9].T).max(axis=1)) / 2

    return compute


@pytest.fixture
def awkward():
    """A weighted graph of n vertices: a component with cycles, a path and two isolated vertices."""

    def build(n, seed=0):
        size = (n - 2) * 2 // 3
        parts = nx.gnm_random_graph(size, 2 * size, seed=seed), nx.path_graph(n - 2 - size), nx.empty_graph(2)
        graph, rng = nx.disjoint_union_all(parts), np.random.default_rng(seed)
        for edge in graph.edges.values():
            edge["weight"] = rng.choice([0.25, 0.7, 1.0, 3.0])
        return graph

    return build
