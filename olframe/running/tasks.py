"""Play one pairing of a plan in this process, and turn whatever goes wrong into its record."""

import traceback
from pathlib import Path
from typing import Literal, NamedTuple

import olframe
from olframe.engine.match import Match, Status
from olframe.engine.playing import Fixture
from olframe.errors import InputError, OlframeError, TooLarge, Unsupported
from olframe.running.plan import Pairing, Plan

_LONGEST_CAUSE = 2000


class Task(NamedTuple):
    """A pairing, and how far to take it: build its Nature, build its learner too, or play it."""

    pairing: Pairing
    stage: Literal["nature", "learner", "match"] = "match"


class Reply(NamedTuple):
    """A task's record. ``misuse`` marks a player that refused its parameters when it was built.

    ``sources`` is a worker's account of the code and data that the task used.
    """

    match: Match
    misuse: bool = False
    sources: dict[str, str | None] | None = None


class NoReply(NamedTuple):
    """Why a task has no reply. ``died`` is False for a timeout."""

    cause: str
    died: bool = True


def perform(plan: Plan, task: Task, passing: tuple[type[BaseException], ...] = ()) -> Reply:
    """Do a task. Every exception but those in ``passing`` fails this match alone."""
    pairing, header = task.pairing, plan.header(task.pairing)
    learner, builder = plan.learners[pairing.learner], header["nature"]
    try:
        nature = plan.natures[pairing.nature]
        fixture = Fixture(learner, nature, plan.seed, pairing.repeat, plan.horizon, plan.feedback)
        header, builder = fixture.header, header["learner"]
        if task.stage == "match":
            return Reply(fixture.play(plan.checkpoints, plan.trace))
        if task.stage == "learner":
            fixture.build_learner()
        return Reply(Match(**header))
    except passing:
        raise
    except BaseException as error:
        in_a_round = any(note.startswith("raised by") for note in getattr(error, "__notes__", ()))
        status: Status = "unsupported" if isinstance(error, Unsupported) and not in_a_round else "failed"
        misuse = isinstance(error, InputError) and not in_a_round
        cause = describe(error)
        if misuse and builder not in cause:
            cause = f"{builder}: {cause}"
        details = {"too_large": True} if isinstance(error, TooLarge) else {}
        return Reply(Match(**header, status=status, error=cause, details=details), misuse)


def describe(error: BaseException) -> str:
    """An exception, who raised it and where, in words that are the same on every machine."""
    summary = traceback.TracebackException.from_exception(error, lookup_lines=False)
    message, context = str(summary)[:_LONGEST_CAUSE], list(getattr(error, "__notes__", ()))
    if not isinstance(error, OlframeError):
        message = f"{type(error).__name__}: {message}" if message else type(error).__name__
        own = Path(olframe.__file__).parent
        frames = [frame for frame in summary.stack if not Path(frame.filename).is_relative_to(own)]
        players = [frame for frame in frames if "site-packages" not in frame.filename] or frames
        context += [f"at {Path(frame.filename).name}:{frame.lineno}" for frame in players[-1:]]
    return f"{message} ({', '.join(context)})" if context else message
