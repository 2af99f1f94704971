"""The two learners, each put together for the game at hand."""

from __future__ import annotations

from typing import Any

import numpy as np

import olframe
from olframe_auto.backstop import Backstop
from olframe_auto.guarded import Guarded, joined
from olframe_auto.labels import Labels
from olframe_auto.stranger import Stranger

_AUTO = olframe.learner_factory("auto")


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
        return Guarded(olframe.as_local(Labels)(game, rng), Backstop(game, rng))
    # Importing these imports Numba.
    from olframe_auto.bettor import Bettor
    from olframe_auto.proposers import Observer

    if game.kind == "gambling":
        from olframe_auto.matches.learner import Matches

        return Bettor(Observer(Matches(game)), Backstop(game, rng))
    from olframe_auto.signs.learner import Signs

    return Bettor(Observer(Signs(game)), Backstop(game, rng))


def guard(
    game: olframe.Game,
    rng: np.random.Generator,
    learner: olframe.LearnerFactory = _AUTO,
    base: olframe.LearnerFactory | None = None,
) -> olframe.Learner:
    """Any learner, held to the regret bound of a guaranteed one plus 2 + 0.1√(nT).

    ``base`` is the guaranteed learner: by default ``logdet-omd`` for pairs and ``lifted`` otherwise.

    >>> match = olframe.play("guard:learner=per-query", "lure:n=8,rounds=400")
    >>> match.regret.upper <= match.certificate <= match.bound
    True
    """
    if game.rules.asks_once:
        if base is not None:
            raise olframe.Unsupported("in a game of vertex labels the guard takes no base")
        return _guard_on_vertices(game, rng, Stranger(learner(game.replace(), rng), game))
    backstop = Backstop(game, rng, base)
    return Guarded(Stranger(learner(game.replace(), rng), game), backstop)


def _guard_on_vertices(game: olframe.Game, rng: np.random.Generator, stranger: Stranger) -> olframe.Learner:
    def proposer(game: olframe.Game, rng: np.random.Generator) -> Stranger:
        return stranger

    guarded: Any = olframe.learner_factory(olframe.Spec("rel-guarded", learner=proposer))(game, rng)
    return _Annotated(guarded, stranger)


class _Annotated:
    """``learner``, whose details also tell of the faults of ``stranger``."""

    def __init__(self, learner: Any, stranger: Stranger) -> None:
        self.predict, self.update, self.forecast = learner.predict, learner.update, learner.forecast
        self.bound, self.mistake_bound = learner.bound, learner.mistake_bound
        self.details = lambda: joined(stranger.details(), learner.details())
