"""What a sign's forecast is made from.

``a`` and ``b`` are the two items' records, ``pair`` is their pair's, and ``now`` holds what was recalled.
A surprise is how far a sign beat the forecast of the steady effects.
"""

import math
from typing import Any

from olframe_auto.compiled import compiled
from olframe_auto.features import Features
from olframe_auto.signs import factors, graph
from olframe_auto.signs.effects import DRIFTING, SHARED, STEADY

SIGN = Features("now", "a", "b", "pair")
BEND = Features("z")
"""A second regression bends the log-odds z, since real signs are seldom as sure as a sum of evidence says."""

MEAN_UNIT, RECENT_UNIT = 32767, 127


@compiled
def latest(item: Any, gaps: float) -> float:
    return item.latest / (1 + gaps)


@compiled
def recent(item: Any, end: int, gaps: float) -> float:
    return item.recent[end] / (1 + 0.1 * gaps)


@SIGN.add(0.0, 0.3)
def one() -> float:
    return 1.0


@SIGN.add(0.4, 0.7)
def last_sign(pair: Any) -> float:
    return pair.last[2]


@SIGN.add(0.4, 0.7)
def last_sign_in_this_order(now: Any, pair: Any) -> float:
    return pair.last[int(now.first < now.second)]


@SIGN.add(0.4, 0.7)
def last_sign_in_the_other_order(now: Any, pair: Any) -> float:
    return pair.last[int(now.first > now.second)]


@SIGN.add(0.5, 1.0)
def mean_sign(pair: Any) -> float:
    return pair.mean / MEAN_UNIT


@SIGN.add(0.0, 0.5)
def recent_signs_in_this_order(now: Any, pair: Any) -> float:
    return pair.recent[int(now.first < now.second)] / RECENT_UNIT


@SIGN.add(0.25, 0.05)
def shared_effects(now: Any) -> float:
    return now.effect_log_odds[SHARED]


@SIGN.add(0.0, 0.02)
def effects_in_the_other_roles(now: Any, a: Any, b: Any) -> float:
    return now.scale[STEADY] * (a.effect[STEADY, 1] + b.effect[STEADY, 0])


@SIGN.add(0.0, 0.05)
def effects_if_they_have_met(now: Any, pair: Any) -> float:
    """What two items are like in general says less once their own sign is known."""
    return (pair.games > 0) * now.effect_log_odds[DRIFTING]


@SIGN.add(1.5, 1.0)
def low_rank_sign(now: Any) -> float:
    return graph.agreement(now.sums[0], now.sums[1], graph.SIGN)


@SIGN.add(0.5, 0.5)
def low_rank_surprise(now: Any) -> float:
    return graph.agreement(now.sums[0], now.sums[1], graph.SURPRISE)


@SIGN.add(1.0, 0.5)
def walks_of_two_steps(now: Any) -> float:
    return now.two_steps


@SIGN.add(0.8, 0.5)
def walks_of_three_steps(now: Any) -> float:
    return now.three_steps


@SIGN.add(0.0, 0.03)
def common_neighbours(now: Any) -> float:
    return math.log(1 + now.common)


@SIGN.add(0.15, 0.1)
def factors_of_the_roles(now: Any) -> float:
    return now.products[factors.ROLES]


@SIGN.add(0.0, 0.1)
def quick_factors(now: Any) -> float:
    return now.products[factors.QUICK]


@SIGN.add_for_each_end(0.2, 0.05)
def steady_effect(now: Any, item: Any, end: int) -> float:
    return now.scale[STEADY] * item.effect[STEADY, end]


@SIGN.add_for_each_end(0.05, 0.05)
def drifting_effect(now: Any, item: Any, end: int) -> float:
    return now.scale[DRIFTING] * item.effect[DRIFTING, end]


@SIGN.add_for_each_end(0.4, 0.2)
def latest_surprises(now: Any, item: Any, end: int) -> float:
    return latest(item, now.gaps[end])


@SIGN.add_for_each_end(0.0, 0.1)
def recent_surprises_in_this_role(now: Any, item: Any, end: int) -> float:
    return recent(item, end, now.gaps[end])


@SIGN.add_for_each_end(0.0, 0.2)
def fickleness(item: Any, pair: Any) -> float:
    """How often the item's edges of this sign have just changed."""
    return -3.0 * pair.last[2] * item.changes[int(pair.last[2] > 0)]


@SIGN.add_for_each_end(0.0, 0.005)
def experience(item: Any) -> float:
    return math.log(1.0 + item.games)


@SIGN.add_for_each_end(0.0, 0.1)
def being_new(item: Any) -> float:
    return item.games == 0


@SIGN.add_for_each_end(0.0, 0.003)
def time_away(now: Any, end: int) -> float:
    return math.log(0.05 + min(now.gaps[end], 100.0))


@BEND.add(0.0, 0.02, "within_3", size=3.0)
@BEND.add(0.0, 0.02, "within_1.5", size=1.5)
@BEND.add(0.0, 0.02, "within_0.7", size=0.7)
def clipped(z: float, size: float) -> float:
    return max(-size, min(size, z))


@BEND.add(1.0, 0.01)
def unbent(z: float) -> float:
    return z


write_sign, write_bend = SIGN.writer(), BEND.writer()
