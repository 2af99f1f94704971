"""Checks on a learner's parameters."""

import numbers

import olframe


def number_within(name: str, value: object, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not least <= float(value) <= most:
        raise olframe.InputError(f"{name} must be a number from {least:g} to {most:g}; got {value!r}")
    return float(value)
