"""The command that plays one match again."""

from __future__ import annotations

import functools
import shlex
import shutil
import sys
from typing import Any

from olframe.players.registry import Role, registry
from olframe.players.spec import Spec, expand
from olframe.playing import CHECKPOINTS
from olframe.running.plan import Cell, Plan
from olframe.running.sources import plugin_file


def reproduce(plan: Plan, cell: Cell) -> str:
    """A shell command or, for a player that only Python can name, a call of ``olframe.play``."""
    learner, nature = plan.learners[cell.learner], plan.natures[cell.nature]
    settings: dict[str, Any] = {"seed": plan.seed, "repeat": cell.repeat}
    if plan.horizon != "known":
        settings["horizon"] = plan.horizon
    if plan.checkpoints != CHECKPOINTS:
        settings["checkpoints"] = plan.checkpoints
    if not (_can_be_typed("learner", learner) and _can_be_typed("nature", nature)):
        keywords = ", ".join(f"{key}={value!r}" for key, value in settings.items())
        return f"olframe.play({learner.in_python()}, {nature.in_python()}, {keywords})"
    flags: list[tuple[str, object]] = [("learners", learner), ("natures", nature)]
    flags += [("only-repeat" if key == "repeat" else key, value) for key, value in settings.items()]
    flags += [("timeout", plan.timeout)] if plan.timeout else []
    flags += [("plugin", path) for path in registry().files]
    words = [_python(), "-m", "olframe", "tournament"]
    for flag, value in flags:
        words += [f"--{flag}={value}"] if str(value).startswith("-") else [f"--{flag}", str(value)]
    return shlex.join(words)


@functools.cache
def _python() -> str:
    return "python" if shutil.which("python") == sys.executable else sys.executable


def _can_be_typed(role: Role, spec: Spec) -> bool:
    if not spec.is_text or expand(str(spec)) != [str(spec)]:
        return False
    entry = registry().find(role, spec.name)
    return bool(entry.distribution or plugin_file(entry))
