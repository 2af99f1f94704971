"""Fit a partition and the rates of :mod:`evidence` to all the judgements, each in turn."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from olframe_auto.groups import search
from olframe_auto.groups.evidence import DENSEST
from olframe_auto.groups.web import Web, fill

USUAL_NOISE, _WORST_NOISE = 0.05, 0.4
_BOLD_ROUNDS, _CAREFUL_ROUNDS, _SWEEPS, _SETTLED = 13, 2, 3, 1e-3
_WEDGES = 50_000
_CYCLE = 2  # the judgements that one spare pair is taken to test

Array = NDArray[Any]


def fitted(n: int, rows: Array, later: int) -> Web:
    """``rows`` are two items and a sign. There is room for ``later`` more."""
    rows = rows[rows[:, 2] != 0]
    keys, places = np.unique(_keys(rows[:, 0], rows[:, 1]), return_inverse=True)
    pairs = np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)
    counts = np.bincount(2 * places + (rows[:, 2] < 0), minlength=2 * len(keys)).reshape(-1, 2)
    web = Web.of(n, pairs, later)
    fill(web, pairs, counts)
    model, order = web.models, np.flatnonzero(web.items["degree"]).astype(np.int32)
    first, second = pairs[counts[:, 0] > 0].T.copy()
    same = sparse.coo_array((np.ones(len(first), bool), (first, second)), (n, n))
    parts = connected_components(same, directed=False)[1]
    model["contradictions"] = np.count_nonzero(counts[parts[pairs[:, 0]] == parts[pairs[:, 1]], 1])
    model["inside"] = _closure(keys, pairs[counts[:, 0] > counts[:, 1]])
    if not model["contradictions"][0]:
        search.gather(web, first, second)
        _estimate(web, pairs, counts)
        return web
    _estimate(web, pairs, counts)
    model["noise"], model["vote"] = USUAL_NOISE, -_logit(USUAL_NOISE)
    # No small set is worth joining until some have grown, so at first no item may stay alone.
    for turn in range(_BOLD_ROUNDS + _CAREFUL_ROUNDS):
        model["boldness"] = math.log(len(order)) * (turn < _BOLD_ROUNDS)
        _settle(search.move_items, web, order)
        if turn > 1:
            search.split_groups(web, order)
            model["boldness"] = 0
            for bar in (2 * model["vote"][0], 0.0):
                _settle(search.merge_groups, web, order, bar)
            _estimate(web, pairs, counts)
    _settle(search.move_items, web, order)
    return web


def _keys(first: Array, second: Array) -> Array:
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)


def _settle(sweep: Any, web: Web, order: Array, *more: float) -> None:
    for _ in range(_SWEEPS):
        if sweep(web, order, *more) <= _SETTLED * len(order):
            break


def _logit(chance: float) -> float:
    return math.log(chance / (1 - chance))


def _closure(keys: Array, same: Array) -> float:
    """How often two items that match a third are themselves a judged pair: the density inside groups.

    A partition's own density would not do, since a wrong merge lowers it, and so excuses itself.
    """
    centres, ends = np.concatenate([same, same[:, ::-1]]).T
    order, degrees = np.argsort(centres, kind="stable"), np.bincount(centres)
    centres, ends = centres[order], ends[order]
    at = np.flatnonzero(degrees[centres] > 1)
    at = at[:: 1 + len(at) // _WEDGES]
    start, degree = (np.cumsum(degrees) - degrees)[centres[at]], degrees[centres[at]]
    other = start + (at - start + np.random.default_rng(0).integers(1, degree)) % degree
    wanted = _keys(ends[at], ends[other])
    closed = np.count_nonzero(keys.take(np.searchsorted(keys, wanted), mode="clip") == wanted)
    return min((closed + 1) / (len(at) + 2), DENSEST)


def _estimate(web: Web, pairs: Array, counts: Array) -> None:
    model, is_known = web.models, web.items["degree"] > 0
    sizes = web.groups["size"][web.labels[is_known]].astype(np.int64)
    n, judged, (first, second) = max(len(sizes), 2), len(pairs), pairs.T
    ties = np.zeros(4)
    search.count_ties(web, ties)
    further, room, stray, compared = ties
    inside, totals = web.labels[first] == web.labels[second], counts[:, 0] + counts[:, 1]

    # A judgement shows the noise only where others could have overruled it: on a cycle, or if repeated.
    matches = int(np.count_nonzero(inside))
    spare = max(matches - round((1 - 1 / sizes).sum()), 0)
    repeated = totals[inside & (totals > 1)].sum()
    tested = min(totals[inside].sum(), _CYCLE * spare + repeated) + compared
    noise = min((counts[inside, 1].sum() + stray + 0.5) / (tested + 0.5 / USUAL_NOISE), _WORST_NOISE)

    # The share of the judged pairs that match. That of all pairs follows from how many of a group's pairs
    # are judged, or from how complete the groups found are; sparse judgements inflate either.
    seen = ((counts[:, 0] / totals).sum() + 1) / (judged + 2)
    share = max((seen - noise) / (1 - 2 * noise), (matches + 0.5) / (judged + 2) / 2)
    share, everyone = min(share, 1 - 1 / (judged + 2)), n * (n - 1) / 2
    recall = min(max((spare + 1) / (share * judged + 2), share**2 / 2), 1)
    matching = min((share * judged + 0.5) / model["inside"][0], ((sizes - 1).sum() / 2 + 0.5) / recall)
    chosen = min(matching / (everyone + 1), share, 0.4)

    model["noise"], model["vote"], model["tested"], model["items"] = noise, -_logit(noise), tested, n
    model["judged"], model["chosen"] = _logit(share), _logit(chosen)
    model["picked"] = (share - chosen) / (1 - share)
    model["across"] = min((further + 1) / (room + (everyone + 2) / (judged + 1)), DENSEST)
