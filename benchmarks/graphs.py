"""The learners of the vertex games: exactness, bounds, accuracy on real graphs, speed and scale."""

import itertools
import multiprocessing
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components
from scipy.stats import binom, gmean

import olframe
from benchmarks.common import data_directory, fastest, print_table

ORDERS = 20
Row = tuple[object, ...]


def play(learner: Any, nature: Any, repeat: int = 0) -> Any:
    return olframe.play(learner, nature, repeat=repeat, checkpoints=1)


def total_seconds(match: Any) -> float:
    return float(match.seconds + match.setup_seconds)


def star() -> Iterator[Row]:
    for n, k in itertools.product((10, 101, 1001), range(3)):
        unlike = np.arange(n)
        phi = np.minimum(np.maximum(unlike - k, 0), 1 + np.maximum(n - 1 - unlike - k, 0))
        expected = 1 + n / 2 - binom.pmf(unlike, n - 1, 0.5) @ phi
        mistakes = play(f"rel:budget={k}", f"star-graph:n={n}").mistakes
        yield n, k, f"{mistakes:.10f}", f"{abs(mistakes - expected):.0e}"


def exact() -> Iterator[Row]:
    learners = {
        "`budget=2`": "rel:budget=2",
        "a Python function": olframe.Spec("rel", potential=lambda y: np.count_nonzero(y[1:] != y[:-1]) / 2),
        "the same, vectorized": olframe.Spec(
            "rel", potential=lambda y: np.count_nonzero(y[:, 1:] != y[:, :-1], axis=1) / 2, vectorized=True
        ),
    }
    for name, learner in learners.items():
        started = time.perf_counter()
        match = play(learner, "random:game=bits,n=20")
        yield (
            name,
            f"{time.perf_counter() - started:.2f} s",
            f"{abs(match.mistakes - match.mistake_bound):.0e}",
        )


def bounds() -> Iterator[Row]:
    learners = ("rel", "rel:playouts=64", "rel-quadratic", "auto")
    for learner, n in zip(learners, (16, 48, 400, 400), strict=True):
        natures = (
            f"adaptive-max-cut:graph={graph},n={n},budget=2" for graph in ("path", "grid", "tree", "blocks")
        )
        matches = [play(learner, nature) for nature in natures]
        yield f"`{learner}`", n, *(f"{match.mistakes:.2f} ≤ {match.mistake_bound:.2f}" for match in matches)


def recording(graph: Any, labels: olframe.Ints) -> olframe.Recording:
    """``labels`` is ±1 for each vertex."""
    game = olframe.Game.node_labels(graph)
    return olframe.Recording(game, np.arange(game.n)[:, None], np.stack([-labels, labels], axis=1))


def largest_component(whole: olframe.Recording) -> olframe.Recording:
    components = connected_components(whole.game.graph)[1]
    kept = np.flatnonzero(components == np.bincount(components).argmax())
    labels = np.zeros(whole.game.n, dtype=np.int64)
    labels[whole.items[:, 0]] = whole.payoffs[:, 1]
    return recording(whole.game.graph[kept][:, kept], labels[kept])


def graph_files(folder: Path) -> dict[str, tuple[Path, str | Path]]:
    """Each graph, and the attribute or the file of its classes."""
    return {
        "polbooks": (folder / "polbooks.gml", "value"),
        "polblogs": (folder / "polblogs.gml", "value"),
        "Cora": (folder / "cora_edgelist.txt", folder / "cora_labels.txt"),
    }


def real_graphs(folder: Path) -> dict[str, olframe.Recording]:
    return {
        name: olframe.read_recording(path, "node-labels", labels=labels)
        for name, (path, labels) in graph_files(folder).items()
    }


def accuracy(graphs: dict[str, olframe.Recording]) -> Iterator[Row]:
    ratios = []
    for name, graph in graphs.items():
        auto, harmonic, neighbours = (
            [play(learner, olframe.replay(graph), order) for order in range(ORDERS)]
            for learner in ("auto", "harmonic", "neighbours")
        )
        means = [np.mean([match.mistakes for match in matches]) for matches in (neighbours, harmonic, auto)]
        ours, theirs = (float(np.median(list(map(total_seconds, each)))) for each in (auto, harmonic))
        ratios.append(means[2] / means[1])
        yield (
            name,
            f"{graph.game.n:,}",
            *(f"{mean:.1f}" for mean in means),
            f"{ratios[-1]:.3f}",
            f"{auto[0].mistake_bound:.0f}",
            f"{1e3 * theirs:.1f} / {1e3 * ours:.1f} = {theirs / ours:.1f}",
        )
    yield "geometric mean", *[""] * 4, f"{gmean(ratios):.3f}", "", ""


