import base64
import re
from html.parser import HTMLParser

import pytest

import olframe
from olframe import Results
from olframe.base.text import printable
from results.made_up import AWKWARD, grid, match, named, repeats

PARTS = [
    "Standings",
    "Learners against Natures",
    "Regret curves",
    "Growth of regret",
    "Regret against time per round",
]


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in ("href", "src", "xlink:href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def pictures(page):
    return [base64.b64decode(data).decode() for data in re.findall('svg\\+xml;base64,(.*?)"', page)]


def test_the_page_has_every_part_and_loads_nothing():
    page = named("a").to_html()
    parsed = Parsed(page)
    assert {*PARTS, "Failures"} <= set(parsed.texts)
    assert len(pictures(page)) == 5
    assert all(link.startswith(("#", "data:")) for link in parsed.links)
    assert all(link.startswith("#") for picture in pictures(page) for link in Parsed(picture).links)
    assert not parsed.tags & {"script", "link", "iframe"}
    assert not re.search(r"https?:|url\(|@import", page)


@pytest.mark.parametrize("name", [*AWKWARD, "</title></style><i>", '"><u a="'])
def test_names_stay_text(name, monkeypatch):
    monkeypatch.setattr("olframe.results.plotting.svg", lambda chart: b"")  # which holds no name
    for write in (lambda results: results.to_html(title=results[0].learner), Results._repr_html_):
        parsed = Parsed(write(named(name)))
        assert parsed.tags == Parsed(write(named("a"))).tags
        assert parsed.texts.count(printable(name)) == Parsed(write(named("a"))).texts.count("a") > 5


def test_pictures_depend_on_neither_names_nor_the_users_settings(pyplot):
    plain = pictures(Results([match("a", nature="b")]).to_html())
    with pyplot.rc_context({"text.usetex": True, "lines.linewidth": 9, "savefig.bbox": "tight"}):
        assert pictures(Results([match("<b>雪</b>", nature=r"$\no{$")]).to_html()) == plain
    assert not pyplot.get_fignums()


def test_a_notebook_takes_no_name_for_mathematics():
    assert re.match(r'<div class="[^"]*mathjax_ignore', grid()._repr_html_())


def test_a_curve_is_drawn_to_scale():
    picture = pictures(Results([match(regret=10, bound=20.0)]).to_html())[0]
    lines = re.findall(r'<path d="([^"]*)" clip-path="[^"]*" style="fill: none;[^"]*#0072b2', picture)
    curve, bound = ([float(y) for y in line.split()[2::3]] for line in lines)
    heights = [20 * (curve[0] - y) / (curve[0] - bound[0]) for y in curve]
    assert heights == pytest.approx([0, 2.5, 5, 7.5, 10], abs=0.02)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("regrets", [[0, 0], [-5, -6], [1e-12, 2e-12], [1e12, 3e12], [1, 90]])
def test_odd_regrets_are_drawn(regrets):
    drawn = pictures((repeats({"a": regrets}) + repeats({"a": regrets}, n=16, seconds=0.0)).to_html())
    assert len(drawn) == (4 if min(regrets) > 0 else 3)
    assert all("#0072b2" in picture and not re.search(r"\b(nan|inf)\b", picture) for picture in drawn)


def test_a_page_says_which_charts_it_leaves_out():
    page = Results(match(nature=f"nature-{at}") for at in range(30)).to_html()
    assert page.count('alt="regret against round"') == 24
    assert "the first 24 of 30 charts" in page
    assert "nature-29" in page


@pytest.mark.parametrize("shape", [(1000, 1, 1, 1), (1, 1000, 1, 1), (2, 50, 10, 1), (5, 10, 4, 5)])
def test_a_thousand_matches_fit_in_five_megabytes(shape):
    learners, ns, horizons, count = shape
    results = grid([f"l{at}" for at in range(learners)], range(4, 4 + ns), range(100, 100 + horizons), count)
    assert len(results.to_html().encode()) < 5e6


@pytest.fixture
def stored(tmp_path):
    natures = ["planted:n=6,rounds=40", "planted:n=6,rounds=160"]
    olframe.tournament(["uniform", "per-query"], natures, repeats=2, out=tmp_path / "runs")
    return tmp_path / "runs"


def test_the_command_writes_one_page_and_prints_its_path(cli, stored):
    assert cli("report", stored) == (0, f"{stored / 'report.html'}\n", "")
    assert set(PARTS) <= set(Parsed((stored / "report.html").read_text(encoding="utf-8")).texts)


def test_the_command_gives_the_tables(cli, stored, tmp_path):
    results = olframe.load_results(stored)
    assert cli("report", stored, "--format", "csv")[1] == results.to_csv()
    assert cli("report", stored, "--format", "markdown", "--table", "growth")[1] == results.to_markdown(
        table="growth"
    )
    assert cli("report", stored, "--out", tmp_path / "a.tex")[0] == 0
    assert (tmp_path / "a.tex").read_text(encoding="utf-8") == results.to_latex()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "a.doc"], "give --format"),
        (["--table", "growth"], "needs --format"),
        (["--out", "no/a.md"], "no/a.md"),
    ],
)
def test_wrong_options_are_explained(cli, stored, monkeypatch, options, cause):
    monkeypatch.chdir(stored)
    status, _, error = cli("report", stored, *options)
    assert status == 2
    assert cause in error


def test_a_directory_without_results_is_refused_and_left_alone(cli, tmp_path):
    assert cli("report", tmp_path)[0] == cli("report", tmp_path / "none")[0] == 2
    assert not list(tmp_path.iterdir())


def test_large_numbers_are_short_enough_for_the_margin():
    picture = pictures(Results([match(regret=250_000, rounds=1_000_000)]).to_html())[0]
    assert {"250k", "1M"} <= set(Parsed(picture).texts)
