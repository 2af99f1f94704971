"""Fit regret ≈ c · n^a · T^b · k^d wherever a grid varies the size of a game.

The fit is least squares on the logarithms of the mean regrets. It is linear in those logarithms, so each
repeat's relative deviations from the means give one sample of the exponents (the delta method), and the
interval is a t interval on those samples. It also covers every value within the regrets' brackets.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

from olframe.base.aliases import Floats
from olframe.engine.match import Match
from olframe.players.spec import Spec
from olframe.results.cells import ResultCell, Section, balanced, middle
from olframe.results.specs import parsed
from olframe.results.student import CONFIDENCE, checked, margin

SIZES = {"n": "n", "T": "rounds", "k": "k"}
"""Each symbol's field in a match, which is also the usual name of its parameter."""

_MOST_OF_THE_BEST, _STEADY = 0.8, 0.75
_INDEPENDENT = 0.05
"""A size has its own exponent if the sizes before it leave this share of its variation unexplained."""


@attrs.frozen
class Exponent:
    """``confounded`` names the sizes that grow in step with ``variable``: the exponent is theirs together."""

    variable: str
    value: float
    interval: tuple[float, float] | None
    confounded: tuple[str, ...] = ()


@attrs.frozen
class Growth:
    """One learner against a family of Natures that differ only in size. ``note`` says what is missing.

    ``saturated`` names the Natures at which regret was near its ceiling. ``exponents`` covers those too, and
    ``unsaturated`` is then the fit without them, if they leave one.
    """

    game: str
    family: str
    learner: str
    exponents: tuple[Exponent, ...]
    note: str | None
    cells: tuple[ResultCell, ...] = attrs.field(repr=False, eq=False)
    saturated: tuple[str, ...] = ()
    unsaturated: tuple[Exponent, ...] = ()


def size(cell: ResultCell, symbol: str) -> int:
    """In gambling the labels are the ranks, so k is not a size of its own."""
    match = cell.finished[0]
    return 1 if symbol == "k" and match.game == "gambling" else getattr(match, SIZES[symbol]) or 1


def fit_all(section: Section, confidence: float = CONFIDENCE) -> list[Growth]:
    """A fit for each learner and each family in which it met at least two sizes."""
    checked(confidence)
    family = _families({cell.nature: cell.finished[0] for cell in section.measured})
    groups: dict[str, dict[str, list[ResultCell]]] = defaultdict(lambda: defaultdict(list))
    for cell in section.measured:
        groups[family[cell.nature]][cell.learner].append(cell)
    return [
        Growth(
            section.game,
            name,
            learner,
            *_fit(cells, confidence),
            tuple(cells),
            *_saturation(cells, confidence),
        )
        for name, learners in groups.items()
        for learner, cells in learners.items()
        if varied(cells)
    ]


def _saturated(cells: Sequence[ResultCell]) -> Iterator[str]:
    """The Natures at which regret is near its ceiling, where it follows the rounds whatever the rate.

    That is half the rounds, or most of the best labeling's payoff where that is well beyond the
    √(2T·n ln k) which the best of kⁿ labelings can draw from noise. The best payoff counts only if it is a
    steady share of the rounds: a Nature that adapts holds any learner's payoff near 0, at every size.
    """
    shares = {}
    for cell in cells:
        match, regret = cell.finished[0], middle(cell.value)
        rounds, best = match.rounds or math.inf, regret + (cell.average("payoff") or 0)
        if regret >= rounds / 2:
            yield cell.nature
        if best > 2 * math.sqrt(2 * rounds * (match.n or 1) * math.log(match.k or 2)):
            shares[cell.nature] = best / rounds, regret / best
    if shares and min(shares.values())[0] >= _STEADY * max(shares.values())[0]:
        yield from (nature for nature, (_, lost) in shares.items() if lost >= _MOST_OF_THE_BEST)


