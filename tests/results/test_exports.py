import csv
import html
import io
import re
import sys

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import olframe
from olframe import Results
from olframe.base.text import printable
from results.made_up import AWKWARD, grid, match, named, repeats, unfinished


def test_results_are_a_sequence_of_matches():
    results = grid()
    assert (len(results), results[0], list(results)) == (24, results.matches[0], list(results.matches))
    assert results[:5] + results[5:] == results != results[1:]
    assert repr(results) == "<Results: 24 matches, 2 learners, 4 Natures>"


def test_select_takes_names_specs_and_lists():
    assert len(grid().select(learner="a", nature="planted", n=[8, 99])) == 6
    assert len(grid().select(nature="planted:n=8,rounds=100")) == 6
    with pytest.raises(olframe.InputError, match="did you mean 'learner'"):
        grid().select(lerner="a")


def test_select_takes_a_player_as_the_tournament_did():
    class Mine:
        pass

    results = olframe.Results(
        olframe.Match(learner=learner, nature="planted:n=8,rounds=9") for learner in ("Mine", "Mine:a=1", "b")
    )
    assert results.select(learner=Mine) == results[:2]
    assert results.select(learner=[olframe.Spec(Mine, a=1), "b"]) == results[1:]
    assert results.select(nature="planted:rounds=9,n=8") == results


def test_a_frame_has_a_row_for_each_match_with_its_parameters():
    finished = match("omd:eta=0.1", width=2, details={"method": "star"})
    frame = Results([finished, unfinished("b", "failed", "no")]).to_frame()
    wanted = [
        "regret_lower",
        "regret_upper",
        "regret",
        "best_upper",
        "learner.eta",
        "nature.n",
        "details.method",
    ]
    assert frame.loc[0, wanted].tolist() == [10, 12, 12, 102, 0.1, 8, "star"]
    assert frame.status.tolist() == ["ok", "failed"]
    assert frame.bound.dtype == float
    assert frame.regret.isna().tolist() == [False, True]


def test_a_frame_of_curves_has_a_row_for_each_checkpoint():
    frame = Results([match()]).to_frame(curves=True)
    assert frame[["round", "regret"]].to_numpy().tolist() == [[25, 2.5], [50, 5], [75, 7.5], [100, 10]]


def test_the_csv_is_the_frame(tmp_path):
    results = Results([*grid(), match("c", -1.5)])
    assert results.to_csv(tmp_path / "a.csv") == (tmp_path / "a.csv").read_text()
    read = pd.read_csv(tmp_path / "a.csv").dropna(axis=1)
    pd.testing.assert_frame_equal(read, results.to_frame().dropna(axis=1), check_dtype=False)


@pytest.mark.parametrize("name", [*AWKWARD, "@a", "+a", "-a", " =a"])
def test_no_csv_cell_is_a_formula(name):
    rows = list(csv.DictReader(io.StringIO(named(name).to_csv())))
    assert rows[0]["learner"].removeprefix("'") == printable(name)
    texts = [row[key] for row in rows for key in ("learner", "nature", "error", "reproduce", "details.note")]
    assert not any(text.lstrip().startswith(("=", "+", "-", "@", "\x1b")) for text in texts)


def test_latex_is_a_booktabs_table_with_the_leader_in_bold():
    text = repeats({"a": [-1, -2, -3], "b": [30, 29, 28]}, bound=99.0).to_latex()
    assert r"\quad \textbf{a} & $-$2.0 $\pm$ 1.0 & 99.0 & 25.0\% & 2.00 $\mu$s \\" in text
    assert r"\quad b & 29.0" in text
    assert "\\begin{tabular}{lrrrr}\n\\toprule" in text


@pytest.mark.parametrize("table", ["regret", "standings", "growth"])
@pytest.mark.parametrize("name", AWKWARD)
def test_latex_rows_hold_no_live_character(name, table):
    text = named(name).to_latex(table=table)
    width = len(re.search(r"begin\{tabular\}\{(\w+)\}", text)[1])
    rows = [line for line in text.splitlines() if line.endswith(r" \\") and "multicolumn" not in line]
    assert len(rows) >= 3
    for line in rows:
        bare = re.sub(r"\\[&%$#_{}]|\$(\\pm|\\mu|-)\$|\{[][*]\}|\\text\w+|\\quad|\\\\$", "", line)
        assert bare.count("&") == width - 1
        assert not set(bare) & set("$_%#~^<>|[\\\x1b")


@pytest.mark.parametrize("name", [*AWKWARD, "[a](b)", "www.a.org", "~~a~~", "a_b"])
def test_markdown_shows_a_name_as_it_is(name):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(named(name).to_markdown())
    assert set(re.findall(r"<(\w+)", page)) <= {"p", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    cells = [
        html.unescape(re.sub("</?strong>", "", cell)) for cell in re.findall(r"<td[^>]*>(.*)</td>", page)
    ]
    assert cells[:2] == [f"{printable(name)}:n=8,rounds=100", printable(name)]


@pytest.mark.parametrize(
    "matches", [[], [unfinished("a", "unsupported", "no")], [unfinished("a", "failed", None)]]
)
def test_results_with_nothing_finished_can_be_shown(matches):
    results = Results(matches)
    assert len(results.to_frame()) == results.to_csv().count("\n") - 1 == len(matches)
    assert results.standings() == results.growth() == []
    for text in (
        str(results),
        results.to_latex(),
        results.to_markdown(),
        results.to_html(),
        results._repr_html_(),
    ):
        assert "max-cut" in text or not matches
    with pytest.raises(olframe.InputError, match="nothing to plot"):
        results.plot()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(olframe.InputError, match=r"olframe\[pandas\]"):
        grid().to_frame()


def test_latex_lines_up_the_means_and_stacks_the_titles_of_a_wide_table():
    text = repeats({"a": [20, 22], "b": [20, 60]}, game="bits", mistakes=3.0, bound=99.0).to_latex()
    assert r"21.0 $\pm$ \phantom{0}1.4 &" in text
    assert r"40.0 $\pm$ 28.3 &" in text
    assert r"\shortstack[r]{mistake\\bound}" in text
