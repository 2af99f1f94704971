"""Replay a history, and add up how each forecaster did."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from olframe import defaults
from olframe.base.aliases import Floats, Ints
from olframe.data.contests import Contests, Mask
from olframe.data.order import starts
from olframe.players.build import resolve
from olframe.predictor.history import History
from olframe.predictor.raters import Answers, Mixture
from olframe.predictor.timeline import Timeline

OURS = "olframe"
_LEAST = 1e-15


class Score(NamedTuple):
    """Over results, the log loss of win, draw and loss, and the errors on those not drawn, a tie counting
    half. ``by_moment`` is the mean over moments of their mean log loss. An event is its pairs' mean."""

    log_loss: float
    error_rate: float | None
    by_moment: float


class Run(NamedTuple):
    """Whole moments. ``losses`` and ``misses`` have a row a result, and a column a forecaster."""

    positions: Ints
    rows: Contests
    ends: Mask
    answers: Answers
    losses: Floats
    misses: Floats


class Replay:
    """The scored runs of a history from a time on, and then its ``rivals`` and their ``slack``.

    The last forecaster is the model. A learner that has no rivals of its own gets the default learner's.
    """

    def __init__(self, history: History, start: float, without: Sequence[str] = ()) -> None:
        maker, opening = history.maker, history.hashed.opening if history.hashed else None
        self._own = self._mixed = Timeline(maker, history.journal, history.roster, opening)
        if not maker.is_mixed:
            usual = attrs.evolve(maker, blueprint=resolve("learner", defaults.PREDICTOR))
            self._mixed = Timeline(usual, history.journal, history.roster, None)
        self._start, self._without = start, without
        self._has_draws = history.journal.is_duels and not history.rows().outcomes.all()
        self.borrows_draws = False

    @property
    def mixture(self) -> Mixture:
        return self._mixed.rater()  # type: ignore[return-value]

    def __iter__(self) -> Iterator[Run]:
        own = None if self._own is self._mixed else self._own.forecasts(self._without)
        for positions, rows, continues, given in self._mixed.forecasts(self._without):
            answers: dict[str, Any] = dict(given)
            if own:
                self._stand_in(answers, next(own)[-1], rows)
            kept = np.flatnonzero(~(starts(rows) < self._start) & (answers["pairs"] > 0))
            if len(kept):
                wins = answers.pop("win")[np.isin(rows.owners("side"), kept)]
                answers = {name: column[kept] for name, column in answers.items()} | {"win": wins}
                moments: Ints = (np.cumsum(~continues) - ~continues)[kept]
                losses, misses = (answers[name] / answers["pairs"][:, None] for name in ("losses", "misses"))
                yield Run(
                    positions[kept],
                    rows.take(kept),
                    np.diff(moments, append=-1) != 0,
                    answers,
                    losses,
                    misses,
                )

    def _stand_in(self, answers: Answers, own: Answers, rows: Contests) -> None:
        """Put the learner's forecasts in the mixture's place."""
        answers["log_odds"], answers["draw"] = log_odds, draws = own["log_odds"], own["draw"]
        if self._has_draws and not draws.any():
            answers["draw"], self.borrows_draws = answers["usual_draw"], True
        answers["losses"][:, -1] = -np.log(np.maximum(np.choose(1 - rows.outcomes, chances(answers)), _LEAST))
        answers["misses"][:, -1] = (1 - np.sign(log_odds * rows.outcomes)) / 2


def chances(answers: Answers) -> Floats:
    """Those of a win, a draw and a loss."""
    wins, draws = (1 + np.tanh(answers["log_odds"] / 2)) / 2, answers["draw"]
    return np.stack([wins * (1 - draws), draws, (1 - wins) * (1 - draws)])


class Tally:
    """Each forecaster's :class:`Score` over the runs that are added."""

    def __init__(self) -> None:
        self.rows = self.decided = self.moments = 0
        self._sums: Any = 0.0

    def add(self, run: Run, among: Mask | None = None) -> None:
        kept = np.ones(len(run.rows), bool) if among is None else among
        decided = kept & ((run.rows.outcomes != 0) | (run.rows["sides"] > 2))
        moments: Ints = np.cumsum(run.ends) - run.ends
        sizes = np.bincount(moments, kept)
        shares = kept / np.maximum(sizes, 1)[moments]
        self._sums += np.array([kept @ run.losses, decided @ run.misses, shares @ run.losses])
        self.rows, self.decided = self.rows + int(kept.sum()), self.decided + int(decided.sum())
        self.moments += int(np.count_nonzero(sizes))

    def scores(self) -> list[Score]:
        return [
            Score(loss / self.rows, misses / self.decided if self.decided else None, by_moment / self.moments)
            for loss, misses, by_moment in self._sums.T.tolist()
        ]
