"""Correct a forecast by each column of side information, and then by the odds.

Each column has a regression of its own, and all are trained on their common error, so the work is linear in
the columns. A feature counts only by its part that the lead does not foretell. A missing value is then
worth 0, and leaves the forecast as calibrated as it was.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olframe_auto import logistic, relevance
from olframe_auto.compiled import compiled
from olframe_auto.mixture import INFORMED, STAGES, WHOLE
from olframe_auto.mixture import ODDS as THE_ODDS
from olframe_auto.pairs import slot_of
from olframe_auto.rounds import asked, mean_without, rest_of
from olframe_auto.side import effects, features
from olframe_auto.side.effects import TEXT, category_key, member_key
from olframe_auto.side.features import (
    BEFORE,
    CONTEXT,
    DRAW,
    KINDS,
    ODDS,
    OF_BEING_FIRST,
    OF_DRAWS,
    OF_THE_LEAD,
    PRICE,
    WIN,
)
from olframe_auto.vectors import blend
from olframe_common.records import record

# The prior variance and the drift, for each of the three filters.
_OF_A_ROUND = np.array([[0.5, 1e-5], [0.1, 1e-6], [0.05, 1e-6]])
_OF_A_SIDE = np.array([[0.05, 1e-6], [0.3, 1e-3], [0.3, 1e-2]])
_IN_A_CATEGORY = np.array([[0.05, 1e-5], [0.2, 5e-4], [0.6, 1e-2]])
_OF_MARGINS = np.array([[0.1, 1e-4], [0.3, 4e-3], [1.0, 0.1]])

_MEMORY, _ALONG_KEPT, _RIDGE, _ODDS_DRIFT = 2000.0, 1 - 2e-4, 5.0, 1e-5
_SMALL = 0.1  # a logarithm is flat below this share of a column's usual size
_SPREAD, _FARTHEST = 1.9, 5.0  # a normal number's deviation over its geometric mean size; and in deviations
_USUAL_DISTANCE = 0.8
_UNEVENNESS = -0.8  # as in the draws of the first stage, for the part of the lead that is added here
_VALUE, _LOG_GAP, _ROOT_GAP, _LEVEL = range(4)

_LEARNED = record(
    kind="i8",
    win=logistic.regression(WIN, **relevance.fields(len(WIN))),
    draw=logistic.regression(DRAW, **relevance.fields(len(DRAW))),
    along=("f8", (len(WIN), 5)),
    sizes=("f8", (4, 3)),
    centre="f8",
    margin_along=("f8", 5),
    alike="f8",
    levels="f8",
    duels="f8",
)
_CASE = record(
    kind="i8",
    win=logistic.case(WIN),
    draw=logistic.case(DRAW),
    raw=("f8", len(WIN)),
    **dict.fromkeys(("log_gap", "root_gap", "level", "distance", "usual_distance", "alike"), "f8"),
    is_used="?",
)
COLUMN = record(learned=_LEARNED, opening=_LEARNED, case=_CASE)
_NUMBERS = {
    "given": "f8",
    "numbers": "f8",
    "zero": "f8",
    "log": "f8",
    "root": "f8",
    "category": ("f8", 3),
    "members": ("f8", 3),
}
TRAIT = np.dtype(
    {
        "names": [*_NUMBERS, "all"],
        "formats": [*_NUMBERS.values(), ("f8", 11)],
        "offsets": [0, 8, 16, 24, 32, 40, 64, 0],
    },
    align=True,
)
"""What a column says of a side. ``all`` is the other fields, as one vector."""

MODEL = {"effects": "i8", "odds": logistic.regression(ODDS), "draw_odds": logistic.regression(ODDS)}
SCRATCH = {"odds": logistic.case(ODDS), "draw_odds": logistic.case(ODDS), "aims": ("f8", STAGES)}
SCRATCH |= dict.fromkeys(("plain", "plain_draw", "prices", "log_prices"), "f8")


def start(model: NDArray[np.void]) -> None:
    for name in ("odds", "draw_odds"):
        logistic.start(model[name], ODDS)


def new_column(name: str) -> NDArray[np.void]:
    column = np.zeros(1, COLUMN)
    column["learned"]["kind"] = KINDS[name.partition("/")[0]]
    for field, each in (("win", WIN), ("draw", DRAW)):
        relevance.start(column["learned"][field], each)
    return column


@compiled
def _note_size(size: Any, value: float) -> None:
    """Keep a running geometric mean of sizes, which no outlier and no unit upsets."""
    if value != 0:
        size[0] = min(size[0] + 1, _MEMORY)
        size[1] += (math.log(abs(value)) - size[1]) / size[0]
        size[2] = math.exp(size[1])


@compiled
def _scaled(size: Any, value: float) -> float:
    return min(max(value / (_SPREAD * size[2]), -_FARTHEST), _FARTHEST) if size[2] else 0.0


@compiled
def _note_along(sums: Any, value: float, lead: float, even: float) -> None:
    """Keep the sums for a least-squares fit of a feature to the lead and to being first."""
    for at, term in enumerate((lead * lead, lead * even, even * even, value * lead, value * even)):
        sums[at] = _ALONG_KEPT * sums[at] + term


@compiled
def _foretold(sums: Any, lead: float, even: float) -> float:
    a, b, c = sums[0] + _RIDGE, sums[1], sums[2] + _RIDGE
    return (lead * (c * sums[3] - b * sums[4]) + even * (a * sums[4] - b * sums[3])) / (a * c - b * b)


@compiled
def _chance(odds: float) -> float:
    return 1 / odds if odds > 1 else odds


@compiled
def recall(m: Any, row: Any, was: int, is_over: bool) -> None:
    """Write each side's traits. Values that are known only afterwards count if the round ``is_over``."""
    now, table, count = m.scratches[0], m.effects, row.sides
    for c in range(len(m.columns)):
        column = m.columns[c].opening if was else m.columns[c].learned
        kind, small = column.kind, _SMALL * column.sizes[_VALUE, 2]
        for s in range(count):
            side, trait, value = m.sides[row.start + s], m.traits[s, c], m.values[row.start + s, c]
            for at in range(len(trait.all)):
                trait.all[at] = 0.0
            is_given = math.isfinite(value) and (is_over or kind <= BEFORE)
            trait.given, trait.numbers = is_given, is_given and value < TEXT
            if kind == PRICE:
                trait.log = trait.root = math.log(_chance(value)) if is_given else 0.0
            elif trait.numbers:
                trait.log = math.asinh(value / small) if small else 0.0
                trait.root, trait.zero = math.copysign(math.sqrt(abs(value)), value), value == 0
            if is_given and kind <= BEFORE:
                effect = table[slot_of(table, category_key(now, c, kind, s, value))]
                for at in range(3):
                    trait.category[at] = effect.mean[at]
            for k in range(side.members if is_given or kind != CONTEXT else 0):
                effect = table[slot_of(table, member_key(c, kind, m.members[side.start + k], value))]
                for at in range(3):
                    trait.members[at] += effect.mean[at] / side.members
            blend(m.traits[count, c].all, s > 0, trait.all, 1.0)


