"""Elo at every setting of a grid, as rivals in the mixture. A team's rating is the mean of its members'."""

import itertools
import math
from typing import Any

import numpy as np

from olframe_auto.compiled import compiled
from olframe_auto.mixture import exp

_GRID = list(itertools.product((8, 16, 24, 32, 64, 128), (0, 50, -50, 100, -100)))
_STEPS, _HOMES = np.array(_GRID).T.copy() * math.log(10) / 400

NAMES = [f"elo, K = {step}" + f", home = {home}" * (home != 0) for step, home in _GRID]
ITEM = {"elo": ("f4", len(_GRID))}
PROFILE = {"elo": ("f8", len(_GRID)), "elo_step": ("f8", len(_GRID))}


@compiled
def look(own: Any, rest: Any, home: float, log_odds: Any) -> None:
    for e in range(len(own.elo)):
        log_odds[e] = own.elo[e] - rest.elo[e] + home * _HOMES[e]


@compiled
def observe(own: Any, rest: Any, home: float, result: float) -> None:
    steps = own.elo_step
    look(own, rest, home, steps)
    for e in range(len(steps)):
        steps[e] = _STEPS[e] * (1 / (1 + exp(min(max(steps[e], -30.0), 30.0))) - (1 - result) / 2)
