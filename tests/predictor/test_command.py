import csv
import io
import os
import subprocess
import sys

import numpy as np
import pytest

from olframe import Predictor

TEAMS = ["Brazil", "Curaçao", "NA", "Peru", "Spain"]


def results(count, seed=0):
    rng = np.random.default_rng(seed)
    pairs = (rng.permutation(5)[:2] for _ in range(count))
    return [f"{TEAMS[a]},{TEAMS[b]},{1 if a < b + rng.normal() else -1}" for a, b in pairs]


@pytest.fixture
def predict(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(rows, *flags):
        (tmp_path / "history.csv").write_text("\n".join(rows), encoding="utf-8")
        return cli("predict", "history.csv", "--game", "gambling", *flags)

    return run


def test_the_ranking_is_a_table_or_csv(predict):
    status, table, _ = predict(results(200), "--ranking", "--top", 2)
    assert (status, [line.split()[:2] for line in table.splitlines()]) == (
        0,
        [["rank", "name"], ["1", "Brazil"], ["2", "Curaçao"]],
    )
    assert predict(results(200), "--out", "out.csv")[1] == ""
    with open("out.csv", encoding="utf-8-sig") as file:
        assert [row["name"] for row in csv.DictReader(file)] == TEAMS


def test_pairs_get_probabilities_and_unknown_names_are_flagged(predict, tmp_path):
    (tmp_path / "pairs.csv").write_text("Brazil,Spain\nPeru,Brasil\nPeru,Peru\n")
    status, out, err = predict(results(200), "--pairs", "pairs.csv", "--csv")
    known, misspelt, alone = csv.DictReader(io.StringIO(out))
    assert status == 0
    assert float(known["first_wins"]) > 0.8
    assert misspelt["note"] == "'Brasil' is unknown (closest: 'Brazil')"
    assert misspelt["note"] in err
    assert (alone["draw"], "itself" in alone["note"]) == ("", True)


def test_names_stay_text(predict):
    rows = ["=1+1,[red]x,1", "[red]x,\x1b[2Jb,1"]
    table, sheet = predict(rows)[1], predict(rows, "--csv")[1]
    assert "[red]x" in table
    assert "\x1b" not in table + sheet
    assert "1,'=1+1," in sheet


@pytest.mark.parametrize(
    ("later", "flags", "total"),
    [
        (results(60), [], 60),
        (results(100), [], 100),
        (results(60)[::-1] + results(3), [], 63),
        (results(100)[40:], ["--overlap", "learn"], 120),
        (results(30), ["--overlap", "skip"], 60),
        (["Chile,Peru,1"], [], 61),
        (results(40, seed=1), ["--overlap", "learn"], 100),
        (results(60)[::2], ["--overlap", "skip"], 60),
    ],
    ids=["same", "grown", "re-sorted", "overlapping", "shortened", "new", "told-learn", "told-skip"],
)
def test_a_model_learns_only_rows_that_it_has_not_seen(predict, later, flags, total):
    predict(results(60), "--model", "m")
    assert predict(later, "--model", "m", *flags)[0] == 0
    assert Predictor.load("m").rows == total


def test_resuming_gives_the_ranking_of_one_run(predict, cli):
    predict(results(60), "--model", "m")
    whole = predict(results(100), "--csv")[1]
    assert (
        predict(results(100), "--model", "m", "--csv")[1]
        == cli("predict", "--model", "m", "--csv")[1]
        == whole
    )


def test_undated_rematches_are_not_dropped_silently(predict):
    predict(results(60), "--model", "m")
    status, _, err = predict(results(10, seed=1), "--model", "m")
    assert (status, "--overlap learn" in err, Predictor.load("m").rows) == (2, True, 60)


def test_dates_tell_rematches_from_repeats(predict):
    dated = [f"{row},2024-01-{1 + at // 4:02}" for at, row in enumerate(results(100))]
    predict(dated[:62], "--model", "m", "--time", 4)
    assert "Learned 38 rows, and skipped 2" in predict(dated[60:], "--model", "m", "--time", 4)[2]
    status, _, err = predict(dated, "--model", "m", "--no-time")
    assert (status, "name the same columns" in err, Predictor.load("m").rows) == (2, True, 100)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "history.csv"], "would overwrite the history"),
        (["--model", "history.csv"], "not an olframe model"),
        (["--model", "nowhere/m"], "no such directory"),
        (["--model", "m", "--game", "max-cut"], "a model of gambling"),
        (["--model", "m", "--learner", "elo"], "its learner is auto"),
        (["--undirected"], "only max-cut"),
        (["--pairs", "missing.csv"], "missing.csv"),
    ],
)
def test_wrong_usage_names_the_cause_and_loses_nothing(predict, tmp_path, flags, message):
    predict(results(9), "--model", "m")
    status, out, err = predict(results(9), *flags)
    assert (status, out, message in err) == (2, "", True)
    assert (tmp_path / "history.csv").read_text(encoding="utf-8").split("\n") == results(9)


def daily(count):
    return [f"{row},2024-01-{1 + at:02}" for at, row in enumerate(results(count))]


