"""Mirror descent with the log-det regulariser: ``logdet-omd``, ``logdet-ada`` and ``logdet-bandit``."""

from functools import partial
from typing import Any

import numpy as np

import olframe
from olframe_common.epochs import Epochs
from olframe_common.settings import number_within
from olframe_logdet.omd.schedules import Adaptive, Planned, Tuning
from olframe_logdet.steps import MIN_ETA

_ETAS = MIN_ETA, 100
_SHIFTS = 0.01, 100


def logdet_omd(
    game: olframe.Game,
    rng: np.random.Generator | None = None,
    eta: float | None = None,
    shift: float | None = None,
) -> olframe.Learner:
    """Log-det mirror descent: regret at most 1.57√(nT) in max-cut, by one small update a round.

    It plays every game of pairs. The regulariser is logdet(X + ``shift``·I). The shift and the step ``eta``
    default to those with the least bound.

    >>> learner = logdet_omd(olframe.Game.max_cut(100, rounds=5000))
    >>> learner.update((3, 7), np.array([1.0, -1.0]))
    >>> learner.predict((3, 7)).round(3).tolist()
    [0.608, 0.392]
    """
    steps = partial(Planned, eta=None if eta is None else number_within("eta", eta, *_ETAS))
    shift = None if shift is None else number_within("shift", shift, *_SHIFTS)
    return _descent(game, rng, Tuning("logdet-omd", steps, shift))


def logdet_ada(game: olframe.Game, rng: np.random.Generator | None = None) -> olframe.Learner:
    """Log-det mirror descent whose step follows its costs: no horizon, and little regret on easy streams.

    It plays every game of pairs. Its worst case is 1.7 times that of logdet-omd with a known horizon.

    >>> learner = logdet_ada(olframe.Game.max_cut(100))
    >>> learner.update((3, 7), np.array([1.0, -1.0]))
    >>> learner.predict((3, 7)).round(3).tolist()
    [0.874, 0.126]
    """
    return _descent(game, rng, Tuning("logdet-ada", Adaptive, shift=0.075))


def logdet_bandit(game: olframe.Game) -> Epochs:
    """Log-det mirror descent under bandit feedback: expected regret O(√(nT·ln(T/n))) in max-cut.

    It also plays clusters and gambling, where its regret grows as T^(2/3).

    >>> match = olframe.play("logdet-bandit", "planted:n=8,rounds=2000", feedback="bandit")
    >>> match.bound_in_expectation, round(match.bound / (8 * 2000) ** 0.5, 1)
    (True, 2.1)
    """
    from olframe_logdet.omd.bandit import Estimating
    from olframe_logdet.omd.pairs import BY_KIND

    if game.kind not in BY_KIND:
        raise olframe.Unsupported(f"logdet-bandit plays {', '.join(BY_KIND)}; for {game.kind} use bandit")
    return Epochs(game, Estimating)


def _descent(game: olframe.Game, rng: np.random.Generator | None, tuning: Tuning) -> Any:
    if game.r != 2:
        advice = "use lifted, which reduces them to pairs" if game.r > 2 else "lifted plays r > 2"
        raise olframe.Unsupported(f"{tuning.name} plays pairs, and these queries have r = {game.r}; {advice}")
    from olframe_logdet.omd.pairs import BY_KIND

    if game.kind in BY_KIND:
        return BY_KIND[game.kind](game, tuning)
    from olframe_logdet.omd.tables import Tables

    return olframe.as_local(Tables)(game, rng, tuning=tuning)


@olframe.hookimpl
def olframe_learners() -> dict[str, object]:
    return {"logdet-omd": logdet_omd, "logdet-ada": logdet_ada, "logdet-bandit": logdet_bandit}