@compiled
def _gaps(traits: Any, row: Any, s: int, c: int) -> tuple[float, float, float]:
    """Writes the rest. Returns how far the side's log and root are above theirs, and the mean log; or NaN."""
    own, rest, total = traits[s, c], traits[rest_of(row, s), c], traits[row.sides, c]
    if row.sides > 2:
        mean_without(rest.all, total.all, own.all, row.sides - 1)
    if not own.numbers or total.numbers < 2:
        return math.nan, math.nan, math.nan
    return own.log - rest.log / rest.numbers, own.root - rest.root / rest.numbers, total.log / total.numbers


@compiled
def _describe(m: Any, row: Any, s: int, c: int, column: Any, lead: float) -> None:
    now, case, own = m.scratches[0], m.columns[c].case, m.traits[s, c]
    rest, (log_gap, root_gap, level) = m.traits[rest_of(row, s), c], _gaps(m.traits, row, s, c)
    case.kind = column.kind
    case.log_gap = case.root_gap = case.level = case.distance = case.usual_distance = case.alike = 0.0
    if math.isfinite(log_gap):
        gap, case.level = (
            _scaled(column.sizes[_LOG_GAP], log_gap),
            _scaled(column.sizes[_LEVEL], level - column.centre),
        )
        case.log_gap, case.root_gap = now.odd * gap, now.odd * _scaled(column.sizes[_ROOT_GAP], root_gap)
        if column.sizes[_LOG_GAP, 0]:
            case.distance, case.usual_distance = abs(gap) - _USUAL_DISTANCE, _USUAL_DISTANCE
    if column.kind == BEFORE and row.sides == 2 and own.given and rest.given:
        case.alike = (m.values[row.start, c] == m.values[row.start + 1, c]) - column.alike
    features.write_win(case.raw, now, case, own, rest, lead)
    features.write_draw(case.draw.x, case, own)
    case.is_used = bool(own.given or rest.given)
    for f in range(1, len(case.raw)):
        case.is_used |= case.raw[f] != 0
        case.win.x[f] = case.raw[f] - _foretold(column.along[f], lead, now.even) if case.raw[f] else 0.0
    case.win.x[0] = lead


