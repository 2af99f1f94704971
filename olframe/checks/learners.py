"""What every learner must do."""

import contextlib
from collections.abc import Iterator

import numpy as np

from olframe.base.aliases import Floats, Items
from olframe.checks.trial import OPENING, Breach, Caution, Check, Trial, replayed, require_same, same, shown
from olframe.errors import Unsupported

_MOSTLY = 0.75


class _Awkward:
    """A Nature's queries, with legal payoffs other than ±1: fractions, draws and zeros."""

    def __init__(self, trial: Trial) -> None:
        self._nature, self._rng = trial.nature(), np.random.default_rng(abs(trial.seed))
        self.game, self.present = trial.game, self._nature.present

    def reveal(self, items: Items, prediction: Floats) -> Floats:
        self._nature.reveal(items, prediction)
        fractions = self._rng.uniform(-1, 1, self.game.shape)
        return [fractions, fractions, 0 * fractions, np.ones(self.game.shape)][self._rng.integers(4)]


def valid_moves(trial: Trial) -> None:
    """Every prediction is a distribution of shape game.shape, for any payoffs in [-1, 1], whether
    game.rounds is a number or None. A learner refuses a game by raising olframe.Unsupported when built."""
    trial.match("known")
    with _noted("with game.rounds = None"), contextlib.suppress(Unsupported):
        trial.match("hidden")
    with _noted("with payoffs that include fractions and draws"):
        trial.referee(trial.learner(), _Awkward(trial), OPENING)


@contextlib.contextmanager
def _noted(circumstance: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(circumstance)
        raise


def same_seed(trial: Trial) -> None:
    """Two learners with the same seed play alike. All randomness comes from the rng that each is given."""
    twins = trial.learner(), trial.learner()
    for now, played in enumerate(trial.opening, 1):
        first, second = (np.array(twin.predict(played.items)) for twin in twins)
        require_same([second], [first], "in a second learner", now)
        for twin in twins:
            twin.update(played.items, played.payoff.copy())


def no_shared_state(trial: Trial) -> None:
    """A learner plays the same whatever other instances do. Nothing that it learns is kept in its class, a
    global or a default argument."""
    rounds, learner = trial.opening, trial.learner()
    others = [trial.learner(repeat=repeat) for repeat in (1, 2)]
    predictions = []
    for at, played in enumerate(rounds):
        predictions.append(np.array(learner.predict(played.items)))
        for other in others:  # between its two calls, they learn the opposite, backwards
            elsewhere = rounds[at if trial.game.order is not None else -1 - at]
            other.predict(elsewhere.items)
            other.update(elsewhere.items, -elsewhere.payoff)
        learner.update(played.items, played.payoff.copy())
    require_same(predictions, [played.prediction for played in rounds], "beside other instances")


def arguments_unchanged(trial: Trial) -> None:
    """A learner writes into neither the payoffs nor the game that it is handed."""
    game, handed = trial.game.replace(), []
    learner = trial.learner(game)
    for played in trial.opening:
        handed.append(played.payoff.copy())
        learner.predict(played.items)
        learner.update(played.items, handed[-1])
    for now, (payoff, played) in enumerate(zip(handed, trial.opening, strict=True), 1):
        if not np.array_equal(payoff, played.payoff):
            raise Breach(f"the payoff of round {now} was {shown(played.payoff)} and became {shown(payoff)}")
    if game != trial.game:
        raise Breach("the game's graph or order was changed")


def sampling(trial: Trial) -> None:
    """A randomised learner returns its distribution, not an action that it has drawn."""
    rounds = trial.opening
    own, other = (
        np.array([at.prediction for at in rounds]),
        np.array(replayed(trial.learner(repeat=1), rounds)),
    )
    certain = np.all([each.reshape(len(rounds), -1).max(axis=1) == 1 for each in (own, other)], axis=0)
    if certain.mean() >= _MOSTLY and not same(own[certain], other[certain]):
        raise Caution(
            "its predictions are certain and change with its rng, as sampled actions do. Nature sees the "
            "prediction, and so can make each one wrong. Return the probabilities that it draws from"
        )


CHECKS = (
    Check(valid_moves, needs=None),
    Check(same_seed),
    Check(no_shared_state, needs="same-seed"),
    Check(arguments_unchanged),
    Check(sampling, needs="same-seed"),
)
