"""An outcome column, read as a whole: the first reading that fits every row stands."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from olframe.data import figures
from olframe.data.fields import settle
from olframe.data.names import cleaned, whole_numbers
from olframe.data.table import Cells, Codes, factorize
from olframe.data.words import DRAW, RESULTS, TRUTH, heading_key, heading_words, listed
from olframe.errors import InputError
from olframe.protocols import Floats

Signs = NDArray[np.int8]
UNPLAYED, _UNFIT = 2, 3
_ZERO = "the outcome 0"
_ZERO_FIX = "write a loss as -1 and a draw as the word draw"
_NUMBERS, _SIGNED = "numbers as outcomes", "signed numbers"
_WINNER = "the name of one of the two sides"
_KINDS = (
    "Outcomes are signed numbers, where 0 is a draw; 1 and 0; true and false; 1, 0.5 and 0; the winner's "
    "name; or the name of the winner's column. Name another column with --outcome, or two of scores with "
    "--scores; if the winner is always named first, use --winner-first"
)


def read_outcomes(
    cells: Cells, sides: Cells, names: pl.Series, items: Codes, conventions: dict[str, str]
) -> Signs:
    """Each row's outcome: +1, -1, 0 or ``UNPLAYED``. ``items`` indexes the ``names`` read from ``sides``."""
    column = _Column(cells, conventions)
    misfits = {}
    for kind, signs in column.readings(sides, names, items):
        unfit = signs == _UNFIT
        if not unfit.any():
            if kind != _WINNER:
                column.settle_zero(signs)
            if kind == _SIGNED:
                conventions[_NUMBERS] = _SIGNED
            return signs
        misfits[kind] = unfit
    kind = min(misfits, key=lambda kind: int(misfits[kind].sum()))
    unfit, played = misfits[kind], int((column.common != UNPLAYED)[column.codes].sum())
    # Ratings such as 1 to 5 stars are a column of another sort, not one with some bad rows.
    is_ratings = kind != _WINNER and not np.isnan(column.numbers[column.codes[unfit]]).any()
    if 2 * unfit.sum() <= played and not (is_ratings and 10 * unfit.sum() > played):
        cells.refuse(unfit[:, None], f"is not an outcome like the others, which are {kind}")
    raise InputError(
        f"{cells.where(int(unfit.argmax()))}: cannot read {cells.table.title(cells.columns[0])} as outcomes; "
        f"it holds {listed(column.texts.unique(maintain_order=True).head(9).to_list())}. {_KINDS}"
    )


class _Column:
    def __init__(self, cells: Cells, conventions: dict[str, str]) -> None:
        self.cells, self.codes, self.conventions = cells, cells.codes[:, 0], conventions
        self.was_signed = conventions.get(_NUMBERS) == _SIGNED
        self.texts, self.numbers = cells.texts(), figures.numbers(cells)
        self.words = self.texts.str.to_lowercase()
        self.common = np.full(len(self.texts), _UNFIT, np.int8)
        """What each value means under every reading."""
        self.common[self.words.str.contains(f"^(?:{DRAW.pattern})$").to_numpy()] = 0
        self.common[figures.missing(cells)] = UNPLAYED

    def readings(self, sides: Cells, names: pl.Series, items: Codes) -> Iterator[tuple[str, Signs]]:
        header, numbers = sides.table.header, self.numbers
        has_words = (np.isnan(numbers) & (self.common == _UNFIT)).any()
        says_winner = header is not None and "winner" in heading_words(header[self.cells.columns[0]])
        # An id can pass for a signed number, and a name for a word, but hardly in every row.
        names_first = has_words or says_winner or (self.common == UNPLAYED).any()
        if names_first:
            yield _WINNER, self._by_name(names, items)
        # A few new rows of a signed history may have no negative number; with a half, 0 is a loss in chess.
        if (numbers < 0).any() or (self.was_signed and not (numbers == 0.5).any()):
            yield _SIGNED, self._by_number(np.sign(numbers))
        chess = np.where(np.isin(numbers, (0, 0.5, 1)), np.sign(numbers - 0.5), np.nan)
        if not (self.words == "+").any():
            yield "1, 0.5 or 0", self._by_number(chess)
        if not names_first:
            yield _WINNER, self._by_name(names, items)
        if header:
            first, second = (header[at] for at in sides.columns)
            yield f"the winner's column, {first!r} or {second!r}", self._by_word(_headings(first, second))
        yield "true or false", self._by_word(TRUTH)
        yield "win, draw or loss", self._by_word(RESULTS)
        yield "+ or -", self._by_word({"+": 1, "-": -1, "−": -1})
        if (self.words == "x").any() and (numbers == 2).any():
            yield "1, X or 2", self._by_word({"1": 1, "x": 0, "2": -1})
        if not {"left", "right"} & {word for name in header or () for word in heading_words(name)}:
            yield "left or right", self._by_word({"left": 1, "right": -1})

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
            if word in ("home", "away"):
                meanings[word[0]] = sign
        meanings.update({heading_key(own): sign, "".join(own.lower().split()): sign})
    return meanings
