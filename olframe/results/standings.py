"""Rank learners by mean regret or another metric, calling a tie wherever the repeats cannot tell two apart.

A learner's score on a repeat is its metric, averaged over the Natures. Repeats are independent and all
learners share each one, so two learners are compared by a t interval on their paired differences. The
intervals hold for all pairs at once (Bonferroni), so a long list of equal learners is still one tie.
They bound each rank too: those surely better come before a learner, and those surely worse after it.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import attrs
import numpy as np

from olframe.base.aliases import Floats
from olframe.engine.match import Bracket
from olframe.results.cells import ResultCell, Stream, balanced
from olframe.results.student import CONFIDENCE, checked, margin

_ROUNDING = 1e-9
"""A difference of less than this share of the regrets compared is floating-point noise."""


@attrs.frozen
class Standing:
    """A learner's true place lies from ``rank`` to ``worst_rank``; ``tied_with`` lists the undecided.

    ``value`` is the mean of the metric, and ``gap`` how far that is behind the first learner's. An interval
    is None where there is only one repeat.
    """

    learner: str
    rank: int
    worst_rank: int
    tied_with: tuple[str, ...]
    value: Bracket
    interval: tuple[float, float] | None
    gap: float
    gap_interval: tuple[float, float] | None

    @property
    def regret(self) -> Bracket:
        """``value``, under the name of the default metric."""
        return self.value


@attrs.frozen
class Standings:
    """The learners of one game, best first, on the Natures and repeats that all of them finished."""

    game: str
    natures: tuple[str, ...]
    repeats: int
    confidence: float
    rows: tuple[Standing, ...]
    unranked: tuple[str, ...]
    """Learners that finished too few matches to be compared."""
    unused: int
    """Finished matches of ranked learners that are left out because another learner lacks them."""
    omitted: tuple[str, ...]
    """The Natures that are left out altogether."""
    metric: str = "regret"

    @property
    def leaders(self) -> set[str]:
        """The first learner and its run of ties. Where that is all of them, none stands out."""
        leaders = {row.learner for row in itertools.takewhile(lambda row: row.rank == 1, self.rows)}
        return leaders if len(leaders) < len(self.rows) else set()


def rank(game: str, cells: Sequence[ResultCell], confidence: float = CONFIDENCE) -> Standings | None:
    """The standings of these cells, or None if none has a value of the metric."""
    checked(confidence)
    table: dict[str, dict[str, ResultCell]] = defaultdict(dict)
    for cell in cells:
        if cell.values:
            table[cell.learner][cell.nature] = cell
    if not table:
        return None
    learners, natures, streams = _comparable(table)
    grid = [[table[learner][nature] for nature in natures] for learner in learners]
    values = _ends([[cell.values for cell in row] for row in grid], streams)
    best = _ends(
        [[cell.by_stream(lambda match: match.best or match.regret) for cell in row] for row in grid], streams
    )
    metric = cells[0].metric
    if metric.better == "lower":
        rows = _rows(learners, values, best, confidence)
    else:
        rows = tuple(map(_negated, _rows(learners, -values[:, ::-1], best, confidence)))
    played = sum(len(cell.values) for learner in learners for cell in table[learner].values())
    unused = played - len(learners) * len(natures) * len(streams)
    unranked = tuple(sorted({cell.learner for cell in cells if cell.finished}.difference(learners)))
    omitted = tuple(sorted({nature for learner in learners for nature in table[learner]}.difference(natures)))
    return Standings(
        game, tuple(natures), len(streams), confidence, rows, unranked, unused, omitted, metric.title
    )


def _negated(row: Standing) -> Standing:
    interval = row.interval and (-row.interval[1], -row.interval[0])
    return attrs.evolve(row, value=Bracket(-row.value.upper, -row.value.lower), interval=interval)


def _comparable(table: dict[str, dict[str, ResultCell]]) -> tuple[list[str], list[str], list[Stream]]:
    """Admit learners, those with most matches first, unless one would cost over half of the comparison."""
    held = {
        learner: {(nature, stream) for nature, cell in cells.items() for stream in cell.values}
        for learner, cells in table.items()
    }
    queue = sorted(held, key=lambda learner: (-len(held[learner]), learner))
    shared, learners = held[queue[0]], []
    for learner in queue:
        if 2 * len(shared & held[learner]) >= len(held[queue[0]]):
            shared = shared & held[learner]
            learners.append(learner)
    streams = defaultdict(list)
    for nature, stream in shared:
        streams[nature].append(stream)
    return sorted(learners), *balanced(streams)


def _ends(found: Sequence[Sequence[dict[Stream, Bracket]]], streams: Sequence[Stream]) -> Floats:
    """Brackets, indexed by learner, end (lower, upper), Nature and repeat."""
    ends = [[[(cell[at].lower, cell[at].upper) for at in streams] for cell in cells] for cells in found]
    return np.array(ends, dtype=np.float64).transpose(0, 3, 1, 2)


def _interval(samples: Floats, confidence: float) -> Floats:
    """From samples of both ends of a bracket, [..., end, repeat], an interval for what lies between."""
    ends = samples.mean(axis=-1)
    return ends + margin(samples, confidence) * [-1, 1] if samples.shape[-1] > 1 else ends


def _differences(regret: Floats, best: Floats, one: int) -> Floats:
    """Brackets on the regret of learner ``one`` minus each learner's, as [learner, end, repeat].

    Where two learners met the same stream, the best labeling's payoff cancels, known or not.
    """
    same_stream = (best[one] == best).all(axis=1, keepdims=True)
    return np.where(same_stream, regret[one] - regret, regret[one] - regret[:, ::-1]).mean(axis=2)


def _rows(learners: list[str], regret: Floats, best: Floats, confidence: float) -> tuple[Standing, ...]:
    count, repeated = len(learners), regret.shape[-1] > 1
    jointly = 1 - (1 - confidence) / max(1, count * (count - 1) // 2)
    scores = regret.mean(axis=2)
    means, intervals = scores.mean(axis=-1), _interval(scores, confidence)
    centres = means.mean(axis=1)
    gaps = np.array([_interval(_differences(regret, best, one), jointly) for one in range(count)])
    noise = _ROUNDING * np.maximum(1, np.maximum.outer(abs(centres), abs(centres)))
    worse = gaps[:, :, 0] > noise
    tied = ~(worse | worse.T | np.eye(count, dtype=bool))
    ranks = 1 + worse.sum(axis=1)
    order = sorted(range(count), key=lambda one: (centres[one], learners[one]))
    names, first = np.array(learners, dtype=object), order[0]
    return tuple(
        Standing(
            learners[one],
            int(ranks[one]),
            int(ranks[one] + tied[one].sum()),
            tuple(names[tied[one]].tolist()),
            Bracket(*means[one].tolist()),
            tuple(intervals[one].tolist()) if repeated else None,
            float(centres[one] - centres[first]),
            tuple(gaps[one, first].tolist()) if repeated else None,
        )
        for one in order
    )
