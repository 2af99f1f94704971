"""What the models of signs and of matches share: their memory, and how they are asked and taught.

This is the rater that ``olframe.Predictor`` uses. Each call brings its own context, and the caller has
checked the items.
"""

import contextlib
import importlib
import math
from operator import index
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import mixture, pairs, storing
from olframe_auto.loading import Inputs, Rows
from olframe_auto.rounds import Memory
from olframe_auto.side import effects
from olframe_auto.side import kernels as information
from olframe_auto.source.running import NeedsCompiling

_USUAL_ROOM = 64  # members
_ASKED_AT_ONCE = 2048
_UNSCORED = np.zeros((1, 0, 0))
_NO_DUEL = 0, 0, False, 0.0, 0.0, 0.0, False
_MADE = ("_play", "_find", "_inputs", "_memory", "_raw", "_duel", "_first")

_BOUND: dict[ModuleType, Any] = {}

_Kept = tuple[Any, ...]


class Forecaster:
    """A calibrated forecast of which side does better.

    ``kernels`` defines the records, such as ``MODEL``, ``ITEM`` and ``PAIR``, in which an item or a pair of
    zeros is a newcomer; and ``play``, which changes only scratch records unless it learns. A missing time is
    NaN. A duel with no side information may be given as arguments, which is quicker than as ``Rows``.
    """

    _play: Any

    def __init__(self, game: olframe.Game, kernels: ModuleType) -> None:
        self.n, self._kernels = 0, kernels
        self.rivals: tuple[str, ...] = kernels.RIVALS
        self._learned = storing.Learned.new(game, kernels)
        self._room = self._effects_room = 0  # entries that the two tables are sure to have room for
        self._arrange()
        self.grow(game.n)

    def _arrange(self, members: int = _USUAL_ROOM, widest: int = _USUAL_ROOM) -> None:
        """Make room for so many members in a call and in one round, beside what is learned."""
        kernels, names = self._kernels, self._learned.names
        self._inputs, self._widest, two = Inputs(members, names), widest, Inputs(2, names)
        scratch = (
            np.zeros(1, kernels.SCRATCH),
            np.zeros(widest + 2, kernels.PROFILE),
            np.zeros(widest, kernels.BELIEF),
            np.zeros((widest + 2, len(names)), information.TRAIT),
        )
        self._memory, self._duel = (
            Memory(*self._learned[:-1], *scratch, each.rounds, each.sides, each.members, each.values)
            for each in (self._inputs, two)
        )
        self._raw = Memory(*map(_whole, self._memory))
        self._first, self._asked = two.draws, None
        self._play, self._find = _BOUND.get(kernels) or (self._play_unbound, pairs.find)

    def _play_unbound(self, *arguments: Any) -> Any:
        """Run the source while that pays. Then bind the kernels, so that no call looks up their types."""
        kernels, memory = self._kernels, self._duel
        example = memory, 0, False, _UNSCORED, *_NO_DUEL
        if kernels not in _BOUND:
            with contextlib.suppress(NeedsCompiling):
                return kernels.play.from_source(arguments, example)
            _BOUND[kernels] = (
                olframe.bind_kernel(kernels.play.kernel, *example),
                olframe.bind_kernel(pairs.find.kernel, memory, memory.members, memory.members),
            )
        self._play, self._find = _BOUND[kernels]
        return self._play(*arguments)

    def _become(self, **parts: Any) -> None:
        self._learned = self._learned._replace(**parts)
        self._arrange(self._inputs.room, self._widest)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(_MADE) | {"_kernels": self._kernels.__name__}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _kernels=importlib.import_module(attributes["_kernels"]))
        self._arrange()

    def log_odds(self, i: int, j: int, neutral: bool, time: float) -> float:
        question: Any = i, j, neutral, time
        if question != self._asked:
            self._asked = None
            self._log_odds = self._play(self._duel, 0, False, _UNSCORED, i, j, neutral, time, 0.0, 0.0, False)
            self._asked = question
        return self._log_odds

    def chance(self, i: int, j: int, neutral: bool, time: float) -> float:
        return 1 / (1 + math.exp(-self.log_odds(i, j, neutral, time)))

    def draw_chance(self, i: int, j: int, neutral: bool, time: float) -> float:
        self.log_odds(i, j, neutral, time)
        return self._first.item()

    def learn(
        self, i: int, j: int, neutral: bool, time: float, sign: float, scores: Any, timeless: bool = False
    ) -> int:
        """Learn a duel that is a moment of its own. Returns which way its forecast leaned."""
        if not self._room:
            self._make_room(1, 0)
        self._asked, self._room = None, self._room - 1
        margin = math.nan if scores is None else scores[0] - scores[1]
        log_odds = self._play(self._duel, 0, True, _UNSCORED, i, j, neutral, time, sign, margin, timeless)
        return (log_odds > 0) - (log_odds < 0)

    def _load(self, rows: Rows, count: int, learns: bool) -> int:
        """Returns the most effects that the rounds can touch."""
        members, names = len(rows["item"]), self._learned.names
        # Odds count from the first question on. Any other new column says nothing until it is learned.
        if (new := self._inputs.lacks(rows)) and (new := [name for name in new if learns or name == "odds"]):
            columns = np.concatenate([self._learned.columns, *map(information.new_column, new)])
            self._become(columns=columns.astype(information.COLUMN), names=(names := names + new))
        if members > self._widest or members > self._inputs.room:
            sizes = np.asarray(rows.get("sides", 2))
            if "members" in rows:
                sizes = np.add.reduceat(
                    rows["members"], np.cumsum(sizes := sizes + np.zeros(count, int)) - sizes
                )
            if members > self._inputs.room or sizes.max() > self._widest:
                self._arrange(max(members, self._inputs.room), max(int(sizes.max()), self._widest))
        touched = 3 * members * len(names)
        if learns and (self._room < count or self._effects_room < touched):
            self._make_room(count, touched)
        self._inputs.load(rows)
        return touched

    def ask(self, rows: Rows) -> tuple[float, float]:
        """One round of two sides: the chance that the first wins, given no draw, and that of a draw."""
        self._load(rows, 1, False)
        log_odds = self._play(self._memory, 1, False, _UNSCORED, *_NO_DUEL)
        return 1 / (1 + math.exp(-log_odds)), self._inputs.draws.item(0)

    def win_chances(self, rows: Rows) -> olframe.Floats:
        self.ask(rows)
        return self._inputs.wins[: rows["sides"][0]].copy()

    def head_to_head(self, rows: Rows) -> olframe.Floats:
        self.ask(rows)
        chances, memory = np.empty((rows["sides"][0],) * 2), self._memory
        mixture.head_to_head(memory.models, memory.scratches, memory.profiles, chances)
        return chances

    def leads(self, items: olframe.Ints, panel: olframe.Ints, time: float) -> olframe.Floats:
        """Each item's mean log-odds of beating a member of the panel on neutral ground."""
        means, step = np.empty(len(items)), max(1, _ASKED_AT_ONCE // len(panel))
        for start in range(0, len(items), step):
            duels = np.stack(np.broadcast_arrays(items[start : start + step, None], panel), axis=-1)
            count = duels.size // 2
            self._load(
                {"item": duels.ravel(), "neutral": np.ones(count), "time": np.full(count, time)}, count, False
            )
            self._play(self._memory, count, False, _UNSCORED, *_NO_DUEL)
            means[start : start + step] = self._inputs.log_odds[:count].reshape(-1, len(panel)).mean(axis=1)
        return means

    def play(self, rows: Rows, count: int, scored: bool = False) -> dict[str, NDArray[Any]]:
        """Learn whole moments. Returns what was forecast before each, as views that the next call overwrites.

        These are each round's ``log_odds``; and if they are ``scored``, its chance of a ``draw``, the
        ``usual_draw``, each side's chance to ``win``, and the ``losses`` and ``misses`` of each rival and
        last of the forecast, summed over the round's ``pairs``.
        """
        touched = self._load(rows, count, True)
        marks = np.zeros((count, 2, len(self.rivals) + 1)) if scored else _UNSCORED
        self._asked, self._room, self._effects_room = None, self._room - count, self._effects_room - touched
        self._play(self._memory, count, True, marks, *_NO_DUEL)
        if (inputs := self._inputs).room > 64 * _USUAL_ROOM:
            self._arrange()
        if not scored:
            return {"log_odds": inputs.log_odds[:count]}
        answers = {name: inputs.rounds[name][:count] for name in ("log_odds", "draw", "usual_draw", "pairs")}
        wins = inputs.wins[: len(rows["place"])]
        return answers | {"win": wins, "losses": marks[:, 0], "misses": marks[:, 1]}

    def slack(self) -> float:
        """The most nats by which the forecasts can have trailed a rival, on any stretch of the moments."""
        model = self._learned.models[0]
        return math.log(max(model["moments"], 1) / model["prior_trust"].min())

    def _make_room(self, rounds: int, touched: int) -> None:
        learned, rooms = self._learned, []
        for name, counter, more in (("slots", "pairs", rounds), ("effects", "effects", touched)):
            table, held = getattr(learned, name), int(learned.models[counter][0])
            if pairs.room(table) - held < more:
                self._become(**{name: (table := pairs.table(table, held + more))})
            rooms.append(pairs.room(table) - held)
        self._room, self._effects_room = rooms

    def checkpoint(self, rows: Rows, count: int) -> _Kept:
        """All that these rounds can change, for :meth:`rewind`."""
        touched = self._load(rows, count, True)
        raw, items = self._raw, self._reach(np.asarray(rows["item"]))
        keys, places = np.empty(count, np.int64), np.empty(count, np.int64)
        self._find(self._memory, keys, places)
        tables = [("slots", keys, raw.slots.take(places))]
        if touched:
            keys = np.zeros(touched, np.int64)
            effects.keys_of(self._memory, count, keys)
            tables.append(("effects", keys, raw.effects.take(pairs.places(self._memory.effects, keys))))
        return items, raw.items.take(items), tables, raw.models.take(0), raw.columns.copy()

    def rewind(self, kept: _Kept) -> None:
        """Undo the rounds that were played straight after :meth:`checkpoint`."""
        (items, records, tables, model, columns), raw = kept, self._raw
        for name, keys, entries in tables:
            getattr(raw, name)[pairs.places(getattr(self._memory, name), keys)] = entries
        raw.items[items], raw.models[0], raw.columns[: len(columns)] = records, model, columns
        self._asked, self._room = None, 0

    def _reach(self, items: olframe.Ints) -> olframe.Ints:
        """The items whose records can change when these play."""
        return items

    def _now(self, time: float) -> float:
        """``time``, or else the latest learned."""
        model = self._learned.models[0]
        return float(model["latest"]) if model["dated"] and not math.isfinite(time) else time

    def scores(self, time: float) -> olframe.Floats:
        raise NotImplementedError

    def uncertainties(self, time: float) -> olframe.Floats:
        raise NotImplementedError

    def grow(self, n: int) -> None:
        if index(n) < self.n:
            raise olframe.InputError(f"a learner of {self.n} items cannot shrink to {n}")
        if n > pairs.MOST_ITEMS:
            raise olframe.TooLarge(f"auto takes at most {pairs.MOST_ITEMS:,} items, not {n:,}")
        if n > self.n:
            olframe.require_memory(n * self._learned.items.itemsize, f"auto with {n:,} items")
            self._place(self._learned.held, n)

    def _place(self, held: NDArray[np.void], n: int) -> None:
        items = np.zeros(n, held.dtype)  # pages that are never written take no memory
        _whole(items)[: len(held)] = _whole(held)
        self._become(items=items)
        self.n = n

    def state(self) -> olframe.State:
        """The arrays are views, which hold until the next round is learned."""
        return self._learned.state()

    def restore(self, state: olframe.State) -> None:
        learned = self._learned.restored(state, self._kernels)
        self._check(learned.models, learned.items)
        self._learned, self._room, self._effects_room = learned, 0, 0
        self._place(learned.items, self.n)

    def _check(self, models: NDArray[np.void], held: NDArray[np.void]) -> None:
        """Raise if the records that ``restore`` was given would send a kernel out of bounds."""


def _whole(records: NDArray[Any]) -> NDArray[Any]:
    """Records as plain bytes, which NumPy copies at once and not field by field."""
    return records.view((np.void, records.itemsize))
