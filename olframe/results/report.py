"""Results as HTML: a page that needs no network and runs no script, and a fragment for notebooks."""

import base64
import html
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib import resources

from olframe.base.text import printable
from olframe.engine.match import Match
from olframe.results.cells import Section, sections
from olframe.results.charts import MOST_CHARTS, Chart, curves, dressed, growth, time
from olframe.results.growth import fit_all
from olframe.results.labels import Labels
from olframe.results.palette import GREY, MARKERS, Palette
from olframe.results.remarks import Remarks, failures
from olframe.results.standings import rank
from olframe.results.tables import (
    ResultTable,
    Row,
    growth_table,
    legend,
    overview,
    plural,
    regret_table,
    scope,
    standings_table,
)

_FEWEST_CHARTS = 6
_ROWS_UNSCROLLED = 60
_LONGEST_CAUSE = 2000
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_BANDS = (
    "Lines are means over the repeats. A band is the certified bracket, widened by one standard deviation. "
    "Dashes are the guaranteed bounds, and dots those in expectation; ↑ marks one far above the chart."
)
_STANDINGS = (
    "Learners are ranked by {}, averaged over the Natures. One ranks below another only if their paired "
    "differences show it, at 95% for all pairs at once. A tie gives the ranks still open."
)


def escaped(text: str) -> str:
    return html.escape(printable(text))


def _style() -> str:
    return resources.files(__package__).joinpath("report.css").read_text(encoding="utf-8")


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escaped(text)}</p>" for text in texts if text)


def _row(row: Row, columns: Sequence[str]) -> str:
    figures = zip(columns, row.figures, strict=False)
    cells = [f"<td>{text}</td>" if title else f'<td class="more">{text}</td>' for title, text in figures]
    if row.remark:
        span = 1 + len(columns) - len(cells)
        kind = "remark bad" if row.failed else "remark"
        cells.append(f'<td class="{kind}" colspan="{span}">{escaped(row.remark)}</td>')
    opening = '<tr class="leads">' if row.leads else "<tr>"
    return f"{opening}<td>{escaped(row.name)}</td>{''.join(cells)}</tr>"


def _table(table: ResultTable) -> str:
    header = "".join(f"<th>{escaped(title)}</th>" for title in ("learner", *table.columns))
    lines = []
    for block in table.blocks:
        if block.heading:
            heading = f"{escaped(block.heading)} <small>{block.aside}</small>"
            lines.append(f'<tr><th colspan="{len(table.columns) + 1}">{heading}</th></tr>')
        lines += [_row(row, table.columns) for row in block.rows]
    body = f"<table><thead><tr>{header}</tr></thead><tbody>{''.join(lines)}</tbody></table>"
    kind = "scroll tall" if len(lines) > _ROWS_UNSCROLLED else "scroll"
    return f'<div class="{kind}">{body}</div>{_paragraphs([*table.notes, *table.footnotes])}'


def _key(chart: Chart) -> str:
    named = [series for series in chart.series if series.style is not None]
    entries = [(it.colour, MARKERS[it.marker], it.learner, it.remark) for it in named]
    if crowd := len(chart.series) - len(named):
        entries.append((GREY, "—", f"{crowd:,} more", ""))
    return "".join(
        f'<li><span style="color:{colour}">{marker}</span> {escaped(name)} <small>{remark}</small></li>'
        for colour, marker, name, remark in entries
    )


def _figure(chart: Chart) -> str:
    """Names are HTML beside the picture, so that they can wrap and be copied."""
    from olframe.results.plotting import svg

    source = "data:image/svg+xml;base64," + base64.b64encode(svg(chart)).decode()
    return (
        f"<figure><figcaption>{escaped(chart.title)}</figcaption>"
        f'<img alt="{escaped(chart.y_label)} against {chart.x_label}" src="{source}">'
        f'<ul class="key">{_key(chart)}</ul></figure>'
    )


def _charts(charts: Sequence[Chart], most: int, palette: Palette) -> str:
    shown = f'<div class="charts">{"".join(map(_figure, dressed(charts[:most], palette, Labels())))}</div>'
    rest = f"These are the first {most} of {len(charts):,} charts. Results.select(nature=...) chooses others."
    return shown + _paragraphs([rest] if len(charts) > most else [])


