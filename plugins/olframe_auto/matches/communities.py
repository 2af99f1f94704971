"""Who plays whom, as a unit vector per player.

Independent variances cannot say that when a team beats a stranger, the teams that it usually plays are better
too. So a player's ``community`` moves toward its opponents', and a skill is own + community·shared. A match
between distant communities moves the ``shared`` skills, and with them everyone in those communities.
"""

import math
from typing import Any

import numpy as np

from olframe_auto.compiled import coin, compiled, scrambled
from olframe_auto.vectors import blend, dot

SIZE = 32
_LEAST_RATE = 0.04
_OWN_PULL = 0.02 / math.sqrt(SIZE)  # toward a direction of the player's own, so that communities stay apart

ITEM = {"community": ("f4", SIZE), "arrival": "u4"}


@compiled
def turn(shared: Any, one: Any, other: Any, step: float) -> None:
    """Raise one community against the other."""
    blend(shared, 1.0, one, step)
    blend(shared, 1.0, other, -step)


@compiled
def approach(player: Any, opponent: Any) -> None:
    rate, community = max(_LEAST_RATE, 1 / player.games), player.community
    own = scrambled(np.int64(player.arrival))  # type: ignore[arg-type]
    blend(community, 1 - rate, opponent.community, rate)
    for c in range(SIZE):
        community[c] += np.float32(rate * _OWN_PULL) * np.float32(coin(own, c))
    blend(community, 0.0, community, 1 / math.sqrt(dot(community, community) + 1e-30))
