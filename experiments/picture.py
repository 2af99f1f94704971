"""Draw the README's picture: the first tables of the default tournament, as a terminal shows them."""

import io
import re
from pathlib import Path

from rich.console import Console

import olframe
from olframe import defaults

if __name__ == "__main__":
    results = olframe.tournament(
        defaults.TOURNAMENT_LEARNERS, defaults.TOURNAMENT_NATURES, repeats=defaults.TOURNAMENT_REPEATS
    )
    console = Console(record=True, width=80, force_terminal=True, file=io.StringIO())
    console.print(results.select(game="max-cut", status="ok"))
    picture = console.export_svg(title="olframe tournament")
    offline = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    (Path(__file__).parents[1] / "docs" / "figures" / "tournament.svg").write_text(offline, encoding="utf-8")
