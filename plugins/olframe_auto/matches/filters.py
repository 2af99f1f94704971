"""A bank of Kalman filters, each with a skill and a variance per player.

They differ in how widely they take skills to be spread and how fast to change. The first ``ON_RESULTS``
observe who won, through a logistic link; the rest observe the margin, with unit noise. Time is counted in
typical gaps between a player's matches.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from olframe_auto import clock
from olframe_auto.compiled import compiled
from olframe_auto.logistic import moderated, newton_step
from olframe_auto.matches import communities, hindsight
from olframe_auto.vectors import dot


class Filter(NamedTuple):
    name: str
    on_margins: bool
    prior: float  # a newcomer's variance
    drift: float  # the variance gained in a gap
    reversion: float  # the share of a skill lost in a gap
    shared: float  # the variance of the communities' shared skills, as a share of a newcomer's
    hindsight: float  # the share of the correction by hindsight that it adds
    erased: float  # the share of a skill that a lapse erases
    weight: tuple[float, float]  # the mean and the variance of its lead's weight in the forecast
    trust: float = 0.0  # its prior chance of being the right filter for a ranking


BANK = (
    Filter("fixed", False, 0.67, 1e-07, 0.0, 0.0, 0.0, 0.0, (0.12, 0.097), trust=0.3),
    Filter("steady", False, 2.0, 0.0004, 0.0, 0.03, 1.1, 0.85, (0.25, 0.3), trust=0.5),
    Filter("wide", False, 6.0, 0.0022, 0.0, 0.014, 1.1, 0.85, (0.02, 0.02), trust=0.2),
    Filter("narrow_margins", True, 0.1, 0.0001, 0.0002, 0.003, 0.15, 0.85, (0.68, 0.05)),
    Filter("steady_margins", True, 0.5, 0.0005, 0.0, 0.01, 0.15, 0.85, (0.33, 0.05)),
    Filter("wide_margins", True, 1.1, 0.003, 0.00091, 0.05, 0.15, 0.85, (0.1, 0.11)),
    Filter("quick_margins", True, 0.2, 0.0091, 0.066, 0.03, 0.15, 0.85, (0.13, 0.03)),
)
NAMES = [each.name for each in BANK]
PRIOR, _DRIFT, _REVERSION, _SHARED, _HINDSIGHT, _ERASED = (
    np.array([getattr(each, name) for each in BANK])
    for name in ("prior", "drift", "reversion", "shared", "hindsight", "erased")
)
COUNT, ON_RESULTS = len(BANK), sum(not each.on_margins for each in BANK)
RESULTS, MARGINS = NAMES.index("steady"), NAMES.index("steady_margins")
"""The middling filters of each kind, which the other features are measured by."""

PER_MARGIN = 2.0
"""The log-odds that a lead of one mean win is worth."""

_MATCH_GAP = 0.041  # the gaps that a match itself counts for
_LONG_GAPS, _LONG_SHARE = 140.0, 0.1  # a long absence is this many gaps, and this share of the whole history
_HOME_PRIOR, _HOME_DRIFT = 0.05, 1e-5  # the variance of the home advantage, as a share of a newcomer's
_FIELD_RATE, _PAIRING_MEMORY, _PAIRING_DOUBT = 0.005, 0.999, 20.0
_PAIRING_TRUST, _CLOSEST_PAIRING = 1.6, 0.9
_EVIDENCE_MEMORY = 1 - 1e-4

_EACH = ("f8", COUNT)
# ``field`` is the mean skill in recent matches; ``alike``/``spread`` is the correlation of opponents' skills.
MODEL = {
    "home": _EACH,
    "home_known": _EACH,
    "field": _EACH,
    "shared": ("f4", (COUNT, communities.SIZE)),
    "evidence": ("f8", ON_RESULTS),
    "alike": "f8",
    "spread": "f8",
    "earliest": "f8",
}
# ``known`` is (a newcomer's variance)/variance - 1.
ITEM = {"own": ("f4", COUNT), "known": ("f4", COUNT), **communities.ITEM, **hindsight.ITEM}
BELIEF = {"skill": _EACH, "doubt": _EACH, "hindsight": "f8", "gaps": "f8"}
# A side's ``skill`` is above the field. ``step`` and ``shrink`` are each filter's, per unit of variance.
PROFILE: dict[str, Any] = {
    "skill": _EACH,
    "doubt": _EACH,
    "community": ("f4", communities.SIZE),
    "size": ("f8", 2),
}
PROFILE |= {"step": _EACH, "shrink": _EACH, "apart": "f8", "surprise": "f8", "opposition": "f8"}
LOG_SIZE, KNOWN = range(2)
"""A side's ``size`` holds the log of its number of members, and the share of them that have played."""


@compiled
def _beyond(value: float, middle: float) -> float:
    """A smooth step from 0 to 1."""
    return 1 - 1 / (1 + (min(value, 1e100) / middle) ** 2)


@compiled
def _lapse(model: Any, player: Any, time: float) -> float:
    """From 0 to 1: the chance that a side which returns is no longer the one that left.

    A short history, such as one day's tournament, says little about what a long absence is.
    """
    if not (player.dated and model.time_gap > 0):
        return 0.0
    absence = max((time if math.isfinite(time) else model.latest) - player.time, 0.0) / model.time_gap
    history = (model.latest - model.earliest) / model.time_gap
    return _beyond(absence, max(_LONG_GAPS, _LONG_SHARE * history)) * _beyond(history, _LONG_GAPS / 2)


