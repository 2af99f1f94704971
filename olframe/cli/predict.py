"""``olframe predict``: history in; probabilities or a ranking out."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from olframe import defaults
from olframe.cli.columns import add_columns, column_options
from olframe.cli.console import say
from olframe.cli.listing import Column, print_table, write_csv
from olframe.errors import InputError

if TYPE_CHECKING:
    from olframe.predictor.model import Predictor

_HEADINGS = {"gambling": ("first_wins", "draw", "second_wins"), "max-cut": ("same_side", "draw", "opposed")}
_NAMES_FLAGGED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("history", nargs="?", type=Path, metavar="HISTORY", help="a file of results")
    parser.add_argument(
        "--game", choices=list(_HEADINGS), help="who wins, or who is on the same side; a saved model knows"
    )
    add_columns(parser)
    parser.add_argument("--learner", metavar="SPEC", help=f"the learner (default: {defaults.PREDICTOR})")
    parser.add_argument("--model", type=Path, metavar="FILE", help="resume from this file, and save to it")
    parser.add_argument(
        "--overlap",
        choices=("skip", "learn"),
        help="what to do with rows equal to ones that the model has learned, when it cannot tell",
    )
    answer = parser.add_mutually_exclusive_group()
    answer.add_argument("--pairs", type=Path, metavar="FILE", help="print probabilities for these pairs")
    answer.add_argument(
        "--ranking", action="store_true", help="print the ranking, or the sides (the default)"
    )
    parser.add_argument("--top", type=int, metavar="N", help="print only the first N of the ranking")
    parser.add_argument("--csv", action="store_true", help="print CSV, not a table")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write CSV to this file")


def run(args: argparse.Namespace) -> int:
    _check_usage(args)
    resumed = args.model is not None and args.model.exists()
    model = _resume(args) if resumed else _begin(args)
    rows = _learn(model, args) if args.history else 0
    columns = _probabilities(model, args) if args.pairs else _ranking(model, args.top)
    if args.model and rows:
        model.save(args.model)
    if args.out or args.csv:
        write_csv(columns, args.out)
    else:
        print_table(columns)
    return 0


def _check_usage(args: argparse.Namespace) -> None:
    if args.top is not None and (args.top < 1 or args.pairs):
        raise InputError("--top takes a number from 1, and goes with a ranking")
    for flag, written in (("--out", args.out), ("--model", args.model)):
        if written and not written.resolve().parent.is_dir():
            raise InputError(f"{flag} {written}: no such directory")
    inputs = {"history": args.history, "pairs": args.pairs, "model": args.model}
    for role, path in inputs.items():
        if args.out and path and args.out.resolve() == path.resolve():
            raise InputError(f"--out {args.out} would overwrite the {role}")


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


def _learn(model: Predictor, args: argparse.Namespace) -> int:
    from olframe.data.words import counted

    learned = model.learn_many(args.history, **column_options(args), overlap=args.overlap)
    for note in learned.notes:
        say(note)
    if not model.rows:
        raise InputError(f"{args.history} has no result to learn")
    skipped = f", and skipped {learned.skipped:,} already learned" if learned.skipped else ""
    names = counted(len(model.names), "name")
    say(f"Learned {counted(learned.rows, 'row')}{skipped}. The model knows {names}.")
    return learned.rows


def _ranking(model: Predictor, top: int | None) -> list[Column]:
    names, scores, doubts = zip(*model.ranking()[:top], strict=True) if model.rows else ((), (), ())
    appearances = model.appearances()
    if model.game == "max-cut":
        sides = model.sides()
        place = Column("side", [sides[name] for name in names], "+d")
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
    pairs = read_pairs(
        args.pairs,
        items=args.items,
        neutral=args.neutral,
        time=args.time,
        borrowed=bool(args.history),
        known=set(known),
        conventions=model.conventions,
    )
    for note in pairs.notes:
        say(note)
    if not len(pairs):
        say(f"warning: {args.pairs} lists no pair")
    nearest = closest_names([name for name in pairs.names if name not in model], known)
    flags = {name: f"{name!r} is unknown (closest: {near!r})" for name, near in nearest.items()}
    for flag in list(flags.values())[:_NAMES_FLAGGED]:
        say(f"warning: {flag}; it is taken for an average newcomer")
    if len(flags) > _NAMES_FLAGGED:
        say(f"warning: {len(flags) - _NAMES_FLAGGED:,} more names are not in the history")

    neutral = [args.winner_first] * len(pairs) if pairs.neutral is None else pairs.neutral.tolist()
    times = [math.nan] * len(pairs) if pairs.times is None else pairs.times.tolist()
    firsts, seconds = ([pairs.names[item] for item in side] for side in pairs.items.T.tolist())
    chances: list[tuple[float | None, ...]] = []
    notes = []
    for first, second, is_neutral, time in zip(firsts, seconds, neutral, times, strict=True):
        if first == second:
            chances.append((None, None, None))
            notes.append("an item cannot be paired with itself")
        else:
            when = None if math.isnan(time) else time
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
