"""The labeler against the harmonic solution, against chance, and against its own promises."""

import copy
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import olframe
from olframe import InputError, Labeler
from olframe.predictor.archive import read_model, write_model


def planted(classes, size, inside, outside, seed=0):
    return nx.planted_partition_graph(classes, size, inside, outside, seed=seed), np.arange(
        classes * size
    ) // size


def sample(truth, count, seed=0):
    return {int(v): int(truth[v]) for v in np.random.default_rng(seed).permutation(len(truth))[:count]}


def scored(labeler, truth):
    """Each unlabelled vertex's stated probability, and whether its class is right."""
    frame = labeler.to_frame().cast({"vertex": int, "class": int})
    return frame["probability"].to_numpy(), frame["class"].to_numpy() == truth[frame["vertex"]]


def table(labeler):
    return labeler.to_frame().rows()


def test_it_is_the_model_that_rel_guarded_plays():
    graph, truth = planted(2, 40, 0.15, 0.05)
    labeler, learner = (
        Labeler(graph, sample(truth, 30)),
        olframe.make_learner("rel-guarded", olframe.Game.node_labels(graph)),
    )
    for vertex in labeler._known.in_order().tolist():
        learner.update((vertex,), np.array([-1.0, 1.0]) * (2 * truth[vertex] - 1))
    for vertex in set(graph) - set(labeler.labelled):
        assert list(labeler.probabilities(vertex).values()) == learner.forecast((vertex,)).tolist()


def test_a_dozen_classes_one_label_at_a_time_beat_the_harmonic_solution():
    ours = theirs = 0
    for seed in range(40):
        graph, truth = planted(12, 8, 0.5, 0.02, seed)
        labeler, laplacian = Labeler(graph), nx.laplacian_matrix(graph).toarray() + 1e-9 * np.eye(96)
        order = np.random.default_rng(seed).permutation(96)
        for t, vertex in enumerate(order.tolist()):
            seen, hidden = order[:t], order[t:]
            pull = -laplacian[np.ix_(hidden, seen)] @ np.eye(12)[truth[seen]]
            theirs += np.linalg.solve(laplacian[np.ix_(hidden, hidden)], pull)[0].argmax() != truth[vertex]
            ours += labeler.labels().get(vertex) != truth[vertex]
            labeler.learn(vertex, truth[vertex])
    assert ours < 0.95 * theirs


@pytest.mark.parametrize("noise", [0.0, 0.3, 1.0])
def test_probabilities_are_calibrated_though_the_labels_come_class_by_class(noise):
    """Noise 1 is a coin flip, where anything better than chance would be a leak."""
    graph, clean = planted(4, 300, 0.02, 0.002)
    stated, right = [], []
    for seed in range(4):
        rng, labeler = np.random.default_rng(seed), Labeler(graph)
        truth = np.where(rng.random(1200) < noise, rng.integers(4, size=1200), clean)
        for vertex, label in sorted(sample(truth, 300, seed + 10).items(), key=lambda pair: pair[1]):
            labeler.learn(vertex, label)
        chances, hits = scored(labeler, truth)
        stated, right = np.append(stated, chances), np.append(right, hits)
    assert np.abs(np.bincount((10 * stated).astype(int), stated - right)).sum() / len(right) < 0.07
    assert right.mean() == pytest.approx(0.25 + 0.72 * (1 - noise), abs=0.05)


def test_labels_reach_the_middle_of_a_long_path():
    found = Labeler(nx.path_graph(2000), {0: "left", 1999: "right"}).labels()
    assert np.mean([found[v] == ("left" if v < 1000 else "right") for v in range(2000)]) > 0.9


def test_it_learns_which_class_lies_beside_which():
    """Classes 0 and 1 are joined, and so are 2 and 3, but none to itself."""
    pair = nx.bipartite.random_graph(100, 100, 0.06, seed=0)
    truth = np.arange(400) // 100
    assert scored(Labeler(nx.disjoint_union(pair, pair), sample(truth, 160)), truth)[1].mean() > 0.9


def test_vertices_and_classes_keep_their_types(tmp_path):
    labeler = Labeler(nx.grid_2d_graph(4, 4))
    assert (labeler.probabilities((0, 0)), labeler.labels(), table(labeler)) == ({}, {}, [])
    labeler.learn((0, 0), np.int64(7))
    assert labeler.probabilities((3, 3)) == {7: 1.0}
    labeler.learn_many({(3, 3): "NA", (0, 1): "7", (1, 1): None, (2, 2): float("nan")})
    labeler.save(tmp_path / "m")
    for each in (labeler, Labeler.load(tmp_path / "m"), copy.deepcopy(labeler)):
        assert each.labelled == {(0, 0): 7, (0, 1): 7, (3, 3): "NA"}
        assert each.probabilities((3, 3)) == {7: 0.0, "NA": 1.0}
        assert sum(each.probabilities((1, 2)).values()) == pytest.approx(1)
        assert (len(each.labels()), each.labels()[1, 0]) == (16, 7)


def test_no_form_or_order_of_the_input_changes_the_answer():
    graph, truth = planted(3, 20, 0.3, 0.05)
    labels, edges = sample(truth, 15), list(graph.edges)[::-1]
    frame = pl.DataFrame(edges, ["source", "target"], orient="row")
    attributed = nx.Graph(edges)
    nx.set_node_attributes(attributed, labels, "topic")
    others = [
        Labeler(nx.to_scipy_sparse_array(graph), dict(reversed(labels.items()))),
        Labeler(
            nx.to_numpy_array(graph) * 4,
            pl.DataFrame({"vertex": list(labels), "class": list(labels.values())}),
        ),
        Labeler(frame, labels),
        Labeler(attributed, "topic"),
        Labeler(graph, pd.Series(labels, dtype="Int64").reindex(range(60))),
    ]
    assert all(table(other) == table(Labeler(graph, labels)) for other in others)


