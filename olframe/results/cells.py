"""Group matches by game, Nature and learner, and average them over the repeats."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import attrs

from olframe.engine.match import Bracket, Match

Stream: TypeAlias = tuple[int, int]
"""A seed and a repeat. A Nature draws the same random numbers for every learner that shares them."""

_UNUSUAL = {"horizon": "hidden", "feedback": "bandit"}
"""The settings that a learner's name gives, where other matches were played without them."""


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


@attrs.frozen
class Point:
    """The mean of the repeats' checkpoints after ``round`` rounds."""

    round: int
    regret: Bracket
    spread: float | None
    bound: float | None


@attrs.frozen(slots=False, eq=False)
class ResultCell:
    """One learner's matches against one Nature. Its figures are means over the finished ones."""

    learner: str
    nature: str
    matches: list[Match] = attrs.field(factory=list)

    @cached_property
    def finished(self) -> list[Match]:
        return [match for match in self.matches if match.status == "ok" and match.regret is not None]

    @cached_property
    def failures(self) -> int:
        return sum(match.status == "failed" for match in self.matches)

    @cached_property
    def regrets(self) -> dict[Stream, Bracket]:
        return self.by_stream("regret")

    def by_stream(self, field: str) -> dict[Stream, Bracket]:
        """A bracket for each stream. A match that is listed twice is still one observation."""
        found: dict[Stream, list[Any]] = defaultdict(list)
        for match in self.finished:
            found[match.seed, match.repeat].append(getattr(match, field) or match.regret)
        return {stream: mean_bracket(each) if each[1:] else each[0] for stream, each in found.items()}

    @cached_property
    def regret(self) -> Bracket:
        return mean_bracket(self.regrets.values())

    @property
    def bound_in_expectation(self) -> bool:
        return any(match.bound_in_expectation for match in self.finished)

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
        curves = [{at.round: at for at in match.curve} for match in self.finished]
        points = []
        for now in sorted(set.intersection(*map(set, curves))) if curves else ():
            regrets = [curve[now].regret for curve in curves]
            bound = mean_of_all([curve[now].bound for curve in curves])
            points.append(Point(now, mean_bracket(regrets), deviation(list(map(middle, regrets))), bound))
        return points


@attrs.frozen(slots=False, eq=False)
class Section:
    """The matches of one game: for each Nature, a cell for each learner."""

    game: str
    natures: dict[str, list[ResultCell]]

    @cached_property
    def cells(self) -> list[ResultCell]:
        return [cell for cells in self.natures.values() for cell in cells]

    @cached_property
    def played(self) -> list[ResultCell]:
        return [cell for cell in self.cells if cell.finished]


def game_title(match: Match) -> str | None:
    return f"{match.game}, r = {match.r}" if match.game == "local" and match.r != 2 else match.game


def sections(matches: Sequence[Match]) -> list[Section]:
    """A section for each game, in the order in which the matches come."""
    # A match that died early may not know its game, though another match of the same Nature does.
    games = {match.nature: game_title(match) for match in matches if match.game}
    mixed = [field for field in _UNUSUAL if len({getattr(match, field) for match in matches}) > 1]
    found: dict[str, dict[str, dict[str, ResultCell]]] = defaultdict(lambda: defaultdict(dict))
    for match in matches:
        unusual = [
            f"{_UNUSUAL[field]} {field}" for field in mixed if getattr(match, field) == _UNUSUAL[field]
        ]
        learner = match.learner + (f" ({', '.join(unusual)})" if unusual else "")
        cells = found[game_title(match) or games.get(match.nature) or "unknown game"][match.nature]
        if learner not in cells:
            cells[learner] = ResultCell(learner, match.nature)
        cells[learner].matches.append(match)
    return [
        Section(game, {nature: list(cells.values()) for nature, cells in natures.items()})
        for game, natures in found.items()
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
