"""Columns of names: which spellings are one item, and which only look alike."""

import numpy as np
import polars as pl

from olframe.data.contests import Mask
from olframe.data.order import first_appearances
from olframe.data.table import Cells, Codes, factorize
from olframe.data.words import clean_name, listed

_COMPARED_AT_ONCE = 1 << 25
_AS_FLOAT = r"^-?\d{1,15}\.0+$|^-?\d(?:\.\d+)?[eE]\+(?:0?\d|1[0-4])$"


def read_names(cells: Cells) -> tuple[pl.Series, Codes, Mask]:
    """The distinct names, each cell's position among them, and which cells are empty."""
    names, codes = cells.texts(), cells.codes
    if cells.values.dtype == pl.String:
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
    if untidy.is_empty():
        return texts
    return _replaced(texts, untidy, list(map(clean_name, texts.gather(untidy).to_list())))


def whole_numbers(texts: pl.Series) -> pl.Series:
    """Ids as they were before pandas or a spreadsheet took them for floats.

    >>> whole_numbers(pl.Series(["701.0", "7.01E+02", "007", "1.25E+01"])).to_list()
    ['701', '701', '007', '1.25E+01']
    """
    values = texts.cast(pl.Float64, strict=False)
    is_whole = texts.str.contains(_AS_FLOAT) & (values % 1 == 0).fill_null(False)
    return values.cast(pl.Int64, strict=False).cast(pl.String).zip_with(is_whole, texts)


def _replaced(texts: pl.Series, places: pl.Series, new: list[str]) -> pl.Series:
    sources = np.arange(len(texts))
    sources[places.to_numpy()] = len(texts) + np.arange(len(new))
    return pl.concat([texts, pl.Series(new, dtype=pl.String)]).gather(sources)


def refuse_nameless(cells: Cells, nameless: Mask) -> None:
    hint = " (pandas reads the name NA as missing unless keep_default_na=False)"
    cells.refuse(nameless, "should hold a name" + (hint if cells.table.separator is None else ""))


def in_order_of_appearance(names: pl.Series, codes: Codes) -> tuple[pl.Series, Codes]:
    """Keep the names that occur, and number them as they first do."""
    order, numbered = first_appearances(codes, len(names))
    return names.gather(order), numbered


def lookalikes(names: pl.Series) -> tuple[str, ...]:
    """A note if some of the distinct ``names`` differ only in case, width, dashes or a closing point."""
    folded = names.str.to_lowercase().str.strip_suffix(".0").str.strip_chars_end(".")
    if names.str.contains(r"[^\x00-\x7f]").any():
        folded = folded.str.normalize("NFKC").str.replace_all(r"\p{Pd}", "-")
    if folded.n_unique() == len(names):
        return ()
    alike = names.filter(folded == folded.filter(folded.is_duplicated())[0])
    return (f"Names that are spelled differently are different items, such as {listed(alike.to_list())}.",)


def closest_names(names: list[str], known: list[str]) -> dict[str, str | None]:
    """The known name most like each of the ``names``, ignoring case. Many at once is far quicker.

    >>> closest_names(["brasil", "PERU"], ["Peru", "Brazil"])
    {'brasil': 'Brazil', 'PERU': 'Peru'}
    """
    if not (names and known):
        return dict.fromkeys(names)
    from rapidfuzz import fuzz, process

    queries, choices = list(map(str.casefold, names)), list(map(str.casefold, known))
    step = max(1, _COMPARED_AT_ONCE // len(known))
    best = [
        process.cdist(queries[start : start + step], choices, scorer=fuzz.ratio).argmax(axis=1)
        for start in range(0, len(names), step)
    ]
    return {name: known[at] for name, at in zip(names, np.concatenate(best).tolist(), strict=True)}
