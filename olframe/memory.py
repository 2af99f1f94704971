"""Refuse a job that cannot fit, before anything is allocated."""

import functools
import math
import os

from olframe.errors import InputError, TooLarge

_SETTING = "OLFRAME_MEMORY_GB"


@functools.cache
def _physical_memory() -> int:
    import psutil

    return psutil.virtual_memory().total


def memory_limit() -> float:
    """The bytes that one player may hold: half of the machine's memory, or ``OLFRAME_MEMORY_GB``."""
    setting = os.environ.get(_SETTING)
    if not setting:
        return _physical_memory() / 2
    try:
        gigabytes = float(setting)
    except ValueError:
        gigabytes = math.nan
    if not gigabytes > 0:
        raise InputError(f"{_SETTING} must be a positive number of gigabytes, not {setting!r}")
    return gigabytes * 1e9


def require_memory(size: float, what: str) -> None:
    """Raise :class:`TooLarge` if ``what`` needs more than the limit; ``size`` is in bytes."""
    limit = memory_limit()
    if size > limit:
        raise TooLarge(
            f"{what} would need {_gigabytes(size)} of memory; the limit is {_gigabytes(limit)} "
            f"(set {_SETTING} to change it)"
        )


def _gigabytes(size: float) -> str:
    if size > 1e18:  # counts of labelings can pass the range of a float
        return f"about 10^{math.log10(size) - 9:.0f} GB"
    return f"{size / 1e9:,.0f} GB" if size >= 1e11 else f"{size / 1e9:.3g} GB"
