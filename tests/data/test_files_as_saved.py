"""A table reads the same however it was saved, or gets a message that names the cause."""

import csv
import gzip
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from olframe import InputError
from olframe.data import delimited
from olframe.data.columns import Columns, Reading
from olframe.data.pairs_table import read_pairs
from olframe.data.results_table import read_results
from olframe.data.times import to_days
from olframe.data.words import clean_name
from reading import named_rows, notes, read

BODY = "Curaçao,NA,1\nNA,New Zealand,0.5\nNew Zealand,Curaçao,0\n"
CLEAN = "home,away,result\n" + BODY
ROWS = [("Curaçao", "NA", 1), ("NA", "New Zealand", 0), ("New Zealand", "Curaçao", -1)]


SAVED = {
    "clean": CLEAN,
    "no header": BODY,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "the same without a header": BODY.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "a no-break space": CLEAN.replace("New Z", "New\u00a0Z", 1),
    "a doubled space": CLEAN.replace("New Z", "New  Z", 1),
    "invisible marks": CLEAN.replace("Curaçao", "\ufeffCura\u00adçao\u200b", 1),
    "title": "League results, 2024\n\n" + CLEAN,
    "title from a spreadsheet": "League results,,\nExported:,2024-05-01,\n,,\n" + CLEAN,
    "groups above the header": "Sides,,Values\n" + CLEAN,
    "title without a header": "League results\n" + BODY,
    "comments": "# home and away\n% more\n" + CLEAN + "# the end\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "quotes after spaces": re.sub(r"[^,\n]+", r' "\g<0>"', CLEAN),
    "separators at the end": CLEAN.replace("\n", ",\n"),
    "separators at the end of rows only": "home,away,result\n" + BODY.replace("\n", ",\n"),
    "one accent decomposed": CLEAN.replace("ç", "c\u0327", 1),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip under any name": gzip.compress(CLEAN.encode(), mtime=0),
    "a row commented out": CLEAN.replace("\nNA", "\n# Peru,NA,1\nNA"),
    "the same with no space": CLEAN.replace("\nNA", "\n#Peru,NA,1\nNA"),
    "a header written as a comment": "# " + CLEAN,
    "the header again": CLEAN.replace("\nNA", "\n\ufeffhome,away,result\nNA"),
    "an extra cell": CLEAN.replace("0.5", "0.5,rain"),
    "cells missing at the end": CLEAN.replace("result", "result,crowd,referee").replace("0.5", "0.5,900"),
    "prose over several lines": 'home,away,result,"what was\nsaid"\n'
    + BODY.replace("\n", ',"' + '# So\n|a|b|\nx=f(""i"");\n' * 9000 + '"\n'),
    "spaces as separators": BODY.replace("New Zealand", '"New Zealand"').replace(",", "  "),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_rows(save, form):
    assert named_rows(read(save(SAVED[form]))) == ROWS


@pytest.mark.parametrize("form", [form for form, text in SAVED.items() if "result" in str(text)[:60]])
def test_every_form_gives_the_same_rows_by_position_or_heading(save, form):
    path = save(SAVED[form])
    assert named_rows(read(path, items=(1, "2"), outcome=3)) == ROWS
    if "without" not in form:
        assert named_rows(read(path, items=("HOME", " Away"), outcome="Result")) == ROWS


def test_headings_match_whatever_joins_their_words(save):
    path = save("Away Team,homeTeam,x,y\nA,B,1,2\n")
    assert named_rows(read(path, items=("home_team", "away_team"), scores=("y", "x"))) == [("B", "A", 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,r\nA,B,1\n\nB,C,oops\nC,A,-1\n", "line 4: 'oops' in column 'r'"),
        ("Al,Bo,oops\nBo,Cy,1\nCy,Al,-1\n", "line 1: 'oops' in column 3"),
        ("Title\n\na,b,r\nA,B,1\nB;C;1\nC,A,-1\n", "line 5: 'B;C;1' has 1 cell, but the header has 3"),
        ("a,b,r\nA,B,1\nKorea, North,C,-1\nA,C,1\n", "line 3: 'C' in column 'r'"),
        ("Korea, North,C,-1\nA,B,1\nA,C,1\n", "line 1: 'C' in column 3"),
        ("a,b,r\nA,B,1\nB,C,0,5\nA,C,1\n", "line 3: .* has 4 cells"),
        ("winner,loser\nA,B\nKorea, North,B\n", "line 3: the row has extra cells and a new name"),
        ("winner,loser\nA,B\nloser,winner\nB,C\n", "line 3: 'loser' .* another layout"),
        ('a,b,r\n"A\nA",B,1\n,C,-1\n', "line 4: the empty cell in column 'a' should hold a name"),
        ('a,b,r\nA,B,1\n"B,C,1\nC,A,1\n', "line 3: a quotation mark"),
        ("a,b,r\nA,B,inf\nA,C,1\nB,C,-1\n", "line 2: 'inf'"),
        ("p,q,r,s\nA,B,1,2\n", "--items COL COL and --outcome.*'p', 'q', 'r', 's'"),
        ("", "is empty"),
        (CLEAN.encode("utf-16-le"), "not text in UTF-8, UTF-16 or Windows-1252"),
        (b"a,b,r\n\x81\x8d,B,1\n", "not text in UTF-8, UTF-16 or Windows-1252"),
    ],
)
def test_a_fault_is_named(save, text, message):
    with pytest.raises(InputError, match=message):
        read(save(text))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"items": ("hom", "away")}, r"no column 'hom' \(did you mean 'home'\?\)"),
        ({"items": (0, 1)}, "positions start from 1"),
        ({"items": "home"}, "must each be two columns"),
        ({"items": (1, 1)}, "'home' is given twice"),
        ({"outcome": 3, "winner_first": True}, "only one of"),
    ],
)
def test_wrong_columns(save, columns, message):
    with pytest.raises(InputError, match=message):
        read(save(CLEAN), **columns)


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("rater,ratee,sign\nAl,Bo,+\nBo,Cy,-\n", [1, -1]),
        ("HomeTeam,AwayTeam,FTR\nx,y,H\ny,z,A\nx,z,D\n", [1, -1, 0]),
        ("Al,Bo,draw\nCy,Di,1\nDi,Ed,0\n", [0, 1, -1]),
        ("Al,Bo,Bo\nCy,Di,Cy\n", [-1, 1]),
    ],
)
def test_a_header_is_told_from_a_first_row(save, text, outcomes):
    assert read(save(text)).outcomes.tolist() == outcomes
    assert not any("header" in note for note in notes(save(text)))


