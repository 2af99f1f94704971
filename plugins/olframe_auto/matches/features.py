"""What a match's forecast is made from. On neutral ground every feature changes sign with the order.

``a`` and ``b`` are the profiles of a side and of the rest. A *trait* is a number for one player, and a side's
is the mean of its members'. A surprise is how far a margin beat its forecast.
"""

import math
from collections.abc import Callable
from typing import Any

from olframe_auto.compiled import compiled
from olframe_auto.features import Features, Formula
from olframe_auto.matches import filters
from olframe_auto.matches.filters import LOG_SIZE, ON_RESULTS, RESULTS

WIN = Features("model", "now", "a", "b", "pair")
DRAW = Features("now", "a", "b")
TRAITS = Features("player", "belief")

_CAUTION = 0.86  # how much a lead's variance discounts it, on results; on margins it is 1
_NEW = 5.0  # in matches
_ACTIVITY_DECAY, _LAST_DECAY, _SWING_DECAY = 0.1, 8.0, 2.0  # per typical gap


def difference(a: Any, b: Any, trait: int) -> float:
    return a.traits[trait] - b.traits[trait]


def compared(mean: float, variance: float) -> Callable[[Formula], Formula]:
    """Decorates a trait, whose difference between the sides is a feature."""

    def enter(formula: Formula) -> Formula:
        WIN.add(mean, variance, formula.__name__, trait=len(TRAITS))(difference)
        return TRAITS.add(0.0, 0.0)(formula)

    return enter


def trait(formula: Formula) -> int:
    """Decorates a trait, and gives its place among the traits."""
    TRAITS.add(0.0, 0.0)(formula)
    return len(TRAITS) - 1


@compiled
def discounted_lead(a: Any, b: Any, f: int) -> float:
    doubt = (_CAUTION if f < ON_RESULTS else 1.0) * (a.doubt[f] + b.doubt[f])
    return (a.skill[f] - b.skill[f]) / math.sqrt(1 + doubt)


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
    return now.even


@WIN.add(0.5, 1.0)
def strength_in_numbers(a: Any, b: Any) -> float:
    return a.size[LOG_SIZE] - b.size[LOG_SIZE]


@WIN.add(0.0, 0.05)
def lead_in_an_event(now: Any) -> float:
    """How much of a race is luck differs from a duel, and from one era to the next."""
    return 0.0 if now.order else now.lead


HOME, NUMBERS, IN_EVENTS = map(WIN.names.index, ("home", "strength_in_numbers", "lead_in_an_event"))


@trait
def home_advantage(player: Any) -> float:
    return player.home


@WIN.add(0.5, 0.1)
def own_home_advantages(model: Any, now: Any, a: Any, b: Any) -> float:
    both = a.traits[home_advantage] + b.traits[home_advantage]
    return now.even * both * min(abs(model.main.weights[HOME]), 1.0)


@WIN.add(0.0, 0.03)
def pairs_recent_surprises(now: Any, pair: Any) -> float:
    return now.order * pair.recent


@WIN.add(0.0, 0.005)
def immediate_rematch(now: Any) -> float:
    """The pair's last surprise, if neither has played since."""
    return now.rematch


@compared(0.0, 0.015)
def last_surprise(player: Any, belief: Any) -> float:
    return player.last / (1 + _LAST_DECAY * belief.gaps)


@compared(0.0, 0.015)
def alternating_surprises(player: Any, belief: Any) -> float:
    """Where the file does not say who was at home, these tell, since sides take turns."""
    return swing(player, belief.gaps)


@compared(0.0, 0.1)
def form(player: Any) -> float:
    return player.form


@compared(0.03, 0.07)
def experience(player: Any) -> float:
    return math.log(1.0 + player.games)


@compared(0.0, 0.03)
def being_new(player: Any) -> float:
    return _NEW / (_NEW + player.games)


@compared(0.0, 0.001)
def time_away(belief: Any) -> float:
    return math.log(1 + min(belief.gaps, 1e3))


@compared(0.04, 0.015)
def activity(player: Any, belief: Any) -> float:
    return math.log(1 + recent_matches(player, belief.gaps))


@compared(0.15, 0.1)
def correction_by_hindsight(belief: Any) -> float:
    return belief.hindsight


@compared(-0.08, 0.01)
def recent_opponents(player: Any) -> float:
    return player.schedule


@trait
def reliability(player: Any) -> float:
    return player.reliability


@WIN.add(0.6, 0.1)
def lead_if_true_to_form(now: Any, a: Any, b: Any) -> float:
    return now.lead * (a.traits[reliability] + b.traits[reliability])


@WIN.add(-0.2, 0.01)
def lead_if_in_doubt(now: Any, a: Any, b: Any) -> float:
    return now.lead * (a.doubt[RESULTS] + b.doubt[RESULTS]) / filters.PRIOR[RESULTS]


@DRAW.add(-1.5, 4.0)
def rate_of_draws() -> float:
    return 1.0


@DRAW.add(-1.0, 0.1)
def unevenness(now: Any) -> float:
    """As in Davidson's model."""
    return math.log(math.cosh(now.main.log_odds / 2))


@trait
def drawing(player: Any) -> float:
    return player.draws


@DRAW.add(3.0, 1.0)
def taste_for_draws(a: Any, b: Any) -> float:
    return a.traits[drawing] + b.traits[drawing]


write_win, write_draw, write_traits = WIN.writer(), DRAW.writer(), TRAITS.writer()
