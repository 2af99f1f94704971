"""The flags that make a model and teach it a file, which ``predict`` and ``backtest`` share."""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from olframe import defaults
from olframe.cli.columns import add_columns, column_options, commands_for_doubts
from olframe.cli.console import say
from olframe.errors import InputError

if TYPE_CHECKING:
    from olframe.predictor.model import Predictor


def add_model(parser: argparse.ArgumentParser, model_help: str) -> None:
    add = parser.add_argument
    add(
        "history",
        nargs="*",
        metavar="HISTORY",
        help="files of results, read as one table; - is standard input",
    )
    add(
        "--game",
        choices=("gambling", "max-cut", "clusters"),
        help="who wins, who is on the same side, or what matches (default: as the model or headings say)",
    )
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
    with commands_for_doubts(args):
        is_saved = args.model is not None and args.model.exists()
        model, history = (_resume(args), args.history) if is_saved else _begin(args)
        return model, _teach(model, history, args)


def _teach(model: Predictor, history: Any, args: argparse.Namespace) -> bool:
    before = model.reading.to_record()
    # A name that is known now is changed first, so that the file's rows are recognised under either.
    later = []
    for old, new in args.rename:
        if old in model:
            model.rename(old, new)
        else:
            later.append((old, new))
    has_learned = bool(args.history) and _learn(model, history, args)
    for old, new in later:
        if str(model.renamed.get(old)) != new:  # or else an earlier command has done it
            model.rename(old, new)
    return has_learned or bool(args.rename) or model.reading.to_record() != before


def _begin(args: argparse.Namespace) -> tuple[Predictor, Any]:
    """A new model, and its history as an open table, since standard input can be read only once."""
    from olframe.data.columns import Columns
    from olframe.data.instances import instance_sizes
    from olframe.data.opening import open_table
    from olframe.data.sources import settle_game
    from olframe.predictor.model import Predictor

    if not args.history:
        raise InputError(f"{args.model}: no such model" if args.model else "give a HISTORY file, or --model")
    options = column_options(args)
    table = open_table(args.history, Columns.of(options).named)
    game = args.game or settle_game(table, **options, directed=not args.undirected)[0]
    is_undirected = args.undirected or (game == "max-cut" and instance_sizes(table))
    return Predictor(game, args.learner or defaults.PREDICTOR, directed=not is_undirected), table


def _resume(args: argparse.Namespace) -> Predictor:
    from olframe.predictor.model import Predictor

    model = Predictor.load(args.model, args.learner)
    if args.game not in (None, model.game):
        raise InputError(f"{args.model} is a model of {model.game}, not {args.game}")
    if args.undirected and model.directed:
        raise InputError(f"{args.model} was made without --undirected")
    return model


def _learn(model: Predictor, history: Any, args: argparse.Namespace) -> bool:
    from olframe.data.words import counted

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=__name__)  # the notes say the same
        learned = model.learn_many(history, **column_options(args), overlap=args.overlap)
    for note in learned.notes:
        say(note)
    if not model.rows:
        raise InputError(f"{model.reading.source} has no result to learn")
    skipped = f", and skipped {learned.skipped:,} already learned" if learned.skipped else ""
    names = counted(len(model.names), "name")
    unit = "event" if model.reading.columns.by_entrant else "row"
    say(f"Learned {counted(learned.rows, unit)}{skipped}. The model knows {names}.")
    return bool(learned.rows)
