"""What each part of auto earns: the rise in log loss when it alone is left out, on every history.

A feature is left out by holding its weight at 0. Any other part is switched off in a fresh process.
"""

import functools
import importlib
import multiprocessing
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import olframe
from benchmarks.common import data_directory, print_table
from benchmarks.histories import everything

PACKAGES = {"gambling": "olframe_auto.matches", "max-cut": "olframe_auto.signs"}
SWITCHES: dict[str, dict[str, tuple[str, str, float]]] = {
    "gambling": {
        "communities": ("filters", "_SHARED", 0),
        "hindsight in the skills": ("filters", "_HINDSIGHT", 0),
        "lapses": ("filters", "_ERASED", 0),
        "placing newcomers": ("filters", "_PAIRING_TRUST", 0),
        "relevance": (".relevance", "_RATIO", 1),
    },
    "max-cut": {"ripples": ("graph", "FEW", 0)},
}
"""Each part's module, constant, and the value that switches it off."""


@functools.cache
def histories(data: Path, game: str) -> dict[str, list[olframe.Predictor]]:
    return dict(everything(data, game))


def losses(data: Path, game: str) -> olframe.Floats:
    return np.array(
        [np.mean([m.backtest().log_loss for m in models]) for models in histories(data, game).values()]
    )


def without_feature(data: Path, game: str) -> Iterator[tuple[str, olframe.Floats]]:
    """A feature of each end of a pair is left out at both."""
    for features in importlib.import_module(f"{PACKAGES[game]}.kernels").REGRESSIONS.values():
        whole, groups = list(features), {}
        for feature in whole:
            groups.setdefault(feature.name.removeprefix("first_").removeprefix("second_"), []).append(feature)
        for name, group in groups.items():
            features[:] = [
                each._replace(mean=0.0, variance=1e-12) if each in group else each for each in whole
            ]
            yield name, losses(data, game)
        features[:] = whole


def switched_off(data: Path, game: str, part: str) -> olframe.Floats:
    name, constant, value = SWITCHES[game][part]
    module = importlib.import_module(f".{name}", PACKAGES[game])
    setattr(module, constant, 0 * getattr(module, constant) + value)
    return losses(data, game)


def rows(data: Path, game: str, pool: Any) -> Iterator[list[str]]:
    switched = {part: pool.apply_async(switched_off, (data, game, part)) for part in SWITCHES[game]}
    names, whole = list(histories(data, game)), losses(data, game)

    def row(part: str, without: olframe.Floats) -> list[str]:
        gains = without - whole
        return [
            part,
            f"{gains.max():.4f}",
            names[gains.argmax()],
            f"{gains.mean():+.5f}",
            f"{gains.min():+.4f}",
        ]

    yield from (row(*found) for found in without_feature(data, game))
    yield from (row(part, result.get()) for part, result in switched.items())


if __name__ == "__main__":
    folder = data_directory(__doc__)
    with (
        tempfile.TemporaryDirectory() as cache,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        os.environ["NUMBA_CACHE_DIR"] = cache
        for kind in PACKAGES:
            print_table(
                [f"Part, in {kind}", "Earns at most", "On", "Mean", "At least"], rows(folder, kind, pool)
            )
