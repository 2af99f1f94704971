"""What the benchmarks share: timing, random pairs, the matrix-multiply rate, and a Markdown table."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import olframe


def data_directory(description: str | None) -> Path:
    """The folder of public data sets named on the command line; docs/benchmarks.md gives its layout."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    return parser.parse_args().data


def fastest(run: Callable[[], object], repeats: int = 3) -> float:
    """The least wall-clock seconds that ``run`` takes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def python_seconds(*argv: str | Path, repeats: int, **options: Any) -> float:
    """The least seconds that Python takes on these arguments. ``options`` go to ``subprocess.run``."""
    command = [sys.executable, *argv]
    return fastest(lambda: subprocess.run(command, check=True, capture_output=True, **options), repeats)


def random_pairs(rng: np.random.Generator, n: int, rows: int) -> tuple[olframe.Ints, olframe.Ints]:
    """The two sides of uniform pairs of distinct items."""
    first = rng.integers(n, size=rows)
    return first, (first + rng.integers(1, n, size=rows)) % n


def matmul_rate(n: int = 2000) -> float:
    """Flops per second of a double-precision matrix product on one thread."""
    matrix = np.random.default_rng(0).standard_normal((n, n))
    with olframe.one_blas_thread():
        return 2 * n**3 / fastest(lambda: matrix @ matrix)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