@pytest.mark.parametrize(
    ("row", "cell", "value"),
    [(0, 2, "0"), (9, 2, "0"), (19, 2, "0"), (9, 0, "Chile"), (9, 3, "2024-01-03")],
    ids=["first", "middle", "last", "name", "date"],
)
def test_a_corrected_row_is_not_learned_beside_the_old_one(predict, row, cell, value):
    rows, flags = daily(25), ("--model", "m", "--time", 4)
    predict(rows[:20], *flags)
    cells = rows[row].split(",")
    cells[cell] = value
    rows[row] = ",".join(cells)
    status, _, err = predict(rows, *flags)
    assert (status, Predictor.load("m").rows) == (2, 20)
    assert f"line {row + 1}, {cells[0]!r} and {cells[1]!r} on {cells[3]}" in err
    assert predict(rows, *flags, "--overlap", "replace", "--csv")[1] == predict(rows, "--time", 4, "--csv")[1]
    assert Predictor.load("m").rows == 25


def test_late_rows_second_legs_and_other_files_are_no_corrections(predict):
    rows, flags = daily(28), ("--model", "m", "--time", 4)
    steps = [
        (rows[:4] + rows[5:10], 9),
        (rows[:10], 10),  # a late row
        (["Fiji,Laos,1,2024-01-11"], 11),
        (["Fiji,Laos,1,2024-01-11", "Fiji,Laos,-1,2024-01-11"], 12),  # a rematch, beside the first game
        (rows[:20], 22),  # lacks the other file's rows
        (rows[15:], 30),
    ]
    for history, total in steps:
        assert (predict(history, *flags)[0], Predictor.load("m").rows) == (0, total)


def test_an_undated_rematch_at_the_top_of_a_file_is_not_dropped(predict):
    predict(["A,B,1", "B,C,1", "C,D,1"], "--model", "m")
    status, _, err = predict(["B,C,1", "D,E,1"], "--model", "m")
    assert (status, "rematches" in err) == (2, True)


def test_winner_first_rows_are_known_however_they_were_split_into_files(predict):
    rows, flags = [f"A,B,{day}" for day in range(1, 21)], ("--model", "m", "--winner-first", "--time", 3)
    predict(rows, *flags)
    predict(rows, *flags, "--overlap", "learn")
    assert "Learned 0 rows, and skipped 40" in predict(rows + rows, *flags)[2]


def test_max_cut_has_no_winner_to_name_first(predict):
    status, _, err = predict(["A,B", "B,C"], "--game", "max-cut", "--winner-first")
    assert (status, "no winners" in err) == (2, True)


def test_pairs_are_read_by_the_historys_headings(predict, cli, tmp_path):
    history = ["home,away,result,date,neutral", *(f"{row},no" for row in daily(28))]
    (tmp_path / "pairs.csv").write_text("date,neutral,home,away\n2024-03-01,yes,Peru,Spain\n")
    columns, ask = ("--items", 1, 2, "--outcome", 3, "--time", 4, "--neutral", 5), ("--pairs", "pairs.csv")
    out = predict(history, *columns, "--model", "m", *ask, "--csv")[1]
    (row,) = csv.DictReader(io.StringIO(out))
    expected = Predictor.load("m").probabilities("Peru", "Spain", neutral=True, time="2024-03-01")
    assert float(row["first_wins"]) == expected[0]
    assert cli("predict", "--model", "m", *ask, "--csv")[1] == out
    status, _, err = cli("predict", "--model", "m", *ask, "--neutral", "nuetral")
    assert (status, "did you mean 'neutral'" in err) == (2, True)