def _failures(matches: Sequence[Match]) -> str:
    parts = []
    for failure in failures(matches):
        cause = failure.cause
        if len(cause) > _LONGEST_CAUSE:
            cause = f"{cause[: _LONGEST_CAUSE // 2]}\n…\n{cause[-_LONGEST_CAUSE // 2 :]}"
        lines = "\n".join(map(escaped, cause.splitlines()))
        command = f'<pre class="command">{escaped(failure.reproduce)}</pre>' if failure.reproduce else ""
        parts.append(f'<h3 class="bad">Failed: {escaped(failure.title)}</h3><pre>{lines}</pre>{command}')
    return "".join(parts)


def _game(section: Section, remarks: Remarks, palette: Palette, most: int) -> str:
    parts, metric = [], section.metric.title
    heading = escaped(metric[:1].upper() + metric[1:])
    if standings := rank(section.game, section.cells):
        table = standings_table(standings)
        parts += [
            "<h3>Standings</h3>",
            _paragraphs([f"Over {scope(standings)}. {_STANDINGS.format(metric)}"]),
            _table(table),
        ]
    table = regret_table(section, remarks, count=True)
    parts += ["<h3>Learners against Natures</h3>", _paragraphs([" ".join(legend([table]))]), _table(table)]
    if charts := curves(section):
        parts += [f"<h3>{heading} curves</h3>", _paragraphs([_BANDS]), _charts(charts, most, palette)]
    if fits := fit_all(section):
        table = growth_table(section.game, fits)
        about = " ".join(
            [f"Exponents are fitted to the mean {metric}, jointly, on log axes.", *legend([table])]
        )
        parts += [f"<h3>Growth of {escaped(metric)}</h3>", _paragraphs([about]), _table(table)]
        parts.append(_charts(growth(section), most, palette))
    if times := time(section):
        parts += [f"<h3>{heading} against time per round</h3>", _charts(times, most, palette)]
    return "".join(parts)


def summary(matches: Sequence[Match]) -> str:
    """The counts of matches, players and outcomes, in one line."""
    statuses = Counter(match.status for match in matches)
    counts = [
        plural(len(matches), "match", "matches"),
        plural(len({match.learner for match in matches}), "learner"),
        plural(len({match.nature for match in matches}), "Nature"),
        *(f"{statuses[status]:,} {status}" for status in ("unsupported", "failed") if statuses[status]),
    ]
    return ", ".join(counts)


def page(matches: Sequence[Match], found: Sequence[Section], title: str) -> str:
    """The whole report. Its content security policy forbids the browser to load anything."""
    remarks, palette, failed = Remarks(found), Palette(), _failures(matches)
    most = max(_FEWEST_CHARTS, MOST_CHARTS // max(1, len(found)))  # of each kind, for each game
    parts = {f"game-{at}": (it.game, _game(it, remarks, palette, most)) for at, it in enumerate(found, 1)}
    parts["failures"] = "Failures", failed or "<p>No match failed.</p>"
    links = "".join(f'<a href="#{key}">{escaped(name)}</a>' for key, (name, _) in parts.items())
    body = "\n".join(f'<h2 id="{key}">{escaped(name)}</h2>{text}' for key, (name, text) in parts.items())
    seeds = sorted({match.seed for match in matches if match.seed is not None})
    seeded = f"; seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}" if seeds else ""
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{escaped(title)}</title>
<style>body {{ max-width: 1120px; margin: 32px auto 64px; padding: 0 20px; }}
{_style()}</style></head>
<body class="olframe"><h1>{escaped(title)}</h1>
<p class="{"bad" if failed else "good"}">{summary(matches)}{seeded}</p><nav>{links}</nav>
{body}
</body></html>
"""


def fragment(matches: Sequence[Match]) -> str:
    """The tables and the first curves, marked so that a notebook takes no ``$`` in a name for mathematics."""
    found = sections(matches)
    remarks = Remarks(found)
    tables = [table for section in found for table in overview(section, remarks)]
    charts = [chart for section in found for chart in curves(section)]
    parts = [
        _paragraphs([summary(matches)]),
        *(f"<h3>{escaped(table.title)}</h3>{_table(table)}" for table in tables),
        _paragraphs([" ".join(legend(tables))]),
        _charts(charts, _FEWEST_CHARTS, Palette()),
        _failures(matches),
    ]
    return (
        f'<div class="olframe tex2jax_ignore mathjax_ignore"><style>{_style()}</style>{"".join(parts)}</div>'
    )
