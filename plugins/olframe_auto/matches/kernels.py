"""Forecast a match by a logistic regression over the filters' leads and a few habits and rivalries."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import clock, logistic, mixture, moments, pairs, relevance
from olframe_auto.compiled import compiled, exposed
from olframe_auto.matches import elo, features, filters, hindsight, teams
from olframe_auto.matches.features import DRAW, HOME, IN_EVENTS, NUMBERS, TRAITS, WIN
from olframe_auto.matches.filters import COUNT, ON_RESULTS, RESULTS
from olframe_auto.moments import play_moments, put_duel
from olframe_auto.pairs import enter, key_of, slot_of
from olframe_auto.rounds import asked, rest_of
from olframe_auto.side import kernels as information
from olframe_auto.vectors import blend
from olframe_common.records import record

_HOME_DRIFT, _LUCK_DRIFT, _DRAW_DRIFT = 1e-5, 1e-3, 1e-6
_MARGIN_POWER, _WIDEST_MARGIN, _MARGIN_MEMORY = 0.9, math.log(6.0), 2000.0
_USUAL_MARGIN = 2.0
_MOST_DUELS = 3.5  # what a place in the largest event tells, in duels
_PROBIT = 1.7  # the log-odds that a standard deviation is worth
# Running means, as (the matches that the prior of 0 counts for, the most that are remembered).
_HABIT, _RELIABILITY, _SCHEDULE = (50.0, 91.0), (66.0, 91.0), (2.0, 44.0)
_RIVALRY = 1.0, 17.0
_FORM = 40.0  # matches
_ALTERNATION = 0.95
_BLEND = np.array([each.weight[0] for each in filters.BANK])

REGRESSIONS = {"main": WIN, "draw": DRAW}
RIVALS = (*mixture.COMMON, *(f"{name.replace('_', ' ')} filter" for name in filters.NAMES), *elo.NAMES)
_FILTERS, _ELOS = len(mixture.COMMON), len(mixture.COMMON) + COUNT
_MIXED, _MIXING, _OPINIONS = mixture.fields(len(RIVALS))
BELIEF = record(**filters.BELIEF, traits=("f8", len(TRAITS)))
PROFILE = record(**filters.PROFILE, **elo.PROFILE, traits=("f8", len(TRAITS)), **_OPINIONS, tied="i8")
MODEL = record(
    **_MIXED,
    **information.MODEL,
    **pairs.COUNTS,
    **clock.MODEL,
    **filters.MODEL,
    main=logistic.regression(WIN, **relevance.fields(len(WIN))),
    draw=logistic.regression(DRAW),
    log_margin="f8",
    victory="f8",
    margins="f8",
)
ITEM = record(
    **clock.ITEM,
    **filters.ITEM,
    **elo.ITEM,
    home="f4",
    draws="f4",
    reliability="f4",
    schedule="f4",
    activity="f4",
    last="f4",
    swing="f4",
    form="f4",
)
# Surprises are seen from the side of the lower-numbered item.
PAIR = record(key="i8", recent="f4", games="f4")
SCRATCH = record(
    **_MIXING,
    **moments.SCRATCH,
    **dict.fromkeys(("part", "order", "rematch", "per_size", "lead"), "f8"),
    leads=("f8", COUNT),
    main=logistic.case(WIN),
    draw=logistic.case(DRAW),
)


def new_model(game: olframe.Game) -> NDArray[np.void]:
    model = np.zeros(1, MODEL)
    relevance.start(model["main"], WIN)
    logistic.start(model["draw"], DRAW)
    return model


@compiled
def _rate(memory: tuple[float, float], games: float) -> float:
    return 1 / min(memory[0] + games, memory[1])


@compiled
def recall(m: Any, model: Any, row: Any, is_asked: bool) -> None:
    """Write what is believed of a round's members and sides."""
    now = m.scratches[0]
    now.even, now.odd, now.twin, now.per_size = not row.neutral, 1.0, -1.0, model.main.weights[NUMBERS]
    now.part = teams.recall(model, m.items, m.beliefs, m.profiles, row, m.sides, m.members, is_asked)


