"""The evidence that a vertex is of a class. Each feature means the same for every class."""

import math
from typing import NamedTuple

import olframe
from olframe_graphs.guarded.cache import inner
from olframe_graphs.guarded.field import Field, read
from olframe_graphs.guarded.nearest import Nearest
from olframe_graphs.guarded.profiles import Profiles, along, usual_size
from olframe_graphs.guarded.terrain import Terrain


class Features(NamedTuple):
    """A number for each feature. A class's share is that of the labels so far."""

    share: float
    log_share: float
    field: float
    """The class's part of the mass."""
    balanced_field: float
    """That part beyond its share, once each class's field has a total in proportion to its share."""
    neighbours: float
    their_neighbours: float
    nearest_label: float
    mixing: float
    """How much likelier the neighbours' classes are beside this class than beside any."""
    degree: float
    """The same for the degree, which is taken to be log-normal in each class."""
    regression: float
    regression_far_from_labels: float
    likeness_to_centre: float


PRIORS = {
    "share": ((4.4, 0.8), (4.4, 1.1)),
    "log_share": ((0.0, 0.45), (0.0, 0.35)),
    "field": ((0.45, 0.55), (0.0, 1.2)),
    "balanced_field": ((3.5, 0.55), (1.2, 1.4)),
    "neighbours": ((0.0, 0.25), (0.0, 0.5)),
    "their_neighbours": ((0.18, 0.12), (0.17, 0.27)),
    "nearest_label": ((2.2, 1.0), (2.0, 3.4)),
    "mixing": ((0.27, 0.09), (0.5, 0.13)),
    "degree": ((1.6, 0.65), (1.8, 0.65)),
    "regression": ((0.8, 0.65), (2.2, 0.9)),
    "regression_far_from_labels": ((0.0, 1.25), (5.5, 3.4)),
    "likeness_to_centre": ((2.6, 1.25), (5.8, 2.5)),
}
"""Each weight's mean and standard deviation, for classes that are regions and for noisy communities."""

# The masses at which the field counts for half, the nearest label does, and the regression's second weight.
_FAINT, _FAR, _FAIRLY_FAR = 0.005, 0.02, 0.1
_IMAGINED_LINKS = 10.0

READINGS = 7
VOTES = 1
"""``describe`` needs so many rows of room, and leaves the neighbours' votes in this one."""
_FIELD, _FURTHER_VOTES, _SHARE, _FIT, _MIXING, _BALANCED = 0, 2, 3, 4, 5, 6


@inner
def describe(
    terrain: Terrain,
    field: Field,
    nearest: Nearest,
    profiles: Profiles,
    vertex: int,
    room: olframe.Floats,
    out: olframe.Floats,
) -> None:
    """Fill a row of ``out`` with the features of each class."""
    classes, shared, count = profiles.classes, profiles.shared[0], len(profiles.classes)
    read(terrain, field.rows, vertex, room)
    everywhere = mass = balanced_mass = voters = fits = 0.0
    for c in range(count):
        everywhere += abs(field.totals[c])
    for c in range(count):
        room[_SHARE, c] = (classes[c]["count"] + 1) / (shared["count"] + count)
        mass += room[_FIELD, c]
        room[_BALANCED, c] = room[_FIELD, c] * room[_SHARE, c] * everywhere / (abs(field.totals[c]) + 1e-9)
        balanced_mass += room[_BALANCED, c]
        room[_FIT, c], room[_MIXING, c] = along(classes[c]["fit"], terrain.points, vertex), 0.0
        fits += room[_FIT, c]
        voters += room[VOTES, c]
    for other in range(count):
        if room[VOTES, other] > 0:
            rarity = (shared["links"] + count) / (classes[other]["links"] + 1)
            for c in range(count):
                beside = profiles.mixing[other, c] * rarity + _IMAGINED_LINKS
                odds = beside / (classes[c]["links"] + _IMAGINED_LINKS)
                room[_MIXING, c] += room[VOTES, other] * math.log(odds)

    size, variance = terrain.sizes[vertex], (shared["scatter"] + 2) / (shared["count"] + 4)
    for c in range(count):
        own, share = classes[c], room[_SHARE, c]
        regression = room[_FIT, c] - share * fits
        features = Features(
            share=share,
            log_share=math.log(share),
            field=room[_FIELD, c] / (mass + 1e-5),
            balanced_field=(room[_BALANCED, c] - share * balanced_mass) / (balanced_mass + _FAINT),
            neighbours=_log_odds(room[VOTES, c], 2 * share),
            their_neighbours=_log_odds(room[_FURTHER_VOTES, c], 0.1 * share),
            nearest_label=(nearest.labels[vertex] == c) * _FAR / (mass + _FAR),
            mixing=room[_MIXING, c] / math.sqrt(voters + 1),
            degree=-((size - usual_size(own, shared)) ** 2) / (2 * variance),
            regression=regression,
            regression_far_from_labels=regression * _FAIRLY_FAR / (mass + _FAIRLY_FAR),
            likeness_to_centre=along(own["centre"], terrain.points, vertex) * own["reach"],
        )
        for j in range(len(features)):
            out[c, j] = features[j]


@inner
def _log_odds(votes: float, imagined: float) -> float:
    """How far the votes raise a class above the ``imagined`` ones that it starts with."""
    return math.log(1 + votes / imagined) if votes > 0 else 0.0
