import html

import pytest

import olframe
from olframe import Results
from results.made_up import grid, match, named, repeats

pytestmark = pytest.mark.usefixtures("pyplot")


def test_a_curve_is_the_mean_with_its_band_and_bound():
    (axes,) = repeats({"a": [8, 12, 16]}, bound=30.0).plot().axes
    curve, bound = axes.lines[:2]
    assert curve.get_xydata().tolist() == [[0, 0], [25, 3], [50, 6], [75, 9], [100, 12]]
    assert set(bound.get_ydata()) == {30}
    assert {y for x, y in axes.collections[0].get_paths()[0].vertices if x == 100} == {8, 16}


def test_a_distant_bound_is_stated_instead_of_flattening_the_curves():
    results = Results([match(bound=5000.0)])
    (axes,) = results.plot().axes
    assert axes.get_ylim()[1] < 20
    assert [text.get_text() for text in axes.texts] == ["bound 5,000 ↑"]
    assert not results.plot(bounds=False).axes[0].texts


def test_growth_is_on_log_axes_with_the_other_size_held():
    by_n, by_t = grid(noise=0).plot(kind="growth").axes
    assert (by_n.get_xscale(), by_n.get_yscale(), by_n.get_title()) == ("log", "log", "planted, T = 400")
    assert by_n.lines[0].get_ydata() == pytest.approx([8**0.5 * 400**0.7, 4 * 400**0.7])
    assert by_t.get_legend().get_texts()[0].get_text() == "a (slope 0.70)"


def test_time_is_drawn_into_the_users_axes(pyplot):
    figure, axes = pyplot.subplots()
    assert Results([match()]).plot(kind="time", ax=axes) is figure
    assert axes.lines[0].get_xydata().tolist() == [[pytest.approx(2e-6), 10]]
    with pytest.raises(olframe.InputError, match="select"):
        grid().plot(ax=axes)


def test_a_crowd_of_learners_names_the_best():
    figure = Results(match(f"l{at}", at + 1.0) for at in reversed(range(30))).plot()
    assert {text.get_text() for text in figure.legends[0].get_texts()} == {
        "others",
        *(f"l{at}" for at in range(10)),
    }


@pytest.mark.parametrize("name", ["$x_1$", r"$\nonsense{$", "_under", "<b>x</b>"])
def test_names_stay_text(pyplot, tmp_path, name):
    with pyplot.rc_context({"svg.fonttype": "none"}):
        named(name).select(n=8).plot(tmp_path / "a.svg")
    picture = (tmp_path / "a.svg").read_text()
    assert f">{html.escape(name)}</text>" in picture
    assert f">{html.escape(name)}:n=8,rounds=100</text>" in picture


def test_a_pdf_has_no_type_3_font(tmp_path):
    Results([match()]).plot(tmp_path / "a.pdf")
    assert b"/FontFile2" in (tmp_path / "a.pdf").read_bytes()
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()


def test_a_wrong_kind_or_format_lists_the_right_ones(tmp_path):
    with pytest.raises(olframe.InputError, match="curves, growth, time"):
        grid().plot(kind="bars")
    with pytest.raises(olframe.InputError, match="pdf"):
        Results([match()]).plot(tmp_path / "a.doc")
    with pytest.raises(olframe.InputError, match="kind='growth'"):
        grid().plot("growth")


def test_one_varied_size_is_labelled_with_its_fitted_exponent():
    (legend,) = grid(ns=[8], noise=0).plot(kind="growth").legends
    assert legend.get_texts()[0].get_text() == "a (exponent 0.70)"


def test_times_are_labelled_with_their_unit():
    (axes,) = Results([match("a", seconds=8e-4), match("b", seconds=6e-3)]).plot(kind="time").axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["10 µs", "20 µs", "50 µs"]
