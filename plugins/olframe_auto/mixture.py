"""The forecast is a mixture of the model and its plain rivals, which gives it a guarantee on any data.

A rival e has the prior weight πₑ. After moment t each weight is multiplied by exp(-the rival's mean log loss
in the moment), and then 1/(t + 1) of all the weight goes back to the prior. By Hölder's inequality, on any
stretch of moments that ends with moment t,

    Σ the mixture's mean log loss  ≤  Σ e's mean log loss + ln(1/πₑ) + ln t.

A duel is scored on win, draw and loss. A round of more sides is scored by the mean over its pairs with
different places. Each rival gives every side a *strength*, and a pair's chances are in the ratio of those.
"""

import math
from typing import Any

import numpy as np

from olframe_auto.compiled import compiled, exposed
from olframe_auto.vectors import blend, dot

COMMON = ("model", "model without the odds", "model without side information", "odds", "base rates")
"""The rivals of every game. The first ``STAGES`` are the model after each of its stages, the last first."""
WHOLE, INFORMED, PLAIN, ODDS, BASE_RATES = range(5)
STAGES = 3
REACH = 32
"""In a large event a side is compared with only this many on either hand, in the order listed."""

_FIRST_PRIORS = 0.63, 0.01, 0.01, 0.3
_SUREST, _TINY, _ROUNDING = 30.0, 1e-200, 1e-14
_SHARPNESS, _SHARPNESS_DOUBT = 0.13, 0.02


def priors(count: int) -> Any:
    """Where there are no odds the others stand in for them, so their large share costs nothing."""
    others = (1 - sum(_FIRST_PRIORS)) / (count - len(_FIRST_PRIORS))
    return np.array([*_FIRST_PRIORS, *[others] * (count - len(_FIRST_PRIORS))])


def fields(count: int) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """What the model, the scratch record and a side's profile need, for this many rivals."""
    each = ("f8", count)
    model = {"trust": each, "prior_trust": each, "moments": "i8", "outcomes": ("f8", 4), "duels": "f8"}
    scratch = dict.fromkeys(("draws", "wins", "losses", "product", "likelihood", "weights"), each)
    return (
        model | {"sharpness": "f8", "sharpness_known": "f8"},
        scratch | {"power": "f8", "scored": "i8", "has_logs": "?", "has_odds": "?", "has_draw_odds": "?"},
        {"rivals": each, "strengths": each, "surprises": ("f8", STAGES), "compared": "f8", "pull": "f8"},
    )


@compiled
def exp(x: float) -> float:
    """eˣ to nine places for |x| ≤ 15, in arithmetic that runs on several numbers at once."""
    y = x / 256
    value = (1 + y * y / 12 + y / 2) / (1 + y * y / 12 - y / 2)
    for _ in range(8):
        value *= value
    return value


@compiled
def usual_draw(model: Any) -> float:
    return (model.outcomes[3] + 0.1) / (model.duels + 1)


@compiled
def usual_lead(model: Any) -> float:
    """The log-odds of the first outcome, by how often it has come where the sides were not even."""
    return math.log((model.outcomes[0] + 1) / (model.outcomes[1] + 1))


@compiled
def strengthen(strengths: Any, log_odds: Any, share: float) -> None:
    for e in range(len(strengths)):
        strengths[e] = exp(share * min(max(log_odds[e], -_SUREST), _SUREST))