def test_piped_csv_keeps_accents_whatever_the_locale(tmp_path):
    (tmp_path / "results.csv").write_text("Zoë,Bo,1\nBo,Zoë,-1\n", encoding="utf-8")
    command = [sys.executable, "-m", "olframe", "predict", "results.csv", "--game", "gambling", "--csv"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "1,Zoë," in printed.decode("utf-8")


WINS = [
    "day,event,winner,loser",
    *(f"2024-01-{1 + at // 2:02},x,{'AB'[at % 5 == 0]},C{at % 2}" for at in range(40)),
]


def test_a_model_remembers_how_its_history_was_read(predict, cli, tmp_path):
    flags, ask = ("--items", "winner", "loser", "--winner-first"), ("--pairs", "pairs.csv", "--csv")
    (tmp_path / "pairs.csv").write_text("A,C0\nC0,A\n")
    predict(WINS[:21], *flags, "--model", "m")
    (tmp_path / "new.csv").write_text("\n".join([WINS[0], *WINS[21:]]))
    assert "Learned 20 rows" in cli("predict", "new.csv", "--model", "m")[2]
    out = cli("predict", "--model", "m", *ask)[1]
    assert out == predict(WINS, *flags, *ask)[1]
    forth, back = csv.DictReader(io.StringIO(out))
    assert float(forth["first_wins"]) == pytest.approx(float(back["second_wins"]))


def test_winner_first_is_not_carried_to_a_table_with_outcomes(predict):
    predict(["A,B", "B,C"], "--winner-first", "--model", "m")
    predict(["D,E,-1", "E,F,1"], "--model", "m")
    assert Predictor.load("m").history()["outcome"].to_list() == [1, 1, -1, 1]


def test_the_pairs_own_neutral_column_is_used(predict, tmp_path):
    (tmp_path / "pairs.csv").write_text("neutral,home,away\nyes,X,Y\nno,X,Y\n")
    out = predict(["A,B,1", "B,A,1"] * 20 + ["A,B,-1", "B,A,-1"], "--pairs", "pairs.csv", "--csv")[1]
    even, home = csv.DictReader(io.StringIO(out))
    assert (even["first_wins"], float(home["first_wins"]) > 0.7) == (even["second_wins"], True)


def test_at_and_rename(predict, cli):
    predict(daily(28), "--model", "m")
    assert (
        cli("predict", "--model", "m", "--at", "2024-01-10")[1] == predict(daily(10), "--at", "2024-01-10")[1]
    )
    assert "no result as early" in cli("predict", "--model", "m", "--at", "2023-01-01")[2]
    renamed = [row.replace("Peru", "Perú") for row in daily(30)]
    assert "Learned 2 rows" in predict(renamed, "--model", "m", "--rename", "Peru", "Perú")[2]
    assert (
        cli("predict", "--model", "m")[1]
        == predict(renamed)[1]
        == predict(daily(30), "--rename", "Peru", "Perú")[1]
    )
    assert predict(daily(30), "--model", "m", "--rename", "Peru", "Perú")[0] == 0


@pytest.mark.parametrize(
    ("header", "cells", "flags", "is_dated"),
    [
        ("kick-off", "13/01/2024", [], True),
        ("tourney_date", "20240113", [], True),
        ("tstamp", "1705104000.5", [], True),
        ("attendance", "20240113", [], False),
        ("birth date", "2001-01-13", [], False),
        ("start,end", "2024-01-13,2024-01-14", [], False),
        ("date,entered", "2024-01-13,2024-01-14", [], True),
        ("date", "2024-01-13", ["--no-time"], False),
        ("date", "01/02/2024", ["--in-order"], False),
    ],
)
def test_one_evident_column_of_dates_is_used(predict, header, cells, flags, is_dated):
    err = predict(
        [f"a,b,r,{header}", f"A,B,1,{cells}"], "--items", 1, 2, "--outcome", 3, "--model", "m", *flags
    )[2]
    assert (
        ("taken for the rows' times" in err)
        == is_dated
        == (Predictor.load("m").history()["time"][0] is not None)
    )


def test_out_replaces_nothing_precious(predict, cli, tmp_path):
    predict(results(9), "--model", "league.model")
    cli("tournament", "--learners", "uniform", "--natures", "random:n=4,rounds=8", "--out", "runs")
    (log,) = (tmp_path / "runs").glob("*.jsonl")
    (tmp_path / "kept.csv").write_text("kept")
    (tmp_path / "kept.csv").chmod(0o444)
    os.link("history.csv", "linked.csv")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    targets = {
        "league.model": "a model",
        log: "stored run",
        "runs/olframe-results.json": "stored run",
        "kept.csv": "read-only",
    }
    file = "history.csv", "--game", "gambling"
    for command in (("predict", *file), ("backtest", *file), ("report", "runs", "--format", "csv")):
        for target, why in (targets | ({} if "runs" in command else {"linked.csv": "the history"})).items():
            status, _, err = cli(*command, "--out", target)
            assert (status, why in err) == (2, True), (command, target)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


def test_two_commands_at_once_both_keep_their_rows(tmp_path):
    commands = []
    for team in "ABC":
        (tmp_path / f"{team}.csv").write_text("".join(f"{team},{at},1\n" for at in range(2000)))
        command = [
            sys.executable,
            "-m",
            "olframe",
            "predict",
            f"{team}.csv",
            "--game",
            "gambling",
            "--model",
            "m",
        ]
        commands.append(
            subprocess.Popen([*command, "--learner", "elo"], cwd=tmp_path, stdout=subprocess.DEVNULL)
        )
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert Predictor.load(tmp_path / "m").rows == 6000
    assert sorted(file.name for file in tmp_path.iterdir()) == ["A.csv", "B.csv", "C.csv", "m"]


def test_a_misspelt_rename_is_refused_and_a_former_name_is_known(predict, cli, tmp_path):
    predict(daily(28), "--model", "m")
    assert "knows no 'Spian'" in cli("predict", "--model", "m", "--rename", "Spian", "Peru")[2]
    (tmp_path / "pairs.csv").write_text("Peru,Spain\nPerú,Spain\n", encoding="utf-8")
    _, out, err = cli("predict", "--model", "m", "--rename", "Peru", "Perú", "--pairs", "pairs.csv", "--csv")
    old, new = csv.DictReader(io.StringIO(out))
    assert (old["first_wins"], "unknown" in err) == (new["first_wins"], False)
