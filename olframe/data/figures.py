"""Numbers as people write them. The whole column settles what a comma or a point means."""

import re
import unicodedata

import numpy as np
import polars as pl

from olframe.base.aliases import Floats
from olframe.data.contests import Mask
from olframe.data.table import Cells
from olframe.data.words import MISSING


def _pattern(point: str, thousands: str) -> str:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)"
    return rf"^[-+]?{whole}(?:[{point}]\d*)?(?:[eE][-+]?\d+)?$"


def _parse(texts: pl.Series, point: str, thousands: str) -> Floats:
    plain = texts.str.replace_all(f"[{thousands} '’]", "").str.replace(point, ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False).to_numpy()
    return np.where(texts.str.contains(_pattern(point, thousands)).to_numpy(), numbers, np.nan)


def missing(cells: Cells, words: frozenset[str] = MISSING) -> Mask:
    """Which of the values stand for none."""
    if cells.values.dtype != pl.String:
        return cells.values.is_null().to_numpy()
    return cells.values.str.slice(0, 10).str.to_lowercase().is_in(list(words)).to_numpy()


def numbers(cells: Cells) -> Floats:
    """Each of the values as a finite number, or else NaN."""
    values = cells.values
    if values.dtype.is_temporal():
        return np.full(len(values), np.nan)
    found = values.cast(pl.Float64, strict=False).to_numpy()
    if values.dtype == pl.String:
        # Where semicolons separate the cells, or tabs beside whole numbers, 1.234 may well be a whole number.
        separator, has_whole = cells.table.separator, values.str.contains(r"^[-+]?\d+$").any()
        doubtful = separator == ";" or (separator in ("\t", "|") and has_whole)
        doubtful = doubtful and values.str.contains(".", literal=True).any()
        if (
            doubtful
            or values.filter(np.isnan(found)).str.contains(r"^[-+−]?[\d\s.,．，'’]*\d([eE].*)?$").any()
        ):
            found = _written_numbers(cells)
    return np.where(np.isfinite(found), found, np.nan)


def _written_numbers(cells: Cells) -> Floats:
    texts = cells.values.str.normalize("NFKC").str.replace("−", "-", literal=True)
    with_point, with_comma = _parse(texts, ".", ","), _parse(texts, ",", ".")
    needs_point = np.isnan(with_comma) & ~np.isnan(with_point)
    needs_comma = np.isnan(with_point) & ~np.isnan(with_comma)
    differ = np.abs(with_point - with_comma) > 0
    if needs_point.any() != needs_comma.any():
        return with_point if needs_point.any() else with_comma
    cells.refuse(
        differ[cells.codes],
        lambda text: (
            "could have a decimal mark or a thousands separator, and no other row settles which; write it "
            f"as {re.sub('[.,]', '', text)} or as {unicodedata.normalize('NFKC', text).replace(',', '.')}0"
        ),
    )
    return np.where(needs_comma, with_comma, with_point)
