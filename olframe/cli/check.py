"""``olframe check``: test that a learner or a Nature keeps the rules."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import attrs

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions
    from rich.segment import Segment

    from olframe.checks.run import Verdict


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("specs", nargs="+", metavar="SPEC", help="a learner or a Nature")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("--only", metavar="CHECK", help="run only these checks", **several)
    parser.add_argument("--against", metavar="SPEC", help="opponents in place of the usual ones", **several)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")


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
            elif outcome.status == "skipped":
                page.paragraph(f"skipped  {outcome.check}: {outcome.seen}", DIM, indent=2, hanging=9)
            elif outcome.status == "failed":
                page.line((f"  FAILED   {outcome.check}", BAD + BOLD))
                for label, text in explain(outcome):
                    page.paragraph(f"{label + ':':<10}{text}", indent=4, hanging=10)
                page.command(outcome.reproduce or "", indent=4)
        if absent := [outcome.check for outcome in verdict.outcomes if outcome.status == "n/a"]:
            page.paragraph(f"n/a      {', '.join(absent)} (not offered)", DIM, indent=2, hanging=9)
        passed = sum(outcome.status == "passed" for outcome in verdict.outcomes)
        failed = f", {len(verdict.failures)} failed" if verdict.failures else ""
        page.paragraph(f"{plural(passed, 'check')} passed{failed}.", BAD if failed else GOOD)
        yield from page.segments


def run(args: argparse.Namespace) -> int:
    from olframe.checks.run import run_checks
    from olframe.cli.console import console
    from olframe.players.spec import expand

    against = [spec for text in args.against for spec in expand(text)]
    verdicts: list[Verdict] = []
    for spec in (spec for text in args.specs for spec in expand(text)):
        with contextlib.redirect_stdout(sys.stderr):  # what a player prints is no part of the result
            found = run_checks(spec, args.only, against, args.seed)
        for verdict in found:
            if verdicts:
                print()
            console().print(_Shown(verdict))
            verdicts.append(verdict)
    return int(any(verdict.failures for verdict in verdicts))
