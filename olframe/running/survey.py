"""Build the players once before any match, to find a bad parameter and the size of each game."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from olframe.errors import InputError
from olframe.match import Match
from olframe.running.plan import Cell, Plan
from olframe.running.schedule import Schedule
from olframe.running.tasks import Outcome, Silence, Task

if TYPE_CHECKING:
    from olframe.running.pools import Pool

SECONDS = 10
"""A player that takes longer to build is left for its matches to judge."""


def survey(plan: Plan, cells: Sequence[Cell], pool: Pool) -> dict[int, Match]:
    """The game of each Nature that could be built, as an unplayed match. Raises InputError on misuse."""

    def build(tasks: list[Task]) -> dict[Cell, Match]:
        built = {}

        def deliver(task: Task, outcome: Outcome | Silence) -> None:
            if isinstance(outcome, Outcome):
                if outcome.misuse:
                    raise InputError(outcome.match.error)
                built[task.cell] = outcome.match

        pool(Schedule(tasks, {}), min(plan.timeout or SECONDS, SECONDS), deliver)
        return built

    first = plan.repeats[0]
    natures = build(
        [Task(Cell(0, nature, first), "nature") for nature in sorted({cell.nature for cell in cells})]
    )
    games = {cell.nature: match for cell, match in natures.items() if match.status == "ok"}
    smallest: dict[object, int] = {}
    for nature in sorted(games, key=lambda nature: games[nature].n or 0):
        smallest.setdefault((games[nature].game, games[nature].r), nature)
    # A learner with no parameter set has no bad one. Each other is tried until it finds a game to play.
    learners = sorted({cell.learner for cell in cells if plan.learners[cell.learner].params})
    for nature in smallest.values():
        tried = build([Task(Cell(learner, nature, first), "learner") for learner in learners])
        learners = [cell.learner for cell, match in tried.items() if match.status == "unsupported"]
    return games
