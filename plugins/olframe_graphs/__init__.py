"""The learners of the vertex games, and the lecture's star."""

import olframe
from olframe_graphs.guarded.learner import RelGuarded
from olframe_graphs.harmonic import Harmonic
from olframe_graphs.neighbours import Neighbours
from olframe_graphs.quadratic import RelQuadratic
from olframe_graphs.rel.learner import Rel
from olframe_graphs.star import StarGraph


@olframe.hookimpl
def olframe_learners() -> dict[str, type]:
    return {
        "rel": Rel,
        "rel-quadratic": RelQuadratic,
        "rel-guarded": RelGuarded,
        "neighbours": Neighbours,
        "harmonic": Harmonic,
    }


@olframe.hookimpl
def olframe_natures() -> dict[str, type]:
    return {"star-graph": StarGraph}
