"""Results from files or frames."""

from typing import Any

import attrs
import numpy as np
import polars as pl

from olframe.base.aliases import Floats
from olframe.data import entrants, fields, information, order
from olframe.data.columns import BY_RESULT, SIDES, SINGLE, Columns, Reading, as_flags
from olframe.data.contests import PLACES, Contests, Mask, time_text
from olframe.data.hashing import name_hashes, partners, row_hashes
from olframe.data.headings import are_by_result, has_ties, words_of
from olframe.data.instances import read_instance
from olframe.data.locating import Located, ambiguous, as_found, date_columns, inherit, locate, teams_of
from olframe.data.names import in_order_of_appearance, lookalikes, read_names, refuse_nameless
from olframe.data.opening import open_table
from olframe.data.outcomes import UNPLAYED, Signs, read_outcomes, read_strengths
from olframe.data.table import Cells, Codes, Table
from olframe.data.teams import read_cells, refuse_same_teams, split_teams
from olframe.data.words import FLAGS, counted, listed
from olframe.errors import InputError

_LISTED, _ONCE, _TWICE = "each game is listed", "once", "from both sides"
_TELLING, _SURE = 8, 40  # rows: fewer may all be mirrored by chance, with times and without
_LONGEST_RUN = {None: 9, "freely": 29, BY_RESULT: -1}
"""The most wins of one side, with no loss, that pass for chance, by how earlier tables listed the sides."""


def read_results(
    source: Any, earlier: Reading | None = None, game: str = "gambling", **options: Any
) -> tuple[Contests, Reading]:
    """Read the played rows of paths or frames, in their order. The options are those of :class:`Columns`.

    An ``earlier`` reading supplies the columns that are not named, and settles dates that this source
    leaves open. A source that contradicts it is refused.

    >>> frame = pl.DataFrame({"a": ["Peru", "Chile"], "b": ["Chile", "NA"], "winner": ["chile", "draw"]})
    >>> rows, _ = read_results(frame)
    >>> rows.names, rows.pairs.tolist(), rows.outcomes.tolist()
    (['Peru', 'Chile', 'NA'], [[0, 1], [1, 2]], [-1, 0])
    """
    asked, earlier = Columns.of(options), earlier or Reading()
    table, settled = open_table(source, asked.named or earlier.columns.named), dict(earlier.conventions)
    if game == "max-cut" and not asked.named and (instance := read_instance(table)):
        places = PLACES[np.sign(instance.payoffs[:, 0]).astype(np.int8)]
        reading = Reading(Columns(in_order=asked.in_order), 0, settled, instance.notes, table.origin)
        return Contests.duels(instance.names, instance.items, place=places), reading
    inherited = inherit(asked, earlier, table)
    columns = inherited or asked
    located, winner_first = locate(columns, table, inherited is not None)
    by_entrant = len(located["items"]) == 1
    if game != "gambling" and (by_entrant or located["mates"] or asked.members not in (None, SINGLE)):
        raise InputError(f"{table.name}: teams and events are for the game gambling, not {game}")
    if winner_first and game != "gambling":
        raise InputError(f"{table.name} lists winners and losers, and {game} has none; use --game gambling")
    pieces, remembered, lacks = information.locate_pieces(table, asked, earlier, located)
    cells = read_cells(table, teams_of(columns, located, table), located | pieces)
    members = asked.members or earlier.columns.members if game == "gambling" else SINGLE
    if by_entrant:
        dated = cells["items"].filled() & ~entrants.unplaced(cells)
        times = _times(cells["time"], dated, columns, settled, False) if "time" in cells else None
        rows, notes, _ = entrants.read_events(cells, times)
    else:
        rows, notes = _matches(cells, attrs.evolve(columns, members=members), settled, winner_first, game)
    located["outcome"] = list(cells["outcome"].columns) if "outcome" in cells else []
    located["time"] = located["time"] if "time" in rows else []
    used = as_found(columns, located, table, winner_first).with_pieces(remembered)
    rows, members, on_teams = split_teams(rows, members, bool(located["mates"]), table.origin)
    names = pl.Series(rows.names, dtype=pl.String)
    gained = settled.keys() - earlier.conventions.keys()
    notes = (
        *table.notes,
        *_how_read(table, columns, used, located),
        *(f"Dates are read with the {settled[key]}." for key in {fields.SHORT_DATES} & gained),
        *on_teams,
        *notes,
        *lacks,
        *information.giveaways(rows),
        *(lookalikes(names) if cells["items"].values.dtype == pl.String else ()),
    )
    numeric = all(map(table.holds_numbers, located["items"])) and names.str.contains(r"^-?\d+$").all()
    used = attrs.evolve(used, members=members)
    rows = attrs.evolve(rows, names=names.to_list())
    return rows, Reading(used, table.width, settled, notes, table.origin, numeric)


