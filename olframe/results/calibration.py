"""A backtest's calibration, as a figure."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from olframe.results.plotting import save_figure

if TYPE_CHECKING:
    import polars as pl

_Z = 1.96


def plot_calibration(bins: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """How often the outcomes in each bin came true, with Wilson's 95% interval, against their mean chance."""
    count, said, happened = (
        bins[name].to_numpy().astype(float) for name in ("forecasts", "forecast", "happened")
    )
    middle = (count * happened + _Z**2 / 2) / (count + _Z**2)
    half = _Z * np.sqrt(count * happened * (1 - happened) + _Z**2 / 4) / (count + _Z**2)
    figure = Figure((4, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], "--", color="0.5", linewidth=0.9, label="perfect calibration")
    axes.vlines(said, middle - half, middle + half, linewidth=1)
    axes.plot(said, happened, "o-", markersize=4, clip_on=False, label="the model, with 95% intervals")
    axes.set(
        xlim=(0, 1),
        ylim=(0, 1),
        aspect="equal",
        xlabel="chance given to an outcome",
        ylabel="how often it came true",
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", frameon=False, fontsize=8)
    save_figure(figure, path)
