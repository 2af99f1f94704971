"""Side information as floats. A number is itself, a gap is NaN, and a text is its hash, beyond any number."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.data.hashing import name_hashes
from olframe.data.words import MISSING, clean_name

TEXT = 2.0**1000
LARGEST = 1e100
MOST_COLUMNS = 100
GAPS = MISSING - {"na"} | {"NA"}

Words = dict[float, str]
"""The text that each hash stands for."""


@functools.lru_cache(maxsize=4096)
def _of_text(text: str) -> tuple[float, str]:
    text = clean_name(text)
    if text in GAPS or text.casefold() in GAPS:
        return math.nan, ""
    try:
        if abs(number := float(text)) <= LARGEST and "_" not in text:
            return number, ""
    except ValueError:
        pass
    return float(text_codes([text])[0]), text


def text_codes(texts: Iterable[str]) -> Floats:
    return TEXT * (1.5 + name_hashes(map(str.casefold, texts)) / 2**48)


def encoded(value: Any, words: Words) -> float:
    """Text that spells a number is that number, and case makes no difference. Raises ValueError.

    >>> words = {}
    >>> encoded("3", words), encoded(None, words), encoded("Clay", words) == encoded(" clay", words)
    (3.0, nan, True)
    >>> list(words.values())
    ['Clay']
    """
    if value is None or type(value).__name__ == "NAType":
        return math.nan
    if isinstance(value, str | bool | np.bool_):
        number, text = _of_text(str(value))
        if text:
            words.setdefault(number, text)
        return number
    try:
        if not abs(number := float(value)) > LARGEST:
            return number
    except TypeError, ValueError, OverflowError:
        pass
    raise ValueError(f"is text, a number up to {LARGEST:g}, or None; got {value!r}")


def decoded(value: float, words: Words) -> float | str | None:
    return None if value != value else words.get(value, value)


class BadOdds(ValueError):
    def __init__(self, row: int, why: str) -> None:
        super().__init__(why)
        self.row = row


def checked_odds(odds: Floats, draws: Floats, sides: Ints) -> tuple[Floats, Floats]:
    """Each side's odds and each result's odds of a draw, decimal or as probabilities, with NaN for gaps.

    0 and 1 are gaps, and a result has odds only if all of its ``sides`` have. Raises :class:`BadOdds`.
    """
    starts = np.cumsum(sides) - sides
    odds, draws = (np.where((each == 0) | (each == 1), np.nan, each) for each in (odds, draws))
    low, high = np.fmin(np.fmin.reduceat(odds, starts), draws), np.fmax(np.fmax.reduceat(odds, starts), draws)
    total, implied = (
        np.add.reduceat(a, starts) + np.nan_to_num(b) for a, b in ((odds, draws), (1 / odds, 1 / draws))
    )
    faults = {
        "odds cannot be negative; give decimal odds, such as 2.5, or probabilities": low < 0,
        "odds must be numbers: decimal odds, such as 2.5, or probabilities": high >= LARGEST,
        "these odds mix decimal odds, above 1, with probabilities, below 1": (low < 1) & (high > 1),
        "these odds look like percentages; divide them by 100": (abs(total - 100) <= 1) & (implied < 0.6),
    }
    for why, is_bad in faults.items():
        if is_bad.any():
            raise BadOdds(int(is_bad.argmax()), why)
    return np.where(np.isnan(total).repeat(sides), np.nan, odds), np.where(np.isnan(total), np.nan, draws)
