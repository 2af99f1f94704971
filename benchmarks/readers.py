"""Time each file reader at three sizes, beside a library that does the bare part of the same job.

Every reading runs in a fresh process, after a tiny file of the same kind has paid for the imports.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import olframe
from benchmarks.common import print_table, random_pairs


def write_matches(path: Path, rows: int) -> None:
    """Ten rows for each named item, with dates and scores, out of time order."""
    rng = np.random.default_rng(0)
    names = "player " + pl.int_range(rows // 10, eager=True).cast(pl.String)
    home, away = map(names.gather, random_pairs(np.random.default_rng(rows), len(names), rows))
    dates = pl.Series(rng.integers(20_000, size=rows, dtype=np.int32)).cast(pl.Date)
    scores = {side: rng.integers(5, size=rows, dtype=np.int8) for side in ("hs", "as")}
    pl.DataFrame({"date": dates, "home": home, "away": away, **scores}).write_csv(path)


def read_matches(path: Path) -> object:
    return olframe.read_recording(path, "gambling", items=("home", "away"), scores=("hs", "as"), time="date")


def pandas_matches(path: Path) -> object:
    import pandas as pd

    frame = pd.read_csv(path, parse_dates=["date"]).sort_values("date", kind="stable")
    return frame, pd.factorize(pd.concat([frame["home"], frame["away"]]))


def polars_matches(path: Path) -> object:
    frame = pl.read_csv(path, try_parse_dates=True).sort("date", maintain_order=True)
    return frame, pl.concat([frame["home"], frame["away"]]).cast(pl.Categorical).to_physical()


def write_edges(path: Path, edges: int) -> None:
    """Five edges for each vertex, and a file of labels beside them."""
    vertices = np.arange(edges // 5)
    ends = random_pairs(np.random.default_rng(edges), len(vertices), edges)
    tables = {path: ends, path.with_suffix(".labels"): (vertices, vertices % 3)}
    for file, (left, right) in tables.items():
        pl.DataFrame({"left": left, "right": right}).write_csv(file, separator=" ", include_header=False)


def read_edges(path: Path) -> object:
    return olframe.read_recording(path, "node-labels", labels=path.with_suffix(".labels"))


def pandas_edges(path: Path) -> object:
    """Vertices are taken to be numbered from 0, so no name is looked up."""
    import pandas as pd
    import scipy.sparse

    ends, labels = (pd.read_csv(file, sep=" ", header=None) for file in (path, path.with_suffix(".labels")))
    graph = scipy.sparse.csr_array((np.ones(len(ends)), (ends[0], ends[1])), shape=(len(labels),) * 2)
    return graph.maximum(graph.T), labels


def networkx_edges(path: Path) -> object:
    import networkx as nx

    return nx.read_edgelist(path)


def write_network(path: Path, edges: int) -> None:
    import networkx as nx

    graph = nx.gnm_random_graph(edges // 5, edges, seed=0)
    nx.set_node_attributes(graph, {vertex: vertex % 3 for vertex in graph}, "value")
    getattr(nx, f"write_{path.suffix[1:]}")(graph, path)


def read_network(path: Path) -> object:
    return olframe.read_recording(path, "node-labels", labels="value")


def networkx_network(path: Path) -> object:
    import networkx as nx

    return nx.to_scipy_sparse_array(getattr(nx, f"read_{path.suffix[1:]}")(path))


def write_formula(path: Path, clauses: int) -> None:
    rng, n = np.random.default_rng(0), clauses // 4
    literals = rng.integers(1, n + 1, (clauses, 3)) * rng.choice([-1, 1], (clauses, 3))
    lines = pl.DataFrame(literals).with_columns(end=0).write_csv(separator=" ", include_header=False)
    path.write_text(f"p cnf {n} {clauses}\n{lines}")


def read_formula(path: Path) -> object:
    return olframe.read_recording(path, "sat")


def pandas_formula(path: Path) -> object:
    """Only the numbers, and only because every clause has three literals and a line to itself."""
    import pandas as pd

    return pd.read_csv(path, sep=" ", header=None, skiprows=1)


Reader = Callable[[Path], object]


class Kind(NamedTuple):
    suffix: str
    smallest: int
    write: Callable[[Path, int], None]
    read: Reader
    peers: dict[str, Reader]


KINDS = {
    "results": Kind(
        ".csv", 100_000, write_matches, read_matches, {"Polars": polars_matches, "pandas": pandas_matches}
    ),
    "edges": Kind(
        ".txt", 50_000, write_edges, read_edges, {"pandas": pandas_edges, "NetworkX": networkx_edges}
    ),
    "gml": Kind(".gml", 1_000, write_network, read_network, {"NetworkX": networkx_network}),
    "graphml": Kind(".graphml", 1_000, write_network, read_network, {"NetworkX": networkx_network}),
    "dimacs": Kind(".cnf", 10_000, write_formula, read_formula, {"pandas": pandas_formula}),
}
MOST_FOR_NETWORKX = 500_000


def measure(read: Reader, tiny: Path, path: Path) -> str:
    read(tiny)
    wall, cpu = time.perf_counter(), time.process_time()
    read(path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{wall:.3g} s ({cpu:.3g} s CPU), {peak / 1e6:,.0f} MB"


def in_fresh_process(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def rows(name: str, folder: Path) -> Iterator[list[str]]:
    kind = KINDS[name]
    tiny, path = folder / f"tiny{kind.suffix}", folder / f"timed{kind.suffix}"
    kind.write(tiny, 200)
    for size in (kind.smallest, 10 * kind.smallest, 100 * kind.smallest):
        in_fresh_process(kind.write, path, size)  # a child's peak memory starts from its parent's
        peers = [
            f"{peer}: {in_fresh_process(measure, read, tiny, path)}"
            for peer, read in kind.peers.items()
            if peer != "NetworkX" or size <= MOST_FOR_NETWORKX
        ]
        yield [name, f"{size:,}", in_fresh_process(measure, kind.read, tiny, path), "; ".join(peers)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=KINDS, default=list(KINDS), help="kinds of file")
    names = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["file", "rows, edges or clauses", "olframe: time, peak memory", "peers"],
            (row for name in names for row in rows(name, Path(folder))),
        )


if __name__ == "__main__":
    main()
