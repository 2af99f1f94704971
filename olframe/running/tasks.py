"""Play one cell of a plan in this process, and turn whatever goes wrong into its record."""

from __future__ import annotations

import traceback
from pathlib import Path
from typing import Literal, NamedTuple

import olframe
from olframe.errors import InputError, OlframeError, TooLarge, Unsupported
from olframe.match import Match, Status
from olframe.playing import Fixture
from olframe.running.plan import Cell, Plan

_LONGEST_CAUSE = 2000


class Task(NamedTuple):
    """A cell, and how far to take it: build its Nature, build its learner too, or play it."""

    cell: Cell
    stage: Literal["nature", "learner", "match"] = "match"


class Outcome(NamedTuple):
    """A task's record. ``misuse`` marks a player that refused its parameters when it was built.

    ``written`` lists the files named in the specs that the players wrote to.
    """

    match: Match
    misuse: bool = False
    written: tuple[str, ...] = ()


class Silence(NamedTuple):
    """Why a task has no outcome. ``died`` is False for a timeout."""

    cause: str
    died: bool = True


def perform(plan: Plan, task: Task, passing: tuple[type[BaseException], ...] = ()) -> Outcome:
    """Do a task. Every exception but those in ``passing`` fails this match alone."""
    cell, header = task.cell, plan.header(task.cell)
    learner, builder = plan.learners[cell.learner], header["nature"]
    try:
        fixture = Fixture(learner, plan.natures[cell.nature], plan.seed, cell.repeat, plan.horizon)
        header, builder = fixture.header, header["learner"]
        if task.stage == "match":
            return Outcome(fixture.play(plan.checkpoints))
        if task.stage == "learner":
            fixture.build_learner()
        return Outcome(Match(**header))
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
        return Outcome(Match(**header, status=status, error=cause, details=details), misuse)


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
