"""The tables as rows of plain text, which the terminal, HTML, LaTeX and Markdown each lay out."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

import attrs

from olframe.engine.match import Bracket
from olframe.results.cells import ResultCell, Section, mean_bracket
from olframe.results.growth import Exponent, Growth, fit_all
from olframe.results.metrics import REGRET
from olframe.results.remarks import Remarks, listed
from olframe.results.standings import Standing, Standings, rank

MISSING = "–"
EXPECTED = "E "
_ROUNDING = 1e-9
_MOST_IN_A_SENTENCE = 4

type Formatter = Callable[[float | Bracket | tuple[float, float] | None], str]


@attrs.frozen
class Row:
    """``name`` is the user's text and ``figures`` are ours. A ``remark`` follows them or replaces them.

    ``best`` holds the places of the figures that are the best of their columns.
    """

    name: str
    figures: Sequence[str] = ()
    remark: str = ""
    leads: bool = False
    cell: ResultCell | None = None
    best: Collection[int] = ()

    @property
    def failed(self) -> bool:
        return self.remark.endswith("failed")


@attrs.frozen
class Block:
    """Rows under a heading, such as a Nature and its size."""

    heading: str
    aside: str
    rows: Sequence[Row]


@attrs.frozen
class ResultTable:
    """A column whose title is empty continues the one before it, as a spread does its mean.

    ``footnotes`` are the notes without which the figures would mislead, so that a paper prints them too.
    ``corner`` heads the column of names.
    """

    title: str
    columns: Sequence[str]
    blocks: Sequence[Block]
    notes: Sequence[str] = ()
    footnotes: Sequence[str] = ()
    corner: str = ""

    @property
    def rows(self) -> list[Row]:
        return [row for block in self.blocks for row in block.rows]

    @property
    def titles(self) -> list[str]:
        return [title for title in self.columns if title] or [""]

    def merged(self, figures: Sequence[str], remark: str) -> list[str]:
        """A row's figure for each titled column, with its spread or interval, and then any remark."""
        merged: list[str] = []
        for title, text in zip(self.columns, figures or [""] * len(self.columns), strict=True):
            merged.append(text if title else f"{merged.pop()} {text}".strip())
        if not figures:
            return [remark, *merged[1:]]
        return [*merged[:-1], f"{merged[-1]} ({remark})"] if remark else merged


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def duration(seconds: float | None) -> str:
    """Three digits and a unit.

    >>> duration(0.0000421), duration(0.9999)
    ('42.1 µs', '1.00 s')
    """
    if seconds is None:
        return MISSING
    unit, scale = next(
        pair for pair in (("µs", 1e6), ("ms", 1e3), ("s", 1)) if seconds * pair[1] < 999.5 or pair[1] == 1
    )
    value = seconds * scale
    return f"{value:.{2 if value < 9.995 else 1 if value < 99.95 else 0}f} {unit}"


def formatter(values: Iterable[float]) -> Formatter:
    """Formats numbers with the decimals that suit all of ``values``, so that they line up."""
    sizes = [abs(value) for value in values] or [0]
    decimals = 2 if max(sizes) < 10 else 1 if min(sizes) < 1000 else 0
    if _ROUNDING < max(sizes) < 1:
        decimals -= math.floor(math.log10(max(sizes)))

    def number(value: float | Bracket | tuple[float, float] | None) -> str:
        if isinstance(value, Bracket):
            return number(value.lower) if value.exact else f"[{number(value.lower)}, {number(value.upper)}]"
        if isinstance(value, tuple):
            return f"{number(value[0])} to {number(value[1])}"
        return MISSING if value is None else format(value, f"z,.{decimals}f")

    return number


_TITLES = {
    "matches": "matches",
    "mistakes": "mistakes",
    "mistakes spread": "",
    "mistake_bound": "mistake bound",
    "value": "regret",
    "value spread": "",
    "bound": "bound",
    "switching_regret": "switching regret",
    "error_rate": "error rate",
    "log_loss": "log loss",
    "time": "time per round",
}


def _columns(figures: dict[ResultCell, dict[str, str]], log_loss: bool) -> set[str]:
    """The figures that some learner has, and those whose absence is worth showing."""
    used = {key for row in figures.values() for key, text in row.items() if text not in ("", MISSING)}
    if not any(varies(cell.deviation) for cell in figures):
        used.discard("value spread")
    if not any(varies(cell.spread("mistakes")) for cell in figures):
        used.discard("mistakes spread")
    if any(cell.metric.name != REGRET.name for cell in figures):
        return {"value"} | (used & {"value spread", "bound"})
    if "mistakes" in used or not (log_loss or all(row["log_loss"] != MISSING for row in figures.values())):
        used.discard("log_loss")
    return used - {"matches"} | {"mistake_bound" if "mistakes" in used else "bound", "error_rate", "time"}


def varies(deviation: float | None) -> bool:
    return (deviation or 0) > _ROUNDING


