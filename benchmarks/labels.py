"""`Labeler` beside the harmonic solution and NetworkX: errors, calibration, speed and scale."""

import multiprocessing
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import scipy.linalg
import scipy.sparse
from networkx.algorithms.node_classification import harmonic_function, local_and_global_consistency

import olframe
from benchmarks.common import data_directory, print_table
from benchmarks.graphs import ORDERS, Row, graph_files, play, recording


class Labelled(NamedTuple):
    adjacency: Any
    truth: olframe.Ints


def real_graphs(folder: Path) -> dict[str, Labelled]:
    graphs = {}
    for name, (path, labels) in graph_files(folder).items():
        whole = olframe.Labeler(path, labels)
        truth = np.unique(list(whole.labels().values()), return_inverse=True)[1]
        graphs[name] = Labelled(whole.graph.adjacency, truth)
    return graphs


def planted(n: int, classes: int, inside: float, outside: float, seed: int = 0) -> Labelled:
    """A vertex draws about ``inside`` neighbours from its class, and ``outside`` from the whole graph."""
    rng = np.random.default_rng(seed)
    tails = rng.integers(n, size=round(n * (inside + outside) / 2))
    own = tails % classes
    mates = own + classes * rng.integers((n - own + classes - 1) // classes)
    heads = np.where(rng.random(len(tails)) * (inside + outside) < inside, mates, rng.permutation(tails))
    names = rng.permutation(n)
    ends = names[tails[tails != heads]], names[heads[tails != heads]]
    arcs = scipy.sparse.csr_array((np.ones(len(ends[0])), ends), (n, n))
    return Labelled((arcs + arcs.T).sign(), np.argsort(names) % classes)


def harmonic_errors(graph: Labelled, order: olframe.Ints) -> float:
    """Of the exact harmonic solution, vertex by vertex. The majority so far breaks ties, and then chance.

    Row i of a Laplacian's Cholesky factor gives the harmonic value at i from the values after i.
    """
    backwards = order[::-1]
    laplacian = scipy.sparse.csgraph.laplacian(graph.adjacency[backwards][:, backwards]).toarray()
    factor = scipy.linalg.cholesky(laplacian + 1e-10 * np.eye(len(order)))
    is_class = np.eye(graph.truth.max() + 1)[graph.truth[backwards]]
    values = -np.triu(factor, 1) @ is_class / factor.diagonal()[:, None]
    earlier = is_class.sum(axis=0) - is_class.cumsum(axis=0)
    votes = np.where(values > values.max(axis=1, keepdims=True) - 1e-8, earlier, -1)
    is_best = votes == votes.max(axis=1, keepdims=True)
    right = is_best * is_class / is_best.sum(axis=1, keepdims=True)
    return float(len(order) - right[:-1].sum())  # before the first label, nobody knows a class to guess


def labeler_errors(graph: Labelled, order: olframe.Ints) -> int:
    labeler, errors = olframe.Labeler(graph.adjacency), 0
    for vertex, label in zip(order.tolist(), graph.truth[order].tolist(), strict=True):
        chances = labeler.probabilities(vertex)
        errors += max(chances, key=chances.__getitem__, default=None) != label
        labeler.learn(vertex, label)
    return errors


def one_at_a_time(name: str, graphs: list[Labelled]) -> Row:
    """Each of ``graphs`` is played in an order of its own."""
    totals = np.zeros((2, 2))
    for seed, graph in enumerate(graphs):
        order = np.random.default_rng(seed).permutation(len(graph.truth))
        totals[0] += harmonic_errors(graph, order), labeler_errors(graph, order)
        for label in range(graph.truth.max() + 1):
            nature = olframe.replay(recording(graph.adjacency, np.where(graph.truth == label, 1, -1)))
            totals[1] += [play(learner, nature, seed).mistakes for learner in ("harmonic", "rel-guarded")]
    cells = (f"{ours:.1f} / {theirs:.1f} = {ours / theirs:.2f}" for theirs, ours in totals / len(graphs))
    return name, f"{len(graph.truth):,}", graph.truth.max() + 1, *cells


def timed(method: Callable[[nx.Graph], Any], network: nx.Graph) -> tuple[Any, float]:
    started = time.process_time()
    return method(network), time.process_time() - started


def by_labeler(network: nx.Graph) -> list[Any]:
    return list(olframe.Labeler(network, "label").labels().values())


def from_a_sample(name: str, graph: Labelled, count: int) -> Row:
    """Every method starts from the same NetworkX graph, and is scored on its unlabelled vertices."""
    methods = harmonic_function, local_and_global_consistency, by_labeler
    right, seconds, stated = np.zeros((ORDERS, 3)), np.zeros((ORDERS, 3)), np.zeros(ORDERS)
    for seed in range(ORDERS):
        given, hidden = np.split(np.random.default_rng(seed).permutation(len(graph.truth)), [count])
        network = nx.from_scipy_sparse_array(graph.adjacency)
        nx.set_node_attributes(network, {at: int(graph.truth[at]) for at in given.tolist()}, "label")
        for at, method in enumerate(methods):
            found, seconds[seed, at] = timed(method, network)
            right[seed, at] = (found == graph.truth)[hidden].mean()
        stated[seed] = olframe.Labeler(network, "label").to_frame()["probability"].mean()
    cells = zip(right.mean(axis=0), 1e3 * np.median(seconds, axis=0), strict=True)
    return name, count, *(f"{share:.1%}, {spent:.1f} ms" for share, spent in cells), f"{stated.mean():.1%}"


def one_large_graph(n: int, share: float) -> Row:
    """Run in a fresh process, whose peak memory is this job's and the generator's."""
    olframe.Labeler(nx.path_graph(3), {0: 0, 2: 1}).labels()
    graph, count = planted(n, 10, 7, 3), round(share * n)
    started = time.process_time()
    found = olframe.Labeler(graph.adjacency, dict(enumerate(graph.truth[:count].tolist()))).labels()
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    right = (list(found.values()) == graph.truth)[count:].mean()
    return f"{n:,}", f"{count:,}", f"{seconds:.1f} s", f"{peak / 1e9:.2f} GB", f"{right:.1%}"


def scale() -> Iterator[Row]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        yield from pool.map(one_large_graph, [10**6], [0.01])


if __name__ == "__main__":
    folder = data_directory(__doc__) / "graphs"
    # First, since a child's peak memory starts from its parent's.
    print_table(["Vertices", "labels", "time", "peak memory", "right"], scale())
    real = real_graphs(folder)
    samples = ("Cora", 35), ("Cora", 140), ("Cora", 1354), ("polblogs", 75), ("polbooks", 15)
    columns = ["labels", "`harmonic_function`", "`local_and_global_consistency`", "`Labeler`", "it expects"]
    print_table(["Right, time", *columns], (from_a_sample(name, real[name], size) for name, size in samples))
    cases = {name: [graph] * ORDERS for name, graph in real.items()} | {
        f"planted, {inside} and {outside}": [planted(100, 12, inside, outside, at) for at in range(ORDERS)]
        for inside, outside in ((12, 3), (6, 3), (4, 1))
    }
    columns = ["n", "classes", "all classes", "each against the rest"]
    print_table(["Errors, olframe / harmonic", *columns], (one_at_a_time(*case) for case in cases.items()))
