"""How each name stands: its score, and whether it has played enough, and lately enough, to be ranked."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.data.order import arranged, starts
from olframe.predictor.drift import widened

if TYPE_CHECKING:
    from olframe.predictor.history import History

STATUSES = ("ranked", "provisional", "inactive")
RANKED, PROVISIONAL, INACTIVE = range(3)

_ENOUGH, _SHARE_OF_USUAL = 10, 0.25
_LONG_BREAK, _BREAKS_AWAY, _LEAST_DAYS, _FEWEST_BREAKS, _SAMPLE = 0.99, 2.0, 90.0, 20, 500_000
_SKILL_SHARE = 0.02  # so that records still order a field in which the model finds little to forecast
_QUESTIONS, _SMALLEST_PANEL, _RECENT = 200_000, 2, 1_000_000


class Standing:
    """The names that have results, as their numbers in ``items``, at a time no earlier than the last."""

    def __init__(self, history: History, time: float) -> None:
        self.history, self._time, counts = history, time, history.appearances()
        self.items = np.flatnonzero(counts)
        self.results = counts[self.items]

    @functools.cached_property
    def _appearances(self) -> tuple[Ints, Floats]:
        rows = self.history.rows()
        times = np.minimum(starts(rows), self.history.journal.span.last)
        return rows["item"], times.repeat(2) if rows.is_duels else times[rows.owners("member")]

    @functools.cached_property
    def last_played(self) -> Floats:
        """NaN where it is not known."""
        last = np.full(len(self.history.roster.names), -np.inf)
        if "time" in self.history.rows():
            np.maximum.at(last, *self._appearances)
        return np.where(np.isfinite(last), last, np.nan)[self.items]

    @functools.cached_property
    def statuses(self) -> Ints:
        """Both tests are measured against the others, so they fit a small file and any sport."""
        statuses = np.full(len(self.items), RANKED)
        if len(statuses):
            ordered = np.sort(self.results)
            usual = ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
            statuses[self.results < min(_ENOUGH, _SHARE_OF_USUAL * usual)] = PROVISIONAL
        if np.isfinite(self.last_played).any():
            statuses[self.history.journal.span.last - self.last_played > self._too_long()] = INACTIVE
        if RANKED not in statuses:
            statuses[statuses == PROVISIONAL] = RANKED
        return statuses

    def _too_long(self) -> float:
        """An absence well beyond nearly every break from which a name has come back."""
        items, times = self._appearances
        kept = (items % (1 + len(items) // _SAMPLE) == 0) & np.isfinite(times)
        order = np.lexsort((times := times[kept], items := items[kept]))
        breaks = np.diff(times[order])[np.diff(items[order]) == 0]
        if np.count_nonzero(breaks) < _FEWEST_BREAKS:
            return np.inf
        return max(
            _BREAKS_AWAY * np.quantile(breaks[breaks > 0], _LONG_BREAK), _LEAST_DAYS * self.history.calendar
        )

    def rated(self) -> tuple[Floats, Floats | None]:
        """The scores, and their standard deviations if the learner has any."""
        history, items = self.history, self.items
        if history.is_votes:
            fit = history.fit([name for name in history.journal.information if name.startswith("before/")])
            return fit.skills[items], fit.uncertainties()[items]
        rater: Any = history.timeline.rater()
        seats, doubts = history.timeline.seating[items], rater.uncertainties(self._time)
        scores, doubts = rater.scores(self._time)[seats], None if doubts is None else doubts[seats]
        if not (history.forecasts_matches and len(items)):
            return scores, doubts
        field, is_active = np.flatnonzero(self.statuses == RANKED), self.statuses != INACTIVE
        size = min(len(field), max(_SMALLEST_PANEL, _QUESTIONS // len(items)))
        panel = field[np.argsort(scores[field])][((np.arange(size) + 0.5) * len(field) / size).astype(int)]
        # A forecast for a name that is long gone would lie far outside all that the model has learned from.
        scores -= scores[panel].mean()
        leads = rater.leads(seats[is_active], seats[panel], self._time)
        scores[is_active] = leads + _SKILL_SHARE * (scores[is_active] - leads)
        return scores.round(12) + 0.0, self._with_drift(scores, doubts).round(12)

    def _with_drift(self, scores: Floats, doubts: Any) -> Floats:
        rows = self.history.rows()
        if not rows.is_duels or self.history.journal.is_set:
            return doubts
        played = (
            arranged(rows, self.history.roster.hashes)[0][-_RECENT:]
            if "time" in rows
            else slice(-_RECENT, None)
        )
        pairs = np.searchsorted(self.items, rows.pairs[played])
        return np.sqrt(widened(doubts**2, self.results, scores, pairs, rows.outcomes[played]))
