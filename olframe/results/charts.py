"""What each figure shows, as plain numbers for matplotlib to draw."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence

import attrs

from olframe.engine.match import Bracket
from olframe.results.cells import ResultCell, Section, middle, spec_and_setting
from olframe.results.growth import SIZES, Growth, fit_all, size, varied
from olframe.results.labels import BySpec, Labels, joined
from olframe.results.palette import COLOURS, GREY, MARKERS, Palette

MOST_CHARTS = 24
_AXES = {"n": "items n", "T": "rounds T", "k": "labels k"}
_MOST_NATURES_APART = 12
_HEADROOM = 3
"""A bound more than this many times the curves would flatten them, so it is stated instead of drawn."""


@attrs.frozen
class Mark:
    """A mean, within a band: its bracket, widened by the standard deviation over the repeats."""

    x: float
    y: float
    low: float
    high: float
    bound: float | None = None
    saturated: bool = False


@attrs.frozen
class Series:
    """One learner's marks. A ``level`` does not depend on x, and is drawn as a line across the chart.

    ``style`` picks the marker. It is None for one of a crowd, drawn in grey.
    """

    learner: str
    marks: Sequence[Mark]
    remark: str = ""
    bound_in_expectation: bool = False
    level: bool = False
    name: str = ""
    style: int | None = None
    colour: str = GREY

    @property
    def marker(self) -> str:
        return "o" if self.style is None else list(MARKERS)[self.style]

    @property
    def bounds(self) -> list[tuple[float, float]]:
        return [(mark.x, mark.bound) for mark in self.marks if mark.bound is not None]


@attrs.frozen
class Chart:
    """The title is ``nature`` and then ``aside``. Where x is text, 0, 1, … stand for the ``categories``."""

    nature: str
    x: str
    x_label: str
    series: Sequence[Series]
    aside: str = ""
    y_label: str = ""
    log_x: bool = False
    log_y: bool = False
    joined: bool = True
    categories: Sequence[str] = ()

    @property
    def title(self) -> str:
        return joined(self.nature, self.aside)

    def bounds_in_view(self) -> tuple[list[Series], list[Series]]:
        """The series whose bounds can be drawn, and those whose bounds lie far above the curves."""
        top = _HEADROOM * max(abs(mark.high) for series in self.series for mark in series.marks)
        bounded = [series for series in self.series if series.bounds and series.style is not None]
        drawn = [series for series in bounded if self.log_y or max(y for _, y in series.bounds) <= top]
        return drawn, [series for series in bounded if series not in drawn]

    def dashes(self, series: Series) -> tuple[float, ...]:
        """The offset and pattern of a bound's line. Learners with the same bound take turns along it."""
        alike = [each for each in self.series if each.style is not None and each.bounds == series.bounds]
        period, dash = (3, 1) if series.bound_in_expectation else (7, 4)
        return period * alike.index(series), dash, period * len(alike) - dash


def _mark(x: float, value: Bracket, spread: float | None, bound: float | None = None, per: float = 1) -> Mark:
    low, high = value.lower - (spread or 0), value.upper + (spread or 0)
    return Mark(x, middle(value) / per, low / per, high / per, bound)


def final_mark(x: float, cell: ResultCell) -> Mark:
    return _mark(x, cell.value, cell.deviation, cell.bound or None)


def dressed(
    charts: Sequence[Chart], palette: Palette, labels: Labels, colours: BySpec[str] | None = None
) -> list[Chart]:
    """The charts with their display names and colours. Of a crowd of learners, each chart names its first."""
    learners = labels.players(series.learner for chart in charts for series in chart.series)
    natures = labels.players(chart.nature for chart in charts)
    shared = palette.styles(learners) if len(learners) <= len(COLOURS) else None

    def dress(series: Series, styles: Mapping[str, int]) -> Series:
        if (style := styles.get(series.learner)) is None:
            return series
        key = colours and colours.key(spec_and_setting(series.learner)[0])
        colour = colours.values[key] if colours and key else COLOURS[style]
        return attrs.evolve(series, name=learners[series.learner], style=style, colour=colour)

    done = []
    for chart in charts:
        styles = shared or palette.styles(series.learner for series in chart.series[: len(COLOURS)])
        series = [dress(each, styles) for each in chart.series]
        x_label = labels.axis(chart.x, chart.x_label)
        done.append(attrs.evolve(chart, nature=natures[chart.nature], x_label=x_label, series=series))
    return done


