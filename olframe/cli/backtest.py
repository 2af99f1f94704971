"""``olframe backtest``: how good the forecasts on a file were, beside plain rivals."""

from __future__ import annotations

import argparse
import json
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from olframe.cli.console import console, say
from olframe.cli.listing import Column, print_table, write_csv
from olframe.cli.models import add_model, inputs, taught_model
from olframe.cli.outputs import check_output
from olframe.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from olframe.predictor.backtest import Backtest


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser, "start from this saved model, which is left as it is")
    add = parser.add_argument
    add(
        "--from",
        dest="start",
        metavar="TIME",
        help="score the rows from this time on; earlier ones are learned",
    )
    add("--out", type=Path, metavar="FILE", help="write each row's forecast to this file, as CSV")
    add("--plot", type=Path, metavar="FILE", help="draw the calibration, as PNG, PDF or SVG")
    add("--json", action="store_true", help="print the figures as one JSON object")


def run(args: argparse.Namespace) -> int:
    check_output("--out", args.out, inputs(args))
    check_output("--plot", args.plot, {**inputs(args), "forecasts of --out": args.out})
    if args.model and not args.model.exists():
        raise InputError(f"{args.model}: no such model")
    model, _ = taught_model(args)
    test = model.backtest(args.start)
    if args.plot:
        from olframe.results.calibration import plot_calibration

        plot_calibration(test.calibration(), args.plot)
    if args.out:
        with warnings.catch_warnings(
            action="ignore"
        ):  # the backtest's notes tell of rows that are not listed
            write_csv(_forecasts(test.to_frame(), model.history()), args.out)
    if args.json:
        for note in test.notes:
            say(note)
        print(
            json.dumps(
                {key: getattr(test, key) for key in ("rows", "log_loss", "error_rate", "rivals", "guarantee")}
            )
        )
    else:
        _print(test)
    return 0


def _forecasts(forecasts: pl.DataFrame, history: pl.DataFrame) -> list[Column]:
    rows = history[forecasts["row"]]
    numbers = [Column(column.name, column.to_list(), "g") for column in forecasts]
    times = Column("time", [None if time is None else str(time) for time in rows["time"]], "s")
    return [
        numbers[0],
        times,
        *(Column(side, rows[side].to_list()) for side in ("first", "second")),
        *numbers[1:],
    ]


def _print(test: Backtest) -> None:
    from olframe.data.words import counted
    from olframe.results.terminal import paragraphs

    size = f"{counted(test.rows, 'result')} in {counted(test.moments, 'moment')}"
    console().print(paragraphs([f"{size}, each forecast from what was known before its moment."]))
    print()
    losses, errors, by_moment = zip(*test.scores.values(), strict=True)
    print_table(
        [
            Column("forecaster", list(test.scores)),
            Column("log loss", losses, ".4f"),
            Column("errors", errors, ".1%"),
            *([Column("log loss by moment", by_moment, ".4f")] if test.moments < test.rows else []),
        ]
    )
    print()
    bins = test.calibration()
    print_table(
        [
            Column(
                "chance given",
                [f"{low:.0%} to {high:.0%}" for low, high in bins.select("low", "high").rows()],
            ),
            Column("outcomes", bins["forecasts"].to_list(), ",d"),
            Column("mean chance", bins["forecast"].to_list(), ".1%"),
            Column("came true", bins["happened"].to_list(), ".1%"),
        ]
    )
    print()
    console().print(
        paragraphs(["Log loss is over win, draw and loss; errors are over results not drawn.", *test.notes])
    )
