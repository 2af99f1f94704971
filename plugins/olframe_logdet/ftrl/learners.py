"""``logdet-ftrl`` and ``mmw``: Algorithm 1, under two regularisers."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

import attrs
import numpy as np

import olframe
from olframe import Floats, Game, Items
from olframe_logdet.ftrl.leader import Leader
from olframe_logdet.ftrl.methods import SETS, Method
from olframe_logdet.ftrl.regularisers import LogDet, Regulariser, VonNeumann

_NAMED = {"logdet": LogDet, "von-neumann": VonNeumann}
type RegulariserLike = Literal["logdet", "von-neumann"] | Regulariser | Callable[[], Regulariser]


def _regulariser(given: RegulariserLike) -> Regulariser:
    found = _NAMED.get(given) if isinstance(given, str) else given
    try:
        built = found() if callable(found) and not isinstance(found, Regulariser) else found
    except TypeError as error:
        raise olframe.InputError(f"the regulariser {given!r} cannot be built: {error}") from error
    if not isinstance(built, Regulariser):
        raise olframe.InputError(
            f"regulariser must be {', '.join(_NAMED)} or an olframe_logdet.ftrl.Regulariser; got {given!r}"
        )
    return built


@attrs.define
class FollowTheRegularisedLeader:
    """Christiano's Algorithm 1: follow the leader under a log-det regulariser, one SDP a round.

    Each round it plays the pseudodistribution A that maximises η·(payoff so far) + R(kA). ``eta`` defaults
    to the step with the best bound. ``tolerance`` is the error that the solver aims to stay within in each
    probability; the bound and the certificate do not rest on it. ``max_side`` replaces the limit on the
    side of the matrix, which keeps a round within a few seconds.

    >>> learner = olframe.make_learner("logdet-ftrl:eta=0.5", Game.max_cut(2))
    >>> learner.update((0, 1), np.array([1.0, -1.0]))
    >>> learner.predict((0, 1)).round(3).tolist()
    [0.914, 0.086]
    """

    game: Game
    rng: np.random.Generator
    solver: Literal["native", "scs", "clarabel"] = "native"
    eta: float | None = None
    regulariser: RegulariserLike = "logdet"
    tolerance: float = 1e-4
    max_side: int | None = None
    _leader: Any = attrs.field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if self.solver not in ("native", "scs", "clarabel"):
            raise olframe.InputError(f"solver must be native, scs or clarabel; got {self.solver!r}")
        if not 1e-8 <= self.tolerance <= 1e-3:
            raise olframe.InputError(f"tolerance must be from 1e-08 to 0.001; got {self.tolerance!r}")
        if self.max_side is not None and self.max_side < 2:
            raise olframe.InputError(f"max_side must be at least 2; got {self.max_side!r}")
        regulariser = _regulariser(self.regulariser)
        if self.game.r != 2:
            advice = "; lifted reduces larger queries to pairs" if self.game.r > 2 else ""
            raise olframe.Unsupported(f"it plays queries of 2 items, not {self.game.r}{advice}")
        method = Method(self.game, regulariser, self.solver, self.tolerance, self.max_side)
        # Any other game of pairs goes by the paper's reduction to labels; in gambling k = n.
        build = Leader if self.game.kind in SETS else partial(olframe.as_local(Leader), rng=self.rng)
        self._leader = build(game=self.game, regulariser=regulariser, eta=self.eta, method=method)

    def predict(self, items: Items) -> Floats:
        return self._leader.predict(items)

    def update(self, items: Items, payoff: Floats) -> None:
        self._leader.update(items, payoff)

    def bound(self) -> float | None:
        return self._leader.bound()

    def certificate(self) -> float:
        return self._leader.certificate()

    def details(self) -> Mapping[str, str | float | bool]:
        return self._leader.details()


@attrs.define
class MatrixMultiplicativeWeights(FollowTheRegularisedLeader):
    """Matrix multiplicative weights: Algorithm 1 under the von Neumann entropy, one SDP a round.

    This is Christiano's account of the method of Hazan, Kale and Shalev-Shwartz. Its bound in max-cut is
    about √(nT ln n), where log-det's is 1.86√(nT).
    """

    regulariser: RegulariserLike = "von-neumann"
