"""The best labeling in a local game: any number of labels, and queries of any size."""

import itertools

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.comparator.bracket import CEILING, EXACT, SEMIDEFINITE, bracket, tighten
from olframe.comparator.enumeration import enumerate_labelings, is_quick
from olframe.comparator.totals import Best, Totals


def best_labeling(n: int, totals: Totals, quick: bool) -> Best:
    used, totals = totals.compact()
    m = len(used)
    if not m:
        return bracket(n, used, used, 0.0, 0.0, EXACT)
    k, r = totals.sums.shape[1], totals.queries.shape[1]
    if r == 1 or is_quick(m, k, quick):
        labels = _sorted(totals).sums.argmax(axis=1) if r == 1 else enumerate_labelings(m, totals)
        payoff = _payoff(totals, labels)
        return bracket(n, used, labels, payoff, payoff, EXACT)

    from olframe.comparator.annealing import anneal

    totals = _sorted(totals)
    labels = anneal(m, totals.queries, totals.sums, np.ones(len(totals.sums)), [], quick)
    lower, upper, method = _payoff(totals, labels), totals.ceiling(), CEILING
    if lower < upper and (certified := _certificate(totals, quick)) < upper:
        upper, method = certified, SEMIDEFINITE
    flat = totals.sums.reshape(len(totals.sums), -1)
    return bracket(n, used, labels, lower, tighten(lower, upper, flat - flat[:, :1]), method)


def _payoff(totals: Totals, labels: Ints) -> float:
    return float(totals.sums[np.arange(len(totals.sums)), *labels[totals.queries].T].sum())


def _sorted(totals: Totals) -> Totals:
    """Merge the queries that name the same items in another order."""
    distinct, which = np.unique(np.argsort(totals.queries, axis=1), axis=0, return_inverse=True)
    sums = np.empty_like(totals.sums)
    for index, order in enumerate(distinct):
        rows = which.ravel() == index
        sums[rows] = totals.sums[rows].transpose(0, *(order + 1))
    return Totals.of(np.sort(totals.queries, axis=1), sums)


def _certificate(totals: Totals, quick: bool) -> float:
    """An upper end from the semidefinite relaxation of each table's terms in one and two labels.

    Label a is the unit vector ``corners[a]`` of a regular simplex, so those terms are a quadratic form;
    an extra item, always at the first axis, carries the linear ones. What remains of each table, and each
    query outside the heaviest items, is given its best outcome.
    """
    import scipy.linalg
    import scipy.sparse

    from olframe.comparator.semidefinite import Relaxation, core, most_rows

    k, r = totals.sums.shape[1], totals.queries.shape[1]
    width, axes = k - 1, set(range(1, r + 1))
    spans = np.ptp(totals.sums, axis=tuple(axes))
    rows = most_rows((int(totals.queries.max()) + 2) * width, quick)
    heaviest, places = core(totals.queries, spans, max(0, rows // width - 1))
    inside = (places >= 0).all(axis=1)
    if not inside.any():
        return np.inf
    places, rest = places[inside], totals.sums[inside]
    corners = scipy.linalg.helmert(k).T * np.sqrt(k / width)
    coordinates = corners * width / k  # a centred table is corners @ (coordinatesᵀ @ table)
    side = (len(heaviest) + 1) * width
    half = scipy.sparse.csr_array((side, side))

    def take(*kept: int) -> Floats:
        """Remove from ``rest`` its centred term in these axes, and return it."""
        term = rest.mean(axis=tuple(axes - set(kept)), keepdims=True)
        for axis in kept:
            term = term - term.mean(axis=axis, keepdims=True)
        np.subtract(rest, term, out=rest)
        return term.reshape(len(rest), *(k,) * len(kept))

    def entries(first: Ints, second: Ints, blocks: Floats) -> object:
        block, row, column = np.ix_(*map(np.arange, blocks.shape))
        where = np.broadcast_arrays(first[block] * width + row, second[block] * width + column)
        return scipy.sparse.coo_array((blocks.ravel() / 2, (where[0].ravel(), where[1].ravel())), half.shape)

    for a in range(r):
        half += entries(
            places[:, a], np.full(len(rest), len(heaviest)), (take(a + 1) @ coordinates)[..., None]
        )
    for a, b in itertools.combinations(range(r), 2):
        half += entries(places[:, a], places[:, b], coordinates.T @ take(a + 1, b + 1) @ coordinates)
    outside = Totals(totals.queries[~inside], totals.sums[~inside])
    return (
        outside.ceiling() + Totals(places, rest).ceiling() + Relaxation(half + half.T, width, quick).upper()
    )
