"""The features of a regression, by name. One entry gives a feature's formula and its weight's prior."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from numba import njit

Formula = Callable[..., float]


class Feature(NamedTuple):
    name: str
    mean: float
    variance: float
    formula: Formula
    constants: dict[str, object]


class Features(list[Feature]):
    """A list of features. A formula takes any of the ``arguments``, by name, and constants of its own.

    >>> import numpy
    >>> features = Features("a", "b")
    >>> @features.add(mean=0.5, variance=0.1)
    ... def lead(a, b): return a - b
    >>> x = numpy.zeros(1)
    >>> features.writer()(x, 3.0, 1.0)
    >>> features.names, x.tolist()
    (['lead'], [2.0])
    """

    def __init__(self, *arguments: str) -> None:
        self._arguments = arguments

    def add(
        self, mean: float, variance: float, name: str = "", **constants: object
    ) -> Callable[[Formula], Formula]:
        """Decorates a formula. One that is added several times, with other constants, needs names."""

        def enter(formula: Formula) -> Formula:
            self.append(Feature(name or formula.__name__, mean, variance, formula, constants))
            return formula

        return enter

    def add_for_each_end(self, mean: float, variance: float) -> Callable[[Formula], Formula]:
        """Decorates a formula of an ``item`` and its ``end`` of the pair, 0 or 1. Each end has a weight."""

        def enter(formula: Formula) -> Formula:
            for end, (which, item) in enumerate((("first", "a"), ("second", "b"))):
                self.add(mean, variance, f"{which}_{formula.__name__}", item=item, end=end)(formula)
            return formula

        return enter

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self]

    def writer(self) -> Any:
        """A kernel ``write(x, *arguments)`` that puts each feature's value in its place.

        Numba cannot loop over functions, so the calls are spelt out.
        """
        lines = [f"def write(x, {', '.join(self._arguments)}):"]
        formulas: dict[str, Any] = {"__name__": __name__}
        for at, (_, _, _, formula, constants) in enumerate(self):
            formulas[formula.__name__] = njit(inline="always")(formula)
            given = (str(constants.get(name, name)) for name in inspect.signature(formula).parameters)
            lines.append(f"    x[{at}] = {formula.__name__}({', '.join(given)})")
        exec("\n".join(lines), formulas)
        return njit(_nrt=False, no_cfunc_wrapper=True, error_model="numpy")(formulas["write"])
