"""The optional protocols of a learner. Each check applies only to a learner that offers its methods."""

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from olframe.base.aliases import Facts, Items
from olframe.checks.trial import (
    Breach,
    Check,
    NotOffered,
    Round,
    Trial,
    offering,
    replayed,
    require_details,
    require_same,
    same,
    shown,
)
from olframe.engine.moves import Foul, Moves
from olframe.errors import Unsupported
from olframe.players.protocols import OptionalName, optional_method

_NEW_ITEMS = 3


def _halves(trial: Trial) -> tuple[Sequence[Round], Sequence[Round]]:
    half = len(trial.opening) // 2
    return trial.opening[:half], trial.opening[half:]


def _require_harmless(trial: Trial, method: OptionalName, ask: Callable[[Any, Items], object]) -> None:
    """Between rounds, ask about a later query. The answer holds still, and play goes on as if unasked."""
    learner, rounds = offering(trial.learner(), method), trial.opening

    def interrupt(at: int) -> None:
        items = rounds[min(at + 1, len(rounds) - 1)].items
        first, second = np.array(ask(learner, items)), np.array(ask(learner, items))
        if not same(first, second):
            raise Breach(f"before round {at + 1}, {method}() gave {shown(first)} and then {shown(second)}")

    predictions = replayed(learner, rounds, interrupt)
    require_same(predictions, [played.prediction for played in rounds], f"after calls of {method}()")


def _per_item(trial: Trial, method: OptionalName, least: float) -> None:
    def ask(learner: Any, items: Items) -> object:
        values = np.asarray(getattr(learner, method)())
        if values.shape != (trial.game.n,):
            raise Breach(f"{method}() gave the shape {values.shape} for {trial.game.n} items")
        if not (np.isfinite(values) & (values >= least)).all():
            raise Breach(f"{method}() gave {shown(values)}")
        return values

    _require_harmless(trial, method, ask)


def forecast(trial: Trial) -> None:
    """forecast(items) is a distribution of shape game.shape, and changes nothing."""
    moves = Moves(trial.game)

    def ask(learner: Any, items: Items) -> object:
        try:
            return moves.distribution(learner.forecast(items))
        except Foul as foul:
            raise Breach(f"forecast({items}) {foul}") from None

    _require_harmless(trial, "forecast", ask)


def draw_probability(trial: Trial) -> None:
    """draw_probability(items) is a number from 0 to 1, and changes nothing."""

    def ask(learner: Any, items: Items) -> object:
        chance = learner.draw_probability(items)
        if not (isinstance(chance, numbers.Real) and 0 <= float(chance) <= 1):
            raise Breach(f"draw_probability({items}) gave {shown(chance)}")
        return chance

    _require_harmless(trial, "draw_probability", ask)


def scores(trial: Trial) -> None:
    """scores() is a finite number for each item, and changes nothing."""
    _per_item(trial, "scores", -np.inf)


def uncertainties(trial: Trial) -> None:
    """uncertainties() is a finite, nonnegative number for each item, and changes nothing."""
    _per_item(trial, "uncertainties", 0)


class _Informant:
    """Replays the opening with side information, of which each key is now and then absent."""

    def __init__(self, trial: Trial) -> None:
        self.game, self._rounds, self._at = trial.game, trial.opening, -1

    def present(self) -> Items:
        self._at += 1
        return self._rounds[self._at].items

    def reveal(self, items: Items, prediction: Any) -> Any:
        return self._rounds[self._at].payoff

    def facts_before(self) -> Facts:
        facts = {"neutral": self._at % 2 == 0, "time": 20_000.0 + 3 * self._at}
        return {key: facts[key] for key, period in (("neutral", 3), ("time", 4)) if self._at % period}

    def facts_after(self) -> Facts:
        return {"scores": _scores(self._rounds[self._at])} if self._at % 5 else {}


def _scores(played: Round) -> tuple[float, float]:
    return (2.0, 1.0) if played.payoff.flat[0] > played.payoff.flat[1] else (0.0, 3.0)


def observe(trial: Trial) -> None:
    """observe(facts) takes any of neutral, time and scores, or none, and leaves the mapping as it was."""
    learner = offering(trial.learner(), "observe")
    trial.referee(learner, _Informant(trial), len(trial.opening))
    facts = {"neutral": True, "time": 20_000.0}
    handed = dict(facts)
    trial.learner().observe(handed)
    if handed != facts:
        raise Breach(f"observe({facts}) left its argument as {handed}")
    _require_harmless(trial, "observe", lambda learner, items: learner.observe({}) or 0)


