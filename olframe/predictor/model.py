"""``olframe.Predictor``: any learner, behind names, results and probabilities."""

from __future__ import annotations

import copy
import math
import threading
import warnings
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from olframe import defaults
from olframe.base.aliases import Floats
from olframe.base.memory import require_memory
from olframe.data.words import quoted
from olframe.errors import InputError, OlframeError, one_of, unknown, whole
from olframe.games.game import Game
from olframe.players.build import SpecLike, resolve
from olframe.players.spec import Spec
from olframe.predictor import events, saving, version1
from olframe.predictor.archive import FilePath, damaged, read_model
from olframe.predictor.events import TEAM, has_team
from olframe.predictor.facts import NOTHING, facts_of
from olframe.predictor.grouping import GroupMaker, clusters
from olframe.predictor.history import History
from olframe.predictor.intake import Learned, learn_table
from olframe.predictor.journal import PLACES, Journal
from olframe.predictor.raters import Maker, PluginRater, Rater
from olframe.predictor.results import context_of, days_of, is_date, result_of
from olframe.predictor.resuming import Overlap
from olframe.predictor.roster import Name, Roster
from olframe.predictor.standing import Standing

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from olframe.data.columns import Reading
    from olframe.predictor.backtest import Backtest

GAMES = ("gambling", "max-cut", "clusters")
_MOST_DRAWN = 200
_PLAIN = False, math.nan

type Side = Name | Sequence[Name]
type Pieces = Mapping[str, Any] | None
type Odds = Sequence[float | None] | None


class Rating(NamedTuple):
    """One line of a ranking. ``uncertainty`` is the score's standard deviation, if the learner has one."""

    name: Name
    score: float
    uncertainty: float | None


