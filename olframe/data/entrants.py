"""Events from a table with a row for each entrant."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from olframe.base.aliases import Floats, Ints
from olframe.data import figures, information
from olframe.data.contests import MOST_SIDES, Contests, Mask, places_of
from olframe.data.hashing import row_hashes
from olframe.data.names import in_order_of_appearance, read_names, refuse_nameless
from olframe.data.table import Cells, Codes
from olframe.data.values import TEXT
from olframe.data.words import NO_RESULT, counted
from olframe.errors import TooLarge

UNFINISHED = frozenset({"dnf", "dsq", "dq", "ret", "retired", "nc", "disqualified"})
ABSENT = frozenset({"dns", "dnq", "dnpq", "wd", "scr"})
_ORDINAL = r"(?i)^[t=]?(\d+)(?:st|nd|rd|th|=|\.)?$"
_LAST = np.finfo(float).max


def unplaced(cells: Mapping[str, Cells]) -> Mask:
    """Which rows have no result."""
    return _says(cells.get("place") or cells["scores"], NO_RESULT)


def _says(cells: Cells, words: frozenset[str]) -> Mask:
    is_among = cells.texts().str.to_lowercase().str.strip_suffix(".").is_in(words)
    return is_among.to_numpy()[cells.codes[:, 0]]


class _Groups:
    """The rows that have equal ``keys``. Groups are numbered as they first come."""

    def __init__(self, *keys: NDArray[Any]) -> None:
        _, firsts, groups = np.unique(row_hashes(*keys), return_index=True, return_inverse=True)
        self.firsts: Ints = np.sort(firsts)
        self.of: Ints = np.argsort(np.argsort(firsts))[groups]

    def any(self, marked: Mask) -> Mask:
        """For each row, whether any of its group is marked."""
        return (np.bincount(self.of, marked) > 0)[self.of]

    def value(self, values: Floats, cells: Cells, problem: str, averages: bool = False) -> Floats:
        """Each group's one value, which some rows may lack; or perhaps the mean of different numbers."""
        found, given = np.full(len(self.firsts), np.nan), np.flatnonzero(values == values)[::-1]
        found[self.of[given]] = values[given]
        differs = np.abs(values - found[self.of]) > 0
        if averages and differs.any():
            mixed = (np.bincount(self.of, differs) > 0) & (np.bincount(self.of, values >= TEXT) == 0)
            sums, counts = (np.bincount(self.of, each) for each in (np.nan_to_num(values), values == values))
            found[mixed], differs = sums[mixed] / counts[mixed], differs & ~mixed[self.of]
        cells.refuse(differs[:, None], problem)
        return found


