"""What is known of each category, and of each member in a column, in a hash table of those that occur.

A value is a number, or else a text's hash from ``TEXT`` up. A number is a category too, as an id is.
"""

import math
from typing import Any

import numpy as np

from olframe_auto.compiled import compiled, exposed, scrambled
from olframe_auto.logistic import newton_step
from olframe_auto.pairs import slot_of
from olframe_auto.side.features import CONTEXT
from olframe_common.records import record

TEXT = 2.0**1000
NOBODY = -1
EFFECT = record(key="i8", mean=("f4", 3), known=("f4", 3))
"""Three Kalman filters. ``known`` is (the prior variance)/variance - 1."""


@compiled
def key_of(column: int, item: int, value: float) -> int:
    bits = np.float64(value + 0.0).view(np.int64)
    return np.int64(scrambled(np.int64(scrambled(bits)) + (item << 16) + column) | np.uint64(1))  # type: ignore[return-value,arg-type]


@compiled
def category_key(now: Any, c: int, kind: int, s: int, value: float) -> int:
    """Where effects add and order matters, as in a directed network, each end has its own categories."""
    return key_of(c, NOBODY - (s if kind != CONTEXT and now.twin * now.odd > 0 else 0), value)


@compiled
def member_key(c: int, kind: int, item: int, value: float) -> int:
    return key_of(c, item, value if kind == CONTEXT else 0.0)


@compiled
def enter(model: Any, effects: Any, key: int) -> Any:
    effect = effects[slot_of(effects, key)]
    if effect.key == 0:
        effect.key = key
        model.effects += 1
    return effect


@compiled
def move(effect: Any, at: int, paces: Any, row: Any, pull: float, curvature: float) -> None:
    """One Newton step on a filter. ``paces[at]`` holds its prior variance, and its drift in a round."""
    prior, weight = paces[at, 0], 2 - 2 / row.sides
    variance = min(prior / (1 + effect.known[at]) + (0.0 if row.timeless else paces[at, 1]), prior)
    variance /= 1 + variance * weight * curvature
    effect.mean[at] += variance * weight * pull
    effect.known[at] = prior / variance - 1


@compiled
def teach(effect: Any, at: int, paces: Any, row: Any, x: float, log_odds: float, result: float) -> None:
    """Move a filter that adds ``x`` times its mean to these log-odds. A draw teaches nothing."""
    if result != 0:
        pull, curvature = newton_step(log_odds, 0.0, result)
        move(effect, at, paces, row, x * pull, x * x * curvature)


@exposed
def keys_of(m: Any, count: int, keys: Any) -> None:
    """Write the key of every effect that the first rounds could change. A side has 2, and a member 1."""
    rounds, sides, members, values, columns = m.rounds, m.sides, m.members, m.values, m.columns
    side = member = found = 0
    for at in range(count):
        for _ in range(rounds[at].sides):
            for c in range(len(columns)):
                kind, value = columns[c].learned.kind, values[side, c]
                value = value if math.isfinite(value) else 0.0
                for k in range(-2, sides[side].members):
                    keys[found] = (
                        key_of(c, k, value) if k < 0 else member_key(c, kind, members[member + k], value)
                    )
                    found += 1
            side, member = side + 1, member + sides[side].members