@compiled
def look(m: Any, model: Any, row: Any, s: int) -> float:
    """The log-odds that a side beats the rest. Only a duel has a pair, which its first members stand for."""
    now, own, rest, items = m.scratches[0], m.profiles[s], teams.rest(m.profiles, row, s), m.items
    i, j = m.members[m.sides[row.start].start], m.members[m.sides[row.start + 1].start]
    is_duel = row.sides == 2
    now.order, now.lead = is_duel * (1.0 if i < j else -1.0), 0.0
    now.rematch = items[i].last * (
        is_duel & hindsight.last_met(items[i], j) & hindsight.last_met(items[j], i)
    )
    for f in range(COUNT):
        now.leads[f] = features.discounted_lead(own, rest, f)
        now.lead += _BLEND[f] * now.leads[f]
        lead, variance, _ = filters.belief(model, now, own, rest, f)
        own.rivals[_FILTERS + f] = (
            logistic.moderated(lead, variance) if f < ON_RESULTS else _PROBIT * lead / math.sqrt(1 + variance)
        )
    own.rivals[mixture.BASE_RATES] = mixture.usual_lead(model) if now.even else 0.0
    elo.look(own, rest, now.even, own.rivals[_ELOS:])
    features.write_win(now.main.x, model, now, own, rest, m.slots[slot_of(m.slots, key_of(i, j))])
    m.sides[row.start + s].lead, now.draw_log_odds = now.lead, 0.0
    logistic.forecast(model.main, now.main)
    if is_duel:
        features.write_draw(now.draw.x, now, own, rest)
        now.draw_log_odds = logistic.forecast(model.draw, now.draw)
    return now.main.log_odds


@compiled
def train(m: Any, row: Any, s: int, is_stale: bool) -> None:
    """Teach the regressions the side that ``look`` was last asked about."""
    model, now, side, own = m.models[0], m.scratches[0], m.sides[row.start + s], m.profiles[s]
    if side.result != 0:
        if is_stale:
            logistic.forecast(model.main, now.main)
        if relevance.learn(model.main, now.main, side.result, row.sides):
            feature, drift = (HOME, _HOME_DRIFT) if row.sides == 2 else (IN_EVENTS, _LUCK_DRIFT)
            relevance.wander(model.main, feature, drift, now.main.spread)
    if row.sides == 2:
        if is_stale:
            logistic.forecast(model.draw, now.draw)
        logistic.learn(model.draw, now.draw, 1.0 if side.result == 0 else -1.0, _DRAW_DRIFT)
    filters.judge(model, own, m.profiles[rest_of(row, s)], own.rivals[_FILTERS:], side.result)


@compiled
def _victory(model: Any, result: float, margin: float) -> float:
    """The signed margin, compressed, on a scale where the mean win is 1. Without scores every win is."""
    if result == 0 or margin == 0 or not math.isfinite(margin):
        return result
    model.margins = min(model.margins + 1, _MARGIN_MEMORY)
    excess = math.log(abs(margin)) - model.log_margin
    if model.margins == 1:
        model.log_margin, excess = excess, 0.0
    excess = min(max(excess, -_WIDEST_MARGIN), _WIDEST_MARGIN)
    model.log_margin += excess / min(model.margins, _MARGIN_MEMORY / 10)
    size = math.exp(_MARGIN_POWER * excess)
    model.victory += (size - model.victory) / model.margins
    guess = 0.5 + 1 / (1 + _USUAL_MARGIN / abs(margin))  # until the scale is known, 5-0 is more than 1-0
    return result * size / model.victory * guess ** (1 / model.margins)


@compiled
def _mark(side: Any, profiles: Any) -> float:
    """What a place is worth, where first is 1 above second. A retirement or a fall can put anyone near the
    back, so the places there are worth nearly the same."""
    return -math.log(side.place + profiles[int(side.place) - 1].tied / 2 - 1) / math.log(3)


@compiled
def _observe(m: Any, row: Any) -> None:
    """Write each side's steps. In a duel the second's are the first's, from the other end."""
    model, now, profiles, count = m.models[0], m.scratches[0], m.profiles, row.sides
    sides, scores = m.sides[row.start : row.start + count], 0.0
    for s in range(count):
        profiles[s].tied, scores = 0, scores + sides[s].score
    for s in range(count if count > 2 else 0):
        profiles[int(sides[s].place) - 1].tied += 1
    mean_mark, weight = 0.0, min(1 + math.log(count / 2), _MOST_DUELS)
    for s in range(count if count > 2 else 0):
        mean_mark += _mark(sides[s], profiles) / count
    for s in range(asked(row)):
        own, rest, side = profiles[s], teams.rest(profiles, row, s), sides[s]
        result, margin = side.result, side.score - (scores - side.score) / (count - 1)
        if count > 2:  # the share of the others that it beat, less the share that beat it
            result = (count + 2 - 2 * side.place - profiles[int(side.place) - 1].tied) / (count - 1)
        victory = _victory(model, result if count == 2 else math.copysign(1.0, margin), margin)
        if count > 2 and not (math.isfinite(margin) and margin != 0):
            victory = (_mark(side, profiles) - mean_mark) * count / (count - 1)
        filters.observe(model, now, own, rest, result, victory, weight)
        elo.observe(own, rest, now.even, result)
        own.opposition = rest.skill[RESULTS]
        side.upset = (side.result - math.tanh(side.plain / 2)) / 2 if side.result != 0 else 0.0
    if count == 2:
        a, b = profiles[0], profiles[1]
        b.apart, b.surprise, b.opposition = a.apart, -a.surprise, a.skill[RESULTS]
        sides[1].lead, sides[1].upset = -sides[0].lead, -sides[0].upset
        blend(b.step, 0.0, a.step, -1.0)
        blend(b.shrink, 0.0, a.shrink, 1.0)
        blend(b.elo_step, 0.0, a.elo_step, -1.0)


