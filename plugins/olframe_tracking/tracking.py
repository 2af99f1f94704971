"""Copies of a learner, restarted every n, 2n, 4n, ... rounds, and mixed by how each has done."""

import math
import numbers
from array import array
from typing import Any

import attrs
import numpy as np

import olframe
from olframe_common.moves import payoffs_of
from olframe_tracking.betting import Bets, greatest_lead
from olframe_tracking.blocks import Blocks

_WIDEST_ROUND = 2.0
_BOUND, _CERTIFICATE = range(2)


@attrs.define(slots=False, eq=False)
class Tracking(olframe.Wrapper):
    """Follows a changing world: regret O(√(nL) + √(L ln T)) on every interval of L rounds.

    One copy of ``base`` plays the whole match, and a fresh one plays each block of n, 2n, 4n, ... rounds. An
    interval is a few blocks, and the mixture trails no copy by much, so a round costs about log₂(T/n) + 2 of
    the base's. ``base`` must have a bound.

    >>> match = olframe.play("tracking", "planted:n=16,rounds=1500,switches=2")
    >>> match.regret.upper < 0 < match.switching_regret.lower  # it beats every fixed labeling
    True
    """

    withheld = (
        "expected_bound", "mistake_bound", "forecast", "draw_probability", "scores", "uncertainties",
        "grow", "state", "restore",
    )  # fmt: skip

    game: olframe.Game
    rng: np.random.Generator
    base: olframe.LearnerFactory = olframe.learner_factory("logdet-ada")  # noqa: RUF009  (it is frozen)

    def __attrs_post_init__(self) -> None:
        if self.game.rules.asks_once:
            raise olframe.Unsupported(
                "tracking is for games whose items come again, and here each comes once"
            )
        olframe.Wrapper.__init__(self, self.base(self.game.replace(), self.rng))
        if not olframe.optional_method(self.inner, "bound"):
            raise olframe.InputError(f"tracking's base must have a regret bound, and {self.base} has none")
        # Seat 0 is the whole match's, and seat j + 1 that of the level j. A stake is a length.
        self._blocks, self._bets, self._stake = Blocks(self.game.n), Bets(), self.game.rounds or self.game.n
        self._copies, self._leads = [self.inner], np.zeros(1)
        self._bets.seat(0, self._stake)
        self._records: list[array[float]] = []  # by level: each finished block's bound and certificate
        self._played = 0
        self._asked: olframe.Items | None = None
        self._start_blocks()

    def predict(self, items: olframe.Items) -> olframe.Floats:
        query, self._asked = self.game.check_query(items), None
        advice = np.array([copy.predict(query) for copy in self._copies], np.float64)
        if advice.shape[1:] != self.game.shape:
            raise olframe.IllegalMove(
                f"tracking's base gave a prediction of shape {advice.shape[1:]}, not {self.game.shape}"
            )
        self._advice = advice.reshape(len(advice), -1)
        self._asked, self._mixture = query, self._bets.weights() @ self._advice
        return self._mixture.reshape(self.game.shape).copy()

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        query, payoff = self.game.check_query(items), payoffs_of(payoff, self.game.shape)
        if self._asked != query:
            self.predict(query)
        leads, self._asked = (self._advice - self._mixture) @ payoff.ravel(), None
        for copy in self._copies:
            copy.update(query, payoff.copy())
        self._bets.settle(leads)
        self._leads += leads
        self._played += 1
        self._start_blocks()

    def _observe(self, facts: olframe.Facts) -> None:
        for copy in self._copies:
            copy.observe(dict(facts))

    def _start_blocks(self) -> None:
        for level in self._blocks.starting(self._played):
            seat, length = level + 1, self._blocks.length(level)
            if seat < len(self._copies):
                self._records[level].extend(self._claims(seat, length, length, self._played))
            else:
                self._copies.append(None)
                self._records.append(array("d"))
                self._leads = np.append(self._leads, 0.0)
            self._copies[seat] = self.base(self.game.replace(rounds=length), self.rng)
            self._leads[seat] = 0.0
            self._bets.seat(seat, length)

    def _claims(self, seat: int, stake: int, rounds: int, until: int) -> tuple[float, float]:
        """The bound and the certificate over a copy's rounds: its own, plus its lead. NaN stands for none."""
        bound, certificate = (_claim(self._copies[seat], name) for name in ("bound", "certificate"))
        share = stake / (self._stake + self._blocks.total_length(until))
        own = bound if math.isnan(certificate) else certificate
        return bound + greatest_lead(rounds, share), own + float(self._leads[seat])

    def _of_the_match(self, claim: int) -> float | None:
        rounds = max(self._played, self.game.rounds or 0)
        return _or_none(self._claims(0, self._stake, rounds, rounds)[claim])

    def _of_an_interval(self, claim: int, start: int, stop: int) -> float | None:
        if not (
            all(isinstance(t, numbers.Integral) for t in (start, stop)) and 0 <= start <= stop <= self._played
        ):
            raise olframe.InputError(
                f"an interval lies within the {self._played:,} rounds played; got {start!r} to {stop!r}"
            )
        total, uncovered = 0.0, int(stop - start)
        for level, number in self._blocks.within(int(start), int(stop)):
            total += self._records[level][2 * number + claim]
            uncovered -= self._blocks.length(level)
        return _or_none(total + _WIDEST_ROUND * uncovered)

    def bound(self) -> float | None:
        return self._of_the_match(_BOUND)

    def certificate(self) -> float | None:
        return self._of_the_match(_CERTIFICATE)

    def interval_bound(self, start: int, stop: int) -> float | None:
        """The regret guaranteed, whatever Nature did, over the rounds ``start:stop``, counted from 0."""
        return self._of_an_interval(_BOUND, start, stop)

    def interval_certificate(self, start: int, stop: int) -> float | None:
        """The regret guaranteed over the rounds ``start:stop`` as they fell."""
        return self._of_an_interval(_CERTIFICATE, start, stop)


def _claim(learner: Any, name: str) -> float:
    method = olframe.optional_method(learner, name)  # type: ignore[call-overload]
    value = method() if method else None
    return math.nan if value is None else float(value)


def _or_none(value: float) -> float | None:
    return None if math.isnan(value) else value
