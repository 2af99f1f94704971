"""What a match's forecast is made from. On neutral ground every feature changes sign with the order.

``a`` and ``b`` are the two players' records, ``pair`` is their pair's, and ``now`` holds the filters'
beliefs. A surprise is how far a margin beat its forecast.
"""

from __future__ import annotations

import math
from typing import Any

from olframe_auto.compiled import compiled
from olframe_auto.features import Features
from olframe_auto.matches import filters, hindsight
from olframe_auto.matches.filters import ON_RESULTS, RESULTS

WIN = Features("model", "now", "a", "b", "pair")
DRAW = Features("now", "a", "b")

_CAUTION = 0.86  # how much a lead's variance discounts it, on results; on margins it is 1
_NEW = 5.0  # in matches
_ACTIVITY_DECAY, _LAST_DECAY, _SWING_DECAY = 0.1, 8.0, 2.0  # per typical gap


@compiled
def discounted_lead(now: Any, f: int) -> float:
    doubt = (_CAUTION if f < ON_RESULTS else 1.0) * (now.doubt[0, f] + now.doubt[1, f])
    return (now.skill[0, f] - now.skill[1, f]) / math.sqrt(1 + doubt)


@compiled
def recent_matches(player: Any, gaps: float) -> float:
    return player.activity / (1 + _ACTIVITY_DECAY * gaps)


@compiled
def swing(player: Any, gaps: float) -> float:
    return player.swing * math.exp(-_SWING_DECAY * gaps)


def lead(now: Any, f: int) -> float:
    return now.leads[f]


for f, each in enumerate(filters.BANK):
    WIN.add(*each.weight, name=f"{each.name}_lead", f=f)(lead)


@WIN.add(0.0, 0.18)
def home(now: Any) -> float:
    return now.home


HOME = WIN.names.index("home")


@WIN.add(0.5, 0.1)
def own_home_advantages(model: Any, now: Any, a: Any, b: Any) -> float:
    return now.home * (a.home + b.home) * min(abs(model.main.weights[HOME]), 1.0)


@WIN.add(0.0, 0.03)
def pairs_recent_surprises(now: Any, pair: Any) -> float:
    return now.order * pair.recent


@WIN.add(0.0, 0.005)
def immediate_rematch(now: Any, a: Any, b: Any) -> float:
    """The pair's last surprise, if neither has played since."""
    return a.last * (hindsight.last_met(a, now.second) & hindsight.last_met(b, now.first))


@WIN.add(0.0, 0.015)
def last_surprise(now: Any, a: Any, b: Any) -> float:
    return a.last / (1 + _LAST_DECAY * now.gaps[0]) - b.last / (1 + _LAST_DECAY * now.gaps[1])


@WIN.add(0.0, 0.015)
def alternating_surprises(now: Any, a: Any, b: Any) -> float:
    """Where the file does not say who was at home, these tell, since sides take turns."""
    return swing(a, now.gaps[0]) - swing(b, now.gaps[1])


@WIN.add(0.0, 0.1)
def form(a: Any, b: Any) -> float:
    return a.form - b.form


@WIN.add(0.03, 0.07)
def experience(a: Any, b: Any) -> float:
    return math.log(1.0 + a.games) - math.log(1.0 + b.games)


@WIN.add(0.0, 0.03)
def being_new(a: Any, b: Any) -> float:
    return _NEW / (_NEW + a.games) - _NEW / (_NEW + b.games)


@WIN.add(0.0, 0.001)
def time_away(now: Any) -> float:
    return math.log(1 + min(now.gaps[0], 1e3)) - math.log(1 + min(now.gaps[1], 1e3))


@WIN.add(0.04, 0.015)
def activity(now: Any, a: Any, b: Any) -> float:
    return math.log(1 + recent_matches(a, now.gaps[0])) - math.log(1 + recent_matches(b, now.gaps[1]))


@WIN.add(0.15, 0.1)
def correction_by_hindsight(now: Any) -> float:
    return now.hindsight[0] - now.hindsight[1]


@WIN.add(-0.08, 0.01)
def recent_opponents(a: Any, b: Any) -> float:
    return a.schedule - b.schedule


@WIN.add(0.6, 0.1)
def lead_if_true_to_form(now: Any, a: Any, b: Any) -> float:
    return now.lead * (a.reliability + b.reliability)


@WIN.add(-0.2, 0.01)
def lead_if_in_doubt(now: Any) -> float:
    return now.lead * (now.doubt[0, RESULTS] + now.doubt[1, RESULTS]) / filters.PRIOR[RESULTS]


@DRAW.add(-1.5, 4.0)
def rate_of_draws() -> float:
    return 1.0


@DRAW.add(-1.0, 0.1)
def unevenness(now: Any) -> float:
    """As in Davidson's model."""
    return math.log(math.cosh(now.main.log_odds / 2))


@DRAW.add(3.0, 1.0)
def taste_for_draws(a: Any, b: Any) -> float:
    return a.draws + b.draws


write_win, write_draw = WIN.writer(), DRAW.writer()
