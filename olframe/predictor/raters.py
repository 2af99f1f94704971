"""What a model asks of a learner. Here the context of a round travels with it, as arguments."""

import copy
import functools
import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import attrs
import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Facts, Floats, Ints, State
from olframe.data.contests import is_information
from olframe.errors import IllegalMove, Unsupported
from olframe.games.game import Game
from olframe.players.build import Blueprint
from olframe.players.protocols import optional_method, teach
from olframe.predictor.facts import AFTERWARDS, NOTHING, columns_of, facts_of

SPARE = 2
"""Items kept unplayed, to stand for names that are asked about but unknown."""

_FIRST_CAPACITY = 16
_ROUNDING = 1e-9
_NO_FACTS: Facts = {}
_ANSWERS = np.array([1.0, -1.0])


Rows = Mapping[str, Any]
"""Columns of :class:`Contests`, as arrays or lists, with seats for ``item``; its ``words``; and for each
round whether it is ``timeless``, whether its moment ``continues``, and whether to ``swap`` its sides."""
Answers = dict[str, NDArray[Any]]


def capacity_for(names: int) -> int:
    return max(_FIRST_CAPACITY, 1 << (names + SPARE - 1).bit_length())


class Rater(Protocol):
    """A missing time is NaN. A learner with a method ``parts()`` gives its own rater, and its guard."""

    def chance(self, i: int, j: int, neutral: bool, time: float) -> float:
        """The chance of +1, given no draw."""

    def draw_chance(self, i: int, j: int, neutral: bool, time: float) -> float: ...

    def scores(self, time: float) -> Floats: ...

    def uncertainties(self, time: float) -> Floats | None: ...

    def learn(self, i: int, j: int, neutral: bool, time: float, sign: float, scores: Any) -> int:
        """Learn a round that is a moment of its own. Returns which way its forecast leaned."""

    def ask(self, row: Rows) -> tuple[float, float]:
        """:meth:`chance` and :meth:`draw_chance` for a round of two sides, with whatever is known of it."""

    def play(self, rows: Rows, count: int, scored: bool = False) -> Answers:
        """Learn whole moments. If ``scored``, returns each round's ``log_odds`` and chance of a ``draw`` from
        before its moment. Otherwise only a guard reads the signs of the log-odds."""

    def checkpoint(self, rows: Rows, count: int) -> Any:
        """What :meth:`rewind` needs to undo these rounds, or None if it cannot."""

    def rewind(self, kept: Any) -> None: ...

    def grow(self, n: int) -> None: ...

    def state(self) -> State:
        """Empty if the learner cannot be saved."""

    def restore(self, state: State) -> None: ...


class Mixture(Rater, Protocol):
    """The rater that ``parts()`` gives. It takes teams and events, and mixes its ``rivals``' forecasts.

    Its scored answers also hold the ``usual_draw``, each side's chance to ``win``, and the ``losses`` and
    ``misses`` of each rival and last of the mixture, summed over each round's ``pairs``.
    """

    rivals: tuple[str, ...]

    def win_chances(self, row: Rows) -> Floats: ...

    def head_to_head(self, row: Rows) -> Floats: ...

    def leads(self, items: Ints, panel: Ints, time: float) -> Floats:
        """Each item's mean log-odds of beating a member of the panel on neutral ground."""

    def slack(self) -> float:
        """The most by which its loss can have exceeded a rival's, summed over any stretch of moments."""


class Opening(NamedTuple):
    """A learner's state before the first stored row: that of a model saved without its rows."""

    names: int
    state: State
    random: dict[str, Any]


@attrs.frozen
class Maker:
    """Builds a model's learner afresh."""

    blueprint: Blueprint
    game: Game
    seed: int

    def learner(self, names: int, opening: Opening | None = None) -> tuple[Any, np.random.Generator]:
        n, rng = capacity_for(names), self.blueprint.spec.rng("learner", self.seed)
        game = self.game.replace(n=n, k=n if self.game.kind == "gambling" else self.game.k)
        learner = self.blueprint.build(game=game, rng=rng)
        if opening:
            learner.restore(opening.state)
            rng.bit_generator.state = opening.random
        return learner, rng

    @functools.cached_property
    def is_mixed(self) -> bool:
        """Whether its rater is a :class:`Mixture`."""
        return bool(optional_method(self.learner(0)[0], "parts"))

    def rater(self, names: int, opening: Opening | None = None) -> Rater:
        whole = PluginRater(self, names, opening)
        parts = optional_method(whole.learner, "parts")
        return parts()[0] if parts else whole

    def guard(self, names: int, opening: Opening | None = None) -> PluginRater | None:
        """The learner whose decisions have a regret bound, if there is one."""
        guard = PluginRater(self, names, opening, is_guard=True)
        return guard if all(optional_method(guard.learner, name) for name in ("bound", "grow")) else None


