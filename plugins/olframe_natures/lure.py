"""The ``lure`` Nature."""

import attrs

from olframe import Floats, Items
from olframe_natures.generated import Generated, lean


@attrs.define(eq=False, slots=False)
class Lure(Generated):
    """Answers by a hidden labeling until the learner leans toward it, then against it."""

    threshold: float = 0.15

    def reveal(self, items: Items, prediction: Floats) -> Floats:
        return self.payoff if lean(prediction, self.payoff) < self.threshold else -self.payoff
