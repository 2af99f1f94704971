"""What a learner and a Nature must do, and what they may do.

A round runs ``present``, ``facts_before`` → ``observe``, ``forecast``, ``predict``, ``reveal``,
``facts_after`` → ``observe``, ``update``. Only ``present``, ``predict``, ``reveal`` and ``update`` are
required, and under bandit feedback ``update_bandit`` takes the place of ``update``. Ask what a player offers
with :func:`optional_method`: ``isinstance`` looks only at names.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Protocol, overload, runtime_checkable

import numpy as np

from olframe.base.aliases import Facts, Floats, Ints, Items, State
from olframe.errors import Unsupported

if TYPE_CHECKING:
    from olframe.games.game import Game

Feedback = Literal["full", "bandit"]
UPDATES: dict[Feedback, OptionalName] = {"full": "update", "bandit": "update_bandit"}
"""The method through which a learner takes each kind of feedback."""


@runtime_checkable
class Learner(Protocol):
    """Built from ``game``, ``rng`` and its spec's parameters."""

    def predict(self, items: Items) -> Floats:
        """A probability distribution of shape ``game.shape``."""

    def update(self, items: Items, payoff: Floats) -> None:
        """Learn the payoff of every outcome. Follows ``predict`` on the same items."""


@runtime_checkable
class BanditLearner(Protocol):
    """Plays under bandit feedback. One without ``update`` plays under no other."""

    def predict(self, items: Items) -> Floats: ...

    def update_bandit(self, items: Items, outcome: int, payoff: float) -> None:
        """Learn the payoff of one outcome, drawn from the prediction: its index in ``prediction.flat``."""


@runtime_checkable
class Nature(Protocol):
    """Built from ``rng`` and its spec's parameters, and played for ``game.rounds`` rounds."""

    @property
    def game(self) -> Game: ...

    def present(self) -> Items:
        """The next query: ``game.r`` distinct items."""

    def reveal(self, items: Items, prediction: Floats) -> Floats:
        """A payoff in [-1, 1] for every outcome, chosen after seeing the prediction."""


class LearnerFactory(Protocol):
    """Builds a learner. A parameter of this type is named by a spec: ``guard:learner=mmw``."""

    def __call__(self, game: Game, rng: np.random.Generator, feedback: Feedback = "full") -> Learner: ...


@runtime_checkable
class Bounded(Protocol):
    def bound(self) -> float | None:
        """The regret guaranteed in advance, in payoff units, or None if no theorem applies.

        It covers ``game.rounds`` rounds or, where the horizon is hidden, the rounds played so far.
        """


@runtime_checkable
class BoundedInExpectation(Protocol):
    def expected_bound(self) -> float | None:
        """Like ``bound``, for the mean regret against a Nature that does not adapt to the predictions.

        It is the only claim that counts under bandit feedback.
        """


@runtime_checkable
class Certified(Protocol):
    def certificate(self) -> float | None:
        """The regret guaranteed for the rounds as they fell: regret ≤ certificate ≤ bound."""


@runtime_checkable
class MistakeBounded(Protocol):
    def mistake_bound(self) -> float | None:
        """The expected mistakes guaranteed for the labels revealed, in a game of vertex labels."""


@runtime_checkable
class Forecasting(Protocol):
    def forecast(self, items: Items) -> Floats:
        """A calibrated distribution over the outcomes, given no draw. Changes nothing."""


@runtime_checkable
class DrawForecasting(Protocol):
    def draw_probability(self, items: Items) -> float:
        """The probability that the round pays every outcome alike. Changes nothing."""


@runtime_checkable
class Scoring(Protocol):
    def scores(self) -> Floats:
        """A number per item: its strength in gambling; in max-cut its sign is the item's side."""


@runtime_checkable
class Uncertain(Protocol):
    def uncertainties(self) -> Floats:
        """The standard deviation of each item's score, at the time observed or else the latest."""


@runtime_checkable
class Observing(Protocol):
    def observe(self, facts: Facts) -> None:
        """Take side information. It holds until it is replaced or ``update`` ends the round."""


@runtime_checkable
class Informative(Protocol):
    """A Nature that has side information."""

    def facts_before(self) -> Facts:
        """What may be known of the query just presented, before the prediction."""

    def facts_after(self) -> Facts:
        """What is known only once the payoff is revealed."""


@runtime_checkable
class Segmented(Protocol):
    """A Nature whose world changes."""

    def segments(self) -> Iterable[int]:
        """The rounds, counted from 0, at which a new stretch begins. Asked at each checkpoint."""


