"""One chart, drawn into matplotlib axes."""

import itertools
import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib import ticker
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from olframe.errors import InputError
from olframe.results.charts import Chart, Series
from olframe.results.labels import Label, joined, pieces, wrapped

_NOTE_POINTS, _NOTE_LINE = 7, 8.5
_INCHES_PER_CHARACTER = 0.0078
"""For each point of the font's size."""


class Entry(NamedTuple):
    """A line of a legend. ``is_learner`` is False for one that explains a sign, which comes last."""

    label: str
    handle: Any
    is_learner: bool = True


def _inches(line: str, points: float, has_maths: bool) -> float:
    try:
        with warnings.catch_warnings(action="ignore"):  # a missing glyph is reported when it is drawn
            return (
                text_to_path.get_text_width_height_descent(line, FontProperties(size=points), has_maths)[0]
                / 72
            )
    except ValueError as error:
        cause = str(error).strip().splitlines()[-1]
        raise InputError(f"matplotlib cannot typeset the label '{line}': {cause}") from None


def lettering(text: str, inches: float, points: float) -> dict[str, Any]:
    """The properties of a matplotlib text that shows this within a width."""
    has_maths, characters = len(pieces(text)) > 1, 1 + int(1.4 * inches / (_INCHES_PER_CHARACTER * points))
    while True:
        lines = [joined(Label(), line) if has_maths else line for line in wrapped(text, max(4, characters))]
        if all(_inches(line, points, has_maths) <= inches for line in lines) or characters <= 4:
            return {"text": "\n".join(lines), "parse_math": has_maths, "usetex": False, "size": points}
        characters -= 1 + characters // 20


