"""How to play a game of two outcomes: the likelier one, as boldly as has paid, under the guard.

Being bold. While the base is awake, it leans toward the likelier outcome by min(1, boldness), and boldness
follows gradient ascent on the payoff with steps of order 1/√t. A predictor that beats a coin stays fully
bold. Against a Nature that contradicts it, boldness falls before the guard's slack is spent. This is a
heuristic; the bound does not rest on it.

Paying for the guard only if it is used. Forecasts and scores do not depend on the guard, whose base takes
O(n²) a round. So once a large base is awake, rounds learned with no call of ``predict`` wait in a backlog.
They are settled, with the same result, when a prediction or a bound is next asked for.
"""

import copy
import math
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import empty, ndarray
from numpy.typing import NDArray

import olframe
from olframe_common import saved
from olframe_common.moves import bad_payoff, payoffs_of
from olframe_common.records import record
from olframe_guard.guarded import Guarded
from olframe_guard.regret import RegretGuard

_BOLDEST = 1.5  # above 1, so that a run of bad luck changes nothing
_STEP = 0.25
_PROMPT_UP_TO = 64  # items: so few that a round of the base costs no more than a forecast
_ROWS_AT_ONCE = 1 << 16
_GROWTH = -1.0
_ROUND = record(items=("f8", 2), lean="f8", payoffs=("f8", 2))
"""A call of ``grow`` is a round whose items are n and ``_GROWTH``."""
_NUMBERS = _ROUND.itemsize // 8
_BACKLOG = record(backlog=("f8", _NUMBERS))


def _rounds(numbers: Any) -> NDArray[Any]:
    return np.ascontiguousarray(numbers, np.float64).reshape(-1).view(_ROUND)


def _missed(chance: Any, one: Any, other: Any) -> Any:
    """The best payoff less that of playing the first outcome with this chance; for numbers or arrays."""
    gap = one - other
    return ((gap > 0) - chance) * gap


class Told:
    """Leans as the fact ``lean`` says, for a caller that keeps the model itself."""

    def __init__(self) -> None:
        self._lean = 0

    def observe(self, facts: olframe.Facts) -> None:
        self._lean = facts.get("lean", self._lean)

    def checked(self, items: olframe.Items) -> olframe.Items:
        return items

    def lean(self, items: olframe.Items) -> int:
        return self._lean

    def learn(self, i: int, j: int, sign: float) -> int:
        return self._lean

    def learn_many(
        self, items: olframe.Ints, signs: olframe.Floats, facts: olframe.Facts
    ) -> Iterator[tuple[slice, olframe.Floats]]:
        yield slice(None), facts["lean"]

    def grow(self, n: int) -> None:
        """It holds nothing for an item."""

    def state(self) -> olframe.State:
        return {}

    def restore(self, state: olframe.State) -> None:
        """It has learned nothing."""