class Predictor:
    """Predicts who wins ("gambling"), who is on the same side ("max-cut"), or what matches ("clusters").

    Names may appear at any time; one not yet seen is an average newcomer. Being named first, as a home side
    is, has an advantage that is learned; ``neutral=True`` switches it off. ``time`` is a date or a number,
    and results of one time have no order. Asking never changes a forecast. Threads may share a model.

    A side is a name, or a list of names. ``context`` holds text or numbers about a match, ``before`` and
    ``after`` hold a value for each side, known before it or only afterwards, and ``odds`` are someone else's
    forecast: for the first, perhaps a draw, and the second. Any of these may be missing anywhere.

    >>> model = Predictor("gambling")
    >>> for _ in range(5):
    ...     model.learn("Brazil", "Peru", scores=(2, 0), neutral=True)
    >>> model.ranking()[0].name, model.probability("Brazil", "Peru", neutral=True) > 0.5
    ('Brazil', True)
    """

    def __init__(
        self,
        game: str = "gambling",
        learner: SpecLike = defaults.PREDICTOR,
        *,
        directed: bool = True,
        seed: int = 0,
    ) -> None:
        self._hold(History(_maker(game, learner, directed, seed), Roster(), Journal()))
        self._history.timeline.rater()

    def _hold(self, history: History) -> None:
        self._history, self._lock = history, threading.RLock()
        self.game, self.directed = history.maker.game.kind, history.maker.game.directed
        self._decided: tuple[Any, Any, bool, float, dict[str, Any]] | None = None  # the last question decided

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _lock=threading.RLock())

    @property
    def learner(self) -> Spec:
        return self._history.maker.blueprint.spec

    @property
    def reading(self) -> Reading:
        """How the last table was read, and so how the next will be."""
        return self._history.reading

    @property
    def renamed(self) -> dict[str, Name]:
        """The present name for each former one."""
        with self._lock:
            roster = self._history.roster
            return {old: roster.names[number] for old, number in roster.renamed.items()}

    @property
    def names(self) -> list[Name]:
        """The items learned about, as they first came."""
        return list(self.appearances())

    @property
    def rows(self) -> int:
        """The number of results learned."""
        with self._lock:
            history = self._history
            return history.journal.count + (len(history.hashed.keys) if history.hashed else 0)

    def appearances(self) -> dict[Name, int]:
        """How many results each item was in."""
        with self._lock:
            counts = zip(self._history.roster.names, self._history.appearances().tolist(), strict=True)
            return {name: count for name, count in counts if count}

    def __contains__(self, name: object) -> bool:
        with self._lock:
            number = self._history.roster.find(name)
            return number is not None and bool(self._history.appearances()[number])

    def __repr__(self) -> str:
        return f"<Predictor {self.game}, {self.learner}: {self.rows:,} results, {len(self.names):,} names>"

    def learn(
        self,
        first: Side,
        second: Side,
        outcome: float | str | None = None,
        *,
        scores: tuple[float, float] | None = None,
        neutral: bool = False,
        time: Any = None,
        context: Pieces = None,
        before: Pieces = None,
        after: Pieces = None,
        odds: Odds = None,
    ) -> None:
        """Learn one result: +1 (first wins, or same side), -1 (the opposite), 0 (a draw), or the scores.

        In max-cut it may be a rating, such as +7. It joins the other results of its ``time``. With none, it
        comes after all that is known.
        """
        strength = 1.0
        if scores is not None or type(outcome) is not int or not -1 <= outcome <= 1:
            outcome, scores, strength = result_of(outcome, scores, self.game)
        neutral, days = _PLAIN if neutral is False and time is None else context_of(neutral, time)
        with self._lock:
            history = self._history
            is_bare = context is None and before is None and after is None and odds is None
            if is_bare and strength == 1 and not has_team(first, second):
                items = history.add_duel(first, second, neutral, days, outcome, scores)
                row = None
            else:
                row, names = events.entrants(history.roster, (first, second))
                row["place"], items = PLACES[outcome], row["item"]
                if scores:
                    row["score"] = scores
                if strength != 1 and self.directed:
                    row["strength"] = (strength,)
                if neutral:
                    row["neutral"] = (True,)
                history.add(row, names, days, (0, 1), context, before, after, odds)
            if time is not None and not history.calendar:
                history.calendar = is_date(time)
            if self._decided:
                self._answer_for_decision(items, outcome, scores, row)

    def learn_event(
        self,
        sides: Sequence[Side],
        places: Sequence[float] | None = None,
        *,
        scores: Sequence[float] | None = None,
        time: Any = None,
        context: Pieces = None,
        before: Pieces = None,
        after: Pieces = None,
        odds: Odds = None,
    ) -> None:
        """Learn a race, or any result of several sides: their places, which are equal in a tie, or scores.

        A lower place is better, and a higher score. The order in which the sides are listed means nothing.
        """
        days = days_of(time)
        with self._lock:
            history, self._decided = self._history, None
            row, names, order = self._event(sides)
            row |= events.finish(places, scores, order)
            history.add(row, names, days, order, context, before, after, odds)
            if time is not None and not history.calendar:
                history.calendar = is_date(time)

    def _event(self, sides: Sequence[Side]) -> tuple[events.Row, list[Name], list[int]]:
        """A row of these sides, its names, and the position in which each of its sides was listed."""
        if self.game != "gambling":
            self._history.check_teams()
        roster, sides = self._history.roster, events.listing("sides", sides)
        order = events.text_order(roster, sides)
        row, names = events.entrants(roster, [sides[at] for at in order])
        return row | {"sides": (len(sides),), "neutral": (True,), "unordered": (True,)}, names, order

    def _answer_for_decision(self, items: Sequence[int], outcome: int, scores: Any, row: Any) -> None:
        """If the last decision was about this result, the guard learns the round as it was decided."""
        history, decided, self._decided = self._history, self._decided, None
        if decided and history.guard.seen == history.journal.count - 1 and history.journal.is_duels:
            first, second, neutral, time, facts = decided
            (i, j), asked = items, history.roster.pair(first, second)
            after = next(facts_of({**row, "words": history.journal.words}, 1)).get("after") if row else None
            if asked == (j, i):
                outcome, scores = -outcome if self.game == "gambling" else outcome, scores and scores[::-1]
                after = after and {name: two[::-1] for name, two in after.items()}
            if asked in ((i, j), (j, i)):
                history.guard.learn(
                    *asked, neutral, time, outcome, scores, facts | {"after": after} if after else facts
                )

    def learn_many(self, source: Any, *, overlap: Overlap | None = "warn", **columns: Any) -> Learned:
        """Learn frames, files or a pattern, as one table. With no times it is a set, unless ``in_order``.

        ``items``, ``outcome`` or ``scores``, ``time`` and ``neutral`` are columns, by name or by position
        from 1; those not given are the last table's. ``neutral=True``, or a date as ``time``, marks every
        row. ``winner_first``, ``in_order``, ``no_time`` and ``far_dates`` are true or false.

        Teams are ``members="|"`` within a cell, or ``items=("a1+a2", "b1+b2")``. A table with a row for each
        entrant has ``event``, one column of ``items``, ``place`` or ``scores``, and perhaps ``team``. Side
        information is ``context=["surface"]``, ``before={"rank": ("rank1", "rank2")}``, ``after`` likewise,
        and ``odds=("first", "draw", "second")``; for entrants, each piece is one column.

        Rows equal to learned ones are learned again, with a warning unless ``overlap="learn"``. "skip" leaves
        them out, and "replace" also lets rows correct learned ones. None skips, and raises where in doubt.
        """
        if overlap is not None:
            one_of("overlap", overlap, Overlap)
        if columns.get("winner_first") and self.game != "gambling":
            raise InputError(f"{self.game} has no winners, so winner_first (--winner-first) does not apply")
        shared: dict[str, Any] = {}
        if isinstance(columns.get("neutral"), bool | np.bool_) and columns.pop("neutral"):
            shared["neutral"] = True
        if isinstance(columns.get("time"), date | np.datetime64):
            shared["time"] = days_of(columns.pop("time"))
        with self._lock:
            self._decided = None
            return learn_table(self._history, source, columns, shared, overlap)

    def history(self) -> pl.DataFrame:
        """The results learned, in the order given."""
        from olframe.predictor.frames import history_frame

        with self._lock:
            history = self._history
            if history.hashed and not history.journal.count:
                raise InputError(f"there is no row to list: {version1.ASK}")
            if history.hashed:
                warnings.warn(
                    f"{len(history.hashed.keys):,} results are not listed: {version1.ASK}", stacklevel=2
                )
            return history_frame(history.rows(), history.calendar)

    def forget(self, first: Side, second: Side, *, time: Any = None) -> int:
        """Forget the results between two sides at a time, or on a day, or else all. Returns how many.

        Either may have been named first, except in directed max-cut. With a time, an event in which both
        took part is forgotten whole.
        """
        days = days_of(time)
        with self._lock:
            history, self._decided = self._history, None
            rows = history.rows()
            one, other = (
                rows.sides_of([history.number(name) for name in (side if isinstance(side, TEAM) else [side])])
                for side in (first, second)
            )
            owners, found = rows.owners("side"), np.zeros(len(rows), bool)
            found[np.intersect1d(owners[one], owners[other])] = not np.array_equal(one, other)
            if self.game == "max-cut" and self.directed:
                found &= np.isin(rows.first_sides, one)
            if time is None:
                found &= rows["sides"] == 2
            else:
                is_day = is_date(time) and days % 1 == 0 and not isinstance(time, datetime)
                found &= (np.floor(rows["time"]) if is_day else rows["time"]) == days
            if not found.any():
                when, hint = (
                    "" if time is None else f" at {time}",
                    f"; {version1.ASK}" if history.hashed else "",
                )
                raise InputError(
                    f"the model holds no result of {quoted(first)} and {quoted(second)}{when}{hint}"
                )
            history.forget(np.flatnonzero(found))
            return int(found.sum())

    def rename(self, old: Name, new: Name) -> None:
        """Give an item another name, or merge it with the item of that name. Later calls may use either."""
        with self._lock:
            self._decided = None
            self._history.rename(old, new)

    def _duel(
        self, first: Side, second: Side, neutral: bool, time: Any, context: Any, before: Any, odds: Any
    ) -> tuple[Rater, int, int, bool, float] | None:
        """The quick way to ask about two names with no side information; None for any other question."""
        if not context is before is odds is None or has_team(first, second):
            return None
        neutral, days = _PLAIN if neutral is False and time is None else context_of(neutral, time)
        history = self._history
        i, j = history.roster.pair(first, second)
        rater = history.oracle() if history.journal.is_set else history.timeline.rater()
        a, b = history.timeline.seats(i, j)
        if history.journal.unordered or history.hashed:
            neutral = neutral or history.has_no_home
        return rater, a, b, neutral, days

    def _match(
        self, first: Side, second: Side, neutral: bool, time: Any, *told: Any
    ) -> tuple[Any, events.Row]:
        neutral, days = context_of(neutral, time)
        history = self._history
        row = events.entrants(history.roster, (first, second))[0]
        row["neutral"] = (neutral or history.has_no_home,)
        return history.question(row, days, (0, 1), *told), row

    def probability(
        self,
        first: Side,
        second: Side,
        *,
        neutral: bool = False,
        time: Any = None,
        context: Pieces = None,
        before: Pieces = None,
        odds: Odds = None,
    ) -> float:
        """The calibrated probability of +1, given no draw. A learner with no forecast gives its decision."""
        with self._lock:
            if duel := self._duel(first, second, neutral, time, context, before, odds):
                rater, a, b, neutral, days = duel
                return rater.chance(a, b, neutral, days)
            rater, row = self._match(first, second, neutral, time, context, before, odds)
            return rater.ask(row)[0]

    def probabilities(
        self,
        first: Side,
        second: Side,
        *,
        neutral: bool = False,
        time: Any = None,
        context: Pieces = None,
        before: Pieces = None,
        odds: Odds = None,
    ) -> tuple[float, float, float]:
        """The probabilities of +1, a draw and -1."""
        with self._lock:
            if duel := self._duel(first, second, neutral, time, context, before, odds):
                rater, a, b, neutral, days = duel
                win, draw = rater.chance(a, b, neutral, days), rater.draw_chance(a, b, neutral, days)
            else:
                rater, row = self._match(first, second, neutral, time, context, before, odds)
                win, draw = rater.ask(row)
        return win * (1 - draw), draw, (1 - win) * (1 - draw)

    def win_probabilities(
        self,
        sides: Sequence[Side],
        *,
        time: Any = None,
        context: Pieces = None,
        before: Pieces = None,
        odds: Odds = None,
    ) -> Floats:
        """Each side's chance of winning an event, given that one does."""
        with self._lock:
            row, _, order = self._event(sides)
            self._history.check_teams()
            rater = self._history.question(row, days_of(time), order, context, before, odds)
            chances = np.empty(len(order))
            chances[order] = rater.win_chances(row)
            return chances

    def head_to_head(
        self,
        sides: Sequence[Side],
        *,
        time: Any = None,
        context: Pieces = None,
        before: Pieces = None,
        odds: Odds = None,
    ) -> Floats:
        """At [i, j], the chance that side i finishes ahead of side j, given that they do not tie."""
        with self._lock:
            row, _, order = self._event(sides)
            self._history.check_teams()
            require_memory(16 * len(order) ** 2, f"the head-to-head chances of {len(order):,} sides")
            rater = self._history.question(row, days_of(time), order, context, before, odds)
            listed = np.argsort(order)
            return rater.head_to_head(row)[np.ix_(listed, listed)]

    def decision(
        self,
        first: Side,
        second: Side,
        *,
        neutral: bool = False,
        time: Any = None,
        context: Pieces = None,
        before: Pieces = None,
        odds: Odds = None,
    ) -> Floats:
        """The distribution over (+1, -1) to act on. The regret guarantee is about this one."""
        with self._lock:
            history, told = self._history, {}
            if duel := self._duel(first, second, neutral, time, context, before, odds):
                rater, a, b, neutral, days = duel
                row, guard = None, history.guarded()
            else:
                rater, row = self._match(first, second, neutral, time, context, before, odds)
                (a, b, *others), (neutral,), days = row["item"], row["neutral"], days_of(time)
                guard = None if others else history.guarded()
                first, second = (
                    next(iter(side)) if isinstance(side, TEAM) else side for side in (first, second)
                )
            lean = None
            if history.maker.is_mixed:
                chance = rater.ask(row)[0] if row else rater.chance(a, b, neutral, days)
                lean = (chance > 0.5) - (chance < 0.5)
            elif row:
                told = {name: fact for name, fact in next(facts_of(row, 1)).items() if name in NOTHING}
            if guard is not None:
                self._decided = first, second, neutral, days, told if lean is None else {"lean": lean}
                return guard.decision(*history.roster.pair(first, second), neutral, days, lean, told)
            if lean is not None:
                return np.array([1 + lean, 1 - lean]) / 2
            assert isinstance(rater, PluginRater)
            return rater.decision(a, b, neutral, days, None, told)

    def bound(self) -> float | None:
        """The most regret that ``decision`` can have had on the results so far, or None if there is no bound.

        It covers a decision asked just before each result is learned. Regret is against the best fixed
        ranking or cut, and counts 2 for each extra wrong guess.
        """
        with self._lock:
            guard = self._history.guarded()
            return guard.bound() if guard else None

    def at(self, time: Any) -> Predictor:
        """A copy of the model as it stood at a time, with the results of that time and none later."""
        with self._lock:
            past = copy.copy(self)
            past._hold(self._history.as_of(self._history.days_of(time)))
            return past

    def ranking(self, *, neutral: bool = False, time: Any = None) -> list[Rating]:
        """Every item, the highest score first, as they stood at ``time`` or else at the last result."""
        context_of(neutral, time)
        if self.game == "clusters":
            raise InputError("a model of clusters has no ranking; ask for clusters()")
        with self._lock:
            standing = Standing(*self._then(time))
            (scores, doubts), names = standing.rated(), standing.history.roster.names
            spreads = [None] * len(scores) if doubts is None else doubts.tolist()
            named = map(names.__getitem__, standing.items.tolist())
            ratings = map(Rating, named, scores.tolist(), spreads, strict=True)
            return sorted(ratings, key=lambda rating: (-rating.score, str(rating.name)))

    def _then(self, time: Any) -> tuple[History, float]:
        days = self._history.days_of(time)
        return self._history.as_of(days) if self._history.is_past(days) else self._history, days

    def leaderboard(self, time: Any = None) -> pl.DataFrame:
        """The ranked names, then the provisional and the inactive, as they stood at ``time`` or else now.

        Each has its score, the 95% interval of its rank among the ranked, and when it last played. Where
        ranked names fall into groups that never meet, a further column numbers the groups.
        """
        from olframe.predictor.leaderboard import leaderboard

        if self.game != "gambling":
            raise InputError(f"only a gambling model has a leaderboard, and this one is of {self.game}")
        with self._lock:
            return leaderboard(*self._then(time))

    def plot(
        self, names: Sequence[Name] | None = None, path: FilePath | None = None, top: int = 30
    ) -> Figure:
        """Draw these names' scores over time, or else the ``top`` of the leaderboard, with 95% intervals.

        A set has no order, so its names are drawn as on the leaderboard. ``path`` ends in .png, .pdf or .svg.
        """
        from olframe.predictor.leaderboard import courses
        from olframe.results.boards import plot_board, plot_courses

        if names is not None and (
            isinstance(names, str) or not isinstance(names, Collection) or not len(names)
        ):
            raise InputError(f"names must be a list of names, and a file goes in path=; got {names!r}")
        with self._lock:
            history, board = self._history, self.leaderboard()
            if not len(board):
                raise InputError("the model has no results")
            if (
                count := min(whole("top", top, 1), len(board)) if names is None else len(names)
            ) > _MOST_DRAWN:
                raise InputError(f"a figure shows at most {_MOST_DRAWN} names, not {count:,}")
            if names is None:
                return plot_board(board[:count], path)
            items = list(dict.fromkeys(map(history.number, names)))
            chosen = [str(history.roster.names[item]) for item in items]
            if history.journal.is_set:
                return plot_board(board.filter(board["name"].cast(str).is_in(chosen)), path)
            return plot_courses(courses(history, items), chosen, path)

    def sides(self, *, neutral: bool = False, time: Any = None) -> dict[Name, int]:
        """Each item's side of the cut, +1 or -1. Which side has which sign means nothing."""
        if self.game != "max-cut":
            raise InputError("only a max-cut model has sides; ask for ranking() or clusters()")
        with self._lock:
            sides = {
                name: -1 if score < 0 else 1 for name, score, _ in self.ranking(neutral=neutral, time=time)
            }
            return {name: sides[name] for name in self._history.roster.names if name in sides}

    def reputation(self) -> dict[Name, float]:
        """In directed max-cut, the chance that a typical member trusts each account."""
        from olframe.predictor.reputation import reputations

        if self.game != "max-cut" or not self.directed:
            raise InputError("only a directed max-cut model has reputations")
        with self._lock:
            if self._history.hashed:
                raise InputError(f"reputation takes every rating: {version1.ASK}")
            chances = dict(
                zip(self._history.roster.names, reputations(self._history.rows()).tolist(), strict=True)
            )
            return {name: chances[name] for name in self.names}

    def clusters(self) -> list[set[Name]]:
        """The groups of items that are the same, the largest first. Every item is in just one."""
        if self.game != "clusters":
            raise InputError(f'a model of {self.game} has no clusters; use Predictor("clusters")')
        with self._lock:
            return clusters(self._history)

    def backtest(self, start: Any = None) -> Backtest:
        """Score the model's forecasts, each made before its row's moment, from the time ``start`` on."""
        from olframe.predictor.backtest import backtest

        with self._lock:
            return backtest(self._history, self._history.days_of(start))

    def save(self, path: FilePath) -> None:
        """Write the model to one file, atomically."""
        with self._lock:
            saving.save(self._history, path)

    @classmethod
    def load(cls, path: FilePath, learner: SpecLike | None = None) -> Predictor:
        """Read a model. It goes on exactly as the saved one would have, unless the code has changed.

        Give ``learner`` if it is a class that no plugin registers, or if its spec imports a function: a
        file alone never makes olframe import anything.
        """
        header, arrays = read_model(path)
        if header.get("game") == "node-labels":
            raise InputError(f"{path} is a model of node-labels, which only `predict` and Labeler.load open")
        model = cls.__new__(cls)
        try:
            if learner is None and str(header["learner"]).count(":") > 1:
                raise InputError(f"its learner is {header['learner']}; give that as learner= to load it")
            if learner is not None and Spec(learner) != Spec(header["learner"]):
                raise InputError(f"its learner is {header['learner']}, not {Spec(learner)}")
            maker = _maker(header["game"], learner or header["learner"], header["directed"], header["seed"])
            model._hold(saving.restored(maker, header, arrays))
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            raise (
                InputError(f"{path}: {error}") if isinstance(error, OlframeError) else damaged(path, error)
            ) from error
        return model


def _maker(game: str, learner: SpecLike, directed: bool, seed: int) -> Maker:
    if game not in GAMES:
        raise unknown("game", str(game), GAMES)
    if game == "clusters":
        rules = Game.clusters(2, 2).replace(directed=False)
        return GroupMaker(resolve("learner", learner), rules, whole("seed", seed))
    if game == "gambling" and not directed:
        raise InputError("only max-cut can be undirected; in gambling, mark results as neutral")
    rules = Game.gambling(2) if game == "gambling" else Game.max_cut(2, directed=bool(directed))
    return Maker(resolve("learner", learner), rules, whole("seed", seed))
