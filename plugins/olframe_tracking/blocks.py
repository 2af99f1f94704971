"""The blocks of rounds that copies of the base play. Rounds count from 0.

A block of level j has ``unit``·2ʲ rounds, and starts at a multiple of that. Only level 0 starts in round 0,
so no level has to be known before it is needed.
"""

from collections.abc import Iterator

import attrs


@attrs.frozen
class Blocks:
    unit: int

    def length(self, level: int) -> int:
        return self.unit << level

    def starting(self, t: int) -> range:
        """The levels that start a block in round ``t``."""
        units, rest = divmod(t, self.unit)
        return range(0 if rest else max(1, (units & -units).bit_length()))

    def total_length(self, rounds: int) -> int:
        """Of all the blocks that start within so many rounds."""
        last = max(rounds - 1, 0)
        lengths = map(self.length, range((last // self.unit).bit_length()))
        return self.unit + sum(last // length * length for length in lengths)

    def within(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """The level and number of a few blocks that cover ``start:stop``, but for under a unit at each end.

        >>> list(Blocks(10).within(5, 125))
        [(0, 1), (1, 0), (2, 0), (2, 1)]
        """
        t = -(-start // self.unit) * self.unit
        while t + self.unit <= stop:
            level = max(level for level in self.starting(t) if t + self.length(level) <= stop)
            yield level, t // self.length(level) - (level > 0)
            t += self.length(level)
