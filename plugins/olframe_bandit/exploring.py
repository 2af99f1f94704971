"""Teach a learner from the share of rounds that explore.

A share ε of each prediction is uniform over the m outcomes. A draw becomes a *lesson* with the chance that it
came from that share, so each outcome is a lesson with the chance ε/m, whatever was predicted. A lesson pays
the outcome what it was seen to pay, and every other the opposite: in the mean, 2ε/m times the true payoffs,
less a constant. If the base's bound for ⌈εT⌉ rounds is R,

    expected regret ≤ (1 - ε)·(mR/2ε + √(T/ε)) + 2(1 - 1/m)·εT

The root pays for the rounds after the base's last lesson.
"""

import math
from functools import partial

import numpy as np

import olframe
from olframe_common.epochs import Epochs
from olframe_common.settings import number_within

_DEFAULT = olframe.learner_factory("logdet-omd")


def bandit(
    game: olframe.Game,
    rng: np.random.Generator,
    base: olframe.LearnerFactory = _DEFAULT,
    exploration: float | None = None,
) -> Epochs:
    """Any learner under bandit feedback, by exploring: a √T bound becomes T^(2/3), in expectation.

    ``exploration`` is the share of each prediction that is uniform. The default suits the base's bound.

    >>> match = olframe.play("bandit", "planted:game=local,n=4,k=3,rounds=2000", feedback="bandit")
    >>> match.bound_in_expectation
    True
    """
    if game.rules.asks_once:
        raise olframe.Unsupported("bandit is for games whose items come again, and here each comes once")
    if exploration is not None:
        number_within("exploration", exploration, 1e-6, 1)
    return Epochs(game, partial(Exploring, rng=rng, base=base, exploration=exploration))


class Exploring:
    """One :class:`olframe_common.epochs.Epoch` of ``bandit``."""

    def __init__(
        self,
        game: olframe.Game,
        rng: np.random.Generator,
        base: olframe.LearnerFactory,
        exploration: float | None,
    ) -> None:
        self._rng, self._shape, rounds, m = rng, game.shape, game.rounds or 1, math.prod(game.shape)
        price = 2 * (1 - 1 / m)  # the most that a uniform guess can lose
        if exploration is None:  # the best, if the base's bound grows as √T; without one, suppose √(nT)
            whole = _bound(base(game.replace(), rng)) or math.sqrt(game.n * rounds)
            exploration = min(0.5, ((m * whole / 2 + math.sqrt(rounds)) / (2 * price * rounds)) ** (2 / 3))
        self.exploration, self._lessons_left = exploration, math.ceil(exploration * rounds)
        self._base = base(game.replace(rounds=self._lessons_left), rng)
        self.bound = _bound(self._base)
        if self.bound is not None:
            advised = m * self.bound / (2 * exploration) + math.sqrt(rounds / exploration)
            self.bound = (1 - exploration) * advised + price * exploration * rounds

    def advise(self, items: olframe.Items) -> olframe.Floats:
        advice = np.asarray(self._base.predict(items), np.float64)
        if advice.shape != self._shape:
            raise olframe.IllegalMove(
                f"bandit's base gave a prediction of shape {advice.shape}, not {self._shape}"
            )
        return advice

    def learn(self, items: olframe.Items, outcome: int, payoff: float, chance: float) -> None:
        if self._lessons_left and self._rng.random() * chance < self.exploration / math.prod(self._shape):
            lesson = np.full(self._shape, -payoff)
            lesson.flat[outcome] = payoff
            self._base.update(items, lesson)
            self._lessons_left -= 1


def _bound(learner: olframe.Learner) -> float | None:
    own = olframe.optional_method(learner, "bound")
    return own() if own else None
