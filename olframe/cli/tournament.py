"""``olframe tournament``."""

from __future__ import annotations

import argparse
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from olframe.cli.console import console, print_json, progress_bar, say
from olframe.errors import InputError

if TYPE_CHECKING:
    from olframe.results.results import Results


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("experiment", nargs="?", metavar="EXPERIMENT.toml", help="a file of settings, which flags override")
    add("--learners", nargs="+", action="extend", metavar="SPEC", help="NAME or NAME:key=value,key={a,b}")
    add("--natures", nargs="+", action="extend", metavar="SPEC", help="`olframe plugins` lists the players")
    add("--repeats", type=int, metavar="N", help="matches for each pair (default: 1; 3 with no player named)")
    add("--only-repeat", type=int, metavar="I", help="play only this repeat, counted from 0")
    add("--seed", type=int, metavar="N", help="from which every player's seed is hashed (default: 0)")
    add("--horizon", choices=("known", "hidden"), help="whether learners are told the number of rounds")
    add("--feedback", choices=("full", "bandit"), help="bandit: learners see one drawn outcome's payoff")
    add("--checkpoints", type=int, metavar="N", help="points on each regret curve (default: 8)")
    add("--trace", action=argparse.BooleanOptionalAction, help="store every round of each match in --out")
    add("--jobs", type=int, metavar="N", help="worker processes (default: 1)")
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster instead")
    add("--timeout", type=float, metavar="SECONDS", help="fail a match that takes longer")
    add("--out", metavar="DIR", help="store each match here; a rerun plays only the missing, failed or stale")
    add("--json", action="store_true", help="print a list with one record for each match")


def run(args: argparse.Namespace) -> int:
    from olframe.running.experiment import KEYS, settings
    from olframe.running.run import Run

    flags = {key: value for key, value in vars(args).items() if key in KEYS and value is not None}
    with redirect_stdout(sys.stderr):  # the file's plugins may print
        chosen = settings(args.experiment, flags)
    if chosen.get("trace") is True and not chosen.get("out"):
        say("warning: the traces are lost unless --out DIR stores them")
    tournament = Run(**chosen, only_repeat=args.only_repeat, isolate=True)
    total = len(tournament.pairings)
    if tournament.reused:
        say(f"{tournament.reused:,} of {total:,} matches are already stored in {chosen['out']}")
    try:
        with progress_bar("matches") as advance:
            tournament.play(advance)
    except BaseException as error:
        results = tournament.results
        if isinstance(error, KeyboardInterrupt) or len(results) > tournament.reused:
            show_results(results, args.json)
            say(f"stopped with {len(results):,} of {total:,} matches finished")
        raise
    results = tournament.results
    show_results(results, args.json)
    if tournament.misuse:
        raise InputError(tournament.misuse)
    return int(any(match.status == "failed" for match in results))


def show_results(results: Results, as_json: bool) -> None:
    if as_json:
        print_json(results)
        if failed := [match for match in results if match.status == "failed"]:
            first = failed[0]
            say(f"{len(failed):,} failed; the first is {first.learner} against {first.nature}: {first.error}")
    elif results:
        from olframe.results.terminal import render

        console().print(render(results))
