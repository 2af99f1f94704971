"""The guard on regret: its rule, and the accounts that make its bound a theorem.

Awake, a guaranteed learner (the base) runs beside the proposer, and ``lead`` is the payoff earned less the
base's. A distribution at L1 distance d from the base's can lose at most d to it, so playing no further away
than margin(t) + lead keeps lead ≥ -margin(t) = -(2 + 0.1√(nt)).

Asleep, there is no base. Regret is at most the ``shortfall``, Σ(the round's best payoff - the payoff
earned), and the base is woken when that passes an allowance of order √(nt). Regret over two stretches of
rounds is at most the sum of the regrets over each, so

    regret ≤ (shortfall before waking) + (the base's regret) - lead
"""

import copy
import math
from typing import Any

import numpy as np

import olframe
from olframe_common import saved

AWAKE_UP_TO = 1024
"""The side of the default base's matrix up to which it runs from the first round."""

LARGEST = 8192
"""The side past which it is never run: a round takes time in proportion to the square."""

_BASES = {1: "per-query", 2: "logdet-omd"}  # by the number of items in a query
_WIDEST_ROUND = 2.0  # the most regret that one round can add
_ACCOUNTS = np.dtype(
    [
        ("n", np.int64),
        ("played", np.int64),
        ("woke_at", np.int64),
        ("awake", np.uint8),
        ("shortfall", np.float64),
        ("before", np.float64),
        ("lead", np.float64),
    ]
)


