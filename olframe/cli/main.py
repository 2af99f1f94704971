"""Parse the command line, run the command, and turn errors into exit statuses."""

import argparse
import contextlib
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence

from olframe.errors import InputError, OlframeError, Unsupported

COMMANDS = {
    "tournament": "play learners against Natures and compare their regret",
    "replay": "play learners on a file of results, a graph or a formula",
    "predict": "learn from a file of results; print probabilities or a ranking",
    "backtest": "score the forecasts that a model makes on a file of results",
    "report": "write a self-contained HTML report of stored results",
    "plugins": "list the learners and Natures, with their parameters",
    "check": "test that a learner or a Nature keeps the rules",
}


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="olframe",
        description="Online learning against adversaries.",
        epilog="Exit status: 0 on success, 1 when a match failed, 2 for wrong usage or bad input.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name in argv[:1]:  # only the command that was asked for is imported
            module = importlib.import_module(f"olframe.cli.{name}")
            module.configure(command)
            command.add_argument(
                "--plugin",
                action="append",
                default=[],
                metavar="FILE",
                help="load players from a Python file",
            )
            command.set_defaults(run=module.run)
    return parser


def _load_plugins(files: Sequence[str]) -> None:
    from olframe.players.registry import load_or_warn, registry

    with contextlib.redirect_stdout(sys.stderr):  # what a plugin prints is no part of the results
        registry()  # the installed plugins load here
        for file in files:
            load_or_warn(file)


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    args = _parser(argv).parse_args(argv, argparse.Namespace(typed=argv))
    from olframe.cli.console import say

    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot encode is still shown
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            _load_plugins(args.plugin)
            status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OlframeError as error:
        say(f"error: {error}")
        return 2 if isinstance(error, InputError | Unsupported) else 1
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        return 2
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    return status
