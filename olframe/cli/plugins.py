"""``olframe plugins``: every player, its parameters and where it came from."""

from __future__ import annotations

import argparse
import inspect
import json
import textwrap
from typing import TYPE_CHECKING, Any

from olframe.base.text import printable
from olframe.cli.console import console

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


def _lines(player: dict[str, Any], width: int) -> list[str]:
    """The summary, then each parameter as a spec would set it to its default, beside its valid values."""
    lines = textwrap.wrap(printable(player["summary"]), width, initial_indent="  ", subsequent_indent="  ")
    settings = {}
    for setting in player["parameters"]:
        default, expected = setting["default"], setting["expected"]
        if default == "none":  # the player works the value out
            settings[setting["name"]] = expected.removesuffix(" or none")
        else:
            settings[f"{setting['name']}={'<required>' if default is None else default}"] = expected
    column = min(max(map(len, settings), default=0), width // 3)
    for setting, expected in settings.items():
        first = f"    {printable(setting):{column}}  "
        lines += textwrap.wrap(
            printable(expected), width, initial_indent=first, subsequent_indent=" " * (column + 6)
        )
    return lines


def run(args: argparse.Namespace) -> int:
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
            out.print(Text.assemble((printable(player["name"]), "bold"), (origin, "dim")), soft_wrap=True)
            for line in _lines(player, max(out.width, 40)):
                out.print(line, soft_wrap=True)
        out.print()
    out.print("A parameter shown without a default is optional; the player chooses its value.")
    return 0
