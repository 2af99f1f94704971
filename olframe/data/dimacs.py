"""A formula in DIMACS CNF, as a local game with one round for each clause."""

import re
from typing import Any

import numpy as np
import polars as pl

from olframe.base.aliases import Ints
from olframe.base.memory import require_memory
from olframe.data.recording import Recording
from olframe.data.unpacking import Content, load
from olframe.data.words import counted, quoted
from olframe.errors import InputError, TooLarge
from olframe.games.game import MAX_OUTCOMES, Game

_LONGEST = MAX_OUTCOMES.bit_length() - 1
_MOST_VARIABLES, _BYTES_A_VARIABLE, _BYTES_A_CHARACTER = 50_000_000, 100, 25


def read_dimacs(source: Any) -> Recording:
    """Label 1 is true. A clause pays +1 where it is satisfied and -1 where it is not.

    ``r`` is the most variables in one clause. A shorter clause is padded with variables that it ignores.
    """
    content, *others = load(source)
    if others or not isinstance(content, Content):
        raise InputError(f"the game sat reads one DIMACS CNF file, not {type(source).__name__}")
    variables, stream, lines = _parse(content.name, content.text)
    clause, literals, tautology = _distinct(stream)
    count = len(tautology)
    lengths = np.bincount(clause, minlength=count)
    r = max(2, int(lengths.max()))
    if r > _LONGEST:
        raise TooLarge(
            f"{content.name}, line {lines[stream == 0][lengths.argmax()]}: a clause of {r} variables would "
            f"have 2^{r} outcomes; the limit is {_LONGEST} variables"
        )
    require_memory(2 * count * 2**r, f"{count:,} clauses of up to {r} variables")

    place = np.arange(len(clause)) - (np.cumsum(lengths) - lengths)[clause]
    signed = np.zeros((count, r), np.int32)
    signed[clause, place] = literals
    # Outcome number o gives place i the bit of value 2^(r-1-i). Just one pattern falsifies a clause.
    bits = 1 << np.arange(r - 1, -1, -1)
    matters, falsifying = (((signed != 0) @ bits).astype(np.uint16), ((signed < 0) @ bits).astype(np.uint16))
    falsified = (np.arange(2**r, dtype=np.uint16) & matters[:, None]) == falsifying[:, None]
    falsified[tautology] = False
    payoffs = np.where(falsified, np.int8(-1), np.int8(1)).reshape(count, *(2,) * r)

    notes = [
        f"{sentence}: {counted(int(which.sum()), 'clause')}."
        for which, sentence in (
            (lengths < r, f"Padded to {r} variables with others that do not change the payoff"),
            (tautology, "Always satisfied, by a variable and its negation"),
            (lengths == 0, "Empty, and so never satisfied"),
        )
        if which.any()
    ]
    game = Game.local(max(variables, r), 2, r, count)
    return Recording(game, _padded(np.abs(signed) - 1), payoffs, notes=tuple(notes))


def _parse(name: str, text: str) -> tuple[int, Ints, Ints]:
    """The number of variables; the literals, with a 0 after each clause; and the line of each."""
    require_memory(_BYTES_A_CHARACTER * len(text), f"reading {name} as DIMACS CNF")
    text = re.split(r"(?m)^[ \t]*%", text, maxsplit=1)[0]  # SATLIB ends with this, and a 0 that is no clause
    line = pl.col("text")
    lines = pl.DataFrame({"text": pl.Series([text]).str.split("\n")[0].str.strip_chars()}).with_row_index(
        "at", 1
    )
    words = (
        lines.filter(line.str.contains("^[^cCpP]")).with_columns(line.str.extract_all(r"\S+")).explode("text")
    )
    literals = words["text"].cast(pl.Int64, strict=False)
    for at, word in words.filter(literals.is_null()).head(1).rows():
        raise InputError(
            f"{name}, line {at}: {quoted(word)} is not a literal; DIMACS CNF lists whole numbers"
        )
    variables, clauses = _declared(name, lines.filter(line.str.contains("^[pP]")).head(2).rows())
    if not len(literals):
        raise InputError(f"{name} has no clauses")
    for at, word in words.filter(~literals.is_between(-variables, variables)).head(1).rows():
        raise InputError(
            f"{name}, line {at}: the literal {word} is beyond the {variables:,} variables declared"
        )
    unended = (0, int(literals[-1] != 0))
    stream = np.pad(literals.to_numpy(), unended)
    if (found := np.count_nonzero(stream == 0)) != clauses:
        raise InputError(
            f"{name}: the line 'p cnf' declares {counted(clauses, 'clause')}, but the file has "
            f"{found:,}, each ended by a 0; if none is missing, correct that line"
        )
    return variables, stream, np.pad(words["at"].to_numpy(), unended, "edge")


def _declared(name: str, lines: list[tuple[Any, ...]]) -> tuple[int, int]:
    if not lines:
        raise InputError(f"{name} is not DIMACS CNF: it has no line 'p cnf VARIABLES CLAUSES'")
    at, text = lines[-1]
    if not (found := re.fullmatch(r"(?i)p\s+cnf\s+(\d{1,18})\s+(\d{1,18})", text)) or len(lines) > 1:
        raise InputError(
            f"{name}, line {at}: expected one line 'p cnf VARIABLES CLAUSES', not {quoted(text)}"
        )
    if (variables := int(found[1])) > _MOST_VARIABLES:
        raise TooLarge(f"{name} declares {variables:,} variables; the limit is {_MOST_VARIABLES:,}")
    require_memory(_BYTES_A_VARIABLE * variables, f"the {variables:,} variables of {name}")
    return variables, int(found[2])


def _distinct(stream: Ints) -> tuple[Ints, Ints, Ints]:
    """Each clause's number and literals, one for each variable, and whether each clause is a tautology."""
    ends = stream == 0
    clause, literals = np.cumsum(ends)[~ends], stream[~ends]
    key = (clause << 31) | np.abs(literals)
    _, first, same = np.unique(key, return_index=True, return_inverse=True)
    tautology = np.zeros(ends.sum(), bool)
    tautology[clause[literals != literals[first][same]]] = True
    first.sort()
    return clause[first], literals[first], tautology


def _padded(items: Ints) -> Ints:
    """Replace each -1 by the lowest variable that its row lacks."""
    r = items.shape[1]
    for place in range(r):
        rows = np.flatnonzero(items[:, place] < 0)
        is_used = (items[rows, :place, None] == np.arange(r)).any(axis=1)
        items[rows, place] = is_used.argmin(axis=1)
    return items
