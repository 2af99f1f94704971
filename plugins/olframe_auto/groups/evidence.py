"""The log-odds that two sets of items are one group. Every decision and every chance is made from them.

They are a heuristic, and add four terms, whose rates are learned in :mod:`rates`:

- a prior, which is higher for a large set, and where the pairs put up for judgement are likely matches;
- a fixed weight for each judgement, for or against;
- a gain for each further pair judged between the sets, where pairs within groups are judged more often;
- a loss for the pairs not judged, likewise. So a lone "same" between two close-knit groups is doubted.
"""

import math
from typing import Any

from olframe_auto.compiled import compiled

DENSEST = 0.95
_BORROWED = 10.0  # judged pairs: the weight of the usual density in that of two sets
_EVENNESS = 8.0  # a group may be judged in patches: the density between two sets is a Gamma of this shape

Part = tuple[int, int, int]
"""A set of items: its size, the judged pairs inside it, and its items' links."""


@compiled
def part_of(group: Any) -> Part:
    return group.size, group.pairs, group.volume


@compiled
def joining(model: Any, one: Part, other: Part, tie: tuple[int, int, int]) -> float:
    """``tie`` is as in :data:`web.TIE`."""
    (a, b), (pairs, agreeing, votes) = (float(one[0]), float(other[0])), tie
    # The pairs that hold a set together would be there at any density.
    spare = max(one[1] - a + 1, 0.0) + max(other[1] - b + 1, 0.0)
    room = ((a - 1) * (a - 2) + (b - 1) * (b - 2)) / 2
    density = min(DENSEST, (spare + _BORROWED) / (room + _BORROWED / model.inside))
    log_odds = math.log(model.picked + max(a, b) / model.items) if pairs else model.chosen
    if density > model.across:
        missing = max(a * b - pairs, 0) * math.log((1 - model.across) / (1 - density)) / _EVENNESS
        # A set that has hardly been judged at all proves nothing by what it lacks.
        log_odds -= min(_EVENNESS * math.log1p(missing), max(min(one[2], other[2]) - pairs, 0))
        if pairs > 1 and agreeing:
            log_odds += min(pairs - 1, agreeing) * max(0.0, math.log(density / (1 + missing) / model.across))
    return log_odds + model.vote * votes


@compiled
def chance_of(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 700.0)))
