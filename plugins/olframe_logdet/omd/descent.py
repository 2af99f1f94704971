"""What mirror descent does in every game: its items, its step size, its guarantee and its state."""

import abc
import math
import operator

import numpy as np

import olframe
from olframe_logdet.omd import version1
from olframe_logdet.omd.schedules import Tuning
from olframe_logdet.omd.sigma import Sigma
from olframe_logdet.steps import Schedule, Steps


class Descent(abc.ABC):
    """Mirror descent on Σ = δI + kA with the regulariser -logdet Σ, where δ is the shift.

    A round projects Σ on the constraints of the queried pair alone, since every labeling meets those, plays
    the pair's block, takes a gradient step and projects again. All change one principal block of Σ⁻¹.

    The step size is set for a capacity, at first ``game.n``. When :meth:`grow` passes it, it doubles, the
    learner starts afresh, and the guarantees of the stretches add up.
    """

    _best_shift: float

    def __init__(self, game: olframe.Game, tuning: Tuning) -> None:
        self.game, self._tuning = game, tuning
        self._n = game.n
        self._past_bound = self._past_certificate = 0.0
        self._begin(game.n)
        self._require_room(game.n)

    @abc.abstractmethod
    def predict(self, items: olframe.Items) -> olframe.Floats: ...

    @abc.abstractmethod
    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None: ...

    @abc.abstractmethod
    def _prior(self, shift: float) -> Sigma:
        """Σ₀, over no items."""

    @abc.abstractmethod
    def _constants(self, shift: float) -> tuple[int, float]:
        """How many directions each item can move in, and b: a round costs at most bη."""

    def _weight_at(self, capacity: int) -> float:
        """The regret that one unit of the log-det bound stands for."""
        return 1.0

    def _schedule(self, capacity: int, shift: float) -> Schedule:
        directions, b = self._constants(shift)
        return self._tuning.steps(capacity * directions * math.log1p(1 / shift), b, self.game.rounds)

    def _begin(self, capacity: int, shift: float | None = None) -> None:
        self._capacity, self._shift = capacity, shift or self._tuning.shift or self._best_shift
        self._steps, self._weight = self._schedule(capacity, self._shift), self._weight_at(capacity)
        self._sigma = self._prior(self._shift)
        self._rows: dict[int, int] = {}
        self._played, self._costs = 0, 0.0
        self._set_step()

    def _set_step(self) -> None:
        self._step = self._steps.at(self._played + 1, self._costs)
        self._step_ends = self._steps.holds_until(self._played + 1)
        self._most_costs = self._steps.holds_below(self._costs)

    def _end_rounds(self, rounds: int) -> None:
        if self._sigma.delayed:
            self._sigma.hold(rounds)
        self._played += rounds
        if self._played == self._step_ends or self._costs >= self._most_costs:
            old = self._step
            self._set_step()
            self._sigma.shrink(
                self._step / old
            )  # as the step falls, Σ⁻¹ moves back toward Σ₀⁻¹ in proportion

    def _require_room(self, n: int) -> None:
        """Refuse unless as many of ``n`` items as can occur would fit."""
        self._room = n if self.game.rounds is None else min(n, 2 * self.game.rounds)
        self._require(self._room)

    def _require(self, items: int) -> None:
        olframe.require_memory(
            self._sigma.bytes_for(items), f"{self._tuning.name}'s matrix over {items:,} items"
        )

    def _checked(self, items: olframe.Items) -> tuple[int, int]:
        try:
            first, second = map(operator.index, items)
        except TypeError, ValueError:
            first = second = -1
        if first == second or not (0 <= first < self._n and 0 <= second < self._n):
            raise olframe.InputError(f"a query is two distinct items from 0 to {self._n - 1}; got {items!r}")
        return first, second

    def _bad_payoff(self, payoff: object) -> olframe.InputError:
        return olframe.InputError(
            f"a payoff is an array of shape {self.game.shape} within [-1, 1]; got {payoff!r}"
        )

    def _admit(self, items: olframe.Items) -> tuple[int, int]:
        """The first row of each item, adding any that is new."""
        first, second = self._checked(items)
        for item in (first, second):
            if item not in self._rows:
                if len(self._rows) >= self._room:  # play has gone past the horizon
                    self._require(len(self._rows) + 1)
                self._rows[item] = self._sigma.append()
        return self._rows[first], self._rows[second]

    def update_many(self, items: olframe.Ints, payoffs: olframe.Floats, facts: olframe.Facts) -> None:
        self.play_rows(items, payoffs)

    def play_rows(self, items: olframe.Ints, payoffs: olframe.Floats) -> olframe.Floats:
        """Predict and learn each row in turn, and return the predictions. A faulty row stops them all."""
        items, payoffs = np.asarray(items), np.asarray(payoffs, dtype=np.float64)
        if len(items) == len(payoffs) == 0:
            return np.empty((0, *self.game.shape))
        if items.shape != (len(payoffs), 2) or items.dtype.kind not in "iu":
            raise olframe.InputError(f"items must be {len(payoffs)} pairs of whole numbers, one per payoff")
        wrong = (items[:, 0] == items[:, 1]) | ((items < 0) | (items >= self._n)).any(axis=1)
        self._checked(tuple(items[wrong.argmax()].tolist()))
        legal = (np.abs(payoffs) <= 1).reshape(len(payoffs), -1).all(axis=1)
        if payoffs.shape[1:] != self.game.shape or not legal.all():
            raise self._bad_payoff(payoffs[legal.argmin()])
        predictions = np.empty(payoffs.shape)
        self._play_rows(items, payoffs, predictions)
        return predictions

    def _play_rows(self, items: olframe.Ints, payoffs: olframe.Floats, predictions: olframe.Floats) -> None:
        for t, pair in enumerate(items):
            query = tuple(pair.tolist())
            predictions[t] = self.predict(query)
            self.update(query, payoffs[t])

    def bound(self) -> float:
        return self._past_bound + self._weight * self._steps.bound(self._played)

    def certificate(self) -> float:
        return self._past_certificate + self._weight * self._steps.certificate(self._played, self._costs)

    def grow(self, n: int) -> None:
        """Make room for ``n`` items. If they cannot fit, nothing changes."""
        if n <= self._n:
            return
        self._require_room(n)
        self._n, capacity = operator.index(n), self._capacity
        if n > capacity:
            if self._played:
                self._past_bound, self._past_certificate = self.bound(), self.certificate()
            while capacity < n:
                capacity *= 2
            self._begin(capacity)

    def state(self) -> olframe.State:
        return {
            "counts": np.array([self._n, self._capacity, self._played], dtype=np.int64),
            "accounts": np.array([self._costs, self._past_bound, self._past_certificate, self._shift]),
            "items": np.array(list(self._rows), dtype=np.int64),
            **self._sigma.state(),
        }

    def restore(self, state: olframe.State) -> None:
        """Go on from ``state``. If it is not this learner's, nothing changes."""
        wanted = self._n
        try:
            n, capacity, played = map(operator.index, state["counts"])
            items = list(map(operator.index, state["items"]))
            distinct = len({item for item in items if 0 <= item < n}) == len(items)
            if not (distinct and 2 <= n <= capacity and played >= 0):
                raise ValueError("its accounts of items and rounds are impossible")
            accounts = (
                self._upgraded(state["sums"], capacity, played) if "sums" in state else state["accounts"]
            )
            costs, past_bound, past_certificate, shift = map(float, accounts)
            if not (np.isfinite(accounts).all() and shift > 0):
                raise ValueError("its accounts of regret are impossible")
            self._require(len(items))
            sigma = self._prior(shift)
            sigma.load(len(items), state["triangle"], state["pending"])
        except (KeyError, TypeError, ValueError) as error:
            name = self._tuning.name
            raise olframe.InputError(f"not a state of {name} in {self.game.kind}: {error}") from error
        self._begin(capacity, shift)
        self._n, self._sigma, self._played, self._costs = n, sigma, played, costs
        self._past_bound, self._past_certificate = past_bound, past_certificate
        self._rows = dict(zip(items, range(sigma.first, sigma.side, len(sigma.own)), strict=True))
        self._set_step()
        self.grow(wanted)

    def _upgraded(self, sums: olframe.Floats, capacity: int, played: int) -> olframe.Floats:
        new, weight = self._schedule(capacity, version1.SHIFT), self._weight_at(capacity)
        labels, old_weight = (2, weight) if self.game.kind == "gambling" else (self.game.k, 1.0)
        old = Steps(capacity, labels, self.game.rounds, new.eta)
        return version1.accounts(sums, played, old, old_weight, new, weight)
