"""Figures and tables that go into a paper unedited."""

import itertools
import re
import shutil
import subprocess

import pytest

import olframe
from olframe import Results
from olframe.results import palette
from results.made_up import AWKWARD, grid, match, repeats, unfinished

pytestmark = pytest.mark.usefixtures("pyplot")


def names(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def colours(results, **options):
    (legend,) = results.plot(bounds=False, **options).legends
    return {
        text.get_text(): line.get_color()
        for text, line in zip(legend.texts, legend.legend_handles, strict=True)
    }


@pytest.mark.parametrize(("width", "columns"), [(5.5, 3), (3.3, 2)])
def test_nothing_leaves_the_page_or_covers_the_data(width, columns):
    figure = Results(
        match(f"a-rather-long-learner:eta={eta}", nature=f"{nature}:n=12,rounds=1200", bound=1e5 * eta)
        for eta in (1, 2, 3)
        for nature in ("planted", "adaptive-max-cut", "random")
    ).plot(width=width)
    figure.draw_without_rendering()
    assert (figure.get_figwidth(), figure.axes[0].get_gridspec().ncols) == (width, columns)
    texts = [text for axes in figure.axes for text in (axes.title, axes.xaxis.label, *axes.texts)]
    assert min(text.get_fontsize() for text in texts) >= 7
    boxes = [each.get_window_extent() for each in (*texts, *figure.legends, *figure.axes)]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_a_legend_in_the_users_axes_is_below_them(pyplot):
    figure, axes = pyplot.subplots(layout="constrained")
    repeats({"a": [1], "b": [2]}).plot(ax=axes)
    figure.draw_without_rendering()
    assert axes.get_legend().get_window_extent().y0 >= 0
    assert axes.get_legend().get_window_extent().y1 < axes.xaxis.label.get_window_extent().y0


def test_a_learner_keeps_its_colour_among_other_rivals():
    first = colours(Results(map(match, "abcdefg")))
    second = colours(Results(map(match, "xgyc")))
    assert (second["g"], second["c"]) == (first["g"], first["c"])
    assert len(set((first | second).values())) == 9
    assert colours(Results(map(match, "ab")), colours={"a": "red"}) == {"a": "#ff0000", "b": first["b"]}


def test_selections_agree_on_colours_from_one_program_to_the_next(monkeypatch):
    results, seen = Results(map(match, "abcdefg")), []
    for chosen in ("abcdefg", "gf", "ed", "cb"):
        monkeypatch.setattr(palette, "FIGURES", palette.Palette(hashed=True))
        seen.append(colours(results.select(learner=list(chosen))))
    assert all(part.items() <= seen[0].items() for part in seen)


def test_a_few_rivals_differ_in_hue():
    for names in itertools.combinations("abcdefgh", 4):
        styles = set(palette.Palette(hashed=True).styles(names).values())
        assert not {0, 5} <= styles  # the two blues
        assert not {1, 4} <= styles  # the two oranges


def test_only_a_label_holds_mathematics():
    results = Results(map(match, ["a:x=1,y=2", "b:x=$1$,z=0", "b:x=2,z=0", "$c$"]))
    labels = {"a:y=2,x=1": r"Ours, $\eta$ & 5%", "b": "$B$", "planted": "It costs $5", "regret": "$R_T$"}
    figure = results.plot(labels=labels)
    assert names(figure) == [r"Ours, $\eta$ & 5%", r"$B$ (x=\$1\$)", "$B$ (x=2)", "$c$"]
    assert [text.get_parse_math() for text in figure.legends[0].texts] == [True, True, True, False]
    assert (figure.axes[0].get_title(), figure.axes[0].get_ylabel()) == ("It costs $5", "$R_T$")
    for layout in ("long", "wide"):
        text = results.to_latex(labels=labels, layout=layout)
        for shown in (r"Ours, $\eta$ \& 5\%", r"$B$ (x=\$1\$)", r"\$c\$", r"It costs \$5", "$R_T$"):
            assert shown in text


def test_a_metric_against_a_learners_parameter():
    results = Results(match(f"a:eta={eta},z=1", 10 * eta) for eta in (1, 0.01, 0.1)) + Results(
        [match("b", 7)]
    )
    figure = results.plot(x="learner.eta", labels={"a": "Ours", "learner.eta": r"$\eta$"})
    (axes,) = figure.axes
    assert [line.get_xydata().tolist() for line in axes.lines] == [
        [[0.01, 0.1], [0.1, 1], [1, 10]],
        [[0.01, 7], [1, 7]],
    ]
    assert (names(figure), axes.get_xscale(), axes.get_xlabel()) == (["Ours", "b"], "log", r"$\eta$")


def test_a_metric_against_a_natures_parameter_or_a_size():
    assert [axes.get_title() for axes in grid().plot(x="rounds").axes] == ["planted:n=8", "planted:n=16"]
    (axes,) = Results(match(regret=n, n=n, rounds=10 * n) for n in (4, 8)).plot(x="nature.n").axes
    assert (axes.get_xlabel(), axes.lines[0].get_xydata().tolist()) == ("n (with rounds)", [[4, 4], [8, 8]])
    graphs = Results(match(nature=nature) for nature in ("p:graph=tree", "p:graph=path", "p"))
    with pytest.warns(UserWarning, match="does not set nature.graph: p$"):
        (axes,) = graphs.plot(x="nature.graph").axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["tree", "path"]


def test_a_bound_in_expectation_is_drawn_and_printed_as_one():
    results = repeats({"a": [20, 21, 22]}, bound=10.0, bound_in_expectation=True)
    assert names(results.plot()) == ["a", "bound in expectation"]
    assert r"\footnotesize E: a bound in expectation." in results.to_latex()
    assert "above its bound in expectation" in results.to_markdown()
    assert "above" not in repeats({"a": [2, 20, 12]}, bound=10.0, bound_in_expectation=True).to_markdown()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": "nature.m"}, r"did you mean 'nature\.n'"),
        ({"x": "n", "kind": "growth"}, "its own x"),
        ({"width": 400}, "in inches"),
        ({"labels": {"a": r"$\nonsense$"}}, "cannot typeset"),
        ({"labels": ["a"]}, "must be a dict"),
        ({"colours": {"a": "reddish"}}, "reddish"),
        ({"log": "y"}, "no place for -1"),
    ],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(olframe.InputError, match=message):
        Results([match(regret=-1)]).plot(**options)


