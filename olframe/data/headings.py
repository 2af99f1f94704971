"""What conventional headings say: which columns hold the two sides, their scores or the result."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from olframe.data.table import Table
from olframe.data.words import DRAW, RESULTS, heading_words

WINNER = {"winner", "winning", "victor", "chosen", "choice", "preferred"}
LOSER = {"loser", "losing", "rejected"}
WINS, LOSES = {"win", "wins", "won", *WINNER}, {"loss", "lose", "loses", "lost", *LOSER}
_CONTESTS = [
    (WINNER | {"w"}, LOSER | {"l"}),
    ({"home", "host", "h"}, {"away", "visitor", "visiting", "guest", "road", "a", "v"}),
    ({"white"}, {"black"}),
    ({"team", "player", "for"}, {"opponent", "opp", "against"}),
]
_NETWORKS = [({"source", "src", "from", "rater"}, {"target", "dst", "to", "ratee"})]
_OTHERS = [
    ({first}, {second}) for first, second in ("ab", "xy", "12", "01", ("left", "right"), ("first", "second"))
]
SIDES = [*_CONTESTS, *_NETWORKS, *_OTHERS]
"""The words that mark a column as the first side's or the second's."""

_PLAYERS = {"team", "player", "model", "club", "fighter", "p"}
_NAMES = _PLAYERS | {"name", "id", "side", "item", "user", "node", "vertex"}
_POINTS = {"score", "goals", "goal", "points", "pts", "runs", "g", "win", "wins", "won", "winner"}
_SIGNS = {"sign", "trust", "rating", "weight"}
_RESULTS, _SCORE = {"result", "outcome", "res", "ftr"}, {"score", "ft"}
_ABBREVIATED = {"fthg": "home goals", "ftag": "away goals", "hg": "home goals", "ag": "away goals"}
_ABBREVIATED |= dict.fromkeys(("wl", "w/l", "w-l", "w_l", "win/loss", "win_loss", "w/l/d", "w/d/l"), "result")
_ABBREVIATED |= {
    "winner/tie": "winner",
    "loser/tie": "loser",
    "home/neutral": "home",
    "visitor/neutral": "away",
}
_TWIN = re.compile(r"(?i)(score|goals|points|pts)(\.1)?")
ROLES = {"winner", "loser", "outcome", "result", "label", "class"}
_HEADING_WORDS = ROLES.union(_NAMES, *(one | other for one, other in SIDES), {"one", "two", "date", "time"})
_HEADING_WORDS |= {"race", "event", "driver", "place", "position"}
_EVENTS = {"race", "event", "heat", "contest", "competition", "game", "match"}
_ENTRANTS = {
    "driver",
    "rider",
    "runner",
    "athlete",
    "horse",
    "player",
    "competitor",
    "entrant",
    "participant",
}
_OF_ENTRANTS = {
    "event": [_EVENTS],
    "items": [_ENTRANTS, {"name"}, {"team", "model"}],
    "place": [{"place", "placing", "placement", "position", "pos", "finish"}, {"rank"}],
}
"""The words that head a table with a row for each entrant, the likeliest first."""


class Sides(NamedTuple):
    """Two columns whose headings differ only in their ``marks``, and the ``rest`` of their words."""

    columns: list[int]
    marks: tuple[set[str], set[str]]
    rest: set[str]


def _words(heading: str) -> set[str]:
    return set(heading_words(_ABBREVIATED.get(heading.lower(), heading)))


def words_of(table: Table, column: int) -> set[str]:
    return _words(table.heading(column))


def is_heading(cell: str) -> bool:
    words = _words(cell[:100])
    return any(map(str.isalpha, words)) and all(word in _HEADING_WORDS or len(word) == 1 for word in words)


def _pairs(table: Table) -> Iterator[Sides]:
    words = [frozenset(words_of(table, at)) for at in range(table.width)]
    for marks in SIDES:
        seconds: dict[frozenset[str], list[int]] = {}
        for at, own in enumerate(words):
            seconds.setdefault(own - marks[1] - marks[0], []).extend([at] if own & marks[1] else [])
        for at, own in enumerate(words):
            for other in seconds[own - marks[1] - marks[0]] if own & marks[0] and not own & marks[1] else ():
                yield Sides([at, other], marks, set(own - marks[0]))


def side_pairs(table: Table) -> list[Sides]:
    """The likeliest columns of the two sides. Names come before ids, and who played before who won."""

    def rank(sides: Sides) -> tuple[bool, bool]:
        is_number = (cell.lstrip("-").replace(".", "", 1).isdigit() for cell in table.head(sides.columns[0]))
        return "id" in sides.rest or any(is_number), are_by_result(table, sides.columns)

    def could_be_figures(sides: Sides) -> bool:
        """Numbers under x and y, or 1 and 2, are more often places or odds, unless they lead the row."""
        return rank(sides)[0] and len(table.heading(sides.columns[0])) == 1 and max(sides.columns) > 1

    found = [sides for sides in _pairs(table) if sides.rest <= _NAMES and not could_be_figures(sides)]
    best = min(map(rank, found), default=None)
    return [sides for sides in found if rank(sides) == best]


def entrant_columns(table: Table, meaning: str) -> list[int]:
    """The likeliest columns of the event, the items or the place, where each entrant has a row."""
    fillers = {"finishing", "final"} if meaning == "place" else {"name", "id"}
    fillers |= {"no", "number"} if meaning == "event" else set()
    words = [words_of(table, at) for at in range(table.width)]
    for telling in _OF_ENTRANTS[meaning]:
        if found := [at for at, own in enumerate(words) if own & telling and own <= telling | fillers]:
            return [at for at in found if meaning == "event" or "id" not in words[at]] or found
    return []


def turn_of(table: Table, columns: Sequence[int], items: Sequence[int], numbered: bool = False) -> int:
    """1 if the first and last ``columns`` are marked as the ``items`` are, -1 if the other way, or else 0.

    If ``numbered``, items with no numbers of their own are 1 and 2 as they stand in the table.
    """

    def turn(one: int, other: int, marks: tuple[set[str], set[str]]) -> int:
        first, second = words_of(table, one), words_of(table, other)
        if not first & second and table.heading(one)[1:] == table.heading(other)[1:]:  # as WRank and LRank
            first, second = ({table.heading(at)[:1].lower()} for at in (one, other))
        left, right = first - second, second - first
        return bool(left & marks[0] and right & marks[1]) - bool(left & marks[1] and right & marks[0])

    turns = [turn(columns[0], columns[-1], marks) * turn(items[0], items[-1], marks) for marks in SIDES]
    by_number = numbered * turn(columns[0], columns[-1], ({"1"}, {"2"})) * (1 if items[0] < items[-1] else -1)
    return next(filter(None, turns), by_number)


def pair_called(table: Table, name: str) -> list[int]:
    """The two sides' columns of this name, such as rank1 and rank2, if there is just one such pair."""
    found = [sides.columns for sides in _pairs(table) if sides.rest == _words(name)]
    return found[0] if len(found) == 1 else []


