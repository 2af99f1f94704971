"""What a tournament plays: every learner against every Nature, several times."""

import math
from typing import Any, NamedTuple

import attrs

from olframe.engine.match import Horizon
from olframe.engine.playing import CHECKPOINTS
from olframe.errors import InputError, one_of, several, switch, whole
from olframe.players.build import resolve, spec_of
from olframe.players.protocols import Feedback
from olframe.players.registry import Role
from olframe.players.spec import Spec, expand, grid_size

MAX_MATCHES = 10**6


class Pairing(NamedTuple):
    """One match, by the positions of its players in the plan."""

    learner: int
    nature: int
    repeat: int


@attrs.frozen
class Plan:
    """Checked specs and settings. ``repeats`` holds the numbers of the repeats to play."""

    learners: tuple[Spec, ...]
    natures: tuple[Spec, ...]
    repeats: range
    seed: int
    horizon: Horizon
    feedback: Feedback
    checkpoints: int
    trace: bool
    timeout: float | None

    @classmethod
    def of(
        cls,
        learners: Any,
        natures: Any,
        *,
        repeats: int = 1,
        only_repeat: int | None = None,
        seed: int = 0,
        horizon: Horizon = "known",
        feedback: Feedback = "full",
        checkpoints: int = CHECKPOINTS,
        trace: bool = False,
        timeout: float | None = None,
    ) -> Plan:
        """Check what the user gave, without building a player."""
        one_of("horizon", horizon, Horizon)
        one_of("feedback", feedback, Feedback)
        if timeout is not None and not (
            isinstance(timeout, int | float) and timeout is not True and 0 < timeout < math.inf
        ):
            raise InputError(f"timeout must be a positive number of seconds; got {timeout!r}")
        learners, natures = several(learners), several(natures)
        count = _count(learners) * _count(natures) * whole("repeats", repeats, least=1)
        if count > MAX_MATCHES:
            raise InputError(f"this tournament has {count:,} matches; the limit is {MAX_MATCHES:,}")
        players = _specs("learner", learners), _specs("nature", natures)
        checkpoints = whole("checkpoints", checkpoints, least=1)
        played = range(repeats)
        if only_repeat is not None:
            played = range(whole("only-repeat", only_repeat, least=0), only_repeat + 1)
        seed, timeout = whole("seed", seed), timeout and float(timeout)
        return cls(*players, played, seed, horizon, feedback, checkpoints, switch("trace", trace), timeout)

    def players(self) -> list[tuple[Role, Spec]]:
        roles: dict[Role, tuple[Spec, ...]] = {"learner": self.learners, "nature": self.natures}
        return [(role, spec) for role, specs in roles.items() for spec in specs]

    def pairings(self) -> list[Pairing]:
        """Every match, in the order of the results."""
        return [
            Pairing(learner, nature, repeat)
            for learner in range(len(self.learners))
            for nature in range(len(self.natures))
            for repeat in self.repeats
        ]

    def header(self, pairing: Pairing) -> dict[str, Any]:
        """The fields of a match's record that are known before its Nature is built."""
        names = {"learner": str(self.learners[pairing.learner]), "nature": str(self.natures[pairing.nature])}
        settings = {"seed": self.seed, "horizon": self.horizon, "feedback": self.feedback}
        return {**names, "repeat": pairing.repeat, **settings}


def _count(players: list[Any]) -> int:
    return sum(grid_size(given) if isinstance(given, str) else 1 for given in players)


def _specs(role: Role, players: list[Any]) -> tuple[Spec, ...]:
    """The distinct specs, in the order given."""
    found: dict[str, Spec] = {}
    for given in players:
        for player in expand(given) if isinstance(given, str) else [given]:
            spec = spec_of(player)
            if spec is None:
                name = type(player).__name__
                raise InputError(
                    f"a tournament builds a fresh {role} for each match, so it takes a spec or a class, "
                    f"not an object: give {name} or olframe.Spec({name}, ...)"
                )
            resolve(role, spec)
            if _code(found.setdefault(spec.canonical, spec)) != _code(spec):
                raise InputError(f"two different {role}s are both named {spec}; rename one")
    if not found:
        raise InputError(f"a tournament needs at least one {role}")
    return tuple(found.values())


def _code(spec: Spec) -> list[Any]:
    """The classes and functions in a spec, which its text gives only by name."""
    return [part for part in (spec.player, *map(spec.params.get, sorted(spec.params))) if callable(part)]
