"""Charts drawn with matplotlib, sized and styled for a paper."""

from __future__ import annotations

import io
import math
import os
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from olframe.errors import InputError, import_extra, unknown
from olframe.files import atomic_write
from olframe.results.charts import TIME, Chart, Series
from olframe.results.ticks import log_ticks, time_label
from olframe.text import printable

_MOST_PANELS = 24
_PANEL_INCHES = (3.3, 2.5)
_MARKERS = "os^Dv<>PXh"
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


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
    style = {"marker": _MARKERS[series.style], "markersize": 3.2 if chart.joined else 5, "markevery": every}
    return axes.plot(x, y, "-" if chart.joined else " ", color=series.colour, linewidth=1.3, **style)[0]


def _panel(axes: Any, chart: Chart, bounds: bool) -> dict[str, Any]:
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
        _log_ticks(axes, chart)
    else:
        axes.set_xlim(left=0)
        axes.locator_params("x", integer=True, nbins=5)
    axes.set_title(_wrapped(chart.title, 44), size=9, **_LITERAL)
    axes.set_xlabel(chart.x_label, size=9)
    axes.set_ylabel(chart.y_label, size=9)
    axes.tick_params(labelsize=8, which="both")
    axes.grid(alpha=0.25, linewidth=0.5)
    axes.spines[["top", "right"]].set_visible(False)
    return entries


def _log_ticks(axes: Any, chart: Chart) -> None:
    """8, 16, 32 and 10 µs, 20 µs, 50 µs read better than powers of ten."""
    sizes = sorted({mark.x for series in chart.series for mark in series.marks})
    timed = chart.x_label == TIME
    ticks = log_ticks(*axes.get_xlim()) if timed or len(sizes) > 6 else sizes
    axes.set_xticks(ticks, [time_label(at) if timed else f"{at:,.10g}" for at in ticks])
    if chart.log_y:
        ticks = log_ticks(*axes.get_ylim())
        axes.set_yticks(ticks, [f"{at:,.10g}" for at in ticks])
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
    pyplot = import_extra("matplotlib.pyplot", "plot")
    if axes is not None:
        if len(charts) > 1:
            raise InputError(
                f"ax= takes one chart, and these results make {len(charts)}; use select(nature=...)"
            )
        _legend(axes, _panel(axes, charts[0], bounds))
        return axes.figure
    if len(charts) > _MOST_PANELS:
        message = f"drawing the first {_MOST_PANELS} of {len(charts)} charts; choose with select(nature=...)"
        warnings.warn(message, stacklevel=3)
        charts = charts[:_MOST_PANELS]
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


def save(figure: Any, path: str | os.PathLike[str]) -> None:
    """Save in the format that the suffix names, with the TrueType fonts that publishers ask for."""
    suffix, formats = Path(path).suffix.lower().lstrip("."), figure.canvas.get_supported_filetypes()
    if suffix not in formats:
        raise unknown("picture format", suffix, formats)
    picture = io.BytesIO()
    with import_extra("matplotlib", "plot").rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
        figure.savefig(picture, format=suffix, dpi=200)
    with atomic_write(path) as file:
        file.write(picture.getvalue())
