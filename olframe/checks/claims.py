"""What a learner's claims must be worth. Each check yields the evidence of every match that it survives."""

import contextlib
from collections.abc import Iterator
from typing import Any, get_args

import numpy as np

from olframe import defaults
from olframe.checks.trial import OPENING, Breach, Caution, Check, Evidence, NotOffered, Trial, offering
from olframe.engine.match import Checkpoint, Horizon, Match
from olframe.errors import Unsupported
from olframe.players.protocols import OptionalName, optional_method
from olframe.results.remarks import exceeds
from olframe.results.student import margin

_SAMPLES, _CONFIDENCE = 6, 0.999


def _claiming(trial: Trial, method: OptionalName) -> Iterator[Match]:
    """The matches in which the learner made this claim."""
    offering(trial.learner(), method)
    claimed = False
    for match in _matches(trial):
        if getattr(match, method) is not None:
            claimed = True
            yield match
    if not claimed:
        raise NotOffered(f"its {method}() claims nothing in these games")


def _matches(trial: Trial) -> Iterator[Match]:
    yield from (trial.match("known", repeat) for repeat in range(trial.repeats))
    with contextlib.suppress(Unsupported):
        yield trial.match("hidden")


def _prefixes(trial: Trial, match: Match) -> tuple[Checkpoint, ...]:
    """A claim about vertex labels may count on every vertex coming."""
    return match.curve[-1:] if trial.game.rules.asks_once else match.curve


def _at_most(match: Match, now: Any, value: tuple[str, Any], limit: tuple[str, Any]) -> Iterator[Evidence]:
    if exceeds(value[1], limit[1]):
        raise Breach(
            f"after {now} rounds, {value[0]} came to {value[1]:.6g}, above the {limit[0]} of {limit[1]:.6g} "
            f"(repeat {match.repeat}, horizon {match.horizon})"
        )
    if limit[1] is not None:
        yield Evidence(value[0], value[1], limit[1], now)


def bound(trial: Trial) -> Iterator[Evidence]:
    """Regret against the adaptive Natures is at most bound()."""
    for match in _claiming(trial, "bound"):
        for at in _prefixes(trial, match) if match.horizon == "hidden" else match.curve[-1:]:
            yield from _at_most(match, at.round, ("regret", at.regret.lower), ("bound", at.bound))


def certificate(trial: Trial) -> Iterator[Evidence]:
    """Regret is at most certificate(), which is at most bound()."""
    for match in _claiming(trial, "certificate"):
        for at in _prefixes(trial, match):
            yield from _at_most(match, at.round, ("regret", at.regret.lower), ("certificate", at.certificate))
            if at.certificate is not None and not match.bound_in_expectation:
                list(_at_most(match, at.round, ("the certificate", at.certificate), ("bound", at.bound)))


def mistake_bound(trial: Trial) -> Iterator[Evidence]:
    """Expected mistakes are at most mistake_bound()."""
    for match in _claiming(trial, "mistake_bound"):
        claim = "mistake bound", match.mistake_bound
        yield from _at_most(match, match.rounds, ("mistakes", match.mistakes), claim)


def _adapts(trial: Trial) -> bool:
    """Whether the Nature's opening depends on the predictions."""
    streams = []
    for outcome in (0, -1):
        nature, prediction = trial.nature(), np.zeros(trial.game.shape)
        prediction.flat[outcome] = 1
        asked = (nature.present() for _ in range(min(OPENING, trial.game.rounds or 0)))
        streams.append([[*items, *np.ravel(nature.reveal(items, prediction.copy()))] for items in asked])
    return streams[0] != streams[1]


def expected_bound(trial: Trial) -> Iterator[Evidence]:
    """Mean regret against Natures that do not adapt is at most expected_bound(), but for chance."""
    learner = trial.learner()
    own = learner.inner if trial.feedback == "bandit" else learner
    if optional_method(own, "bound") and not any(
        optional_method(own, it) for it in ("update", "expected_bound")
    ):
        raise Caution("bound() is never asked under bandit feedback; name it expected_bound()")
    offering(learner, "expected_bound")
    if _adapts(trial):
        return
    claimed = False
    for horizon in get_args(Horizon):
        with contextlib.suppress(Unsupported):
            if trial.match(horizon).bound_in_expectation:
                claimed = True
                yield _mean_at_most([trial.match(horizon, repeat) for repeat in range(_SAMPLES)])
    if not claimed:
        raise NotOffered("its expected_bound() claims nothing in these games")


def _mean_at_most(matches: list[Match]) -> Evidence:
    ends = [match.curve[-1] for match in matches]
    regrets, bounds = np.transpose(
        [(at.regret.lower, at.regret.lower if at.bound is None else at.bound) for at in ends]
    )
    regret, limit = float(regrets.mean()), float(bounds.mean())
    if exceeds(regret - float(margin(regrets - bounds, _CONFIDENCE)), limit):
        raise Breach(
            f"over {len(matches)} matches, mean regret came to {regret:.6g}, above the bound of {limit:.6g} "
            f"by more than chance (horizon {matches[0].horizon}, {matches[0].feedback} feedback)"
        )
    return Evidence("mean regret", regret, limit, ends[0].round)


CHECKS = (
    Check(bound, ladders=defaults.CHECK_REGRET_LADDERS),
    Check(certificate, ladders=defaults.CHECK_REGRET_LADDERS),
    Check(expected_bound, ladders=defaults.CHECK_OBLIVIOUS_LADDERS),
    Check(mistake_bound, ladders=defaults.CHECK_MISTAKE_LADDERS),
)
