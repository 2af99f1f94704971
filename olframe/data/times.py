"""One time, as days since 1970. A moment without a time zone is taken to be in UTC."""

import datetime as dt
import functools
import math
import numbers
import re
from contextlib import suppress

import numpy as np

from olframe.base.aliases import Floats
from olframe.data.words import quoted
from olframe.errors import InputError

MICROSECONDS_A_DAY = 86_400_000_000
_EPOCH, _UTC_EPOCH = dt.datetime(1970, 1, 1), dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_DAY = dt.timedelta(days=1)
_UNIX_UNITS = {
    "Unix nanoseconds": 86_400e9,
    "Unix microseconds": 86_400e6,
    "Unix milliseconds": 86_400e3,
    "Unix seconds": 86_400.0,
}
"""How many of each make a day."""
_LEAST_UNIX_SECONDS = 1e8
_FIRST_PACKED, _LAST_PACKED = 1500_01_01, 2200_00_00
REAL = (int, float, np.integer, numbers.Real)  # the abstract class last, since it is slow to test

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:cut]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for cut in (3, 4, None)}
_PART = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_WRITTEN = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* )?"
    rf"{_PART}([-/., ]+){_PART}[-/., ]+{_PART}\.?(?:[t, ]+(.+))?"
)
_CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt)?(?:([-+])(\d\d?):?(\d\d)?)?"
)
DAY_MONTH_YEAR = r"(0?[1-9]|[12]\d|3[01])(0[1-9]|[12]\d|3[01])((?:19|20)\d\d)"  # or the month first
YEAR_MONTH = r"(?:19|20)\d\d\.(?:0?[1-9]|1[0-2])"
PLAIN = "plain numbers"
AMBIGUOUS = "could have the day or the month first; write dates as YYYY-MM-DD"
UNREADABLE = "is not a date or a number; write dates as YYYY-MM-DD, with the century"


def to_days(value: object) -> float:
    """A date, a datetime, a date's text or a number, on the scale of the readers' times.

    >>> to_days("2 Jan 1970 12:00"), to_days(dt.date(1970, 1, 3)), to_days(864_000_000), to_days(7)
    (1.5, 2.0, 10000.0, 7.0)
    """
    days = math.nan
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, dt.date):
        with suppress(TypeError, ValueError):  # pandas' NaT passes for a datetime
            days = _days(value if isinstance(value, dt.datetime) else dt.datetime.combine(value, dt.time()))
    elif isinstance(value, str):
        days = _text_to_days(value.strip())
    elif isinstance(value, REAL) and not isinstance(value, bool):
        days = _number_to_days(float(value))
    if not math.isfinite(days):
        raise InputError(f"the time {quoted(value)} {UNREADABLE}")
    return days


def is_calendar(number: str) -> bool:
    """Whether a number's text looks like a date or a Unix time."""
    return _number_to_days(float(number)) != float(number) or bool(
        re.fullmatch(f"{DAY_MONTH_YEAR}|{YEAR_MONTH}", number)
    )


def _number_to_days(number: float) -> float:
    """:func:`number_days` of one number."""
    if unit := _unix_unit(abs(number)):
        return number / _UNIX_UNITS[unit]
    days = _packed_date(number)
    return number if math.isnan(days) else days


@functools.lru_cache(maxsize=1024)
def _text_to_days(text: str) -> float:
    text = re.sub(f"^{DAY_MONTH_YEAR}$", r"\1/\2/\3", text)
    try:
        number = float(text)
    except ValueError:
        readings = {days for days in date_readings(text) if not math.isnan(days)}
        if len(readings) > 1:
            raise InputError(f"the time {quoted(text)} {AMBIGUOUS}") from None
        return readings.pop() if readings else math.nan
    return to_days(number)


def number_days(values: Floats) -> tuple[Floats, str]:
    """Numbers as times, and what they were taken for: Unix times, dates like 20240131, or plain numbers."""
    present = values[np.isfinite(values)]
    if unit := _unix_unit(np.abs(present).max(initial=0)):
        return values / _UNIX_UNITS[unit], unit
    if len(present) and present.min() >= _FIRST_PACKED and present.max() < _LAST_PACKED:
        distinct, codes = np.unique(values, return_inverse=True)
        days = np.array(list(map(_packed_date, distinct.tolist())))[codes]
        if np.isfinite(days).sum() == len(present):
            return days, "YYYYMMDD"
    return values, PLAIN


def _unix_unit(largest: float) -> str | None:
    for unit, per_day in _UNIX_UNITS.items():
        if largest >= _LEAST_UNIX_SECONDS * (per_day / 86_400):
            return unit
    return None


def _packed_date(number: float) -> float:
    """The days of a date such as 20240131, or NaN."""
    if not _FIRST_PACKED <= number < _LAST_PACKED or number % 1:
        return math.nan
    return _date(number // 10_000, number // 100 % 100, number % 100)


def date_readings(text: str) -> tuple[float, float]:
    """The days that a date's text means if the day comes first, and if the month does; NaN for neither.

    Two-digit years run from 1969 to 2034; the others could be of either century. A month is its first day.
    """
    if text[4:5] == "-":
        with suppress(ValueError):
            days = _days(dt.datetime.fromisoformat(f"{text}-01" if len(text) == 7 else text))
            return days, days
    found = _WRITTEN.fullmatch(" ".join(text.lower().split()))
    if not found:
        return math.nan, math.nan
    first, joint, second, third, clock = found.groups()
    day_first, month_first = _written_date(first, joint, second, third)
    shift = _clock_microseconds(clock) if clock else 0
    return (
        (day_first * MICROSECONDS_A_DAY + shift) / MICROSECONDS_A_DAY,
        (month_first * MICROSECONDS_A_DAY + shift) / MICROSECONDS_A_DAY,
    )


def _days(moment: dt.datetime) -> float:
    return (moment - (_EPOCH if moment.tzinfo is None else _UTC_EPOCH)) / _DAY


def _date(year: float, month: float, day: float) -> float:
    try:
        return _days(dt.datetime(int(year), int(month), int(day)))
    except (ValueError, OverflowError):
        return math.nan


@functools.lru_cache(maxsize=4096)
def _written_date(first: str, joint: str, second: str, third: str) -> tuple[float, float]:
    def read(year: str, month: str, day: str) -> float:
        if not (year.isdigit() and day.isdigit() and len(year) in (2, 4)):
            return math.nan
        if len(year) == 2 and 35 <= int(year) < 69:
            return math.nan
        century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
        return _date(century + int(year), int(month) if month.isdigit() else _MONTHS.get(month, 0), int(day))

    if first.isdigit() and len(first) == 4:
        days = read(first, second, third)
    elif first.isalpha():
        days = read(third, first, second)
    elif second.isalpha() or joint.strip() == ".":  # nobody who writes dots puts the month first
        days = read(third, second, first)
    else:
        return read(third, second, first), read(third, first, second)
    return days, days


def _clock_microseconds(text: str) -> float:
    found = _CLOCK.fullmatch(text)
    if not found:
        return math.nan
    hour, minute, second = int(found[1]), int(found[2]), float((found[3] or "0").replace(",", "."))
    if hour > (12 if found[4] else 24) or minute > 59 or second >= 61:
        return math.nan
    if found[4]:
        hour = hour % 12 + 12 * (found[4] == "p")
    offset = (60 * int(found[6]) + int(found[7] or 0)) * (-1 if found[5] == "-" else 1) if found[5] else 0
    return (60 * hour + minute - offset) * 60_000_000 + round(second * 1e6)
