"""Side information in a table: which columns hold it, and their values."""

from collections.abc import Iterator, Mapping, Sequence

import attrs
import numpy as np

from olframe.base.aliases import Floats
from olframe.data import fields, figures, headings, order
from olframe.data.columns import ColumnName, Columns, Origin, Pieces, Reading, is_position, shared_name
from olframe.data.contests import Contests, Mask, is_information
from olframe.data.hashing import partners
from olframe.data.locating import Located
from olframe.data.names import cleaned
from olframe.data.table import Cells, Table, as_text
from olframe.data.values import GAPS, LARGEST, MOST_COLUMNS, BadOdds, Words, checked_odds, text_codes
from olframe.data.words import heading_key, listed, quoted
from olframe.errors import InputError, TooLarge

MOST_IDS = 100_000
_TELLING, _SAMPLE = 30, 20_000  # results: fewer may fit by chance, and more tell no more
_RESULTS = ("outcome", "scores", "place", "check", "draw")


def locate_pieces(
    table: Table, asked: Columns, earlier: Reading, located: Located, is_played: bool = True
) -> tuple[Located, Pieces, tuple[str, ...]]:
    """The columns of each piece that is ``asked`` for or remembered; what to remember; and notes."""
    items, was = located["items"], earlier.columns.pieces
    own = _asked(table, asked, was, items, is_played)
    found, notes = dict(own), []
    for name in found.keys() - was.keys() if not is_played else ():
        notes.append(f"warning: the history's files gave no {name.replace('/', ' ')}.")
    lacked, fits = list[ColumnName](), table.width == earlier.width and not table.has_own_header
    for name, columns in was.items():
        kind, _, piece = name.partition("/")
        at = [table.find(one) for one in columns if (fits or not is_position(one)) and table.matches(one)]
        if len(at) < len(columns) or len(at) not in _counts(kind, items):
            at = table.matches(piece)[:1] if 1 in _counts(kind, items) else headings.pair_called(table, piece)
            at = at if piece and not piece.isdecimal() else []
        if name not in found and (is_played or kind != "after"):
            found |= {name: at} if at else {}
            lacked += [] if at else columns
    is_laid_anew = [
        at for side in earlier.columns.items if table.has(side) for at in table.team(side)[:1]
    ] != items
    if len(found) > MOST_COLUMNS:
        raise TooLarge(f"a model takes at most {MOST_COLUMNS} columns of side information")
    for name, at in found.items():
        found[name] = at[:: headings.turn_of(table, at, items, is_laid_anew and name not in own) or 1]
        if not name.startswith("after/"):
            _refuse_results(table, name, at, located, is_played)
    remembered = was | {name: tuple(map(table.label, at)) for name, at in found.items()}
    if lacked:
        notes.append(
            f"{table.name} lacks {listed(lacked)}, which earlier rows had, so its rows have gaps there."
        )
    return found, remembered, tuple(notes)


def _asked(table: Table, asked: Columns, was: Pieces, items: list[int], is_played: bool) -> Located:
    """Columns follow the items as these were named, or else as they stand in the table."""
    found = {}
    is_turned = is_played and items[0] != (table.team(asked.items[0])[0] if asked.items else min(items))
    for name, columns in asked.pieces.items():
        kind, _, piece = name.partition("/")
        known = [old for old in was if heading_key(old) == heading_key(name)]
        earlier, is_lacking = was[known[0]] if known else (), not all(map(table.matches, columns))
        if set(columns) == set(earlier) and (is_lacking or (columns == earlier and not asked.items)):
            continue  # it is read as it is remembered
        at = list(map(table.find, columns))
        if len(at) not in _counts(kind, items) or len(set(at)) < len(at):
            takes = "the first side's column, " + "perhaps a draw's, " * (kind == "odds") + "and the second's"
            takes = takes if len(items) > 1 and kind != "context" else "one column"
            raise InputError(f"{table.name}: here each piece of {kind} takes {takes}; got {listed(columns)}")
        if is_turned and kind == "odds" and len(at) == 1:
            raise InputError(
                f"{table.name}: one column of odds is the first's probability, and the first is "
                f"{table.title(items[0])}; if that is meant, name it first with --items"
            )
        if piece == shared_name(columns) and str(columns[0]).isdecimal():
            name = f"{kind}/{shared_name(list(map(table.label, at)))}"
        found[known[0] if known else name] = at[:: -1 if is_turned else 1]
    return found


def _counts(kind: str, items: Sequence[int]) -> Sequence[int]:
    """How many columns a piece may have."""
    return (1,) if kind == "context" or len(items) == 1 else (1, 2, 3) if kind == "odds" else (2,)


def _refuse_results(table: Table, name: str, columns: list[int], located: Located, is_played: bool) -> None:
    kind, results = name.partition("/")[0], {at for key in _RESULTS for at in located.get(key, ())}
    for at in columns:
        is_one_sided = kind == "context" and headings.words_of(table, at) & {"winner", "loser"}
        if at in results or (is_one_sided and is_played):
            raise InputError(
                f"{table.name}: {table.title(at)} gives the result away, so it cannot be {kind}, which is "
                "known beforehand; what is known only afterwards goes in --after"
            )