def grow(trial: Trial) -> None:
    """After grow(n), a learner plays items up to n - 1. Growing to the size that it has changes nothing."""
    game = trial.game
    offering(trial.learner(), "grow")
    if game.rules.asks_once:
        raise NotOffered("it plays only games whose graph is fixed")
    _require_harmless(trial, "grow", lambda learner, items: learner.grow(game.n) or 0)
    try:
        learner = trial.learner(game.replace(rounds=None))
    except Unsupported:
        learner = trial.learner()
    (early, late), n, moves = _halves(trial), game.n + _NEW_ITEMS, Moves(game)
    replayed(learner, early)
    scored = optional_method(learner, "scores") and np.shape(learner.scores()) == (game.n,)
    learner.grow(n)
    shifted = [Round(tuple(item + _NEW_ITEMS for item in at.items), at.prediction, at.payoff) for at in late]
    try:
        for prediction in replayed(learner, shifted):
            moves.distribution(prediction)
    except Foul as foul:
        raise Breach(f"after grow({n}), it {foul}") from None
    if scored and len(learner.scores()) != n:
        raise Breach(f"after grow({n}), scores() gave {len(learner.scores())} numbers")


def state(trial: Trial) -> None:
    """state() is arrays of numbers by name and changes nothing, and a new learner that restores it goes on
    exactly as the old one."""
    learner, (early, late) = offering(trial.learner(), "state", "restore"), _halves(trial)
    replayed(learner, early)
    saved = {}
    for name, array in learner.state().items():
        if not (
            isinstance(name, str)
            and isinstance(array, np.ndarray | np.generic)
            and array.dtype.kind in "biuf"
        ):
            raise Breach(f"state() gave {shown(name)}: {shown(array)}, which is not an array of numbers")
        saved[name] = np.array(array)
    expected, resumed = [played.prediction for played in late], len(early) + 1
    require_same(replayed(learner, late), expected, "after a call of state()", resumed)
    heir = trial.learner()
    heir.restore(saved)
    require_same(replayed(heir, late), expected, f"restored after {len(early)} rounds", resumed)


def study(trial: Trial) -> None:
    """study(items, payoff) is the same as predict and then update."""
    learner, (early, late) = offering(trial.learner(), "study"), _halves(trial)
    for played in early:
        learner.study(played.items, played.payoff.copy())
    expected, because = [played.prediction for played in late], f"after studying {len(early)} rounds"
    require_same(replayed(learner, late), expected, because, len(early) + 1)


def update_many(trial: Trial) -> None:
    """update_many(items, payoffs, facts) is the same as observe, predict and update on each row in turn,
    and writes into none of its arguments."""
    early, late = _halves(trial)
    index = np.arange(len(early))
    known = {
        "neutral": index % 3 == 0,
        "time": 20_000.0 + 3 * index,
        "scores": np.array([*map(_scores, early)]),
    }
    for facts in ({}, known):
        batched, stepped = offering(trial.learner(), "update_many"), trial.learner()
        rows = {
            "items": np.array([at.items for at in early]),
            "payoffs": np.array([at.payoff for at in early]),
        }
        handed = {name: array.copy() for name, array in (rows | facts).items()}
        batched.update_many(handed["items"], handed["payoffs"], {key: handed[key] for key in facts})
        for name, array in (rows | facts).items():
            if not np.array_equal(handed[name], array):
                raise Breach(f"update_many() wrote into its {name}")
        tell = stepped.observe if facts and optional_method(stepped, "observe") else lambda facts: None
        for at, played in enumerate(early):
            tell({key: known[key][at].item() for key in ("neutral", "time")})
            stepped.predict(played.items)
            tell({"scores": _scores(played)})
            stepped.update(played.items, played.payoff.copy())
        because = f"after a batch of {len(early)} rounds {'with' if facts else 'without'} facts"
        require_same(replayed(batched, late), replayed(stepped, late), because, len(early) + 1)


def details(trial: Trial) -> None:
    """details() maps names to text, numbers or truth values; its note is text."""
    learner = offering(trial.learner(), "details")
    replayed(learner, trial.opening)
    require_details(learner)


# These compare two runs, which means something only if learners are independent and repeatable.
_COMPARING = (forecast, draw_probability, scores, uncertainties, observe, grow, state, study, update_many)
CHECKS = (*(Check(check, needs="no-shared-state") for check in _COMPARING), Check(details))