@compiled
def recall(model: Any, items: Any, belief: Any, player: Any, time: float) -> None:
    """Write what each filter believes of a player at this time. A stranger is like the recent field."""
    belief.gaps, belief.hindsight = clock.away(model, player, time), hindsight.correction(items, player)
    gaps, lapse = belief.gaps + (0.0 if player.timeless else _MATCH_GAP), _lapse(model, player, time)
    for f in range(COUNT):
        kept = 1 - _ERASED[f] * lapse if player.games else 0.0
        own = player.own[f] / (1 + _REVERSION[f] * gaps) + _HINDSIGHT[f] * belief.hindsight
        skill = own + dot(model.shared[f], player.community)
        belief.skill[f] = kept * skill + (1 - kept) * model.field[f]
        known = player.known[f] / (1.0 + player.known[f])
        belief.doubt[f] = PRIOR[f] * (1 - kept**2 * known / (1 + _DRIFT[f] / PRIOR[f] * gaps))


@compiled
def pairing(model: Any) -> float:
    """Where like tends to meet like, a newcomer is probably this much of the way to those that it meets."""
    return min(max(_PAIRING_TRUST * model.alike / (model.spread + _PAIRING_DOUBT), 0.0), _CLOSEST_PAIRING)


@compiled
def apart(own: Any, rest: Any) -> float:
    """The squared distance between two sides' communities, if both have one."""
    if not (own.size[KNOWN] > 0 and rest.size[KNOWN] > 1e-9):
        return 0.0
    one, other = own.community, rest.community
    return max(dot(one, one) + dot(other, other) - 2 * dot(one, other), 0.0)


@compiled
def belief(model: Any, now: Any, own: Any, rest: Any, f: int) -> tuple[float, float, float]:
    """A filter's lead, the lead's variance, and the home advantage's part of that."""
    home_doubt = _HOME_PRIOR * PRIOR[f] * (1 - model.home_known[f]) * now.even
    numbers = (
        now.per_size * (own.size[LOG_SIZE] - rest.size[LOG_SIZE]) / (1 if f < ON_RESULTS else PER_MARGIN)
    )
    lead = own.skill[f] - rest.skill[f] + now.even * model.home[f] + numbers
    return lead, own.doubt[f] + rest.doubt[f] + home_doubt + _SHARED[f] * PRIOR[f] * own.apart, home_doubt


@compiled
def judge(model: Any, own: Any, rest: Any, forecasts: Any, result: float) -> None:
    """Note how well each filter foresaw a result, and how alike the opponents were."""
    if own.size[KNOWN] > 0 and rest.size[KNOWN] > 1e-9:
        one, other = own.skill[RESULTS], rest.skill[RESULTS]
        model.alike = _PAIRING_MEMORY * model.alike + one * other
        model.spread = _PAIRING_MEMORY * model.spread + (one * one + other * other) / 2
    for f in range(ON_RESULTS):
        log_odds = forecasts[f]
        likelihood = result * log_odds / 2 - math.log(math.cosh(log_odds / 2))
        model.evidence[f] = _EVIDENCE_MEMORY * model.evidence[f] + likelihood


@compiled
def observe(model: Any, now: Any, own: Any, rest: Any, result: float, victory: float, weight: float) -> None:
    """Write a side's steps, and move what all players share. The observation counts for ``weight`` duels."""
    for f in range(COUNT):
        lead, variance, home_doubt = belief(model, now, own, rest, f)
        if f < ON_RESULTS:
            step, shrink = newton_step(moderated(lead, variance), weight * variance, result)
        else:
            step, shrink = (victory - lead) / (1 + weight * variance), 1 / (1 + weight * variance)
        own.step[f], own.shrink[f] = weight * step, weight * shrink
        if f == MARGINS:
            own.surprise = victory - lead
        model.home[f] += step * home_doubt
        model.home_known[f] += (1 - model.home_known[f]) * shrink * home_doubt
        model.home_known[f] *= 1 - _HOME_DRIFT
        if own.apart > 0:
            communities.turn(model.shared[f], own.community, rest.community, step * _SHARED[f] * PRIOR[f])


@compiled
def update(model: Any, own: Any, belief: Any, player: Any, part: float, members: int) -> None:
    """Share a side's step out by variance. Leaves whole skills in the player's ``own``, for :func:`mingle`.

    Each member's skill counts for ``part`` in its side's, and the round has this many ``members``.
    """
    for f in range(COUNT):
        doubt, shared = belief.doubt[f], _SHARED[f] * PRIOR[f] * own.apart / 2
        model.field[f] += _FIELD_RATE * (belief.skill[f] - model.field[f]) / members
        player.own[f] = belief.skill[f] + own.step[f] * (part * doubt + shared)
        player.known[f] = PRIOR[f] / (doubt * (1 - own.shrink[f] * part * part * doubt)) - 1


@compiled
def mingle(model: Any, player: Any, opponent: Any) -> None:
    """Move a player's community toward the opponent's, and take the shared part out of its own skills."""
    communities.approach(player, opponent)
    for f in range(COUNT):
        player.own[f] -= dot(model.shared[f], player.community)
