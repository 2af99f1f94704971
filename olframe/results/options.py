"""The choices among tables and figures, apart from the code that makes them, which is slower to import."""

from typing import Literal

TableKind = Literal["regret", "standings", "growth"]
Better = Literal["lower", "higher"]
Layout = Literal["long", "wide"]
ChartKind = Literal["curves", "growth", "time"]
LogAxes = Literal["", "x", "y", "xy"]
