"""``olframe predict --game node-labels``: a graph and some labels in; the other vertices' classes out."""

from __future__ import annotations

import argparse
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from olframe.base.files import locked
from olframe.cli.console import say
from olframe.cli.listing import Column, print_table, write_table
from olframe.cli.outputs import check_output
from olframe.errors import InputError

if TYPE_CHECKING:
    from olframe.labeler.model import Labeler

_GAME = "node-labels"
_FLAGS = {
    "history",
    "game",
    "labels",
    "weight",
    "items",
    "model",
    "overlap",
    "format",
    "out",
    "plugin",
    "typed",
}
"""Those of ``predict`` that apply to a graph."""


def add_labels(parser: argparse.ArgumentParser) -> None:
    game: Any = parser._option_string_actions["--game"]  # `backtest` shares the flag, but not this game
    game.choices = (*game.choices, _GAME)
    add = parser.add_argument_group(
        _GAME, "HISTORY is a graph. Print a class for each other vertex."
    ).add_argument
    add("--labels", metavar="FILE|ATTRIBUTE", help="a file of vertices and classes, or a vertex attribute")
    add("--weight", metavar="COL", help="the column or attribute of the edges' weights")
    parser.set_defaults(default_of=parser.get_default)


def asks_for_labels(args: argparse.Namespace) -> bool:
    """Whether the flags, or else the saved model, are about a graph's vertices."""
    if args.game == _GAME or args.labels is not None:
        return True
    if args.model and args.model.is_file():
        from olframe.labeler.saving import holds_labels

        if holds_labels(args.model):
            if args.game:
                raise InputError(f"{args.model} is a model of {_GAME}, not {args.game}")
            return True
    if args.weight is not None:
        raise InputError(f"--weight goes with --game {_GAME}")
    return False


def label(args: argparse.Namespace) -> int:
    _check(args)
    waiting = f"Waiting for another command that is using {args.model}."
    may_save = args.model and (args.history or args.labels is not None)
    with locked(args.model, lambda: say(waiting)) if may_save else nullcontext():
        labeler, has_changed = _resume(args) if args.model and args.model.exists() else (_begin(args), True)
        if not labeler.classes:
            raise InputError("the labels give no vertex a class")
        frame = labeler.to_frame()
        if args.model and has_changed:
            labeler.save(args.model)
    _summarise(labeler, len(frame))
    columns = [
        Column(name, frame[name].to_list(), ".1%" if name == "probability" else None)
        for name in frame.columns
    ]
    if args.out or args.format:
        write_table(columns, args.out, args.format)
    else:
        print_table(columns)
    return 0


def _check(args: argparse.Namespace) -> None:
    if args.game not in (None, _GAME):
        raise InputError(f"--labels goes with --game {_GAME}, not {args.game}")
    for name, value in vars(args).items():
        if name not in _FLAGS and value != args.default_of(name):
            raise InputError(f"--{name.replace('_', '-')} does not apply to the game {_GAME}")
    if args.overlap == "learn":
        raise InputError("--overlap learn does not apply: a vertex has one label, which replace corrects")
    if args.labels == "-" and "-" in args.history:
        raise InputError("standard input can be the graph or the labels, but not both")
    if not args.history and (args.items or args.weight):
        raise InputError("--items and --weight name columns of a GRAPH file, and none is given")
    inputs = {"graph": args.history, "labels": args.labels, "model": args.model, "plugin": args.plugin}
    check_output("--out", args.out, inputs)


def _begin(args: argparse.Namespace) -> Labeler:
    from olframe.data.graphs import _read
    from olframe.labeler.model import Labeler

    if not args.history:
        raise InputError(f"{args.model}: no such model" if args.model else "give a GRAPH file, or --model")
    labeler = Labeler(*_read(args.history, args.labels, args.items, args.weight))
    for note in labeler.notes:
        say(note)
    return labeler


def _resume(args: argparse.Namespace) -> tuple[Labeler, bool]:
    """The saved model with the further labels, and whether there were any."""
    from olframe.data.words import counted, listed
    from olframe.labeler.graphs import read_graph
    from olframe.labeler.model import Labeler

    labeler, labels = Labeler.load(args.model), args.labels
    before = labeler.graph
    if args.history:
        # The labels say whether a GML file's vertices go by id or by name.
        hint = dict.fromkeys(before.texts) if labels is None else labels
        graph, read, _ = read_graph(args.history, hint, args.items, args.weight)
        if not before.has_the_edges_of(graph):
            raise InputError(
                f"{args.model} was made from another graph, or names its vertices otherwise "
                f"({listed(before.vertices, 3)}); give this one a new --model"
            )
        labels = labels and read
    if labels is None:
        return labeler, False
    learned = labeler.learn_many(labels, replace=args.overlap == "replace")
    for note in (*labeler.notes, f"Learned {counted(learned, 'further label')}."):
        say(note)
    return labeler, bool(learned) or labeler.graph is not before


def _summarise(labeler: Labeler, unlabelled: int) -> None:
    from olframe.data.words import counted, quoted

    n, classes = len(labeler.graph.vertices), labeler.classes
    say(
        f"The model knows {counted(n - unlabelled, 'label')} in {counted(len(classes), 'class', 'classes')}, "
        f"on {counted(n, 'vertex', 'vertices')}."
    )
    if not unlabelled:
        say("Every vertex has a label, so there is none to predict.")
    elif len(classes) == 1:
        say(f"warning: the only class is {quoted(classes[0])}, so every vertex gets it; label another")
    elif cut_off := labeler.out_of_reach():
        many = counted(len(cut_off), "vertex", "vertices")
        say(f"No path leads to a label from {many}, such as {quoted(cut_off[0])}.")
