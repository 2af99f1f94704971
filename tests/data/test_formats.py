"""Every format gives the same table; several files are one; what is too large is refused."""

import datetime as dt
import gzip
import io
import json
import sys
import zipfile

import polars as pl
import pytest
import xlsxwriter

import olframe
from olframe import InputError, TooLarge
from olframe.data import delimited, unpacking
from reading import named_rows, notes, read

FRAME = pl.DataFrame(
    {
        "date": [dt.date(1970, 1, day) for day in (2, 3, 4)],
        "home": ["Köln", "Peru", "NA"],
        "away": ["Peru", "NA", "Köln"],
        "home_goals": [2, 0, 1],
        "away_goals": [1, 0, 4],
    }
)
CSV = FRAME.write_csv()
RECORDS = json.loads(FRAME.write_json())
ROWS = [("Köln", "Peru", 1), ("Peru", "NA", 0), ("NA", "Köln", -1)]
TABLE = [FRAME.columns, *FRAME.rows()]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for at, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(at, 0, row)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def parquet(frame):
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()


FORMATS = {
    "Excel": lambda: workbook(Results=TABLE),
    "Excel with a title and notes": lambda: workbook(
        About=[["Made by", "us"]], Results=[[], ["League table"], [], *TABLE], Empty=[]
    ),
    "Excel with times of day": lambda: workbook(
        Results=[["day", *FRAME.columns[1:], "start"], *([*row, dt.time(15)] for row in FRAME.rows())]
    ),
    "Excel with a formula filled down": lambda: workbook(Results=[*TABLE, *[[None] * 3 + ["=0", "=0"]] * 3]),
    "Excel with a row struck out": lambda: workbook(Results=[*TABLE, ["# 5 Jan", "Al", "Bo", 1, 0]]),
    "Parquet": lambda: parquet(FRAME.with_columns(turns=pl.lit([1, 2]))),
    "JSON": lambda: json.dumps(RECORDS, indent=2),
    "JSON around a list": lambda: json.dumps({"name": "League", "matches": RECORDS}),
    "JSON of columns": lambda: json.dumps(
        {key: dict(enumerate(row[key] for row in RECORDS)) for key in RECORDS[0]}
    ),
    "JSON lines": lambda: "".join(
        json.dumps({**row, "talk": talk}) + "\r\n\r\n"
        for row, talk in zip(RECORDS, ([1], {"a": 2}, "x"), strict=True)
    ),
    "gzipped JSON lines": lambda: gzip.compress(FRAME.write_ndjson().encode()),
    "zip": lambda: zipped({"README.txt": "Hello", "__MACOSX/._a.csv": "\0", "data/a.csv": CSV}),
    "a workbook in a zip": lambda: zipped({"a.xlsx": workbook(Results=TABLE)}),
}


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_rows(save, form):
    results = read(save(FORMATS[form](), "results"))
    assert named_rows(results) == ROWS
    assert (results["time"].tolist(), results.scores.tolist()) == ([1, 2, 3], [[2, 1], [0, 0], [1, 4]])


def test_a_workbooks_fault_is_named_by_its_row(save):
    rows = [[], ["Title"], *TABLE, [dt.date(1970, 1, 5), "Peru", "NA", "two", 0]]
    with pytest.raises(InputError, match=r"b\.xlsx#Results, row 7: 'two'"):
        read(save(workbook(Results=rows), "b.xlsx"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.xlsx", workbook(one=TABLE[:2], two=TABLE[:1] + TABLE[2:])),
        ("b.zip", zipped({"one": FRAME[:1].write_csv(), "two": FRAME[1:].write_csv()})),
    ],
    ids=["sheets", "files"],
)
def test_several_sheets_or_files_are_chosen_by_name(save, name, content):
    path = save(content, name)
    with pytest.raises(InputError, match=r"holds 'one', 'two'; name one, as in .*#one"):
        read(path)
    assert named_rows(read(f"{path}#two")) == ROWS[1:]
    assert named_rows(read(f"{path}#*")) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[Event "Club night"]\n[White "Al"]\n\n1. d4 d5 0-1\n', "is PGN, .* as a row of CSV"),
        ("<!DOCTYPE html>\n<html>", "is HTML or XML"),
        (b"SQLite format 3\0", "is SQLite"),
        ("graph [ node [ id 1 ] ]", "is GML, .* node-labels"),
        ('{"a": "x", "b": "y"}\n{"a": ', "not a valid table in JSON: .* line 2"),
        (b"PAR1 and no more", "not a valid table in Parquet"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_another_format_is_named(save, content, message):
    with pytest.raises(InputError, match=message):
        read(save(content))


def test_several_files_are_one_table(save, tmp_path):
    first = save(FRAME[:1].write_csv(separator=";"), "1.csv")
    second = save(parquet(FRAME[1:, ::-1].with_columns(neutral=True)), "2.csv")
    for source in ([first, second], tmp_path / "*.csv", [FRAME[:1], second]):
        results = read(source)
        assert (named_rows(results), results["time"].tolist()) == (ROWS, [1, 2, 3])
        assert results["neutral"].tolist() == [False, True, True]
    assert olframe.Predictor().learn_many(str(tmp_path / "*.csv")).rows == 3


def test_one_of_several_files_settles_the_dates_of_all(save):
    files = [
        save(f"date,winner,loser\n{date},A,B\n", f"{at}.csv")
        for at, date in enumerate(["02/01/1970", "13/01/1970"])
    ]
    assert read(files)["time"].tolist() == [1, 12]


def test_a_fault_in_one_of_several_files_names_it(save):
    first = save(CSV, "1.csv")
    with pytest.raises(InputError, match=r"2\.csv, line 3: 'x' in column 'home_goals'"):
        read([first, save(CSV.replace("0,0", "x,0"), "2.csv")])
    with pytest.raises(InputError, match=r"2\.csv has no column 'away_goals'"):
        read([first, save(FRAME.drop("away_goals").write_csv(), "2.csv")])
    with pytest.raises(InputError, match="no header, and differ in width"):
        read([save("A,B,1\n", "3.csv"), save("7,A,B,1\n", "4.csv")])
    assert notes([first, save(CSV.replace("0,0", ","), "2.csv")])[-1].endswith("2.csv, line 3).")


@pytest.mark.parametrize(
    ("command", "said"), [("predict", "Köln"), ("backtest", "3 results"), ("replay", "3 rows")]
)
def test_commands_take_standard_input_and_several_files(cli, save, monkeypatch, command, said):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(FRAME[:1].write_csv().encode())))
    )
    status, out, _ = cli(command, "-", save(FRAME[1:].write_ndjson()))
    assert (status, said in out) == (0, True)


