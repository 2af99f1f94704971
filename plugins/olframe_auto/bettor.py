"""How ``auto`` plays a game of two outcomes: the likelier one, as boldly as has paid, under the guard.

Being bold. While the base is awake, auto leans toward the likelier outcome by min(1, boldness), and boldness
follows gradient ascent on the payoff with steps of order 1/√t. A predictor that beats a coin stays fully
bold. Against a Nature that contradicts it, boldness falls before the guard's slack is spent. This is a
heuristic; the bound does not rest on it.

Paying for the guard only if it is used. Forecasts and scores do not depend on the guard, whose base takes
O(n²) a round. So once a large base is awake, rounds learned with no call of ``predict`` wait in a backlog.
They are settled, with the same result, when a prediction or a bound is next asked for.
"""

from __future__ import annotations

import copy
import math
from array import array
from typing import Any

import numpy as np
from numpy import empty, ndarray

import olframe
from olframe_auto import saved
from olframe_auto.backstop import Backstop
from olframe_auto.guarded import Guarded
from olframe_auto.moves import bad_payoff, payoffs_of
from olframe_auto.pairwise import Pairwise
from olframe_auto.proposers import Observer, Told

_BOLDEST = 1.5  # above 1, so that a run of bad luck changes nothing
_STEP = 0.25
_PROMPT_UP_TO = 64  # items: so few that a round of the base costs no more than a forecast
_ROWS_AT_ONCE = 1 << 16
_GROWTH = -1.0
_BACKLOG = np.dtype([("backlog", np.float64, (5,))])
"""A round is (first, second, its lean, the two payoffs). A call of ``grow`` is (n, _GROWTH, 0, 0, 0)."""


def _missed(chance: Any, one: Any, other: Any) -> Any:
    """The best payoff less that of playing the first outcome with this chance; for numbers or arrays."""
    gap = one - other
    return ((gap > 0) - chance) * gap


