"""All that a model knows, and how a row or a correction changes it."""

from __future__ import annotations

import difflib
import math
import warnings
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from olframe import defaults
from olframe.base.aliases import Ints
from olframe.data.columns import Reading
from olframe.data.contests import Contests
from olframe.data.order import starts
from olframe.data.values import Words
from olframe.data.words import listed, quoted
from olframe.errors import InputError, Unsupported
from olframe.predictor import events, version1
from olframe.predictor.fitted import Fitted
from olframe.predictor.guarding import Guard
from olframe.predictor.journal import Journal
from olframe.predictor.raters import Maker
from olframe.predictor.results import days_of, is_date
from olframe.predictor.roster import Name, Roster
from olframe.predictor.stamp import code_stamp
from olframe.predictor.timeline import Timeline

if TYPE_CHECKING:
    from olframe.predictor.votes import Fit


class History:
    """The rows, their names and how they were read; the timeline and the guard follow from them.

    A correction builds its new parts first and then puts them in place, so one that fails changes nothing.
    """

    roster: Roster
    journal: Journal
    hashed: version1.Hashed | None
    timeline: Timeline
    _made: tuple[int, dict[Any, Any]]  # what has been worked out from so many rows

    def __init__(
        self, maker: Maker, roster: Roster, journal: Journal, hashed: version1.Hashed | None = None
    ) -> None:
        self.maker, self.stamp = maker, code_stamp(maker.blueprint)
        self.reading, self.calendar = Reading(), False
        self.guard = Guard(maker, hashed.opening if hashed else None)
        self.become(roster, journal, hashed)

    def become(self, roster: Roster, journal: Journal, hashed: version1.Hashed | None) -> None:
        timeline = Timeline(self.maker, journal, roster, hashed.opening if hashed else None)
        vars(self).update(roster=roster, journal=journal, hashed=hashed, timeline=timeline, _made=(0, {}))

    def rows(self) -> Contests:
        return self.journal.rows(self.roster.names)

    def appearances(self) -> Ints:
        counts = self.journal.appearances(len(self.roster.names))
        if self.hashed is None:
            return counts
        return counts + np.pad(self.hashed.appearances, (0, len(counts) - len(self.hashed.appearances)))

    @property
    def has_no_home(self) -> bool:
        """Whether most rows list their sides by result, so that being named first can be no advantage."""
        journal = self.journal
        return 2 * journal.unordered > journal.count or (
            self.hashed is not None and self.reading.is_by_result
        )

    @property
    def forecasts_matches(self) -> bool:
        return self.maker.game.kind == "gambling" and self.maker.is_mixed

    @property
    def is_votes(self) -> bool:
        """Whether the rows are a set of duels with no scores, whose skills come from one fit of them all."""
        journal = self.journal
        is_plain = journal.is_set and journal.count > 0 and journal.is_duels and not journal.has_scores
        return is_plain and self.hashed is None and self.forecasts_matches

    def _kept(self, key: Any, make: Callable[[], Any]) -> Any:
        if self._made[0] != self.journal.count:
            self._made = self.journal.count, {}
        if key not in self._made[1]:
            self._made[1][key] = make()
        return self._made[1][key]

    def fit(self, held_equal: Sequence[str] = ()) -> Fit:
        from olframe.predictor.votes import Fit

        return self._kept(tuple(held_equal), lambda: Fit(self.rows(), held_equal))

    def oracle(self) -> Any:
        """The rater to ask about coming results."""
        rater: Any = self.timeline.rater()
        if not (self.journal.is_set and self.is_votes):
            return rater
        return self._kept(rater, lambda: Fitted(rater, self.fit(), self.timeline.seated()))

    def days_of(self, time: Any) -> float:
        """A time to look back from or to. Dates count in days, and so do not compare with years."""
        days = days_of(time)
        if self.calendar and 1000 <= days < 3000 and not is_date(time):
            raise InputError(f"the model's times are dates, so give a whole date, such as {days:.0f}-01-01")
        last = self.journal.span.last
        if not self.calendar and -math.inf < last < 3000 <= days and is_date(time):
            raise InputError(f"the model's times are numbers, such as {last:g}, so give a number, not a date")
        return days

    def number(self, name: Any) -> int:
        """The number of a name that has results."""
        from olframe.data.names import closest_names

        number, counts = self.roster.meant(name), self.appearances()
        if number is None or not counts[number]:
            known = [str(self.roster.names[at]) for at in np.flatnonzero(counts)]
            near = closest_names([str(name)], known).get(str(name))
            raise InputError(f"the model knows no {quoted(name)}" + (f" (closest: {near!r})" if near else ""))
        return number

    def add_duel(
        self, first: Any, second: Any, neutral: bool, time: float, outcome: int, scores: Any
    ) -> tuple[int, int]:
        """As :meth:`add`, more quickly, for two names with no side information. Returns their numbers."""
        roster, journal = self.roster, self.journal
        i, j = items = roster.pair(first, second)
        known, count = len(roster.names), journal.count
        if i >= known:
            roster.enrol(first)
        if j >= known:
            roster.enrol(second)
        try:
            journal.add(i, j, outcome, scores, neutral, time)
            self.timeline.follow(items, time, (neutral, outcome, scores))
        except BaseException:
            self.take_back(count)
            raise
        return items

    def add(self, row: events.Row, names: list[Name], time: float, order: Sequence[int], *told: Any) -> None:
        """Learn a row of these names. What is ``told`` of its sides is taken in this ``order``."""
        journal, items, known = self.journal, row["item"], len(self.roster.names)
        if len(items) > 2:
            self.check_teams()
        row |= (pieces := events.information(order, journal.words, *told))
        self.check_information(pieces)
        count = journal.count
        if max(items) >= known:
            for item, name in zip(items, names, strict=True):
                if item >= known:
                    self.roster.enrol(name)
        try:
            journal.append(row, time)
            self.timeline.follow(items, time, None, self._timed(row, time, journal.words))
        except BaseException:
            self.take_back(count)
            raise

    def question(
        self, row: events.Row, time: float, order: Sequence[int], context: Any, before: Any, odds: Any
    ) -> Any:
        """Complete a row that is not yet played, and return the rater to ask."""
        if len(row["item"]) > 2:
            self.check_teams()
        words: Words = {}
        row |= (told := events.information(order, words, context, before, None, odds))
        if told:
            self.check_information(told)
            self._doubt(told)
        rater = self.oracle()
        self._timed(row, time, words)["item"] = self.timeline.seats_of(row["item"])
        return rater

    @staticmethod
    def _timed(row: events.Row, time: float, words: Words) -> events.Row:
        row["words"] = words
        if time == time:
            row["time"] = (time,)
        return row

    def _doubt(self, told: Iterable[str]) -> None:
        """Warn of a piece of side information that was never learned, though one of nearly its name was."""
        known = self.journal.information
        for name in told:
            if "/" in name and name not in known:
                pieces = {other.partition("/")[2]: other for other in known if other not in told}
                for near in difflib.get_close_matches(name.partition("/")[2], pieces, 1, 0.8):
                    asked, learned = ("{}[{!r}]".format(*each.split("/", 1)) for each in (name, pieces[near]))
                    warnings.warn(
                        f"{asked} is unknown and is not used; the model knows {learned}", stacklevel=5
                    )

    def check_teams(self) -> None:
        """Raise unless this model can learn teams and events."""
        if self.maker.game.kind != "gambling":
            raise InputError(
                "teams and events are for the game gambling; "
                f"in {self.maker.game.kind} a result is of two items"
            )
        if not self.maker.is_mixed:
            raise Unsupported(
                f"the learner {self.maker.blueprint.spec} takes two items at a time; "
                f"teams and events need {defaults.PREDICTOR}"
            )

    def check_information(self, pieces: Collection[str]) -> None:
        if pieces and self.maker.game.kind == "clusters":
            raise InputError(f"clusters takes no side information; got {listed(list(pieces))}")

    def extend(self, rows: Contests) -> None:
        """Learn rows whose moments are settled. Votes are played only when a question needs that."""
        count = self.journal.count
        try:
            self.journal.extend(rows)
            if not self.is_votes:
                self.timeline.catch_up(may_replay=not count)
        except BaseException:
            self.take_back(count)
            raise

    def take_back(self, count: int) -> None:
        """Go back to this many rows, after a call that failed."""
        self.journal.cut(count)
        self.become(self.roster, self.journal, self.hashed)

    def guarded(self) -> Guard | None:
        """The guard, having seen every row; None if the learner has no bound, or some rows are no duels."""
        guard = self.guard
        if not self.journal.is_duels or guard.learner() is None:
            return None
        if guard.seen < self.journal.count:
            self.timeline.rater()
            guard.catch_up(self.journal.rows(start=guard.seen), self.timeline.leans[guard.seen :])
        return guard

    def forget(self, rows: Ints) -> None:
        kept = self.rows().take(np.delete(np.arange(self.journal.count), rows))
        self.become(self.roster, Journal(kept), self.hashed)
        self.guard.forget(rows)

    def rename(self, old: Name, new: Name) -> None:
        number, other, rows = self.number(old), self.roster.find(new), self.rows()
        kept, gone = (number, number) if other is None else (min(number, other), max(number, other))
        if kept != gone:
            if self.hashed and gone < self.hashed.opening.names:
                raise InputError(f"cannot merge {quoted(old)} with {quoted(new)}: {version1.ASK}")
            merged = rows.replace(item=np.where(rows["item"] == gone, kept, rows["item"]))
            if (met := merged.repeats()).any():
                raise InputError(
                    "cannot merge two names that have met: "
                    f"{rows.describe(int(met.argmax()), self.calendar)}; forget their results first"
                )
            rows = merged
        roster = self.roster.renaming(number, new, kept)
        journal = Journal(attrs.evolve(rows, names=roster.names).in_text_order())
        if kept != gone:
            self.guard.start_afresh()
        self.become(roster, journal, self.hashed)

    def is_past(self, time: float) -> bool:
        return time < max(self.journal.span.last, self.hashed.latest if self.hashed else -math.inf)

    def as_of(self, time: float) -> History:
        """A history of the rows up to this time."""
        if self.hashed and time < self.hashed.latest:
            raise InputError(f"cannot go back to that time: {version1.ASK}")
        rows = self.rows()
        kept = np.flatnonzero(~(starts(rows) > time)) if self.is_past(time) else np.arange(len(rows))
        return self.holding(rows.take(kept))

    def holding(self, rows: Contests) -> History:
        """A history of these rows alone."""
        past = History(self.maker, Roster(self.roster.names, self.roster.renamed), Journal(rows), self.hashed)
        past.reading, past.calendar, past.stamp = self.reading, self.calendar, self.stamp
        return past
