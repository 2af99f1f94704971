"""``olframe report``: stored results as an HTML page, or as a table for a paper."""

import argparse
import sys
import typing
from pathlib import Path

from olframe.base.text import printable
from olframe.cli.outputs import check_output
from olframe.errors import InputError
from olframe.results.results import TableKind

_SUFFIXES = {".html": "html", ".htm": "html", ".csv": "csv", ".tex": "latex", ".md": "markdown"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path, help="what `tournament --out DIR` stored")
    parser.add_argument(
        "--out",
        metavar="FILE",
        type=Path,
        help="where to write (default: DIR/report.html; any other format goes to standard output)",
    )
    parser.add_argument(
        "--format",
        choices=list(dict.fromkeys(_SUFFIXES.values())),
        help="default: by the suffix of --out (.html, .csv, .tex, .md), or else html",
    )
    parser.add_argument(
        "--table",
        choices=typing.get_args(TableKind),
        help="which table to give as latex or markdown (default: regret)",
    )


def _format(args: argparse.Namespace) -> str:
    if args.format or not args.out:
        return args.format or "html"
    if args.out.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"cannot tell the format of {args.out}: end it in {', '.join(_SUFFIXES)}, or give --format"
        )
    return _SUFFIXES[args.out.suffix.lower()]


def run(args: argparse.Namespace) -> int:
    from olframe.cli.console import say
    from olframe.running.store import load_results

    form, path = _format(args), args.out
    if args.table and form not in ("latex", "markdown"):
        raise InputError("--table needs --format latex or --format markdown")
    check_output("--out", path, {"plugin": args.plugin})
    results = load_results(args.directory)
    if not results:
        raise InputError(f"{args.directory} holds no matches yet")
    if form == "html":
        path = path or args.directory / "report.html"
        text = results.to_html(path, title=f"olframe report: {args.directory.resolve().name}")
    elif form == "csv":
        text = results.to_csv(path)
    else:
        write = results.to_latex if form == "latex" else results.to_markdown
        text = write(path, table=args.table or "regret")
    if failed := len(results.select(status="failed")):
        say(f"warning: {failed:,} of the {len(results):,} stored matches failed")
    if path:
        print(printable(str(path)))
    else:
        sys.stdout.buffer.write(text.encode())  # these formats are UTF-8 whatever the terminal is
    return 0
