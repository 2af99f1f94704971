"""What is measured of a match: a field, a number in its details, or a function of the user's."""

import math
import numbers
import reprlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from olframe.engine.match import BRACKETS, FIELDS, Bracket, Checkpoint, Match
from olframe.engine.trace import Trace
from olframe.errors import InputError, one_of, unknown
from olframe.players.spec import spell
from olframe.results.options import Better

type MetricLike = str | Callable[[Match], Any]

_NUMERIC = {name for name, kind in FIELDS.items() if kind.endswith(("float | None", "int | None"))}
_ENDS = {f"{name}_{end}": (name, end) for name in BRACKETS for end in ("lower", "upper")}
_NAMED = {*_NUMERIC, *BRACKETS, *_ENDS}
_BOUNDS = {"regret": "bound", "mistakes": "mistake_bound"}
_SUMS = {*BRACKETS, "payoff", "mistakes"}
_MOST_POINTS = 500


class Reading(NamedTuple):
    value: Bracket
    bound: float | None = None


@attrs.frozen
class Metric:
    """A numeric field of a match, or one end of a bracket such as ``regret_lower``."""

    name: str
    better: Better = "lower"

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @property
    def field(self) -> str | None:
        return _ENDS.get(self.name, (self.name,))[0]

    @property
    def starts_at_zero(self) -> bool:
        return self.field in _SUMS

    def of(self, match: Match) -> Bracket | None:
        """The value at the end of a match, or None if there is no finite one."""
        # Every game counts mistakes on its curve, though only some put them in the record.
        return self._read(match) or (self._read(match.curve[-1]) if match.curve else None)

    def bound(self, record: Match | Checkpoint) -> float | None:
        return getattr(record, _BOUNDS.get(self.field or "", ""), None)

    def course(self, match: Match) -> dict[int, Reading]:
        """The value after each round at which it is known."""
        found = {at.round: Reading(value, self.bound(at)) for at in match.curve if (value := self._read(at))}
        if match.rounds and (value := self.of(match)):
            found[match.rounds] = Reading(value, self.bound(match))
        return found

    def _read(self, record: Match | Checkpoint) -> Bracket | None:
        value = getattr(record, self.field or "", None)
        return _bracket(getattr(value, _ENDS[self.name][1]) if value and self.name in _ENDS else value)


@attrs.frozen
class _Detail(Metric):
    @property
    def title(self) -> str:
        return self.name.removeprefix("details.")

    @property
    def field(self) -> None:
        return None

    def _read(self, record: Match | Checkpoint) -> Bracket | None:
        return _bracket(record.details.get(self.title)) if isinstance(record, Match) else None


@attrs.frozen
class _Function(Metric):
    """Gives a number, a bracket, None, or an array with a number for each round, of which the last counts."""

    function: Callable[[Match], Any] = attrs.field(kw_only=True)

    @property
    def title(self) -> str:
        return self.name.strip("_").replace("_", " ") if self.name.isidentifier() else "metric"

    @property
    def field(self) -> None:
        return None

    def of(self, match: Match) -> Bracket | None:
        value = self._call(match)
        return _bracket(value[-1] if isinstance(value, np.ndarray) else value)

    def course(self, match: Match) -> dict[int, Reading]:
        whole = self._call(match)
        if isinstance(whole, np.ndarray):
            rounds = np.linspace(1, len(whole), min(len(whole), _MOST_POINTS)).round().astype(int).tolist()
            found = {now: _bracket(whole[now - 1]) for now in rounds}
        else:
            found = {at.round: self.of(_until(match, at)) for at in match.curve[:-1]}
            found[match.rounds or 0] = _bracket(whole)
        return {now: Reading(value) for now, value in found.items() if value}

    def _call(self, match: Match) -> Any:
        which = f"{match.learner} against {match.nature}, after {match.rounds} rounds"
        try:
            value = self.function(match)
        except Exception as error:
            if isinstance(error, AttributeError) and error.obj is None and error.name in _TRACE_ARRAYS:
                raise InputError(f"the metric needs a trace of {which}; play with trace=True") from error
            error.add_note(f"raised by the metric for {which}")
            raise
        if value is None or isinstance(value, Bracket):
            return value
        array = np.asarray(value)
        if array.dtype.kind not in "biuf" or array.shape not in ((), (match.rounds,)):
            raise InputError(
                f"a metric gives a number, or one for each round; for {which} it gave {reprlib.repr(value)}"
            )
        return array.astype(float) if array.ndim else float(array)


_TRACE_ARRAYS = attrs.fields_dict(Trace)
REGRET = Metric("regret")


def _bracket(value: object) -> Bracket | None:
    if isinstance(value, Bracket):
        return value
    is_finite = isinstance(value, numbers.Real) and math.isfinite(value)
    return Bracket(float(value), float(value)) if is_finite else None  # type: ignore[arg-type]


def _until(match: Match, at: Checkpoint) -> Match:
    """The match as it stood at a checkpoint. Its details and times are still those of the end."""
    figures = attrs.asdict(at, recurse=False)
    rounds, trace = figures.pop("round"), lambda: match.trace and match.trace[: at.round]
    curve = match.curve[: match.curve.index(at) + 1]
    return attrs.evolve(
        match, **figures, rounds=rounds, best=at.regret - -at.payoff, curve=curve, trace=trace
    )


def metric_of(given: MetricLike, better: Better | None, matches: Sequence[Match]) -> Metric:
    """The metric that the user named. Lower is better, but for the payoff."""
    better = "higher" if better is None and given == "payoff" else better or "lower"
    one_of("value of better", better, Better)
    if callable(given):
        return _Function(spell(given) if hasattr(given, "__name__") else "", better, function=given)
    if isinstance(given, str) and given in _NAMED:
        return Metric(given, better)
    details = {key for match in matches for key, value in match.details.items() if _bracket(value)}
    if str(given).removeprefix("details.") not in details:
        raise unknown("metric", str(given), _NAMED | details)
    return _Detail(given, better)
