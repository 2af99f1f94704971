"""``olframe backtest``: how good the forecasts on a file were, beside plain rivals."""

from __future__ import annotations

import argparse
import json
import math
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from olframe.cli.coming import side_text
from olframe.cli.console import console, say
from olframe.cli.listing import Column, print_table, write_table
from olframe.cli.models import add_model, inputs, taught_model
from olframe.cli.outputs import check_output
from olframe.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from olframe.predictor.backtest import Backtest
    from olframe.predictor.model import Predictor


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
    args.history += args.later_files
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
            write_table(_forecasts(test.to_frame(), model), args.out)
    if args.json:
        for note in test.notes:
            say(note)
        keys = ("rows", "log_loss", "error_rate", "rivals", "guarantee", *["worth"] * bool(test.worth))
        print(json.dumps({key: getattr(test, key) for key in keys}))
    else:
        _print(test)
    return 0


def _forecasts(forecasts: pl.DataFrame, model: Predictor) -> list[Column]:
    rows = model.history()[forecasts["row"]]
    numbers = [Column(column.name, column.to_list(), "g") for column in forecasts]
    times = Column("time", [None if time is None else str(time) for time in rows["time"]], "s")
    is_events, members = "event" in forecasts, model.reading.columns.members
    sides = [
        Column(side, [side_text(names, members) for names in rows[side].to_list()])
        for side in (["name"] if is_events else ["first", "second"])
    ]
    if is_events:
        sides.append(Column("place", rows["place"].to_list(), "d"))
    return [*numbers[: 1 + is_events], times, *sides, *numbers[1 + is_events :]]


def _shown(test: Backtest) -> list[str]:
    """Every rival, but of a family with many settings only the best."""
    rivals, families = test.rivals, dict[str, list[str]]()
    for name in rivals:
        family = (
            "Elos"
            if name.startswith("elo,")
            else "filters"
            if name.endswith((" filter", " effects"))
            else name
        )
        families.setdefault(family, []).append(name)
    best = [min(names, key=rivals.__getitem__) for names in families.values()]
    return sorted(best, key=lambda name: (name == "base rates", name not in ("olframe", "odds")))


def _print(test: Backtest) -> None:
    from olframe.data.words import counted
    from olframe.results.terminal import paragraphs

    size = f"{counted(test.rows, 'result')} in {counted(test.moments, 'moment')}"
    console().print(paragraphs([f"{size}, each forecast from what was known before its moment."]))
    print()
    shown = _shown(test)
    losses, errors, by_moment = zip(*map(test.scores.__getitem__, shown), strict=True)
    print_table(
        [
            Column("forecaster", shown),
            Column("log loss", losses, ".4f"),
            Column("errors", errors, ".1%"),
            *([Column("log loss by moment", by_moment, ".4f")] if test.moments < test.rows else []),
        ]
    )
    print()
    said = ["Of each family of rivals, such as Elo, only the setting that did best is shown; --json has all."]
    said *= len(shown) < len(test.scores)
    if test.guarantee is not None:
        loss = "log loss by moment" if test.moments < test.rows else "log loss"
        said.append(
            f"Whatever the results, olframe's {loss} could not have exceeded that of any of its "
            f"{len(test.scores) - 1} rivals by more than {math.ceil(test.guarantee * 1e4) / 1e4:.4f}."
        )
    if said:
        console().print(paragraphs(said))
        print()
    if test.worth:
        worth = Column("log loss saved", [round(gain, 4) + 0.0 for gain in test.worth.values()], ".4f")
        print_table([Column("side information", list(test.worth)), worth])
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
    said = ["Log loss is over win, draw and loss; errors are over results not drawn."]
    if "event" in test.to_frame():
        said += [
            "An event counts as the mean of its pairs with different places.",
            "The chances in the last table are each side's of winning outright.",
        ]
    said += ["What a column saved is how much higher the log loss is without it alone."] * bool(test.worth)
    console().print(paragraphs([*said, *test.notes]))
