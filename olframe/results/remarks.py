"""The sentences under a table, and the list of failures."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from olframe.engine.match import Match
from olframe.results.cells import ResultCell, Section
from olframe.results.student import CONFIDENCE, margin

_SLACK = 1e-6
_MOST_OF_A_KIND = 12


def listed(names: Iterable[str], most: int = 4) -> str:
    distinct = list(dict.fromkeys(names))
    if len(distinct) > most + 1:
        return f"{', '.join(distinct[:most])} and {len(distinct) - most:,} more"
    return ", ".join(distinct)


def exceeds(value: float | None, bound: float | None) -> bool:
    return value is not None and bound is not None and value > bound + _SLACK * max(1, abs(bound))


def _said(who: str, what: str) -> str:
    return what if what.startswith((f"{who} ", f"{who}'s ")) else f"{who}: {what}"


class Remarks:
    """Writes each section's notes. Whether a refusal needs its reason depends on the other sections."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self._played = {cell.learner for section in sections for cell in section.played}

    def on(self, section: Section) -> list[str]:
        remarks = []
        for kind in (_broken_bounds, _comparators, _notes, self._refusals):
            found = kind(section)
            more = len(found) - _MOST_OF_A_KIND
            remarks += (
                [*found[:_MOST_OF_A_KIND], f"And {more:,} more, in the records."] if more > 1 else found
            )
        return remarks

    def _refusals(self, section: Section) -> list[str]:
        """A learner made for other games is only named. One that stops at some size says why."""
        here = {cell.learner for cell in section.played}
        elsewhere, reasons = [], defaultdict(list)
        for cell in section.cells:
            for match in cell.matches:
                if match.status == "unsupported":
                    other_game = cell.learner in self._played and cell.learner not in here
                    if other_game and not match.details.get("too_large"):
                        elsewhere.append(cell.learner)
                    else:
                        reasons[match.error or "no reason given"].append(cell.learner)
        named = [f"n/a (not applicable to this game): {listed(elsewhere, 12)}"] if elsewhere else []
        return named + [f"n/a (not applicable): {_said(listed(who), why)}" for why, who in reasons.items()]


def bounds_broken(cell: ResultCell) -> int:
    """The matches that exceeded a sure bound."""
    return sum(
        exceeds(
            match.regret.lower if match.regret else None, None if match.bound_in_expectation else match.bound
        )
        or exceeds(match.mistakes, match.mistake_bound)
        for match in cell.finished
    )


def _broken_bounds(section: Section) -> list[str]:
    found = []
    for cell in section.played:
        if broken := bounds_broken(cell):
            count = f"{broken} of {len(cell.finished)}"
            found.append(f"{cell.learner} exceeded its bound against {cell.nature} (matches: {count}).")
        elif cell.bound_in_expectation and len(cell.values) > 1:
            regrets = np.array([regret.lower for regret in cell.values.values()])
            if exceeds(float(regrets.mean() - margin(regrets, CONFIDENCE)), cell.bound):
                found.append(
                    f"{cell.learner}'s mean regret against {cell.nature} is above its bound in expectation, "
                    "by more than chance."
                )
    return found


def _comparators(section: Section) -> list[str]:
    natures: dict[str, list[str]] = defaultdict(list)
    for cell in section.played:
        for match in cell.finished:
            if match.comparator:
                natures[match.comparator].append(cell.nature)
    if len(natures) == 1:
        return [f"Comparator: {method}" for method in natures if method != "exact"]
    return [f"Comparator for {listed(names, 2)}: {method}" for method, names in natures.items()]


def _notes(section: Section) -> list[str]:
    """Each distinct note once, under the Nature if all its learners carry it, or else under the learners."""
    carriers: Mapping[str, dict[ResultCell, None]] = defaultdict(dict)
    for cell in section.played:
        # Notes that differ from repeat to repeat, as those with a count do, would bury the table.
        note = next((match.details["note"] for match in cell.finished if match.details.get("note")), None)
        if note:
            carriers[str(note)][cell] = None
    found, played = [], len({cell.nature for cell in section.played})
    for note, cells in carriers.items():
        learners, natures = {cell.learner for cell in cells}, dict.fromkeys(cell.nature for cell in cells)
        rivals = [cell for nature in natures for cell in section.natures[nature] if cell.finished]
        if len(learners) > 1 and len(rivals) == len(cells):
            who = listed(natures, 2)
        else:
            who = listed(cell.learner for cell in cells)
            who += f" against {listed(natures, 2)}" if len(natures) < played else ""
        found.append(_said(who, note))
    return found


@attrs.frozen
class Failure:
    """The repeats of one cell that failed for one cause, and the command that plays the first again."""

    title: str
    cause: str
    reproduce: str | None


def failures(matches: Iterable[Match]) -> list[Failure]:
    groups = defaultdict(list)
    for match in matches:
        if match.status == "failed":
            groups[match.learner, match.nature, match.error or "no cause was recorded"].append(match)
    found = []
    for (learner, nature, cause), group in groups.items():
        repeats = f"repeat{'s' * (len(group) > 1)} {listed((str(match.repeat) for match in group), 8)}"
        found.append(Failure(f"{learner} against {nature}, {repeats}", cause, group[0].reproduce))
    return found
