"""What a column's cells mean: scores, times, neutral ground.

``conventions`` holds what earlier files settled, and gains what this one does.
"""

import numpy as np
import polars as pl

from olframe.base.aliases import Floats
from olframe.data import figures, times
from olframe.data.columns import A_DATE, TIME
from olframe.data.contests import Mask
from olframe.data.headings import words_of
from olframe.data.table import Cells
from olframe.data.words import DRAW, FLAGS, NO_RESULT, RESULTS
from olframe.errors import InputError

_NUMBER, _PLAIN = "a number as a time", "plain numbers"
_DAY_OR_MONTH, SHORT_DATES = "a date such as 01/02/2024", "a date such as 24-01-13"
_FIX = "write dates as YYYY-MM-DD"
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


def read_scores(cells: Cells) -> Floats:
    """Each row's two scores; NaN where one is missing."""
    numbers = figures.numbers(cells)
    if (unread := np.isnan(numbers) & ~figures.missing(cells, NO_RESULT)).any():
        cells.refuse(unread[cells.codes], "is not a number")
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
        days = cells.values.dt.epoch("us").to_numpy() / times.MICROSECONDS_A_DAY
    elif 2 * is_number.sum() <= present.sum():
        days = _dates(cells, cells.texts(), conventions)
    elif conventions.get(_NUMBER) != _PLAIN and (written := _as_written(cells, is_number)) is not None:
        days = _dates(cells, written, conventions)
    else:
        unit = times.unix_unit(np.abs(numbers[is_number]).max()) or _PLAIN
        days = numbers / times.UNIX_UNITS.get(unit, 1)
        if unit == _PLAIN != conventions.get(_NUMBER) and "date" in words_of(cells.table, cells.columns[0]):
            days, unit = _under_date(cells, numbers)
        settle(conventions, cells, _NUMBER, unit, _FIX)
        cells.refuse(np.isnan(days)[cells.codes] & needed[:, None], "should be a number, like the others")
    cells.refuse(np.isnan(days)[cells.codes] & needed[:, None], _not_a_time)
    if not np.isnan(days).all():
        scale = "a plain number" if unit == _PLAIN else A_DATE
        settle(conventions, cells, TIME, scale, "write the times of both files alike")
    return days[cells.codes[:, 0]]


def _as_written(cells: Cells, is_number: Mask) -> pl.Series | None:
    """Dates that only look like numbers, such as 13012024 and 2024.10, in a form that shows them."""
    texts = cells.texts().str.replace(r"^(\d{7,8})\.0$", "${1}")
    numbers = texts.filter(is_number)
    for pattern, form in times.PACKED.items():
        if numbers.str.contains(pattern).all():
            return texts.str.replace(pattern, form.format("${1}", "${2}", "${3}"))
    if not numbers.str.contains(r"^(19|20)\d\d\.\d\d?$").all():
        return None
    short, padded, long = (numbers.str.contains(end).any() for end in (r"\.\d$", r"\.0\d", r"\.[1-9]\d"))
    if numbers.str.contains(times.YEAR_MONTH).all() and (padded or long) and not (short and padded):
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
        cells.refuse(~np.isnan(in_rows)[:, None], times.AMBIGUOUS.format("year"))
    if _SERIALS[0] <= np.nanmin(numbers) and np.nanmax(numbers) < _SERIALS[1]:
        return numbers - _SERIALS[0], "a spreadsheet's days"
    return numbers, _PLAIN


def _not_a_time(text: str) -> str:
    if text.isdigit():
        return "is a number among dates"
    return times.UNREADABLE if text else "should hold a time, by which the rows are ordered"


def _date_readings(texts: pl.Series) -> Floats:
    """:func:`times.date_readings` of every text, as three rows. Polars reads plain ISO forms, far faster."""
    readings = np.full((3, len(texts)), np.nan)
    for pattern, form in _ISO_FORMS.items():
        fits = texts.str.contains(pattern)
        moments = texts.filter(fits).str.strip_suffix("Z").str.to_datetime(form, time_unit="us", strict=False)
        readings[:, fits.to_numpy()] = moments.dt.epoch("us").to_numpy() / times.MICROSECONDS_A_DAY
    unread = np.isnan(readings[0])
    readings[:, unread] = np.fromiter(map(times.date_readings, texts.filter(unread)), (float, 3)).T
    return readings


def _dates(cells: Cells, texts: pl.Series, conventions: dict[str, str]) -> Floats:
    day_first, month_first, year_first = readings = _date_readings(texts)
    is_short = ~np.isnan(year_first) & (year_first != day_first) & (year_first != month_first)
    if is_short.any():
        known = conventions.get(SHORT_DATES, "year last" if _DAY_OR_MONTH in conventions else "")
        if not (order := _year_order(*readings[:, cells.codes[:, 0]]) or known):
            cells.refuse(is_short[cells.codes], times.AMBIGUOUS.format("year"))
        settle(conventions, cells, SHORT_DATES, order, _FIX)
        if order == "year first":
            return year_first
    needs = {
        "day first": np.isnan(month_first) & ~np.isnan(day_first),
        "month first": np.isnan(day_first) & ~np.isnan(month_first),
    }
    if any(need.any() for need in needs.values()):
        order, other = sorted(needs, key=lambda order: -int(needs[order][cells.codes].sum()))
        cells.refuse(needs[other][cells.codes], f"has the {other}, but other rows have the {order}")
        settle(conventions, cells, _DAY_OR_MONTH, order, _FIX)
    elif _DAY_OR_MONTH not in conventions:
        cells.refuse((np.abs(day_first - month_first) > 0)[cells.codes], times.AMBIGUOUS.format("month"))
    return month_first if conventions.get(_DAY_OR_MONTH) == "month first" else day_first


def _year_order(day_first: Floats, month_first: Floats, year_first: Floats) -> str:
    """Where the rows' two-digit years stand, or nothing if the rows leave it open.

    Most such dates exist either way, and a slip in one row may exist only the wrong way. So where both
    readings fit nine rows in ten, a heuristic decides: days taken for years make the rows leap about in time.
    """
    lasts = (
        np.where(np.isnan(day_first), month_first, day_first),
        np.where(np.isnan(month_first), day_first, month_first),
    )
    both = ~np.isnan(year_first + lasts[0])
    lead = np.isnan(lasts[0]).sum() - np.isnan(year_first).sum()
    first, *last = (np.abs(np.diff(days[both])).sum() for days in (year_first, *lasts))
    clearly = 3 + 30 / len(both)  # a few rows may leap by chance
    if abs(lead) <= both.sum() / 10 and max(first, min(last)) > clearly * min(first, *last):
        lead = min(last) - first
    return "year first" if lead > 0 else "year last" if lead else ""