@pytest.mark.parametrize("pause", [0, 3, 37, 50])
def test_neither_a_question_nor_saving_changes_what_follows(pause, tmp_path):
    graph, truth = planted(5, 20, 0.3, 0.05)
    quiet, asked = Labeler(graph), Labeler(graph)
    for at, (vertex, label) in enumerate(sample(truth, 52).items()):
        if at == pause:
            asked.save(tmp_path / "m")
            asked = Labeler.load(tmp_path / "m")
        asked.probabilities(vertex), asked.labels()
        asked.learn(vertex, label), quiet.learn(vertex, label)
    assert table(asked) == table(quiet)


def test_a_correction_leaves_no_trace():
    graph, truth = planted(3, 20, 0.3, 0.05)
    labels = sample(truth, 15)
    vertex = next(iter(labels))
    labeler = Labeler(graph, labels | {vertex: "typo"})
    labeler.labels()
    labeler.learn(vertex, labels[vertex], replace=True)
    assert (labeler.classes, table(labeler)) == ([0, 1, 2], table(Labeler(graph, labels)))
    assert labeler.learn_many(labels) == 0


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({2: "b", 99: "a"}, "'99' is not a vertex"),
        ({2: "b", 0: "b"}, "already has the class 'a'"),
        ({2: "b", "2": "c"}, "already has the class 'b'"),
        ({2: "b", 3: 0.5}, "a class is text or a whole number"),
        ([(1, "a")], r"give dict\(pairs\)"),
        (np.arange(5), "not ndarray"),
        (pd.Series(["a", "b"], [2, 2]), "twice"),
    ],
)
def test_bad_labels_change_nothing(labels, cause):
    labeler = Labeler(nx.path_graph(5), {0: "a"})
    with pytest.raises(InputError, match=cause):
        labeler.learn_many(labels)
    assert (labeler.labelled, labeler.classes) == ({0: "a"}, ["a"])


@pytest.mark.parametrize(("vertex", "label"), [(-1, "a"), ([1], "a"), (1, None), (1, " "), (1, float("nan"))])
def test_a_bad_label_is_refused(vertex, label):
    with pytest.raises(InputError):
        Labeler(nx.path_graph(5)).learn(vertex, label)


@pytest.mark.parametrize(
    "graph", [nx.Graph(), np.ones((2, 3)), -np.ones((2, 2)), nx.Graph([(0, 1, {"weight": -1})]), 7]
)
def test_a_bad_graph_is_refused(graph):
    with pytest.raises(InputError):
        Labeler(graph)


@pytest.mark.parametrize(
    "graph", [nx.empty_graph(3), nx.path_graph(3), nx.complete_graph(40), nx.star_graph(300)]
)
def test_a_graph_with_nothing_to_say_still_gives_probabilities(graph):
    chances = Labeler(graph, {0: "a", 1: "b"}).probabilities(2)
    assert min(chances.values()) > 0
    assert sum(chances.values()) == pytest.approx(1)


def test_too_many_classes_for_the_memory_are_refused(monkeypatch):
    monkeypatch.setenv("OLFRAME_MEMORY_GB", "0.01")
    with pytest.raises(olframe.TooLarge, match="1,000 classes"):
        Labeler(nx.path_graph(1001), {v: v for v in range(1000)}).labels()


@pytest.mark.parametrize(
    ("name", "value"),
    [("graph/heads", 99), ("graph/weights", -1), ("labels/given", 5), ("labels/recent", 19)],
)
def test_a_file_whose_parts_do_not_fit_is_refused(name, value, tmp_path):
    labeler = Labeler(nx.path_graph(20), {v: v % 2 for v in range(8)})
    labeler.learn(9, 1)
    labeler.save(tmp_path / "m")
    header, arrays = read_model(tmp_path / "m")
    arrays[name][0] = value
    write_model(tmp_path / "m", header, arrays)
    with pytest.raises(InputError, match="damaged"):
        Labeler.load(tmp_path / "m")


def test_what_could_be_misread_is_refused():
    graph = nx.path_graph(5)
    with pytest.raises(InputError, match="this one is a matrix"):
        Labeler(nx.to_pandas_adjacency(graph))
    with pytest.raises(InputError, match="no file and no attribute"):
        Labeler(graph, "topic")
    with pytest.raises(InputError, match="not Game"):
        Labeler(olframe.Game.node_labels(graph))


def test_a_model_of_format_2_opens_and_goes_on():
    path = Path(__file__).parent / "version-2" / "labels.model"
    loaded, fresh = Labeler.load(path), Labeler(nx.grid_2d_graph(4, 4), {(0, at): "top" for at in range(4)})
    fresh.learn_many({(3, at): 7 for at in range(4)})
    fresh.learn((1, 1), "top")
    for each in (loaded, fresh):
        each.learn((2, 2), 7)
    assert (loaded.labelled, table(loaded)) == (fresh.labelled, table(fresh))
    with pytest.raises(InputError, match="a model of node-labels"):
        olframe.Predictor.load(path)


def test_true_and_1_are_two_classes():
    labeler = Labeler(nx.path_graph(4), {0: True, 3: 1})
    assert list(map(str, labeler.labels().values())) == ["True", "True", "1", "1"]
