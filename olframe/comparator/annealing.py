"""A good labeling by simulated annealing: the lower end of a bracket."""

import math
from collections.abc import Sequence

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.base.kernels import kernel

_WORK = 1e8  # sweeps × table entries that a sweep can touch
_MOST_SWEEPS_PER_ITEM = 200
_FEWEST_SWEEPS = 20
_SWEEPS_PER_RUN = 400
_HOT, _WARM, _COLD = 0.8, 0.3, 0.1  # temperatures, in units of an item's typical field


@kernel(inline="always")
def _shift_fields(  # type: ignore[no-untyped-def]
    fields, labels, members, strides, table, weight, skipped
) -> None:
    """Add ``weight`` times one table to the field of each member but ``skipped``."""
    entry = 0
    for place in range(len(members)):
        entry += strides[place] * labels[members[place]]
    for place in range(len(members)):
        item = members[place]
        if item != skipped:
            first = entry - strides[place] * labels[item]
            for label in range(fields.shape[1]):
                fields[item, label] += weight * table[first + strides[place] * label]


@kernel
def _anneal(
    labels: Ints,
    fields: Floats,
    queries: Ints,
    strides: Ints,
    tables: Floats,
    table_of: Ints,
    weights: Floats,
    starts: Ints,
    incident: Ints,
    temperatures: Floats,
    seed: int,
) -> None:
    """Metropolis sweeps. ``fields[i, a]`` is what item i's queries would pay if it had label a."""
    n, k = fields.shape
    for q in range(len(queries)):
        _shift_fields(fields, labels, queries[q], strides, tables[table_of[q]], weights[q], -1)
    state = np.uint64(seed)
    for temperature in temperatures:
        for item in range(n):
            # One step of Knuth's congruential generator gives both the new label and the chance.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            old = labels[item]
            new = (old + 1 + np.int64(state >> np.uint64(16)) % 65536 * (k - 1) // 65536) % k
            gain = fields[item, new] - fields[item, old]
            chance = np.int64(state >> np.uint64(32)) / 2.0**32
            if gain < -16 * temperature or (gain <= 0 and chance >= 0.9 * math.exp(gain / temperature)):
                continue
            for label, sign in ((old, -1.0), (new, 1.0)):
                labels[item] = label
                for at in range(starts[item], starts[item + 1]):
                    q = incident[at]
                    _shift_fields(
                        fields, labels, queries[q], strides, tables[table_of[q]], sign * weights[q], item
                    )


def anneal(
    n: int, queries: Ints, tables: Floats, weights: Floats, guesses: Sequence[Ints], quick: bool
) -> Ints:
    """Search for labels that maximise Σ weight·table[labels of the query].

    ``tables`` holds one table for each query, or one for all. Each guess is refined at a low temperature,
    and the other runs start hot. The work is fixed by the size, so the answer is the same every time.
    """
    (m, r), k = queries.shape, tables.shape[1]
    flat = np.ascontiguousarray(tables.reshape(len(tables), -1))
    table_of, strides = np.arange(m) % len(tables), k ** np.arange(r)[::-1]
    queries = np.ascontiguousarray(queries)
    incident = np.argsort(queries.ravel(), kind="stable") // r
    starts = np.concatenate([[0], np.cumsum(np.bincount(queries.ravel(), minlength=n))])
    spans = np.ptp(flat, axis=1)[table_of] * weights
    typical = np.sqrt(np.bincount(queries.ravel(), np.repeat(spans**2, r), n)).mean() + 1e-300

    sweeps = min(_MOST_SWEEPS_PER_ITEM * n, _WORK / (m * r * (r - 1) * k / 4 + n)) / (16 if quick else 1)
    hot_runs = max(1, int(sweeps / max(_SWEEPS_PER_RUN, 8 * n)))
    length = max(_FEWEST_SWEEPS, int(sweeps / hot_runs))
    rng = np.random.default_rng(0)
    runs = [(guess.astype(np.int64), _WARM, max(_FEWEST_SWEEPS, length // 4)) for guess in guesses]
    runs += [(rng.integers(k, size=n), _HOT, length) for _ in range(hot_runs)]
    for labels, first, count in runs:
        cooling = np.concatenate([np.geomspace(first, _COLD, count), np.geomspace(_COLD, 1e-9, 8)]) * typical
        seed = int(rng.integers(2**62))
        _anneal(
            labels,
            np.zeros((n, k)),
            queries,
            strides,
            flat,
            table_of,
            weights,
            starts,
            incident,
            cooling,
            seed,
        )
    found = [*guesses, *(labels for labels, _, _ in runs)]
    return max(found, key=lambda labels: flat[table_of, labels[queries] @ strides] @ weights)
