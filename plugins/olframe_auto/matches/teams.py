"""A side's profile, from its members' records, and the profile of the rest.

A side's skill is the sum of its members' skills above the field. Luck grows with the number of players too,
so the sum is divided by the square root of the sides' mean size.
"""

import math
from typing import Any

from olframe_auto.compiled import compiled
from olframe_auto.matches import features, filters
from olframe_auto.matches.filters import KNOWN, LOG_SIZE
from olframe_auto.rounds import mean_without, rest_of
from olframe_auto.vectors import blend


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
            blend(total.skill, known > 0, beliefs[at].skill, 1.0)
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
                blend(belief.skill, 1 - filters.pairing(model), total.skill, filters.pairing(model) / known)
            blend(own.skill, k > 0, belief.skill, part)
            blend(own.skill, 1.0, model.field, -part)
            blend(own.doubt, k > 0, belief.doubt, part * part)
            blend(own.community, k > 0, player.community, share)
            blend(own.elo, k > 0, player.elo, share)
            if is_asked:
                features.write_traits(belief.traits, player, belief)
                blend(own.traits, k > 0, belief.traits, share)
    for s in range(count if count > 2 else 0):
        own = profiles[s]
        blend(total.skill, s > 0, own.skill, 1.0)
        blend(total.doubt, s > 0, own.doubt, 1.0)
        blend(total.size, s > 0, own.size, 1.0)
        blend(total.community, s > 0, own.community, 1.0)
        blend(total.elo, s > 0, own.elo, 1.0)
        blend(total.traits, s > 0, own.traits, 1.0)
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