def spread(deviation: float | None, number: Formatter) -> str:
    return "" if deviation is None else f"± {number(deviation)}"


def _figures(cell: ResultCell, number: Formatter) -> dict[str, str]:
    error_rate, log_loss = cell.average("error_rate"), cell.average("log_loss")
    switching = cell.by_stream(lambda match: match.switching_regret).values()
    return {
        "matches": f"{len(cell.finished):,}",
        "value": number(cell.value if cell.values else None),
        "value spread": spread(cell.deviation, number),
        "bound": EXPECTED * cell.bound_in_expectation + number(cell.bound),
        "switching_regret": number(mean_bracket(switching) if switching else None),
        **{field: number(cell.average(field)) for field in ("mistakes", "mistake_bound")},
        "mistakes spread": spread(cell.spread("mistakes"), number),
        "error_rate": MISSING if error_rate is None else f"{error_rate:.1%}",
        "log_loss": MISSING if log_loss is None else f"{log_loss:.3f}",
        "time": duration(cell.seconds_per_round),
    }


def _aside(cells: Sequence[ResultCell]) -> str:
    """The sizes that the Nature's spec does not already give."""
    match = next((match for cell in cells for match in cell.matches if match.n and match.rounds), None)
    if match is None:
        return ""
    settings = match.nature.partition(":")[2].split(",")
    sizes = {f"n={match.n}": f"n = {match.n:,}", f"rounds={match.rounds}": f"{match.rounds:,} rounds"}
    return ", ".join(text for setting, text in sizes.items() if setting not in settings)


def regret_table(
    section: Section, remarks: Remarks, log_loss: bool = False, count: bool = False
) -> ResultTable:
    """Learners against Natures. A learner that can play none of them is named in a note.

    Log loss has a column if every learner has one or, with ``log_loss``, if any has. The number of matches
    has one with ``count`` or if the rows differ in it, and otherwise a note.
    """
    figures: dict[ResultCell, dict[str, str]] = {}
    for cells in section.natures.values():
        played = [cell for cell in cells if cell.finished]
        sizes = [cell.value.upper for cell in played if cell.values]
        if section.metric.name == REGRET.name:
            sizes += [mistakes for cell in played if (mistakes := cell.average("mistakes")) is not None]
        number = formatter(sizes)
        figures.update({cell: _figures(cell, number) for cell in played})
    shown, notes = _columns(figures, log_loss), remarks.on(section)
    counts = {len(cell.finished) for cell in figures}
    if count or len(counts) > 1:
        shown.add("matches")
    elif counts and (counts != {1} or section.aside):
        notes.insert(0, f"Each row has {plural(min(counts), 'match', 'matches')}.")
    keys = [key for key in _TITLES if key in shown]
    present = {cell.learner for cell in section.cells if cell.finished or cell.failures}
    blocks = []
    for nature, cells in section.natures.items():
        standings = rank(section.game, cells) if len(cells) > 1 else None
        leaders, rows = standings.leaders if standings else set(), []
        for cell in cells:
            remark = f"{cell.failures} of {len(cell.matches)} failed" if cell.failures else ""
            if cell.finished:
                own = [figures[cell][key] for key in keys]
                rows.append(Row(cell.learner, own, remark, cell.learner in leaders, cell))
            elif cell.learner in present:
                rows.append(Row(cell.learner, (), "failed" if cell.failures else "n/a"))
        blocks.append(Block(nature, _aside(cells), rows))
    titles = _TITLES | {"value": section.metric.title}
    return ResultTable(section.game, [titles[key] for key in keys], blocks, notes)


def scope(standings: Standings) -> str:
    return f"{plural(len(standings.natures), 'Nature')} × {plural(standings.repeats, 'repeat')}"


def _place(row: Standing) -> list[str]:
    return [f"{row.rank}–{row.worst_rank}", "tie"] if row.tied_with else [str(row.rank), ""]


def standings_table(standings: Standings) -> ResultTable:
    number = formatter(row.value.upper for row in standings.rows)
    repeated, level = standings.repeats > 1, f"{100 * standings.confidence:g}% interval"
    rows, leaders = [], standings.leaders
    for row in standings.rows:
        first = row is standings.rows[0]
        gap = ["", ""] if first else [number(row.gap), number(row.gap_interval)]
        figures = [*_place(row), number(row.value), *([number(row.interval), *gap] if repeated else gap[:1])]
        rows.append(Row(row.learner, figures, leads=row.learner in leaders))
    notes = [] if repeated else ["One repeat gives no interval, so this order may be chance."]
    if standings.unused:
        left = plural(standings.unused, "finished match", "finished matches")
        natures = f", with all against {listed(standings.omitted, 2)}" if standings.omitted else ""
        notes.append(f"Left out, since some learner lacks them: {left}{natures}.")
    if standings.unranked:
        notes.append(f"Too few finished matches to be ranked: {listed(standings.unranked, 12)}.")
    columns = ["rank", "", standings.metric, *([level, "behind", level] if repeated else ["behind"])]
    return ResultTable(
        f"{standings.game}: standings over {scope(standings)}",
        columns,
        [Block("", "", rows)],
        footnotes=notes,
    )