def solve_afresh(graph: olframe.Recording) -> float:
    """The seconds of a match that makes one sparse solve a round, from a sample of its rounds."""
    laplacian = scipy.sparse.csgraph.laplacian(graph.game.graph).tocsr()
    order, seconds = np.random.default_rng(0).permutation(graph.game.n), []
    for t in np.linspace(1, len(order) - 1, 20).astype(int):

        def solve(seen: olframe.Ints = order[:t], hidden: olframe.Ints = order[t:]) -> None:
            rows = laplacian[hidden]
            scipy.sparse.linalg.spsolve(
                rows[:, hidden], -rows[:, seen] @ graph.payoffs[seen, 1], "MMD_AT_PLUS_A"
            )

        seconds.append(fastest(solve, 1))
    return float(np.mean(seconds) * len(order))


def growth() -> Iterator[Row]:
    cases = (
        ("rel:budget=1", "star-graph:n={}", 1000),
        ("rel", "planted:graph=blocks,n={}", 1000),
        ("rel:budget=2,playouts=16", "planted:graph=tree,rounds=24,n={}", 30),
        ("rel:budget=2,playouts=16", "planted:graph=grid,rounds=8,n={}", 30),
        ("rel-quadratic", "planted:graph=blocks,n={}", 30),
        ("harmonic", "planted:graph=blocks,n={}", 30),
        ("neighbours", "planted:graph=blocks,n={}", 1000),
    )
    for learner, nature, n in cases:
        play(learner, nature.format(n))
        matches = [play(learner, nature.format(size)) for size in (n, 10 * n, 100 * n)]
        each = (f"{1e6 * total_seconds(match) / match.rounds:,.0f}" for match in matches)
        yield f"`{learner}`", f"`{nature.format(n)}`", *each


def one_large_match(n: int) -> Row:
    """Run in a fresh process, whose peak memory is this match's."""
    play("auto", "planted:graph=blocks,n=100")
    started = time.perf_counter()
    match: Any = olframe.play("auto", f"planted:graph=blocks,n={n}")
    seconds, peak = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    each = (f"{1e6 * spent / n:.1f}" for spent in (match.seconds, seconds))
    return (
        f"{n:,}",
        f"{5 * n:,}",
        f"{seconds:.1f} s",
        f"{peak / 1e9:.2f} GB",
        *each,
        f"{match.error_rate:.2%}",
    )


def scale() -> Iterator[Row]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        yield from pool.map(one_large_match, (10**4, 10**5, 10**6))


if __name__ == "__main__":
    folder = data_directory(__doc__) / "graphs"
    # First, since a child's peak memory starts from its parent's.
    columns = ["edges", "match", "peak memory", "µs a round, learner", "µs a round, all", "errors"]
    print_table(["`auto`, vertices", *columns], scale())
    whole = real_graphs(folder)
    largest = {name: largest_component(graph) for name, graph in whole.items()}
    print_table(["Star, n", "budget", "`rel`'s mistakes", "from the closed form"], star())
    print_table(["Exact `rel`, n = 20", "match", "mistakes from Φ + Rel(∅)"], exact())
    print_table(["Mistakes ≤ bound, adaptive opponent", "n", "path", "grid", "tree", "blocks"], bounds())
    columns = ["n", "`neighbours`", "`harmonic`", "`auto`", "ratio", "its bound", "ms, `harmonic` / `auto`"]
    print_table(["Mistakes, whole graph", *columns], accuracy(whole))
    print_table(["Mistakes, largest component", *columns], accuracy(largest))
    print(f"Cora's largest component by one sparse solve a round: {solve_afresh(largest['Cora']):.1f} s.\n")
    print_table(["µs a round, setup included", "Nature", "at n", "10n", "100n"], growth())