class GuardedLean(Guarded):
    """:class:`Guarded` for a proposer that only leans one way, with a distribution held as one number.

    The proposer has the methods of :class:`Told`, and may have a ``rater``.
    """

    def __init__(self, proposer: Any, guard: RegretGuard) -> None:
        super().__init__(proposer, guard)
        self._boldness, self._backlog = _BOLDEST, array("d")
        self._lean, self._chance, self._safe = 0, 0.5, 0.5

    def parts(self) -> tuple[Any, GuardedLean]:
        """The model, and a learner that guards the leans that it is told, for a caller that replays rows."""
        guard = GuardedLean(Told(), self._guard)
        guard._n, guard._boldness, guard._backlog = self._n, self._boldness, self._backlog
        return self.inner.rater, guard

    def predict(self, items: olframe.Items) -> olframe.Floats:
        query = self.inner.checked(items)
        if self._backlog:
            self._accounts()
        self._asked, lean = query, self.inner.lean(query)
        if self._guard.base is None:
            self._lean, self._chance = 0, (1 + lean) / 2
        else:
            self._decide(query, lean)
        played = empty(2)
        played[0], played[1] = self._chance, 1 - self._chance
        return played

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        try:
            one, other = payoff.tolist() if type(payoff) is ndarray else map(float, payoff)
            legal = -1.0 <= one <= 1.0 and -1.0 <= other <= 1.0
        except TypeError, ValueError:
            legal = False
        if not legal:
            raise bad_payoff(payoff)
        i, j = query = (
            asked
            if (asked := self._asked) and type(items) is tuple and items == asked
            else self.inner.checked(items)
        )
        lean, guard = self.inner.learn(i, j, (one - other) / 2), self._guard
        if query != self._asked:
            self._asked = None
            if guard.base is None and not self._backlog:
                guard.settle(_missed((1 + lean) / 2, one, other), 0.0)
                return
            if self._defers():
                self._backlog.extend((i, j, lean, one, other))
                return
            self._decide(query, lean)
        if guard.base is not None:
            guard.teach(query, payoff)
        self._settle(one, other)

    def study(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        """``predict`` and ``update``, for a caller that has no use for the prediction."""
        self._asked = None
        self.update(items, payoff)

    def update_many(self, items: olframe.Ints, payoffs: olframe.Floats, facts: olframe.Facts) -> None:
        if not len(items):
            return
        items, payoffs, self._asked = np.asarray(items), payoffs_of(payoffs, (len(items), 2)), None
        for rows, leans in self.inner.learn_many(items, np.subtract(*payoffs.T) / 2, facts):
            self._play_many(_rounds(np.column_stack([items[rows], leans, payoffs[rows]])), may_defer=True)

    def _defers(self) -> bool:
        guard = self._guard
        return bool(self._backlog) or (guard.base is not None and guard.game.n > _PROMPT_UP_TO)

    def _decide(self, items: olframe.Items, lean: int) -> None:
        safe = None if self._guard.base is None else self._guard.safe(items)
        if safe is None:
            self._lean, self._chance = 0, (1 + lean) / 2
        else:
            self._lean_from(safe.item(0), lean)

    def _lean_from(self, safe: float, lean: float) -> None:
        chance = (1 + lean * min(1.0, self._boldness)) / 2
        share = self._guard.share(2 * abs(chance - safe))
        self._lean, self._safe = int(lean), safe
        self._chance = chance if share == 1 else (1 - share) * safe + share * chance

    def _settle(self, one: float, other: float) -> None:
        guard, chance, self._asked = self._guard, self._chance, None
        if self._lean:
            step = self._lean * (one - other) / 2 * _STEP / math.sqrt(guard.played + 25)
            self._boldness = min(_BOLDEST, max(0.0, self._boldness + step))
        guard.settle(_missed(chance, one, other), (chance - self._safe) * (one - other))

    def _play_many(self, rounds: NDArray[Any], may_defer: bool) -> None:
        guard = self._guard
        if guard.base is None and not (may_defer and self._backlog):
            rounds = rounds[guard.doze(_missed((1 + rounds["lean"]) / 2, *rounds["payoffs"].T)) :]
        if may_defer and self._defers():
            self._backlog.frombytes(rounds.tobytes())
        elif len(rounds):
            safes = guard.safe_many(rounds["items"].astype(np.int64), rounds["payoffs"])
            if safes is None:
                self._play_many(rounds, may_defer)
                return
            leans, payoffs = rounds["lean"].tolist(), rounds["payoffs"].tolist()
            for safe, lean, (one, other) in zip(safes[:, 0].tolist(), leans, payoffs, strict=True):
                self._lean_from(safe, lean)
                self._settle(one, other)

    def _accounts(self) -> RegretGuard:
        while self._backlog:
            rounds = _rounds(self._backlog[: _NUMBERS * _ROWS_AT_ONCE])
            count = int(np.append(rounds["items"][:, 1] == _GROWTH, True).argmax())
            before = copy.copy(self._guard)
            try:
                if count:
                    self._play_many(rounds[:count], may_defer=False)
                else:
                    self._guard.grow(int(rounds["items"][0, 0]))
            except KeyboardInterrupt:
                # The base has seen only some of these rounds, which would void its bound.
                self._guard = before
                before.wake()
                raise
            del self._backlog[: _NUMBERS * max(count, 1)]
        return self._guard

    def _grow_guard(self, n: int) -> None:
        if self._backlog:
            self._backlog.extend((n, _GROWTH, 0, 0, 0))
        else:
            self._guard.grow(n)

    def _state(self) -> olframe.State:
        own = {
            "boldness": np.array([self._boldness]),
            "backlog": np.array(self._backlog).reshape(-1, _NUMBERS),
        }
        return {**super()._state(), **own}

    def _restore(self, state: olframe.State) -> None:
        boldness = saved.records(state, np.dtype([("boldness", np.float64)]), 1, 1)["boldness"].item()
        backlog = saved.records(state, _BACKLOG, 0, math.inf)["backlog"]
        rounds = _rounds(backlog)
        items, rest = rounds["items"], np.column_stack([rounds["lean"], rounds["payoffs"]])
        if not (0 <= boldness <= _BOLDEST and (items <= self._n).all() and (np.abs(rest) <= 1).all()):
            raise saved.damaged("its boldness or its backlog is out of range")
        super()._restore(state)
        self._boldness, self._backlog = boldness, array("d", backlog.tobytes())
