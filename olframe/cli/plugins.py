"""``olframe plugins``: every player, its parameters and where it came from."""

from __future__ import annotations

import argparse
import inspect
import json
from typing import TYPE_CHECKING, Any

from olframe.cli.console import console
from olframe.text import printable

if TYPE_CHECKING:
    from olframe.players.registry import Entry


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list, for scripts")


def _describe(entry: Entry) -> dict[str, Any]:
    from olframe.players.build import settable
    from olframe.players.parameters import REQUIRED
    from olframe.players.spec import spell

    return {
        "name": entry.name,
        "role": entry.role,
        "origin": entry.origin,
        "summary": inspect.cleandoc(entry.factory.__doc__ or "").partition("\n")[0].replace("``", ""),
        "parameters": [
            {
                "name": name,
                "expected": parameter.expected,
                "default": None if parameter.default is REQUIRED else spell(parameter.default),
            }
            for name, parameter in settable(entry.role, entry.factory).items()
        ],
    }


def run(args: argparse.Namespace) -> int:
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    from olframe.players.registry import registry

    players = [_describe(found[name]) for found in registry().entries.values() for name in sorted(found)]
    if args.json:
        print(json.dumps(players, indent=1))
        return 0
    out = console()
    for role, title in (("learner", "Learners"), ("nature", "Natures")):
        out.print(Text(title, style="bold underline"), end="\n\n")
        for player in (player for player in players if player["role"] == role):
            origin = printable(f"  from {player['origin']}")
            out.print(Text.assemble((printable(player["name"]), "bold"), (origin, "dim")))
            settings = Table.grid(padding=(0, 2))
            settings.add_column(style="cyan", overflow="fold")
            settings.add_column(overflow="fold")
            for setting in player["parameters"]:
                default = "<required>" if setting["default"] is None else setting["default"]
                settings.add_row(printable(f"{setting['name']}={default}"), printable(setting["expected"]))
            for part in filter(None, (printable(player["summary"]), player["parameters"] and settings)):
                out.print(Padding.indent(part, 2))
        out.print()
    return 0
