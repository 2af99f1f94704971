"""What ``olframe replay`` says in words: what it read, and what each guarantee is worth there."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from olframe.data.recording import Recording
from olframe.data.words import counted
from olframe.engine.match import Match
from olframe.results.cells import ResultCell, mean, sections

_RIVALS = {"max-cut": "cut", "gambling": "ranking", "local": "assignment"}


@attrs.frozen
class _Stakes:
    """What was to be won. ``decided`` rounds paid some outcome more than another.

    ``perfect`` and ``guessing`` are the payoffs of the right outcome and of a random one, in every round.
    Where each wrong outcome costs 2 (``is_plain``), a payoff translates into an error rate.
    """

    decided: int
    perfect: float
    guessing: float
    constant: float
    is_plain: bool

    @classmethod
    def of(cls, recording: Recording) -> _Stakes:
        payoffs = recording.payoffs.reshape(len(recording), -1)
        best, totals = payoffs.max(axis=1), payoffs.sum(axis=0, dtype=np.float64)
        gaps = best - payoffs.min(axis=1)
        return cls(
            decided=int(np.count_nonzero(gaps)),
            perfect=float(best.sum(dtype=np.float64)),
            guessing=float(totals.mean()),
            constant=float(totals.max()),
            is_plain=bool(((gaps == 0) | (gaps == 2)).all()),
        )

    def error_rate(self, payoff: float) -> float:
        return (self.perfect - payoff) / (2 * self.decided)


def summary(name: str, recording: Recording, details: Mapping[str, Any]) -> list[str]:
    """What the file holds, how it was read and the order of play."""
    game, facts = recording.game, recording.facts
    if game.graph is not None:
        from scipy.sparse.csgraph import connected_components

        parts = connected_components(game.graph, directed=False, return_labels=False)
        size = f"{counted(game.n, 'vertex', 'vertices')} and {counted(game.graph.nnz // 2, 'edge')}"
        size += f" in {parts:,} components" if parts > 1 else ""
    elif game.kind == "local":
        size = f"{counted(len(recording), 'clause')} over {game.n:,} variables"
    else:
        size = f"{counted(len(recording), 'row')} among {game.n:,} items"
        if draws := len(recording) - _Stakes.of(recording).decided:
            size += f", with {counted(draws, 'draw')} (not counted in the error rate)"
    as_listed = not (details["shuffled"] or "moments" in details or recording.order == "set")
    if "moments" in details:
        moments = counted(details["moments"], "moment")
        order = f"time order, in {moments}, each predicted before any of it is learned"
    elif "time" in facts:
        order = "time order"
    elif recording.order == "set":
        order = "random order, since it has no times; if its order is the order of play, give --in-order"
    else:
        order = "the file's order" if as_listed else "random order"
    return [f"{name}: {size}, played in {order}.", *recording.notes, *(_runs(recording) if as_listed else [])]


def _runs(recording: Recording) -> list[str]:
    """A warning if the order gives outcomes away. In a random one, changes outnumber the rarer outcome."""
    if recording.game.shape != (2,):
        return []
    first, second = recording.payoffs.T
    wins = (first > second)[first != second]
    changes, rarer = np.count_nonzero(wins[1:] != wins[:-1]), min(wins.sum(), (~wins).sum())
    if 2 * changes + 10 > rarer:
        return []
    return [
        f"In this order the outcome changes only {counted(int(changes), 'time')}, which flatters a learner "
        "that repeats the last one. Use it only if it is the order of events."
    ]


def verdicts(recording: Recording, matches: Sequence[Match]) -> Iterator[str]:
    """A paragraph on the yardsticks, and one on each learner that has a guarantee."""
    stakes = _Stakes.of(recording)
    cells = [cell for section in sections(matches) for cell in section.played]
    if not cells or not stakes.decided:
        return
    if stakes.is_plain:
        yield _yardsticks(recording, stakes, cells[0])
    yield from _likelier_outcomes(cells)
    promises = {cell.learner: promise for cell in cells if (promise := _promise(stakes, cell))}
    empty = {learner: terms for learner, (floor, terms) in promises.items() if floor <= stakes.guessing}
    for learner, (floor, terms) in promises.items():
        if learner not in empty:
            worth = _worth(recording, stakes, floor)
            yield f"The guarantee of {learner} is {terms}. On this file that {worth}."
    if empty:
        whose = _joined([f"of {learner} ({terms})" for learner, terms in empty.items()])
        text = f"On this file the guarantee {whose} is no better than guessing"
        if not recording.game.rules.asks_once:
            each = len(recording) / recording.game.n
            text += f": it takes many rounds for each item, and the file has {each:,.1f}"
        yield f"{text}. What the table shows for {_joined(list(empty))} is measured, not promised."
    if any("moments" in match.details for match in matches):
        yield (
            "No regret bound is claimed: a bound assumes that each round is learned before the next is "
            "predicted. --in-order plays that game, in which the order of rows of one time can give "
            "results away."
        )
    elif not promises:
        yield "None of these learners has a guarantee here."


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _yardsticks(recording: Recording, stakes: _Stakes, cell: ResultCell) -> str:
    game = recording.game
    text = f"Guessing at random errs on {stakes.error_rate(stakes.guessing):.1%} of the rounds"
    if game.shape == (2,):
        text += f", and always naming the commoner outcome on {stakes.error_rate(stakes.constant):.1%}"
    best = cell.finished[0].best
    if game.kind not in _RIVALS or best is None:
        return text + "."
    least, most = (f"{max(0, stakes.error_rate(payoff)):.1%}" for payoff in (best.upper, best.lower))
    errors = most if least == most else f"between {least} and {most}"
    return f"{text}. The best fixed {_RIVALS[game.kind]}, chosen in hindsight, errs on {errors}."


def _likelier_outcomes(cells: Sequence[ResultCell]) -> Iterator[str]:
    """The error rate that is usual among classifiers, for the learners where it is visibly another."""
    rates = []
    for cell in cells:
        found = [match.details.get("likelier_error_rate") for match in cell.finished]
        known, expected = [rate for rate in found if isinstance(rate, float)], cell.average("error_rate")
        if known and expected is not None and abs(mean(known) - expected) >= 0.005:
            rates.append(f"{mean(known):.1%} for {cell.learner}")
    if rates:
        yield (
            "The table's error rate is that of a guess drawn from the learner's distribution. Always naming "
            f"the likelier outcome, which no guarantee covers, errs on {_joined(rates)}."
        )


def _promise(stakes: _Stakes, cell: ResultCell) -> tuple[float, str] | None:
    """The least payoff that the learner's bound allows, and the bound in words."""
    mistakes, bound = cell.average("mistake_bound"), cell.average("bound")
    if mistakes is not None:
        return stakes.perfect - 2 * mistakes, f"at most {mistakes:,.1f} expected mistakes"
    if bound is None:
        return None
    best = mean([match.best.lower for match in cell.finished if match.best])
    return best - bound, f"a regret of at most {bound:,.1f}"


def _worth(recording: Recording, stakes: _Stakes, floor: float) -> str:
    if not stakes.is_plain:
        return f"means a payoff of at least {floor:,.1f}, where guessing gets {stakes.guessing:z,.1f}"
    text = f"means errors on at most {stakes.error_rate(floor):.1%} of the rounds, which beats guessing"
    if recording.game.shape == (2,) and floor <= stakes.constant:
        return f"{text}, though always naming the commoner outcome stays within that too"
    return text
