"""The words that tables use, and how messages quote them."""

import re
import unicodedata
from collections.abc import Sequence

MISSING = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "-", "–", "—"})
"""What stands for no value in a column of numbers, dates or outcomes. Never in a column of names."""

NO_RESULT = MISSING | {
    "*",
    "?",
    "p",
    "pp",
    "p-p",
    "vs",
    "tbd",
    "postponed",
    "abandoned",
    "cancelled",
    "canceled",
}

TRUTH = {"true": 1, "false": -1, "yes": 1, "no": -1, "t": 1, "f": -1, "y": 1, "n": -1}
SIGNS = {"+": 1, "-": -1, "−": -1}
SAMENESS = {
    **dict.fromkeys(("same", "match", "duplicate"), 1),
    **dict.fromkeys(("different", "distinct", "nomatch", "nonmatch", "non-match"), -1),
    "unsure": 0,
}
FLAGS = {**dict.fromkeys((*MISSING, "0", "0.0"), -1), **TRUTH, "1": 1, "1.0": 1, "neutral": 1}
RESULTS = {
    **dict.fromkeys(("win", "won", "w", "1-0", "first"), 1),
    **dict.fromkeys(("loss", "lose", "lost", "l", "0-1", "second"), -1),
    **dict.fromkeys(("d", "t", "1/2-1/2", "½-½", "0.5-0.5"), 0),
}
DRAW = re.compile(r"(draw|drawn|tie|tied)( ?\(.*\))?|both[ _]?bad|1/2|½")

_RUN_TOGETHER = re.compile(r"\b(home|away|winner|loser|[hvwl])(team|name|score|goals?)(?=id\b|\b|_)")
_PLAIN = str.maketrans(
    "‘’“”\u00a0\u2002\u2003\u2007\u2009\u202f\u3000",
    "''\"\"" + " " * 7,
    "\u00ad\u200b\u200e\u200f\u2060\ufeff",
)


def clean_name(name: str) -> str:
    r"""A name as every reader gives it, without the differences that an editor or a web page adds unasked.

    Spaces are plain and single, quotation marks straight, accents composed, and invisible marks gone.

    >>> clean_name(" Co\u0302te\u00a0 d’Ivoire\u200b")
    "Côte d'Ivoire"
    """
    if not name.isascii():
        name = unicodedata.normalize("NFC", name.translate(_PLAIN))
    return (re.sub("  +", " ", name) if "  " in name else name).strip()


def heading_words(heading: str) -> list[str]:
    """The words of a column's name, whatever their case and whatever joins them.

    >>> heading_words(" Home_Team"), heading_words("homeTeam2"), heading_words("WTeamID")
    (['home', 'team'], ['home', 'team', '2'], ['w', 'team', 'id'])
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading)).casefold()
    return re.findall(r"[^\W\d_]+|\d+", _RUN_TOGETHER.sub(r"\1 \2 ", spaced))


def heading_key(heading: str) -> str:
    """What two spellings of one column's name have in common."""
    return "".join(heading_words(heading)) or heading.strip()


def quoted(text: object) -> str:
    """A cell for a message, cut short if it is long."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Sequence[object], most: int = 8) -> str:
    return ", ".join(map(quoted, texts[:most])) + (", ..." if len(texts) > most else "")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "vertex", "vertices")
    ('1 row', '1,200 vertices')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
