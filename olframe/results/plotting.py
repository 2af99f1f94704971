"""Charts drawn with matplotlib: figures sized and styled for a paper, and the pictures of the report."""

from __future__ import annotations

import io
import math
import os
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib import ticker
from matplotlib.figure import Figure

from olframe.base.files import atomic_write
from olframe.base.text import printable
from olframe.errors import InputError, unknown
from olframe.results.charts import MOST_CHARTS, TIME, Chart, Series

_PANEL_INCHES = (3.3, 2.5)
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_ON_A_PAGE: dict[Any, Any] = {
    # A grey that shows on a light page and on a dark one.
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), "#7a808a"),
    "svg.fonttype": "none",
    "svg.hashsalt": "olframe",  # the same results give the same file
}


def _wrapped(text: str, width: int) -> str:
    """Break after a spec's commas where possible."""
    lines = textwrap.wrap(
        printable(text).replace(",", ",\t"), width, expand_tabs=False, replace_whitespace=False
    )
    return "\n".join(lines).replace("\t", "")


def _series(axes: Any, chart: Chart, series: Series) -> Any:
    x, y, low, high = zip(*((at.x, at.y, at.low, at.high) for at in series.marks), strict=True)
    if series.style is None:
        crowd = {"linewidth": 0.5} if chart.joined else {"linestyle": "", "marker": "."}
        return axes.plot(x, y, color=series.colour, zorder=1, **crowd)[0]
    if chart.joined:
        axes.fill_between(x, low, high, color=series.colour, alpha=0.16, linewidth=0)
    else:
        axes.vlines(x, low, high, color=series.colour, linewidth=0.8)
    # On a curve, learners take turns at the markers, so that one which lies under another still shows.
    step = 1 if chart.log_x else math.ceil(len(x) / 5)
    every = chart.series.index(series) % step, step
    style = {"marker": series.marker, "markersize": 3.2 if chart.joined else 5, "markevery": every}
    return axes.plot(x, y, "-" if chart.joined else " ", color=series.colour, linewidth=1.3, **style)[0]


def _panel(axes: Any, chart: Chart, bounds: bool) -> dict[str, Any]:
    """Draw a chart under its title, and return its legend's entries."""
    axes.set_title(_wrapped(chart.title, 44), size=9, **_LITERAL)
    return _plot(axes, chart, bounds)


def _plot(axes: Any, chart: Chart, bounds: bool) -> dict[str, Any]:
    """Draw a chart, and return its legend's entries."""
    entries = {}
    for series in chart.series:
        label = _wrapped(series.learner, 40) + (f" ({series.remark})" if series.remark else "")
        entries["others" if series.style is None else label] = _series(axes, chart, series)
    drawn, hidden = chart.bounds_in_view() if bounds else ([], [])
    for series in drawn:
        offset, *pattern = chart.dashes(series)
        axes.plot(
            *zip(*series.bounds, strict=True), linestyle=(offset, pattern), color=series.colour, linewidth=1
        )
    if drawn:
        entries["guaranteed bound"] = axes.plot([], [], "--", color="0.3", linewidth=0.9)[0]
    for line, series in enumerate(hidden):
        place = {"xycoords": "axes fraction", "xytext": (4, -8 * (line + 1)), "textcoords": "offset points"}
        axes.annotate(f"bound {series.bounds[-1][1]:,.0f} ↑", (0, 1), color=series.colour, size=7, **place)
    axes.set(xscale="log" if chart.log_x else "linear", yscale="log" if chart.log_y else "linear")
    if chart.log_x:
        _log_axes(axes, chart)
    else:
        axes.set_xlim(left=0)
        axes.locator_params("x", integer=True, nbins=5)
    axes.set_xlabel(chart.x_label, size=9)
    axes.set_ylabel(chart.y_label, size=9)
    axes.tick_params(labelsize=8, which="both")
    axes.grid(alpha=0.25, linewidth=0.5)
    axes.spines[["top", "right"]].set_visible(False)
    return entries


def _round_ticks(axis: Any) -> None:
    """On a logarithmic axis, 10, 20, 50 read better than powers of ten."""
    low, high = axis.get_view_interval()
    digits = (1,) if high > 250 * low else (1, 3) if high > 30 * low else (1, 2, 5)
    ticks = ticker.LogLocator(subs=digits, numticks=7).tick_values(low, high)
    axis.set_major_locator(ticker.FixedLocator([at for at in ticks if low <= at <= high], nbins=5))
    axis.set_major_formatter("{x:,.10g}")


