"""Item effects: logistic filters in which a sign's log-odds are level + first's effect + second's effect."""

from typing import Any

import numpy as np

from olframe_auto.compiled import compiled
from olframe_auto.logistic import moderated, newton_step

SHARED, STEADY, DRIFTING = range(3)
"""The filters. In the first an item has one effect; in the others, one for each place in the pair."""

_PRIOR = np.array([1.5, 2.0, 3.0])  # a newcomer's variance
_DRIFT = np.array([0.0, 0.0, 0.1])  # the share of what is known of an effect that a typical gap loses
_LEVEL_DRIFT = np.array([1e-5, 1e-5, 1e-4])

# ``known`` is 1 - variance/(a newcomer's variance).
MODEL = {"level": ("f8", 3), "level_known": ("f8", 3)}
ITEM = {"effect": ("f4", (3, 2)), "known": ("f4", (3, 2))}
SCRATCH = {"doubt": ("f8", (3, 2)), "effect_log_odds": ("f8", 3), "scale": ("f8", 3)}


@compiled
def look(model: Any, now: Any, a: Any, b: Any) -> None:
    for f in range(3):
        role = int(f != SHARED)
        now.doubt[f, 0] = _PRIOR[f] * (1 - a.known[f, 0] / (1 + _DRIFT[f] * now.gaps[0]))
        now.doubt[f, 1] = _PRIOR[f] * (1 - b.known[f, role] / (1 + _DRIFT[f] * now.gaps[1]))
        now.scale[f] = moderated(1.0, 1 - model.level_known[f] + now.doubt[f, 0] + now.doubt[f, 1])
        now.effect_log_odds[f] = now.scale[f] * (model.level[f] + a.effect[f, 0] + b.effect[f, role])


@compiled
def learn(model: Any, now: Any, a: Any, b: Any, sign: float) -> None:
    for f in range(3):
        level_doubt = 1 - model.level_known[f]
        step, shrink = newton_step(
            now.effect_log_odds[f], level_doubt + now.doubt[f, 0] + now.doubt[f, 1], sign
        )
        model.level[f] += step * level_doubt
        model.level_known[f] = (
            1 - level_doubt * (1 - shrink * level_doubt) - _LEVEL_DRIFT[f] * model.level_known[f]
        )
        for end in range(2):
            item, role, doubt = b if end else a, end * (f != SHARED), now.doubt[f, end]
            item.effect[f, role] += step * doubt
            item.known[f, role] = 1 - doubt * (1 - shrink * doubt) / _PRIOR[f]
