"""The player to be checked: its role, and a value for each required parameter that was left out."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from olframe import defaults
from olframe.errors import InputError, unknown
from olframe.players.build import SpecLike, factory_of, resolve, settable, spec_of
from olframe.players.parameters import REQUIRED, parameters
from olframe.players.registry import Role, registry
from olframe.players.spec import Spec


def subjects(player: SpecLike) -> list[tuple[Role, Spec]]:
    """The player in each role that it has: a learner and a Nature may share a name."""
    spec = spec_of(player)
    if spec is None:
        raise InputError("the checks build fresh players, so give a spec or a class, not an object")
    if not isinstance(spec.player, str):
        is_learner = hasattr(spec.player, "predict") or "game" in parameters(spec.player)
        return [("learner" if is_learner and not hasattr(spec.player, "present") else "nature", spec)]
    entries = registry().entries
    found = [(role, spec) for role in entries if spec.name in entries[role]]
    if not found:
        raise unknown("player", spec.name, {name for names in entries.values() for name in names})
    return found


@contextlib.contextmanager
def completed(role: Role, spec: Spec) -> Iterator[Spec]:
    """The spec, with a stand-in for a missing inner learner, and a small file for a bare replay."""
    missing = {
        name: defaults.CHECK_LEARNERS[-1]
        for name, parameter in settable(role, factory_of(role, spec)).items()
        if parameter.is_learner and parameter.default is REQUIRED and name not in spec.params
    }
    with tempfile.TemporaryDirectory() as directory:
        if (role, spec.player, spec.params) == ("nature", defaults.REPLAY, {}):
            missing = _sample(Path(directory))
        spec = Spec(spec, **missing)
        resolve(role, spec)
        yield spec


def _sample(directory: Path) -> dict[str, str]:
    rows = [
        f"team {at % 5},team {(at + 1 + at % 3) % 5},{at % 4},{at % 3},2020-01-{at:02}" for at in range(1, 31)
    ]
    file = directory / "results.csv"
    file.write_text("\n".join(["home,away,for,against,date", *rows]), encoding="utf-8")
    return {
        "file": str(file),
        "game": "gambling",
        "items": "home,away",
        "scores": "for,against",
        "time": "date",
    }
