"""River's recommenders as olframe learners."""

import olframe
from olframe_river.recommenders import Baseline, BiasedMF, FunkMF


@olframe.hookimpl
def olframe_learners() -> dict[str, type]:
    return {"river-baseline": Baseline, "river-funk-mf": FunkMF, "river-biased-mf": BiasedMF}