def read_events(
    cells: Mapping[str, Cells], times: Floats | None
) -> tuple[Contests, tuple[str, ...], pl.DataFrame]:
    """The events as they first come, notes, and each kept row's ``event``, ``name`` and ``side``.

    Without a column of places or scores, they are yet to come.
    """
    people, result = cells["items"], cells.get("place") or cells.get("scores")
    names, items, nameless = read_names(people)
    labels, keys = _labels(cells.get("event"), len(items))
    unnamed = np.all((labels == "").to_numpy()[keys], axis=1)
    kept, notes = ~(nameless[:, 0] & unnamed), list[str]()
    events = _Groups(*keys.T, np.zeros(len(items)) if times is None else times)
    if result:
        blank, absent = unplaced(cells), _says(result, ABSENT)
        unplayed = ~events.any(~blank & ~absent) & kept
        notes += people.left_out(~kept & ~blank, "with no name and no event")
        notes += people.left_out(unplayed, "not yet played, with no result")
        kept &= ~unplayed
        notes += people.left_out(absent & kept, "of entrants who did not start")
        kept &= ~absent
        result.refuse((blank & kept)[:, None], "should hold a number, or DNF, as others of its event do")
    refuse_nameless(people, nameless & kept[:, None])
    if "event" in cells:
        cells["event"].refuse((unnamed & kept)[:, None], "should name the event")
    is_again = np.ones(len(items), bool)
    is_again[_Groups(events.of, items[:, 0], kept).firsts] = False
    people.refuse(
        (is_again & kept)[:, None],
        "is twice in one event; if these are different events, name the columns that part them with --event",
    )
    teams = np.arange(len(items))
    if "team" in cells:  # an entrant with no team is alone
        _, codes, alone = read_names(cells["team"])
        teams = np.where(alone[:, 0], -1 - teams, codes[:, 0])
    leads = _Groups(events.of, teams, kept).firsts
    counts = np.bincount(events.of[leads], kept[leads])[events.of]
    if (counts > MOST_SIDES).any():
        where = people.table.origin.where(people.lines[counts.argmax()])
        raise TooLarge(f"{where}: an event has at most {MOST_SIDES:,} sides, not {counts.max():,.0f}")
    notes += people.left_out(kept & (counts < 2), "of events with only one side")
    kept &= counts > 1

    own = {key: group.take(kept) for key, group in cells.items()}
    events, sides = _Groups(events.of[kept]), _Groups(events.of[kept], teams[kept])
    owners = events.of[sides.firsts]
    listed = np.argsort(owners, kind="stable")
    seats = np.argsort(listed)[sides.of]
    shown = names.gather(items[kept, 0])
    names, numbered = in_order_of_appearance(names, items[kept, 0][np.argsort(seats, kind="stable")])
    everywhere = np.ones(len(events.firsts), bool)
    rows = Contests(names, len(everywhere), {}).replace(  # type: ignore[arg-type]
        item=numbered,
        sides=np.bincount(owners),
        members=np.bincount(seats) if "team" in cells else None,
        time=None if times is None else times[kept][events.firsts],
        neutral=everywhere,
        unordered=everywhere,
        line=people.lines[kept][events.firsts],
    )
    of_team = "differs from that of a teammate"
    marks = {
        key: sides.value(_marks(own[key], key, notes), own[key], of_team)[listed]
        for key in ("place", "scores")
        if key in own
    }
    rows = _finished(rows, marks, notes) if marks else rows
    pieces, words, on_pieces = information.read_pieces(own, kept[kept])
    for name, values in pieces.items():
        if name.startswith("context/"):
            problem = "differs from an earlier row of its event; what is about an entrant goes in --before"
            pieces[name] = events.value(values[:, 0], own[name], problem)
        else:
            pieces[name] = sides.value(values[:, 0], own[name], of_team, name != "odds")[listed]
    titles = pl.select(pl.concat_str(list(map(labels.gather, keys[kept].T)), separator=" ")).to_series()
    entries = pl.DataFrame({"event": titles, "name": shown, "side": seats})
    return information.with_pieces(rows, pieces, words, people.table.origin), (*notes, *on_pieces), entries


def _labels(cells: Cells | None, count: int) -> tuple[pl.Series, Codes]:
    return read_names(cells)[:2] if cells else (pl.Series([""]), np.zeros((count, 1), np.int32))


def _marks(cells: Cells, key: str, notes: list[str]) -> Floats:
    """Each row's place, or its score negated, so that lower is better. One who did not finish is last."""
    ordinals = cells.texts().str.extract(_ORDINAL).cast(pl.Float64).to_numpy()
    numbers = figures.numbers(cells)
    marks = (np.where(np.isnan(numbers), ordinals, numbers) if key == "place" else -numbers)[
        cells.codes[:, 0]
    ]
    if (unfinished := _says(cells, UNFINISHED)).any():
        marks[unfinished], first = _LAST, cells.table.origin.place(cells.lines[unfinished.argmax()])
        who = counted(int(unfinished.sum()), "entrant")
        notes.append(f"Taken as tied for last: {who} who did not finish (the first is {first}).")
    cells.refuse(
        (np.isnan(marks) & ~_says(cells, NO_RESULT))[:, None],
        "is not a number, nor a mark such as DNF or DNS",
    )
    return marks


def _finished(rows: Contests, marks: Mapping[Any, Floats], notes: list[str]) -> Contests:
    """With the places, and with an event's scores if every side has one and they agree with its places."""
    rows = rows.replace(place=places_of(marks["place" if "place" in marks else "scores"], rows["sides"]))
    if "scores" not in marks:
        return rows
    owners, scores = rows.owners("side"), np.where(marks["scores"] == _LAST, np.nan, 0.0 - marks["scores"])
    rises = (np.diff(scores[np.lexsort((-scores, rows["place"], owners))]) > 0) & (np.diff(owners) == 0)
    opposed = np.bincount(owners[1:], rises, len(rows)) > 0
    if opposed.any():
        events = counted(int(opposed.sum()), "event")
        notes.append(f"In {events} a higher score has a worse place, and only the places count.")
    return rows.replace(
        score=np.where((opposed | (np.bincount(owners, np.isnan(scores)) > 0))[owners], np.nan, scores)
    )
