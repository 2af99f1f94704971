import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

from olframe import Predictor


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *lines):
    Path(name).write_text("\n".join(lines))


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def races():
    """The model that learned races.csv one call at a time."""
    rng, model, lines = np.random.default_rng(0), Predictor(), []
    for race in range(40):
        names, grid = list(rng.choice(list("ABCDEF"), 4, replace=False)), rng.permutation(4) + 1
        places = np.argsort(np.argsort(grid + 2 * rng.normal(size=4))) + 1
        track = ("wet", "dry")[race % 2]
        model.learn_event(names, places, time=race, context={"track": track}, before={"grid": grid})
        lines += [
            f"{race},{track},{name},{at},{start}" for name, at, start in zip(names, places, grid, strict=True)
        ]
    write("races.csv", "race,track,name,place,grid", *rng.permutation(lines))
    return model


RACES = ("races.csv", "--time", "race", "--context", "track", "--before", "grid")


def test_coming_events_are_answered_in_the_files_order(cli, races):
    assert "Learned 40 events" in cli("predict", *RACES, "--model", "m")[2]
    assert "skipped 40" in cli("predict", "races.csv", "--model", "m")[2]
    write(
        "next.csv",
        "race,name,grid,track",
        "50,C,1,wet",
        "51,A,2,dry",
        "50,Zed,3,wet",
        "51,B,1,dry",
        "50,A,2,wet",
    )
    rows = table(cli("predict", "--model", "m", "--pairs", "next.csv", "--csv")[1])
    one = races.win_probabilities(
        ["C", "Zed", "A"], time=50, context={"track": "wet"}, before={"grid": [1, 3, 2]}
    )
    two = races.win_probabilities(["A", "B"], time=51, context={"track": "dry"}, before={"grid": [2, 1]})
    assert [float(row["wins"]) for row in rows] == pytest.approx([one[0], two[0], one[1], two[1], one[2]])
    assert list(rows[2].items())[::3] == [("event", "50"), ("note", "'Zed' is unknown")]
    write("next.csv", "A", "B", "C")
    rows = table(cli("predict", "--model", "m", "--pairs", "next.csv", "--csv")[1])
    assert [float(row["wins"]) for row in rows] == pytest.approx(races.win_probabilities(["A", "B", "C"]))


def test_the_backtest_of_events(cli, races):
    status, text, _ = cli("backtest", *RACES, "--out", "out.csv")
    test, text = races.backtest(), " ".join(text.split())
    best = min((name for name in test.rivals if name.startswith("elo")), key=test.rivals.get)
    assert (status, text.count("elo, K"), f"{best} {test.rivals[best]:.4f}" in text) == (0, 1, True)
    assert f"before grid {test.worth['before grid']:.4f}" in text
    assert 0 <= float(text.split("rivals by more than ")[1][:6]) - test.guarantee < 1e-4
    assert json.loads(cli("backtest", *RACES, "--json")[1])["worth"] == pytest.approx(test.worth)
    written = {(row["time"], row["name"]): row for row in table(Path("out.csv").read_text())}
    for row in table(Path("races.csv").read_text()):
        own = written[f"{row['race']}.0", row["name"]]
        assert (own["place"], own["outcome"] == "1") == (row["place"], row["place"] == "1")


def test_teams_with_side_information(cli):
    rng, model, lines = np.random.default_rng(1), Predictor(), []
    for _ in range(40):
        (a, b, c, d), (one, two) = rng.permutation(list("ABCD")).tolist(), rng.integers(2, 9, size=2).tolist()
        outcome = 1 if one + rng.normal() * 3 < two else -1
        model.learn([a, b], [c, d], outcome, before={"rank": (one, two)}, odds=(one, 9, two))
        lines.append(f"{a}|{b},{c}|{d},{outcome},{one},{two},9")
    write("doubles.csv", "team1,team2,result,rank1,rank2,x", *lines)
    write("next.csv", "team1,team2,rank1,rank2,x", "A|Zed,C,2,5,9")
    flags = ("--in-order", "--before", "rank1", "rank2", "--odds", "rank1", "x", "rank2")
    (row,) = table(cli("predict", *flags, "--items", 1, 2, "doubles.csv", "--pairs", "next.csv", "--csv")[1])
    chances = model.probabilities(["A", "Zed"], "C", before={"rank": (2, 5)}, odds=(2, 9, 5))
    assert [float(row[key]) for key in ("first_wins", "draw", "second_wins")] == pytest.approx(chances)
    assert (row["first"], row["note"]) == ("A|Zed", "'Zed' is unknown")
    cli("backtest", "doubles.csv", *flags, "--out", "out.csv")
    assert table(Path("out.csv").read_text())[0]["first"] == "|".join(sorted(lines[0][:3].split("|")))
    assert cli("replay", "doubles.csv", *flags)[0] == 2


def test_a_backtest_of_events_says_which_chances_it_calibrates(cli, tmp_path):
    (path := tmp_path / "race.csv").write_text("race,name,place\n1,A,1\n1,B,2\n1,C,3\n")
    assert "each side's of winning outright" in " ".join(cli("backtest", path)[1].split())
