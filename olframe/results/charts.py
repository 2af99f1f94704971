"""What each figure shows, as plain numbers for matplotlib to draw."""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence

import attrs

from olframe.engine.match import Bracket
from olframe.results.cells import ResultCell, Section, middle
from olframe.results.growth import SIZES, Growth, fit_all, size, varied

COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#7b3294", "#8c6d31", "#6b8e23", "#882255"),
)
"""The first six are Okabe and Ito's, which colour-blind readers can tell apart."""

MARKERS = dict(zip("os^Dv<>PXh", "●■▲◆▼◀▶✚✖⬢", strict=True))
"""matplotlib's name for each colour's marker, and the character that looks like it."""

GREY = "#9aa0a6"
MOST_CHARTS = 24
TIME = "time per round"
_AXES = {"n": "items n", "T": "rounds T", "k": "labels k"}
_MOST_NATURES_APART = 12
_HEADROOM = 5
"""A bound more than this many times the regrets would flatten them, so it is stated instead of drawn."""


@attrs.frozen
class Mark:
    """A mean regret, within a band: its bracket, widened by the standard deviation over the repeats."""

    x: float
    y: float
    low: float
    high: float
    bound: float | None = None


@attrs.frozen
class Series:
    """``style`` picks the colour and the marker. It is None for one of a crowd, drawn in grey."""

    learner: str
    marks: Sequence[Mark]
    remark: str = ""
    style: int | None = None

    @property
    def colour(self) -> str:
        return GREY if self.style is None else COLOURS[self.style]

    @property
    def marker(self) -> str:
        return "o" if self.style is None else list(MARKERS)[self.style]

    @property
    def bounds(self) -> list[tuple[float, float]]:
        return [(mark.x, mark.bound) for mark in self.marks if mark.bound is not None]


@attrs.frozen
class Chart:
    title: str
    x_label: str
    series: Sequence[Series]
    y_label: str = "regret"
    log_x: bool = False
    log_y: bool = False
    joined: bool = True

    def bounds_in_view(self) -> tuple[list[Series], list[Series]]:
        """The series whose bounds can be drawn, and those whose bounds lie far above the curves."""
        top = _HEADROOM * max(abs(mark.high) for series in self.series for mark in series.marks)
        bounded = [series for series in self.series if series.bounds and series.style is not None]
        drawn = [series for series in bounded if self.log_y or max(y for _, y in series.bounds) <= top]
        return drawn, [series for series in bounded if series not in drawn]

    def dashes(self, series: Series) -> tuple[int, int, int]:
        """The offset, dash and gap of a bound's line. Learners with the same bound take turns along it."""
        alike = [each for each in self.series if each.style is not None and each.bounds == series.bounds]
        return 7 * alike.index(series), 4, 7 * len(alike) - 4


def _mark(
    x: float, regret: Bracket, spread: float | None, bound: float | None = None, per: float = 1
) -> Mark:
    low, high = regret.lower - (spread or 0), regret.upper + (spread or 0)
    return Mark(x, middle(regret) / per, low / per, high / per, bound)


