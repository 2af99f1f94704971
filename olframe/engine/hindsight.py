"""What the best labeling would have earned: of a whole stream, or of each of its segments."""

import itertools
import math
import operator
from collections import OrderedDict
from collections.abc import Callable, Iterable
from hashlib import sha256

import numpy as np

from olframe.comparator.totals import Totals
from olframe.engine.match import Bracket
from olframe.engine.moves import show
from olframe.engine.trace import Trace
from olframe.errors import IllegalMove
from olframe.games.game import Game

_REMEMBERED = 1024
_brackets: OrderedDict[tuple[object, ...], tuple[Bracket, str]] = OrderedDict()


def best_payoff(game: Game, totals: Totals, quick: bool) -> tuple[Bracket, str]:
    """The comparator's answer, remembered: an oblivious Nature shows every learner the same stream."""
    arrays = [totals.queries, totals.sums]
    if game.graph is not None:
        arrays += [game.graph.indptr, game.graph.indices, game.graph.data]
    digests = (sha256(np.ascontiguousarray(array).data).digest() for array in arrays)
    key = (game.rules, game.n, game.k, game.r, game.budget, quick, *digests)
    if key not in _brackets:
        best = game.best(totals, quick)
        _brackets[key] = Bracket(float(best.lower), float(best.upper)), best.method
        if len(_brackets) > _REMEMBERED:
            _brackets.popitem(last=False)
    return _brackets[key]


class Segments:
    """The stretches that a Nature names. It is asked at each checkpoint, so it may choose them in play."""

    def __init__(self, game: Game, starts: Callable[[], Iterable[int]], who: str) -> None:
        self._game, self._starts, self._who = game, starts, who
        self._known: dict[tuple[int, int, bool], Bracket] = {}

    def best(self, played: Trace) -> Bracket | None:
        """The payoff of each segment's own best labeling, over the rounds played. None if none is named."""
        starts, now = self._checked(), len(played)
        if not starts:
            return None
        parts = []
        for start, end in itertools.pairwise(sorted({0, *starts, self._game.rounds or now})):
            if start < now:
                key = start, stop, quick = start, min(end, now), end > now
                if key not in self._known:
                    totals = Totals.of(played.items[start:stop], played.payoffs[start:stop])
                    self._known[key] = best_payoff(self._game, totals, quick)[0]
                parts.append(self._known[key])
        return Bracket(math.fsum(part.lower for part in parts), math.fsum(part.upper for part in parts))

    def _checked(self) -> list[int]:
        named, rounds = self._starts(), self._game.rounds or 0
        try:
            starts = [] if named is None else list(map(operator.index, named))
        except TypeError:
            raise IllegalMove(
                f"{self._who} gave the segments {show(named)}, which are not a list of whole numbers"
            ) from None
        if not all(0 <= start <= rounds for start in starts):
            raise IllegalMove(
                f"{self._who} gave the segments {show(starts)}, but rounds run from 0 to {rounds - 1}"
            )
        return starts