@compiled
def _weigh(m: Any, was: int, is_draw: bool, offset: float) -> float:
    """The log-odds of a win or of a draw, by all the columns."""
    mean = variance = 0.0
    for c in range(len(m.columns)):
        column, case = m.columns[c].opening if was else m.columns[c].learned, m.columns[c].case
        if case.is_used:
            part, doubt = (
                logistic.weigh(column.draw, case.draw) if is_draw else logistic.weigh(column.win, case.win)
            )
            mean, variance = mean + part, variance + doubt
    log_odds = logistic.moderated(offset + logistic.moderated(mean, variance), 0.0)
    for c in range(len(m.columns)):
        case = m.columns[c].case
        if is_draw:
            case.draw.log_odds, case.draw.variance = log_odds, variance
        else:
            case.win.log_odds, case.win.variance = log_odds, variance
    return log_odds


@compiled
def _priced(regression: Any, case: Any, forecast: float) -> float:
    mean, case.variance = logistic.weigh(regression, case)
    case.log_odds = logistic.moderated(forecast + mean, 0.0)
    return case.log_odds


@compiled
def look(m: Any, model: Any, row: Any, s: int, was: int) -> None:
    """Write the later stages' log-odds for a side, and the odds' own. Odds count if every side has them."""
    now, rivals, plain = m.scratches[0], m.profiles[s].rivals, m.sides[row.start + s].plain
    priced = -1
    for c in range(len(m.columns)):
        column = m.columns[c].opening if was else m.columns[c].learned
        _describe(m, row, s, c, column, plain)
        if column.kind == PRICE and math.isfinite(m.values[row.start + s, c]):
            priced = c
    rivals[WHOLE] = rivals[INFORMED] = lead = _weigh(m, was, False, plain)
    now.plain, now.plain_draw = plain, row.plain_draw
    if now.twin < 0:
        now.plain_draw += _UNEVENNESS * math.log(math.cosh(lead / 2) / math.cosh(plain / 2))
    now.draw_log_odds = _weigh(m, was, True, now.plain_draw)
    now.draws[WHOLE] = now.draws[INFORMED] = 1 / (1 + math.exp(-now.draw_log_odds))
    if priced < 0:
        return
    if s == 0:
        now.log_prices = now.prices = 0.0
        for t in range(row.sides):
            now.prices += _chance(m.values[row.start + t, priced])
            now.log_prices += math.log(_chance(m.values[row.start + t, priced]))
    own = math.log(_chance(m.values[row.start + s, priced]))
    now.has_odds, now.has_draw_odds = True, row.sides == 2 and math.isfinite(row.draw_odds)
    rivals[THE_ODDS] = logistic.moderated(own - (now.log_prices - own) / (row.sides - 1), 0.0)
    features.write_odds(now.odds.x, now, rivals[THE_ODDS], lead)
    rivals[WHOLE] = _priced(model.odds, now.odds, lead)
    if now.has_draw_odds:
        given = logistic.moderated(math.log(_chance(row.draw_odds) / now.prices), 0.0)
        features.write_odds(now.draw_odds.x, now, given, now.draw_log_odds)
        now.draws[THE_ODDS] = 1 / (1 + math.exp(-given))
        now.draws[WHOLE] = 1 / (1 + math.exp(-_priced(model.draw_odds, now.draw_odds, now.draw_log_odds)))


@compiled
def train(m: Any, row: Any, is_stale: bool) -> None:
    """Teach the side last looked at. It ``is_stale`` if the regressions have moved in this moment."""
    model, now = m.models[0], m.scratches[0]
    is_draw = row.sides == 2 and now.aims[INFORMED] == 0
    for _ in range(int(is_stale)):
        lead = m.columns[0].case.win.log_odds
        _weigh(m, 0, False, now.plain)
        _weigh(m, 0, True, now.plain_draw)
        if now.has_odds:
            _priced(model.odds, now.odds, lead)
        if now.has_draw_odds:
            _priced(model.draw_odds, now.draw_odds, now.draw_log_odds)
    for c in range(len(m.columns)):
        column, case = m.columns[c].learned, m.columns[c].case
        if not case.is_used:
            continue
        for f in range(1, len(case.raw)):
            if case.raw[f]:
                _note_along(column.along[f], case.raw[f], now.plain, now.even)
        if not is_draw:
            relevance.learn(column.win, case.win, now.aims[INFORMED], row.sides)
        if row.sides == 2:
            relevance.learn(column.draw, case.draw, 1.0 if is_draw else -1.0, 2)
    if now.has_odds and not is_draw:
        logistic.learn(model.odds, now.odds, now.aims[WHOLE], _ODDS_DRIFT)
    if now.has_draw_odds:
        logistic.learn(model.draw_odds, now.draw_odds, 1.0 if is_draw else -1.0, _ODDS_DRIFT)