@compiled
def compare(trust: Any, now: Any, one: Any, other: Any) -> tuple[float, float, float]:
    """The mixture's chances of a win, a draw and a loss. Each rival's, given no draw, are left in ``now``.

    Where there are no odds, or none of a draw, the mixture of the others stands in for them.
    """
    wins, losses, draws, weights = now.wins, now.losses, now.draws, now.weights
    for e in range(len(trust)):
        scale = 1 / (one[e] + other[e])
        wins[e], losses[e] = one[e] * scale, other[e] * scale
    blend(weights, 0.0, trust, 1.0)
    weights[ODDS] = 0.0
    draw = dot(weights, draws)
    for e in range(len(trust)):
        weights[e] *= 1 - draws[e]
    win, loss = dot(weights, wins), dot(weights, losses)
    if not now.has_odds:
        wins[ODDS], losses[ODDS] = win / (win + loss), loss / (win + loss)
    if not now.has_draw_odds:
        draws[ODDS] = draw / (draw + (win + loss))
    decided = trust[ODDS] * (1 - draws[ODDS])
    return win + decided * wins[ODDS], draw + trust[ODDS] * draws[ODDS], loss + decided * losses[ODDS]


@compiled
def forecast(model: Any, now: Any, profiles: Any, row: Any, sides: Any) -> None:
    """Answer a round whose rivals' log-odds are in ``profiles``, and whose stages' draws are in ``now``."""
    count, draws = row.sides, now.draws
    row.usual_draw = usual_draw(model) if count == 2 else 0.0
    for e in range(len(draws)):
        if count > 2 or e > ODDS:
            draws[e] = row.usual_draw
    if count == 2:
        a, b = profiles[0], profiles[1]
        strengthen(a.strengths, a.rivals, 0.5)
        strengthen(b.strengths, a.rivals, -0.5)
        win, row.draw, loss = compare(model.trust, now, a.strengths, b.strengths)
        row.log_odds = math.log(win / loss) if abs(win - loss) > _ROUNDING * win else 0.0
        sides[row.start].win, sides[row.start + 1].win = win / (win + loss), loss / (win + loss)
        return
    # The winner of a large field is surer than its pairs suggest, by a power that is learned.
    power, total = 1 + (_SHARPNESS + model.sharpness) * math.log(count / 2), 0.0
    for s in range(count):
        own, side = profiles[s], sides[row.start + s]
        strengthen(own.strengths, own.rivals, 1 - 1 / count)
        own.pull = 0.0
        for e in range(len(draws)):
            own.pull += (
                model.trust[e] * own.rivals[e if e != ODDS or now.has_odds else WHOLE] * (1 - 1 / count)
            )
        side.win = math.exp(min(max(power * own.pull, -300.0), 300.0))
        total += side.win
    for s in range(count):
        sides[row.start + s].win /= total
    row.log_odds = row.draw = 0.0


@compiled
def _take_logs(now: Any) -> None:
    for e in range(len(now.product)):
        now.likelihood[e] += now.power * math.log(now.product[e])
        now.product[e] = 1.0
    now.has_logs = True


@compiled
def _count(now: Any, chances: Any, is_draw: bool) -> None:
    """Multiply each rival's likelihood by its chance of what happened. Logs are taken only when needed."""
    product, draws, is_tiny = now.product, now.draws, False
    for e in range(len(product)):
        product[e] *= draws[e] if is_draw else (1 - draws[e]) * chances[e]
        is_tiny |= product[e] < _TINY
    if is_tiny:
        _take_logs(now)


@compiled
def _report(now: Any, ahead: float, win: float, draw: float, loss: float, marks: Any) -> None:
    """Add each rival's log loss and error to ``marks``, and the mixture's last."""
    for e in range(len(now.wins) + 1):
        p, d, q = win, draw, loss
        if e < len(now.wins):
            d = now.draws[e]
            p, q = (1 - d) * now.wins[e], (1 - d) * now.losses[e]
        marks[0, e] -= math.log(p if ahead > 0 else q if ahead < 0 else d)
        marks[1, e] += 0.5 if p == q else 1.0 * ((p > q) != (ahead > 0))


@compiled
def begin(now: Any) -> None:
    for e in range(len(now.product)):
        now.product[e], now.likelihood[e] = 1.0, 0.0
    now.power, now.scored, now.has_logs = 1.0, 0, False


