"""Who plays whom, as a unit vector per player.

Independent variances cannot say that when a team beats a stranger, the teams that it usually plays are better
too. So a player's ``community`` moves toward its opponents', and a skill is own + community·shared. A match
between distant communities moves the ``shared`` skills, and with them everyone in those communities.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from olframe_auto.compiled import coin, compiled, scrambled

SIZE = 32
_LEAST_RATE = 0.04
_OWN_PULL = 0.02 / math.sqrt(SIZE)  # toward a direction of the player's own, so that communities stay apart

ITEM = {"community": ("f4", SIZE), "arrival": "u4"}


@compiled
def dot(u: Any, v: Any) -> float:
    one = two = three = four = np.float32(0)  # four sums need not wait for each other
    for c in range(0, SIZE, 4):
        one += u[c] * v[c]
        two += u[c + 1] * v[c + 1]
        three += u[c + 2] * v[c + 2]
        four += u[c + 3] * v[c + 3]
    return float((one + two) + (three + four))


@compiled
def turn(shared: Any, one: Any, other: Any, step: float) -> None:
    """Raise one community against the other."""
    for c in range(SIZE):
        shared[c] += np.float32(step) * (one[c] - other[c])


@compiled
def approach(player: Any, opponent: Any) -> None:
    rate = max(_LEAST_RATE, 1 / player.games)
    own = scrambled(np.int64(player.arrival))  # type: ignore[arg-type]
    community, toward = player.community, opponent.community
    for c in range(SIZE):
        community[c] += rate * (toward[c] + _OWN_PULL * coin(own, c) - community[c])
    scale = np.float32(1 / math.sqrt(dot(community, community) + 1e-30))
    for c in range(SIZE):
        community[c] *= scale
