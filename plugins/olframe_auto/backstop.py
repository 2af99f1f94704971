"""The guard's rule, and the accounts that make its bound a theorem.

Awake, a guaranteed learner (the base) runs beside the proposer, and ``lead`` is the payoff earned less the
base's. A distribution at L1 distance d from the base's can lose at most d to it, so playing no further away
than margin(t) + lead keeps lead ≥ -margin(t) = -(2 + 0.1√(nt)).

Asleep, there is no base. Regret is at most the ``shortfall``, Σ(the round's best payoff - the payoff
earned), and the base is woken when that passes an allowance of order √(nt). Regret over two stretches of
rounds is at most the sum of the regrets over each, so

    regret ≤ (shortfall before waking) + (the base's regret) - lead
"""

from __future__ import annotations

import copy
import math
from operator import mul, sub
from typing import Any

import numpy as np

import olframe
from olframe_auto import saved
from olframe_auto.stranger import uniform

AWAKE_UP_TO = 1024
"""The side of the default base's matrix up to which it runs from the first round."""

LARGEST = 8192
"""The side past which it is never run: a round takes time in proportion to the square."""

_WIDEST_ROUND = 2.0  # the most regret that one round can add
_ACCOUNTS = np.dtype(
    [
        ("played", np.int64),
        ("woke_at", np.int64),
        ("awake", np.uint8),
        ("shortfall", np.float64),
        ("before", np.float64),
        ("lead", np.float64),
    ]
)


