"""The plain forecasters that a backtest sets beside a model. They too see only earlier moments."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from olframe.base.aliases import Floats
from olframe.base.kernels import kernel
from olframe.data.contests import Contests, Mask

_STEPS, _HOME_ADVANTAGES = (4, 8, 16, 24, 32, 48, 64, 96, 128), (0, 35, 70, 100, 150)
_PER_POINT = math.log(10) / 400


def _before(values: Any, continues: Mask) -> Floats:
    """The sum of the values of earlier moments."""
    opens = np.append(True, ~continues[:-1])
    return (np.cumsum(values, dtype=np.float64) - values)[opens][np.cumsum(opens) - 1]


def draw_rates(rows: Contests, continues: Mask) -> Floats:
    return (_before(rows.outcomes == 0, continues) + 0.1) / (_before(np.ones(len(rows)), continues) + 1)


def base_rates(rows: Contests, continues: Mask, even: Mask) -> Floats:
    """The log-odds of +1 by how often it has come, except in the rows where the sides are ``even``."""
    wins, losses = (_before((rows.outcomes == outcome) & ~even, continues) + 1 for outcome in (1, -1))
    return np.log(wins / losses) * ~even


def elos(rows: Contests, continues: Mask) -> Iterator[tuple[str, Floats]]:
    """Each setting of Elo, with its log-odds."""
    at_home, outcomes = ~rows["neutral"], rows.outcomes
    for step, home in itertools.product(_STEPS, _HOME_ADVANTAGES if at_home.any() else (0,)):
        leads, edges = np.empty(len(rows)), home * _PER_POINT * at_home
        _elo(rows.pairs, outcomes, edges, continues, step * _PER_POINT, np.zeros(len(rows.names)), leads)
        yield f"K = {step}" + (f" and a home advantage of {home}" if home else ""), leads


@kernel
def _elo(
    pairs: Any, outcomes: Any, edges: Floats, continues: Mask, step: float, ratings: Floats, leads: Floats
) -> None:
    start = 0
    for row in range(len(pairs)):
        leads[row] = ratings[pairs[row, 0]] - ratings[pairs[row, 1]] + edges[row]
        if not continues[row]:
            for played in range(start, row + 1):
                first, second = pairs[played, 0], pairs[played, 1]
                lead = ratings[first] - ratings[second] + edges[played]
                change = step * (outcomes[played] - math.tanh(lead / 2)) / 2
                ratings[first] += change
                ratings[second] -= change
            start = row + 1