def read_pieces(cells: Mapping[str, Cells], kept: Mask) -> tuple[dict[str, Floats], Words, tuple[str, ...]]:
    """Each piece's values in the ``kept`` rows, with a column for each of its own; their texts; and notes."""
    pieces, words, notes = {}, dict[float, str](), []
    for name in filter(is_information, cells):
        own = cells[name] if kept.all() else cells[name].take(kept)
        if name == "odds":
            pieces[name] = fields.read_scores(own)
        elif (values := _encoded(own, words)) is not None:
            pieces[name] = values[own.codes]
        else:
            title = own.table.title(own.columns[0])
            notes.append(f"Nearly every text in {title} is different, as ids are, so it is left out.")
    return pieces, words, tuple(notes)


def _encoded(cells: Cells, words: Words) -> Floats | None:
    """As ``values.encoded`` of each value, with numbers as the column writes them. None for very many ids."""
    values = figures.numbers(cells)
    others = np.flatnonzero(~(np.abs(values) <= LARGEST))
    if len(others) > max(MOST_IDS, 0.9 * cells.codes.size):
        return None
    texts = cleaned(as_text(cells.values.gather(others)))
    is_gap = (texts.is_in(GAPS) | texts.str.to_lowercase().is_in(GAPS)).to_numpy()
    spelled = texts.filter(~is_gap).to_list()
    values[others] = np.nan
    values[others[~is_gap]] = codes = text_codes(spelled)
    words.update(zip(codes[::-1].tolist(), spelled[::-1], strict=True))
    return values


def informed(rows: Contests, cells: Mapping[str, Cells], kept: Mask) -> tuple[Contests, tuple[str, ...]]:
    """Matches with the side information of the ``kept`` rows of their table; and notes."""
    pieces, words, notes = read_pieces(cells, kept)
    if (odds := pieces.get("odds")) is not None:
        if odds.shape[1] == 1:
            own = cells["odds"].take(kept)
            own.refuse((odds < 0) | (odds > 1), "is no probability, as a lone column of odds must be")
            odds = np.hstack([odds, 1 - odds])
        pieces |= {"odds": odds[:, [0, -1]]} | ({"draw_odds": odds[:, 1]} if odds.shape[1] == 3 else {})
    return with_pieces(rows, pieces, words, cells["items"].table.origin), notes


def with_pieces(rows: Contests, pieces: Mapping[str, Floats], words: Words, origin: Origin) -> Contests:
    rows = attrs.evolve(rows.replace(**pieces), words=words)
    if "odds" not in rows:
        return rows
    try:
        odds, draws = checked_odds(rows["odds"], rows["draw_odds"], rows["sides"])
    except BadOdds as error:
        within = "in this row's event, " if "sides" in rows else ""
        raise InputError(f"{origin.where(rows['line'][error.row])}: {within}{error}") from None
    return rows.replace(odds=odds, draw_odds=draws if "draw_odds" in rows else None)


def refuse_one_sided(rows: Contests, origin: Origin) -> None:
    """Where games are listed from both sides, the winner's row stays, so a context of its own would tell."""
    names = [name for name in rows.information if name.startswith("context/")]
    if names:
        plain = rows.replace(neutral=None)
        own, images = order.contents(plain), order.contents(plain.swapped(np.ones(len(rows), bool)))
        for name in names:
            told = order.particulars(rows, [name])
            if (differs := order.mirrored(rows) & (partners(own + told, images + told) < 0)).any():
                where = origin.where(rows["line"][differs.argmax()])
                raise InputError(
                    f"{where}: the context {quoted(name[8:])} differs "
                    "in the row that lists this game from the other side; "
                    "what is about a side goes in --before"
                )


def giveaways(rows: Contests) -> Iterator[str]:
    """A warning for each piece, said to be known beforehand, that tells every result. A heuristic."""
    if rows.information:
        rows = rows.take(np.arange(min(len(rows), _SAMPLE)))
    for name in rows.information:
        (kind, _, piece), values, tells = name.partition("/"), rows[name], False
        if kind == "before":
            leads = np.sign(np.diff(values) * np.sign(np.diff(rows["place"])))[
                np.diff(rows.owners("side")) == 0
            ]
            leads = leads[np.abs(leads) > 0]
            tells = len(leads) >= _TELLING and abs(leads.mean()) > 0.98
        elif kind == "context" and "sides" not in rows:
            values, outcomes = values[values == values], rows.outcomes[values == values]
            count, most = len(np.unique(values)), int(np.bincount(outcomes + 1, minlength=3).max())
            tells = len(set(zip(values, outcomes, strict=True))) == count <= len(values) / 10
            tells = tells and len(values) - most >= _TELLING / 2
        if tells:
            yield (
                f"warning: {kind} {quoted(piece)} tells nearly every result. If it is not known beforehand, "
                "the forecasts look better than they are; what is known only afterwards goes in --after."
            )