class Backstop:
    """Limits each proposal so that regret stays within ``bound()``. Only the default base ever sleeps."""

    def __init__(
        self, game: olframe.Game, rng: np.random.Generator, base: olframe.LearnerFactory | None = None
    ) -> None:
        self._rng, self._named = rng, base is not None
        self._factory = base or olframe.learner_factory("logdet-omd" if game.r == 2 else "lifted")
        self._may_sleep = base is None and game.r == 2
        self._played = self._woke_at = 0
        self._shortfall = self._before = self._lead = 0.0
        self._base: Any = None
        self._note = ""  # why there is no bound
        self._distribution: list[float] = []
        self._safe: list[float] = []
        self._resize(game)
        if self._named:
            self._base = self._build(game.rounds)
            if not hasattr(self._base, "bound"):
                raise olframe.InputError(f"the guard's base must have a regret bound, and {base} has none")
        elif not self._may_sleep or self._side <= AWAKE_UP_TO:
            self._wake()

    def _resize(self, game: olframe.Game) -> None:
        self._game, self._promised = game, None
        ranks = game.kind == "gambling"
        self._side = game.n if ranks else game.n * (game.k - 1)
        # The allowance is √(rate·t), about the base's own bound, which has a logarithm in gambling.
        self._rate = 4 * self._side * ((0.5 + 2 / math.pi * math.log(game.n)) ** 2 if ranks else 1)

    def _margin(self, t: int) -> float:
        return 2 + 0.1 * math.sqrt(self._game.n * t)

    def _overdrawn(self, shortfall: Any, t: Any) -> Any:
        """Whether a shortfall passes the allowance for ``t`` rounds; for numbers or for arrays."""
        return shortfall * abs(shortfall) > self._rate * t

    def limit(self, items: olframe.Items, proposal: olframe.Floats | None) -> olframe.Floats:
        """The distribution to play: the proposal, or as far toward it from the base's as is safe."""
        if self._base is not None:
            try:
                proposal = self._toward(self._base.predict(items), proposal)
            except olframe.TooLarge as error:
                self._give_up(error)
        if proposal is None:
            proposal = uniform(self._game.shape)
        self._distribution = proposal.ravel().tolist()
        return proposal

    def _toward(self, safe: olframe.Floats, proposal: olframe.Floats | None) -> olframe.Floats:
        safe = np.asarray(safe, np.float64)
        self._safe = safe.ravel().tolist()
        if proposal is None:
            return safe.copy()
        slack = max(0.0, self._margin(self._played + 1) + self._lead)
        distance = sum(map(abs, map(sub, proposal.ravel().tolist(), self._safe)))
        if distance <= slack:
            return proposal
        return (1 - slack / distance) * safe + slack / distance * proposal

    def settle(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        """End the round that ``limit`` began."""
        paid = payoff.ravel().tolist()
        earned = sum(map(mul, self._distribution, paid))
        self._played += 1
        self._shortfall += max(paid) - earned
        if self._base is not None:
            self._lead += earned - sum(map(mul, self._safe, paid))
            try:
                self._base.update(items, payoff)
            except olframe.TooLarge as error:
                self._give_up(error)
        elif not self._note and self._overdrawn(self._shortfall, self._played):
            self._wake()

    def play_many(self, items: olframe.Ints, proposals: olframe.Floats, payoffs: olframe.Floats) -> None:
        """``limit`` and ``settle`` each row of a game with two outcomes; the rows asleep, all at once."""
        start = 0
        if self._base is None:
            missed = payoffs.max(axis=1) - (proposals * payoffs).sum(axis=1)
            shortfalls = np.cumsum(np.concatenate([[self._shortfall], missed]))
            waking = self._overdrawn(shortfalls[1:], self._played + np.arange(1, len(missed) + 1))
            start = int(waking.argmax()) if waking.any() and not self._note else len(missed)
            self._played, self._shortfall = self._played + start, float(shortfalls[start])
        for row, query in enumerate(map(tuple, items[start:].tolist()), start):
            self.limit(query, proposals[row])
            self.settle(query, payoffs[row])

    def grow(self, n: int) -> None:
        """A larger game has a larger allowance, so the base sleeps if it may; else it grows or restarts."""
        if n == self._game.n:
            return
        certificate = self.certificate()
        self._resize(self._game.replace(n=n, k=n if self._game.kind == "gambling" else self._game.k))
        if self._base is None:
            return
        carried = self._shortfall if certificate is None else certificate
        if self._may_sleep and not self._overdrawn(carried, self._played):
            self._shortfall, self._base = carried, None
        elif hasattr(self._base, "grow"):
            try:
                self._check_size()
                self._base.grow(n)
            except olframe.TooLarge as error:
                self._give_up(error)
        else:
            self._shortfall = carried
            self._wake()

    def _check_size(self) -> None:
        if self._may_sleep and self._side > LARGEST:
            raise olframe.TooLarge(
                f"its matrix would have {self._side:,} rows, and past {LARGEST:,} a round takes too long"
            )

    def _build(self, rounds: int | None) -> Any:
        self._check_size()
        return self._factory(self._game.replace(rounds=rounds), self._rng)

    def _rounds_left(self) -> int | None:
        return None if self._game.rounds is None else max(1, self._game.rounds - self._woke_at)

    def _wake(self) -> None:
        self._woke_at, self._before, self._lead = self._played, self._shortfall, 0.0
        try:
            self._base = self._build(self._rounds_left())
        except olframe.TooLarge as error:
            self._give_up(error)

    def _give_up(self, error: olframe.TooLarge) -> None:
        self._base = None
        self._note = (
            f"No regret bound: the guaranteed learner was needed in round {self._played + 1:,} "
            f"and does not fit ({error})."
        )

    def bound(self) -> float | None:
        if self._note:
            return None
        horizon = max(self._played, self._game.rounds or 0)
        if self._base is None:
            allowance = math.sqrt(self._rate * horizon)
            if self._game.rounds is None:
                return allowance
            # With no base to fall back on, any round to come may be the worst.
            return self._promise() or max(
                allowance, self._shortfall + _WIDEST_ROUND * (horizon - self._played)
            )
        inner = self._base.bound()
        if inner is None:
            return None
        promised = self._promise() if self._may_sleep and self._woke_at and self._game.rounds else 0.0
        return max(promised, self._before + float(inner) + self._margin(horizon))

    def _promise(self) -> float:
        """The bound over a known horizon T whenever the base wakes, or 0 if it cannot be built.

        Its bound for τ rounds is α√τ + β, and by Cauchy-Schwarz √(rate·t) + α√(T - t) ≤ √((rate + α²)T).
        """
        if self._promised is None:
            try:
                one, four = self._build(1).bound(), self._build(4).bound()
            except olframe.TooLarge:
                return 0.0
            self._promised = four - one, 2 * one - four
        alpha, beta = self._promised
        horizon = max(self._played, self._game.rounds or 0)
        return math.sqrt((self._rate + alpha**2) * horizon) + beta + _WIDEST_ROUND + self._margin(horizon)

    def certificate(self) -> float | None:
        if self._note:
            return None
        if self._base is None:
            return self._shortfall
        inner = self._base.certificate() if hasattr(self._base, "certificate") else None
        inner = self._base.bound() if inner is None else inner
        return None if inner is None else min(self._shortfall, self._before + float(inner) - self._lead)

    def details(self) -> dict[str, str | float | bool]:
        if self._note:
            return {"note": self._note}
        return {"guard": "asleep" if self._base is None else f"awake from round {self._woke_at + 1}"}

    def state(self) -> olframe.State:
        awake = self._base is not None
        if awake and not isinstance(self._base, olframe.Stateful):
            raise olframe.Unsupported(f"the guard's base, {self._factory}, cannot be saved")
        accounts = (self._played, self._woke_at, awake, self._shortfall, self._before, self._lead)
        return {
            **saved.columns(np.array([accounts], _ACCOUNTS)),
            "note": np.array(list(self._note.encode()), np.uint8),
            **saved.nest("base", self._base.state() if awake else {}),
        }

    def restored(self, state: olframe.State) -> Backstop:
        """A copy that goes on from ``state``."""
        new = copy.copy(self)
        accounts = saved.records(state, _ACCOUNTS, 1, 1)[0].item()
        new._played, new._woke_at, awake, new._shortfall, new._before, new._lead = accounts
        if not 0 <= new._woke_at <= new._played:
            raise saved.damaged("the guard's counts of rounds are out of order")
        note = saved.records(state, np.dtype([("note", np.uint8)]), 0, math.inf)
        new._note, new._base = note.tobytes().decode(errors="replace"), None
        if awake:
            new._base = new._build(new._rounds_left())
            new._base.restore(saved.part("base", state))
        return new
