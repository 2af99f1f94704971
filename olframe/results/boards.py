"""A leaderboard, and names' scores over time, as figures."""

from __future__ import annotations

import os
import textwrap
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure

from olframe.base.text import printable
from olframe.results.plotting import save_figure

if TYPE_CHECKING:
    import polars as pl

_Z, _WIDTH, _LINE_INCHES, _LONGEST_NAME = 1.96, 6.0, 0.2, 40
_DASHES = ("-", "--", ":", "-.")
_CALENDAR = np.array(["0001-01-01", "9999-12-31"], "datetime64[D]")  # matplotlib draws no other dates

Path = str | os.PathLike[str] | None


def _short(name: object) -> str:
    text = printable(str(name))
    return text if len(text) <= _LONGEST_NAME else textwrap.wrap(text, _LONGEST_NAME - 1)[0] + "…"


def _finished(axes: Any, path: Path) -> Figure:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    if path is not None:
        with warnings.catch_warnings():
            warnings.filterwarnings("once", "Glyph")
            save_figure(axes.figure, path)
    return axes.figure


def _scale(table: pl.DataFrame) -> str:
    return "score" if table["uncertainty"].has_nulls() else "score, with its 95% interval"


def plot_board(board: pl.DataFrame, path: Path) -> Figure:
    """A line for each name, from the top down. Those that are not ranked are grey."""
    axes = Figure((_WIDTH, 0.7 + _LINE_INCHES * len(board)), layout="constrained").subplots()
    lines, scores, doubts = np.arange(len(board)), board["score"].to_numpy(), board["uncertainty"].to_numpy()
    colours = np.where(board["rank"].is_null(), "0.55", "C0").tolist()
    axes.hlines(lines, scores - _Z * doubts, scores + _Z * doubts, colours, linewidth=1.2)
    axes.scatter(scores, lines, 14, colours, zorder=3)
    labels = [
        f"{_short(name)} ({status})" if rank is None else f"{rank}. {_short(name)}"
        for name, rank, status in board.select("name", "rank", "status").rows()
    ]
    axes.set_yticks(lines, labels, parse_math=False)
    axes.set_ylim(len(board) - 0.4, -0.6)
    axes.set_xlabel(_scale(board), fontsize=9)
    axes.grid(axis="y", color="0.93")
    axes.set_axisbelow(True)
    return _finished(axes, path)


def plot_courses(courses: pl.DataFrame, names: list[Any], path: Path) -> Figure:
    """A curve for each of these names."""
    axes = Figure((_WIDTH, max(3.4, _LINE_INCHES * len(names))), layout="constrained").subplots()
    along, own = courses.columns[1], {str(name): part for (name,), part in courses.group_by("name")}
    for at, name in enumerate(names):
        x, scores, doubts = (own[str(name)][key].to_numpy() for key in (along, "score", "uncertainty"))
        style: Any = {"color": f"C{at % 10}", "marker": "o" if len(x) == 1 else ""}
        axes.plot(x, scores, linestyle=_DASHES[at // 10 % len(_DASHES)], linewidth=1.2, **style)
        low, high = scores - _Z * doubts, scores + _Z * doubts
        if len(x) == 1:
            axes.vlines(x, low, high, style["color"], alpha=0.5, linewidth=1.2)
        else:
            axes.fill_between(x, low, high, color=style["color"], alpha=0.12, lw=0)
    # The labels are set afterwards, because matplotlib drops one that starts with an underscore.
    legend = axes.figure.legend(axes.lines, ["-"] * len(names), loc="outside right upper", frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=_short(name), parse_math=False, fontsize=8)
    if courses[along].dtype.is_temporal():
        axes.set_xlim(*np.clip(axes.get_xlim(), *date2num(_CALENDAR)))
        axes.xaxis.set_major_locator(locator := AutoDateLocator())
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        axes.set_xlabel(along, fontsize=9)
    axes.set_ylabel(_scale(courses), fontsize=9)
    return _finished(axes, path)
