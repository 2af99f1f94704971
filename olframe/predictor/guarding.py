"""The guard of a model: the part that makes decisions, and answers for their regret."""

import math
from typing import Any

import numpy as np

from olframe.base.aliases import Facts, Floats, Ints, State
from olframe.data.contests import Contests
from olframe.predictor.raters import SPARE, Maker, Opening, PluginRater
from olframe.predictor.timeline import rounds_of

_ROWS_AT_ONCE = 1 << 16


class Guard:
    """Sees each row once, as it arrived: a replay would answer for decisions that nobody received.

    Rows wait until a decision or a bound is asked for. Regret over two stretches of rounds is at most the sum
    of the regrets over each, so a guard that must start afresh carries over the bound that it had reached.
    """

    def __init__(self, maker: Maker, opening: Opening | None) -> None:
        self._maker, self._opening = maker, opening
        self.seen = 0
        """The journal's rows that it has learned."""
        self.carried, self.promised = 0.0, math.nan if opening else 0.0
        """The bounds of earlier guards and of this one; infinite if there is none, NaN until asked."""
        self._learner: PluginRater | None = None
        self._saved: State = {}
        self._is_built = False

    def learner(self) -> PluginRater | None:
        """None if the model's learner has no bound."""
        if not self._is_built:
            opening = None if self._saved else self._opening
            learner = self._maker.guard(opening.names if opening else 0, opening)
            if learner and self._saved:
                learner.restore(self._saved)
            self._learner, self._saved, self._is_built = learner, {}, True
        return self._learner

    def catch_up(self, rows: Contests, leans: Any) -> None:
        """Learn these rows, the next in the journal, whose forecasts leaned so."""
        self._promise()
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows.take(np.arange(start, min(start + _ROWS_AT_ONCE, len(rows))))
            if self._maker.is_mixed:  # they are all that it needs of the side information
                batch = batch.replace(**dict.fromkeys(batch.information))
            given = rounds_of(batch, self.seen, self._maker.seed)
            if self._maker.is_mixed:
                given["lean"] = leans[start : start + len(batch)]
            self._step(len(batch), "play", given, len(batch))

    def learn(self, *round: Any) -> None:
        """Learn the journal's next row, as it was decided."""
        self._step(1, "learn", *round)

    def _step(self, rows: int, method: str, *arguments: Any) -> None:
        try:
            getattr(self._learner, method)(*arguments)
            self.seen, self.promised = self.seen + rows, math.nan if rows == 1 else self._promise()
        except BaseException:  # it has seen only a part, which would void its bound
            self.start_afresh()
            raise

    def _promise(self) -> float:
        learner = self.learner()
        bound = learner.learner.bound() if learner else None
        self.promised = math.inf if bound is None else float(bound)
        return self.promised

    def bound(self) -> float | None:
        total = self.carried + self._promise()
        return total if math.isfinite(total) else None

    def start_afresh(self) -> None:
        self.carried += self._promise() if math.isnan(self.promised) else self.promised
        self.promised, self._opening, self._saved, self._learner, self._is_built = 0.0, None, {}, None, False

    def forget(self, rows: Ints) -> None:
        """These rows leave the journal. The decisions on them still count."""
        self.seen -= int(np.count_nonzero(rows < self.seen))

    def decision(self, i: int, j: int, neutral: bool, time: float, lean: int | None, told: Facts) -> Floats:
        learner: PluginRater = self._learner  # type: ignore[assignment]
        learner.make_room(max(i, j) + 1 - SPARE)
        return learner.decision(i, j, neutral, time, lean, told)

    def state(self) -> tuple[dict[str, Any], State]:
        """A record of JSON values, and arrays."""
        if math.isnan(self.promised):
            self._promise()
        record = {"seen": self.seen, "carried": str(self.carried), "promised": str(self.promised)}
        return record, self._learner.state() if self._learner else self._saved

    def restore(self, record: dict[str, Any], state: State) -> None:
        """Without a ``state``, as when the learner's code has changed, it starts afresh."""
        self.seen, self.carried, self.promised = (
            record["seen"],
            float(record["carried"]),
            float(record["promised"]),
        )
        if state:
            self._saved = state
        else:
            self.start_afresh()