def test_months_and_years_of_two_digits(save):
    assert read(save("A,B,1,1970-02\nB,C,-1,13/01/70\n"), time=4)["time"].tolist() == [31, 12]
    with pytest.raises(InputError, match=r"line 1: '31/12/65' .* with the century"):
        read(save("A,B,1,31/12/65\nB,C,-1,13/01/70\n"), time=4)


def test_a_time_in_a_file_is_exactly_the_time_given_alone(save):
    texts = ["1872-11-30", "1999-12-31 23:59:59.25", "2024-02-29T01:02:03Z", "2024-03-01T00:00:00+02:00"]
    history = read(save("".join(f"A,B,1,{text}\n" for text in texts)), time=4)
    assert history["time"].tolist() == list(map(to_days, texts))


def test_gzip(save):
    packed = gzip.compress(("\ufeff" + CLEAN.replace("\n", "\r\n")).encode())
    assert named_rows(read(save(packed, "table.csv.GZ"))) == ROWS
    with pytest.raises(InputError, match="truncated gzip"):
        read(save(packed[:-9], "table.csv.gz"))


def test_a_curly_apostrophe_is_a_straight_one(save):
    history = read(save("a,b,winner\nO’Neil,Li,O'Neil\nLi,O'Neil,O’Neil\n"))
    assert named_rows(history) == [("O'Neil", "Li", 1), ("Li", "O'Neil", -1)]


def test_ids_saved_as_floats_are_the_same_ids(save):
    history = read(save("a,b,winner\n701.0,8,701.0\n8.0,7.01E+02,701.0\n8.0,9,draw\n"))
    assert named_rows(history) == [("701", "8", 1), ("8", "701", -1), ("8", "9", 0)]
    assert read(save("a,b,r\n1.0,1.5,1\n1,2.0,-1\n")).names == ["1.0", "1.5", "1", "2.0"]


@pytest.mark.parametrize("text", ["date,loser,winner\n2024,B,A\n", "Winner,Loser,score\nA,B,6-4\n"])
def test_three_columns_that_name_the_winner_and_the_loser(save, text):
    assert named_rows(read(save(text), winner_first=True)) == [("A", "B", 1)]


def test_fixtures_may_have_a_spreadsheets_dates_but_no_plain_numbers(save):
    _, reading = read_results(
        save("date,a,b,r\n2024-01-31,A,B,1\n"), items=("a", "b"), outcome="r", time="date"
    )
    with pytest.raises(InputError, match="a time would be read as a plain number, but as a date"):
        read_pairs(save("date,a,b\n7,A,B\n"), reading)
    assert read_pairs(save("date,a,b\n45667,A,B\n"), reading)[0]["time"].tolist() == [to_days("2025-01-10")]
    with pytest.raises(InputError, match="needs two columns of names"):
        read_pairs(save("date,a\n2024-02-01,A\n"), reading)


def test_a_repeated_heading_needs_a_position(save):
    with pytest.raises(InputError, match="several columns 'team'; give a position: 1 or 2"):
        read(save("team,team,r\nA,B,1\n"), items=("team", 2))


