"""``olframe.Predictor``: any learner, behind names, results and probabilities."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import attrs
import numpy as np

from olframe import defaults
from olframe.errors import IllegalMove, InputError, OlframeError, Unsupported, unknown
from olframe.games.game import Game
from olframe.players.build import SpecLike, resolve
from olframe.players.spec import Spec
from olframe.predictor.bulk import Learned, teach_history
from olframe.predictor.growing import GrowingLearner, capacity_for
from olframe.predictor.journal import Journal
from olframe.predictor.results import PAYOFFS, days_of, result_of
from olframe.predictor.resuming import Overlap
from olframe.predictor.roster import Name, Roster
from olframe.predictor.saving import damaged, read_model, write_model
from olframe.protocols import Facts, Floats, Items, optional_method

GAMES = ("gambling", "max-cut")
_PAYOFF_ROWS = tuple(PAYOFFS)
_ROUNDING = 1e-9
_NO_FACTS: Facts = {}
_NO_SCORES = (math.nan, math.nan)


class Rating(NamedTuple):
    """One line of a ranking. ``uncertainty`` is the score's standard deviation, if the learner has one."""

    name: Name
    score: float
    uncertainty: float | None


class Predictor:
    """Predicts who wins ("gambling"), or who is on the same side ("max-cut"), for named items.

    Names may appear at any time; one not yet seen is an average newcomer. Being named first, as a home side
    is, has an advantage that is learned; ``neutral=True`` switches it off. ``time`` is a date or a number.
    Asking never changes the model.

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
        self._start(game, learner, directed, seed, Roster())

    def _start(self, game: str, learner: SpecLike, directed: bool, seed: int, roster: Roster) -> None:
        if game not in GAMES:
            raise unknown("game", str(game), GAMES)
        if game == "gambling" and not directed:
            raise InputError("only max-cut can be undirected; in gambling, mark results as neutral")
        n = capacity_for(len(roster.names))
        rules = Game.gambling(n) if game == "gambling" else Game.max_cut(n, directed=bool(directed))
        self.game, self.directed = game, bool(directed)
        self.conventions: dict[str, str] = {}
        """What earlier files settled, such as whether the day or the month comes first."""
        self._core = GrowingLearner(resolve("learner", learner), rules, seed)
        self._roster, self._journal = roster, Journal()
        self._has_facts = False  # whether the learner holds facts from a question

    @property
    def learner(self) -> Spec:
        return self._core.blueprint.spec

    @property
    def names(self) -> list[Name]:
        """The items learned about, as they first came."""
        return list(self._roster.names)

    @property
    def rows(self) -> int:
        """The number of results learned."""
        return len(self._journal.keys())

    def appearances(self) -> dict[Name, int]:
        """How many results each item was in."""
        names = self._roster.names
        return dict(zip(names, self._journal.counts(len(names)).tolist(), strict=True))

    def __contains__(self, name: object) -> bool:
        return self._roster.find(name) is not None

    def __repr__(self) -> str:
        return f"<Predictor {self.game}, {self.learner}: {self.rows:,} results, {len(self.names):,} names>"

    def _facts(self, neutral: bool, time: Any, asking: bool) -> Facts:
        """What the learner must be told, which includes withdrawing the facts of an earlier question."""
        given = bool(neutral) or time is not None
        if not (given or self._has_facts):
            return _NO_FACTS
        if neutral not in (True, False):
            raise InputError(f"neutral is True or False; got {neutral!r}")
        facts = {"neutral": bool(neutral), "time": days_of(time)}
        self._has_facts = given and asking
        return facts

    def learn(
        self,
        first: Name,
        second: Name,
        outcome: int | None = None,
        *,
        scores: tuple[float, float] | None = None,
        neutral: bool = False,
        time: Any = None,
    ) -> None:
        """Learn one result: +1 (first wins, or same side), -1 (the opposite), 0 (a draw), or the scores."""
        if scores is not None or type(outcome) is not int or not -1 <= outcome <= 1:
            outcome, scores = result_of(outcome, scores)
        items = self._items(first, second)
        plain = neutral is False and time is None and not self._has_facts
        before = _NO_FACTS if plain else self._facts(neutral, time, asking=False)
        i, j = items
        known = len(self._roster.names)
        if i >= known or j >= known:
            self._core.make_room(max(items) + 1)
            if i >= known:
                self._roster.enrol(first)
            if j >= known:
                self._roster.enrol(second)
        self._core.teach(
            items, _PAYOFF_ROWS[outcome].copy(), before, {"scores": scores} if scores else _NO_FACTS
        )
        one, other = scores or _NO_SCORES
        self._journal.add((i, j, outcome, one, other, before["time"] if before else math.nan))

    def learn_many(
        self,
        source: Any,
        *,
        items: Sequence[str | int] | None = None,
        outcome: str | int | None = None,
        scores: Sequence[str | int] | None = None,
        winner_first: bool = False,
        time: Any = None,
        neutral: str | int | bool | None = None,
        overlap: Overlap | None = "learn",
    ) -> Learned:
        """Learn a pandas or Polars frame, or a file, in time order. A column is a name or a position from 1.

        ``neutral=True``, or a date as ``time``, marks every row. ``overlap="skip"`` leaves out rows equal to
        ones already learned; ``None`` does too, but raises where they could be rematches or corrections.
        """
        from olframe.data.results_table import read_history

        if overlap not in ("skip", "learn", None):
            raise unknown("overlap", str(overlap), ("skip", "learn", "None"))
        if winner_first and self.game == "max-cut":
            raise InputError("max-cut has no winners, so winner_first (--winner-first) does not apply")
        one_ground, one_time = isinstance(neutral, bool | np.bool_), isinstance(time, date | np.datetime64)
        history = read_history(
            source,
            items=items,
            outcome=outcome,
            scores=scores,
            winner_first=winner_first,
            time=None if one_time else time,
            neutral=None if one_ground else neutral,
            conventions=self.conventions,
        )
        if one_ground and neutral:
            history = attrs.evolve(history, neutral=np.ones(len(history), dtype=bool))
        if one_time:
            history = attrs.evolve(history, times=np.full(len(history), days_of(time)))
        self._ask_at(False, None)
        learned = teach_history(
            history, self._core, self._roster, self._journal, winner_first=winner_first, overlap=overlap
        )
        self.conventions = history.conventions
        return learned

    def _items(self, first: Name, second: Name) -> Items:
        """The two items' numbers. Unknown names get the numbers that they would get if learned."""
        roster = self._roster
        try:
            items = roster.numbers[first], roster.numbers[second]
        except (KeyError, TypeError):
            items = roster.foresee(first, second)
        if items[0] == items[1]:
            raise InputError(f"a pair needs two different items; got {first!r} twice")
        return items

    def _ask_at(self, neutral: bool, time: Any) -> Any:
        """The learner, told the circumstances of a question."""
        facts = self._facts(neutral, time, asking=True)
        if facts and self._core.observe:
            self._core.observe(facts)
        return self._core.learner

    def probability(self, first: Name, second: Name, *, neutral: bool = False, time: Any = None) -> float:
        """The calibrated probability of +1, given no draw. A learner with no forecast gives its decision."""
        if neutral is not False or time is not None or self._has_facts:
            self._ask_at(neutral, time)
        chance = float(self._core.forecast(self._items(first, second))[0])
        if not -_ROUNDING <= chance <= 1 + _ROUNDING:
            raise IllegalMove(f"the learner {self.learner} gave {chance} as a probability")
        return chance

    def probabilities(
        self, first: Name, second: Name, *, neutral: bool = False, time: Any = None
    ) -> tuple[float, float, float]:
        """The probabilities of +1, a draw and -1."""
        win = self.probability(first, second, neutral=neutral, time=time)
        draw_probability = optional_method(self._core.learner, "draw_probability")
        draw = float(draw_probability(self._items(first, second))) if draw_probability else 0.0
        return win * (1 - draw), draw, (1 - win) * (1 - draw)

    def decision(self, first: Name, second: Name, *, neutral: bool = False, time: Any = None) -> Floats:
        """The distribution over (+1, -1) to act on. The regret guarantee is about this one."""
        return np.array(self._ask_at(neutral, time).predict(self._items(first, second)), dtype=np.float64)

    def bound(self) -> float | None:
        """The most regret that ``decision`` can have had on the results so far, or None if there is no bound.

        Regret is against the best fixed ranking or cut, and counts 2 for each extra wrong guess.
        """
        learner = self._core.learner
        return learner.bound() if optional_method(learner, "bound") and self._core.grows else None

    def _scores(self, neutral: bool, time: Any) -> Floats:
        learner = self._ask_at(neutral, time)
        if not optional_method(learner, "scores"):
            raise Unsupported(f"the learner {self.learner} keeps no score for each item")
        return np.asarray(learner.scores())[: len(self._roster.names)]

    def ranking(self, *, neutral: bool = False, time: Any = None) -> list[Rating]:
        """Every item, the highest score first. Uncertainties are those at ``time``, or at the last result."""
        scores, names, learner = self._scores(neutral, time), self._roster.names, self._core.learner
        doubts = (
            np.asarray(learner.uncertainties()).tolist()
            if optional_method(learner, "uncertainties")
            else [None] * len(names)
        )
        ratings = map(Rating, names, scores.tolist(), doubts)
        return sorted(ratings, key=lambda rating: -rating.score)

    def sides(self, *, neutral: bool = False, time: Any = None) -> dict[Name, int]:
        """Each item's side of the cut, +1 or -1. Which side has which sign means nothing."""
        if self.game != "max-cut":
            raise InputError("only a max-cut model has sides; in gambling, ask for ranking()")
        sides = np.where(self._scores(neutral, time) < 0, -1, 1)
        return dict(zip(self._roster.names, sides.tolist(), strict=True))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, atomically."""
        learner = self._ask_at(False, None)
        if not all(optional_method(learner, name) for name in ("state", "restore", "grow")):
            raise Unsupported(f"the learner {self.learner} cannot be saved: it needs state, restore and grow")
        header = {
            "game": self.game,
            "directed": self.directed,
            "learner": str(self.learner),
            "seed": self._core.seed,
            "random": self._core.rng.bit_generator.state,
            "conventions": self.conventions,
            "names": self._roster.names,
        }
        arrays = {f"learner/{name}": array for name, array in learner.state().items()}
        counts = self._journal.counts(len(self._roster.names))
        write_model(path, header, {"rows": self._journal.keys(), "appearances": counts, **arrays})

    @classmethod
    def load(cls, path: str | os.PathLike[str], learner: SpecLike | None = None) -> Predictor:
        """Read a model, which goes on exactly as the saved one would have.

        Give ``learner`` if it is a class that no plugin registers, or if its spec imports a function: a
        file alone never makes olframe import anything.
        """
        header, arrays = read_model(path)
        model = cls.__new__(cls)
        try:
            if learner is None and str(header["learner"]).count(":") > 1:
                raise InputError(f"its learner is {header['learner']}; give that as learner= to load it")
            if learner is not None and Spec(learner) != Spec(header["learner"]):
                raise InputError(f"its learner is {header['learner']}, not {Spec(learner)}")
            roster = Roster(header["names"])
            model._start(
                header["game"], learner or header["learner"], header["directed"], header["seed"], roster
            )
            model.conventions = dict(header["conventions"])
            model._core.rng.bit_generator.state = header["random"]
            model._journal = Journal(arrays.pop("rows"), arrays.pop("appearances").reshape(len(roster.names)))
            model._core.learner.restore({name.removeprefix("learner/"): arrays[name] for name in arrays})
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise (
                InputError(f"{path}: {error}") if isinstance(error, OlframeError) else damaged(path, error)
            ) from error
        return model