@compiled
def score(model: Any, trust: Any, now: Any, profiles: Any, row: Any, sides: Any, marks: Any) -> None:
    """Score the round that was just forecast. ``marks`` is empty if nobody wants to know how it went.

    In a round of more than two sides, it leaves in each profile how far the side beat each stage's forecasts.
    """
    count, first = row.sides, sides[row.start]
    row.pairs = 0
    for s in range(count):
        profiles[s].compared = 0.0
        for stage in range(STAGES):
            profiles[s].surprises[stage] = 0.0
        for t in range(s + 1, s + 1 + _reach(count, s)):
            row.pairs += count == 2 or sides[row.start + s].place != sides[row.start + t % count].place
    if row.pairs and now.power != 1 / row.pairs:
        if now.scored:
            _take_logs(now)
        now.power = 1 / row.pairs
    now.scored += row.pairs > 0
    for s in range(count):
        for t in range(s + 1, s + 1 + _reach(count, s)):
            a, b = profiles[s], profiles[t if t < count else t - count]
            ahead = sides[row.start + (t if t < count else t - count)].place - sides[row.start + s].place
            if count == 2:
                win, draw, loss = (
                    (1 - row.draw) * first.win,
                    row.draw,
                    (1 - row.draw) * sides[row.start + 1].win,
                )
                model.duels += 1
                model.outcomes[3 if ahead == 0 else 2 if now.even == 0 else int(ahead < 0)] += 1
            elif ahead == 0:
                continue
            else:
                win, draw, loss = compare(trust, now, a.strengths, b.strengths)
            _count(now, now.wins if ahead > 0 else now.losses, ahead == 0)
            if len(marks):
                _report(now, ahead, win, draw, loss, marks)
            a.compared += 1
            b.compared += 1
            for stage in range(STAGES):
                a.surprises[stage] += (ahead > 0) - now.wins[stage]
                b.surprises[stage] -= (ahead > 0) - now.wins[stage]
    if count > 2 and row.pairs:
        _learn_winner(model, profiles, row, sides)


@compiled
def _reach(count: int, s: int) -> int:
    """How many of the sides that follow side ``s``, round the circle, it is compared with."""
    return count - 1 - s if count <= 2 * REACH + 1 else REACH


@compiled
def _learn_winner(model: Any, profiles: Any, row: Any, sides: Any) -> None:
    """One Newton step on the likelihood of the winners, for the power."""
    mean = square = won = winners = 0.0
    for s in range(row.sides):
        side, x = sides[row.start + s], profiles[s].pull * math.log(row.sides / 2)
        mean, square = mean + side.win * x, square + side.win * x * x
        won, winners = won + x * (side.place == 1), winners + (side.place == 1)
    model.sharpness_known += max(square - mean * mean, 0.0)
    model.sharpness += (won / winners - mean) / (1 / _SHARPNESS_DOUBT + model.sharpness_known)


@compiled
def end(model: Any, now: Any) -> None:
    """Move the weights, at the end of a moment."""
    if not now.scored:
        return
    trust, product = model.trust, now.product
    if now.has_logs or now.power != 1 or now.scored > 1:
        _take_logs(now)
        for e in range(len(trust)):
            product[e] = math.exp(now.likelihood[e] / now.scored)
    model.moments += 1
    shared, total = 1 / (model.moments + 1), dot(trust, product)
    for e in range(len(trust)):
        trust[e] = (1 - shared) / total * (trust[e] * product[e]) + shared * model.prior_trust[e]


@exposed
def head_to_head(models: Any, scratches: Any, profiles: Any, chances: Any) -> None:
    """Write the chance that each side finishes ahead of each other, in the round last forecast."""
    for s in range(len(chances)):
        chances[s, s] = 0.5
        for t in range(s):
            win, _, loss = compare(
                models[0].trust, scratches[0], profiles[s].strengths, profiles[t].strengths
            )
            chances[s, t], chances[t, s] = win / (win + loss), loss / (win + loss)
