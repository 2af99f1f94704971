"""A model of clusters: any number of groups, from judgements that two items are the same or different."""

from typing import Any

import attrs

from olframe import defaults
from olframe.errors import Unsupported
from olframe.predictor.history import History
from olframe.predictor.raters import Maker, Opening, Rater, capacity_for
from olframe.predictor.roster import Name


@attrs.frozen
class GroupMaker(Maker):
    """Its learner's factory has ``groups(n)``, which gives a rater with the further method ``labels()``."""

    def __attrs_post_init__(self) -> None:
        if not hasattr(self.blueprint.factory, "groups"):
            raise Unsupported(
                f"the learner {self.blueprint.spec} cannot find how many clusters there are; "
                f"use {defaults.PREDICTOR}"
            )

    @property
    def is_mixed(self) -> bool:
        return True

    def rater(self, names: int, opening: Opening | None = None) -> Rater:
        factory: Any = self.blueprint.factory
        return factory.groups(capacity_for(names))

    def guard(self, names: int, opening: Opening | None = None) -> None:
        """Against any number of groups, the guard's bound says no more than learning each pair apart."""


def clusters(history: History) -> list[set[Name]]:
    """The largest first, and then by the name that came first."""
    rater: Any = history.timeline.rater()
    names, found = history.roster.names, dict[int, set[Name]]()
    for item, label in sorted(zip(history.timeline.seated().tolist(), rater.labels().tolist(), strict=False)):
        found.setdefault(label, set()).add(names[item])
    return sorted(found.values(), key=len, reverse=True)