class PluginRater:
    """Any learner as a :class:`Rater`. It tells the learner the context through ``observe``.

    The number of items doubles as needed. A learner that cannot ``grow`` is then built again and taught its
    rounds again, which at most multiplies its work by the number of doublings.
    """

    def __init__(
        self, maker: Maker, names: int, opening: Opening | None = None, is_guard: bool = False
    ) -> None:
        self._maker, self._is_guard, self._known = maker, is_guard, names
        self._lessons: list[tuple[Any, ...]] = []
        self._build(names, opening)

    def _build(self, names: int, opening: Opening | None = None) -> None:
        self.learner, self._rng = self._maker.learner(names, opening)
        if self._is_guard and (parts := optional_method(self.learner, "parts")):
            self.learner = parts()[1]
        self._n, self._grows = capacity_for(names), bool(optional_method(self.learner, "grow"))
        self._has_context = self._is_told = False

    def make_room(self, names: int) -> None:
        self._known = max(self._known, names)
        while self._known + SPARE > self._n:
            if self._grows:
                self._n *= 2
                self.learner.grow(self._n)
            else:
                self._build(self._known)
                for items, payoff, before, after in self._lessons:
                    teach(self.learner, items, payoff.copy(), before, after)

    def grow(self, n: int) -> None:
        """It grows as its rounds need, so that how they are split into calls changes nothing."""

    def _in_context(self, neutral: bool, time: float, told: Facts = _NO_FACTS) -> Any:
        """The learner, told a question's context. What it observes holds until it is replaced."""
        is_plain = not neutral and time != time and not told
        if (self._has_context or not is_plain) and (observe := optional_method(self.learner, "observe")):
            observe({"neutral": neutral, "time": time, **(NOTHING if self._is_told else {}), **told})
        self._has_context, self._is_told = not is_plain, bool(told)
        return self.learner

    def chance(self, i: int, j: int, neutral: bool, time: float, told: Facts = _NO_FACTS) -> float:
        learner = self._in_context(neutral, time, told)
        chance = float((optional_method(learner, "forecast") or learner.predict)((i, j))[0])
        if not -_ROUNDING <= chance <= 1 + _ROUNDING:
            raise IllegalMove(f"the learner {self._maker.blueprint.spec} gave {chance} as a probability")
        return chance

    def draw_chance(self, i: int, j: int, neutral: bool, time: float, told: Facts = _NO_FACTS) -> float:
        method = optional_method(self._in_context(neutral, time, told), "draw_probability")
        return float(method((i, j))) if method else 0.0

    def ask(self, row: Rows) -> tuple[float, float]:
        (i, j), (facts,) = row["item"], facts_of(row, 1)
        question = i, j, facts.pop("neutral", False), facts.pop("time", np.nan), facts
        return self.chance(*question), self.draw_chance(*question)

    def decision(
        self, i: int, j: int, neutral: bool, time: float, lean: int | None = None, told: Facts = _NO_FACTS
    ) -> Floats:
        learner = self._in_context(neutral, time, told)
        if lean is not None:
            learner.observe({"lean": lean})
        return np.array(learner.predict((i, j)), dtype=np.float64)

    def scores(self, time: float) -> Floats:
        if not (method := optional_method(self._in_context(False, time), "scores")):
            raise Unsupported(f"the learner {self._maker.blueprint.spec} keeps no score for each item")
        return np.asarray(method())

    def uncertainties(self, time: float) -> Floats | None:
        method = optional_method(self._in_context(False, time), "uncertainties")
        return np.asarray(method()) if method else None

    def learn(
        self, i: int, j: int, neutral: bool, time: float, sign: float, scores: Any, facts: Facts = _NO_FACTS
    ) -> int:
        self._in_context(neutral, time)
        before: dict[str, Any] = {"neutral": neutral, "time": time} if self._has_context else {}
        self._teach((i, j), sign * _ANSWERS, {**before, **facts, **({"scores": scores} if scores else {})})
        self.make_room(max(i, j) + 1)
        return 0

    def _teach(self, items: tuple[int, int], payoff: Floats, before: dict[str, Any]) -> None:
        after = {name: before.pop(name) for name in AFTERWARDS if name in before}
        if not self._grows:
            self._lessons.append((items, payoff.copy(), before, after))
        self._has_context = self._is_told = False
        teach(self.learner, items, payoff, before, after)

    def play(self, rows: Rows, count: int, scored: bool = False) -> Answers:
        sides, columns = np.ones(count), columns_of(rows, count)
        if (swap := rows.get("swap")) is not None:  # the learner may not know what neutral means
            sides[swap] = -1
            for name, column in columns.items():
                if column.ndim == 2:
                    columns[name] = np.where(swap[:, None], column[:, ::-1], column)
            columns |= {"lean": sides * columns["lean"]} if "lean" in columns else {}
        items, (first, second) = columns.pop("item").astype(np.int64), columns.pop("place").T
        payoffs, answers = np.outer(second - first, _ANSWERS) + 0.0, np.zeros((2, count))
        ends = 1 + np.flatnonzero(~columns.get("continues", np.zeros(count, bool)))
        needed, start, moment = np.maximum.accumulate(items.max(axis=1))[ends - 1] + 1, 0, 0
        while moment < len(ends):  # a run of moments ends where the learner must grow
            if needed[moment] > self._n:
                self.make_room(int(needed[moment]))
            if not scored:
                moment = max(
                    moment, min(int(np.searchsorted(needed, self._n - SPARE, "right")), len(ends)) - 1
                )
            at = slice(start, ends[moment])
            run = {name: column[at] for name, column in columns.items()}
            if scored:
                answers[:, at] = self._forecasts(items[at], {**run, "words": rows.get("words")})
            self._teach_many(items[at], payoffs[at], run, rows.get("words"))
            self.make_room(int(needed[moment]))
            start, moment = at.stop, moment + 1
        chances = np.clip(2 * answers[0] - 1, _ROUNDING - 1, 1 - _ROUNDING)
        return {"log_odds": sides * 2 * np.arctanh(chances), "draw": answers[1]}

    def _forecasts(self, items: Ints, run: Rows) -> Floats:
        answers = []
        for (i, j), facts in zip(items.tolist(), facts_of(run, len(items)), strict=True):
            told = {name: facts[name] for name in NOTHING if name in facts}
            question = i, j, facts.get("neutral", False), facts.get("time", np.nan), told
            answers.append((self.chance(*question), self.draw_chance(*question)))
        return np.transpose(answers)

    def _teach_many(self, items: Ints, payoffs: Floats, run: dict[str, Any], words: Any) -> None:
        self._in_context(False, np.nan)
        update_many = (
            self._grows and not any(map(is_information, run)) and optional_method(self.learner, "update_many")
        )
        if update_many:
            update_many(items, payoffs, {"scores" if name == "score" else name: run[name] for name in run})
            return
        each = facts_of({**run, "words": words}, len(items))
        for (i, j), payoff, facts in zip(items.tolist(), payoffs, each, strict=True):
            self._teach((i, j), payoff, facts)

    def checkpoint(self, rows: Rows, count: int) -> Any:
        """Its state, or else a copy of the learner."""
        kept: Any = {name: np.array(array) for name, array in self.state().items()}
        try:
            return self._known, len(self._lessons), kept or copy.deepcopy((self.learner, self._rng))
        except TypeError, copy.Error:  # it holds a lock, say, or a file
            return None

    def rewind(self, kept: Any) -> None:
        self._known, lessons, learned = kept
        del self._lessons[lessons:]
        if isinstance(learned, dict):
            self._build(self._known)
            self.restore(learned)
        else:
            (self.learner, self._rng), self._n, self._has_context = learned, capacity_for(self._known), False

    def state(self) -> State:
        learner = self._in_context(False, np.nan)
        if not all(optional_method(learner, name) for name in ("state", "restore", "grow")):
            return {}
        own = json.dumps([self._known, self._rng.bit_generator.state]).encode()
        return {
            "rater": np.frombuffer(own, np.uint8),
            **{f"learner/{key}": array for key, array in learner.state().items()},
        }

    def restore(self, state: State) -> None:
        known, random = json.loads(state["rater"].tobytes())
        self.make_room(known)
        self.learner.restore({key.removeprefix("learner/"): state[key] for key in state if key != "rater"})
        self._rng.bit_generator.state = random
