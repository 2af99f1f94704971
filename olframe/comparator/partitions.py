"""The best cut, or the best partition into at most k clusters."""

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.comparator.bracket import CEILING, EXACT, SEMIDEFINITE, bracket, tighten
from olframe.comparator.enumeration import enumerate_labelings, is_quick
from olframe.comparator.totals import Best, Totals


def best_partition(n: int, k: int, totals: Totals, quick: bool) -> Best:
    """A partition earns every query's payoff for "different", plus a gain for each pair that it joins."""
    constant = float(totals.sums[:, 1].sum())
    merged = Totals.of(np.sort(totals.queries, axis=1), totals.sums[:, 0] - totals.sums[:, 1])
    used, merged = Totals(merged.queries[merged.sums != 0], merged.sums[merged.sums != 0]).compact()
    pairs, gains, m = merged.queries, merged.sums, len(used)
    if not m:
        return bracket(n, used, used, constant, constant, EXACT)
    k = min(k, m)

    def payoff(labels: Ints) -> float:
        return constant + float(gains[labels[pairs[:, 0]] == labels[pairs[:, 1]]].sum())

    if is_quick(m, k, quick):
        labels = enumerate_labelings(m, Totals(pairs, gains[:, None, None] * np.eye(k)))
        return bracket(n, used, labels, payoff(labels), payoff(labels), EXACT)

    from olframe.comparator.annealing import anneal

    ceiling = float(gains[gains > 0].sum())
    certified, guess = _certificate(m, k, pairs, gains, quick)
    labels = anneal(m, pairs, np.eye(k)[None], gains, [np.zeros(m, dtype=np.int64), guess], quick)
    lower, method = payoff(labels), SEMIDEFINITE if certified < ceiling else CEILING
    return bracket(n, used, labels, lower, tighten(lower, constant + min(certified, ceiling), gains), method)


def _certificate(m: int, k: int, pairs: Ints, gains: Floats, quick: bool) -> tuple[float, Ints]:
    """An upper end on the sum of the gains joined, and a labeling rounded from the relaxation.

    Place the clusters at the corners of a regular simplex: a pair is joined to the extent
    1/k + (k-1)/k·⟨u, v⟩. Pairs outside the heaviest items are given their best outcome. Dropping part of a
    negative gain can only raise the maximum; for k > 2 that often lowers the relaxation, which forgets
    that ⟨u, v⟩ ≥ -1/(k-1).
    """
    import scipy.sparse

    from olframe.comparator.semidefinite import Relaxation, core, most_rows

    heaviest, places = core(pairs, gains, most_rows(m, quick))
    inside = (places >= 0).all(axis=1)
    outside = float(np.maximum(gains[~inside], 0).sum())
    value, guess = np.inf, np.zeros(m, dtype=np.int64)
    for share in (1.0,) if k == 2 else (1.0, 0.7, 0.45, 0.25, 0.1):
        kept = np.where(gains[inside] < 0, share, 1.0) * gains[inside]
        half = scipy.sparse.coo_array(
            (kept * (k - 1) / (2 * k), tuple(places[inside].T)), (len(heaviest),) * 2
        )
        relaxed, constant = Relaxation(half + half.T, 1, quick), outside + float(kept.sum()) / k
        if constant + relaxed.value >= value:
            break
        value, best = constant + relaxed.value, (constant, relaxed)
    constant, relaxed = best
    directions = np.random.default_rng(0).standard_normal((relaxed.vectors.shape[1], k))
    guess[heaviest] = (relaxed.vectors @ directions).argmax(axis=1)
    return constant + relaxed.upper(), guess