@compiled
def _measure(m: Any, row: Any, s: int, c: int) -> float:
    """Note the sizes of a side's numbers. Returns by how much its margin over the rest beat what the lead
    foretold, in their usual size, or NaN."""
    column, lead, even = m.columns[c].learned, m.sides[row.start + s].plain, m.scratches[0].even
    log_gap, root_gap, level = _gaps(m.traits, row, s, c)
    if not math.isfinite(root_gap):
        return math.nan
    _note_size(column.sizes[_ROOT_GAP], root_gap)
    if column.kind != PRICE and not column.sizes[_VALUE, 0]:
        return math.nan
    _note_size(column.sizes[_LOG_GAP], log_gap)
    column.levels = min(column.levels + 1, _MEMORY)
    if column.levels > 1 and abs(level - column.centre) > 1e-9:
        _note_size(column.sizes[_LEVEL], level - column.centre)
    column.centre += (level - column.centre) / column.levels
    margin = _scaled(column.sizes[_LOG_GAP], log_gap)
    _note_along(column.margin_along, margin, lead, even)
    return margin - _foretold(column.margin_along, lead, even)


@compiled
def _absorb_round(m: Any, row: Any, c: int) -> bool:
    """Move the effects of a round's category. Returns whether it had come before."""
    now, first, own = m.scratches[0], m.sides[row.start], m.traits[0, c]
    key = category_key(now, c, CONTEXT, 0, m.values[row.start, c])
    is_known = m.effects[slot_of(m.effects, key)].key != 0
    effect = effects.enter(m.models[0], m.effects, key)
    if row.sides == 2:
        result = 1.0 if first.result == 0 else -1.0
        effects.teach(
            effect, OF_DRAWS, _OF_A_ROUND, row, 1.0, row.plain_draw + own.category[OF_DRAWS], result
        )
    for s in range(asked(row)):
        side = m.sides[row.start + s]
        for at, x in ((OF_BEING_FIRST, now.even), (OF_THE_LEAD, side.plain)):
            effects.teach(effect, at, _OF_A_ROUND, row, x, side.plain + x * effect.mean[at], side.result)
    return is_known


@compiled
def absorb(m: Any, row: Any) -> None:
    """Move the effects of a round's categories and members, by what the first stage left unexplained."""
    model, now, table, count = m.models[0], m.scratches[0], m.effects, row.sides
    recall(m, row, 0, True)
    for c in range(len(m.columns)):
        column = m.columns[c].learned
        if not m.traits[count, c].given:
            continue
        kind, margin = column.kind, math.nan
        # A category that has come only once may be an id, and its members are not worth a place.
        is_known = kind == CONTEXT and _absorb_round(m, row, c)
        if count == 2 and kind == BEFORE:
            column.duels = min(column.duels + 1, _MEMORY)
            column.alike += (
                (m.values[row.start, c] == m.values[row.start + 1, c]) - column.alike
            ) / column.duels
        for s in range(count):
            side, own, value = m.sides[row.start + s], m.traits[s, c], m.values[row.start + s, c]
            # The second side of a duel learns what the first does, from the other end.
            told, turn = (side, 1.0) if s < asked(row) else (m.sides[row.start], now.twin)
            margin = _measure(m, row, s, c) if s < asked(row) else -margin
            rest = m.traits[rest_of(row, s), c]
            if own.numbers and (s == 0 or kind != CONTEXT):
                _note_size(column.sizes[_VALUE], value)
            if own.given and kind == BEFORE:
                effect = effects.enter(model, table, category_key(now, c, kind, s, value))
                for at in range(3):
                    lead = told.plain + turn * (own.category[at] + now.twin * rest.category[at])
                    effects.teach(effect, at, _OF_A_SIDE, row, turn, lead, told.result)
            for k in range(side.members if is_known or (kind != CONTEXT and math.isfinite(margin)) else 0):
                effect = effects.enter(model, table, member_key(c, kind, m.members[side.start + k], value))
                for at in range(3):
                    if kind == CONTEXT:
                        lead = told.plain + turn * (own.members[at] + now.twin * rest.members[at])
                        effects.teach(effect, at, _IN_A_CATEGORY, row, turn, lead, told.result)
                    else:
                        effects.move(
                            effect, at, _OF_MARGINS, row, margin - own.members[at] + rest.members[at], 1.0
                        )
