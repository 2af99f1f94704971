"""The flags that say which columns of a file of results to use."""

import argparse
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from olframe.errors import InputError


def add_columns(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "columns",
        "Conventional headings need none of these. A column is a name or a position from 1. A file with no "
        "header, or with three columns, has the items in the first two and the outcome in the third.",
    )
    group.add_argument("--items", nargs=2, metavar="COL", help="the two columns of names")
    group.add_argument(
        "--outcome",
        metavar="COL",
        help="signed numbers; 1 and 0; true and false; 1, 0.5 and 0; the winner's name or column; 2-1",
    )
    group.add_argument("--scores", nargs=2, metavar="COL", help="the first item's score and the second's")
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

    given = {name: value for name in OPTIONS if (value := getattr(args, name))}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
