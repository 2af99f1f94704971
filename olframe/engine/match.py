"""The record of one match."""

from annotationlib import Format, get_annotations
from collections.abc import Callable, Mapping
from typing import Any, Literal

import attrs

from olframe.engine.trace import Trace
from olframe.players.protocols import Feedback

Status = Literal["ok", "unsupported", "failed"]
Horizon = Literal["known", "hidden"]
BRACKETS = ("best", "regret", "switching_regret")
"""The fields that hold a :class:`Bracket`."""


@attrs.frozen
class Bracket:
    """A certified interval. Its ends are equal when the value is known exactly."""

    lower: float
    upper: float

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    def __sub__(self, amount: float) -> Bracket:
        return Bracket(self.lower - amount, self.upper - amount)


@attrs.frozen
class Checkpoint:
    """The score after ``round`` rounds, against the best labeling of those rounds."""

    round: int
    payoff: float
    regret: Bracket
    bound: float | None = None
    certificate: float | None = None
    switching_regret: Bracket | None = None
    mistakes: float | None = None
    error_rate: float | None = None
    log_loss: float | None = None


@attrs.frozen(kw_only=True)
class Match:
    """One learner against one Nature. Figures are None unless ``status`` is "ok".

    ``seconds`` is the learner's time over the rounds, without compilation; ``setup_seconds`` is the time to
    build it, imports included. ``comparator`` says how ``best`` was found. ``error`` is the cause when the
    match is unsupported or failed, and ``reproduce`` a command that plays it again. ``switching_regret`` is
    against the best labeling of each segment that the Nature names. With ``bound_in_expectation``, the bound
    is on the mean over many matches, and this one may exceed it. ``seed`` is None once seeds are pooled.
    """

    learner: str
    nature: str
    repeat: int = 0
    status: Status = "ok"
    seed: int | None = 0
    horizon: Horizon = "known"
    feedback: Feedback = "full"
    game: str | None = None
    n: int | None = None
    k: int | None = None
    r: int | None = None
    rounds: int | None = None
    payoff: float | None = None
    best: Bracket | None = None
    regret: Bracket | None = None
    switching_regret: Bracket | None = None
    comparator: str | None = None
    bound: float | None = None
    bound_in_expectation: bool = False
    certificate: float | None = None
    error_rate: float | None = None
    log_loss: float | None = None
    mistakes: float | None = None
    mistake_bound: float | None = None
    seconds: float | None = None
    setup_seconds: float | None = None
    curve: tuple[Checkpoint, ...] = attrs.field(default=(), repr=False)
    details: Mapping[str, str | float | bool] = attrs.field(factory=dict)
    error: str | None = None
    reproduce: str | None = None
    _trace: Trace | Callable[[], Trace | None] | None = attrs.field(default=None, eq=False, repr=False)

    @property
    def trace(self) -> Trace | None:
        """Every round, if the match was played with ``trace=True``. A stored one is read only now."""
        return self._trace() if callable(self._trace) else self._trace

    def to_record(self) -> dict[str, Any]:
        """The match as JSON values, without its trace."""
        record = attrs.asdict(self, filter=lambda field, _: field.name != "_trace")
        return {**record, "curve": list(record["curve"])}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Match:
        """The inverse of :meth:`to_record`."""
        curve = tuple(Checkpoint(**_with_brackets(at)) for at in record["curve"])
        return cls(**{**_with_brackets(record), "curve": curve})


FIELDS = {
    name: kind for name, kind in get_annotations(Match, format=Format.STRING).items() if name != "_trace"
}
"""The type of each field of a record, as text."""


def _with_brackets(record: Mapping[str, Any]) -> dict[str, Any]:
    return {**record, **{key: Bracket(**record[key]) for key in BRACKETS if record.get(key) is not None}}
