import numpy as np
import polars as pl
import pytest

import olframe
from olframe import InputError
from olframe.data.columns import Ambiguous, Reading
from olframe.data.pairs_table import read_pairs
from olframe.data.results_table import each_game_once, read_results
from olframe.data.values import decoded, encoded


@pytest.fixture
def read(save):
    """Rows are parted by spaces."""
    return lambda text, earlier=None, **options: read_results(
        save(text.replace(" ", "\n")), earlier, **options
    )


def values(rows, name):
    return [decoded(value, rows.words) for value in rows[name].tolist()]


def said(reading):
    return " ".join(reading.notes)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b,won A|B,C|D,1 A|C|E,B|,0", {}),
        ("a,b,won A/B,C/D,1 A/C/E,B,0", {"members": "/"}),
        ("a1,a2,a3,b1,b2,won A,B,,C,D,1 A,C,E,NA,B,0", {"items": ("a1+a2+a3", "b1+b2"), "outcome": "won"}),
        ("A,B,,C,D,1 A,C,E,,B,0", {"items": ([1, 2, 3], [4, 5])}),
    ],
)
def test_teams_are_read_and_remembered(read, text, options):
    rows, reading = read(text, **options)
    again, _ = read(text, Reading.from_record(reading.to_record()))
    for each in (rows, again):
        assert each.teams() == [["A", "B"], ["C", "D"], ["A", "C", "E"], ["B"]]
        assert each.outcomes.tolist() == [1, -1]


def test_other_marks_are_not_taken_for_separators_unasked(read):
    with pytest.raises(Ambiguous, match="--members / or --members none"):
        read("winner,loser A/B,C/D A/C,B/D")
    rows, reading = read("winner,loser org/one,org/two org/one,lab/three")
    assert (rows.is_duels, "if they are teams, give --members /" in said(reading)) == (True, True)
    assert read("winner,loser A|B,C|D", members="none")[0].names == ["A|B", "C|D"]


def test_an_events_rows_may_be_anywhere(read):
    rows, reading = read(
        "race,date,driver,position,grid,track "
        "GP,2024-05-01,A,2nd,1, GP,2023-05-01,A,1,5,dry GP,2024-05-01,B,1,2,wet GP,2023-05-01,C,DNF,6,dry "
        "GP,2023-05-01,B,Ret,,dry GP,2023-05-01,D,DNS,8,dry solo,2024-06-01,A,1,1, next,2025-01-01,A,,1,",
        before=["grid"],
        context="track",
    )
    assert (rows["sides"].tolist(), rows.teams()) == ([2, 3], [["A"], ["B"], ["A"], ["C"], ["B"]])
    assert rows["place"].tolist() == [2, 1, 1, 2, 2]
    assert values(rows, "before/grid") == [1, 2, 5, 6, None]
    assert values(rows, "context/track") == ["wet", "dry"]
    for note in (
        "did not start (line 7)",
        "one side (line 8)",
        "no result (line 9)",
        "2 entrants who did not",
    ):
        assert note in said(reading)


