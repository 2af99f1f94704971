"""Columns of names: which spellings are one item, and which only look alike."""

import re

import numpy as np
import polars as pl

from olframe.base.aliases import Ints
from olframe.data.columns import A_FRAME
from olframe.data.contests import Contests, Mask
from olframe.data.order import first_appearances
from olframe.data.table import Cells, Codes, factorize
from olframe.data.words import clean_name, listed, quoted

LONGEST_NAME, _MOST_CHECKED = 10_000, 50_000
_COMPARED_AT_ONCE, _CLOSE, _NEAR = 1 << 25, 80, 8
_AS_FLOAT = r"^-?\d{1,15}\.0+$|^-?\d(?:\.\d+)?[eE]\+(?:0?\d|1[0-4])$"


def read_names(cells: Cells) -> tuple[pl.Series, Codes, Mask]:
    """The distinct names, each cell's position among them, and which cells are empty."""
    names, codes = cells.texts(), cells.codes
    if cells.values.dtype == pl.String:
        if (too_long := (names.str.len_chars() > LONGEST_NAME).to_numpy()).any():
            cells.refuse(
                too_long[codes], f"is too long for a name, which has at most {LONGEST_NAME:,} characters"
            )
        names = cleaned(names)
        if names.str.contains(rf"^-?\d*$|{_AS_FLOAT}").all():
            names = whole_numbers(names)
        if names.n_unique() < len(names):
            names, merged = factorize(names)
            codes = merged[codes]
    return names, codes, (names == "").to_numpy()[codes]


def read_named_pairs(cells: Cells) -> tuple[pl.Series, Codes, Mask]:
    """:func:`read_names` of two columns, and which rows are not blank. A row with one name is refused."""
    names, codes, nameless = read_names(cells)
    kept = ~(nameless[:, 0] & nameless[:, 1])
    refuse_nameless(cells, nameless & kept[:, None])
    return names, codes, kept


def cleaned(texts: pl.Series) -> pl.Series:
    """:func:`clean_name` of each of the texts, which have no surrounding spaces."""
    untidy = texts.str.contains(r"[^\x00-\x7f]|  ").arg_true()
    tidied = pl.Series(list(map(clean_name, texts.gather(untidy))), dtype=pl.String)
    return texts.clone().scatter(untidy, tidied) if len(untidy) else texts


def whole_numbers(texts: pl.Series) -> pl.Series:
    """Ids as they were before pandas or a spreadsheet took them for floats.

    >>> whole_numbers(pl.Series(["701.0", "7.01E+02", "007", "1.25E+01"])).to_list()
    ['701', '701', '007', '1.25E+01']
    """
    values = texts.cast(pl.Float64, strict=False)
    is_whole = texts.str.contains(_AS_FLOAT) & (values % 1 == 0).fill_null(False)
    return values.cast(pl.Int64, strict=False).cast(pl.String).zip_with(is_whole, texts)


def refuse_nameless(cells: Cells, nameless: Mask) -> None:
    hint = " (pandas reads the name NA as missing unless keep_default_na=False)"
    cells.refuse(nameless, "should hold a name" + (hint if cells.table.name == A_FRAME else ""))


def in_order_of_appearance(names: pl.Series, codes: Codes) -> tuple[pl.Series, Codes]:
    """Keep the names that occur, and number them as they first do."""
    order, numbered = first_appearances(codes, len(names))
    return names.gather(order), numbered


def _folded(names: pl.Series) -> pl.Series:
    """Names without their case, accents, width, kind of dash or closing point."""
    folded = names.str.to_lowercase().str.strip_suffix(".0").str.strip_chars_end(".")
    if not names.str.contains(r"[^\x00-\x7f]").any():
        return folded
    return folded.str.normalize("NFKD").str.replace_all(r"\p{Pd}", "-").str.replace_all("[\u0300-\u036f]", "")


def lookalikes(names: pl.Series) -> tuple[str, ...]:
    """A note if some of the distinct ``names`` are nearly the same."""
    folded = _folded(names)
    if folded.n_unique() == len(names):
        return ()
    alike = names.filter(folded == folded.filter(folded.is_duplicated())[0])
    return (f"Names that are spelled differently are different items, such as {listed(alike.to_list())}.",)


def closest_names(names: list[str], known: list[str]) -> dict[str, str]:
    """The known name that each of the ``names`` may be a misspelling of, if any. Many at once is far quicker.

    >>> closest_names(["brasil", "PERÚ", "USA"], ["Peru", "Brazil", "Russia"])
    {'brasil': 'Brazil', 'PERÚ': 'Peru'}
    """
    from rapidfuzz import fuzz, process

    queries, choices = (_folded(pl.Series(texts, dtype=pl.String)).to_list() for texts in (names, known))
    if not (names and known):
        return {}
    if len(names) * len(known) <= _COMPARED_AT_ONCE:
        likeness = process.cdist(queries, choices, scorer=fuzz.ratio, score_cutoff=_CLOSE)
        best = likeness.argmax(axis=1)
    else:  # one slip leaves the start of a name whole, or its end
        near = np.hstack(
            [_neighbours(*([text[::way] for text in each] for each in (queries, choices))) for way in (1, -1)]
        )
        pairs = np.array(queries, object).repeat(near.shape[1]), np.array(choices, object)[near.ravel()]
        likeness = process.cpdist(*pairs, scorer=fuzz.ratio, score_cutoff=_CLOSE).reshape(near.shape)
        best = near[np.arange(len(near)), likeness.argmax(axis=1)]
    return {names[at]: known[best[at]] for at in np.flatnonzero(likeness.any(axis=1))}


def _neighbours(queries: list[str], choices: list[str]) -> Ints:
    """For each query, the positions of the choices that come nearest to it in alphabetical order."""
    order = pl.Series(choices).arg_sort()
    places = pl.Series(choices).gather(order).search_sorted(pl.Series(queries)).to_numpy().astype(np.int64)
    return order.to_numpy().astype(np.int64).take(places[:, None] + np.arange(-_NEAR, _NEAR), mode="clip")


def misspellings(rows: Contests, known: int) -> list[str]:
    """Notes on new names that are close to one of the first ``known``, or rare and close to a common one."""
    if not known < len(rows.names) <= _MOST_CHECKED:
        return []
    names, counts = np.array(list(map(str, rows.names)), object), np.bincount(rows["item"])
    counts, is_new = np.pad(counts, (0, len(names) - len(counts))), np.arange(len(names)) >= known
    close: dict[str, str] = {}
    for new, usual in ((is_new & (counts <= 2), counts >= 10), (is_new, ~is_new)):
        asked = [name for name in names[new] if not name.isdigit()]
        close |= closest_names(asked, names[usual].tolist()) if asked and usual.any() else {}
    notes = [
        f"The new name {quoted(one)} is close to {quoted(other)}; --rename merges two names."
        for one, other in close.items()
        if re.findall(r"\d+", one) == re.findall(r"\d+", other)  # or else they are numbered, as ids are
    ]
    return notes[:10] + [f"So are {len(notes) - 10:,} more new names."] * (len(notes) > 10)