def test_rows_left_out_are_counted(save):
    history, reading = read_results(
        save("d,a,b,x,y\n1,A,B,1,0\n2,Z,Z,1,0\n3,A,C,,\n,,,,\nTBD,Y,,NA,NA\n"),
        items=("a", "b"),
        scores=("x", "y"),
        time="d",
    )
    assert named_rows(history) == [("A", "B", 1)]
    assert history.names == ["A", "B"]
    assert reading.notes == (
        "Left out 2 rows not yet played, with no result (the first is line 4).",
        "Left out 1 row pairing an item with itself (line 3).",
    )


def test_hashtags_are_names(save):
    assert read(save("a,b,r\n#one,#two,1\nx,y,1\ny,z,-1\nz,x,1\n")).names[:2] == ["#one", "#two"]


def test_a_short_row_is_not_yet_played(save):
    assert "1 row not yet played, with no result (line 3)" in notes(save("a,b,r\nA,B,1\nB,C\nC,A,-1\n"))[-1]


def test_a_header_alone_is_an_empty_history(save):
    assert len(read(save("home,away,result\n"))) == 0
    assert len(read(save("d,a,b,x,y\n"), items=(2, 3), scores=("x", "y"), time="d")) == 0


def test_names_are_kept_as_written(save):
    history, reading = read_results(save('007,7,1\nnull,O"Neil,-1\n#1,nan,1\nPeru,peru,1\n'))
    assert history.names == ["007", "7", "null", 'O"Neil', "#1", "nan", "Peru", "peru"]
    assert "'Peru', 'peru'" in reading.notes[0]


NAMES = st.text("ab, ;\"'\n\té", min_size=1, max_size=4).map("n{}n".format).map(clean_name)


@given(st.lists(st.tuples(NAMES, NAMES, st.sampled_from([-1, 1])), max_size=30), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back_across_blocks(tmp_path_factory, written, separator):
    text = io.StringIO()
    plain = [("p", "q", 1)] * 40
    csv.writer(text, delimiter=separator).writerows([("x", "y", "z"), *plain, *written, *plain])
    path = tmp_path_factory.mktemp("blocks") / "table.csv"
    path.write_bytes(text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CHARACTERS", 50)
        assert named_rows(read(path)) == plain + [row for row in written if row[0] != row[1]] + plain
        path.write_bytes(f"{text.getvalue()}p{separator}q{separator}what".encode())
        line = text.getvalue().count("\n") + 1
        with pytest.raises(InputError, match=f"line {line}: 'what'"):
            read(path)


def pairs(found):
    return [(found.names[a], found.names[b]) for a, b in found.pairs.tolist()]


@pytest.mark.parametrize("header", ["", "home,away\n", "Team 1,Team 2\n", "a,b\n", "home_team,away_team\n"])
def test_a_plain_file_of_pairs_ignores_the_historys_columns(save, header):
    path = save(header + "Peru,Chile\n\nSpain,Italy\n")
    earlier = Reading(Columns(items=("home_team", "away_team"), time="date", neutral="neutral"))
    found, _ = read_pairs(path, earlier)
    assert pairs(found) == [("Peru", "Chile"), ("Spain", "Italy")]
    assert "time" not in found
    assert pairs(read_pairs(path, items=(2, 3), time=1)[0]) == pairs(found)


@pytest.mark.parametrize("text", ["a,b\n", "a,b\nc,d\n", "Team A,Team B\nTeam C,Team D\n", "1,2\n3,4\n"])
def test_names_that_sound_like_headings_are_pairs(save, text):
    known = set(re.split("[,\n]", text))
    assert len(read_pairs(save(text), known=known)[0]) == text.count("\n")


def test_fixtures_keep_their_order_times_and_grounds(save):
    path = save("date,h,a,hs,as,neutral\n1970-01-03,A,B,,,TRUE\n,C,A,,,\n")
    found, _ = read_pairs(path, items=("h", "a"), time="date", neutral="neutral")
    assert pairs(found) == [("A", "B"), ("C", "A")]
    assert found["time"].tolist() == pytest.approx([2, float("nan")], nan_ok=True)
    assert found["neutral"].tolist() == [True, False]


@pytest.mark.parametrize("mark", ["#", "# ", "% "])
@pytest.mark.parametrize("header", ["home,away,result\n", "# home,away,result\n", "# A league\n"])
def test_rows_that_are_commented_out_are_counted(save, mark, header):
    path = save(f"{header}{mark}Peru,NA,1\n{BODY * 99}# played late, in rain\n{mark}NA,Peru,0\n")
    assert notes(path)[0] == "Left out 2 rows commented out (the first is line 2)."


def test_a_row_of_totals_is_no_result(save):
    path = save("home,away,hg,ag\nA,B,1,0\nB,C,2,2\nTotal,,3,2\n")
    assert named_rows(read(path)) == [("A", "B", 1), ("B", "C", 0)]
    assert notes(path)[0] == "Left out 1 row at the end, with no names (line 4)."