class Charts:
    """The charts of an experiment. A learner keeps its colour throughout, as long as the colours last."""

    def __init__(self, sections: Sequence[Section]) -> None:
        learners = dict.fromkeys(cell.learner for section in sections for cell in section.played)
        self._styles = {learner: at for at, learner in enumerate(learners)}

    def _styled(self, series: Iterable[Series]) -> list[Series]:
        series = [each for each in series if each.marks]
        styles = self._styles
        if len(styles) > len(COLOURS):  # those with the least regret are named, and the rest are a crowd
            best = sorted(series, key=lambda each: (each.marks[-1].y, each.learner))[: len(COLOURS)]
            styles = {each.learner: at for at, each in enumerate(best)}
        return [attrs.evolve(each, style=styles.get(each.learner)) for each in series]

    def curves(self, section: Section) -> list[Chart]:
        """Regret over the rounds: a chart for each Nature."""
        charts = [
            Chart(nature, "round", self._styled(_curve(cell) for cell in cells if cell.curve))
            for nature, cells in section.natures.items()
        ]
        return [chart for chart in charts if chart.series]

    def growth(self, section: Section) -> list[Chart]:
        """Final regret against each size that a grid varies, with the other sizes held fixed."""
        families = defaultdict(list)
        for fit in fit_all(section):
            families[fit.family].append(fit)
        charts = [self._growth(fits, symbol) for fits in families.values() for symbol in _free_sizes(fits)]
        return [chart for chart in charts if chart.series]

    def _growth(self, fits: Sequence[Growth], symbol: str) -> Chart:
        cells = [cell for fit in fits for cell in fit.cells]
        moving = {other for fit in fits for each in fit.exponents for other in each.confounded}
        others = [other for other in varied(cells) if other != symbol and other not in moving]
        slices = defaultdict(set)
        for cell in cells:
            slices[tuple(size(cell, other) for other in others)].add(size(cell, symbol))
        held = max(slices, key=lambda values: (len(slices[values]), values))
        if len(slices[held]) == 1:  # no two Natures differ in this size alone
            others, held = [], ()
        series = []
        for fit in fits:
            marks = [
                _mark(size(cell, symbol), cell.regret, cell.spread("regret"), cell.average("bound") or None)
                for cell in fit.cells
                if middle(cell.regret) > 0 and tuple(size(cell, other) for other in others) == held
            ]
            fitted = "".join(f"exponent {e.value:z.2f}" for e in fit.exponents if e.variable == symbol)
            slope = _slope(marks) if others else fitted  # a joint fit need not match the slice that is drawn
            series.append(Series(fit.learner, sorted(marks, key=lambda mark: mark.x), slope))
        fixed = "".join(f", {other} = {value:,}" for other, value in zip(others, held, strict=True))
        label = _AXES[symbol] + "".join(f" ({other} grows with it)" for other in SIZES if other in moving)
        return Chart(fits[0].family + fixed, label, self._styled(series), log_x=True, log_y=True)

    def time(self, section: Section) -> list[Chart]:
        """Regret against time per round: a chart for each Nature or, where there are many, one for all."""
        pooled = len(section.natures) > _MOST_NATURES_APART
        groups = {f"{section.game}: every Nature": section.cells} if pooled else section.natures
        charts = []
        for title, cells in groups.items():
            marks = defaultdict(list)
            for cell in cells:
                if cell.finished and cell.seconds_per_round:
                    rounds = (cell.average("rounds") or 1) if pooled else 1
                    mark = _mark(cell.seconds_per_round, cell.regret, cell.spread("regret"), per=rounds)
                    marks[cell.learner].append(mark)
            series = self._styled(Series(learner, own) for learner, own in marks.items())
            y_label = "regret per round" if pooled else "regret"
            charts.append(Chart(title, TIME, series, y_label, log_x=True, joined=False))
        return [chart for chart in charts if chart.series]


def _curve(cell: ResultCell) -> Series:
    marks = [_mark(at.round, at.regret, at.spread, at.bound) for at in cell.curve]
    # A bound for a known horizon is one level from the start; one for a hidden horizon grows with the rounds.
    level = marks[0].bound if len({mark.bound for mark in marks}) == 1 else None
    return Series(cell.learner, [Mark(0, 0, 0, 0, level), *marks])


def _slope(marks: Sequence[Mark]) -> str:
    if len({mark.x for mark in marks}) < 2:
        return ""
    line = statistics.linear_regression([math.log(at.x) for at in marks], [math.log(at.y) for at in marks])
    return f"slope {line.slope:z.2f}"


def _free_sizes(fits: Sequence[Growth]) -> list[str]:
    fitted = {each.variable for fit in fits for each in fit.exponents}
    return [symbol for symbol in SIZES if symbol in fitted] or varied(fits[0].cells)[:1]
