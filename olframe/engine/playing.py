"""One match, from two specs to its record."""

import math
from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any

import attrs
import numpy as np

from olframe.engine.bandit import BanditFeedback
from olframe.engine.hindsight import Segments, best_payoff
from olframe.engine.match import Checkpoint, Horizon, Match
from olframe.engine.referee import Referee
from olframe.engine.trace import Trace
from olframe.errors import IllegalMove, InputError, one_of, switch, whole
from olframe.games.game import Game
from olframe.players.build import SpecLike, make_learner, make_nature, spec_of
from olframe.players.protocols import (
    Feedback,
    Learner,
    Nature,
    OptionalName,
    optional_method,
    require_feedback,
)
from olframe.players.spec import Spec

CHECKPOINTS = 8
_FEWEST_ROUNDS_BETWEEN = 8


def play(
    learner: SpecLike | Learner,
    nature: SpecLike | Nature,
    *,
    seed: int = 0,
    repeat: int = 0,
    horizon: Horizon = "known",
    feedback: Feedback = "full",
    checkpoints: int = CHECKPOINTS,
    trace: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Match:
    """Play one match. Each player is a spec, a class or an object.

    ``horizon="hidden"`` builds the learner with ``rounds=None``. ``feedback="bandit"`` tells it only the
    payoff of an outcome drawn from its prediction. ``checkpoints`` is the number of evenly spaced points on
    the regret curve. ``trace`` keeps every round. ``progress`` is told now and then how many are done.

    >>> match = play("per-query", "planted:n=8,rounds=400")
    >>> match.regret.exact, match.regret.upper == match.best.upper - match.payoff
    (True, True)
    """
    fixture = Fixture(learner, nature, seed, repeat, horizon, feedback)
    return fixture.play(whole("checkpoints", checkpoints), switch("trace", trace), progress)


class Fixture:
    """A match whose Nature is built, so that its game is known whether or not the learner can play it."""

    def __init__(
        self,
        learner: SpecLike | Learner,
        nature: SpecLike | Nature,
        seed: int,
        repeat: int,
        horizon: Horizon,
        feedback: Feedback,
    ) -> None:
        one_of("horizon", horizon, Horizon)
        one_of("feedback", feedback, Feedback)
        seed, repeat = whole("seed", seed), whole("repeat", repeat, least=0)
        self._learner: Any = learner
        self._learner_spec, nature_spec = spec_of(learner), spec_of(nature)
        self._nature: Any = make_nature(nature_spec, seed, repeat) if nature_spec else nature
        self._names = (
            str(self._learner_spec or type(learner).__name__),
            str(nature_spec or type(nature).__name__),
        )
        game = getattr(self._nature, "game", None)
        if not isinstance(game, Game) or game.rounds is None:
            raise InputError(
                f"Nature {self._names[1]} needs a `game`: an olframe.Game with a number of rounds"
            )
        self.game, self._rounds = game.replace(), game.rounds
        self.header: dict[str, Any] = {
            **{"learner": self._names[0], "nature": self._names[1]},
            **{"seed": seed, "repeat": repeat, "horizon": horizon, "feedback": feedback},
            **{"game": game.kind, "n": game.n, "k": game.k, "r": game.r, "rounds": game.rounds},
        }
        """The fields of the :class:`Match` that are known before play."""

    def play(self, checkpoints: int, trace: bool, progress: Callable[[int], None] | None = None) -> Match:
        started = perf_counter()
        learner = self.build_learner()
        setup_seconds = perf_counter() - started
        starts = optional_method(self._nature, "segments")
        segments = Segments(self.game, starts, f"Nature {self._names[1]}") if starts else None
        rounds = Trace.blank(self.game) if trace or segments else None
        if trace and isinstance(learner, BanditFeedback):
            learner.draws = []
        referee = Referee(self.game, learner, self._nature, self._names, rounds)
        bound, forecasts = _kind_of_bound(learner), optional_method(learner, "forecast")
        ledger, curve = referee.ledger, []
        for stop in _stops(self._rounds, checkpoints):
            referee.play_until(stop, progress)
            best, method = best_payoff(self.game, ledger.totals(), quick=stop < self._rounds)
            switching = segments.best(rounds[:stop]) if segments and rounds else None
            # A bound assumes that each round is learned before the next is predicted.
            claimant = None if referee.was_delayed else learner
            last = Checkpoint(
                round=stop,
                payoff=ledger.payoff,
                regret=best - ledger.payoff,
                bound=self._claim(claimant, bound),
                certificate=self._claim(claimant, "certificate"),
                switching_regret=switching and switching - ledger.payoff,
                mistakes=ledger.mistakes,
                error_rate=ledger.mistakes / ledger.decided if ledger.decided else None,
                log_loss=ledger.surprise / ledger.decided if ledger.decided and forecasts else None,
            )
            curve.append(last)
        counts_mistakes = self.game.rules.asks_once
        return Match(
            **self.header,
            payoff=ledger.payoff,
            best=best,
            regret=last.regret,
            switching_regret=last.switching_regret,
            comparator=method,
            bound=last.bound,
            bound_in_expectation=bound == "expected_bound" and last.bound is not None,
            certificate=last.certificate,
            error_rate=last.error_rate,
            log_loss=last.log_loss,
            mistakes=ledger.mistakes if counts_mistakes else None,
            mistake_bound=self._claim(claimant, "mistake_bound") if counts_mistakes else None,
            seconds=referee.seconds,
            setup_seconds=setup_seconds,
            curve=tuple(curve),
            details={
                **_details(self._nature, f"Nature {self._names[1]}"),
                **_details(learner, f"learner {self._names[0]}"),
            },
            trace=_with_draws(rounds, learner) if trace and rounds else None,
        )

    def build_learner(self) -> Learner:
        """A fresh learner, or the object that was given, told as much as the horizon and feedback allow."""
        seed, repeat, feedback = (self.header[key] for key in ("seed", "repeat", "feedback"))
        if self._learner_spec is None:
            learner = self._learner
            self._check_fit(getattr(learner, "game", None))
        else:
            told = self.game.replace(rounds=None if self.header["horizon"] == "hidden" else self._rounds)
            learner = make_learner(self._learner_spec, told, seed, repeat)
        require_feedback(learner, feedback)
        if feedback == "full":
            return learner
        draws = Spec(feedback).rng("feedback", seed, repeat)
        return BanditFeedback(learner, lambda items: draws.random())

    def _check_fit(self, own: object) -> None:
        """Refuse a learner object that was built for another game, where its bound would mean nothing."""
        if isinstance(own, Game) and own.rules.contest(own) != self.game.rules.contest(self.game):
            learner, nature = self._names
            raise InputError(f"learner {learner} was built for {own}, but Nature {nature} plays {self.game}")

    def _claim(self, learner: Learner | None, name: OptionalName) -> float | None:
        value = claim() if (claim := optional_method(learner, name)) else None
        if value is None or value == math.inf:
            return None
        if not isinstance(value, int | float | np.number) or not math.isfinite(value):
            raise IllegalMove(f"learner {self._names[0]} gave the {name} {value!r}, which is not a number")
        return float(value)


def _with_draws(trace: Trace, learner: Learner) -> Trace:
    if isinstance(learner, BanditFeedback):
        return attrs.evolve(trace, draws=np.array(learner.draws, dtype=np.int64))
    return trace


def _kind_of_bound(learner: Learner) -> OptionalName:
    """A sure bound says more than one in expectation."""
    return "bound" if optional_method(learner, "bound") else "expected_bound"


def _stops(rounds: int, checkpoints: int) -> list[int]:
    count = max(1, min(checkpoints, rounds // _FEWEST_ROUNDS_BETWEEN))
    return [rounds * part // count for part in range(1, count + 1)]


def _details(player: object, who: str) -> dict[str, str | float | bool]:
    """A player's details, as JSON values."""
    details: object = (optional_method(player, "details") or dict)()
    if not isinstance(details, Mapping):
        raise IllegalMove(f"{who} gave the details {details!r}, which are not a dict")
    plain = {
        str(key): value.item() if isinstance(value, np.generic) else value for key, value in details.items()
    }
    return {
        key: value if isinstance(value, int | float) and math.isfinite(value) else str(value)
        for key, value in plain.items()
    }
