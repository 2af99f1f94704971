"""What one column of side information may say of a side against the rest.

Nobody has said what a column means, so it is tried in every way: as a category, as a number, and as a margin
that items tend to repeat. ``own`` and ``rest`` are traits, and ``case`` holds what has been made of them, in
units of its usual size. Every weight starts at 0 with a narrow prior, which widens on evidence.
"""

import math
from typing import Any

from olframe_auto.features import Features

WIN = Features("now", "case", "own", "rest", "lead")
DRAW = Features("case", "own")
ODDS = Features("now", "given", "forecast")

CONTEXT, BEFORE, AFTER, PRICE = range(4)
KINDS = {"context": CONTEXT, "before": BEFORE, "after": AFTER, "odds": PRICE}
OF_DRAWS, OF_BEING_FIRST, OF_THE_LEAD = range(3)
"""The three effects of a round's category. A side's category, or a member, has one at each of three paces."""

_NUMBER, _EFFECT = 0.002, 0.05


@WIN.add(0.0, _NUMBER)
def the_lead(lead: float) -> float:
    """The only feature that keeps its part along the lead."""
    return lead


@WIN.add(0.0, _NUMBER)
def gap_in_logs(case: Any) -> float:
    return case.log_gap


@WIN.add(0.0, _NUMBER)
def who_has_more(case: Any) -> float:
    return math.tanh(2 * case.log_gap)


@WIN.add(0.0, _NUMBER)
def gap_in_roots(case: Any) -> float:
    return case.root_gap


@WIN.add(0.0, _NUMBER)
def having_a_value(now: Any, case: Any, own: Any, rest: Any) -> float:
    return now.odd * (own.given - rest.given)


@WIN.add(0.0, _EFFECT)
def being_zero(now: Any, own: Any, rest: Any) -> float:
    """A 0 often stands for something else, such as no rank."""
    return now.odd * (own.zero - rest.zero)


@WIN.add(0.0, _NUMBER / 4)
def lead_by_level(case: Any, lead: float) -> float:
    return case.level * lead


@WIN.add(0.0, _NUMBER / 4)
def first_by_level(now: Any, case: Any) -> float:
    return now.even * case.level


@WIN.add(0.0, _NUMBER / 4)
def first_by_distance(now: Any, case: Any) -> float:
    return now.even * case.distance


@WIN.add(0.0, _NUMBER)
def first_if_alike(now: Any, case: Any) -> float:
    return now.even * case.alike


def of_the_category(now: Any, case: Any, own: Any, rest: Any, pace: int) -> float:
    return own.category[pace] + now.twin * rest.category[pace] if case.kind == BEFORE else 0.0


def of_the_members(now: Any, case: Any, own: Any, rest: Any, pace: int) -> float:
    """Their skill in this round's category; or else the values that they have tended to have."""
    if case.kind == CONTEXT:
        return own.members[pace] + now.twin * rest.members[pace]
    return now.odd * (own.members[pace] - rest.members[pace])


for pace, name in enumerate(("slow", "steady", "quick")):
    WIN.add(0.0, _EFFECT, name=f"{name}_category", pace=pace)(of_the_category)
    WIN.add(0.0, _EFFECT, name=f"{name}_members", pace=pace)(of_the_members)


@WIN.add(0.0, _EFFECT)
def by_the_rounds_category(now: Any, case: Any, own: Any, lead: float) -> float:
    """Being first, and the lead, may each count for more in some categories than in others."""
    effects = now.even * own.category[OF_BEING_FIRST] + lead * own.category[OF_THE_LEAD]
    return effects if case.kind == CONTEXT else 0.0


@DRAW.add(0.0, _NUMBER)
def level(case: Any) -> float:
    return case.level


@DRAW.add(0.0, _NUMBER)
def distance(case: Any) -> float:
    return case.distance


@DRAW.add(0.0, _NUMBER)
def any_distance(case: Any) -> float:
    return math.tanh(3 * case.distance + 3 * case.usual_distance) - 0.8 if case.usual_distance else 0.0


@DRAW.add(0.0, _NUMBER)
def being_alike(case: Any) -> float:
    return case.alike


@DRAW.add(0.0, _EFFECT)
def of_this_category(case: Any, own: Any) -> float:
    return own.category[OF_DRAWS] if case.kind == CONTEXT else 0.0


@ODDS.add(0.9, 0.05)
def disagreement(given: float, forecast: float) -> float:
    return given - forecast


@ODDS.add(0.0, 0.003)
def favourite(given: float) -> float:
    return given


@ODDS.add(0.0, 0.001)
def bias(now: Any) -> float:
    return now.even


write_win, write_draw, write_odds = WIN.writer(), DRAW.writer(), ODDS.writer()
