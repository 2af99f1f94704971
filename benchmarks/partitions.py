"""Judgements of planted groups, and what union-find makes of them."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components


class Design(NamedTuple):
    """Of the judged pairs, a ``share`` is drawn from within groups, and the rest from within blocks of so
    many groups, as when a matcher proposes lookalikes; or from all items. A ``skew`` makes sizes unequal."""

    items: int
    groups: int
    judgements: int
    share: float = 0.0
    block: int = 0
    skew: float = 0.0


def planted(design: Design, noise: float, seed: int) -> tuple[Any, Any, Any]:
    """Each item's group, the judged pairs, and their signs."""
    rng, (n, k, count, share, block, skew) = np.random.default_rng(seed), design
    weights = rng.permutation(np.arange(1.0, k + 1) ** -skew)
    groups = np.sort(rng.choice(k, n, p=weights / weights.sum()))
    first = rng.integers(n, size=3 * count)
    width = np.where(rng.random(len(first)) < share, 1, block or k)
    start = groups[first] // width * width
    second = rng.integers(np.searchsorted(groups, start), np.searchsorted(groups, start + width))
    pairs = np.column_stack([first, second])[first != second][:count]
    is_same = (groups[pairs[:, 0]] == groups[pairs[:, 1]]) ^ (rng.random(len(pairs)) < noise)
    names = rng.permutation(n)
    return groups[np.argsort(names)], names[pairs], 2 * is_same.astype(np.int64) - 1


def union_find(n: int, pairs: Any, signs: Any) -> Any:
    same = pairs[signs > 0].T
    return connected_components(sparse.coo_array((np.ones(same.shape[1]), same), (n, n)), directed=False)[1]


def pairwise_errors(found: Any, truth: Any) -> int:
    """The pairs of items that one labeling puts together and the other apart."""

    def together(labels: Any) -> int:
        sizes = np.unique(labels, return_counts=True)[1]
        return int((sizes * (sizes - 1) // 2).sum())

    return together(found) + together(truth) - 2 * together(found.astype(np.int64) * len(truth) + truth)


def settled(n: int, pairs: Any, signs: Any, seed: int, count: int = 2000) -> tuple[Any, Any]:
    """Some pairs that union-find settles, and whether they match: others from the parts of a judged pair."""
    rng, parts = np.random.default_rng(seed), union_find(n, pairs, signs)
    order, chosen = np.argsort(parts), parts[pairs[rng.integers(len(pairs), size=count)]]
    asked = order[rng.integers(*(np.searchsorted(parts[order], chosen + end) for end in (0, 1)))]
    asked = asked[asked[:, 0] != asked[:, 1]]
    return asked, parts[asked[:, 0]] == parts[asked[:, 1]]


def frame_of(pairs: Any, signs: Any) -> pl.DataFrame:
    return pl.DataFrame({"first": pairs[:, 0], "second": pairs[:, 1], "sign": signs})


def labels_of(clusters: list[set[Any]], n: int) -> Any:
    """A number for each item's cluster. An item that was never judged is alone."""
    labels = np.arange(n)
    for cluster in map(list, clusters):
        labels[cluster] = cluster[0]
    return labels
