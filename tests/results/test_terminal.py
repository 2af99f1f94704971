import re
import shlex
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from olframe import Results
from olframe.base.text import printable
from results.made_up import AWKWARD, grid, match, named, repeats, unfinished


def row(text, name):
    return next(line for line in text.splitlines() if line.startswith(f"  {name} "))


def squeezed(text):
    return "".join(text.split())


def test_a_row_has_the_mean_spread_bound_error_time_and_curve(printed):
    text = printed(repeats({"a": [10, 12, 14]}, bound=40.0))
    assert row(text, "a").split() == ["a", "12.0", "±", "2.0", "40.0", "25.0%", "2.00", "µs", "▃▅▆█"]
    assert text.split("\n")[0].split("  ")[0] == "max-cut"
    assert "time per round" in text


def test_one_repeat_has_no_spread_and_no_standings(printed):
    text = printed(repeats({"a": [10], "b": [20]}))
    assert "±" not in text
    assert "standings" not in text


def test_a_few_learners_on_one_nature_are_ranked_in_a_note(printed):
    text = printed(repeats({"a": [10, 20, 30], "b": [11, 19, 31], "c": [40, 51, 62]}), width=200)
    assert "Standings: 1–2 tie a; 1–2 tie b, 0.3 behind (-4.8 to 5.4); 3 c, 31.0 behind (26.6 to" in text
    assert "standings over" not in text
    assert "standings over 1 Nature" in printed(repeats({name: [1, 2] for name in "abcde"}))
    assert "standings over 4 Natures" in printed(grid())


def test_columns_that_say_nothing_are_left_out(printed):
    mixed = [match("a", repeat=at) for at in (0, 1)] + [match("b", log_loss=0.5)]
    assert not re.search("±|loss|Comparator", printed(mixed))
    assert "0.500" in printed(mixed[2:])
    assert "0.500" in printed(mixed, log_loss=True)


def test_a_large_regret_does_not_round_a_small_one(printed):
    assert "11.8 ± 0.4" in printed(repeats({"a": [11.5, 12.1], "b": [4000, 4001]}))


def test_an_inexact_regret_is_a_bracket_and_names_its_comparator(printed):
    text = printed([match(width=2.5, comparator="local search and SDP"), match(n=4)])
    assert "[10.0, 12.5]" in text
    assert "Comparator for planted:n=8,rounds=100: local search and SDP" in text


def test_a_bound_that_some_repeat_lacks_is_not_averaged(printed):
    assert "77" not in printed([match(bound=77.0), match(repeat=1)])


def test_each_game_has_its_own_table_and_vertex_games_count_mistakes(printed):
    bits = {"nature": "coins", "game": "bits", "mistakes": 21.5, "mistake_bound": 33.5}
    text = printed([match(), match("v", **bits), match("w", nature="triples", game="local", r=3)])
    cut, vertices, local = text.split("\n\n")[:3]
    assert "mistake" not in cut
    assert row(vertices, "v").split()[1:3] == ["21.5", "33.5"]
    assert "coins  (n = 8, 100 rounds)" in vertices
    assert local.startswith("local, r = 3")


def test_a_learner_for_another_game_is_only_named(printed):
    text = printed(
        [match(), unfinished("v", "unsupported", "needs a graph"), match("v", nature="star", game="bits")]
    )
    assert "n/a (not applicable to this game): v" in text
    assert "needs a graph" not in text


@pytest.mark.parametrize(
    ("others", "details"),
    [([], {}), ([match("v", n=4)], {}), ([match("v", nature="star", game="bits")], {"too_large": True})],
    ids=["plays nothing", "plays smaller ones", "too large"],
)
def test_a_refusal_that_matters_gives_its_reason(printed, others, details):
    assert "v: needs 9 GB" in printed(
        [match(), unfinished("v", "unsupported", "needs 9 GB", details=details), *others]
    )


def test_notes_appear_once_under_their_owner(printed):
    shared = repeats({"a": [1, 2], "b": [3, 4]}, details={"note": "3 rows skipped"})
    text = printed([*shared, match("a", n=4, details={"note": "by playouts"}), match("b", n=4)])
    assert text.count("planted:n=8,rounds=100: 3 rows skipped") == 1
    assert "a against planted:n=4,rounds=100: by playouts" in text


def test_a_broken_bound_is_pointed_out(printed):
    assert "exceeded its bound" in printed([match(regret=10, bound=9.0)])
    assert "exceeded" not in printed([match(regret=8, width=5, bound=9.0)])


def test_failures_give_their_cause_and_command(printed):
    failed = [
        unfinished("a", "failed", "ValueError: no", repeat=at, reproduce=f"again {at}") for at in (1, 2)
    ]
    text = printed([match(), *failed, unfinished("b", "failed", "killed", game=None)])
    assert "2 of 3 failed" in text
    assert row(text, "b").split() == ["b", "failed"]
    assert "unknown game" not in text
    assert re.search(r"repeats 1, 2\n  ValueError: no\n.*\n +again 1\n", text)


@given(words=st.lists(st.text("ab '\"$\\,=é", min_size=1, max_size=120), min_size=1, max_size=4))
def test_a_long_command_fits_and_still_runs(printed, words):
    text = printed([unfinished("a", "failed", "no", reproduce=shlex.join(["printf", r"%s\n", *words]))])
    assert max(map(len, text.splitlines())) <= 80
    pasted = subprocess.run(
        ["sh"], input=text.partition("again:\n")[2], capture_output=True, encoding="utf-8"
    )
    assert pasted.stdout.splitlines() == words


@pytest.mark.parametrize("width", [30, 60, 80, 200])
def test_nothing_is_cut_off_at_any_width(printed, width):
    specs = [f"guard:learner=mmw,{'learner.tolerance=0.0001,' * 4}eta={eta}" for eta in (1, 2)] + ["雪" * 70]
    nature = "replay:file=" + "/folder" * 20 + "/a.csv"
    text = printed(repeats(dict.fromkeys(specs, (123456, 234567)), width=1e5, nature=nature), width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert all(name in squeezed(text) for name in [*specs, nature, "[179,012,279,012]", "25.0%", "2.00µs"])


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_an_output_without_unicode_gets_plain_signs(printed, encoding):
    text = printed(repeats({"雪": [10, 12, 14], "b": [1, 2, 3]}), encoding=encoding)
    assert text.isascii()
    assert row(text, r"\u96ea").split()[1:4] == ["12.0", "+-", "2.0"]


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text(printed, name):
    text = printed(named(name))
    assert "\x1b" not in text
    assert row(text, printable(name))
    assert f"Failed: {printable(name)} against {printable(name)}:n=8" in text


def test_a_terminal_gets_the_same_text_in_colour(printed):
    coloured = printed(grid(), force_terminal=True)
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == printed(grid()) != coloured


def test_horizons_are_kept_apart(printed):
    text = printed([match(regret=10), match(regret=30, horizon="hidden")])
    assert "10.0" in row(text, "a")
    assert "30.0" in row(text, "a (hidden horizon)")


def test_no_matches(printed):
    assert printed([]) == "No matches.\n" == f"{Results()}\n"


def test_printing_loads_no_heavy_library():
    script = """
import sys, olframe
matches = [
    olframe.Match(learner=name, nature=f"x:n={n}", repeat=at, n=n, regret=olframe.Bracket(n + at, n + at))
    for name in "ab" for n in (4, 8) for at in range(3)
]
assert "standings" in str(olframe.Results(matches)) and "growth" in str(olframe.Results(matches))
repr(olframe.Results(matches))
print(sorted({"scipy", "pandas", "matplotlib", "numba"} & sys.modules.keys()))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
