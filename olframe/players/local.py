"""Let a learner for ``Game.local`` play every other game."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from olframe.base.aliases import Floats, Items
from olframe.errors import IllegalMove, TooLarge
from olframe.games.game import MAX_OUTCOMES, Game
from olframe.players.parameters import parameters, wanted
from olframe.players.protocols import Learner, require_feedback
from olframe.players.wrapper import Wrapper


class _Translated(Wrapper):
    """Pulls each payoff back to label tuples, and pushes each distribution forward to outcomes."""

    withheld = ("mistake_bound", "draw_probability", "scores", "uncertainties", "grow")

    def __init__(self, game: Game, inner: Learner) -> None:
        require_feedback(inner, "full")
        super().__init__(inner)
        self.game = game
        self._labels_shape = (game.k,) * game.r
        every_tuple = np.indices(self._labels_shape).reshape(game.r, -1).T
        self._map = game.outcomes(every_tuple).reshape(len(every_tuple), -1)

    def _forecast(self, items: Items) -> Floats:
        return self._push(self.inner.forecast(self._query(items)))

    def _query(self, items: Items) -> Items:
        """Where the order of a pair means nothing, the learner meets only one."""
        return items if self.game.directed else tuple(sorted(items))

    def _push(self, distribution: Floats) -> Floats:
        if np.shape(distribution) != self._labels_shape:
            raise IllegalMove(
                f"a learner in as_local predicts tuples of labels, in the shape {self._labels_shape}, "
                f"not {np.shape(distribution)}"
            )
        return (np.ravel(distribution) @ self._map).reshape(self.game.shape)

    def predict(self, items: Items) -> Floats:
        return self._push(self.inner.predict(self._query(items)))

    def update(self, items: Items, payoff: Floats) -> None:
        self.inner.update(self._query(items), (self._map @ np.ravel(payoff)).reshape(self._labels_shape))


class _LocalFactory:
    """Has the signature of the factory that it wraps, so specs reach the same parameters."""

    def __init__(self, factory: Callable[..., Learner]) -> None:
        self.__wrapped__ = factory
        self.__name__ = getattr(factory, "__name__", type(factory).__name__)
        self.__doc__ = factory.__doc__
        own = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=each.default, annotation=each.type
            )
            for name, each in parameters(factory).items()
            if name not in ("game", "rng")
        ]
        given = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in ("game", "rng")]
        self.__signature__ = inspect.Signature(given + own)

    def __call__(self, game: Game, rng: np.random.Generator, **params: Any) -> Learner:
        if game.k**game.r > MAX_OUTCOMES:
            raise TooLarge(
                f"as a local game this has {game.k}^{game.r} outcomes a round; the limit is {MAX_OUTCOMES:,}"
            )
        local = Game.local(game.n, game.k, game.r, game.rounds)
        inner = self.__wrapped__(**wanted(self.__wrapped__, game=local, rng=rng), **params)
        return inner if game.kind == local.kind else _Translated(game, inner)


def as_local(factory: Callable[..., Learner]) -> Callable[..., Learner]:
    """Turn the class of a learner for ``Game.local`` into a factory that plays every game.

    Every game is a local game seen through a map from label tuples to outcomes, so payoffs, regret and
    bounds carry over. In gambling k = n, which suits only a handful of teams.
    """
    return _LocalFactory(factory)
