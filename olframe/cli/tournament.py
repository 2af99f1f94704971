"""``olframe tournament``."""

import argparse
import sys
from contextlib import redirect_stdout

from olframe import defaults
from olframe.cli.console import console, print_json, progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--learners", nargs="+", action="extend", metavar="SPEC", help="such as NAME or NAME:key=value")
    add("--natures", nargs="+", action="extend", metavar="SPEC", help="`olframe plugins` lists both kinds")
    add("--repeats", type=int, metavar="N", help="matches for each learner and Nature")
    add("--seed", type=int, default=0, metavar="N", help="from which every player's seed is hashed")
    add("--horizon", choices=("known", "hidden"), default="known")
    add("--json", action="store_true", help="print a list with one record for each match")


def run(args: argparse.Namespace) -> int:
    from olframe.running.tournament import tournament

    with redirect_stdout(sys.stderr), progress_bar("matches") as advance:
        results = tournament(
            args.learners or defaults.TOURNAMENT_LEARNERS,
            args.natures or defaults.TOURNAMENT_NATURES,
            repeats=defaults.TOURNAMENT_REPEATS if args.repeats is None else args.repeats,
            seed=args.seed,
            horizon=args.horizon,
            progress=advance,
        )
    if args.json:
        print_json(results)
    else:
        from olframe.results.terminal import render

        console().print(render(results))
    return int(any(match.status == "failed" for match in results))
