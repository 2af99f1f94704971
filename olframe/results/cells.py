"""Group matches by game, Nature and learner, and average them over the repeats."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property

import attrs

from olframe.engine.match import Bracket, Match
from olframe.results.metrics import REGRET, Metric

type Stream = tuple[int | None, int]
"""A seed and a repeat. A Nature draws the same random numbers for every learner that shares them."""

_UNUSUAL = {"horizon": "hidden", "feedback": "bandit"}
"""The settings that a learner's name gives, where other matches were played without them."""
_SETTING = re.compile(r" \((hidden horizon|bandit feedback|hidden horizon, bandit feedback)\)$")


def mean(values: Collection[float]) -> float:
    """The mean, which does not depend on the order of the values."""
    return math.fsum(values) / len(values)


def deviation(values: Collection[float]) -> float | None:
    """The sample standard deviation, or None for a single value."""
    centre = mean(values)
    squares = math.fsum((value - centre) ** 2 for value in values)
    return math.sqrt(squares / (len(values) - 1)) if len(values) > 1 else None


def middle(bracket: Bracket) -> float:
    return (bracket.lower + bracket.upper) / 2


def mean_bracket(brackets: Collection[Bracket]) -> Bracket:
    return Bracket(mean([each.lower for each in brackets]), mean([each.upper for each in brackets]))


def mean_of_all(values: Sequence[float | None]) -> float | None:
    """The mean, or None if a value is missing: a bound for some repeats says nothing of the mean."""
    known = [value for value in values if value is not None]
    return mean(known) if known and len(known) == len(values) else None


def spec_and_setting(learner: str) -> tuple[str, str]:
    """The two parts of a cell's learner, such as ``mmw`` and `` (hidden horizon)``."""
    spec = _SETTING.sub("", learner)
    return spec, learner[len(spec) :]


@attrs.frozen
class Point:
    """The mean of the repeats' checkpoints after ``round`` rounds."""

    round: int
    value: Bracket
    spread: float | None
    bound: float | None


@attrs.frozen(slots=False, eq=False)
class ResultCell:
    """One learner's matches against one Nature. Its figures are means over the finished ones."""

    learner: str
    nature: str
    metric: Metric
    matches: list[Match] = attrs.field(factory=list)

    @cached_property
    def finished(self) -> list[Match]:
        return [match for match in self.matches if match.status == "ok" and match.regret is not None]

    @cached_property
    def failures(self) -> int:
        return sum(match.status == "failed" for match in self.matches)

    @cached_property
    def values(self) -> dict[Stream, Bracket]:
        """The metric on each stream."""
        return self.by_stream(self.metric.of)

    def by_stream(self, read: Callable[[Match], Bracket | None]) -> dict[Stream, Bracket]:
        """A bracket for each stream, or for none if a match lacks one: a mean of the rest could flatter.

        A match that is listed twice is still one observation.
        """
        found = defaultdict(list)
        for match in self.finished:
            if (value := read(match)) is None:
                return {}
            found[match.seed, match.repeat].append(value)
        return {stream: mean_bracket(each) if each[1:] else each[0] for stream, each in found.items()}

    @cached_property
    def value(self) -> Bracket:
        return mean_bracket(self.values.values())

    @cached_property
    def deviation(self) -> float | None:
        """The metric's standard deviation over the repeats; of a bracket, that of its middle."""
        return deviation(list(map(middle, self.values.values()))) if self.values else None

    @property
    def bound(self) -> float | None:
        """The learner's bound on the metric."""
        return mean_of_all([self.metric.bound(match) for match in self.finished])

    @property
    def bound_in_expectation(self) -> bool:
        return self.metric.field == "regret" and any(match.bound_in_expectation for match in self.finished)

    def average(self, field: str) -> float | None:
        return mean_of_all([getattr(match, field) for match in self.finished])

    def spread(self, field: str) -> float | None:
        """The standard deviation over the repeats; of a bracket, that of its middle."""
        values = {(match.seed, match.repeat): getattr(match, field) for match in self.finished}.values()
        known = [middle(v) if isinstance(v, Bracket) else v for v in values if v is not None]
        return deviation(known) if known else None

    @property
    def seconds_per_round(self) -> float | None:
        seconds, rounds = self.average("seconds"), self.average("rounds")
        return seconds / rounds if seconds is not None and rounds else None

    @cached_property
    def curve(self) -> list[Point]:
        """The checkpoints that every repeat has."""
        curves = [self.metric.course(match) for match in self.finished]
        points = []
        for now in sorted(set.intersection(*map(set, curves))) if curves else ():
            values = [curve[now].value for curve in curves]
            bound = mean_of_all([curve[now].bound for curve in curves])
            points.append(Point(now, mean_bracket(values), deviation(list(map(middle, values))), bound))
        return points


@attrs.frozen(slots=False, eq=False)
class Section:
    """The matches of one game and one seed: for each Nature, a cell for each learner.

    ``aside`` names the seed, where there are others.
    """

    kind: str
    aside: str
    metric: Metric
    natures: dict[str, list[ResultCell]]

    @property
    def game(self) -> str:
        return self.kind + self.aside

    @cached_property
    def cells(self) -> list[ResultCell]:
        return [cell for cells in self.natures.values() for cell in cells]

    @cached_property
    def played(self) -> list[ResultCell]:
        return [cell for cell in self.cells if cell.finished]

    @cached_property
    def measured(self) -> list[ResultCell]:
        return [cell for cell in self.cells if cell.values]


def game_title(match: Match) -> str | None:
    return f"{match.game}, r = {match.r}" if match.game == "local" and match.r != 2 else match.game


def sections(matches: Sequence[Match], metric: Metric = REGRET) -> list[Section]:
    """A section for each game and seed, in the order in which the matches come."""
    # A match that died early may not know its game, though another match of the same Nature does.
    games = {match.nature: game_title(match) for match in matches if match.game}
    mixed = [field for field in _UNUSUAL if len({getattr(match, field) for match in matches}) > 1]
    seeded = len({match.seed for match in matches}) > 1
    found: dict[tuple[str, str], dict[str, dict[str, ResultCell]]] = defaultdict(lambda: defaultdict(dict))
    for match in matches:
        unusual = [
            f"{_UNUSUAL[field]} {field}" for field in mixed if getattr(match, field) == _UNUSUAL[field]
        ]
        learner = match.learner + (f" ({', '.join(unusual)})" if unusual else "")
        aside = "" if not seeded else ", seeds pooled" if match.seed is None else f", seed {match.seed}"
        cells = found[game_title(match) or games.get(match.nature) or "unknown game", aside][match.nature]
        if learner not in cells:
            cells[learner] = ResultCell(learner, match.nature, metric)
        cells[learner].matches.append(match)
    return [
        Section(game, aside, metric, {nature: list(cells.values()) for nature, cells in natures.items()})
        for (game, aside), natures in found.items()
    ]


def balanced(streams: Mapping[str, Iterable[Stream]]) -> tuple[list[str], list[Stream]]:
    """Natures and streams such that each Nature has each stream, with as many pairs as one's streams allow.

    >>> balanced({"a": [(0, 0), (0, 1), (0, 2)], "b": [(0, 0), (0, 1)]})
    (['a', 'b'], [(0, 0), (0, 1)])
    """
    held = {nature: frozenset(own) for nature, own in streams.items()}
    options = [
        (sorted(nature for nature in held if wanted <= held[nature]), sorted(wanted))
        for wanted in set(held.values())
        if wanted
    ]
    return max(options, key=lambda pick: (len(pick[0]) * len(pick[1]), len(pick[1]), pick), default=([], []))
