"""Where an axis has its ticks, in the report and in matplotlib alike."""

import math

_PREFIXES = {-9: "n", -6: "µ", -3: "m"}


def time_label(value: float) -> str:
    power = min(0, max(-9, 3 * math.floor(math.log10(value) / 3 + 1e-9)))
    return f"{value / 10.0**power:.4g} {_PREFIXES.get(power, '')}s"


def round_numbers(low: float, high: float) -> list[float]:
    """Three to six multiples of 1, 2 or 5 times a power of ten, between ``low`` and ``high``."""
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * digit for digit in (1, 2, 5, 10) if (high - low) / (power * digit) <= 6)
    return [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)]


def log_ticks(low: float, high: float) -> list[float]:
    """A few round numbers for a logarithmic axis.

    >>> log_ticks(8, 120)
    [10.0, 20.0, 50.0, 100.0]
    """
    decades = math.log10(high / low)
    digits = (1,) if decades > 2.4 else (1, 3) if decades > 1.5 else (1, 2, 5)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)), math.ceil(decades / 6))
    found = [tick for power in powers for digit in digits if low <= (tick := digit * 10.0**power) <= high]
    return found if len(found) > 1 else round_numbers(low, high)
