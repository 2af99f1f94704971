"""Charts drawn with matplotlib: figures sized and styled for a paper, and the pictures of the report."""

import io
import math
import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from olframe.base.files import atomic_write
from olframe.errors import InputError, unknown
from olframe.results.charts import MOST_CHARTS, Chart
from olframe.results.panels import Entry, Panel, lettering

_PANEL_INCHES, _NARROWEST_PANEL = 3.3, 1.6
_HANDLE_INCHES = 0.45
_ON_A_PAGE: dict[Any, Any] = {
    # A grey that shows on a light page and on a dark one.
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), "#7a808a"),
    "svg.fonttype": "none",
    "svg.hashsalt": "olframe",  # the same results give the same file
}


def _distinct(entries: Iterable[Entry]) -> list[Entry]:
    found = {(entry.label, entry.is_learner and entry.handle.get_color()): entry for entry in entries}
    return sorted(found.values(), key=lambda entry: not entry.is_learner)


def _legend(owner: Any, entries: Sequence[Entry], inches: float, points: float, **placement: Any) -> float:
    """Add a legend in as few rows as fit within ``inches``, and return its height in inches."""
    texts = [lettering(entry.label, min(3.3, inches - _HANDLE_INCHES), points) for entry in entries]
    style = {"frameon": False, "fontsize": points, "columnspacing": 1.2, "handletextpad": 0.5, "borderpad": 0}
    for columns in sorted({math.ceil(len(entries) / (1 + at)) for at in range(len(entries))}, reverse=True):
        # The labels are set afterwards, because matplotlib drops one that starts with an underscore.
        handles = [entry.handle for entry in entries]
        legend = owner.legend(handles, ["-"] * len(entries), ncols=columns, **style, **placement)
        for text, properties in zip(legend.get_texts(), texts, strict=True):
            text.set(**properties)
        width, height = legend.get_window_extent().size / owner.figure.dpi
        if width <= inches - 0.1 or columns == 1:
            break
        legend.remove()
    return float(height)


def _legend_below(panel: Panel, inches: float) -> float:
    """Under the x axis's label, where it covers no data."""
    axes, lines = panel.axes, 2 + panel.axes.get_xlabel().count("\n")
    down = ScaledTranslation(0, -(8 + 1.3 * lines * panel.points) / 72, axes.figure.dpi_scale_trans)
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": axes.transAxes + down}
    return _legend(axes, _distinct(panel.entries), inches, panel.points - 1, **place)


def draw_into(axes: Any, charts: Sequence[Chart], bounds: bool) -> Any:
    """Draw the one chart into the user's axes, and return their figure."""
    if len(charts) > 1:
        raise InputError(f"ax= takes one chart, and these results make {len(charts)}; use select(nature=...)")
    inches = axes.get_window_extent().width / axes.figure.dpi + 0.4
    panel = Panel(axes, charts[0], bounds, inches)
    panel.entitle(panel.notes_height)
    _legend_below(panel, inches - 0.3)
    return axes.figure


def _columns(charts: int, width: float | None) -> int:
    """At most three, and no more than the same number of rows needs."""
    most = 3 if width is None else max(1, min(4 if charts % 4 == 0 else 3, int(width / _NARROWEST_PANEL)))
    return math.ceil(charts / math.ceil(charts / most))


def draw(charts: Sequence[Chart], bounds: bool, width: float | None, height: float | None) -> Any:
    """A figure with a panel for each chart. Its type has the same size at any width."""
    from matplotlib import pyplot

    if len(charts) > MOST_CHARTS:
        message = f"drawing the first {MOST_CHARTS} of {len(charts)} charts; choose with select(nature=...)"
        warnings.warn(message, stacklevel=3)
        charts = charts[:MOST_CHARTS]
    columns = _columns(len(charts), width)
    rows, width = math.ceil(len(charts) / columns), width or columns * _PANEL_INCHES
    figure, inches = pyplot.figure(layout="constrained"), width / columns
    panels = [
        Panel(figure.add_subplot(rows, columns, at + 1), chart, bounds, inches)
        for at, chart in enumerate(charts)
    ]
    notes = max(panel.notes_height for panel in panels)
    for at, panel in enumerate(panels):
        panel.entitle(notes)
        if at % columns and panel.chart.y_label == panels[at - 1].chart.y_label:
            panel.axes.set_ylabel("")
    shared = _distinct(entry for panel in panels for entry in panel.entries)
    looks = [(entry.handle.get_color(), entry.handle.get_marker()) for entry in shared if entry.is_learner]
    if len(set(looks)) == len(looks):
        below = _legend(figure, shared, width, 8, loc="outside lower center")
    else:  # a colour has a label of its own in each panel
        below = rows * max(_legend_below(panel, inches - 0.3) for panel in panels)
    above = (notes + 10 * max(panel.axes.get_title().count("\n") for panel in panels)) / 72
    figure.set_size_inches(width, height or rows * (min(0.9 + 0.48 * inches, 3) + above) + below + 0.1)
    return figure


def svg(chart: Chart) -> bytes:
    """A chart for a web page, which adds the title and the key. No setting of the user's applies."""
    picture = io.BytesIO()
    with matplotlib.style.context(["default", _ON_A_PAGE]):
        figure = Figure((3.6, 2.4))
        # Fixed margins, since a layout engine would draw each chart twice.
        axes = figure.add_axes((0.19, 0.18, 0.75, 0.75))
        notes = Panel(axes, chart, True, 3.3).notes_height / 72 / 2.4
        axes.set_position((0.19, 0.18, 0.75, min(0.75, 0.79 - notes)))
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
