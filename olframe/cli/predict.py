"""``olframe predict``: history in; probabilities or a ranking out."""

from __future__ import annotations

import argparse
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from olframe.base.files import locked
from olframe.cli.board import board
from olframe.cli.coming import forecasts
from olframe.cli.console import say
from olframe.cli.labels import add_labels, asks_for_labels, label
from olframe.cli.listing import FORMATS, Column, print_table, write_table
from olframe.cli.models import add_model, inputs, taught_model
from olframe.cli.networks import cluster_columns, reputation_columns
from olframe.cli.outputs import check_output
from olframe.errors import InputError

if TYPE_CHECKING:
    from olframe.predictor.model import Predictor


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser, "resume from this file, and save to it")
    answer = parser.add_mutually_exclusive_group()
    answer.add_argument(
        "--pairs", type=Path, metavar="FILE", help="print probabilities for these coming matches or events"
    )
    answer.add_argument(
        "--ranking",
        action="store_true",
        help="print the leaderboard, the sides or the clusters (the default)",
    )
    parser.add_argument("--at", metavar="TIME", help="answer as the model stood at this time")
    parser.add_argument("--top", type=int, metavar="N", help="print only the first N of the ranking")
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--csv", action="store_const", const="csv", dest="format", help="print CSV, not a table"
    )
    form.add_argument("--format", choices=FORMATS, help="default: by the suffix of --out, or else CSV")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the table to this file")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the leaderboard, as PNG, PDF or SVG")
    parser.add_argument("--names", nargs="+", metavar="NAME", help="with --plot, draw these names over time")
    add_labels(parser)


def run(args: argparse.Namespace) -> int:
    args.history += args.later_files
    if args.top is not None and (args.top < 1 or args.pairs):
        raise InputError("--top takes a number from 1, and goes with a ranking")
    if args.model and not args.model.resolve().parent.is_dir():
        raise InputError(f"--model {args.model}: no such directory")
    if asks_for_labels(args):
        return label(args)
    if str(args.pairs) == "-" and "-" in args.history:
        raise InputError("standard input can be the history or the pairs, but not both")
    check_output("--out", args.out, {**inputs(args), "pairs": args.pairs})
    check_output("--plot", args.plot, {**inputs(args), "pairs": args.pairs, "table of --out": args.out})
    if args.names and not args.plot:
        raise InputError("--names goes with --plot FILE")
    may_save = args.model and (args.history or args.rename)
    with (
        locked(args.model, lambda: say(f"Waiting for another command that is using {args.model}."))
        if may_save
        else nullcontext()
    ):
        model, has_changed = taught_model(args)
        then = model if args.at is None else _at(model, args.at)
        tables = {"gambling": board, "max-cut": _sides, "clusters": cluster_columns}
        answer = forecasts if args.pairs else tables[model.game]
        columns = answer(then, args)
        if args.plot:
            then.plot(args.names, args.plot, **({"top": args.top} if args.top else {}))
        if args.model and has_changed:
            model.save(args.model)
    if args.out or args.format:
        write_table(columns, args.out, args.format)
    else:
        print_table(columns)
    return 0


def _at(model: Predictor, time: str) -> Predictor:
    then = model.at(time)
    if not then.rows:
        raise InputError(f"--at {time}: the model has no result as early as that")
    return then


def _sides(model: Predictor, args: argparse.Namespace) -> list[Column]:
    ratings, appearances = model.ranking(time=args.at)[: args.top], model.appearances()
    names, scores, doubts = zip(*ratings, strict=True) if ratings else ((), (), ())
    return [
        Column("side", [-1 if score < 0 else 1 for score in scores], "+d"),
        Column("name", names),
        Column("score", scores, ".3f"),
        *([Column("uncertainty", doubts, ".3f")] if None not in doubts else []),
        Column("results", [appearances[name] for name in names], ",d"),
        *reputation_columns(model, names),
    ]
