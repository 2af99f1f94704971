"""Go on from the state that olframe 0.1.0 saved: that of the shift 1 and of Algorithm 1's steps."""

import numpy as np

import olframe
from olframe_logdet.steps import Schedule, Steps

SHIFT = 1.0


def accounts(
    sums: olframe.Floats, played: int, old: Steps, old_weight: float, new: Schedule, new_weight: float
) -> olframe.Floats:
    """The accounts with which the same matrix goes on under the ``new`` steps.

    The regret so far plus (the divergence to a labeling)/η is at most a/η plus the costs, where η is the next
    round's step. No new step is smaller than the old, so that still holds, and a/η stays charged in full.
    """
    costs, past_bound, past_certificate = map(float, sums)
    old_start, new_start = old.certificate(played + 1, 0.0), new.certificate(played + 1, 0.0)
    surcharge = old_weight * old_start - new_weight * new_start
    past_bound += surcharge + old_weight * old.worst_costs(played) - new_weight * new.worst_costs(played)
    return np.array([costs * old_weight / new_weight, past_bound, past_certificate + surcharge, SHIFT])
