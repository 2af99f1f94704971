"""Step sizes, and the regret bounds that they give.

If ``a`` is the regulariser's range, and the steps are η₁ ≥ η₂ ≥ ...,

    regret ≤ a/η_T + Σₜ (the cost of round t)

With the rounds' true costs that is the certificate, and with the worst it is the bound. If the horizon is
hidden, round t takes the step for the horizon 2^⌈log₂t⌉.
"""

import abc
import math
import numbers

import attrs

import olframe

MAX_ETA = 0.625
"""From this step on the bound of :class:`Steps` is infinite."""

MIN_ETA = 1e-12
"""Below this step a round's change is lost in rounding."""


class Schedule(abc.ABC):
    """``eta`` if it is given, else the best step for ``rounds``. Rounds count from 1."""

    rounds: int | None
    eta: float | None

    @property
    @abc.abstractmethod
    def range(self) -> float:
        """``a``: the most that the regulariser varies over the feasible set."""

    @abc.abstractmethod
    def best(self, horizon: float) -> float:
        """The step that gives the least bound for this horizon."""

    @abc.abstractmethod
    def cost(self, eta: float) -> float:
        """The most that one round adds to the certificate."""

    def at(self, t: int, costs: float = 0.0) -> float:
        """The step of round ``t``, if the rounds before it have had these true ``costs``."""
        if self.eta is not None:
            return self.eta
        return self.best(self.rounds or self.holds_until(t))

    def holds_until(self, t: int) -> float:
        """The last round that has the step of round ``t``; infinite if the step never changes."""
        if self.eta is not None or self.rounds is not None:
            return math.inf
        return 1 << max(t - 1, 0).bit_length()

    def holds_below(self, costs: float) -> float:
        """The costs at which the step that follows ``costs`` is lowered."""
        return math.inf

    def bound(self, played: int = 0) -> float:
        """The regret guaranteed over the horizon or, if it is hidden or passed, over ``played`` rounds."""
        last = max(played, self.rounds or 0)
        return self.certificate(last, self.worst_costs(last))

    def worst_costs(self, rounds: int) -> float:
        done, costs = 0, 0.0
        while done < rounds:
            end = int(min(self.holds_until(done + 1), rounds))
            costs += (end - done) * self.cost(self.at(end))
            done = end
        return costs

    def certificate(self, played: int, costs: float) -> float:
        """The regret guaranteed after ``played`` rounds whose true costs add up to ``costs``."""
        return self.range / self.at(played, costs) + costs


@attrs.frozen
class Steps(Schedule):
    """For logdet(I + kA), with ``n`` items of ``k`` labels. The best bound is 2√(1.25aT) + 1.6a.

    >>> steps = Steps(n=32, k=2, rounds=3200)
    >>> round(steps.at(1), 4), round(steps.bound(), 1)
    (0.0665, 631.2)
    """

    n: int
    k: int
    rounds: int | None
    eta: float | None = None

    def __attrs_post_init__(self) -> None:
        eta = self.eta
        if eta is not None and (
            isinstance(eta, bool) or not isinstance(eta, numbers.Real) or not MIN_ETA <= eta < MAX_ETA
        ):
            raise olframe.InputError(
                f"eta must be positive (at least {MIN_ETA:g}) and below {MAX_ETA}; got {eta!r}"
            )

    @property
    def range(self) -> float:
        return self.n * (self.k - 1) * math.log(2)

    def best(self, horizon: float) -> float:
        return 1 / (1.6 + math.sqrt(1.25 * horizon / self.range))

    def cost(self, eta: float) -> float:
        return 1.25 * eta / (1 - 1.6 * eta)
