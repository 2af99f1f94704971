"""Forecast a match by a logistic regression over the filters' leads and a few habits and rivalries."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import clock, logistic, pairs
from olframe_auto.compiled import compiled, record
from olframe_auto.logistic import absorb, loosen, weigh
from olframe_auto.matches import echoes, filters, relevance
from olframe_auto.matches.filters import COUNT, ON_RESULTS, RESULTS
from olframe_auto.pairs import enter, key_of, outcome, slot_of

# The mean and the nominal variance of each feature's weight: first each filter's lead, then the others.
# A surprise is how far a margin beat its forecast. Where the file does not say who was at home, the last
# surprises tell, since sides take turns.
_LEADS = (
    (0.12, 0.097),
    (0.25, 0.097),
    (0.02, 0.02),
    (0.05, 0.01),
    (0.68, 0.05),
    (0.33, 0.05),
    (0.1, 0.11),
    (0.13, 0.03),
)
_OTHERS = {
    "home": (0.0, 0.18),
    "the two sides' own home advantages": (0.5, 0.1),
    "the pair's mean surprise": (0.12, 0.03),
    "the pair's recent surprises": (0.0, 0.03),
    "the pair's last surprise, if it is recent": (0.0, 0.003),
    "the same, if neither has played since": (0.0, 0.005),
    "each side's last surprise, if it is very recent": (0.0, 0.015),
    "each side's surprises, with alternating signs": (0.0, 0.015),
    "form": (0.0, 0.1),
    "experience": (0.03, 0.07),
    "being new": (0.0, 0.03),
    "time away": (0.0, 0.001),
    "recent activity": (0.04, 0.015),
    "the echo": (0.15, 0.1),
    "the strength of recent opponents": (-0.08, 0.01),
    "the lead, if the two sides run true to form": (0.6, 0.1),
    "the lead, if it is in doubt": (-0.2, 0.01),
}
_MEANS, _VARIANCES = np.array([*_LEADS, *_OTHERS.values()]).T.copy()
FEATURES, _HOME = len(_MEANS), COUNT
# A draw's features: 1; how uneven the match is, as in Davidson's model; and the two sides' taste for draws.
_DRAW_MEANS, _DRAW_VARIANCES = np.array([-1.5, -1.0, 3.0]), np.array([4.0, 0.1, 1.0])

_CAUTION = (0.86, 1.0)  # how much a lead's variance discounts it, for results and for margins
_HOME_DRIFT, _DRAW_DRIFT = 1e-5, 1e-6
_MARGIN_POWER, _WIDEST_MARGIN, _MARGIN_MEMORY = 0.9, math.log(6.0), 2000.0
_USUAL_MARGIN = 2.0
# Running means, as (the matches that the prior of 0 counts for, the most that are remembered).
_HABIT, _RELIABILITY, _SCHEDULE = (50.0, 91.0), (66.0, 91.0), (2.0, 44.0)
_RIVALRY, _RECENT_RIVALRY = (44.0, math.inf), (1.0, 17.0)
_NEW, _RETURN_MATCH, _FORM = 5.0, 8.0, 40.0  # in matches
_ACTIVITY_DECAY, _LAST_DECAY, _SWING_DECAY = 0.1, 8.0, 2.0  # per typical gap
_ALTERNATION = 0.95

MODEL = record(
    **pairs.COUNTS,
    **clock.MODEL,
    **filters.MODEL,
    **relevance.fields(FEATURES),
    draw_weights=("f8", 3),
    draw_covariance=("f8", (3, 3)),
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
PAIR = record(key="i8", mean="f4", recent="f4", last="f4", games="f4", met_at="f4")
SCRATCH = record(
    **filters.SCRATCH,
    first="i8",
    second="i8",
    time="f8",
    home="f8",
    lead="f8",
    log_odds="f8",
    variance="f8",
    x=("f8", FEATURES),
    spread=("f8", FEATURES),
    draw_x=("f8", 3),
    draw_spread=("f8", 3),
    draw_log_odds="f8",
    draw_variance="f8",
)


def new_model(game: olframe.Game) -> NDArray[np.void]:
    model = np.zeros(1, MODEL)
    logistic.start(model, _MEANS, _VARIANCES)
    logistic.start(model, _DRAW_MEANS, _DRAW_VARIANCES, "draw_")
    model["priors"] = _VARIANCES
    return model


@compiled
def _activity(player: Any, gaps: float) -> float:
    """The number of recent matches."""
    return player.activity / (1 + _ACTIVITY_DECAY * gaps)


@compiled
def _swing(player: Any, gaps: float) -> float:
    return player.swing * math.exp(-_SWING_DECAY * gaps)


@compiled
def _rate(memory: tuple[float, float], games: float) -> float:
    return 1 / min(memory[0] + games, memory[1])


@compiled
def look(
    models: Any, items: Any, slots: Any, scratches: Any, i: int, j: int, neutral: bool, time: float
) -> float:
    """The log-odds that ``i`` beats ``j``. On neutral ground every feature changes sign with the order."""
    model, now, a, b = models[0], scratches[0], items[i], items[j]
    now.first, now.second, now.time, now.home = i, j, time, 0.0 if neutral else 1.0
    pair, order = slots[slot_of(slots, key_of(i, j))], 1.0 if i < j else -1.0
    for side in range(2):
        filters.recall(model, items, now, side, j if side else i, time)
    if (a.games == 0) != (b.games == 0):
        filters.place_newcomer(model, now, int(b.games == 0))

    x, now.lead = now.x, 0.0
    for f in range(COUNT):
        caution = _CAUTION[0] if f < ON_RESULTS else _CAUTION[1]
        x[f] = (now.skill[0, f] - now.skill[1, f]) / math.sqrt(
            1 + caution * (now.doubt[0, f] + now.doubt[1, f])
        )
        now.lead += _MEANS[f] * x[f]
    away_a, away_b, x = now.gaps[0], now.gaps[1], x[COUNT:]
    x[0] = now.home
    x[1] = now.home * (a.home + b.home) * min(abs(model.weights[_HOME]), 1.0)
    x[2] = order * pair.mean
    x[3] = order * pair.recent
    x[4] = order * pair.last / (1 + abs((a.games + b.games) / 2 - pair.met_at) / _RETURN_MATCH)
    x[5] = order * pair.last if echoes.last_met(a, j) and echoes.last_met(b, i) else 0.0
    x[6] = a.last / (1 + _LAST_DECAY * away_a) - b.last / (1 + _LAST_DECAY * away_b)
    x[7] = _swing(a, away_a) - _swing(b, away_b)
    x[8] = a.form - b.form
    x[9] = math.log(1.0 + a.games) - math.log(1.0 + b.games)
    x[10] = _NEW / (_NEW + a.games) - _NEW / (_NEW + b.games)
    x[11] = math.log(1 + min(away_a, 1e3)) - math.log(1 + min(away_b, 1e3))
    x[12] = math.log(1 + _activity(a, away_a)) - math.log(1 + _activity(b, away_b))
    x[13] = now.echo[0] - now.echo[1]
    x[14] = a.schedule - b.schedule
    x[15] = now.lead * (a.reliability + b.reliability)
    x[16] = now.lead * (now.doubt[0, RESULTS] + now.doubt[1, RESULTS]) / filters.PRIOR[RESULTS]
    now.log_odds, now.variance = weigh(model.weights, model.covariance, now.x, now.spread)

    now.draw_x[0], now.draw_x[1], now.draw_x[2] = (
        1.0,
        math.log(math.cosh(now.log_odds / 2)),
        a.draws + b.draws,
    )
    now.draw_log_odds, now.draw_variance = weigh(
        model.draw_weights, model.draw_covariance, now.draw_x, now.draw_spread
    )
    return now.log_odds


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
def _learn_weights(model: Any, now: Any, result: float) -> None:
    if result != 0:
        relevance.note(model, _MEANS, now.x, now.log_odds, result)
        absorb(model.weights, model.covariance, now.spread, now.log_odds, now.variance, result)
    if (model.rounds + 1) % relevance.PERIOD == 0:
        relevance.wander(model, _HOME, _HOME_DRIFT, now.spread)
        relevance.reconsider(model, _MEANS, _VARIANCES, now.spread)
    drawn = 1.0 if result == 0 else -1.0
    absorb(
        model.draw_weights,
        model.draw_covariance,
        now.draw_spread,
        now.draw_log_odds,
        now.draw_variance,
        drawn,
    )
    loosen(model.draw_covariance, _DRAW_VARIANCES, _DRAW_DRIFT)


@compiled
def learn(models: Any, items: Any, slots: Any, scratches: Any, sign: float, margin: float) -> None:
    """Learn the match that ``look`` was last asked about."""
    model, now = models[0], scratches[0]
    i, j, result = now.first, now.second, outcome(model, sign)
    a, b = items[i], items[j]
    _learn_weights(model, now, result)
    surprise, step, shrink = filters.update(model, now, a, b, result, _victory(model, result, margin))
    a.climb += step * now.doubt[0, RESULTS]
    b.climb -= step * now.doubt[1, RESULTS]
    if math.isfinite(now.time):
        model.earliest = min(model.earliest, now.time) if model.dated else now.time

    home_surprise = now.home * (surprise - a.home - b.home)
    draw_surprise = (result == 0) - 1 / (1 + math.exp(-now.draw_log_odds))
    upset = (result - math.tanh(now.log_odds / 2)) / 2 if result != 0 else 0.0
    for side in range(2):
        player, other = (b, i) if side else (a, j)
        if player.games == 0:
            player.arrival = model.arrivals
            model.arrivals += 1
        echoes.meet(items, player, other, shrink * now.doubt[side, RESULTS])
        clock.stamp(model, player, now.time)
        filters.mingle(model, player, items[other])
        games, opposition = float(player.games), now.skill[1 - side, RESULTS] - model.field[RESULTS]
        player.home += _rate(_HABIT, games) * home_surprise
        player.draws += _rate(_HABIT, games) * draw_surprise
        player.reliability += _rate(_RELIABILITY, games) * now.lead * upset
        player.schedule += _rate(_SCHEDULE, games) * (opposition - player.schedule)
        player.activity = _activity(player, now.gaps[side]) + 1
        player.last = -surprise if side else surprise
        player.swing = player.last - _ALTERNATION * _swing(player, now.gaps[side])
        player.form += ((-upset if side else upset) - player.form) / _FORM

    pair = enter(model, slots, i, j)
    pair.last = surprise if i < j else -surprise
    pair.games, pair.met_at = pair.games + 1, (a.games + b.games) / 2
    pair.mean += _rate(_RIVALRY, float(pair.games)) * (pair.last - pair.mean)
    pair.recent += _rate(_RECENT_RIVALRY, float(pair.games)) * (pair.last - pair.recent)


@compiled
def play(models: Any, items: Any, slots: Any, scratches: Any, rows: Any) -> None:
    for at in range(len(rows)):
        row = rows[at]
        row.log_odds = look(models, items, slots, scratches, row.first, row.second, row.neutral, row.time)
        learn(models, items, slots, scratches, row.sign, row.margin)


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
