"""Simple learners to measure the others against."""

from collections.abc import Callable

import olframe
from olframe_baselines.elo import Elo
from olframe_baselines.hedge import Hedge
from olframe_baselines.per_query import PerQuery
from olframe_baselines.uniform import Uniform

_HEDGE = olframe.as_local(Hedge)


@olframe.hookimpl
def olframe_learners() -> dict[str, Callable[..., olframe.Learner]]:
    return {"uniform": Uniform, "per-query": PerQuery, "hedge": _HEDGE, "elo": Elo}