def _exponent(exponent: Exponent | None) -> list[str]:
    if exponent is None:
        return ["", ""]
    interval = "({:z.2f} to {:z.2f})".format(*exponent.interval) if exponent.interval else ""
    return [f"{exponent.value:z.2f}", interval]


def _sizes(exponent: Exponent) -> str:
    return " and ".join([exponent.variable, *exponent.confounded])


def _saturation(fit: Growth) -> str:
    if not fit.saturated:
        return ""
    rest = ", ".join(f"{_sizes(each)} {each.value:z.2f}" for each in fit.unsaturated)
    return f"saturated at {len(fit.saturated)} of {len(fit.cells)} sizes" + f"; the rest give {rest}" * bool(
        rest
    )


def growth_table(game: str, fits: Sequence[Growth]) -> ResultTable:
    sizes = dict.fromkeys(_sizes(each) for fit in fits for each in fit.exponents)
    families: dict[str, list[Row]] = defaultdict(list)
    for fit in fits:
        found = {_sizes(each): each for each in fit.exponents}
        figures = [text for size in sizes for text in _exponent(found.get(size))] if found else []
        families[fit.family].append(
            Row(fit.learner, figures, "; ".join(filter(None, [fit.note, _saturation(fit)])))
        )
    confounded = {_sizes(each): each.variable for fit in fits for each in fit.exponents if each.confounded}
    notes = [
        f"{together} are confounded: the grid grows them together, so one exponent, of {first}, covers both."
        for together, first in confounded.items()
    ]
    if any(fit.saturated for fit in fits):
        notes.append(
            "Saturated: regret is near its ceiling, so it follows the rounds and says little of the rate."
        )
    columns = [title for size in sizes for title in (f"exponent of {size}", "")]
    blocks = [Block(family, "", rows) for family, rows in families.items()]
    return ResultTable(f"{game}: growth of {fits[0].cells[0].metric.title}", columns, blocks, footnotes=notes)


def _standings_sentence(standings: Standings) -> str:
    number = formatter(row.value.upper for row in standings.rows)
    places = [" ".join(filter(None, [*_place(row), row.learner])) for row in standings.rows]
    for at, row in enumerate(standings.rows[1:], 1):
        low, high = map(number, row.gap_interval or ())
        places[at] += f", {number(row.gap)} behind" + (f" ({low} to {high})" if low != high else "")
    return f"Standings: {'; '.join(places)}."


def overview(section: Section, remarks: Remarks, log_loss: bool = False) -> list[ResultTable]:
    """The regrets; the standings, where there are repeats; and the growth, where a grid varies a size.

    A few learners on one Nature are ranked in a note, since a table would repeat their regrets.
    """
    tables, standings = [regret_table(section, remarks, log_loss)], rank(section.game, section.cells)
    if standings and len(standings.rows) > 1 and standings.repeats > 1:
        whole = len(section.natures) == 1 and not (standings.unused or standings.unranked)
        if whole and len(standings.rows) <= _MOST_IN_A_SENTENCE:
            tables[0] = attrs.evolve(tables[0], notes=[_standings_sentence(standings), *tables[0].notes])
        else:
            tables.append(standings_table(standings))
    fits = fit_all(section)
    return [*tables, growth_table(section.game, fits)] if fits else tables


def legend(tables: Sequence[ResultTable], bold: bool = True) -> list[str]:
    """What the signs in these tables mean."""
    rows = [row for table in tables for row in table.rows]
    figures = {text for row in rows for text in row.figures}
    starts = {text[:1] for text in figures}
    columns = {column for table in tables for column in table.columns}
    sentences = " ".join(note for table in tables for note in table.notes if note.startswith("Standings: "))
    cells = [row.cell for row in rows if row.cell]
    meanings = {
        "Regrets are exact.": cells and "regret" in columns and all(cell.value.exact for cell in cells),
        "± is the standard deviation over the repeats.": "±" in starts,
        "[a, b] is a certified bracket.": "[" in starts,
        "The bound is the regret that the learner guarantees.": {"bound", "regret"} <= columns,
        "E marks a bound in expectation, against a Nature that does not adapt; one match may exceed it.": any(
            text.startswith(EXPECTED) for text in figures
        ),
        '"Behind" is paired over shared streams, for all pairs at once.': "behind" in columns or sentences,
        "A tie gives the ranks that the repeats leave open.": "tie" in figures or " tie " in sentences,
        "Bold marks the leader and its ties.": bold and any(row.leads for row in rows),
        "Bold marks the best mean of each column.": bold and any(row.best for row in rows),
        "(a to b) is a 95% interval.": "(" in starts or "behind (" in sentences,
    }
    return [meaning for meaning, used in meanings.items() if used]