class Panel:
    """Draws a chart in a space about ``inches`` wide. ``entries`` are for its legend."""

    def __init__(self, axes: Any, chart: Chart, bounds: bool, inches: float) -> None:
        self.axes, self.chart, self._inches = axes, chart, inches
        self.points = 9 if inches > 2.5 else 8
        self.entries = [self._series(series) for series in chart.series]
        drawn, hidden = chart.bounds_in_view() if bounds else ([], [])
        for series in drawn:
            self._bound(series)
        if any(mark.saturated for series in chart.series for mark in series.marks):
            hollow = Line2D(
                [], [], linestyle="", marker="o", color="0.3", markerfacecolor="w", markersize=4.5
            )
            self.entries.append(Entry("saturated", hollow, False))
        self.notes_height = self._state(hidden)
        """The points that notes take above the axes."""
        self._scales()
        axes.xaxis.label.set(**lettering(chart.x_label, inches - 0.3, self.points))
        axes.yaxis.label.set(**lettering(chart.y_label, max(1.5, 0.7 * inches), self.points))
        axes.tick_params(labelsize=self.points - 1, which="both")
        axes.grid(alpha=0.25, linewidth=0.5)
        axes.spines[["top", "right"]].set_visible(False)

    def entitle(self, notes_height: float) -> None:
        self.axes.set_title("", pad=5 + notes_height, y=1).set(
            **lettering(self.chart.title, self._inches - 0.4, self.points)
        )

    def _series(self, series: Series) -> Entry:
        axes, chart, colour = self.axes, self.chart, series.colour
        x, y, low, high = zip(*((at.x, at.y, at.low, at.high) for at in series.marks), strict=True)
        is_line = (chart.joined or series.level) and len(set(x)) > 1
        if series.style is None:
            crowd = {"linewidth": 0.5} if is_line else {"linestyle": "", "marker": "."}
            return Entry("others", axes.plot(x, y, color=colour, zorder=1, **crowd)[0], False)
        x = self._shifted(x, series)
        if is_line:
            axes.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)
        else:
            axes.vlines(x, low, high, color=colour, linewidth=0.8)
        # On a curve, learners take turns at the markers, so that one which lies under another still shows.
        step = math.ceil(len(x) / 5) if chart.x == "round" else 1
        style = {
            "marker": "" if series.level and is_line else series.marker,
            "markersize": 3.2 if is_line else 5,
            "markevery": (chart.series.index(series) * max(1, step // len(chart.series)) % step, step),
        }
        (line,) = axes.plot(x, y, "-" if is_line else " ", color=colour, linewidth=1.3, **style)
        if hollow := [(at.x, at.y) for at in series.marks if at.saturated]:
            axes.scatter(
                *zip(*hollow, strict=True), 22, "white", marker=series.marker, edgecolors=colour, zorder=3
            )
        return Entry(joined(series.name, f" ({series.remark})" if series.remark else ""), line)

    def _shifted(self, x: Sequence[float], series: Series) -> tuple[float, ...]:
        """In a category, learners stand side by side, so that no error bar hides another."""
        place = (self.chart.series.index(series) + 0.5) / len(self.chart.series) - 0.5
        return tuple(at + 0.4 * place if self.chart.categories and not series.level else at for at in x)

    def _bound(self, series: Series) -> None:
        offset, *pattern = self.chart.dashes(series)
        is_line = self.chart.joined and len(series.bounds) > 1
        style = (
            {"linestyle": (offset, pattern)}
            if is_line
            else {"linestyle": "", "marker": "_", "markersize": 10}
        )
        x, y = zip(*series.bounds, strict=True)
        self.axes.plot(self._shifted(x, series), y, color=series.colour, linewidth=1, **style)
        label, dashes = (
            ("bound in expectation", ":") if series.bound_in_expectation else ("guaranteed bound", "--")
        )
        self.entries.append(Entry(label, Line2D([], [], ls=dashes, color="0.3", linewidth=0.9), False))

    def _state(self, hidden: list[Series]) -> float:
        """Write the bounds that are out of view above the axes, where they can cover nothing."""
        left, line = 0.0, 0
        for series in hidden:
            low, *_, high = sorted(2 * [bound for _, bound in series.bounds])
            amount = (
                f"{high:,.0f}" if self.chart.x == "round" or low == high else f"{low:,.0f} to {high:,.0f}"
            )
            text = f"{'expected ' * series.bound_in_expectation}bound {amount} ↑"
            width = 72 * _INCHES_PER_CHARACTER * _NOTE_POINTS * (len(text) + 2)
            if left and left + width > 72 * (self._inches - 0.4):
                left, line = 0, line + 1
            place = {"xytext": (left, 3 + _NOTE_LINE * line), "textcoords": "offset points", "usetex": False}
            self.axes.annotate(
                text, (0, 1), xycoords="axes fraction", color=series.colour, size=_NOTE_POINTS, **place
            )
            left += width
        return _NOTE_LINE * (line + 1) if hidden else 0

    def _scales(self) -> None:
        axes, chart, ticks = self.axes, self.chart, 5 if self._inches > 2.5 else 3
        axes.set(xscale="log" if chart.log_x else "linear", yscale="log" if chart.log_y else "linear")
        places = sorted({mark.x for series in chart.series for mark in series.marks})
        if chart.x == "round" and not chart.log_x:
            axes.set_xlim(left=0)
        if chart.log_x and 0 < places[-1] < 1.1 * places[0]:
            axes.set_xlim(places[0] / 2, places[-1] * 2)
        if chart.x == "time" and not chart.log_y:
            axes.update_datalim([(places[0], 0)])
            axes.margins(0.1)
        _ticks(axes.xaxis, ticks, whole=all(at == int(at) for at in places))
        _ticks(axes.yaxis, 5)
        if chart.categories:
            names = [
                lettering(name, self._inches / (1 + len(places)), self.points - 1)
                for name in chart.categories
            ]
            axes.set_xticks(
                range(len(names)), [name["text"] for name in names], parse_math=False, usetex=False
            )
            axes.set_xlim(-0.5, len(names) - 0.5)
        elif chart.x == "time":
            axes.xaxis.set_major_formatter(ticker.EngFormatter("s", usetex=False, useMathText=False))
        elif (
            chart.x != "round"
            and chart.log_x
            and places[0] > 0
            and len(places) <= ticks + 1
            and _well_spaced(places)
        ):
            axes.set_xticks(places)
        axes.minorticks_off()


def _well_spaced(places: list[float]) -> bool:
    """Whether ticks at these places on a logarithmic axis leave each other room."""
    gaps = [math.log(later / earlier) for earlier, later in itertools.pairwise(places)]
    return min(gaps, default=0) >= 0.6 * sum(gaps) / max(1, len(gaps))


def _ticks(axis: Any, most: int, whole: bool = False) -> None:
    """Few and short: 250k for 250,000 and, on a logarithmic axis, 10, 20, 50 for powers of ten."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(ticker.MaxNLocator(most + 1, steps=[1, 2, 2.5, 5, 10], integer=whole))
    if axis.get_scale() == "log":
        digits = (1,) if high > 250 * low else (1, 3) if high > 30 * low else (1, 2, 5)
        found = [
            at
            for at in ticker.LogLocator(subs=digits, numticks=7).tick_values(low, high)
            if low <= at <= high
        ]
        if len(found) > 1:
            axis.set_major_locator(ticker.FixedLocator(found, nbins=most + 1))
    if max(abs(low), abs(high)) >= 1e4:
        axis.set_major_formatter(ticker.EngFormatter(sep="", usetex=False, useMathText=False))
    else:
        axis.set_major_formatter("{x:z,.10g}")