class RegretGuard:
    """Limits each proposal so that regret stays within ``bound()``. Only the default base ever sleeps."""

    def __init__(
        self, game: olframe.Game, rng: np.random.Generator, base: olframe.LearnerFactory | None = None
    ) -> None:
        self._rng, self._named = rng, base is not None
        self._factory = base or olframe.learner_factory(_BASES.get(game.r, "lifted"))
        self._may_sleep = base is None and game.r == 2
        self.played = self._woke_at = 0
        self._shortfall = self._before = self._lead = 0.0
        self.base: Any = None
        self._note = ""  # why there is no bound
        self._resize(game)
        if self._named:
            self.base = self._build(game.rounds)
            if not olframe.optional_method(self.base, "bound"):
                raise olframe.InputError(f"the guard's base must have a regret bound, and {base} has none")
        elif not self._may_sleep or self._side <= AWAKE_UP_TO:
            self.wake()

    def _resize(self, game: olframe.Game) -> None:
        self.game = game
        self._promised: tuple[float, float] | None = None
        ranks = game.kind == "gambling"
        self._side = game.n if ranks else game.n * (game.k - 1)
        # The allowance is √(rate·t), about the base's own bound, which has a logarithm in gambling.
        self._rate = 4.0 * self._side * ((0.5 + 2 / math.pi * math.log(game.n)) ** 2 if ranks else 1)

    def _sized(self, n: int) -> olframe.Game:
        return self.game.replace(n=n, k=n if self.game.kind == "gambling" else self.game.k)

    def _margin(self, t: int) -> float:
        return 2 + 0.1 * math.sqrt(self.game.n * t)

    def safe(self, items: olframe.Items) -> olframe.Floats | None:
        """The base's distribution, or None if it is asleep."""
        return self._call("predict", items, answers=True)

    def safe_many(self, items: olframe.Ints, payoffs: olframe.Floats) -> olframe.Floats | None:
        """``safe`` and ``teach`` for many rounds of the default base, which then need only ``settle``."""
        return self._call("play_rows", items, payoffs, answers=True)

    def teach(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        self._call("update", items, payoff, answers=False)

    def _call(self, method: str, *arguments: Any, answers: bool) -> olframe.Floats | None:
        if self.base is not None:
            try:
                answer = getattr(self.base, method)(*arguments)
                return np.asarray(answer, np.float64) if answers else None
            except olframe.TooLarge as error:
                self._give_up(error)
        return None

    def share(self, distance: float) -> float:
        """How much it is safe to make of a move of this L1 length away from the base's distribution."""
        slack = max(0.0, self._margin(self.played + 1) + self._lead)
        return 1.0 if distance <= slack else slack / distance

    def settle(self, missed: float, gained: float) -> None:
        """End a round that earned ``missed`` less than its best payoff, and ``gained`` more than the base."""
        self.played += 1
        self._shortfall += missed
        if self.base is not None:
            self._lead += gained
        elif self._shortfall > math.sqrt(self._rate * self.played) and not self._note:
            self.wake()

    def doze(self, missed: olframe.Floats) -> int:
        """``settle`` rounds for as long as the base sleeps, and return how many that is."""
        shortfalls = np.cumsum(np.concatenate([[self._shortfall], missed]))
        waking = shortfalls[1:] > np.sqrt(self._rate * (self.played + np.arange(1, len(missed) + 1)))
        wakes = waking.any() and not self._note
        count = int(waking.argmax()) + 1 if wakes else len(missed)
        self.played, self._shortfall = self.played + count, float(shortfalls[count])
        if wakes:
            self.wake()
        return count + (self.doze(missed[count:]) if wakes and self.base is None else 0)

    def grow(self, n: int) -> None:
        """A larger game has a larger allowance, so the base sleeps if it may; else it grows or restarts."""
        if n <= self.game.n:
            return
        certificate = self.certificate()
        self._resize(self._sized(n))
        if self.base is None:
            return
        carried = self._shortfall if certificate is None else certificate
        if self._may_sleep and carried <= math.sqrt(self._rate * self.played):
            self._shortfall, self.base = carried, None
        elif olframe.optional_method(self.base, "grow"):
            try:
                self._check_size()
                self.base.grow(n)
            except olframe.TooLarge as error:
                self._give_up(error)
        else:
            self._shortfall = carried
            self.wake()

    def _check_size(self) -> None:
        if self._may_sleep and self._side > LARGEST:
            raise olframe.TooLarge(
                f"its matrix would have {self._side:,} rows, and past {LARGEST:,} a round takes too long"
            )

    def _build(self, rounds: int | None) -> Any:
        self._check_size()
        return self._factory(self.game.replace(rounds=rounds), self._rng)

    def _rounds_left(self) -> int | None:
        return None if self.game.rounds is None else max(1, self.game.rounds - self._woke_at)

    def wake(self) -> None:
        """Start a fresh base. The shortfall stands for the regret so far."""
        self._woke_at, self._before, self._lead = self.played, self._shortfall, 0.0
        try:
            self.base = self._build(self._rounds_left())
        except olframe.TooLarge as error:
            self._give_up(error)

    def _give_up(self, error: olframe.TooLarge) -> None:
        self.base = None
        self._note = (
            f"No regret bound: the guaranteed learner was needed in round {self.played + 1:,} "
            f"and does not fit ({error})."
        )

    def bound(self) -> float | None:
        if self._note:
            return None
        horizon = max(self.played, self.game.rounds or 0)
        if self.base is None:
            allowance = math.sqrt(self._rate * horizon)
            if self.game.rounds is None:
                return allowance
            # With no base to fall back on, any round to come may be the worst.
            return self._promise() or max(
                allowance, self._shortfall + _WIDEST_ROUND * (horizon - self.played)
            )
        inner = self.base.bound()
        if inner is None:
            return None
        promised = self._promise() if self._may_sleep and self._woke_at and self.game.rounds else 0.0
        return max(promised, self._before + float(inner) + self._margin(horizon))

    def _promise(self) -> float:
        """The bound over a known horizon T whenever the base wakes, or 0 if it cannot be built.

        Its bound for τ rounds is α√τ + β, and by Cauchy-Schwarz √(rate·t) + α√(T - t) ≤ √((rate + α²)T).
        """
        if self._promised is None:
            try:
                self._build(self.game.rounds)  # it takes memory only as items come
                one, four = self._build(1).bound(), self._build(4).bound()
            except olframe.TooLarge:
                return 0.0
            self._promised = four - one, 2 * one - four
        alpha, beta = self._promised
        horizon = max(self.played, self.game.rounds or 0)
        return math.sqrt((self._rate + alpha**2) * horizon) + beta + _WIDEST_ROUND + self._margin(horizon)

    def certificate(self) -> float | None:
        if self._note:
            return None
        if self.base is None:
            return self._shortfall
        inner = self.base.certificate() if olframe.optional_method(self.base, "certificate") else None
        inner = self.base.bound() if inner is None else inner
        return None if inner is None else min(self._shortfall, self._before + float(inner) - self._lead)

    def details(self) -> dict[str, str | float | bool]:
        if self._note:
            return {"note": self._note}
        return {"guard": "asleep" if self.base is None else f"awake from round {self._woke_at + 1}"}

    def state(self) -> olframe.State:
        awake = self.base is not None
        if awake and not all(olframe.optional_method(self.base, name) for name in ("state", "restore")):
            raise olframe.Unsupported(f"the guard's base, {self._factory}, cannot be saved")
        accounts = (self.game.n, self.played, self._woke_at, awake, self._shortfall, self._before, self._lead)
        return {
            **saved.columns(np.array([accounts], _ACCOUNTS)),
            "note": np.array(list(self._note.encode()), np.uint8),
            **saved.nest("base", self.base.state() if awake else {}),
        }

    def restored(self, state: olframe.State) -> RegretGuard:
        """A copy that goes on from ``state``."""
        new = copy.copy(self)
        accounts = saved.records(state, _ACCOUNTS, 1, 1)[0].item()
        n, new.played, new._woke_at, awake, new._shortfall, new._before, new._lead = accounts
        if not (0 <= new._woke_at <= new.played and n >= self.game.r):
            raise saved.damaged("the guard's counts of items and rounds are impossible")
        new._resize(self._sized(n))
        note = saved.records(state, np.dtype([("note", np.uint8)]), 0, math.inf)
        new._note, new.base = note.tobytes().decode(errors="replace"), None
        if awake:
            new.base = new._build(new._rounds_left())
            new.base.restore(saved.part("base", state))
        return new
