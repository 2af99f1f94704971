"""``olframe predict``: history in; probabilities or a ranking out."""

from __future__ import annotations

import argparse
import math
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from olframe.base.files import locked
from olframe.cli.columns import column_options
from olframe.cli.console import say
from olframe.cli.labels import add_labels, asks_for_labels, label
from olframe.cli.listing import Column, print_table, write_csv
from olframe.cli.models import add_model, inputs, taught_model
from olframe.cli.outputs import check_output
from olframe.errors import InputError

if TYPE_CHECKING:
    from olframe.predictor.model import Predictor

_HEADINGS = {"gambling": ("first_wins", "draw", "second_wins"), "max-cut": ("same_side", "draw", "opposed")}
_NAMES_FLAGGED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser, "resume from this file, and save to it")
    answer = parser.add_mutually_exclusive_group()
    answer.add_argument("--pairs", type=Path, metavar="FILE", help="print probabilities for these pairs")
    answer.add_argument(
        "--ranking", action="store_true", help="print the ranking, or the sides (the default)"
    )
    parser.add_argument("--at", metavar="TIME", help="answer as the model stood at this time")
    parser.add_argument("--top", type=int, metavar="N", help="print only the first N of the ranking")
    parser.add_argument("--csv", action="store_true", help="print CSV, not a table")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write CSV to this file")
    add_labels(parser)


def run(args: argparse.Namespace) -> int:
    if args.top is not None and (args.top < 1 or args.pairs):
        raise InputError("--top takes a number from 1, and goes with a ranking")
    if args.model and not args.model.resolve().parent.is_dir():
        raise InputError(f"--model {args.model}: no such directory")
    if asks_for_labels(args):
        return label(args)
    if str(args.pairs) == "-" and "-" in args.history:
        raise InputError("standard input can be the history or the pairs, but not both")
    check_output("--out", args.out, {**inputs(args), "pairs": args.pairs})
    may_save = args.model and (args.history or args.rename)
    with (
        locked(args.model, lambda: say(f"Waiting for another command that is using {args.model}."))
        if may_save
        else nullcontext()
    ):
        model, has_changed = taught_model(args)
        then = model if args.at is None else _at(model, args.at)
        columns = _probabilities(then, args) if args.pairs else _ranking(then, args.top, args.at)
        if args.model and has_changed:
            model.save(args.model)
    if args.out or args.csv:
        write_csv(columns, args.out)
    else:
        print_table(columns)
    return 0


def _at(model: Predictor, time: str) -> Predictor:
    then = model.at(time)
    if not then.rows:
        raise InputError(f"--at {time}: the model has no result as early as that")
    return then


def _ranking(model: Predictor, top: int | None, time: str | None) -> list[Column]:
    names, scores, doubts = zip(*model.ranking(time=time)[:top], strict=True) if model.rows else ((), (), ())
    appearances = model.appearances()
    if model.game == "max-cut":
        place = Column("side", [-1 if score < 0 else 1 for score in scores], "+d")
    else:  # equal scores share a rank
        ranks: dict[float, int] = {}
        place = Column("rank", [ranks.setdefault(score, at) for at, score in enumerate(scores, 1)], "d")
    return [
        place,
        Column("name", names),
        Column("score", scores, ".3f"),
        *([Column("uncertainty", doubts, ".3f")] if None not in doubts else []),
        Column("results", [appearances[name] for name in names], ",d"),
    ]


def _probabilities(model: Predictor, args: argparse.Namespace) -> list[Column]:
    from olframe.data.names import closest_names
    from olframe.data.pairs_table import read_pairs

    known = [str(name) for name in model.names]
    # With a history, the flags are about its columns, which the model now remembers.
    named = {} if args.history else column_options(args)
    pairs, reading = read_pairs(args.pairs, model.reading, set(known), **named)
    for note in reading.notes:
        say(note)
    if not len(pairs):
        say(f"warning: {args.pairs} lists no pair")
    former = model.renamed
    unknown = [name for name in pairs.names if name not in model and name not in former]
    hints = {name: f" (closest: {near!r})" for name, near in closest_names(unknown, known).items()}
    flags = {name: f"{name!r} is unknown{hints.get(name, '')}" for name in unknown}
    for flag in list(flags.values())[:_NAMES_FLAGGED]:
        say(f"warning: {flag}; it is taken for an average newcomer")
    if len(flags) > _NAMES_FLAGGED:
        say(f"warning: {len(flags) - _NAMES_FLAGGED:,} more names are not in the history")

    neutral, times = (pairs["neutral"] | args.winner_first).tolist(), pairs["time"].tolist()
    firsts, seconds = ([pairs.names[item] for item in side] for side in pairs.pairs.T.tolist())
    chances: list[tuple[float | None, ...]] = []
    notes = []
    for first, second, is_neutral, time in zip(firsts, seconds, neutral, times, strict=True):
        if str(former.get(first, first)) == str(former.get(second, second)):
            chances.append((None, None, None))
            notes.append("an item cannot be paired with itself")
        else:
            when = args.at if math.isnan(time) else time
            chances.append(model.probabilities(first, second, neutral=is_neutral, time=when))
            notes.append("; ".join(flags[name] for name in (first, second) if name in flags))
    return [
        Column("first", firsts),
        Column("second", seconds),
        *(
            Column(heading, [row[at] for row in chances], ".1%")
            for at, heading in enumerate(_HEADINGS[model.game])
        ),
        *([Column("note", notes)] if any(notes) or args.out or args.csv else []),
    ]
