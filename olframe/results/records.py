"""Matches as flat rows, for CSV and data frames."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from olframe.base.text import printable, spreadsheet_safe
from olframe.engine.match import FIELDS, Bracket, Checkpoint, Match
from olframe.results.specs import parameters

_BRACKETS = {
    "best": ("best_lower", "best_upper"),
    **{key: (key, f"{key}_lower", f"{key}_upper") for key in ("regret", "switching_regret")},
}
FIGURES = (
    *(column for columns in _BRACKETS.values() for column in columns),
    *(name for name, kind in FIELDS.items() if kind == "float | None"),
)
"""The columns that hold numbers even where every match lacks one."""

_IDENTITY = ("learner", "nature", "repeat", "seed", "horizon", "feedback", "game")


def _flat(record: Match | Checkpoint) -> dict[str, Any]:
    """A bracket becomes its two ends, and ``regret`` alone is the upper one: what is certain."""
    row: dict[str, Any] = {}
    for key, value in attrs.asdict(record, recurse=False).items():
        if key in _BRACKETS:
            for column in _BRACKETS[key]:
                end = "lower" if column.endswith("lower") else "upper"
                row[column] = getattr(value, end) if isinstance(value, Bracket) else None
        elif key not in ("curve", "details", "_trace"):
            row[key] = value
    return row


def table(matches: Iterable[Match], curves: bool) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns, and a row for each match or, with ``curves``, for each checkpoint."""
    rows = []
    for match in matches:
        settings = parameters(match)
        if curves:
            identity = {key: getattr(match, key) for key in _IDENTITY}
            rows += [identity | _flat(checkpoint) | settings for checkpoint in match.curve]
        else:
            rows.append(_flat(match) | settings | {f"details.{key}": v for key, v in match.details.items()})
    always = (
        [*_IDENTITY, *_flat(Checkpoint(0, 0, Bracket(0, 0)))]
        if curves
        else [*_flat(Match(learner="", nature=""))]
    )
    return always + sorted({key for row in rows for key in row}.difference(always)), rows


def to_csv(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for cells in (columns, *([row.get(column) for column in columns] for row in rows)):
        writer.writerow(
            spreadsheet_safe(printable(cell)) if isinstance(cell, str) else cell for cell in cells
        )
    return text.getvalue()
