"""An outcome column, read as a whole: the first reading that fits every row stands."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from olframe.base.aliases import Floats
from olframe.data import figures
from olframe.data.fields import settle
from olframe.data.headings import outcome_heading, words_of
from olframe.data.names import cleaned, whole_numbers
from olframe.data.table import Cells, Codes, factorize
from olframe.data.words import (
    DRAW,
    NO_RESULT,
    RESULTS,
    SAMENESS,
    SIGNS,
    TRUTH,
    heading_key,
    heading_words,
    listed,
)
from olframe.errors import InputError

Signs = NDArray[np.int8]
UNPLAYED, _UNFIT = 2, 3
_ZERO = "the outcome 0"
_ZERO_FIX = "write a loss as -1 and a draw as the word draw"
_NUMBERS, _SIGNED = "numbers as outcomes", "signed numbers"
_WINNER, _PLACE, _SCORES = "the name of one of the two sides", "the winner's number", "scores such as 2-1"
_POINTS, _TRUE, _WORDS, _SIGNS = "1, 0.5 or 0", "true or false", "win, draw or loss", "+ or -"
_OF_ONE_SIDE = (_SIGNED, _POINTS, _TRUE, _WORDS, _SIGNS)
"""The forms that tell how one side did: the first, unless the heading names the second."""
_SCORE = r"^(?:\(\d+\) ?)?(\d+) ?[-–—:] ?(0|[1-9]\d*)(?: ?\(.*\)| ?a\.?e\.?t\.?| ot| so)*$"
_KINDS = (
    "Outcomes are signed numbers, where 0 is a draw; 1 and 0; true and false; 1, 0.5 and 0; the winner's "
    "name; the name of the winner's column; or scores such as 2-1. Name another column with --outcome, or "
    "two of scores with --scores; if the winner is always named first, use --winner-first"
)


def read_outcomes(
    cells: Cells, sides: Cells, names: pl.Series, items: Codes, conventions: dict[str, str]
) -> tuple[Signs, Floats | None]:
    """Each row's outcome, +1, -1, 0 or ``UNPLAYED``, and its scores if they are written as in 2-1.

    ``items`` indexes the ``names`` read from ``sides``.
    """
    column = _Column(cells, sides, conventions)
    misfits = {}
    for kind, signs in column.readings(names, items):
        unfit = signs == _UNFIT
        if not unfit.any():
            if kind in (_SIGNED, _POINTS):
                column.settle_zero(signs)
            if kind in (_SIGNED, _PLACE, _SCORES):
                conventions[_NUMBERS] = kind
            turn = column.heading.turn * (column.heading.side if kind in _OF_ONE_SIDE else 1)
            signs = np.where(signs == UNPLAYED, signs, signs * np.int8(1 if kind == _SCORES else turn))
            return signs, column.scores[column.codes] if kind == _SCORES else None
        misfits[kind] = unfit
    kind = min(misfits, key=lambda kind: int(misfits[kind].sum()))
    unfit, played = misfits[kind], int((column.common != UNPLAYED)[column.codes].sum())
    # Ratings such as 1 to 5 stars are a column of another sort, not one with some bad rows.
    is_ratings = kind != _WINNER and not np.isnan(column.numbers[column.codes[unfit]]).any()
    if 2 * unfit.sum() <= played and not (is_ratings and 10 * unfit.sum() > played):
        cells.refuse(unfit[:, None], f"is not an outcome like the others, which are {kind}")
    held = listed(column.texts.gather(column.codes).unique(maintain_order=True).head(9).to_list())
    where, title = cells.table.origin.where(cells.lines[unfit.argmax()]), cells.table.title(cells.columns[0])
    raise InputError(f"{where}: cannot read {title} as outcomes; it holds {held}. {_KINDS}")


def read_strengths(cells: Cells, conventions: dict[str, str]) -> Floats | None:
    """The size of each rating in a column that was read as signed numbers; None if all are 1."""
    if conventions.get(_NUMBERS) != _SIGNED:
        return None
    sizes = np.abs(figures.numbers(cells))
    sizes = np.where(np.isfinite(sizes) & (sizes > 0), sizes, 1.0)
    return None if (sizes == 1).all() else sizes[cells.codes[:, 0]]


class _Column:
    def __init__(self, cells: Cells, sides: Cells, conventions: dict[str, str]) -> None:
        self.cells, self.codes, self.conventions = cells, cells.codes[:, 0], conventions
        self.texts, self.numbers = cells.texts(), figures.numbers(cells)
        self.words = self.texts.str.to_lowercase()
        self.scores = self.words.str.extract_groups(_SCORE).struct.unnest().cast(pl.Float64).to_numpy()
        self.common = np.full(len(self.texts), _UNFIT, np.int8)
        """What each value means under every reading."""
        self.common[self.words.str.contains(f"^(?:{DRAW.pattern})$").to_numpy()] = 0
        # Beside N, P is positive and not postponed.
        self.common[figures.missing(cells, NO_RESULT - {"p"} if "n" in self.words else NO_RESULT)] = UNPLAYED
        self.sides = [sides.table.heading(at) for at in sides.columns]
        self.is_plain = bool(words_of(cells.table, cells.columns[0]) & {"label", "result", "outcome"})
        self.heading = outcome_heading(cells.table, cells.columns[0], sides.columns)

    def readings(self, names: pl.Series, items: Codes) -> Iterator[tuple[str, Signs]]:
        numbers, was = self.numbers, self.conventions.get(_NUMBERS)
        has_words = (np.isnan(numbers) & (self.common == _UNFIT)).any()
        # An id can pass for a signed number, and a name for a word, but hardly in every row.
        names_first = has_words or self.heading.picks_one or (self.common == UNPLAYED).any()
        if names_first:
            yield _WINNER, self._by_name(names, items)
        if not has_words and (places := self._places()):
            yield _PLACE, self._by_number(np.array([places.get(number, np.nan) for number in numbers]))
            return
        # A few new rows of a signed history may have no negative number; with a half, 0 is a loss in chess.
        if (numbers < 0).any() or (was == _SIGNED and not (numbers == 0.5).any()):
            yield _SIGNED, self._by_number(np.sign(numbers))
        if "+" not in self.words:
            points = np.where(np.isin(numbers, (0, 0.5, 1)), numbers, np.nan)
            yield _POINTS, self._by_number(np.sign(points - 0.5))
        if not names_first:
            yield _WINNER, self._by_name(names, items)
        if all(self.sides) and has_words:
            yield f"the winner's column, of {listed(self.sides)}", self._by_word(_headings(*self.sides))
        yield _TRUE, self._by_word(TRUTH)
        if was != _SCORES or np.isnan(self.scores).all():
            yield _WORDS, self._by_word(RESULTS)
        yield _SIGNS, self._by_word(SIGNS)
        yield "same or different", self._by_word(SAMENESS)
        yield _SCORES, self._by_number(np.sign(self.scores[:, 0] - self.scores[:, 1]))
        if "x" in self.words and (numbers == 2).any():
            yield "1, X or 2", self._by_word({"1": 1, "x": 0, "2": -1})
        if not {"left", "right"} & set(heading_words(" ".join(self.sides))):
            yield "left or right", self._by_word({"left": 1, "right": -1})

    def _places(self) -> dict[float, int]:
        """What the numbers mean, if they say which side won and not how the first did."""
        found = set(self.numbers[~np.isnan(self.numbers)].tolist())
        # The sides' own numbers, as in player0 and player1.
        marks = [[float(word) for word in heading_words(side) if word.isdigit()][-1:] for side in self.sides]
        own = [*marks[0], *marks[1]] if sorted(marks) in ([[0], [1]], [[1], [2]]) else []
        was_place = self.conventions.get(_NUMBERS) == _PLACE
        was_other = not was_place and (_ZERO in self.conventions or _NUMBERS in self.conventions)
        if was_other or not found <= {0, 1, 2}:
            return {}
        is_doubtful = self.heading.picks_one and 0 not in own and 2 not in found and not was_place
        if 0 in found and (is_doubtful or (0 in own and self.is_plain)):
            doubt = "could be the winner's position or whether the first side won; write the winner's name, "
            self.cells.refuse((self.numbers == 0)[self.cells.codes], doubt + "or head the column first_won")
        if not self.heading.picks_one or (is_doubtful and not own):
            return {}
        return {**({0: 0} if own else {}), **dict(zip(own or (1, 2), (1, -1), strict=True))}

    def _by_number(self, signs: Floats) -> Signs:
        return np.where(np.isnan(signs), self.common, signs).astype(np.int8)[self.codes]

    def _by_word(self, meanings: Mapping[str, int]) -> Signs:
        words = self.words.str.replace_all(r"[\s_]", "")
        signs = words.replace_strict(meanings, default=None, return_dtype=pl.Float64)
        return self._by_number(signs.to_numpy())

    def _by_name(self, names: pl.Series, items: Codes) -> Signs:
        signs = self.common[self.codes]
        spelled = pl.concat([names, cleaned(self.texts)])
        # The exact spelling comes last, to part two names that differ only in case.
        for spelling in (whole_numbers(spelled).str.to_lowercase(), spelled):
            ids = factorize(spelling)[1]
            winner = ids[len(names) :][self.codes]
            is_first, is_second = ids[items[:, 0]] == winner, ids[items[:, 1]] == winner
            named = (self.texts != "").to_numpy()[self.codes]
            signs[is_first & (~is_second | (items[:, 0] == items[:, 1])) & named] = 1
            signs[is_second & ~is_first & named] = -1
        return signs

    def settle_zero(self, signs: Signs) -> None:
        zeros = (self.numbers == 0)[self.codes]
        if not zeros.any():
            return
        meaning = "a loss" if signs[zeros.argmax()] else "a draw"
        evidence = self.numbers > 0 if meaning == "a loss" else (self.numbers < 0) | (self.numbers > 1)
        if not evidence.any() and self.conventions.get(_ZERO) != meaning:
            self.cells.refuse(
                zeros[:, None], f"could be a loss or a draw, and no other row settles which; {_ZERO_FIX}"
            )
        settle(self.conventions, self.cells, _ZERO, meaning, _ZERO_FIX)


def _headings(first: str, second: str) -> dict[str, int]:
    """The words that pick one of two columns: its name, or a word that only it has, as home in home_team."""
    meanings = {"d": 0}
    for own, other, sign in ((first, second, 1), (second, first, -1)):
        for word in set(heading_words(own)) - set(heading_words(other)):
            meanings.update({word: sign, f"{word}win": sign})
            if word in ("home", "host"):
                meanings.update(h=sign, home=sign, a=-sign, away=-sign)
            if word == "away":
                meanings.update(h=-sign, a=sign)
        meanings.update({heading_key(own): sign, "".join(own.lower().split()): sign})
    return meanings
