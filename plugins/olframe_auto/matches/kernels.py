"""Forecast a match by a logistic regression over the filters' leads and a few habits and rivalries."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import clock, logistic, moments, pairs
from olframe_auto.compiled import compiled
from olframe_auto.matches import features, filters, hindsight, relevance
from olframe_auto.matches.features import DRAW, HOME, WIN
from olframe_auto.matches.filters import COUNT, RESULTS
from olframe_auto.moments import play_moments
from olframe_auto.pairs import enter, key_of, outcome, slot_of
from olframe_common.records import record

_HOME_DRIFT, _DRAW_DRIFT = 1e-5, 1e-6
_MARGIN_POWER, _WIDEST_MARGIN, _MARGIN_MEMORY = 0.9, math.log(6.0), 2000.0
_USUAL_MARGIN = 2.0
# Running means, as (the matches that the prior of 0 counts for, the most that are remembered).
_HABIT, _RELIABILITY, _SCHEDULE = (50.0, 91.0), (66.0, 91.0), (2.0, 44.0)
_RIVALRY = 1.0, 17.0
_FORM = 40.0  # matches
_ALTERNATION = 0.95
_BLEND = np.array([each.weight[0] for each in filters.BANK])

REGRESSIONS = {"main": WIN, "draw": DRAW}
MODEL = record(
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
    **filters.SCRATCH,
    first="i8",
    second="i8",
    time="f8",
    order="f8",
    home="f8",
    leads=("f8", COUNT),
    lead="f8",
    main=logistic.case(WIN),
    draw=logistic.case(DRAW),
    draw_chance="f8",
    opening_weights=("f8", len(WIN)),
    round=moments.ROUND,
)


def new_model(game: olframe.Game) -> NDArray[np.void]:
    model = np.zeros(1, MODEL)
    for name, regression in REGRESSIONS.items():
        logistic.start(model[name], regression)
    model["main"]["priors"] = model["main"]["variances"]
    return model


@compiled
def _rate(memory: tuple[float, float], games: float) -> float:
    return 1 / min(memory[0] + games, memory[1])


@compiled
def recall(model: Any, items: Any, now: Any, i: int, j: int, neutral: bool, time: float) -> None:
    """Write what the filters believe of the two players."""
    now.first, now.second, now.time, now.home = i, j, time, 0.0 if neutral else 1.0
    for side in range(2):
        filters.recall(model, items, now, side, j if side else i, time)
    if (items[i].games == 0) != (items[j].games == 0):
        filters.place_newcomer(model, now, int(items[j].games == 0))


@compiled
def look(
    models: Any, items: Any, slots: Any, scratches: Any, i: int, j: int, neutral: bool, time: float
) -> float:
    """The log-odds that ``i`` beats ``j``."""
    model, now, a, b = models[0], scratches[0], items[i], items[j]
    recall(model, items, now, i, j, neutral, time)
    now.order, now.lead = 1.0 if i < j else -1.0, 0.0
    for f in range(COUNT):
        now.leads[f] = features.discounted_lead(now, f)
        now.lead += _BLEND[f] * now.leads[f]
    features.write_win(now.main.x, model, now, a, b, slots[slot_of(slots, key_of(i, j))])
    logistic.forecast(model.main, now.main)
    features.write_draw(now.draw.x, now, a, b)
    now.draw_chance = 1 / (1 + math.exp(-logistic.forecast(model.draw, now.draw)))
    return now.main.log_odds


@compiled
def train(model: Any, items: Any, now: Any, row: Any) -> None:
    """Teach the regressions the match that ``look`` was last asked about."""
    main, result = model.main, outcome(model, row.sign)
    if result != 0:
        relevance.note(main, now.main, result)
        logistic.learn(main, now.main, result, 0.0)
    if (main.cases + 1) % relevance.PERIOD == 0:
        relevance.wander(main, HOME, _HOME_DRIFT, now.main.spread)
        relevance.reconsider(main)
    main.cases += 1
    logistic.learn(model.draw, now.draw, 1.0 if result == 0 else -1.0, _DRAW_DRIFT)
    filters.judge(model, now, items[now.first], items[now.second], result)
    row.lead, row.draw_surprise = now.lead, (result == 0) - now.draw_chance
    row.upset = (result - math.tanh(now.main.log_odds / 2)) / 2 if result != 0 else 0.0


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
def absorb(model: Any, items: Any, slots: Any, now: Any, row: Any) -> None:
    """Move the records of the two players last recalled. A timeless match leaves no form behind."""
    i, j, result = now.first, now.second, outcome(model, row.sign)
    a, b = items[i], items[j]
    surprise, step, shrink = filters.update(model, now, a, b, result, _victory(model, result, row.margin))
    a.climb += step * now.doubt[0, RESULTS]
    b.climb -= step * now.doubt[1, RESULTS]
    if math.isfinite(now.time):
        model.earliest = min(model.earliest, now.time) if model.dated else now.time

    home_surprise = now.home * (surprise - a.home - b.home)
    for side in range(2):
        player, other = (b, i) if side else (a, j)
        if player.games == 0:
            player.arrival = model.arrivals
            model.arrivals += 1
        hindsight.meet(items, player, other, shrink * now.doubt[side, RESULTS])
        clock.stamp(model, player, now.time, row.timeless)
        filters.mingle(model, player, items[other])
        games, opposition = float(player.games), now.skill[1 - side, RESULTS] - model.field[RESULTS]
        player.home += _rate(_HABIT, games) * home_surprise
        player.draws += _rate(_HABIT, games) * row.draw_surprise
        player.reliability += _rate(_RELIABILITY, games) * row.lead * row.upset
        player.schedule += _rate(_SCHEDULE, games) * (opposition - player.schedule)
        player.last = 0.0 if row.timeless else -surprise if side else surprise
        if not row.timeless:
            player.activity = features.recent_matches(player, now.gaps[side]) + 1
            player.swing = player.last - _ALTERNATION * features.swing(player, now.gaps[side])
            player.form += ((-row.upset if side else row.upset) - player.form) / _FORM

    pair = enter(model, slots, i, j, row.timeless)
    pair.games += 1
    pair.recent += _rate(_RIVALRY, float(pair.games)) * ((surprise if i < j else -surprise) - pair.recent)


@compiled
def learn(
    models: Any, items: Any, slots: Any, scratches: Any, sign: float, margin: float, timeless: bool
) -> None:
    """Learn the match that ``look`` was last asked about, as a moment of its own."""
    now, row = scratches[0], scratches[0].round
    row.sign, row.margin, row.timeless = sign, margin, timeless
    train(models[0], items, now, row)
    absorb(models[0], items, slots, now, row)


@compiled
def play(models: Any, items: Any, slots: Any, scratches: Any, rounds: Any, scored: bool) -> None:
    play_moments(look, train, recall, absorb, (models, items, slots, scratches), rounds, scored)


@compiled
def rate(models: Any, items: Any, scratches: Any, time: float, blends: Any, out: Any) -> None:
    """Write a blend of each item's skills in ``out[0]``, and a blend of their variances in ``out[1]``."""
    now = scratches[0]
    for item in range(len(items)):
        for side in range(1):  # a typed 0 reuses the code that ``look`` compiled
            filters.recall(models[0], items, now, side, item, time)
        for f in range(COUNT):
            out[0, item] += blends[0, f] * now.skill[0, f]
            out[1, item] += blends[1, f] * now.doubt[0, f]
