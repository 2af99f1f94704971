"""``olframe check``: test that a learner or a Nature keeps the rules."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import attrs

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions
    from rich.segment import Segment

    from olframe.checks.run import Verdict

_DOUBTS = {"untested": "untested", "warning": "with a warning"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("specs", nargs="+", metavar="SPEC", help="a learner or a Nature")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("--only", metavar="CHECK", help="run only these checks", **several)
    parser.add_argument("--against", metavar="SPEC", help="opponents in place of the usual ones", **several)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument(
        "--seconds",
        type=float,
        default=10,
        metavar="N",
        help="for each kind of bound, in larger games (default: 10)",
    )


@attrs.frozen
class _Shown:
    verdict: Verdict

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        from olframe.checks.run import explain
        from olframe.results.page import BAD, BOLD, DIM, GOOD, Page
        from olframe.results.tables import plural

        page, verdict = Page(options), self.verdict
        role, others = ("learner", "Nature") if verdict.role == "learner" else ("Nature", "learner")
        page.paragraph(f"{role} {verdict.player}, against {plural(len(verdict.opponents), others)}", BOLD)
        for outcome in verdict.outcomes:
            if outcome.status == "passed":
                page.line(("  passed   ", GOOD), (outcome.check, None))
            elif outcome.status in _DOUBTS:
                page.line((f"  {outcome.status:<9}{outcome.check}", BOLD))
            if outcome.status in ("passed", *_DOUBTS) and outcome.seen:
                page.paragraph(
                    f"{outcome.seen}.", DIM if outcome.status == "passed" else None, indent=11, hanging=0
                )
            elif outcome.status == "skipped":
                page.paragraph(f"skipped  {outcome.check}: {outcome.seen}", DIM, indent=2, hanging=9)
            elif outcome.status == "failed":
                page.line((f"  FAILED   {outcome.check}", BAD + BOLD))
                for label, text in explain(outcome):
                    page.paragraph(f"{label + ':':<10}{text}", indent=4, hanging=10)
                page.command(outcome.reproduce or "", indent=4)
        if absent := [outcome.check for outcome in verdict.outcomes if outcome.status == "n/a"]:
            page.paragraph(f"n/a      {', '.join(absent)} (not offered)", DIM, indent=2, hanging=9)
        counts: Counter[str] = Counter(outcome.status for outcome in verdict.outcomes)
        rest = "".join(
            f", {counts[key]} {said}" for key, said in {"failed": "failed", **_DOUBTS}.items() if counts[key]
        )
        style = BAD if verdict.failures else BOLD if rest else GOOD
        page.paragraph(f"{plural(counts['passed'], 'check')} passed{rest}.", style)
        yield from page.segments


def run(args: argparse.Namespace) -> int:
    from olframe.checks.run import run_checks
    from olframe.cli.console import console
    from olframe.players.spec import expand

    against = [spec for text in args.against for spec in expand(text)]
    verdicts: list[Verdict] = []
    for spec in (spec for text in args.specs for spec in expand(text)):
        with contextlib.redirect_stdout(sys.stderr):  # what a player prints is no part of the result
            found = run_checks(spec, args.only, against, args.seed, args.seconds)
        for verdict in found:
            if verdicts:
                print()
            console().print(_Shown(verdict))
            verdicts.append(verdict)
    return int(any(verdict.failures for verdict in verdicts))