def completed(section: Section, charts: Sequence[Chart]) -> list[Chart]:
    """The charts that show something, each with the section's metric and seed, and a crowd's best first."""
    sign, done = -1 if section.metric.better == "higher" else 1, []
    for chart in charts:
        series = [each for each in chart.series if each.marks]
        if len(series) > len(COLOURS):
            series.sort(key=lambda each: (sign * each.marks[-1].y, each.learner))
        if series:
            y_label, aside = chart.y_label or section.metric.title, chart.aside + section.aside
            done.append(attrs.evolve(chart, series=series, y_label=y_label, aside=aside))
    return done


def curves(section: Section) -> list[Chart]:
    """The metric over the rounds: a chart for each Nature."""
    charts = [
        Chart(nature, "round", "round", [_curve(cell) for cell in cells if cell.values and cell.curve])
        for nature, cells in section.natures.items()
    ]
    return completed(section, charts)


def _curve(cell: ResultCell) -> Series:
    marks = [_mark(at.round, at.value, at.spread, at.bound) for at in cell.curve]
    if cell.metric.starts_at_zero and (len(marks) > 1 or cell.metric.field == "regret"):
        marks.insert(0, Mark(0, 0, 0, 0))
    # A bound for a known horizon is one level from the start; one for a hidden horizon grows with the rounds.
    if len({mark.bound for mark in marks} - {None}) == 1:
        marks = [attrs.evolve(mark, bound=marks[-1].bound) for mark in marks]
    return Series(cell.learner, marks, bound_in_expectation=cell.bound_in_expectation)


def growth(section: Section) -> list[Chart]:
    """The final value against each size that a grid varies, with the other sizes held fixed."""
    families = defaultdict(list)
    for fit in fit_all(section):
        families[fit.family].append(fit)
    return completed(
        section, [_growth(fits, size) for fits in families.values() for size in _free_sizes(fits)]
    )


def _growth(fits: Sequence[Growth], symbol: str) -> Chart:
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
            attrs.evolve(final_mark(size(cell, symbol), cell), saturated=cell.nature in fit.saturated)
            for cell in sorted(fit.cells, key=lambda cell: size(cell, symbol))
            if middle(cell.value) > 0 and tuple(size(cell, other) for other in others) == held
        ]
        fitted = "".join(f"exponent {e.value:z.2f}" for e in fit.exponents if e.variable == symbol)
        slope = _slope(marks) if others else fitted  # a joint fit need not match the slice that is drawn
        series.append(Series(fit.learner, marks, slope, fit.cells[0].bound_in_expectation))
    fixed = "".join(f", {other} = {value:,}" for other, value in zip(others, held, strict=True))
    label = _AXES[symbol] + "".join(f" ({other} grows with it)" for other in SIZES if other in moving)
    return Chart(fits[0].family, SIZES[symbol], label, series, fixed, log_x=True, log_y=True)


def _slope(marks: Sequence[Mark]) -> str:
    if len({mark.x for mark in marks}) < 2:
        return ""
    line = statistics.linear_regression([math.log(at.x) for at in marks], [math.log(at.y) for at in marks])
    return f"slope {line.slope:z.2f}"


def _free_sizes(fits: Sequence[Growth]) -> list[str]:
    fitted = {each.variable for fit in fits for each in fit.exponents}
    return [symbol for symbol in SIZES if symbol in fitted] or varied(fits[0].cells)[:1]


def time(section: Section) -> list[Chart]:
    """The final value against time per round: a chart for each Nature or, if they are many, one for all."""
    pooled = len(section.natures) > _MOST_NATURES_APART
    per_round = pooled and section.metric.starts_at_zero
    charts = []
    for title, cells in ({"every Nature": section.cells} if pooled else section.natures).items():
        marks = defaultdict(list)
        for cell in cells:
            if cell.values and cell.seconds_per_round:
                rounds = (cell.average("rounds") or 1) if per_round else 1
                marks[cell.learner].append(
                    _mark(cell.seconds_per_round, cell.value, cell.deviation, per=rounds)
                )
        series = [Series(learner, own) for learner, own in marks.items()]
        aside, y_label = f" of {section.kind}" * pooled, f"{section.metric.title} per round" * per_round
        charts.append(
            Chart(title, "time", "time per round", series, aside, y_label, log_x=True, joined=False)
        )
    return completed(section, charts)
