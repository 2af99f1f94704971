"""Mix experts that come and go, so that none gains much on the mixture while it is there.

An expert's stake is split evenly over the rates η = ½, ¼, .... In a round where it earns 2r more than the
mixture, each part is multiplied by 1 + ηr. The mixture weighs an expert by Σ η·(its part), so the gains and
losses cancel, and no part ever passes the sum of all stakes. As ln(1 + x) ≥ x - x² for x ≥ -½,

    Σr ≤ ln(all stakes / the part's first value)/η + η·Σr²
"""

import math

import numpy as np

from olframe import Floats

_RATES = 0.5 ** np.arange(1, 17)
_LEAST = 1e-200  # a part that underflowed to 0 could never recover


class Bets:
    """The wealth of the expert in each seat."""

    def __init__(self) -> None:
        self._wealth = np.zeros((0, len(_RATES)))

    def seat(self, seat: int, stake: float) -> None:
        """Put a new expert in this seat, which may be the first unused one."""
        if seat == len(self._wealth):
            self._wealth = np.pad(self._wealth, ((0, 1), (0, 0)))
        self._wealth[seat] = stake / len(_RATES)

    def weights(self) -> Floats:
        weights = self._wealth @ _RATES
        return weights / weights.sum()

    def settle(self, leads: Floats) -> None:
        """End a round in which each expert earned so much more than the mixture."""
        self._wealth *= 1 + np.multiply.outer(leads / 2, _RATES)
        np.maximum(self._wealth, _LEAST, out=self._wealth)


def greatest_lead(rounds: int, share: float) -> float:
    """The most that an expert with this ``share`` of the stakes so far can gain in so many rounds.

    >>> round(greatest_lead(10_000, 0.1))
    950
    """
    return 2 * float((math.log(len(_RATES) / share) / _RATES + _RATES * rounds).min())