@compiled
def absorb(m: Any, row: Any) -> None:
    """Move the records of the players last recalled. A timeless match leaves no form behind."""
    model, now, items, members, count = m.models[0], m.scratches[0], m.items, m.members, row.sides
    first, last = m.sides[row.start], m.sides[row.start + count - 1]
    _observe(m, row)
    if math.isfinite(row.time):
        model.earliest = min(model.earliest, row.time) if model.dated else row.time
    home_surprise = m.profiles[0].surprise
    draw_surprise = (first.result == 0) - 1 / (1 + math.exp(-row.plain_draw)) if count == 2 else 0.0
    for s in range(count):
        side, own = m.sides[row.start + s], m.profiles[s]
        for at in range(side.start, side.start + side.members):
            player, belief = items[members[at]], m.beliefs[at - first.start]
            filters.update(model, own, belief, player, now.part, last.start + last.members - first.start)
            blend(player.elo, 1.0, own.elo_step, 1.0)
            player.climb += own.step[RESULTS] * now.part * belief.doubt[RESULTS]
            home_surprise -= player.home / side.members
    for s in range(count):
        side, own = m.sides[row.start + s], m.profiles[s]
        beside = m.sides[row.start + s - 1] if s else last
        for k in range(side.members):
            player, belief = items[members[side.start + k]], m.beliefs[side.start + k - first.start]
            other = members[beside.start + k % beside.members]  # who stands for its opponents
            if player.games == 0:
                player.arrival = model.arrivals
                model.arrivals += 1
            gain = own.shrink[RESULTS] * now.part**2 * belief.doubt[RESULTS]
            hindsight.meet(items, player, other, gain, 1 / (count - 1))
            clock.stamp(model, player, row.time, row.timeless)
            filters.mingle(model, player, items[other])
            games = float(player.games)
            player.home += _rate(_HABIT, games) * now.even * home_surprise
            player.draws += _rate(_HABIT, games) * draw_surprise
            player.reliability += _rate(_RELIABILITY, games) * side.lead * side.upset
            player.schedule += _rate(_SCHEDULE, games) * (own.opposition - player.schedule)
            player.last = 0.0 if row.timeless else own.surprise
            if not row.timeless:
                player.activity = features.recent_matches(player, belief.gaps) + 1
                player.swing = player.last - _ALTERNATION * features.swing(player, belief.gaps)
                player.form += (side.upset - player.form) / _FORM
    pairs.count(model, row, m.sides, members)
    if count == 2:
        i, j, surprise = members[first.start], members[last.start], m.profiles[0].surprise
        pair = enter(model, m.slots, i, j)
        pair.games += 1
        pair.recent += _rate(_RIVALRY, float(pair.games)) * ((surprise if i < j else -surprise) - pair.recent)


@exposed
def play(
    m: Any,
    count: int,
    learns: bool,
    marks: Any,
    i: int,
    j: int,
    neutral: bool,
    time: float,
    sign: float,
    margin: float,
    timeless: bool,
) -> float:
    """Play ``count`` rounds, or else the duel that is given. Returns the first round's log-odds."""
    if not count:
        put_duel(m, i, j, neutral, time, sign, margin, timeless)
    play_moments(recall, look, train, absorb, m, max(count, 1), learns, marks)
    return m.rounds[0].log_odds


@exposed
def rate(models: Any, items: Any, beliefs: Any, time: float, blends: Any, out: Any) -> None:
    """Write a blend of each item's skills in ``out[0]``, and a blend of their variances in ``out[1]``."""
    belief = beliefs[0]
    for item in range(len(items)):
        filters.recall(models[0], items, belief, items[item], time)
        for f in range(COUNT):
            out[0, item] += blends[0, f] * belief.skill[f]
            out[1, item] += blends[1, f] * belief.doubt[f]