class Bettor(Guarded):
    """:class:`Guarded` for a proposer that only leans one way, with a distribution held as one number."""

    def __init__(self, proposer: Observer | Told, backstop: Backstop) -> None:
        super().__init__(proposer, backstop)
        self._boldness, self._backlog = _BOLDEST, array("d")
        self._lean, self._chance, self._safe = 0, 0.5, 0.5

    def parts(self) -> tuple[Pairwise, Bettor]:
        """The model, and a learner that guards the leans that it is told, for a caller that replays rows."""
        guard = Bettor(Told(), self._backstop)
        guard._n, guard._boldness, guard._backlog = self._n, self._boldness, self._backlog
        return self._proposer.rater, guard

    def predict(self, items: olframe.Items) -> olframe.Floats:
        query = self._proposer.checked(items)
        if self._backlog:
            self._accounts()
        self._asked, lean = query, self._proposer.lean(query)
        if self._backstop.base is None:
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
        except (TypeError, ValueError):
            legal = False
        if not legal:
            raise bad_payoff(payoff)
        i, j = query = (
            asked
            if (asked := self._asked) and type(items) is tuple and items == asked
            else self._proposer.checked(items)
        )
        lean, backstop = self._proposer.learn(i, j, (one - other) / 2), self._backstop
        if query != self._asked:
            self._asked = None
            if backstop.base is None and not self._backlog:
                backstop.settle(_missed((1 + lean) / 2, one, other), 0.0)
                return
            if self._defers():
                self._backlog.extend((i, j, lean, one, other))
                return
            self._decide(query, lean)
        if backstop.base is not None:
            backstop.teach(query, payoff)
        self._settle(one, other)

    def study(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        """``predict`` and ``update``, for a caller that has no use for the prediction."""
        self._asked = None
        self.update(items, payoff)

    def update_many(self, items: olframe.Ints, payoffs: olframe.Floats, facts: olframe.Facts) -> None:
        if not len(items):
            return
        items, payoffs, self._asked = np.asarray(items), payoffs_of(payoffs, (len(items), 2)), None
        for rows, leans in self._proposer.learn_many(items, np.subtract(*payoffs.T) / 2, facts):
            self._play_many(np.column_stack([items[rows], leans, payoffs[rows]]), may_defer=True)

    def _defers(self) -> bool:
        backstop = self._backstop
        return bool(self._backlog) or (backstop.base is not None and backstop.game.n > _PROMPT_UP_TO)

    def _decide(self, items: olframe.Items, lean: int) -> None:
        safe = None if self._backstop.base is None else self._backstop.safe(items)
        if safe is None:
            self._lean, self._chance = 0, (1 + lean) / 2
        else:
            self._lean_from(safe.item(0), lean)

    def _lean_from(self, safe: float, lean: float) -> None:
        chance = (1 + lean * min(1.0, self._boldness)) / 2
        share = self._backstop.share(2 * abs(chance - safe))
        self._lean, self._safe = int(lean), safe
        self._chance = chance if share == 1 else (1 - share) * safe + share * chance

    def _settle(self, one: float, other: float) -> None:
        backstop, chance, self._asked = self._backstop, self._chance, None
        if self._lean:
            step = self._lean * (one - other) / 2 * _STEP / math.sqrt(backstop.played + 25)
            self._boldness = min(_BOLDEST, max(0.0, self._boldness + step))
        backstop.settle(_missed(chance, one, other), (chance - self._safe) * (one - other))

    def _play_many(self, rounds: olframe.Floats, may_defer: bool) -> None:
        backstop = self._backstop
        if backstop.base is None and not (may_defer and self._backlog):
            rounds = rounds[backstop.doze(_missed((1 + rounds[:, 2]) / 2, *rounds[:, 3:].T)) :]
        if may_defer and self._defers():
            self._backlog.frombytes(rounds.tobytes())
        elif len(rounds):
            safes = backstop.safe_many(rounds[:, :2].astype(np.int64), rounds[:, 3:])
            if safes is None:
                self._play_many(rounds, may_defer)
                return
            for safe, lean, one, other in zip(safes[:, 0].tolist(), *rounds[:, 2:].T.tolist(), strict=True):
                self._lean_from(safe, lean)
                self._settle(one, other)

    def _accounts(self) -> Backstop:
        while self._backlog:
            rounds = np.array(self._backlog[: 5 * _ROWS_AT_ONCE]).reshape(-1, 5)
            count = int(np.append(rounds[:, 1] == _GROWTH, True).argmax())
            before = copy.copy(self._backstop)
            try:
                if count:
                    self._play_many(rounds[:count], may_defer=False)
                else:
                    self._backstop.grow(int(rounds[0, 0]))
            except KeyboardInterrupt:
                # The base has seen only some of these rounds, which would void its bound.
                self._backstop = before
                before.wake()
                raise
            del self._backlog[: 5 * max(count, 1)]
        return self._backstop

    def _grow_backstop(self, n: int) -> None:
        if self._backlog:
            self._backlog.extend((n, _GROWTH, 0, 0, 0))
        else:
            self._backstop.grow(n)

    def _state(self) -> olframe.State:
        own = {"boldness": np.array([self._boldness]), "backlog": np.array(self._backlog).reshape(-1, 5)}
        return {**super()._state(), **own}

    def _restore(self, state: olframe.State) -> None:
        boldness = saved.records(state, np.dtype([("boldness", np.float64)]), 1, 1)["boldness"].item()
        backlog = saved.records(state, _BACKLOG, 0, math.inf)["backlog"]
        items, rest = backlog[:, :2], backlog[:, 2:]
        if not (0 <= boldness <= _BOLDEST and (items <= self._n).all() and (np.abs(rest) <= 1).all()):
            raise saved.damaged("its boldness or its backlog is out of range")
        super()._restore(state)
        self._boldness, self._backlog = boldness, array("d", backlog.tobytes())
