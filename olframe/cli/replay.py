"""``olframe replay``."""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

from olframe import defaults
from olframe.cli.columns import add_columns, column_options, commands_for_doubts
from olframe.cli.console import console, print_json, progress_bar, say
from olframe.data.sources import READERS
from olframe.errors import InputError

if TYPE_CHECKING:
    from olframe.games.game import Game


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="tables of results, a graph or a formula; - is standard input",
    )
    add(
        "--game", choices=READERS, help="signs, wins, vertices' classes or clauses (default: the evident one)"
    )
    add("--learners", nargs="+", action="extend", metavar="SPEC", help="(default: the best, and baselines)")
    add(
        "--shuffle",
        action=argparse.BooleanOptionalAction,
        help="draw the order of rows of equal or no time for each repeat; --no-shuffle is --in-order",
    )
    add("--repeats", type=int, default=1, metavar="N", help="matches for each learner (default: 1)")
    add("--seed", type=int, default=0, metavar="N", help="for the shuffles and the learners (default: 0)")
    add("--horizon", choices=("known", "hidden"), default="known", help="whether learners know the length")
    add("--json", action="store_true", help="print a list with one record for each match")
    add_columns(parser, for_model=False)
    add = parser.add_argument_group("node-labels").add_argument
    add("--labels", metavar="FILE|ATTRIBUTE", help="a file of vertices and classes, or a vertex attribute")
    add("--positive", metavar="CLASS", help="the class that plays the rest (default: the largest)")
    add("--weight", metavar="COL", help="the column or attribute of the edges' weights")
    add(
        "--budget", type=float, metavar="CUT", help="regret is against labelings within this cut (default: 0)"
    )


def run(args: argparse.Namespace) -> int:
    import attrs

    from olframe.cli.verdict import summary, verdicts
    from olframe.data.replaying import replay
    from olframe.results.terminal import paragraphs, render
    from olframe.running.run import Run

    args.files += args.later_files
    if not args.files:
        raise InputError("give a FILE to replay")
    options = column_options(args) | {"directed": not args.undirected}
    options |= {key: getattr(args, key) for key in ("labels", "positive", "weight", "budget")}
    source = args.files[0] if len(args.files) == 1 else args.files
    name = args.files[0] + (f" and {len(args.files) - 1} more" if args.files[1:] else "")
    with (
        redirect_stdout(sys.stderr),
        commands_for_doubts(args),
    ):  # a player's prints must not spoil the results
        nature: Any = replay(source, args.game, shuffle=args.shuffle, seed=args.seed, **options)
        learners = args.learners or _default_learners(nature.game)
        matches = Run(
            learners, [nature], repeats=args.repeats, seed=args.seed, horizon=args.horizon, checkpoints=1
        )
    reading = summary(name, nature.recording, nature.details())
    if args.json:
        say("\n".join(reading))
    else:
        console().print(paragraphs(reading))
    try:
        with redirect_stdout(sys.stderr), progress_bar("matches") as advance:
            matches.play(advance)
    finally:  # an interrupted run still shows the matches that it finished
        results = matches.results
        if args.json:
            print_json(results)
        elif results:
            print()
            title = os.path.basename(name)
            console().print(render([attrs.evolve(match, nature=title) for match in results], log_loss=True))
            for verdict in verdicts(nature.recording, results):
                print()
                console().print(paragraphs([verdict]))
    if matches.misuse:
        raise InputError(matches.misuse)
    return int(any(match.status == "failed" for match in results))


def _default_learners(game: Game) -> list[str]:
    usual = defaults.REPLAY_LEARNERS["sat" if game.kind == "local" else game.kind]
    size, limits = (game.n, game.r, game.rounds or 0), defaults.REPLAY_LIMITS
    slow = [name for name in usual if name in limits and limits[name](*size)]
    for name in slow:
        say(f"{name} is left out, since at this size it can take minutes.")
    if slow:
        say(f"To play every learner, give --learners {' '.join(usual)}")
    return [name for name in usual if name not in slow]
