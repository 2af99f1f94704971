"""One time, as days since 1970. A moment without a time zone is taken to be in UTC."""

import datetime as dt
import functools
import math
import numbers
import re
from contextlib import suppress

import numpy as np

from olframe.data.words import quoted
from olframe.errors import InputError

MICROSECONDS_A_DAY = 86_400_000_000
_EPOCH, _UTC_EPOCH = dt.datetime(1970, 1, 1), dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_DAY = dt.timedelta(days=1)
UNIX_UNITS = {
    "Unix nanoseconds": 86_400e9,
    "Unix microseconds": 86_400e6,
    "Unix milliseconds": 86_400e3,
    "Unix seconds": 86_400.0,
}
"""How many of each make a day."""
_LEAST_UNIX_SECONDS = 1e8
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
PACKED = {
    r"^(1[5-9]\d\d|2[01]\d\d)(0[1-9]|1[0-2])([0-3]\d)$": "{}-{}-{}",
    r"^(0?[1-9]|[12]\d|3[01])(0[1-9]|[12]\d|3[01])(19\d\d|20\d\d)$": "{}/{}/{}",
}
"""Dates that look like whole numbers, such as 20240131 and 31012024, and how to show their parts."""
YEAR_MONTH = r"^(?:19|20)\d\d\.(?:0?[1-9]|1[0-2])$"
AMBIGUOUS = "could have the day or the {} first; write dates as YYYY-MM-DD"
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
    whole = number.removesuffix(".0")
    return bool(unix_unit(float(number))) or any(re.match(form, whole) for form in (*PACKED, YEAR_MONTH))


def unix_unit(largest: float) -> str | None:
    for unit, per_day in UNIX_UNITS.items():
        if largest >= _LEAST_UNIX_SECONDS * (per_day / 86_400):
            return unit
    return None


def _number_to_days(number: float) -> float:
    if unit := unix_unit(abs(number)):
        return number / UNIX_UNITS[unit]
    return _text_to_days(str(int(number))) if 15e6 <= number < 22e6 and number % 1 == 0 else number


@functools.lru_cache(maxsize=1024)
def _text_to_days(text: str) -> float:
    shown = next(
        (form.format(*at.groups()) for key, form in PACKED.items() if (at := re.match(key, text))), text
    )
    with suppress(ValueError):
        number = float(shown)
        return number / UNIX_UNITS.get(unix_unit(abs(number)) or "", 1)
    readings = [days for days in date_readings(shown) if not math.isnan(days)]
    if len(set(readings)) > 1:
        other = "month" if abs(readings[0] - readings[1]) < 366 else "year"
        raise InputError(f"the time {quoted(text)} {AMBIGUOUS.format(other)}")
    return readings[0] if readings else math.nan


def date_readings(text: str) -> tuple[float, ...]:
    """The days that a date's text means if the day comes first, if the month does, and if the year does.

    A reading that gives no date is NaN, and a form that leaves no doubt has three alike. Two-digit years run
    from 1969 to 2034; the others could be of either century. A month is its first day.
    """
    if text[4:5] == "-":
        with suppress(ValueError):
            return (_days(dt.datetime.fromisoformat(f"{text}-01" if len(text) == 7 else text)),) * 3
    if not (found := _WRITTEN.fullmatch(" ".join(text.lower().split()))):
        return (math.nan,) * 3
    first, joint, second, third, clock = found.groups()
    shift = _clock_microseconds(clock) if clock else 0
    dates = _written_date(first, joint, second, third)
    return tuple((days * MICROSECONDS_A_DAY + shift) / MICROSECONDS_A_DAY for days in dates)


def _days(moment: dt.datetime) -> float:
    return (moment - (_EPOCH if moment.tzinfo is None else _UTC_EPOCH)) / _DAY


def _date(year: str, month: str, day: str) -> float:
    with suppress(ValueError):
        if len(year) == 4 or (len(year) == 2 and not 35 <= int(year) < 69):
            century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
            return _days(dt.datetime(century + int(year), _MONTHS.get(month) or int(month), int(day)))
    return math.nan


@functools.lru_cache(maxsize=4096)
def _written_date(first: str, joint: str, second: str, third: str) -> tuple[float, ...]:
    day_first, month_first = _date(third, second, first), _date(third, first, second)
    year_first = _date(first, second, third)
    if first.isalpha() or len(first) == 4 or second.isalpha():
        return (month_first if first.isalpha() else year_first if len(first) == 4 else day_first,) * 3
    # Nobody who writes dots puts the month first.
    return day_first, day_first if joint.strip() == "." else month_first, year_first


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
