"""What a comparator is given, and what it gives back."""

import attrs
import numpy as np

from olframe.base.aliases import Floats, Ints


@attrs.frozen(eq=False)
class Totals:
    """The sparse sum of a stream: ``sums[q]`` is the total payoff table of the query ``queries[q]``."""

    queries: Ints
    sums: Floats

    @classmethod
    def of(cls, items: Ints, payoffs: Floats) -> Totals:
        """Add up the rows that ask the same query. The queries come out sorted."""
        items, payoffs = np.asarray(items, dtype=np.int64), np.asarray(payoffs, dtype=np.float64)
        if not len(items):
            return cls(items, payoffs)
        order = np.lexsort(items.T[::-1])
        items = items[order]
        starts = np.flatnonzero(np.concatenate([[True], (items[1:] != items[:-1]).any(axis=1)]))
        return cls(items[starts], np.add.reduceat(payoffs[order], starts))

    def compact(self) -> tuple[Ints, Totals]:
        """The items that occur, and the totals with those renumbered from 0."""
        used, renumbered = np.unique(self.queries, return_inverse=True)
        return used, Totals(renumbered.reshape(self.queries.shape), self.sums)

    def ceiling(self) -> float:
        """The payoff of giving every query its own best outcome, which no labeling beats."""
        return float(self.sums.max(axis=tuple(range(1, self.sums.ndim))).sum())


@attrs.frozen(eq=False)
class Best:
    """A bracket on the best labeling's payoff.

    ``labeling`` earns ``lower``, no labeling earns more than ``upper``, and ``method`` says why.
    """

    lower: float
    upper: float
    method: str
    labeling: Ints = attrs.field(repr=False)
