"""``logdet-omd``: mirror descent with the log-det regulariser."""

import numpy as np

import olframe


def logdet_omd(
    game: olframe.Game, rng: np.random.Generator | None = None, eta: float | None = None
) -> olframe.Learner:
    """Log-det mirror descent: the bound of logdet-ftrl, by one small update a round.

    It plays every game of pairs. ``eta`` replaces the step size that the theory gives.

    >>> learner = logdet_omd(olframe.Game.max_cut(100, rounds=5000))
    >>> learner.update((3, 7), np.array([1.0, -1.0]))
    >>> learner.predict((3, 7)).round(3).tolist()
    [0.589, 0.411]
    """
    if game.r != 2:
        advice = "use lifted, which reduces them to pairs" if game.r > 2 else "lifted plays r > 2"
        raise olframe.Unsupported(f"logdet-omd plays pairs, and these queries have r = {game.r}; {advice}")
    if game.kind == "local":
        from olframe_logdet.omd.tables import Tables

        return Tables(game, eta)
    from olframe_logdet.omd.pairs import BY_KIND

    if game.kind in BY_KIND:
        return BY_KIND[game.kind](game, eta)
    return olframe.as_local(logdet_omd)(game, rng, eta=eta)


@olframe.hookimpl
def olframe_learners() -> dict[str, object]:
    return {"logdet-omd": logdet_omd}