def are_by_result(table: Table, items: list[int]) -> bool:
    """Whether these columns are headed as the winner and then the loser."""
    first, second = (words_of(table, at) for at in items)
    return bool(first & _CONTESTS[0][0] and second & _CONTESTS[0][1])


def score_pairs(table: Table, items: list[int]) -> list[list[int]]:
    """The columns of scores that are marked as the two ``items`` are, in their order."""
    found, marked = [], {at: words_of(table, at) for at in sorted(items)}
    left, right = marked.values()
    if any(left & one and right & other for one, other in SIDES):  # score1 is then that of home, or of first
        left.add("1")
        right.add("2")
    for columns, marks, rest in _pairs(table):
        cells = table.head(columns[0]) if rest & WINS else ()
        if any(re.search(r"\d[.,]\d*[1-9]", cell) for cell in cells):  # odds or chances of a win
            continue
        if rest & _POINTS and rest <= _POINTS | _PLAYERS | {"ft", "final", "full", "time"}:
            for turn in (1, -1):
                first, second = (marked[at] for at in items[::turn])
                if first & marks[0] and second & marks[1] and not set(columns) & set(items):
                    found.append(columns[::turn])
    # Of two columns with one heading, or Pts and Pts.1 as pandas has them, each goes with a side in turn.
    twins = [at for at in range(table.width) if _TWIN.fullmatch(table.heading(at))]
    if not found and len(twins) == 2 and table.heading(twins[1]).startswith(table.heading(twins[0])):
        found.append(twins if items[0] < items[1] else twins[::-1])
    return found