@runtime_checkable
class Growing(Protocol):
    def grow(self, n: int) -> None:
        """Make room for ``n`` items in all. Called between rounds, with an ``n`` that never falls."""


@runtime_checkable
class Stateful(Protocol):
    def state(self) -> State:
        """All that has been learned. Asking for it does not change later play."""

    def restore(self, state: State) -> None:
        """Go on exactly as the learner that gave ``state``, on a new one of the same spec and size."""


@runtime_checkable
class Studying(Protocol):
    def study(self, items: Items, payoff: Floats) -> None:
        """The same as ``predict`` and then ``update``, for a caller that has no use for the prediction."""


@runtime_checkable
class Batched(Protocol):
    def update_many(self, items: Ints, payoffs: Floats, facts: Facts) -> None:
        """The same as ``observe``, ``predict`` and ``update`` on each row in turn, but faster.

        Each value of ``facts`` is an array with a row per round; NaN marks a missing time or score.
        """


@runtime_checkable
class Detailed(Protocol):
    def details(self) -> Mapping[str, str | float | bool]:
        """What a reader of the match should know, such as the method chosen. Asked after play.

        The key ``note`` holds a sentence that tables print.
        """


PassedOn = Literal[
    "bound", "certificate", "mistake_bound", "forecast", "draw_probability", "scores", "uncertainties",
    "observe", "details", "grow", "state", "restore", "expected_bound",
]  # fmt: skip
"""The optional methods that a wrapper may pass on."""

OptionalName = (
    PassedOn
    | Literal[
        "facts_before", "facts_after", "segments", "study", "update", "update_bandit", "update_many", "parts"
    ]
)


@overload
def optional_method(
    player: object, name: Literal["bound", "expected_bound", "certificate", "mistake_bound"]
) -> Callable[[], float | None] | None: ...
@overload
def optional_method(player: object, name: Literal["forecast"]) -> Callable[[Items], Floats] | None: ...
@overload
def optional_method(player: object, name: Literal["draw_probability"]) -> Callable[[Items], float] | None: ...
@overload
def optional_method(
    player: object, name: Literal["scores", "uncertainties"]
) -> Callable[[], Floats] | None: ...
@overload
def optional_method(player: object, name: Literal["observe"]) -> Callable[[Facts], None] | None: ...
@overload
def optional_method(
    player: object, name: Literal["facts_before", "facts_after", "details"]
) -> Callable[[], Facts] | None: ...
@overload
def optional_method(player: object, name: Literal["grow"]) -> Callable[[int], None] | None: ...
@overload
def optional_method(player: object, name: Literal["state"]) -> Callable[[], State] | None: ...
@overload
def optional_method(player: object, name: Literal["restore"]) -> Callable[[State], None] | None: ...
@overload
def optional_method(player: object, name: Literal["study"]) -> Callable[[Items, Floats], None] | None: ...
@overload
def optional_method(
    player: object, name: Literal["update_many"]
) -> Callable[[Ints, Floats, Facts], None] | None: ...
@overload
def optional_method(player: object, name: Literal["parts"]) -> Callable[[], tuple[Any, Learner]] | None: ...
@overload
def optional_method(player: object, name: OptionalName) -> Callable[..., Any] | None: ...
def optional_method(player: object, name: str) -> Any:
    """The player's method of this name, or None. Data that shares the name, such as ``scores``, is not it."""
    found = getattr(player, name, None)
    return found if callable(found) else None


def feedbacks(learner: object) -> list[Feedback]:
    """The kinds of feedback that a learner can take."""
    return [feedback for feedback, method in UPDATES.items() if optional_method(learner, method)]


def require_feedback(learner: object, feedback: Feedback) -> None:
    """Refuse a learner that takes only the other kind of feedback."""
    taken = feedbacks(learner)
    if taken and feedback not in taken:
        raise Unsupported(f"it needs {taken[0]} feedback, having no {UPDATES[feedback]}()")


def teach(learner: Learner, items: Items, payoff: Floats, before: Facts, after: Facts) -> None:
    """Play a round whose prediction nobody needs."""
    observe, study = optional_method(learner, "observe"), optional_method(learner, "study")
    if study:
        if observe and (before or after):
            observe({**before, **after})
        study(items, payoff)
        return
    if observe and before:
        observe(before)
    learner.predict(items)
    if observe and after:
        observe(after)
    learner.update(items, payoff)
