"""``olframe predict --pairs``: the chances in coming matches and events."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from olframe.cli.columns import column_options, commands_for_doubts
from olframe.cli.console import say
from olframe.cli.listing import Column, is_csv

if TYPE_CHECKING:
    from olframe.data.contests import Contests
    from olframe.predictor.model import Predictor

_HEADINGS = {
    "gambling": ("first_wins", "draw", "second_wins"),
    "max-cut": ("same_side", "draw", "opposed"),
    "clusters": ("same", "draw", "different"),
}
_NAMES_FLAGGED = 20


def side_text(side: Any, separator: str | None) -> str:
    """A name, or a team as its file would have it."""
    from olframe.data.columns import SINGLE

    joint = separator if separator and separator != SINGLE else " + "
    return joint.join(map(str, side)) if isinstance(side, list) else str(side)


def forecasts(model: Predictor, args: argparse.Namespace) -> list[Column]:
    from olframe.data.pairs_table import read_pairs

    known = [str(name) for name in model.names]
    # With a history, the flags are about its columns, which the model now remembers.
    named = {} if args.history else column_options(args)
    with commands_for_doubts(args):
        rows, reading = read_pairs(args.pairs, model.reading, set(known), **named)
    for note in reading.notes:
        say(note)
    if not len(rows):
        say(f"warning: {args.pairs} lists no pair")
    flags, questions = _unknown(model, rows, known), _questions(rows, args.at)
    if reading.entries is None:
        columns, notes = _matches(model, rows, questions, flags, reading.columns.members, args.winner_first)
    else:
        wins = [win for sides, told in questions for win in model.win_probabilities(sides, **told).tolist()]
        events, names, sides = (column.to_list() for column in reading.entries)
        columns = [Column("event", events)] * any(events)
        columns += [Column("name", names), Column("wins", [wins[side] for side in sides], ".1%")]
        teams = rows.teams()
        notes = ["; ".join(flags[name] for name in teams[side] if name in flags) for side in sides]
    return [*columns, *([Column("note", notes)] if any(notes) or is_csv(args.out, args.format) else [])]


def _unknown(model: Predictor, rows: Contests, known: list[str]) -> dict[str, str]:
    """Warn of the names that the model has not met. Returns a remark on each."""
    from olframe.data.names import closest_names

    former = model.renamed
    unknown = [name for name in rows.names if name not in model and name not in former]
    hints = {name: f" (closest: {near!r})" for name, near in closest_names(unknown, known).items()}
    flags = {name: f"{name!r} is unknown{hints.get(name, '')}" for name in unknown}
    for flag in list(flags.values())[:_NAMES_FLAGGED]:
        say(f"warning: {flag}; it is taken for an average newcomer")
    if len(flags) > _NAMES_FLAGGED:
        say(f"warning: {len(flags) - _NAMES_FLAGGED:,} more names are not in the history")
    return flags


def _questions(rows: Contests, at: str | None) -> Iterator[tuple[list[Any], dict[str, Any]]]:
    """Each result's sides, and its time and side information as keywords."""
    from olframe.data.values import decoded

    sides = [team if len(team) > 1 else team[0] for team in rows.teams()]
    pieces = {
        name: [decoded(value, rows.words) for value in rows[name].tolist()] for name in rows.information
    }
    draws = pieces.pop("draw_odds", None)
    spans = zip(rows.first_sides.tolist(), rows["sides"].tolist(), rows["time"].tolist(), strict=True)
    for row, (start, count, time) in enumerate(spans):
        told: dict[str, Any] = {"time": at if math.isnan(time) else time}
        for name, values in pieces.items():
            (kind, _, piece), own = name.partition("/"), values[start : start + count]
            if kind == "odds":
                told[kind] = [own[0], draws[row], own[1]] if draws else own
            else:
                told.setdefault(kind, {})[piece] = values[row] if kind == "context" else own
        yield sides[start : start + count], told


def _matches(
    model: Predictor,
    rows: Contests,
    questions: Iterator[tuple[list[Any], dict[str, Any]]],
    flags: dict[str, str],
    separator: str | None,
    is_neutral: bool,
) -> tuple[list[Column], list[str]]:
    former, lines, notes = model.renamed, [], []
    for (sides, told), neutral in zip(questions, (rows["neutral"] | is_neutral).tolist(), strict=True):
        names = [name for side in sides for name in (side if isinstance(side, list) else [side])]
        is_alone = len({str(former.get(name, name)) for name in names}) < len(names)
        chances = (None,) * 3 if is_alone else model.probabilities(*sides, neutral=neutral, **told)
        lines.append((*(side_text(side, separator) for side in sides), *chances))
        remarks = "; ".join(flags[name] for name in names if name in flags)
        notes.append("an item cannot be paired with itself" if is_alone else remarks)
    headings = ("first", "second", *_HEADINGS[model.game])
    return [
        Column(heading, [line[at] for line in lines], ".1%" if at > 1 else None)
        for at, heading in enumerate(headings)
    ], notes
