"""A pair of items is a user and an item, and the first outcome's advantage in payoff is the rating.

River is imported when a learner is built, since every olframe command imports every installed plugin.
"""

import abc
from typing import Any

import attrs
import numpy as np

import olframe


@attrs.define
class Recommender(abc.ABC):
    game: olframe.Game
    rng: np.random.Generator
    rate: float = 0.1
    l2: float = 0.0
    model: Any = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        if self.rate <= 0 or self.l2 < 0:
            raise olframe.InputError(f"rate must be above 0 and l2 at least 0; got {self.rate} and {self.l2}")
        if self.game.r != 2 or self.game.shape != (2,):
            raise olframe.Unsupported("a recommender rates pairs of items with two outcomes")
        from river import optim, reco

        self.model = self.build(reco, optim.SGD(self.rate), seed=int(self.rng.integers(2**32)))

    @abc.abstractmethod
    def build(self, reco: Any, sgd: Any, seed: int) -> Any:
        """River's model."""

    def pair(self, items: olframe.Items) -> olframe.Items:
        return items if self.game.directed else tuple(sorted(items))

    def predict(self, items: olframe.Items) -> olframe.Floats:
        rating = min(max(self.model.predict_one(*self.pair(items)), -1), 1)
        return np.array([1 + rating, 1 - rating]) / 2

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        self.model.learn_one(*self.pair(items), float(payoff[0] - payoff[1]) / 2)


@attrs.define
class Baseline(Recommender):
    """River's Baseline: a global mean, and a bias for each item in each position."""

    def build(self, reco: Any, sgd: Any, seed: int) -> Any:
        return reco.Baseline(optimizer=sgd, l2=self.l2, seed=seed)


@attrs.define
class FunkMF(Recommender):
    """River's FunkMF: the product of two latent vectors."""

    factors: int = attrs.field(default=10)

    @factors.validator
    def _at_least_one(self, attribute: object, factors: int) -> None:
        if factors < 1:
            raise olframe.InputError(f"factors must be at least 1; got {factors}")

    def build(self, reco: Any, sgd: Any, seed: int) -> Any:
        return reco.FunkMF(self.factors, optimizer=sgd, l2=self.l2, seed=seed)


@attrs.define
class BiasedMF(FunkMF):
    """River's BiasedMF: the biases and the latent vectors together."""

    def build(self, reco: Any, sgd: Any, seed: int) -> Any:
        return reco.BiasedMF(self.factors, sgd, sgd, l2_bias=self.l2, l2_latent=self.l2, seed=seed)
