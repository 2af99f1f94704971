"""Convert the state that olframe 0.1.0 saved, whose features and filters were known only by position."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

import olframe

if TYPE_CHECKING:
    from olframe_auto.storing import Learned

_FILTERS = "fixed steady wide quick narrow_margins steady_margins wide_margins quick_margins".split()  # noqa: SIM905
_OF_A_MATCH = """home own_home_advantages pairs_mean_surprise pairs_recent_surprises pairs_last_surprise
    immediate_rematch last_surprise alternating_surprises form experience being_new time_away activity
    correction_by_hindsight recent_opponents lead_if_true_to_form lead_if_in_doubt"""
_OF_A_PAIR = """one last_sign last_sign_in_this_order last_sign_in_the_other_order mean_sign shared_effects
    effects_in_the_other_roles low_rank_sign low_rank_surprise walks_of_two_steps walks_of_three_steps
    common_neighbours factors_of_the_roles quick_factors recent_signs_in_this_order"""
_OF_AN_END = """steady_effect drifting_effect latest_surprises recent_surprises_in_this_role fickleness
    experience being_new time_away"""
_MATCHES = {
    "main": [*(f"{name}_lead" for name in _FILTERS), *_OF_A_MATCH.split()],
    "draw": ["rate_of_draws", "unevenness", "taste_for_draws"],
}
_SIGNS = {
    "main": [
        *_OF_A_PAIR.split(),
        *(f"{end}_{name}" for end in ("first", "second") for name in _OF_AN_END.split()),
    ],
    "bend": ["within_0.7", "within_1.5", "within_3", "unbent"],
}
_BY_FILTER = ("model.home", "model.home_known", "model.field", "model.shared", "items.own", "items.known")


def upgraded(state: olframe.State, fresh: Learned, kernels: ModuleType) -> olframe.State:
    """What is new starts as in a ``fresh`` model. The mixture has trusted the old model all along."""
    new: dict[str, Any] = {**fresh.state(), **state}
    rounds, prior = state["model.rounds"], new["model.prior_trust"]
    new["model.moments"], new["model.trust"] = (
        rounds,
        (prior + rounds * (np.arange(prior.size) == 0)) / (rounds + 1),
    )
    new["model.ticks"] = state["model.rounds"]
    new["items.timeless"] = np.zeros_like(state["items.dated"])
    is_match = "draw" in kernels.REGRESSIONS
    for name, was in (_MATCHES if is_match else _SIGNS).items():
        old = "model." if name == "main" else f"model.{name}_"
        found = _regression(
            state[f"{old}weights"][0], state[f"{old}covariance"][0], was, kernels.REGRESSIONS[name]
        )
        if is_match and name == "main":
            found |= _relevance(state, was, kernels.REGRESSIONS[name].names, found)
        new |= {f"model.{name}.{field}": np.asarray(value)[None] for field, value in found.items()}
    if is_match:
        new |= {"model.shared": state["model.tide"], "items.community": state["items.circle"]}
        new["items.elo"] = np.zeros((len(state["items.dated"]), *kernels.ITEM["elo"].shape), np.float32)
        kept = [_FILTERS.index(name) for name in kernels.filters.NAMES]
        new |= {name: new[name][:, kept] for name in _BY_FILTER}
        new["model.evidence"] = state["model.evidence"][:, kept[: kernels.filters.ON_RESULTS]]
    return new


def _shared(names: list[str], was: list[str]) -> tuple[list[int], list[int]]:
    """Where the features that remain are now, and where they were."""
    both = [name for name in names if name in was]
    return list(map(names.index, both)), list(map(was.index, both))


def _regression(weights: Any, covariance: Any, was: list[str], features: Any) -> dict[str, Any]:
    """The Gaussian over the weights, given that those of the features that are gone are 0.

    A feature that is new has its prior.
    """
    means, variances = np.array([(each.mean, each.variance) for each in features]).T
    places, kept = _shared(features.names, was)
    precision, found, spread = np.linalg.inv(covariance), means.copy(), np.diag(variances)
    spread[np.ix_(places, places)] = given = np.linalg.inv(precision[np.ix_(kept, kept)])
    found[places] = given @ (precision @ weights)[kept]
    return {"means": means, "variances": variances, "weights": found, "covariance": spread}


def _relevance(
    state: olframe.State, was: list[str], names: list[str], found: dict[str, Any]
) -> dict[str, Any]:
    """The likelihood that, with the same prior variances, gives the weights that were ``found``."""
    places, kept = _shared(names, was)
    information, priors = np.zeros((len(names),) * 2), found["variances"].copy()
    information[np.ix_(places, places)] = state["model.information"][0][np.ix_(kept, kept)]
    priors[places] = state["model.priors"][0][kept]
    pull = (information + np.diag(1 / priors)) @ (found["weights"] - found["means"])
    return {"information": information, "priors": priors, "pull": pull, "cases": state["model.rounds"][0]}