def test_pairs_come_in_any_format(cli, save):
    pairs = save(workbook(Next=[["week", "ground", "away", "home"], [1, "Lima", "NA", "Peru"]]), "next.xlsx")
    assert cli("predict", save(CSV), "--pairs", pairs, "--csv")[1].splitlines()[1].startswith("Peru,NA,")


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})], ids=["gzip", "zip"])
def test_a_file_that_unpacks_too_far_is_refused(save, monkeypatch, pack):
    monkeypatch.setattr(unpacking, "_ALWAYS_UNPACKED", 10**5)
    with pytest.raises(TooLarge, match="unpacks to over"):
        read(save(pack(b"a,b,1\n" * 10**5)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "a,b,1\n" * 10**5, "the 100,000 rows of"),
        (lambda: gzip.compress(b"x" * 10**7), "reading the first"),
        (lambda: parquet(pl.DataFrame({"a": [1] * 10**5})), "the 100,000 rows of"),
        (lambda: workbook(a={0: ["a", "b"], 10**6: ["x"]}), "reaches cell B1000001"),
    ],
)
def test_a_table_too_large_for_the_memory_is_refused(save, monkeypatch, make, message):
    monkeypatch.setenv("OLFRAME_MEMORY_GB", "0.01")
    with pytest.raises(TooLarge, match=message):
        read(save(make()))


def test_lines_and_names_past_their_limits_are_refused(save):
    with pytest.raises(TooLarge, match="line 2 has over 10,000,000 characters"):
        read(save("a,b,1\n" + "x" * delimited.LONGEST_LINE + ",b,1\n"))
    with pytest.raises(TooLarge, match="line 2 has over 20,000 cells"):
        read(save("a,b,1\n" + "x," * 30_000))
    with pytest.raises(InputError, match=r"line 2: .* too long for a name"):
        read(save("a,b,1\n" + "x" * 100_000 + ",b,-1\n"))


def test_one_long_name_does_not_pad_the_others(cli, save):
    out = cli("predict", save(f"winner,loser\nA,B\nB,{'x' * 5000}\n"))[1]
    assert sorted(len(line) > 100 for line in out.splitlines()) == [False, False, False, True]


def test_files_with_different_conventional_headings_are_one_table(save):
    second = FRAME[1:, ::-1].write_csv(include_header=False)
    files = [
        save(FRAME[:1].write_csv(), "1.csv"),
        save("FTAG,FTHG,AwayTeam,HomeTeam,Day\n" + second, "2.csv"),
    ]
    results = read(files)
    assert (named_rows(results), results["time"].tolist()) == (ROWS, [1, 2, 3])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("winner,loser\nA,B\n", "none is in every file; head the files alike"),
        ("home,away,away_win\nA,B,1\n", r"1\.csv has no column 'away_win'"),
        ("home,away,team1,team2,home_win\nA,B,X,Y,1\n", "; choose --items home away$"),
    ],
)
def test_only_readings_that_fit_every_file_are_offered(save, second, message):
    with pytest.raises(InputError, match=message):
        read([save("home,away,home_win\nA,B,1\n", "1.csv"), save(second, "2.csv")])


def test_all_sheets_are_those_with_the_columns(save):
    sheets = {"Table": [["Team", "Points"], ["Peru", 1]], "one": TABLE[:2], "two": TABLE[:1] + TABLE[2:]}
    path = save(workbook(**sheets), "b.xlsx")
    assert named_rows(read(f"{path}#*")) == ROWS
    assert notes(f"{path}#*")[0].endswith("Left out the sheets that lack the columns: 'Table'.")
    assert named_rows(read(f"{path}#ONE")) == ROWS[:1]
