"""The flags that make a model and teach it a file, which ``predict`` and ``backtest`` share."""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from olframe import defaults
from olframe.cli.columns import add_columns, column_options
from olframe.cli.console import say
from olframe.errors import InputError

if TYPE_CHECKING:
    from olframe.predictor.model import Predictor


def add_model(parser: argparse.ArgumentParser, model_help: str) -> None:
    add = parser.add_argument
    add("history", nargs="?", type=Path, metavar="HISTORY", help="a file of results")
    add("--game", choices=("gambling", "max-cut"), help="who wins, or who is on the same side; a model knows")
    add_columns(parser)
    add("--learner", metavar="SPEC", help=f"the learner (default: {defaults.PREDICTOR})")
    add("--model", type=Path, metavar="FILE", help=model_help)
    add(
        "--overlap",
        choices=("skip", "learn", "replace"),
        help="when the model cannot tell: skip rows equal to learned ones, learn every row, or also let "
        "rows replace the learned ones that they correct",
    )
    add(
        "--rename",
        nargs=2,
        action="append",
        default=[],
        metavar=("OLD", "NEW"),
        help="give an item another name, or merge it with another",
    )


def inputs(args: argparse.Namespace) -> dict[str, object]:
    return {"history": args.history, "model": args.model, "plugin": args.plugin}


def taught_model(args: argparse.Namespace) -> tuple[Predictor, bool]:
    """The model that the flags describe, and whether it differs from the saved one."""
    model = _resume(args) if args.model is not None and args.model.exists() else _begin(args)
    before = model.reading.to_record()
    # A name that is known now is changed first, so that the file's rows are recognised under either.
    later = []
    for old, new in args.rename:
        if old in model:
            model.rename(old, new)
        else:
            later.append((old, new))
    has_learned = bool(args.history) and _learn(model, args)
    for old, new in later:
        if old in model or new not in model:  # or else an earlier command has done it
            model.rename(old, new)
    return model, has_learned or bool(args.rename) or model.reading.to_record() != before


def _begin(args: argparse.Namespace) -> Predictor:
    from olframe.predictor.model import Predictor

    if not args.history:
        raise InputError(f"{args.model}: no such model" if args.model else "give a HISTORY file, or --model")
    if not args.game:
        raise InputError("give --game gambling (who wins) or --game max-cut (who is on the same side)")
    return Predictor(args.game, args.learner or defaults.PREDICTOR, directed=not args.undirected)


def _resume(args: argparse.Namespace) -> Predictor:
    from olframe.predictor.model import Predictor

    model = Predictor.load(args.model, args.learner)
    if args.game not in (None, model.game):
        raise InputError(f"{args.model} is a model of {model.game}, not {args.game}")
    if args.undirected and model.directed:
        raise InputError(f"{args.model} was made without --undirected")
    return model


def _learn(model: Predictor, args: argparse.Namespace) -> bool:
    from olframe.data.words import counted

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=__name__)  # the notes say the same
        learned = model.learn_many(args.history, **column_options(args), overlap=args.overlap)
    for note in learned.notes:
        say(note)
    if not model.rows:
        raise InputError(f"{args.history} has no result to learn")
    skipped = f", and skipped {learned.skipped:,} already learned" if learned.skipped else ""
    names = counted(len(model.names), "name")
    say(f"Learned {counted(learned.rows, 'row')}{skipped}. The model knows {names}.")
    return bool(learned.rows)
