"""What a column's cells mean: scores, times, neutral ground.

``conventions`` holds what earlier files settled, and gains what this one does.
"""

import numpy as np
import polars as pl

from olframe.data import figures
from olframe.data.columns import A_DATE, TIME
from olframe.data.contests import Mask
from olframe.data.table import Cells, factorize
from olframe.data.times import AMBIGUOUS, MICROSECONDS_A_DAY, PLAIN, UNREADABLE, date_readings, number_days
from olframe.data.words import TRUTH
from olframe.errors import InputError
from olframe.protocols import Floats

_SLICE = 1 << 16
_DATE, _CLOCK = r"^\d{4}-\d\d-\d\d", r"\d\d:\d\d:[0-5]\d(?:\.\d{1,6})?Z?$"
_ISO_FORMS = {
    f"{_DATE}$": "%Y-%m-%d",
    f"{_DATE} {_CLOCK}": "%Y-%m-%d %H:%M:%S%.f",
    f"{_DATE}T{_CLOCK}": "%Y-%m-%dT%H:%M:%S%.f",
}


def settle(conventions: dict[str, str], cells: Cells, question: str, answer: str, fix: str) -> None:
    """Record an answer that depends on the whole column, or refuse one that contradicts an earlier file."""
    if conventions.setdefault(question, answer) != answer:
        raise InputError(
            f"{cells.table.name}, {cells.table.title(cells.columns[0])}: {question} would be read as "
            f"{answer}, but as {conventions[question]} in the rows learned before; {fix}"
        )


def read_scores(cells: Cells) -> Floats:
    """Each value as a score; NaN in the rows not yet played."""
    numbers, absent = figures.numbers(cells), figures.missing(cells)
    cells.refuse((np.isnan(numbers) & ~absent)[cells.codes], "is not a number")
    if absent.any():
        empty = absent[cells.codes]
        cells.refuse(empty & ~empty[:, ::-1], "should hold a score, since the other side has one")
    return numbers


def read_neutral(cells: Cells, needed: Mask) -> Mask:
    """Whether each row is on neutral ground. An empty cell says no."""
    meanings = {**TRUTH, "1": 1, "1.0": 1, "0": -1, "0.0": -1, "neutral": 1}
    signs = np.array([meanings.get(text.casefold(), 0) for text in cells.texts()], np.int8)
    signs = np.where(figures.missing(cells), np.int8(-1), signs)[cells.codes]
    cells.refuse((signs == 0) & needed[:, None], "should be true or false, yes or no, or 1 or 0")
    return signs[:, 0] > 0


def read_times(cells: Cells, needed: Mask, conventions: dict[str, str]) -> Floats:
    """Each row's time, in days where it is a date. Only a row that is not ``needed`` may lack one."""
    unit = None
    if cells.values.dtype.is_temporal():
        days = cells.values.dt.epoch("us").to_numpy() / MICROSECONDS_A_DAY
    else:
        numbers = figures.numbers(cells)
        is_number = ~np.isnan(numbers)
        if cells.values.dtype != pl.String or is_number.sum() > (~is_number & ~figures.missing(cells)).sum():
            days, unit = number_days(numbers)
            if is_number.any():
                settle(conventions, cells, "a number as a time", unit, "write dates as YYYY-MM-DD")
            cells.refuse(np.isnan(days)[cells.codes] & needed[:, None], "should be a number, like the others")
        else:
            days = _dates(cells, needed, conventions)
    cells.refuse(np.isnan(days)[cells.codes] & needed[:, None], _not_a_time)
    if not np.isnan(days).all():
        scale = "a plain number" if unit == PLAIN else A_DATE
        settle(conventions, cells, TIME, scale, "write the times of both files alike")
    return days[cells.codes[:, 0]]


def _not_a_time(text: str) -> str:
    if text.isdigit():
        return "is a number among dates"
    return UNREADABLE if text else "should hold a time, by which the rows are ordered"


def _date_readings(texts: pl.Series) -> Floats:
    """:func:`date_readings` of every text, as two rows. Polars reads the plain ISO forms, far faster."""
    days = np.full(len(texts), np.nan)
    for pattern, form in _ISO_FORMS.items():
        fits = texts.str.contains(pattern)
        moments = texts.filter(fits).str.strip_suffix("Z").str.to_datetime(form, time_unit="us", strict=False)
        days[fits.to_numpy()] = moments.dt.epoch("us").to_numpy() / MICROSECONDS_A_DAY
    readings, unread = np.stack([days, days]), np.isnan(days)
    others, codes = factorize(texts.filter(unread))
    each = (text for at in range(0, len(others), _SLICE) for text in others.slice(at, _SLICE).to_list())
    readings[:, unread] = np.fromiter(map(date_readings, each), (float, 2), len(others))[codes].T
    return readings


def _dates(cells: Cells, needed: Mask, conventions: dict[str, str]) -> Floats:
    day_first, month_first = _date_readings(cells.values)
    readings = {"day first": day_first, "month first": month_first}
    needs = {
        "day first": np.isnan(month_first) & ~np.isnan(day_first),
        "month first": np.isnan(day_first) & ~np.isnan(month_first),
    }
    question = "a date such as 01/02/2024"
    if any(need.any() for need in needs.values()):
        order, other = sorted(needs, key=lambda order: -int(needs[order][cells.codes].sum()))
        cells.refuse(needs[other][cells.codes], f"has the {other}, but other rows have the {order}")
        settle(conventions, cells, question, order, "write dates as YYYY-MM-DD")
    elif question not in conventions:
        cells.refuse((np.abs(day_first - month_first) > 0)[cells.codes], AMBIGUOUS)
    return readings[conventions.get(question, "day first")]
