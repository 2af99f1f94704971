"""A side's profile, from its members' records, and the profile of the rest.

A side's skill is the sum of its members' skills above the field. Luck grows with the number of players too,
so the sum is divided by the square root of the sides' mean size.
"""

from __future__ import annotations

import math
from typing import Any

from olframe_auto.compiled import compiled
from olframe_auto.matches import features, filters
from olframe_auto.matches.filters import COUNT, KNOWN, LOG_SIZE
from olframe_auto.rounds import add_to, mean_without, rest_of


@compiled
def _blend(mean: Any, values: Any, share: float, is_first: bool) -> None:
    for at in range(len(mean)):
        mean[at] = (0 if is_first else mean[at]) + share * values[at]


@compiled
def recall(
    model: Any, items: Any, beliefs: Any, profiles: Any, row: Any, sides: Any, members: Any, is_asked: bool
) -> float:
    """Write the beliefs and profiles, with traits if a forecast ``is_asked``. Returns a member's part."""
    count, start, last = row.sides, sides[row.start].start, sides[row.start + row.sides - 1]
    size, known, total = last.start + last.members - start, 0, profiles[row.sides]
    for at in range(size):
        filters.recall(model, items, beliefs[at], items[members[start + at]], row.time)
        if items[members[start + at]].games:
            add_to(total.skill, beliefs[at].skill, known == 0)
            known += 1
    part = math.sqrt(count / size)
    for s in range(count):
        side, own = sides[row.start + s], profiles[s]
        own.size[LOG_SIZE], own.size[KNOWN] = math.log(side.members) if side.members > 1 else 0.0, 0.0
        for k in range(side.members):
            player, belief, share = (
                items[members[side.start + k]],
                beliefs[side.start + k - start],
                1 / side.members,
            )
            if player.games:
                own.size[KNOWN] += share
            elif known:
                for f in range(COUNT):
                    belief.skill[f] += filters.pairing(model) * (total.skill[f] / known - belief.skill[f])
            for f in range(COUNT):
                own.skill[f] = (own.skill[f] if k else 0.0) + part * (belief.skill[f] - model.field[f])
            _blend(own.doubt, belief.doubt, part * part, k == 0)
            _blend(own.community, player.community, share, k == 0)
            _blend(own.elo, player.elo, share, k == 0)
            if is_asked:
                features.write_traits(belief.traits, player, belief)
                _blend(own.traits, belief.traits, share, k == 0)
    for s in range(count if count > 2 else 0):
        own = profiles[s]
        add_to(total.skill, own.skill, s == 0)
        add_to(total.doubt, own.doubt, s == 0)
        add_to(total.size, own.size, s == 0)
        add_to(total.community, own.community, s == 0)
        add_to(total.elo, own.elo, s == 0)
        add_to(total.traits, own.traits, s == 0)
    return part


@compiled
def rest(profiles: Any, row: Any, s: int) -> Any:
    """The profile of the mean of the other sides."""
    own, mean, total, others = profiles[s], profiles[rest_of(row, s)], profiles[row.sides], row.sides - 1
    if others > 1:
        mean_without(mean.skill, total.skill, own.skill, others)
        mean_without(mean.doubt, total.doubt, own.doubt, others * others)
        mean_without(mean.size, total.size, own.size, others)
        mean_without(mean.community, total.community, own.community, others)
        mean_without(mean.elo, total.elo, own.elo, others)
        mean_without(mean.traits, total.traits, own.traits, others)
    own.apart = filters.apart(own, mean)
    return mean
