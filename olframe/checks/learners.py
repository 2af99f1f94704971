"""What every learner must do, and what its claims must be worth."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from olframe.base.aliases import Floats, Items
from olframe.checks.trial import OPENING, Breach, Check, NotOffered, Trial, offering, require_same, shown
from olframe.engine.match import Checkpoint, Match
from olframe.errors import Unsupported
from olframe.players.protocols import OptionalName
from olframe.results.remarks import exceeds

_REPEATS = 2


class _Awkward:
    """A Nature's queries, with legal payoffs other than ±1: fractions, draws and zeros."""

    def __init__(self, trial: Trial) -> None:
        self._nature, self._rng = trial.nature(), np.random.default_rng(abs(trial.seed))
        self.game, self.present = trial.game, self._nature.present

    def reveal(self, items: Items, prediction: Floats) -> Floats:
        self._nature.reveal(items, prediction)
        fractions = self._rng.uniform(-1, 1, self.game.shape)
        return [fractions, fractions, 0 * fractions, np.ones(self.game.shape)][self._rng.integers(4)]


def valid_moves(trial: Trial) -> None:
    """Every prediction is a distribution of shape game.shape, for any payoffs in [-1, 1], whether
    game.rounds is a number or None. A learner refuses a game by raising olframe.Unsupported when built."""
    trial.match("known")
    with _noted("with game.rounds = None"), contextlib.suppress(Unsupported):
        trial.match("hidden")
    with _noted("with payoffs that include fractions and draws"):
        trial.referee(trial.learner(), _Awkward(trial), OPENING)


@contextlib.contextmanager
def _noted(circumstance: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(circumstance)
        raise


def same_seed(trial: Trial) -> None:
    """Two learners with the same seed play alike. All randomness comes from the rng that each is given."""
    twins = trial.learner(), trial.learner()
    for now, played in enumerate(trial.opening, 1):
        first, second = (np.array(twin.predict(played.items)) for twin in twins)
        require_same([second], [first], "in a second learner", now)
        for twin in twins:
            twin.update(played.items, played.payoff.copy())


def no_shared_state(trial: Trial) -> None:
    """A learner plays the same whatever other instances do. Nothing that it learns is kept in its class, a
    global or a default argument."""
    rounds, learner = trial.opening, trial.learner()
    others = [trial.learner(repeat=repeat) for repeat in (1, 2)]
    predictions = []
    for at, played in enumerate(rounds):
        predictions.append(np.array(learner.predict(played.items)))
        for other in others:  # between its two calls, they learn the opposite, backwards
            elsewhere = rounds[at if trial.game.order is not None else -1 - at]
            other.predict(elsewhere.items)
            other.update(elsewhere.items, -elsewhere.payoff)
        learner.update(played.items, played.payoff.copy())
    require_same(predictions, [played.prediction for played in rounds], "beside other instances")


def arguments_unchanged(trial: Trial) -> None:
    """A learner writes into neither the payoffs nor the game that it is handed."""
    game, handed = trial.game.replace(), []
    learner = trial.learner(game)
    for played in trial.opening:
        handed.append(played.payoff.copy())
        learner.predict(played.items)
        learner.update(played.items, handed[-1])
    for now, (payoff, played) in enumerate(zip(handed, trial.opening, strict=True), 1):
        if not np.array_equal(payoff, played.payoff):
            raise Breach(f"the payoff of round {now} was {shown(played.payoff)} and became {shown(payoff)}")
    if game != trial.game:
        raise Breach("the game's graph or order was changed")


def _claiming(trial: Trial, method: OptionalName) -> list[Match]:
    """The matches in which the learner made this claim."""
    offering(trial.learner(), method)
    matches = [trial.match("known", repeat) for repeat in range(_REPEATS)]
    with contextlib.suppress(Unsupported):
        matches.append(trial.match("hidden"))
    claimed = [match for match in matches if getattr(match, method) is not None]
    if not claimed:
        raise NotOffered(f"its {method}() claims nothing in these games")
    return claimed


def _prefixes(trial: Trial, match: Match) -> tuple[Checkpoint, ...]:
    """A claim about vertex labels may count on every vertex coming."""
    return match.curve[-1:] if trial.game.rules.asks_once else match.curve


def _require_at_most(match: Match, now: Any, value: tuple[str, Any], limit: tuple[str, Any]) -> None:
    if exceeds(value[1], limit[1]):
        raise Breach(
            f"after {now} rounds, {value[0]} came to {value[1]:.6g}, above the {limit[0]} of {limit[1]:.6g} "
            f"(repeat {match.repeat}, horizon {match.horizon})"
        )


def bound(trial: Trial) -> None:
    """Regret against the adaptive Natures is at most bound()."""
    for match in _claiming(trial, "bound"):
        for at in _prefixes(trial, match) if match.horizon == "hidden" else match.curve[-1:]:
            _require_at_most(match, at.round, ("regret", at.regret.lower), ("bound", at.bound))


def certificate(trial: Trial) -> None:
    """Regret is at most certificate(), which is at most bound()."""
    for match in _claiming(trial, "certificate"):
        for at in _prefixes(trial, match):
            _require_at_most(match, at.round, ("regret", at.regret.lower), ("certificate", at.certificate))
            _require_at_most(match, at.round, ("the certificate", at.certificate), ("bound", at.bound))


def mistake_bound(trial: Trial) -> None:
    """Expected mistakes against the adaptive Natures are at most mistake_bound()."""
    for match in _claiming(trial, "mistake_bound"):
        _require_at_most(
            match, match.rounds, ("mistakes", match.mistakes), ("mistake bound", match.mistake_bound)
        )


CHECKS = (
    Check(valid_moves, needs=None),
    Check(same_seed),
    Check(no_shared_state, needs="same-seed"),
    Check(arguments_unchanged),
    Check(bound),
    Check(certificate),
    Check(mistake_bound),
)
