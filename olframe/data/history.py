"""Pairwise results, as every reader delivers them."""

from __future__ import annotations

import attrs
import numpy as np
from numpy.typing import NDArray

from olframe.data.words import quoted
from olframe.protocols import Floats, Ints

TIME, A_DATE = "a time", "a date"
"""The convention that says what the times are, and its value where they are days since 1970."""


@attrs.frozen(eq=False)
class History:
    """The rows that can be learned, in time order; rows of equal or no time keep the source's order.

    ``items[row]`` holds two indices into ``names``, which are listed as they first occur in that order.
    An outcome is +1 (the first wins, or the same side), -1 (the opposite) or 0 (a draw). ``times`` is in
    days since 1970 where the source had dates. ``notes`` are sentences for the user, such as how many
    rows were left out and why. ``conventions`` records what only a whole column could settle, such as
    whether the day or the month comes first; hand it to the reader of a later file to keep the two alike.
    """

    names: list[str]
    items: Ints
    outcomes: NDArray[np.int8]
    scores: Floats | None = None
    times: Floats | None = None
    neutral: NDArray[np.bool_] | None = None
    notes: tuple[str, ...] = ()
    conventions: dict[str, str] = attrs.field(factory=dict)
    numeric: bool = False
    """A frame held the names as whole numbers."""

    def __len__(self) -> int:
        return len(self.outcomes)

    def describe(self, row: int) -> str:
        """A row, for a message."""
        first, second = (quoted(self.names[item]) for item in self.items[row])
        text = f"the row of {first} and {second}"
        if self.times is None:
            return text
        if self.conventions.get(TIME) == A_DATE:
            return f"{text} on {np.datetime64(int(self.times[row] // 1), 'D')}"
        return f"{text} at time {self.times[row]:.10g}"


@attrs.frozen(eq=False)
class Pairs:
    """Pairs to predict, in the source's order. ``items[row]`` indexes ``names``; a missing time is NaN."""

    names: list[str]
    items: Ints
    times: Floats | None = None
    neutral: NDArray[np.bool_] | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.items)
