"""A chart as inline SVG, with its title and key as HTML, where long names can wrap."""

from __future__ import annotations

import html
import math
from collections.abc import Iterable, Sequence
from typing import TypeVar

from olframe.results.charts import GREY, TIME, Chart, Series
from olframe.results.ticks import log_ticks, round_numbers, time_label
from olframe.text import printable

T = TypeVar("T")

_WIDTH, _HEIGHT = 360, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 342, 8, 202
_MOST_POINTS = 32


def escaped(text: str) -> str:
    return html.escape(printable(text))


def _label(value: float) -> str:
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= unit:
            return f"{value / unit:.4g}{suffix}"
    return f"{value:z.4g}"


class _Axis:
    """Maps values to the pixels from ``start`` to ``end``."""

    def __init__(self, values: Iterable[float], log: bool, start: int, end: int) -> None:
        self._log, self._start, self._end = log, start, end
        places = [math.log10(value) for value in values if value > 0] if log else [0, *values]
        low, high = min(places), max(places)
        room = 0.05 * (high - low) if high - low > 1e-9 else 0.5
        self._low, self._high = low - room if log or low < 0 else low, high + room

    def __call__(self, value: float) -> str:
        place = (math.log10(value) if value > 0 else self._low) if self._log else value
        share = (max(place, self._low) - self._low) / (self._high - self._low)
        return f"{self._start + share * (self._end - self._start):.1f}".removesuffix(".0")

    def ticks(self) -> list[float]:
        if not self._log:
            return round_numbers(self._low, self._high)
        return log_ticks(10**self._low, 10**self._high)


def _thinned(marks: Sequence[T]) -> Sequence[T]:
    last = len(marks) - 1
    if last < _MOST_POINTS:
        return marks
    return [marks[last * part // _MOST_POINTS] for part in range(_MOST_POINTS + 1)]


def _frame(chart: Chart, x: _Axis, y: _Axis) -> str:
    x_ticks, y_ticks = x.ticks(), y.ticks()
    x_text = time_label if chart.x_label == TIME else _label
    grid = [f"M{x(at)} {_TOP}V{_BOTTOM}" for at in x_ticks] + [f"M{_LEFT} {y(at)}H{_RIGHT}" for at in y_ticks]
    return "".join(
        [
            f'<path class="grid" d="{"".join(grid)}"/>',
            f'<path class="axis" d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}"/>',
            *(f'<text x="{x(at)}" y="{_BOTTOM + 15}">{x_text(at)}</text>' for at in x_ticks),
            f'<g class="y" transform="translate({_LEFT - 6} 4)">',
            *(f'<text y="{y(at)}">{_label(at)}</text>' for at in y_ticks),
            f'</g><text x="{(_LEFT + _RIGHT) // 2}" y="{_HEIGHT - 5}">{chart.x_label}</text>',
            f'<text transform="rotate(-90)" x="{-(_TOP + _BOTTOM) // 2}" y="11">{chart.y_label}</text>',
        ]
    )


def _series(chart: Chart, series: Series, bounded: bool, x: _Axis, y: _Axis) -> str:
    def path(kind: str, points: Iterable[tuple[float, float]], more: str = "") -> str:
        return f'<path class="{kind}"{more} d="M{" ".join(f"{x(a)},{y(b)}" for a, b in points)}"/>'

    marks, parts = _thinned(series.marks) if chart.joined else series.marks, []
    spread = series.style is not None and any(mark.low < mark.high for mark in marks)
    if chart.joined and spread:
        outline = [*((at.x, at.high) for at in marks), *((at.x, at.low) for at in reversed(marks))]
        parts.append(path("band", outline))
    elif spread:
        parts.append(f'<path d="{"".join(f"M{x(at.x)} {y(at.low)}V{y(at.high)}" for at in marks)}"/>')
    if bounded:
        dashes = ' stroke-dashoffset="{}" stroke-dasharray="{} {}"'.format(*chart.dashes(series))
        parts.append(path("bound", _thinned(series.bounds), dashes))
    if chart.joined:
        parts.append(path("curve", ((at.x, at.y) for at in marks)))
    if chart.log_x:
        parts.append(f'<path class="dots" d="{"".join(f"M{x(at.x)} {y(at.y)}h0" for at in marks)}"/>')
    return f'<g color="{series.colour}"><title>{escaped(series.learner)}</title>{"".join(parts)}</g>'


def _key(chart: Chart, hidden: Sequence[Series]) -> str:
    entries = []
    for series in chart.series:
        if series.style is not None:
            remark = f"bound {series.bounds[-1][1]:,.0f} ↑" if series in hidden else series.remark
            small = f" <small>{remark}</small>" if remark else ""
            entries.append(f'<li style="--c:{series.colour}">{escaped(series.learner)}{small}</li>')
    if len(entries) < len(chart.series):
        entries.append(f'<li style="--c:{GREY}">{len(chart.series) - len(entries):,} more</li>')
    return f'<ul class="key">{"".join(entries)}</ul>'


def figure(chart: Chart) -> str:
    """The chart as an HTML ``figure``."""
    drawn, hidden = chart.bounds_in_view()
    marks = [mark for series in chart.series for mark in series.marks]
    heights = [value for mark in marks for value in (mark.low, mark.y, mark.high)]
    x = _Axis([mark.x for mark in marks], chart.log_x, _LEFT, _RIGHT)
    y = _Axis(heights + [bound for each in drawn for _, bound in each.bounds], chart.log_y, _BOTTOM, _TOP)
    crowd_first = sorted(chart.series, key=lambda series: series.style is not None)
    body = _frame(chart, x, y) + "".join(_series(chart, each, each in drawn, x, y) for each in crowd_first)
    described = f"{chart.y_label} against {chart.x_label}"
    return (
        f"<figure><figcaption>{escaped(chart.title)}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{described}">'
        f"{body}</svg>{_key(chart, hidden)}</figure>"
    )
