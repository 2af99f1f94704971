"""The flags that say which columns of a file of results to use."""

import argparse
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from olframe.errors import InputError


class _OneOrTwo(argparse.Action):
    """The words after two columns are files, as in ``--items a b results.csv``."""

    def __call__(self, parser: Any, args: Any, values: Any, option_string: str | None = None) -> None:
        setattr(args, self.dest, values[:2])
        args.later_files = [*args.later_files, *values[2:]]


def add_columns(parser: argparse.ArgumentParser, for_model: bool = True) -> None:
    """The flags that only a model can use are otherwise hidden, and the readers say why they refuse them."""
    parser.set_defaults(later_files=[])
    group = parser.add_argument_group(
        "columns",
        "Conventional headings need none of these. A column is a name or a position from 1. A file with no "
        "header, or with three columns, has the items in the first two and the outcome in the third.",
    )
    group.add_argument(
        "--items",
        nargs="+",
        action=_OneOrTwo,
        metavar="COL",
        help="the two columns of names" + "; a1+a2 b1+b2 for teams; one with --event" * for_model,
    )
    group.add_argument(
        "--outcome",
        metavar="COL",
        help="signed numbers; 1 and 0; true and false; 1, 0.5 and 0; the winner's name or column; 2-1",
    )
    group.add_argument(
        "--scores",
        nargs="+",
        action=_OneOrTwo,
        metavar="COL",
        help="the first item's score and the second's" + "; one with --event" * for_model,
    )
    group.add_argument("--winner-first", action="store_true", help="the first item of each row won")
    group.add_argument(
        "--time",
        metavar="COL",
        help="dates or numbers, by which the rows are ordered (default: an evident column of dates)",
    )
    group.add_argument("--no-time", action="store_true", help="use no column of dates")
    group.add_argument(
        "--in-order",
        action="store_true",
        default=None,
        help="rows of equal or no time are listed in the order of play",
    )
    group.add_argument("--far-dates", action="store_true", help="accept a lone date far from the rest")
    group.add_argument("--neutral", metavar="COL", help="true where being named first is no advantage")
    group.add_argument("--undirected", action="store_true", help="in max-cut, a pair's order means nothing")
    group = parser.add_argument_group("teams, events and side information") if for_model else group

    def add(flag: str, text: str, metavar: str = "COL", **how: Any) -> None:
        group.add_argument(flag, metavar=metavar, help=text if for_model else argparse.SUPPRESS, **how)

    add("--members", "what parts a team's names in a cell, such as '|'; or none", "SEPARATOR")
    add("--event", "each entrant has a row, and these columns tell its event", nargs="+", action="extend")
    add("--place", "an entrant's place, or any number of which lower is better")
    add("--team", "entrants of one event with the same value here are one side")
    add("--context", "about the match and known before it, such as the surface", nargs="+", action="extend")
    each = "the first's column and the second's, or one for entrants; may be repeated"
    add("--before", f"about each side and known before, such as a rank: {each}", nargs="+", action="append")
    add("--after", f"about each side and known afterwards, such as shots: {each}", nargs="+", action="append")
    add("--odds", "decimal odds or probabilities: first, [draw,] second; one for entrants", nargs="+")


@contextmanager
def commands_for_doubts(args: argparse.Namespace) -> Iterator[None]:
    """Where a file has several plausible readings, give the whole command for each."""
    from olframe.data.columns import Ambiguous, as_flags

    try:
        yield
    except Ambiguous as error:
        typed = shlex.join(["olframe", *args.typed])
        commands = "".join(f"\n  {typed} {as_flags(reading)}" for reading in error.readings)
        raise InputError(f"{error.doubt}. Run one of these:{commands}") from None


def column_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as keywords. ``--undirected``, which is about the game, is not one."""
    from olframe.data.columns import OPTIONS

    given = {name: value for name in OPTIONS if (value := getattr(args, name)) or value == ""}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