def _matches(
    cells: dict[str, Cells], columns: Columns, settled: dict[str, str], winner_first: bool, game: str
) -> tuple[Contests, tuple[str, ...]]:
    """The played rows of a table of two sides, with a team as one name; and notes."""
    sides = cells["items"]
    names, items, nameless = read_names(sides)
    blank = nameless[:, 0] & nameless[:, 1]
    outcomes, scores = _results(cells, names, items, settled, winner_first)
    if "draw" in cells:
        outcomes[fields.read_draws(cells["draw"])] = 0
    played = (outcomes != UNPLAYED) & ~(blank & winner_first)
    refuse_nameless(sides, nameless & played[:, None])
    alone = played & (items[:, 0] == items[:, 1])
    refuse_same_teams(sides, alone, columns.members)
    kept = played & ~alone
    rows = slice(None) if kept.all() else kept
    times = _times(cells.pop("time"), kept, columns, settled) if "time" in cells else None
    neutral = fields.read_flags(cells["neutral"], kept)[rows] if "neutral" in cells else None
    is_headed = winner_first or are_by_result(sides.table, list(sides.columns))
    is_unordered = game == "gambling" and _is_by_result(outcomes[rows], is_headed, settled)
    unordered = np.ones(kept.sum(), bool) if is_unordered else None
    strengths = (
        read_strengths(cells["outcome"], settled) if game == "max-cut" and "outcome" in cells else None
    )
    names, numbered = in_order_of_appearance(names, items[rows])
    contests = Contests.duels(
        names,
        numbered,
        place=PLACES.take(outcomes[rows], axis=0),
        score=None if scores is None else scores[rows],
        strength=None if strengths is None else strengths[rows],
        time=None if times is None else times[rows],
        neutral=neutral if unordered is None else unordered,
        unordered=unordered,
        line=sides.lines[rows],
    )
    contests, notes = information.informed(contests, cells, kept)
    return contests, (
        *["One side never loses, so its place is taken to be no advantage."]
        * (is_unordered and not is_headed),
        *sides.left_out(~played & ~blank, "not yet played, with no result"),
        *sides.left_out(alone, "pairing an item with itself"),
        *notes,
    )


def _results(
    cells: dict[str, Cells], names: pl.Series, items: Codes, settled: dict[str, str], winner_first: bool
) -> tuple[Signs, Floats | None]:
    """Each row's outcome, and its scores if there are any.

    A stated result stands. The winner need not lead, as after a retirement, and the scores then say nothing.
    """
    outcomes, scores = np.ones(len(items), np.int8), None
    if "outcome" in cells:
        outcomes, scores = read_outcomes(cells["outcome"], cells["items"], names, items, settled)
    if "scores" not in cells:
        return outcomes, scores
    scores = fields.read_scores(cells["scores"])
    margins = scores[:, 0] - scores[:, 1]
    by_scores = np.nan_to_num(np.sign(margins, out=margins), copy=False, nan=UNPLAYED).astype(np.int8)
    if "check" in cells and _overrules(cells, by_scores, names, items):
        cells["outcome"] = cells.pop("check")
        outcomes = read_outcomes(cells["outcome"], cells["items"], names, items, settled)[0]
    if not winner_first and "outcome" not in cells:
        lone = np.isnan(scores) & ~np.isnan(scores[:, ::-1])
        cells["scores"].refuse(lone, "should hold a score, since the other side has one")
        return by_scores, scores
    if winner_first and has_ties(cells["items"].table, cells["items"].columns):
        outcomes = np.where(by_scores < 0, outcomes, by_scores)
    outcomes = np.where(outcomes == UNPLAYED, by_scores, outcomes)
    return outcomes, np.where((by_scores == outcomes)[:, None], scores, np.nan)


