"""Check a result of teams, of many sides or with side information, as a user states it, and make it a row."""

import bisect
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from olframe.data.contests import MOST_SIDES
from olframe.data.values import BadOdds, Words, checked_odds, encoded
from olframe.errors import InputError, TooLarge
from olframe.predictor.roster import Roster, text_of

Row = dict[str, Any]
"""One result: a list for each column of ``Contests`` that it needs."""

TEAM = (list, tuple, set, frozenset, np.ndarray)
_NAMES, _REAL = {str, int}, (float, np.floating)


def has_team(first: Any, second: Any) -> bool:
    if type(first) in _NAMES and type(second) in _NAMES:  # which is quicker than a failing isinstance
        return False
    return isinstance(first, TEAM) or isinstance(second, TEAM)


def listing(what: str, values: Any, count: int | None = None) -> list[Any]:
    """Values in an order that means something, as a list."""
    if type(values) is not list:
        if isinstance(values, str | bytes | set | frozenset | Mapping) or not hasattr(values, "__len__"):
            raise InputError(f"{what} must be a list, with one for each side; got {values!r}")
        values = list(values)
    if count is not None and len(values) != count:
        raise InputError(f"{what} must be one for each of the {count} sides; got {len(values)}")
    return values


def entrants(roster: Roster, sides: Sequence[Any]) -> tuple[Row, list[Any]]:
    """A row of these sides, and the name of each of its items. A team's members are put in order."""
    if len(sides) > MOST_SIDES:
        raise TooLarge(f"an event has at most {MOST_SIDES:,} sides, not {len(sides):,}")
    if len(sides) < 2:
        raise InputError(f"an event needs at least two sides; got {sides!r}")
    names, members = [], []
    for side in sides:
        if not isinstance(side, TEAM):
            names.append(side)
            members.append(1)
        elif len(side):
            names += sorted(side, key=roster.spelling)
            members.append(len(side))
        else:
            raise InputError(f"side {len(members) + 1} is an empty team")
    row = {"item": roster.several(names)}
    if len(names) > len(sides):
        row["members"] = members
    return row, names


def text_order(roster: Roster, sides: Sequence[Any]) -> list[int]:
    """The sides' positions, in the order of their names, as ``Contests.in_text_order`` has them."""
    spelling = roster.spelling
    texts = []
    for at, side in enumerate(sides, 1):
        if not isinstance(side, TEAM):
            texts.append(spelling(side))
        elif len(side):
            texts.append(min(map(spelling, side)))
        else:
            raise InputError(f"side {at} is an empty team")
    return sorted(range(len(texts)), key=texts.__getitem__)


def finish(places: Any, scores: Any, order: Sequence[int]) -> Row:
    """The places and scores of an event's sides, taken in this order. A higher score is better."""
    if places is None and scores is None:
        raise InputError("give places (1 for the best) or scores (higher is better), one for each side")
    row = {} if scores is None else {"score": _numbers("score", scores, order)}
    marks = [-score for score in row["score"]] if places is None else _numbers("place", places, order)
    ranked = sorted(marks)
    row["place"] = [bisect.bisect_left(ranked, mark) + 1 for mark in marks]
    if places is not None and scores is not None:
        in_turn = [score for _, score in sorted(zip(marks, (-score for score in row["score"]), strict=True))]
        if in_turn != sorted(in_turn):
            raise InputError("the places contradict the scores, of which a higher is better")
    return row


def _numbers(what: str, values: Any, order: Sequence[int]) -> list[float]:
    values, numbers = listing(f"{what}s", values, len(order)), []
    for at in order:
        try:
            number = values[at] + 0.0
        except TypeError, OverflowError:
            number = math.nan
        if not (isinstance(number, _REAL) and math.isfinite(number)):
            raise InputError(f"the {what} of side {at + 1} is {values[at]!r}, which is no number")
        numbers.append(float(number))
    return numbers


def information(order: Sequence[int], words: Words, context: Any, before: Any, after: Any, odds: Any) -> Row:
    """Side information as columns, with the sides taken in this order. New texts are added to ``words``."""
    row: Row = {}
    if context is None and before is None and after is None and odds is None:
        return row
    for kind, pieces in (("context", context), ("before", before), ("after", after)):
        if pieces is None:
            continue
        if not isinstance(pieces, Mapping):
            example = "{'surface': 'clay'}" if kind == "context" else "{'rank': (3, 17)}"
            raise InputError(f"{kind} is a dict, such as {example}; got {pieces!r}")
        for name, given in pieces.items():
            if kind != "context" and _is_gap(given):
                continue
            values = [given] if kind == "context" else listing(f"{kind}[{name!r}]", given, len(order))
            key = f"{kind}/{text_of(name)}"
            try:
                row[key] = [encoded(values[at], words) for at in (order if len(values) > 1 else [0])]
            except ValueError as error:
                raise InputError(f"a value of {kind}[{name!r}] {error}") from None
    return row if _is_gap(odds) else row | _odds(listing("odds", odds), order)


def _is_gap(value: Any) -> bool:
    return value is None or (isinstance(value, _REAL) and math.isnan(value))


def _odds(given: list[Any], order: Sequence[int]) -> Row:
    try:
        numbers = [encoded(value, {}) for value in given]
        draw = numbers.pop(1) if len(order) == 2 and len(numbers) == 3 else math.nan
        numbers = listing("odds", numbers, len(order))
        odds, draws = checked_odds(np.array(numbers)[list(order)], np.array([draw]), np.array([len(order)]))
    except BadOdds as error:
        raise InputError(f"{error}; got {given!r}") from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"odds must be numbers; got {given!r}") from None
    return {"odds": odds.tolist()} | ({} if math.isnan(draws[0]) else {"draw_odds": draws.tolist()})
