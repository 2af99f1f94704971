"""What every check works with: a player, one opponent, and the opening rounds that the two played."""

import math
import random
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from olframe.base.aliases import Floats, Items
from olframe.engine.bandit import BanditFeedback
from olframe.engine.match import Horizon, Match
from olframe.engine.moves import show
from olframe.engine.playing import play
from olframe.engine.referee import Referee
from olframe.games.game import Game
from olframe.players.build import make_learner, make_nature
from olframe.players.protocols import Feedback, OptionalName, optional_method
from olframe.players.spec import Spec

OPENING = 40
TOLERANCE = 1e-6
"""Predictions this close count as the same, since sums in another order round differently."""


class Breach(Exception):
    """A check that failed. The message says what was seen."""


class NotOffered(Exception):
    """The player does not offer what the check is about."""


class Caution(Exception):
    """Something legal that the author is unlikely to want."""


class OutOfTime(Exception):
    """A match that was stopped at its deadline."""


type Ladders = tuple[tuple[str, ...], ...]


@attrs.frozen
class Evidence:
    """A claim that held: after ``rounds`` rounds, ``what`` came to ``value``, of at most ``limit``."""

    what: str
    value: float
    limit: float
    rounds: int

    @property
    def bites(self) -> bool:
        """Whether a guesser would break it: against a perfect labeling, it errs in half of the rounds."""
        return self.limit < self.rounds / 2

    @property
    def share(self) -> float:
        return self.value / self.limit if self.limit > 0 else 1.0


@attrs.frozen
class Check:
    """A function of a :class:`Trial`. Its name is the check's, and its docstring says what is expected."""

    run: Callable[[Trial], Iterable[Evidence] | None]
    needs: str | None = "valid-moves"
    """The check without which this one's failure would mean nothing."""
    ladders: Ladders = ()
    """For a claim, the larger Natures that it goes on to meet."""

    @property
    def name(self) -> str:
        return self.run.__name__.replace("_", "-")

    @property
    def expected(self) -> str:
        return " ".join((self.run.__doc__ or "").split())


@attrs.frozen(eq=False)
class Round:
    items: Items
    prediction: Floats
    payoff: Floats


@attrs.define
class Deadline:
    """A reading of the processor's clock."""

    at: float = math.inf

    def check(self) -> None:
        if time.process_time() >= self.at:
            raise OutOfTime


class _Timed:
    """A Nature that stops the match at a deadline."""

    def __init__(self, nature: Any, deadline: Deadline) -> None:
        self._nature, self._deadline = nature, deadline
        self.reveal = nature.reveal

    def __getattr__(self, name: str) -> Any:
        return getattr(self._nature, name)

    def present(self) -> Items:
        self._deadline.check()
        return self._nature.present()


@attrs.frozen(slots=False)
class Trial:
    """A learner and a Nature, of which one is being checked. Each check builds the players that it needs."""

    learner_spec: Spec
    nature_spec: Spec
    seed: int
    feedback: Feedback = "full"
    repeats: int = 2
    deadline: Deadline = attrs.field(factory=Deadline, init=False)
    _matches: dict[tuple[Horizon, int], Match] = attrs.field(factory=dict, init=False)

    @cached_property
    def game(self) -> Game:
        return self.nature().game.replace()

    def nature(self, repeat: int = 0) -> Any:
        return make_nature(self.nature_spec, self.seed, repeat)

    def learner(self, game: Game | None = None, repeat: int = 0) -> Any:
        """Under bandit feedback the draw depends on the query alone, so that two runs can be compared."""
        learner = make_learner(self.learner_spec, game or self.game.replace(), self.seed, repeat)
        if self.feedback == "full":
            return learner
        return BanditFeedback(learner, lambda items: random.Random(hash(items)).random())

    def match(self, horizon: Horizon, repeat: int = 0) -> Match:
        if (horizon, repeat) not in self._matches:
            self.deadline.check()
            nature: Any = (
                self.nature_spec
                if self.deadline.at == math.inf
                else _Timed(self.nature(repeat), self.deadline)
            )
            self._matches[horizon, repeat] = play(
                self.learner_spec,
                nature,
                seed=self.seed,
                repeat=repeat,
                horizon=horizon,
                feedback=self.feedback,
            )
        return self._matches[horizon, repeat]

    def referee(self, learner: Any, nature: Any, rounds: int) -> None:
        """Play the first ``rounds`` rounds, with every move checked."""
        names = str(self.learner_spec), str(self.nature_spec)
        Referee(self.game, learner, nature, names).play_until(min(rounds, self.game.rounds or 0))

    @cached_property
    def opening(self) -> list[Round]:
        witness = _Witness(self.learner())
        self.referee(witness, self.nature(), OPENING)
        return witness.rounds


class _Witness:
    """Passes a learner's moves on, and keeps a copy of each round."""

    def __init__(self, learner: Any) -> None:
        self._learner, self.rounds = learner, list[Round]()

    def predict(self, items: Items) -> Floats:
        self._prediction = np.array(self._learner.predict(items))
        return self._prediction

    def update(self, items: Items, payoff: Floats) -> None:
        self.rounds.append(Round(items, self._prediction.astype(np.float64), payoff.copy()))
        self._learner.update(items, payoff)


def offering(player: Any, *methods: OptionalName) -> Any:
    """The player, if it has these methods. Having only some of them is a breach."""
    missing = [f"{method}()" for method in methods if not optional_method(player, method)]
    if len(missing) == len(methods):
        raise NotOffered(f"it has no {missing[0]}")
    if missing:
        raise Breach(f"it has no {missing[0]}")
    return player


def same(seen: Any, expected: Any) -> bool:
    return np.shape(seen) == np.shape(expected) and np.allclose(seen, expected, rtol=0, atol=TOLERANCE)


def require_same(seen: Iterable[Any], expected: Iterable[Any], because: str, first_round: int = 1) -> None:
    """Compare two runs, move by move."""
    for now, (move, wanted) in enumerate(zip(seen, expected, strict=True), first_round):
        if not same(move, wanted):
            raise Breach(f"{because}, round {now} gave {shown(move)} instead of {shown(wanted)}")


def shown(value: Any) -> str:
    is_floats = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return show(value.round(7) if is_floats else value)


def replayed(
    learner: Any, rounds: Sequence[Round], before: Callable[[int], object] | None = None
) -> list[Floats]:
    """The learner's predictions on these rounds. ``before`` is called with each one's index."""
    predictions = []
    for at, played in enumerate(rounds):
        if before:
            before(at)
        predictions.append(np.array(learner.predict(played.items)))
        learner.update(played.items, played.payoff.copy())
    return predictions


def require_details(player: Any) -> None:
    found = player.details()
    if not isinstance(found, Mapping):
        raise Breach(f"details() gave {shown(found)}")
    for key, value in found.items():
        kinds = str if key == "note" else str | int | float | np.generic
        if not isinstance(key, str) or not isinstance(value, kinds):
            raise Breach(f"details() gave {shown(key)}: {shown(value)}")
