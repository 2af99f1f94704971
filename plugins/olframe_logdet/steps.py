"""The step size and the regret bound that both log-det learners share.

With ``a = n(k-1)·ln 2``, the regulariser's range, and steps η₁ ≥ η₂ ≥ ... below 0.625,

    regret ≤ a/η_T + Σₜ 1.25ηₜ/(1 - 1.6ηₜ)

which is least at η = 1/(1.6 + √(1.25T/a)), where it equals 2√(1.25aT) + 1.6a. If the horizon is hidden,
round t takes the step for the horizon 2^⌈log₂t⌉.
"""

from __future__ import annotations

import math
import numbers

import attrs

import olframe

MAX_ETA = 0.625
"""From this step on the bound is infinite, and a round can make the learner's matrix indefinite."""

MIN_ETA = 1e-12
"""Below this step a round's change is lost in rounding."""


def check_eta(eta: float | None) -> None:
    """Refuse a step for which the bound is no theorem."""
    if eta is None:
        return
    if isinstance(eta, bool) or not isinstance(eta, numbers.Real) or not MIN_ETA <= eta < MAX_ETA:
        raise olframe.InputError(
            f"eta must be positive (at least {MIN_ETA:g}) and below {MAX_ETA}; got {eta!r}"
        )


@attrs.frozen
class Steps:
    """The steps for ``n`` items of ``k`` labels: ``eta`` if it is given, else the best for ``rounds``.

    Rounds count from 1.

    >>> steps = Steps(n=32, k=2, rounds=3200)
    >>> round(steps.at(1), 4), round(steps.bound(), 1)
    (0.0665, 631.2)
    """

    n: int
    k: int
    rounds: int | None
    eta: float | None = None

    def __attrs_post_init__(self) -> None:
        check_eta(self.eta)

    @property
    def range(self) -> float:
        """``a``: the most that the regulariser varies over the feasible set."""
        return self.n * (self.k - 1) * math.log(2)

    def best(self, horizon: float) -> float:
        """The step that gives the least bound for this horizon."""
        return 1 / (1.6 + math.sqrt(1.25 * horizon / self.range))

    def cost(self, eta: float) -> float:
        """The most that one round adds to the certificate."""
        return 1.25 * eta / (1 - 1.6 * eta)

    def at(self, t: int) -> float:
        """The step of round ``t``."""
        if self.eta is not None:
            return self.eta
        return self.best(self.rounds or self.holds_until(t))

    def holds_until(self, t: int) -> float:
        """The last round that has the step of round ``t``; infinite if the step never changes."""
        if self.eta is not None or self.rounds is not None:
            return math.inf
        return 1 << max(t - 1, 0).bit_length()

    def bound(self, played: int = 0) -> float:
        """The regret guaranteed over the horizon or, if it is hidden or passed, over ``played`` rounds."""
        last = max(played, self.rounds or 0)
        done, costs = 0, 0.0
        while done < last:
            end = int(min(self.holds_until(done + 1), last))
            costs += (end - done) * self.cost(self.at(end))
            done = end
        return self.certificate(last, costs)

    def certificate(self, played: int, costs: float) -> float:
        """The regret guaranteed after ``played`` rounds whose true costs add up to ``costs``."""
        return self.range / self.at(played) + costs
