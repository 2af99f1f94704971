"""A formula in DIMACS CNF, as a local game with one round for each clause."""

import itertools
import re
from collections.abc import Iterator
from typing import TextIO

import numpy as np

from olframe.data.recording import Recording
from olframe.data.textfile import open_text
from olframe.data.words import counted, quoted
from olframe.errors import InputError, TooLarge
from olframe.games.game import MAX_OUTCOMES, Game
from olframe.memory import require_memory
from olframe.protocols import Ints

_LONGEST = MAX_OUTCOMES.bit_length() - 1
_MOST_VARIABLES = 2**31 - 1
_PROBLEM = re.compile(r"p\s+cnf\s+(\d+)\s+(\d+)\s*", re.IGNORECASE)
_LITERAL = re.compile(r"[-+]?[0-9]{1,18}")


def read_dimacs(source: str) -> Recording:
    """Label 1 is true. A clause pays +1 where it is satisfied and -1 where it is not.

    ``r`` is the most variables in one clause. A shorter clause is padded with variables that it ignores.
    """
    if not isinstance(source, str):
        raise InputError(f"the game sat reads a DIMACS CNF file, not {type(source).__name__}")
    with open_text(source) as file:
        formula = _Formula(source, file)
    clause, literals, tautology = _distinct(formula.literals)
    count = len(tautology)
    lengths = np.bincount(clause, minlength=count)
    r = max(2, int(lengths.max()))
    if r > _LONGEST:
        raise TooLarge(
            f"{formula.where_clause(int(lengths.argmax()))}: a clause of {r} variables would have 2^{r} "
            f"outcomes; the limit is {_LONGEST} variables"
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
    game = Game.local(max(formula.variables, r), 2, r, count)
    return Recording(game, _padded(np.abs(signed) - 1), payoffs, notes=tuple(notes))


class _Formula:
    """The file's ``literals``, with a 0 after each clause, checked against its line ``p cnf``."""

    def __init__(self, name: str, file: TextIO) -> None:
        self._name = name
        self._declared: tuple[int, int] | None = None
        parts, self._lines = [], []
        numbered = self._clause_lines(file)
        while batch := list(itertools.islice(numbered, 1 << 14)):
            lines, texts = zip(*batch, strict=True)
            words = [text.split() for text in texts]
            try:
                parts.append(np.fromiter(map(int, itertools.chain.from_iterable(words)), np.int64))
            except (ValueError, OverflowError):
                line, word = next(
                    (line, word)
                    for line, text in batch
                    for word in text.split()
                    if not _LITERAL.fullmatch(word)
                )
                raise InputError(
                    f"{name}, line {line}: {quoted(word)} is not a literal; DIMACS CNF lists whole numbers"
                ) from None
            self._lines.append(np.repeat(np.array(lines, np.int32), list(map(len, words))))
        if not parts:
            raise InputError(f"{name} has no clauses")
        self.literals = np.concatenate([*parts, np.zeros(int(parts[-1][-1] != 0), np.int64)])
        self._check()

    def _clause_lines(self, file: TextIO) -> Iterator[tuple[int, str]]:
        for line, text in enumerate(map(str.strip, file), 1):
            if text[:1] not in "cCpP%":
                yield line, text
            elif text[:1] == "%":  # SATLIB ends with this, and then a 0 that is no clause
                return
            elif text[:1] in ("p", "P"):
                found = _PROBLEM.fullmatch(text)
                if not found or self._declared:
                    raise InputError(
                        f"{self._name}, line {line}: expected one line 'p cnf VARIABLES CLAUSES', "
                        f"but found {quoted(text)}"
                    )
                self._declared = int(found[1]), int(found[2])

    def _check(self) -> None:
        if self._declared is None:
            raise InputError(f"{self._name} is not DIMACS CNF: it has no line 'p cnf VARIABLES CLAUSES'")
        self.variables, clauses = self._declared
        if self.variables > _MOST_VARIABLES:
            raise TooLarge(f"{self._name} declares {self.variables:,} variables; the limit is 2^31 - 1")
        beyond = np.abs(self.literals) > self.variables
        if beyond.any():
            raise InputError(
                f"{self._where(int(beyond.argmax()))}: the literal {self.literals[beyond.argmax()]} is "
                f"beyond the {self.variables:,} variables that the line 'p cnf' declares"
            )
        if (found := int((self.literals == 0).sum())) != clauses:
            raise InputError(
                f"{self._name}: the line 'p cnf' declares {counted(clauses, 'clause')}, but the file has "
                f"{found:,}, each ended by a 0; if none is missing, correct that line"
            )

    def _where(self, position: int) -> str:
        return f"{self._name}, line {np.concatenate(self._lines)[position]}"

    def where_clause(self, clause: int) -> str:
        return self._where(int(np.flatnonzero(self.literals == 0)[clause - 1]) + 1 if clause else 0)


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
