"""Two logistic matrix factorisations, by stochastic gradient steps. They cover what ``graph`` cannot.

In ``ROLES`` an item has one vector as the first item and another as the second, and their product corrects
the item effects: raters have tastes, which need not resemble how they are rated. In ``QUICK`` it has one
vector and the step never shrinks, so it follows items that change sides.
"""

import math
from typing import Any

from olframe_auto.compiled import coin, compiled, scrambled

ROLES, QUICK = 0, 1
_RANK = 8
# The vectors are those of the two roles, then the quick one. ``steps`` counts the edges in each role.
ITEM = {"factors": ("f4", (3, _RANK)), "steps": ("f4", 2)}
SCRATCH = {"products": ("f8", 2)}

_START = 0.25  # the size of a newcomer's random coordinates
_FIRST_RATE, _LAST_RATE, _HALVED_AFTER = 2.0, 0.14, 15.0
_QUICK_RATE = 0.8
_DECAY = (0.01, 0.02)
_CURVATURE = 0.2  # a typical p(1 - p). Dividing by it, as an implicit step does, keeps the vectors bounded.


@compiled
def look(now: Any, a: Any, b: Any) -> None:
    for f in range(2):
        product = 0.0
        for c in range(_RANK):
            product += a.factors[2 * f, c] * b.factors[1 + f, c]
        now.products[f] = product


@compiled
def arrive(item: Any, arrival: int) -> None:
    bits = scrambled(~arrival)
    for vector in range(3):
        for c in range(_RANK):
            item.factors[vector, c] = _START * coin(bits, vector * _RANK + c)


@compiled
def _rate(steps: float) -> float:
    return _LAST_RATE + (_FIRST_RATE - _LAST_RATE) / (1 + steps / _HALVED_AFTER)


@compiled
def learn(now: Any, a: Any, b: Any, effect_log_odds: float, sign: float) -> None:
    a.steps[0] += 1
    b.steps[1] += 1
    for f in range(2):
        u, v, log_odds = a.factors[2 * f], b.factors[1 + f], now.products[f]
        u_rate = v_rate = _QUICK_RATE
        if f == ROLES:
            u_rate, v_rate, log_odds = _rate(a.steps[0]), _rate(b.steps[1]), log_odds + effect_log_odds
        reach = 0.0  # how far a unit of error moves the product
        for c in range(_RANK):
            reach += u_rate * v[c] * v[c] + v_rate * u[c] * u[c]
        error = ((1 + sign) / 2 - 1 / (1 + math.exp(-log_odds))) / (1 + _CURVATURE * reach)
        for c in range(_RANK):
            first, second = u[c], v[c]
            u[c] += u_rate * (error * second - _DECAY[f] * first)
            v[c] += v_rate * (error * first - _DECAY[f] * second)
