"""``auto``, put together for the game at hand."""

import numpy as np

import olframe
from olframe_auto.labels import MeanField
from olframe_guard.guarded import Guarded
from olframe_guard.leaning import GuardedLean
from olframe_guard.regret import RegretGuard


def auto(game: olframe.Game, rng: np.random.Generator) -> olframe.Learner:
    """The most accurate practical predictor, under a guard, with nothing to tune.

    >>> learner = olframe.make_learner("auto", olframe.Game.gambling(3))
    >>> learner.update((0, 1), np.array([1.0, -1.0]))
    >>> learner.predict((0, 1)).tolist()
    [1.0, 0.0]
    """
    if game.rules.asks_once:
        return olframe.learner_factory("rel-guarded")(game, rng)
    if game.kind not in ("gambling", "max-cut", "clusters"):
        return Guarded(olframe.as_local(MeanField)(game, rng), RegretGuard(game, rng))
    # Importing these imports Numba.
    from olframe_auto.observer import Observer

    if game.kind == "gambling":
        from olframe_auto.matches.learner import Matches

        return GuardedLean(Observer(Matches(game)), RegretGuard(game, rng))
    from olframe_auto.signs.learner import Signs

    return GuardedLean(Observer(Signs(game)), RegretGuard(game, rng))


def _groups(n: int) -> object:
    """The rater of a model that has any number of clusters, which no ``Game`` has."""
    from olframe_auto.groups.learner import Groups

    return Groups(n)


auto.groups = _groups  # type: ignore[attr-defined]
