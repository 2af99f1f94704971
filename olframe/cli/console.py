"""Results go to standard output; everything else goes to standard error."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from olframe.base.text import printable

if TYPE_CHECKING:
    from rich.console import Console

    from olframe.engine.match import Match


def console(stderr: bool = False) -> Console:
    """A console that takes no string for markup, so that a name such as ``[red]`` stays text."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


def print_json(matches: Iterable[Match]) -> None:
    """A JSON list with one match on each line."""
    records = [match.to_record() for match in matches]
    for record in records:  # so that two runs differ only in `seconds`
        del record["setup_seconds"]
    print("[" + ",\n ".join(json.dumps(record, allow_nan=False) for record in records) + "]")


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield ``advance(done, total)``. The bar shows only on a terminal, and goes when it is done."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(printable(description), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
