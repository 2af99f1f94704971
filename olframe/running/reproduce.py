"""The command that plays one match again."""

import functools
import shlex
import shutil
import sys
from typing import Any

from olframe.engine.playing import CHECKPOINTS
from olframe.errors import InputError
from olframe.players.build import resolve
from olframe.players.registry import Role, registry
from olframe.players.spec import Spec
from olframe.running.plan import Pairing, Plan


def reproduce(plan: Plan, pairing: Pairing) -> str:
    """A shell command or, for a player that exists only in this process, a call of ``olframe.play``."""
    learner, nature = plan.learners[pairing.learner], plan.natures[pairing.nature]
    settings: dict[str, Any] = {"seed": plan.seed, "repeat": pairing.repeat}
    if plan.horizon != "known":
        settings["horizon"] = plan.horizon
    if plan.feedback != "full":
        settings["feedback"] = plan.feedback
    if plan.checkpoints != CHECKPOINTS:
        settings["checkpoints"] = plan.checkpoints
    players: list[tuple[Role, Spec]] = [("learner", learner), ("nature", nature)]
    keywords = ", ".join(f"{key}={value!r}" for key, value in settings.items())
    call = f"olframe.play({learner.in_python()}, {nature.in_python()}, {keywords})"
    if not all(_exists_elsewhere(*player) for player in players):
        return call
    if not all(_can_be_typed(*player) for player in players):
        loads = [f"olframe.load_plugin({str(path)!r})" for path in registry().files]
        return shlex.join([_python(), "-c", "; ".join(["import olframe", *loads, f"print({call})"])])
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


def _exists_elsewhere(role: Role, spec: Spec) -> bool:
    """Whether a new process that loads the plugin files can name this player."""
    entry = registry().find(role, spec.name) if spec.is_literal else None
    return bool(entry and (entry.distribution or entry.file))


def _can_be_typed(role: Role, spec: Spec) -> bool:
    """Whether a spec's text, read again, gives the same seed and the same arguments."""
    try:
        return spec.is_text and resolve(role, str(spec)) == resolve(role, spec)
    except InputError:
        return False
