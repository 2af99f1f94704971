"""What a column's cells mean: scores, times, neutral ground.

``conventions`` holds what earlier files settled, and gains what this one does.
"""

import numpy as np
import polars as pl

from olframe.base.aliases import Floats
from olframe.data import figures
from olframe.data.columns import A_DATE, TIME
from olframe.data.contests import Mask
from olframe.data.headings import words_of
from olframe.data.table import Cells
from olframe.data.times import (
    AMBIGUOUS,
    DAY_MONTH_YEAR,
    MICROSECONDS_A_DAY,
    PLAIN,
    UNREADABLE,
    YEAR_MONTH,
    date_readings,
    number_days,
)
from olframe.data.words import DRAW, FLAGS, NO_RESULT, RESULTS
from olframe.errors import InputError

_NUMBER = "a number as a time"
_SERIALS = 25_569, 73_051  # what spreadsheets call the first days of 1970 and 2100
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


def read_scores(cells: Cells, are_optional: bool) -> Floats:
    """Each row's two scores; NaN in the rows not yet played."""
    numbers, absent = figures.numbers(cells), figures.missing(cells, NO_RESULT)
    if np.isnan(numbers).any():
        cells.refuse((np.isnan(numbers) & ~absent)[cells.codes], "is not a number")
        lone = absent[cells.codes] & ~absent[cells.codes[:, ::-1]] & (not are_optional)
        cells.refuse(lone, "should hold a score, since the other side has one")
    return numbers[cells.codes]


def read_flags(cells: Cells, needed: Mask) -> Mask:
    """Whether each row says yes. An empty cell says no."""
    signs = np.array([FLAGS.get(text.casefold(), 0) for text in cells.texts()], np.int8)[cells.codes]
    cells.refuse((signs == 0) & needed[:, None], "should be true or false, yes or no, or 1 or 0")
    return signs[:, 0] > 0


def read_draws(cells: Cells) -> Mask:
    """Which rows a column marks as drawn: with true under a heading such as draw, or with a draw's word."""
    words = cells.texts().str.to_lowercase()
    if words_of(cells.table, cells.columns[0]) & {"draw", "tie"}:
        return read_flags(cells, np.ones(len(cells.codes), bool))
    is_draw = words.str.contains(f"^(?:{DRAW.pattern}|0[.,]5)$") | (
        words.replace_strict(RESULTS, default=1) == 0
    )
    return is_draw.to_numpy()[cells.codes[:, 0]]


def read_times(cells: Cells, needed: Mask, conventions: dict[str, str]) -> Floats:
    """Each row's time, in days where it is a date. Only a row that is not ``needed`` may lack one."""
    unit, numbers, present = None, figures.numbers(cells), ~figures.missing(cells)
    is_number = ~np.isnan(numbers)
    if cells.values.dtype.is_temporal():
        days = cells.values.dt.epoch("us").to_numpy() / MICROSECONDS_A_DAY
    elif 2 * is_number.sum() <= present.sum():
        days = _dates(cells, cells.texts(), conventions)
    elif conventions.get(_NUMBER) != PLAIN and (written := _as_written(cells, is_number)) is not None:
        days = _dates(cells, written, conventions)
    else:
        days, unit = number_days(numbers)
        if unit == PLAIN != conventions.get(_NUMBER) and "date" in words_of(cells.table, cells.columns[0]):
            days, unit = _under_date(cells, numbers)
        settle(conventions, cells, _NUMBER, unit, "write dates as YYYY-MM-DD")
        cells.refuse(np.isnan(days)[cells.codes] & needed[:, None], "should be a number, like the others")
    cells.refuse(np.isnan(days)[cells.codes] & needed[:, None], _not_a_time)
    if not np.isnan(days).all():
        scale = "a plain number" if unit == PLAIN else A_DATE
        settle(conventions, cells, TIME, scale, "write the times of both files alike")
    return days[cells.codes[:, 0]]


def _as_written(cells: Cells, is_number: Mask) -> pl.Series | None:
    """Dates that only look like numbers, such as 13012024 and 2024.10, in a form that shows them."""
    texts = cells.texts()
    numbers = texts.filter(is_number)
    if numbers.str.contains(f"^{DAY_MONTH_YEAR}$").all():
        return texts.str.replace(f"^{DAY_MONTH_YEAR}$", "${1}/${2}/${3}")
    if not numbers.str.contains(r"^(19|20)\d\d\.\d\d?$").all():
        return None
    short, padded, long = (numbers.str.contains(end).any() for end in (r"\.\d$", r"\.0\d", r"\.[1-9]\d"))
    if numbers.str.contains(f"^{YEAR_MONTH}$").all() and (padded or long) and not (short and padded):
        return texts.str.replace(r"\.(\d)$", ".0${1}").str.replace(".", "-", literal=True)
    is_no_decimal = texts.str.contains(r"\.[1-9]0$").to_numpy() & short
    cells.refuse(
        is_no_decimal[cells.codes], "could be a decimal or a year and a round; write 2024.9 as 2024.09"
    )
    return None


def _under_date(cells: Cells, numbers: Floats) -> tuple[Floats, str]:
    """Small numbers that are headed as dates: a spreadsheet's count of days, or else plain numbers."""
    texts, in_rows = cells.texts().filter(~np.isnan(numbers)), numbers[cells.codes[:, 0]]
    is_short_date = texts.str.contains(r"^[0-3]?\d(0[1-9]|1[0-2])\d\d$").all() and np.nanmax(numbers) > 10**5
    if is_short_date and (np.diff(in_rows) < 0).any() and not texts.str.contains(r"^(19|20)").all():
        cells.refuse(
            ~np.isnan(in_rows)[:, None], "could have the day or the year first; write dates as YYYY-MM-DD"
        )
    if _SERIALS[0] <= np.nanmin(numbers) and np.nanmax(numbers) < _SERIALS[1]:
        return numbers - _SERIALS[0], "a spreadsheet's days"
    return numbers, PLAIN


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
    readings[:, unread] = np.fromiter(map(date_readings, texts.filter(unread)), (float, 2), unread.sum()).T
    return readings


def _dates(cells: Cells, texts: pl.Series, conventions: dict[str, str]) -> Floats:
    day_first, month_first = _date_readings(texts)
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
