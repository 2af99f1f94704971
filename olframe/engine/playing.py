"""One match, from two specs to its record."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Callable, Mapping
from hashlib import sha256
from time import perf_counter
from typing import Any

import numpy as np

from olframe.comparator.totals import Totals
from olframe.engine.match import Bracket, Checkpoint, Horizon, Match
from olframe.engine.referee import Referee
from olframe.errors import IllegalMove, InputError, one_of, whole
from olframe.games.game import Game
from olframe.players.build import SpecLike, make_learner, make_nature, spec_of
from olframe.players.protocols import Learner, Nature, OptionalName, optional_method

CHECKPOINTS = 8
_FEWEST_ROUNDS_BETWEEN = 8
_REMEMBERED = 1024
_brackets: OrderedDict[tuple[object, ...], tuple[Bracket, str]] = OrderedDict()


def play(
    learner: SpecLike | Learner,
    nature: SpecLike | Nature,
    *,
    seed: int = 0,
    repeat: int = 0,
    horizon: Horizon = "known",
    checkpoints: int = CHECKPOINTS,
    progress: Callable[[int], None] | None = None,
) -> Match:
    """Play one match. Each player is a spec, a class or an object.

    ``horizon="hidden"`` builds the learner with ``rounds=None``. ``checkpoints`` is the number of evenly
    spaced points on the regret curve. ``progress`` is told now and then how many rounds are done.

    >>> match = play("per-query", "planted:n=8,rounds=400")
    >>> match.regret.exact, match.regret.upper == match.best.upper - match.payoff
    (True, True)
    """
    return Fixture(learner, nature, seed, repeat, horizon).play(whole("checkpoints", checkpoints), progress)


class Fixture:
    """A match whose Nature is built, so that its game is known whether or not the learner can play it."""

    def __init__(
        self, learner: SpecLike | Learner, nature: SpecLike | Nature, seed: int, repeat: int, horizon: Horizon
    ) -> None:
        one_of("horizon", horizon, Horizon)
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
            **{"seed": seed, "repeat": repeat, "horizon": horizon},
            **{"game": game.kind, "n": game.n, "k": game.k, "r": game.r, "rounds": game.rounds},
        }
        """The fields of the :class:`Match` that are known before play."""

    def play(self, checkpoints: int = CHECKPOINTS, progress: Callable[[int], None] | None = None) -> Match:
        started = perf_counter()
        learner = self.build_learner()
        setup_seconds = perf_counter() - started
        referee = Referee(self.game, learner, self._nature, self._names)
        ledger, curve = referee.ledger, []
        for stop in _stops(self._rounds, checkpoints):
            referee.play_until(stop, progress)
            best, method = _best(self.game, ledger.totals(), quick=stop < self._rounds)
            # A bound assumes that each round is learned before the next is predicted.
            claimant = None if referee.was_delayed else learner
            claims = self._claim(claimant, "bound"), self._claim(claimant, "certificate")
            curve.append(Checkpoint(stop, ledger.payoff, best - ledger.payoff, *claims))
        counts_mistakes = self.game.rules.asks_once
        has_log_loss = ledger.decided and optional_method(learner, "forecast")
        return Match(
            **self.header,
            payoff=ledger.payoff,
            best=best,
            regret=curve[-1].regret,
            comparator=method,
            bound=curve[-1].bound,
            certificate=curve[-1].certificate,
            error_rate=ledger.mistakes / ledger.decided if ledger.decided else None,
            log_loss=ledger.surprise / ledger.decided if has_log_loss else None,
            mistakes=ledger.mistakes if counts_mistakes else None,
            mistake_bound=self._claim(claimant, "mistake_bound") if counts_mistakes else None,
            seconds=referee.seconds,
            setup_seconds=setup_seconds,
            curve=tuple(curve),
            details={
                **_details(self._nature, f"Nature {self._names[1]}"),
                **_details(learner, f"learner {self._names[0]}"),
            },
        )

    def build_learner(self) -> Learner:
        """A fresh learner, told as much of the game as the horizon allows; or the object that was given."""
        if self._learner_spec is None:
            self._check_fit(getattr(self._learner, "game", None))
            return self._learner
        told = self.game.replace(rounds=None if self.header["horizon"] == "hidden" else self._rounds)
        return make_learner(self._learner_spec, told, self.header["seed"], self.header["repeat"])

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


def _best(game: Game, totals: Totals, quick: bool) -> tuple[Bracket, str]:
    """The comparator's answer, remembered: an oblivious Nature shows every learner the same stream."""
    arrays = [totals.queries, totals.sums]
    if game.graph is not None:
        arrays += [game.graph.indptr, game.graph.indices, game.graph.data]
    digests = (sha256(np.ascontiguousarray(array).data).digest() for array in arrays)
    key = (game.rules, game.n, game.k, game.r, game.budget, quick, *digests)
    if key not in _brackets:
        best = game.best(totals, quick)
        _brackets[key] = Bracket(float(best.lower), float(best.upper)), best.method
        if len(_brackets) > _REMEMBERED:
            _brackets.popitem(last=False)
    return _brackets[key]