def _log_axes(axes: Any, chart: Chart) -> None:
    sizes = sorted({mark.x for series in chart.series for mark in series.marks})
    _round_ticks(axes.xaxis)
    if chart.x_label == TIME:
        axes.xaxis.set_major_formatter(ticker.EngFormatter("s", usetex=False, useMathText=False))
    elif len(sizes) <= 6:
        axes.set_xticks(sizes)
    if chart.log_y:
        _round_ticks(axes.yaxis)
    else:
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
    axes.minorticks_off()


def _legend(owner: Any, entries: dict[str, Any], **placement: Any) -> None:
    # The labels are set afterwards, because matplotlib drops one that starts with an underscore.
    legend = owner.legend(
        list(entries.values()), ["-"] * len(entries), frameon=False, fontsize=8, **placement
    )
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, **_LITERAL)


def draw(charts: Sequence[Chart], bounds: bool, axes: Any = None) -> Any:
    """A figure with a panel for each chart, or the figure of ``axes`` with the one chart drawn there."""
    from matplotlib import pyplot

    if axes is not None:
        if len(charts) > 1:
            raise InputError(
                f"ax= takes one chart, and these results make {len(charts)}; use select(nature=...)"
            )
        _legend(axes, _panel(axes, charts[0], bounds))
        return axes.figure
    if len(charts) > MOST_CHARTS:
        message = f"drawing the first {MOST_CHARTS} of {len(charts)} charts; choose with select(nature=...)"
        warnings.warn(message, stacklevel=3)
        charts = charts[:MOST_CHARTS]
    columns = len(charts) if len(charts) < 4 else 2 if len(charts) == 4 else 3
    rows, (width, height) = math.ceil(len(charts) / columns), _PANEL_INCHES
    figure = pyplot.figure(layout="constrained")
    panels = [figure.add_subplot(rows, columns, at + 1) for at in range(len(charts))]
    legends = [_panel(panel, chart, bounds) for panel, chart in zip(panels, charts, strict=True)]
    shared = {label: line for entries in legends for label, line in entries.items()}
    colours = {(label, line.get_color()) for entries in legends for label, line in entries.items()}
    if len(colours) == len(shared) == len({colour for _, colour in colours}):
        across = max(1, int(columns * width / (0.55 + 0.06 * min(58, max(map(len, shared))))))
        ordered = dict(sorted(shared.items(), key=lambda entry: entry[0] == "guaranteed bound"))
        lines = math.ceil(_lines(shared) / across)
        _legend(figure, ordered, loc="outside lower center", ncols=math.ceil(len(shared) / lines))
    else:  # a colour has a label of its own in each panel
        for panel, entries in zip(panels, legends, strict=True):
            _legend(panel, entries, loc="upper center", bbox_to_anchor=(0.5, -0.24))
        lines = rows * max(map(_lines, legends))
    figure.set_size_inches(columns * width, rows * height + 0.18 * lines)
    return figure


def _lines(entries: dict[str, Any]) -> int:
    return sum(1 + label.count("\n") for label in entries)


def svg(chart: Chart) -> bytes:
    """A chart for a web page, which adds the title and the key. No setting of the user's applies."""
    picture = io.BytesIO()
    with matplotlib.style.context(["default", _ON_A_PAGE]):
        figure = Figure((3.6, 2.4))
        # Fixed margins, since a layout engine would draw each chart twice.
        axes = figure.add_axes((0.19, 0.18, 0.75, 0.75))
        _plot(axes, chart, bounds=True)
        for axis in (axes.xaxis, axes.yaxis):
            if max(map(abs, axis.get_view_interval())) >= 1e4:  # 250k fits where 250,000 does not
                axis.set_major_formatter(ticker.EngFormatter(sep=""))
        figure.savefig(picture, format="svg", transparent=True, metadata={"Date": None})
    return picture.getvalue()


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Save in the format that the suffix names, with the TrueType fonts that publishers ask for."""
    suffix, formats = Path(path).suffix.lower().lstrip("."), figure.canvas.get_supported_filetypes()
    if suffix not in formats:
        raise unknown("picture format", suffix, formats)
    picture = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
        figure.savefig(picture, format=suffix, dpi=200)
    with atomic_write(path) as file:
        file.write(picture.getvalue())