def printed(latex):
    return [line for line in latex.splitlines() if not line.startswith("%")]


def test_the_wide_table_is_learners_by_natures_with_the_best_in_bold():
    results = (
        repeats({"a": [10, 12], "b": [20, 24]}, bound=22.0)
        + repeats({"a": [50], "b": [-5]}, n=16)[1:]
        + [unfinished("a", "unsupported", "no", match(n=16))]
    )
    lines = printed(results.to_latex(layout="wide"))
    assert lines[2] == r"regret & planted n=8 & planted n=16 \\"
    assert lines[4:6] == [
        r"a & \textbf{11.0} $\pm$ 1.4 & n/a \\",
        r"b & ${}^\dagger$22.0 $\pm$ 2.8 & \textbf{\boldmath $-$5.00} \\",
    ]
    assert "rounds=100" in lines[7]


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_a_broken_bound_is_printed(layout):
    assert "exceeded its bound" in "".join(printed(Results([match(bound=1.0)]).to_latex(layout=layout)))


def test_a_wide_table_names_its_game_where_there_are_several():
    assert "regret, bits & " in Results([match(), match(game="bits", n=9)]).to_latex(layout="wide")


def test_columns_that_would_pass_the_width_go_on_below():
    results = grid(ns=range(8, 12))
    columns = [
        re.findall(r"tabular\}\{l(r+)", results.to_latex(layout="wide", width=width)) for width in (5.5, 12)
    ]
    assert columns == [["rrrr", "rrrr"], ["r" * 8]]


def test_latex_is_ascii_whatever_the_names():
    lines = printed(Results([match("η≤½ Erdős 雪")]).to_latex(labels={"planted": "$η² 5%$"}))
    assert "".join(lines).isascii()
    assert r"$\eta$$\leq${[}U+00BD{]} Erd\H{o}s {[}U+96EA{]}" in lines[5]
    assert r"$\eta {}^2  5\mbox{\%}$" in lines[4]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on PATH")
def test_a_paper_compiles_unedited(tmp_path):
    labels, results = {"a": r"Ours, $\eta=0.1$", "b": "η at 5%"}, grid(ns=(8, 16, 32), horizons=(100,))
    results.plot(tmp_path / "panels.pdf", labels=labels, width=5.5)
    results.to_latex(tmp_path / "wide.tex", labels=labels, layout="wide")
    Results(match(name, bound=1.0) for name in AWKWARD).to_latex(tmp_path / "names.tex", layout="wide")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\setlength{\textwidth}{5.5in}\begin{document}"
        r"\centering\includegraphics{panels}\par\input{wide}\newpage\input{names}\end{document}"
    )
    words = "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"
    log = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    assert "(2 pages" in log
    assert "Overfull" not in log


def test_the_command_makes_a_papers_figure_and_table(cli, tmp_path, monkeypatch):
    seeds = Results(match("a:x=1", 1 + seed, seed=seed) for seed in (0, 1))
    monkeypatch.setattr("olframe.running.store.load_results", lambda directory: seeds)
    words = "report", tmp_path, "--label", "a:x=1", "$A$", "--metric", "payoff"
    assert cli(*words, "--out", tmp_path / "a.pdf", "--width", 4)[0] == 0
    assert b"/MediaBox [ 0 0 288 " in (tmp_path / "a.pdf").read_bytes()
    table = *words, "--format", "latex", "--layout", "wide"
    assert r"$A$ & \textbf{98.0} \\" in cli(*table, "--select", "seed", 1)[1]
    assert r"$A$ & \textbf{98.5} $\pm$ 0.7" in cli(*table, "--pool-seeds")[1]
    assert "no match is left" in cli(*table, "--select", "seed", 5)[2]
    assert "--x needs --format figure" in cli(*table, "--x", "n")[2]