def test_entrants_form_teams(read):
    text = "game,team,player,place,pts,age 1,x,A,2,3,20 1,y,B,1,9,30 1,x,C,2,3,24 2,x,B,1,0,1 2,y,A,2,5,1"
    rows, reading = read(text, place="place", scores="pts", before="age")
    assert rows.teams() == [["A", "C"], ["B"], ["B"], ["A"]]
    assert (values(rows, "before/age"), values(rows, "score")) == ([22, 30, 1, 1], [3, 9, None, None])
    assert "only the places count" in said(reading)
    assert read(text, scores="pts")[0]["place"].tolist() == [2, 1, 2, 1]
    assert len(read("race,team,driver,place 1,x,A,1 1,x,B,2 1,y,C,3")[0].teams()) == 3


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("winner,loser A|B,C|D A|B,B|C", {}, "line 3: 'B' is on both sides"),
        ("winner,loser A|B,C|D A|B,A|B", {}, "line 3: the same team"),
        ("winner,loser A|B,C|D A|B,|", {}, "line 3: a team is empty"),
        ("race,name,place 1,A,1 1,B,2 1,A,3", {}, "line 4: 'A' .* twice in one event"),
        ("race,name,place 1,A,1 1,B,good", {}, "line 3: 'good' .* not a number"),
        ("race,name,place 1,A,1 1,B,", {}, "line 3: the empty cell"),
        ("race,name,place 1,A,1 ,B,2", {}, "line 3: .* should name the event"),
        ("race,name,place,t 1,A,1,x 1,B,2,x 1,C,3,y", {"team": "t"}, "line 3: .* teammate"),
        ("race,name,place,c 1,A,1,wet 1,B,2,dry", {"context": "c"}, "line 3: 'dry' .* differs"),
        ("race,name,place 1,A,1 1,B,2", {"before": "place"}, "gives the result away"),
        ("home,away,hg,ag,FTR A,B,1,0,H", {"context": "FTR"}, "gives the result away"),
        ("home,away,hg,ag A,B,1,0", {"before": [("hg", "ag")]}, "gives the result away"),
        ("winner,loser,winner_age A,B,20", {"context": "winner_age"}, "gives the result away"),
        ("winner,loser,p,q A,B,2,2 A,B,-150,130", {"odds": ("p", "q")}, "line 3: odds cannot be negative"),
        ("race,name,place,p 1,A,1,2 1,B,2,3 1,C,3,-4", {"odds": "p"}, "line 2: in this row's event, odds"),
        ("winner,loser,p A,B,2.5", {"odds": "p"}, "line 2: '2.5' .* no probability"),
        ("winner,loser,p A,B,2", {"before": "p"}, "first side's column, and the second's"),
    ],
)
def test_bad_input_is_named(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_values_are_those_that_learn_would_give(read):
    cells = ["Clay", "clay", "3", "NA", "na", "", "1e200", "true", "Côte"]
    rows, _ = read("winner,loser,c " + " ".join(f"A,B,{cell}" for cell in cells), context="c")
    np.testing.assert_array_equal(rows["context/c"], [encoded(cell, {}) for cell in cells])
    rows, _ = read("home;away;result;o1;oX;o2 A;B;1;1,5;4;6,25 A;B;-1;;3;2", odds=("o1", "oX", "o2"))
    assert (values(rows, "odds"), values(rows, "draw_odds")) == ([1.5, 6.25, None, None], [4, None])
    assert values(read("winner,loser,p A,B,0.75", odds="p")[0], "odds") == [0.75, 0.25]


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("loser,winner,loser_rank,winner_rank", {"before": [("winner_rank", "loser_rank")]}),
        ("loser,winner,LRank,WRank", {"before": {"rank": ("LRank", "WRank")}}),
        ("loser,winner,rank1,rank2", {"before": [(3, 4)]}),
        ("loser,winner,rank1,rank2", {"before": [("rank1", "rank2")], "items": ("loser", "winner")}),
        ("loser,winner,rank1,rank2", {"before": [("rank2", "rank1")], "items": ("winner", "loser")}),
    ],
)
def test_a_sides_columns_stay_with_it(read, save, header, options):
    rows, reading = read(text := f"{header} B,A,20,10", **options)
    for each in (rows, read(text, reading)[0], read(text, reading, **options)[0]):
        assert (each.teams(), values(each, "before/rank")) == ([["A"], ["B"]], [10, 20])
    coming, _ = read_pairs(save("first,second,rank1,rank2\nB,A,21,11"), reading)
    assert values(coming, "before/rank") == [21, 11]


def test_games_listed_from_both_sides(read):
    text = "date,team,opponent,result,own,other,venue 2024-01-01,A,B,L,1,2,home 2024-01-01,B,A,W,2,1,away"
    rows, _ = each_game_once(*read(text, before={"rank": ("own", "other")}))
    assert (rows.teams(), values(rows, "before/rank")) == ([["B"], ["A"]], [2, 1])
    with pytest.raises(InputError, match="line 2: the context 'venue' differs"):
        each_game_once(*read(text, context="venue"))


def test_a_later_file_may_lack_a_column(read, save):
    _, first = read("winner,loser,surface A,B,clay", context="surface")
    for options in ({}, {"context": "surface"}):
        rows, second = read("winner,loser A,B", first, **options)
        assert (rows.information, "lacks 'surface'" in said(second)) == ([], True)
    assert values(read("winner,loser,surface A,B,grass", second)[0], "context/surface") == ["grass"]
    files = [save("winner,loser\nA,B", "1.csv"), save("winner,loser,surface\nA,B,clay", "2.csv")]
    assert values(read_results(files, context="surface")[0], "context/surface") == [None, "clay"]


def test_telling_columns_and_ids_get_a_note(monkeypatch):
    monkeypatch.setattr("olframe.data.information.MOST_IDS", 50)
    one, two, noise = np.random.default_rng(0).normal(size=(3, 100))
    frame = pl.DataFrame(
        {"x1": one, "x2": two, "noise": noise, "result": np.sign(one - two), "up": one > two}
    )
    frame = frame.with_columns(home=pl.lit("A"), away=pl.lit("B"), id=pl.format("id{}", "noise"))
    rows, reading = read_results(frame, before=[("x1", "x2")], context=["up", "noise", "id"])
    assert [note.split()[2] for note in reading.notes if "tells nearly every" in note] == ["'up'", "'x'"]
    assert ("context/id" in rows, "as ids are" in said(reading)) == (False, True)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("winner,loser\nA|B,C|D", {}, "holds teams"),
        ("race,name,place\n1,A,1\n1,B,2", {}, "holds events"),
        ("winner,loser,c\nA,B,x", {"context": "c"}, "no side information"),
        ("source,target,sign,c\nA,B,1,x", {"context": "c"}, "no side information"),
    ],
)
def test_replay_refuses_what_it_cannot_play(save, text, options, message):
    with pytest.raises(InputError, match=message):
        olframe.replay(save(text), **options)
