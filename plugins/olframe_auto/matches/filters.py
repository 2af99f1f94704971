"""A bank of Kalman filters, each with a skill and a variance per player.

They differ in how widely they take skills to be spread and how fast to change. The first ``ON_RESULTS``
observe who won, through a logistic link; the rest observe the margin, with unit noise. Time is counted in
typical gaps between a player's matches.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from olframe_auto import clock
from olframe_auto.compiled import compiled
from olframe_auto.logistic import moderated, newton_step
from olframe_auto.matches import communities, hindsight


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
SCRATCH = {
    "skill": ("f8", (2, COUNT)),
    "doubt": ("f8", (2, COUNT)),
    "hindsight": ("f8", 2),
    "gaps": ("f8", 2),
}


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
def recall(model: Any, items: Any, now: Any, side: int, item: int, time: float) -> None:
    """Write what each filter believes of ``item`` at this time. A stranger is like the recent field."""
    player = items[item]
    now.gaps[side], now.hindsight[side] = clock.away(model, player, time), hindsight.correction(items, player)
    gaps, lapse = now.gaps[side] + (0.0 if player.timeless else _MATCH_GAP), _lapse(model, player, time)
    for f in range(COUNT):
        kept = 1 - _ERASED[f] * lapse if player.games else 0.0
        own = player.own[f] / (1 + _REVERSION[f] * gaps) + _HINDSIGHT[f] * now.hindsight[side]
        skill = own + communities.dot(model.shared[f], player.community)
        now.skill[side, f] = kept * skill + (1 - kept) * model.field[f]
        known = player.known[f] / (1.0 + player.known[f])
        now.doubt[side, f] = PRIOR[f] * (1 - kept**2 * known / (1 + _DRIFT[f] / PRIOR[f] * gaps))


@compiled
def place_newcomer(model: Any, now: Any, side: int) -> None:
    """Where like tends to meet like, a newcomer is probably near its first opponent."""
    share = min(max(_PAIRING_TRUST * model.alike / (model.spread + _PAIRING_DOUBT), 0.0), _CLOSEST_PAIRING)
    for f in range(COUNT):
        now.skill[side, f] += share * (now.skill[1 - side, f] - now.skill[side, f])


@compiled
def _apart(a: Any, b: Any) -> float:
    """The squared distance between two players' communities, if both have one."""
    return max(2 - 2 * communities.dot(a.community, b.community), 0.0) if a.games > 0 and b.games > 0 else 0.0


@compiled
def _belief(model: Any, now: Any, f: int, apart: float) -> tuple[float, float, float]:
    """A filter's lead, the lead's variance, and the home advantage's part of that."""
    home_doubt = _HOME_PRIOR * PRIOR[f] * (1 - model.home_known[f]) * now.home
    lead = now.skill[0, f] - now.skill[1, f] + now.home * model.home[f]
    return lead, now.doubt[0, f] + now.doubt[1, f] + home_doubt + _SHARED[f] * PRIOR[f] * apart, home_doubt


@compiled
def judge(model: Any, now: Any, a: Any, b: Any, result: float) -> None:
    """Note how well each filter foresaw a result, and how alike the opponents were."""
    if a.games > 0 and b.games > 0:
        one, other = (
            now.skill[0, RESULTS] - model.field[RESULTS],
            now.skill[1, RESULTS] - model.field[RESULTS],
        )
        model.alike = _PAIRING_MEMORY * model.alike + one * other
        model.spread = _PAIRING_MEMORY * model.spread + (one * one + other * other) / 2
    apart = _apart(a, b)
    for f in range(ON_RESULTS):
        lead, variance, _ = _belief(model, now, f, apart)
        log_odds = moderated(lead, variance)
        likelihood = result * log_odds / 2 - math.log(math.cosh(log_odds / 2))
        model.evidence[f] = _EVIDENCE_MEMORY * model.evidence[f] + likelihood


@compiled
def update(model: Any, now: Any, a: Any, b: Any, result: float, victory: float) -> tuple[float, float, float]:
    """Learn one match from the beliefs in ``now``. Leaves whole skills in ``own``, for :func:`mingle`.

    Returns the margin's surprise, and the step and the shrinkage per unit of variance of ``RESULTS``.
    """
    apart = _apart(a, b)
    surprise = main_step = main_shrink = 0.0
    for f in range(COUNT):
        lead, variance, home_doubt = _belief(model, now, f, apart)
        shared_doubt = _SHARED[f] * PRIOR[f] if apart > 0 else 0.0
        if f < ON_RESULTS:
            step, shrink = newton_step(moderated(lead, variance), variance, result)
        else:
            step, shrink = (victory - lead) / (1 + variance), 1 / (1 + variance)
        if f == RESULTS:
            main_step, main_shrink = step, shrink
        if f == MARGINS:
            surprise = victory - lead
        model.field[f] += _FIELD_RATE * ((now.skill[0, f] + now.skill[1, f]) / 2 - model.field[f])
        model.home[f] += step * home_doubt
        model.home_known[f] += (1 - model.home_known[f]) * shrink * home_doubt
        model.home_known[f] *= 1 - _HOME_DRIFT
        for side in range(2):
            player, doubt = b if side else a, now.doubt[side, f]
            player.own[f] = now.skill[side, f] + (-step if side else step) * (
                doubt + shared_doubt * apart / 2
            )
            player.known[f] = PRIOR[f] / (doubt * (1 - shrink * doubt)) - 1
        communities.turn(model.shared[f], a.community, b.community, step * shared_doubt)
    return surprise, main_step, main_shrink


@compiled
def mingle(model: Any, player: Any, opponent: Any) -> None:
    """Move a player's community toward the opponent's, and take the shared part out of its own skills."""
    communities.approach(player, opponent)
    for f in range(COUNT):
        player.own[f] -= communities.dot(model.shared[f], player.community)
