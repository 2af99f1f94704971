"""The chance that two items match, from the partition and the alternatives near it."""

import math
from typing import Any

from olframe_auto.compiled import compiled, eager
from olframe_auto.groups.evidence import Part, chance_of, joining, part_of
from olframe_auto.groups.rates import USUAL_NOISE
from olframe_auto.groups.search import absorb, explore
from olframe_auto.groups.web import between, close_tally, single, tally, tie_of

_MOST_LINKS = 1000  # a group with more is taken to be sound, and apart from others as large
_SUREST = 1e-9
_FLAWLESS_ODDS = 4.0  # that the judges never err, before any judgement has been tested


@compiled
def _weigh(web: Any, i: int, j: int, inner: int, start: int, stop: int) -> tuple[float, float]:
    """Give each of i's tallies the chance that i is in that group, with i and j taken out; ``inner`` is how
    many pairs j has in its own. Returns the chance that it is in none, and the share of items that are."""
    model, rest, top = web.models[0], 1.0, -700.0
    for at in range(start, stop):
        tie = web.tallies[at]
        group, has_i, has_j = web.groups[tie.group], web.labels[i] == tie.group, web.labels[j] == tie.group
        part: Part = (
            group.size - has_i - has_j,
            group.pairs - has_i * tie.pairs - has_j * inner,
            group.volume,
        )
        tie.weight = joining(model, single(web, i), part, (tie.pairs, tie.agreeing, tie.votes))
        rest, top = rest - part[0] / model.items, max(top, tie.weight)
    rest = max(rest, 1 / model.items)
    top = max(top, math.log(rest))
    total = elsewhere = rest * math.exp(-top)
    for at in range(start, stop):
        web.tallies[at].weight = math.exp(web.tallies[at].weight - top)
        total += web.tallies[at].weight
    for at in range(start, stop):
        web.tallies[at].weight /= total
    return elsewhere / total, rest


@compiled
def _inner(web: Any, i: int, start: int, stop: int) -> int:
    for at in range(start, stop):
        if web.tallies[at].group == web.labels[i]:
            return web.tallies[at].pairs
    return 0


@compiled
def _soundness(web: Any, i: int, j: int) -> float:
    """The chance that no weak place inside their group parts two items."""
    group, chance = web.groups[web.labels[i]], 1.0
    if group.size < 4 or group.volume > _MOST_LINKS:
        return chance
    explore(web, i)
    at = web.marks[j].node if web.marks[j].visit == web.models[0].visit else 0
    while at > 0:
        node = web.nodes[at]
        if 1 < node.size < group.size - 1:
            chance *= chance_of(node.strength)
        at = node.parent
    return chance


@compiled
def _placed(web: Any, i: int, j: int, judged: int) -> tuple[float, float, float]:
    """With both items taken out, the chances that they go to one group that both have links to; that they
    meet in one that either has no link to; and that each goes back to its own."""
    model, tallies = web.models[0], web.tallies
    middle = tally(web, i, j, 0)
    close_tally(web, 0, middle)
    stop = tally(web, j, i, middle)
    stray_i, rest_i = _weigh(web, i, j, _inner(web, j, middle, stop), 0, middle)
    stray_j, rest_j = _weigh(web, j, i, _inner(web, i, 0, middle), middle, stop)
    together = stays_i = stays_j = 0.0
    for at in range(middle):
        tie = tallies[at]
        place = web.groups[tie.group].place
        together += tie.weight * tallies[place - 1].weight if place else 0.0
        stays_i += tie.weight * (tie.group == web.labels[i])
        web.groups[tie.group].place = -place  # both have links to it
    unlinked = stray_i * stray_j * chance_of(model.judged if judged else model.chosen)
    for at in range(stop):
        tie, group = tallies[at], web.groups[tallies[at].group]
        stays_j += tie.weight * (at >= middle and tie.group == web.labels[j])
        if group.place >= 0 and tie.weight > _SUREST:
            other, stray, rest = (j, stray_j, rest_j) if at < middle else (i, stray_i, rest_i)
            log_odds = joining(model, single(web, other), part_of(group), (judged, 0, 0))
            unlinked += tie.weight * stray * chance_of(log_odds - math.log(rest))
    close_tally(web, middle, stop)
    return together, unlinked, stays_i * stays_j


@compiled
def match(web: Any, i: int, j: int, is_judged: bool) -> float:
    """The chance that two items match; perhaps given that they have been put up for judgement.

    They match if they belong in one group, or in their own two and those are one. The judgements of the pair
    itself come last. While no judgements contradict each other, they may all be right, and then settle it.
    """
    model, at, one, other = web.models[0], between(web, i, j), web.labels[i], web.labels[j]
    direct, votes = int(at >= 0), web.links[at].same - web.links[at].different if at >= 0 else 0
    judged, a, b = int(is_judged or direct), web.groups[one], web.groups[other]
    together, unlinked, stay = _placed(web, i, j, judged)
    is_settled, merged, sound = True, 0.0, 1.0
    if one == other:
        sound = _soundness(web, i, j)
        together *= 1.0 if direct else sound  # it has counted the pair's own judgements
    elif min(a.volume, b.volume) <= _MOST_LINKS:
        pairs, agreeing, total = tie_of(web, one, other)
        tie, is_settled = (pairs - direct + judged, agreeing - (votes > 0), total - votes), pairs > 0
        merged = stay * chance_of(joining(model, part_of(a), part_of(b), tie))
    same = together * (max(1.0, model.inside / model.across) if judged else 1.0) + merged + unlinked
    apart = 1 - together - merged - unlinked
    chance = chance_of(math.log(max(same, _SUREST) / max(apart, _SUREST)) + model.vote * votes)
    chance = min(chance, sound) if direct else chance
    if is_settled and not model.contradictions:
        chance += chance_of(math.log(_FLAWLESS_ODDS) + USUAL_NOISE * model.tested) * ((one == other) - chance)
    return min(max(chance, _SUREST), 1 - _SUREST)


@eager
def ask(web: Any, i: int, j: int, is_judged: bool) -> float:
    """As :func:`match`; but where the pair ``is_judged``, the chance that the judgement says the same."""
    noise = web.models[0].noise * is_judged
    return noise + (1 - 2 * noise) * match(web, min(i, j), max(i, j), is_judged)


@eager
def play(web: Any, rows: Any, start: int, stop: int, first: int, forecasts: Any) -> None:
    """Absorb these rows. From row ``first`` on, write each moment's ``forecasts`` before it is absorbed."""
    model, asked = web.models[0], max(start, first)
    for at in range(start, stop):
        while asked < first + len(forecasts) and rows[asked].opening <= at:
            forecasts[asked - first] = ask(web, rows[asked].first, rows[asked].second, True)
            asked += 1
        row = rows[at]
        row.moves, row.contradictions = model.moves, model.contradictions
        if row.sign:
            absorb(web, row.first, row.second, row.sign)
