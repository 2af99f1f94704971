"""How long an item has been away, in typical gaps between an item's rounds, so in no particular unit.

Time is used where the round and the item's last round both have one. Otherwise rounds are counted.
A timeless round, as those of a set are, does not count.
"""

import math
from typing import Any

from olframe_auto.compiled import compiled, exposed

MODEL = {"time_gap": "f8", "round_gap": "f8", "time_gaps": "f8", "round_gaps": "f8", "latest": "f8"}
MODEL |= {"ticks": "i8", "dated": "u1"}
ITEM = {"time": "f8", "round": "i8", "games": "u4", "dated": "u1", "timeless": "u1"}

_MEMORY = 2000.0  # the gaps that a typical gap is the mean of
_LONGEST = 1e100


@compiled
def _time_since(item: Any, time: float) -> float:
    """NaN if it is not known; 0 if time has gone backwards."""
    if item.dated and math.isfinite(time):
        return min(max(time - item.time, 0.0), _LONGEST)
    return math.nan


@compiled
def away(model: Any, item: Any, time: float) -> float:
    if item.games == 0:
        return 0.0
    gap = _time_since(item, time)
    if gap >= 0 and model.time_gap > 0:
        return min(gap / model.time_gap, _LONGEST)
    rounds = (model.ticks - item.round) / max(model.round_gap, 1.0)
    return rounds + math.log1p(gap) if gap > 0 else rounds


@compiled
def stamp(model: Any, item: Any, time: float, timeless: bool) -> None:
    """Note that ``item`` plays now."""
    if item.games > 0 and not timeless:
        model.round_gaps = min(model.round_gaps + 1, _MEMORY)
        model.round_gap += (model.ticks - item.round - model.round_gap) / model.round_gaps
    gap = _time_since(item, time)
    if gap >= 0:
        if model.time_gap > 0 and model.time_gaps == _MEMORY:
            gap = min(gap, _MEMORY * model.time_gap)
        model.time_gaps = min(model.time_gaps + 1, _MEMORY)
        model.time_gap += (gap - model.time_gap) / model.time_gaps
    if math.isfinite(time):
        model.latest = max(model.latest, time) if model.dated else time
        model.dated = 1
    item.time, item.dated = (time if math.isfinite(time) else model.latest), model.dated
    item.round, item.timeless = model.ticks, timeless
    item.games = min(item.games + 1, 2**31)


@exposed
def absences(models: Any, items: Any, time: float, gaps: Any) -> None:
    for i in range(len(items)):
        gaps[i] = away(models[0], items[i], time)