def _saturation(
    cells: Sequence[ResultCell], confidence: float
) -> tuple[tuple[str, ...], tuple[Exponent, ...]]:
    saturated = tuple(sorted(set(_saturated(cells)))) if cells[0].metric.field == "regret" else ()
    rest = [cell for cell in cells if cell.nature not in saturated]
    return saturated, _fit(rest, confidence)[0] if saturated and varied(rest) else ()


def varied(cells: Sequence[ResultCell]) -> list[str]:
    """The sizes that differ among these cells."""
    return [symbol for symbol in SIZES if len({size(cell, symbol) for cell in cells}) > 1]


def _families(natures: dict[str, Match]) -> dict[str, str]:
    """Each Nature's spec without its sizes. A parameter of any name is a size if it always equals one."""
    specs = {nature: parsed(nature) for nature in natures}
    settings = defaultdict(list)
    for nature, spec in specs.items():
        for key, value in spec.params.items():
            settings[spec.name, key].append((value, natures[nature]))
    sizes = {(name, key) for (name, key), found in settings.items() if _sets_size(key, found)}
    return {
        nature: Spec(
            spec.name, **{k: v for k, v in spec.params.items() if (spec.name, k) not in sizes}
        ).canonical
        for nature, spec in specs.items()
    }


def _sets_size(key: str, found: Iterable[tuple[str, Match]]) -> bool:
    varies = len({value for value, _ in found}) > 1
    return key in SIZES.values() or (
        varies and any(all(value == str(getattr(m, field)) for value, m in found) for field in SIZES.values())
    )


def _separable(logs: dict[str, Floats]) -> tuple[Floats, dict[str, list[str]]]:
    """The design matrix of the sizes that vary independently, and for each, those that move with it."""
    columns: list[Floats] = []
    companions: dict[str, list[str]] = {}
    for symbol, column in logs.items():
        column = column - column.mean()
        if columns:
            design = np.transpose(columns)
            weights = np.linalg.lstsq(design, column)[0]
            if np.linalg.norm(column - design @ weights) < _INDEPENDENT * np.linalg.norm(column):
                for other, weight in zip(companions.values(), weights, strict=True):
                    other += [symbol] if abs(weight) > _INDEPENDENT else []
                continue
        columns.append(column)
        companions[symbol] = []
    return np.transpose(columns), companions


def _fit(cells: Sequence[ResultCell], confidence: float) -> tuple[tuple[Exponent, ...], str | None]:
    by_nature = {cell.nature: cell for cell in cells}
    natures, streams = balanced({cell.nature: cell.values for cell in cells})
    cells = [by_nature[nature] for nature in natures]
    if not varied(cells):
        return (), "no fit: the sizes share too few repeats"
    ends = np.array([[attrs.astuple(cell.values[at]) for at in streams] for cell in cells], dtype=np.float64)
    regrets, (lower, upper) = ends.mean(axis=2), ends.mean(axis=1).T
    means = regrets.mean(axis=1)
    if means.min() <= 0:
        return (), f"no fit: the mean {cells[0].metric.title} is not positive at every size"
    design, companions = _separable({s: np.log([size(cell, s) for cell in cells]) for s in varied(cells)})
    weights = np.linalg.pinv(design)
    values = weights @ np.log(means)
    intervals: list[tuple[float, float] | None] = [None] * len(values)
    note = None
    if lower.min() <= 0:
        note = "no interval: a bracket reaches 0"
    elif len(streams) > 1:
        reach = weights * np.log([lower, upper])[:, None, :]
        noise = margin(weights @ (regrets / means[:, None]), confidence)
        low, high = reach.min(axis=0).sum(axis=1) - noise, reach.max(axis=0).sum(axis=1) + noise
        intervals = list(zip(low.tolist(), high.tolist(), strict=True))
    found = zip(companions.items(), values.tolist(), intervals, strict=True)
    return tuple(Exponent(symbol, value, span, tuple(rest)) for (symbol, rest), value, span in found), note
