"""``olframe report``: stored results as an HTML page, or as a table or a figure for a paper."""

from __future__ import annotations

import argparse
import sys
import typing
from pathlib import Path
from typing import TYPE_CHECKING

from olframe.base.text import printable
from olframe.cli.outputs import check_output
from olframe.errors import InputError
from olframe.results.options import Better, ChartKind, Layout, LogAxes, TableKind

if TYPE_CHECKING:
    from olframe.results.results import Results

_SUFFIXES = {
    **{".html": "html", ".htm": "html", ".csv": "csv", ".tex": "latex", ".md": "markdown"},
    **dict.fromkeys((".pdf", ".png", ".svg"), "figure"),
}
_FORMATS_OF = {
    "metric": ("html", "latex", "markdown", "figure"),
    "better": ("html", "latex", "markdown"),
    "labels": ("latex", "markdown", "figure"),
    "width": ("latex", "figure"),
    **dict.fromkeys(("table", "layout"), ("latex", "markdown")),
    **dict.fromkeys(("kind", "x", "log", "height", "colours"), ("figure",)),
}
"""The options that are keywords of the method which writes each format."""


def configure(parser: argparse.ArgumentParser) -> None:
    add, choices = parser.add_argument, typing.get_args
    add("directory", metavar="DIR", type=Path, help="what `tournament --out DIR` stored")
    add(
        "--out",
        metavar="FILE",
        type=Path,
        help="where to write (default: DIR/report.html; a table goes to standard output)",
    )
    add(
        "--format",
        choices=list(dict.fromkeys(_SUFFIXES.values())),
        help="default: by the suffix of --out (.html, .csv, .tex, .md; .pdf, .png, .svg), or else html",
    )
    pairs: dict[str, typing.Any] = {"nargs": 2, "action": "append"}
    add("--select", nargs="+", action="append", metavar=("KEY", "VALUE"), help="such as seed 1, or n 8 16")
    add("--pool-seeds", action="store_true", help="count other seeds as further repeats")
    add("--metric", help="a numeric field of a match or key of its details (default: regret)")
    add("--better", choices=choices(Better), help="default: lower, but for the payoff")
    add("--label", dest="labels", metavar=("SPEC", "TEXT"), help="a name, which may hold $TeX$", **pairs)
    add("--table", choices=choices(TableKind), help="which table to give (default: regret)")
    add("--layout", choices=choices(Layout), help="wide is learners by Natures (default: long)")
    add("--kind", choices=choices(ChartKind), help="which figure to draw (default: curves)")
    add("--x", help="round (the default), a size such as n, or a parameter such as learner.eta")
    add("--log", choices=choices(LogAxes), metavar="AXES", help="the logarithmic ones: x, y, xy or ''")
    add("--colour", dest="colours", metavar=("SPEC", "COLOUR"), help="a learner's, in a figure", **pairs)
    add("--width", type=float, metavar="INCHES", help="of a figure, or the most for a wide table")
    add("--height", type=float, metavar="INCHES", help="of a figure")


def _format(args: argparse.Namespace) -> str:
    if args.format == "figure" and not args.out:
        raise InputError("a figure needs --out FILE, such as regret.pdf")
    if args.format or not args.out:
        return args.format or "html"
    if args.out.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"cannot tell the format of {args.out}: end it in {', '.join(_SUFFIXES)}, or give --format"
        )
    return _SUFFIXES[args.out.suffix.lower()]


def _options(args: argparse.Namespace, form: str) -> dict[str, typing.Any]:
    given = {key: value for key, value in vars(args).items() if key in _FORMATS_OF and value is not None}
    for key in given:
        if form not in _FORMATS_OF[key]:
            raise InputError(
                f"--{key.removesuffix('s')} needs --format {' or --format '.join(_FORMATS_OF[key])}"
            )
    return {key: dict(value) if isinstance(value, list) else value for key, value in given.items()}


def _chosen(args: argparse.Namespace) -> Results:
    from olframe.results.specs import setting
    from olframe.running.store import load_results

    results = load_results(args.directory)
    if not results:
        raise InputError(f"{args.directory} holds no matches yet")
    for key, *values in args.select or ():
        results = results.select(**{key: values + list(map(setting, values))})
        if not results:
            raise InputError(
                f"no match is left by --select {' '.join([key, *values])}; it takes KEY VALUE ..."
            )
    return results.pooled() if args.pool_seeds else results


def run(args: argparse.Namespace) -> int:
    from olframe.cli.console import say

    form, path = _format(args), args.out
    options = _options(args, form)
    check_output("--out", path, {"plugin": args.plugin})
    results = _chosen(args)
    if form == "html":
        path = path or args.directory / "report.html"
        options["title"] = f"olframe report: {args.directory.resolve().name}"
    written = getattr(results, "plot" if form == "figure" else f"to_{form}")(path, **options)
    if failed := len(results.select(status="failed")):
        say(f"warning: {failed:,} of the {len(results):,} stored matches failed")
    if path:
        print(printable(str(path)))
    else:
        sys.stdout.buffer.write(written.encode())  # these formats are UTF-8 whatever the terminal is
    return 0