def _overrules(cells: dict[str, Cells], by_scores: Signs, names: pl.Series, items: Codes) -> bool:
    """Whether an evident column of outcomes corrects the evident scores in a few rows."""
    check, table = cells["check"], cells["check"].table
    try:
        stated = read_outcomes(check, cells["items"], names, items, {})[0]
    except InputError:  # then it is no column of outcomes; but points beside it may be a ranking's
        if words_of(table, cells["scores"].columns[0]) & {"points", "pts", "wins"}:
            raise
        return False
    differ = (stated != by_scores) & (stated != UNPLAYED)
    if (opposed := differ & (by_scores != UNPLAYED)).sum() > len(items) / 50:
        doubt = f"{table.origin.where(check.lines[opposed.argmax()])}: the scores and the outcome disagree"
        raise ambiguous(table, doubt, [("scores", cells["scores"].columns), ("outcome", check.columns)])
    is_yes_or_no = all(text.lower() in FLAGS for text in check.texts())  # its no may be a draw or a fixture
    return bool(differ.any()) and not is_yes_or_no and table.is_whole(*check.columns)


def _is_by_result(outcomes: Signs, is_headed: bool, settled: dict[str, str]) -> bool:
    """Whether the order of the two sides gives the result away, as the headings or a long run show."""
    fewer, more = sorted((np.count_nonzero(outcomes > 0), np.count_nonzero(outcomes < 0)))
    is_so = is_headed or (not fewer and more > _LONGEST_RUN[settled.get(SIDES)])
    if is_so or fewer:
        settled[SIDES] = BY_RESULT if is_so else "freely"
    return bool(is_so)


def _times(
    cells: Cells, kept: Mask, columns: Columns, conventions: dict[str, str], is_listed: bool = True
) -> Floats | None:
    """Dates that nobody named give way to a stated order, if they are unreadable or contradict it.

    Entrants' rows are not ``is_listed`` in that order, since those of one event may be anywhere.
    """
    if columns.time:
        return fields.read_times(cells, kept, conventions)
    settled = dict(conventions)
    try:
        times = fields.read_times(cells, kept, settled)
    except InputError as error:
        if columns.in_order:
            return None
        raise InputError(f"{error}. To do without this column, give --in-order or --no-time") from None
    if columns.in_order and is_listed and (np.diff(times[kept]) < 0).any():
        return None
    conventions.update(settled)
    return times


def _how_read(table: Table, columns: Columns, used: Columns, located: Located) -> list[str]:
    """One line on the columns that nobody named."""
    keys, said = ("event", "items", "team", "place", "winner_first", "outcome", "scores", "neutral"), []
    if table.has_own_header and any(getattr(used, key) and not getattr(columns, key) for key in keys):
        said.append(f"Read with {as_flags({key: getattr(used, key) for key in keys})}.")
    said += [f"Draws are marked in {table.title(at)}." for at in located.get("draw", ())]
    if not (columns.time or columns.no_time):
        free = [at for at in range(table.width) if not any(at in group for group in located.values())]
        if located["time"]:
            said.append(f"The dates in {table.title(located['time'][0])} are taken for the rows' times.")
        elif not columns.in_order and len(dates := date_columns(table, free)) > 1:
            which = listed(list(map(table.label, dates)))
            said.append(f"Several columns hold dates ({which}), and none is used; name one with --time.")
    return [" ".join(said)] if said else []