def has_ties(table: Table, items: Sequence[int]) -> bool:
    """Whether the sides are headed as Winner/tie is, so that level scores are a draw."""
    return "tie" in heading_words(table.heading(items[0]))


def outcome_columns(table: Table, items: list[int]) -> list[int]:
    """The likeliest columns of outcomes: of who won, or else of the result, who lost, or a sign."""
    of_one_side = [at for sides in _pairs(table) if sides.rest - _NAMES for at in sides.columns]
    words = {at: words_of(table, at) for at in range(table.width) if at not in items + of_one_side}
    fillers = _NAMES.union(
        {"is", "match", "game", "final", "full", "time"}, *(words_of(table, at) for at in items)
    )
    full_time = {"ft"} if "home" in words_of(table, min(items)) else set()  # it tells more than a result
    for telling in (WINS, full_time, _RESULTS, _SCORE, LOSES, _SIGNS):
        found = [at for at, own in words.items() if own & telling and own <= telling | fillers]
        if "ft" in telling:  # a lone number is one side's score
            found = [at for at in found if any(re.search(r"\d ?[-–—:] ?\d", cell) for cell in table.head(at))]
        if found:
            return [at for at in found if "id" not in words[at]] or found
    return []


def game_of(table: Table, found: Mapping[str, list[int]]) -> str | None:
    """The game that the columns ``found`` speak of, if any."""
    sides, result = (set().union(*(words_of(table, at) for at in found[key])) for key in ("items", "outcome"))
    is_network = any(sides & one and sides & other for one, other in _NETWORKS)
    is_contest = any(sides & one and sides & other for one, other in _CONTESTS) or bool(sides & _PLAYERS)
    if result & _RESULTS:  # friends and foes have no dates of play, grounds or draws
        cells = {cell.lower().removesuffix(".0") for cell in table.head(*found["outcome"])}
        has_draws = {"0", "-1"} <= cells or "0.5" in cells or any(map(DRAW.fullmatch, cells))
        is_contest = any((is_contest, found["time"], found["neutral"], has_draws, cells & set(RESULTS)))
    if result & (WINS | LOSES) or (is_contest and not is_network and not result & _SIGNS):
        return "gambling"
    return "max-cut" if result & {"sign", "trust"} or (is_network and result & _SIGNS) else None


class OutcomeHeading(NamedTuple):
    """What the heading of a column of outcomes says.

    ``side`` is -1 if it speaks of the second side, as away_win does, and ``turn`` is -1 if it speaks of
    losing. Under ``picks_one``, as under winner, a cell picks a side and does not say how one side did.
    """

    side: int
    turn: int
    picks_one: bool


def outcome_heading(table: Table, column: int, items: Sequence[int]) -> OutcomeHeading:
    said, first, second = (words_of(table, at) for at in (column, *items))
    firsts, seconds = first - second, second - first
    for marks in SIDES if said & (WINS | LOSES) else ():  # away_win is clear even beside team1 and team2
        one, other = marks[::-1] if first & marks[1] and second & marks[0] else marks
        firsts |= one - WINS - LOSES - second
        seconds |= other - WINS - LOSES - first
    return OutcomeHeading(
        side=-1 if said & seconds and not said & firsts and len(said) > 1 else 1,
        turn=-1 if said & LOSES and not said & WINS else 1,
        picks_one=bool(said & (WINNER | LOSER)) and not said & (firsts | seconds | {"is"}),
    )
