"""Take a table into a history: its new rows, and its corrections of old ones."""

import math
import warnings
from typing import Any, NamedTuple

import attrs
import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.data.columns import Reading
from olframe.data.contests import Contests
from olframe.data.words import quoted
from olframe.errors import InputError
from olframe.predictor import version1
from olframe.predictor.history import History
from olframe.predictor.journal import Journal
from olframe.predictor.resuming import Overlap, Resumption, plan
from olframe.predictor.roster import Name


class Learned(NamedTuple):
    """What ``learn_many`` did: rows learned, rows skipped as already learned, and notes for the user."""

    rows: int
    skipped: int
    notes: tuple[str, ...]


def learn_table(
    history: History, source: Any, columns: dict[str, Any], shared: dict[str, Any], overlap: Overlap | None
) -> Learned:
    """Learn what is new in a file or a frame. ``shared`` holds values that every row has."""
    from olframe.data.names import misspellings
    from olframe.data.results_table import each_game_once, read_results, refuse_far_dates

    keeps_time = not columns.get("no_time")
    if "time" in shared or (
        history.hashed
        and not (history.hashed.is_dated or columns.get("time") or history.reading.columns.time)
    ):
        columns = {**columns, "no_time": True}  # or hashed rows would not be recognised
    table, reading = read_results(source, history.reading, history.maker.game.kind, **columns)
    table = table.replace(**{name: np.full(len(table), value) for name, value in shared.items()})
    numbers, newcomers = history.roster.foresee(table.names)
    names = [*history.roster.names, *newcomers]
    notes = [
        f"{name!r} is read as {names[at]!r}, to which it was renamed."
        for name, at in history.roster.renamed.items()
        if name in table.names
    ]
    table = _renumbered(table, numbers, names, reading).in_text_order()
    if not table.is_duels:
        history.check_teams()
    history.check_information(table.information)
    if not history.maker.game.directed:  # only reputation uses it
        table = table.replace(strength=None)
    notes += misspellings(table, len(history.roster.names))
    seen = (
        version1.recognise(table, history.hashed, overlap, reading)
        if history.hashed and table.is_duels
        else None
    )
    old_lines: Any = table["line"][seen.old] if seen else []
    if history.maker.game.kind == "gambling":
        table, reading = each_game_once(table, reading)

    journal, hashed, in_order, count = (
        history.journal,
        history.hashed,
        bool(reading.columns.in_order),
        len(table),
    )
    if seen and (old := np.isin(table["line"], old_lines)).any():
        if seen.is_whole:
            journal, hashed = _preceded(journal, table.take(np.flatnonzero(old)), in_order), None
            notes.append("The model now holds all of its rows, and can be corrected and backtested.")
            notes += ["They have no times; --time COL --overlap replace adds them."] * ("time" not in table)
        table = table.take(np.flatnonzero(~old))
    restored = journal.count - history.journal.count
    learned = (
        journal.rows(names).take(np.arange(restored, journal.count)) if restored else journal.rows(names)
    )
    steps = plan(table, learned, overlap, reading)
    steps = steps._replace(forgotten=steps.forgotten + restored)
    fresh = table if steps.new.all() else table.take(np.flatnonzero(steps.new))
    refuse_far_dates(fresh, reading, _times(journal, steps.forgotten, hashed))
    for warning in filter(None, [steps.warning, seen and seen.warning]):
        warnings.warn(warning, stacklevel=3)
        notes.append(warning)
    notes += steps.notes

    history.roster.extend(newcomers, reading.numeric)
    if journal is history.journal and not len(steps.forgotten):
        history.extend(journal.placed(fresh, in_order))
    else:
        history.become(history.roster, _corrected(journal, fresh, steps, in_order), hashed)
        history.guard.seen += restored
        history.guard.forget(steps.forgotten)
    history.calendar = history.calendar or reading.calendar or "time" in shared
    if "time" in shared:
        reading = attrs.evolve(reading, columns=attrs.evolve(reading.columns, no_time=False))
    history.reading = reading.after(history.reading, keeps_time)
    for meaning in {"time", "neutral"} - shared.keys():
        if (lacked := getattr(history.reading.columns, meaning)) and not getattr(reading.columns, meaning):
            notes.append(f"{reading.source} lacks the column {quoted(lacked[0])}, which earlier rows had.")
    return Learned(len(fresh), count - len(fresh), (*reading.notes, *notes))


def _renumbered(table: Contests, numbers: Ints, names: list[Name], reading: Reading) -> Contests:
    renumbered = attrs.evolve(table.replace(item=numbers.astype(np.int32)[table["item"]]), names=names)
    if (alone := renumbered.repeats()).any():
        at = int(alone.argmax())
        raise InputError(
            f"{reading.origin.where(table['line'][at])}: {table.describe(at, reading.calendar)} "
            "pairs two names that were merged"
        )
    return renumbered


def _times(journal: Journal, forgotten: Ints, hashed: version1.Hashed | None) -> Floats:
    """The times that will stay. Rows that were only hashed count as being at their latest."""
    earlier: Any = np.full(len(hashed.keys), hashed.latest) if hashed else []
    return np.concatenate([earlier, np.delete(journal.rows()["time"], forgotten)])


def _corrected(journal: Journal, fresh: Contests, steps: Resumption, in_order: bool) -> Journal:
    """A journal without the forgotten rows and with the fresh ones. An heir takes its forerunner's turn."""
    rows = journal.rows()
    corrected = Journal(rows.take(np.delete(np.arange(len(rows)), steps.forgotten)))
    corrected.turns = journal.turns
    fresh = corrected.placed(fresh, in_order)
    if "turn" in fresh and (has_heir := steps.heirs >= 0).any():
        heirs, moments = (np.cumsum(steps.new) - 1)[steps.heirs[has_heir]], {}
        for name in ("turn", "after"):
            moments[name] = fresh[name].copy()
            moments[name][heirs] = rows[name][steps.forgotten[has_heir]]
        fresh = fresh.replace(**moments)
    corrected.extend(fresh)
    return corrected


def _preceded(journal: Journal, earlier: Contests, in_order: bool) -> Journal:
    """A journal that learned the ``earlier`` rows first."""
    whole, later = Journal(), journal.rows()
    whole.extend(whole.placed(earlier, in_order))
    turns, is_set = later["turn"], "time" not in earlier and not in_order
    shift = 0 if is_set and (turns[:1] < 0).all() else whole.turns
    after = np.where((turns != 0) & ~(later["time"] >= whole.span.last), whole.span.last, -math.inf)
    whole.extend(later.replace(turn=turns + shift * np.sign(turns), after=np.maximum(later["after"], after)))
    return whole
