"""What every Nature must do, and the optional protocols that it may offer."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from olframe.base.aliases import Floats
from olframe.checks.trial import Breach, Check, Round, Trial, offering, require_details, require_same, shown
from olframe.players.protocols import OptionalName, optional_method

_MOST_ROUNDS = 5000


def _answer(nature: Any, prediction: Floats) -> tuple[Any, Any]:
    items = tuple(nature.present())
    return items, np.array(nature.reveal(items, prediction))


def _require_round(seen: tuple[Any, Any], expected: tuple[Any, Any], because: str, now: int) -> None:
    for move, wanted in zip(seen, expected, strict=True):
        require_same([move], [wanted], because, now)


def valid_moves(trial: Trial) -> None:
    """It has a game with a number of rounds. Every query is game.r distinct items in range, and every
    payoff has the shape game.shape and lies within [-1, 1]."""
    if trial.game.rounds is None:
        raise Breach("its game.rounds is None")
    trial.referee(trial.learner(), trial.nature(), _MOST_ROUNDS)


def same_seed(trial: Trial) -> None:
    """Two Natures with the same seed, shown the same predictions, play alike. All randomness comes from the
    rng that each is given, and none keeps its place in its class or a global."""
    twins = trial.nature(), trial.nature()
    if twins[0].game != twins[1].game:
        raise Breach(f"a second Nature had another game: {twins[1].game} is not {twins[0].game}")
    for now, played in enumerate(trial.opening, 1):
        first, second = (_answer(twin, played.prediction.copy()) for twin in twins)
        _require_round(second, first, "in a second Nature", now)


def no_shared_state(trial: Trial) -> None:
    """A Nature plays the same whatever other instances do."""
    rounds, nature, other = trial.opening, trial.nature(), trial.nature(repeat=1)
    for now, played in enumerate(rounds, 1):
        items = tuple(nature.present())
        if now <= (other.game.rounds or 0):
            _answer(other, _one_sided(other.game.shape, played))
        seen = items, np.array(nature.reveal(items, played.prediction.copy()))
        _require_round(seen, (played.items, played.payoff), "beside another instance", now)


def _one_sided(shape: tuple[int, ...], played: Round) -> Floats:
    """All on the outcome that the learner thought least likely."""
    prediction = np.zeros(shape)
    prediction.flat[played.prediction.argmin() % prediction.size] = 1
    return prediction


def arguments_unchanged(trial: Trial) -> None:
    """A Nature does not write into the predictions that it is shown."""
    nature, handed = trial.nature(), [played.prediction.copy() for played in trial.opening]
    for prediction in handed:
        _answer(nature, prediction)
    for now, (prediction, played) in enumerate(zip(handed, trial.opening, strict=True), 1):
        if not np.array_equal(prediction, played.prediction):
            raise Breach(
                f"the prediction of round {now} was {shown(played.prediction)} and became {shown(prediction)}"
            )


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and math.isfinite(value)


def _require_facts(nature: Any, method: OptionalName, now: int) -> None:
    found: Any = (optional_method(nature, method) or dict)()
    if not isinstance(found, Mapping):
        raise Breach(f"in round {now}, {method}() gave {shown(found)}, which is not a mapping")
    scores = found.get("scores", (0, 0))
    valid = {
        "neutral": isinstance(found.get("neutral"), bool | np.bool_),
        "time": _is_number(found.get("time")),
        "scores": method == "facts_after" and np.shape(scores) == (2,) and all(map(_is_number, scores)),
    }
    for key in found:
        if not valid.get(key, True):
            raise Breach(f"in round {now}, {method}() gave {key} = {shown(found[key])}")


def facts(trial: Trial) -> None:
    """facts_before() may give neutral, a truth value, and time, a number. Only facts_after() gives scores,
    two numbers. Asking for either does not change play."""
    nature = trial.nature()
    offering(nature, "facts_after" if optional_method(nature, "facts_after") else "facts_before")
    for now, played in enumerate(trial.opening, 1):
        items = tuple(nature.present())
        _require_facts(nature, "facts_before", now)
        seen = items, np.array(nature.reveal(items, played.prediction.copy()))
        _require_facts(nature, "facts_after", now)
        _require_round(seen, (played.items, played.payoff), "after being asked for facts", now)


def details(trial: Trial) -> None:
    """details() maps names to text, numbers or truth values; its note is text."""
    nature = offering(trial.nature(), "details")
    trial.referee(trial.learner(), nature, _MOST_ROUNDS)
    require_details(nature)


CHECKS = (
    Check(valid_moves, needs=None),
    Check(same_seed),
    Check(no_shared_state, needs="same-seed"),
    Check(arguments_unchanged),
    Check(facts, needs="no-shared-state"),
    Check(details),
)