def each_game_once(rows: Contests, reading: Reading) -> tuple[Contests, Reading]:
    """Merge the two rows of each game, in a dated table of matches that lists games from both sides.

    A table too short to tell, or cut between a game's two rows, is taken to be like the one before it.
    """
    if reading.columns.in_order or not len(rows) or "sides" in rows:
        return rows, reading
    if "time" not in rows:
        if (
            len(rows) >= _SURE
            and len(rows.names) > 3
            and not rows.outcomes.sum()
            and order.mirrored(rows).all()
        ):
            note = (
                "Every row has a mirror image, but without times these may be rematches, so all count. If "
                "each game is listed from both sides, its rows give each other away: keep one, or "
                "name the dates."
            )
            return rows, attrs.evolve(reading, notes=(*reading.notes, note))
        return rows, reading
    was, is_short = reading.conventions.get(_LISTED), len(rows) < _TELLING
    is_balanced = abs(rows.outcomes.sum(dtype=np.int64)) <= len(rows) / 10
    sample = np.flatnonzero(rows["time"] <= np.partition(rows["time"], at := min(len(rows) - 1, 999))[at])
    is_likely = was == _TWICE or (is_balanced and order.mirrored(rows.take(sample)).mean() > 0.5)
    paired = order.mirrored(rows) if is_likely else np.zeros(len(rows), bool)
    merges = was == _TWICE if is_short and was else paired.all() or (was == _TWICE and paired.mean() > 0.5)
    notes: tuple[str, ...] = ()
    if merges:
        _refuse_contradictions(rows.take(np.flatnonzero(~paired)), reading)
        information.refuse_one_sided(rows, reading.origin)
        count, rows = len(rows), order.one_of_each(rows, name_hashes(rows.names))
        notes = (
            f"Each game is listed from both sides, and counts once: {count:,} rows are "
            f"{counted(len(rows), 'game')}.",
        )
    elif paired.mean() >= 0.9 and not is_short:
        lone = reading.origin.place(rows["line"][paired.argmin()])
        notes = (f"Most games seem to be listed from both sides, but {lone} is not, so every row counts.",)
    listing = {} if is_short else {_LISTED: _TWICE if merges else _ONCE}
    return rows, attrs.evolve(reading, notes=reading.notes + notes, conventions=reading.conventions | listing)


def _refuse_contradictions(lone: Contests, reading: Reading) -> None:
    """Two rows without mirror images, from the two sides of one meeting, are a game told in two ways."""
    (first, second), times = lone.pairs.T, lone["time"]
    others = partners(row_hashes(first, second, times), row_hashes(second, first, times))
    if (others >= 0).any():
        one, other = lone["line"][[at := int((others >= 0).argmax()), others[at]]]
        raise InputError(
            f"{reading.origin.where(one)}: {lone.describe(at, reading.calendar)} contradicts "
            f"{reading.origin.place(other)}, which lists that game from the other side"
        )


def refuse_far_dates(rows: Contests, reading: Reading, others: Floats | None = None) -> None:
    """Refuse a lone date far from the rest of these rows and of the ``others``, as a mistyped year is."""
    if reading.columns.far_dates or "time" not in rows:
        return
    times = rows["time"]
    usual = order.span(times if others is None else np.concatenate([others, times]))
    if (far := (times < usual.first) | (times > usual.last)).any():
        at = int(far.argmax())
        own, first, last = (
            time_text(time, reading.calendar) for time in (times[at], usual.first, usual.last)
        )
        raise InputError(
            f"{reading.origin.where(rows['line'][at])}: the time {own} is far from the others, "
            f"which run from {first} to {last}; correct it, or accept it with --far-dates "
            "(far_dates=True)"
        )
