"""Conventional headings need no flags, and results are read the right way round."""

import shlex

import pytest

import olframe
from olframe import InputError
from olframe.data.pairs_table import read_pairs
from olframe.data.results_table import read_results
from olframe.data.sources import settle_game
from olframe.data.times import to_days
from reading import named_rows, notes, read


def winners(results):
    return [
        first if outcome > 0 else second if outcome else None
        for first, second, outcome in named_rows(results)
    ]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (
            "Div,HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTHG,HTAG,HS,AS\nE,Al,Bo,2,1,H,0,1,3,9",
            "HomeTeam AwayTeam --scores FTHG FTAG",
        ),
        (
            "Visitor,Visitor Pts,Home,Home Pts,Neutral\nAl,99,Bo,90,no",
            "Home Visitor --scores 'Home Pts' 'Visitor Pts' --neutral Neutral",
        ),
        ("Event,White,Black,Result,WhiteElo,BlackElo\nx,Bo,Al,0-1,2000,2100", "White Black --outcome Result"),
        (
            "loser_id,loser_name,winner_id,winner_name,score\n1,Bo,2,Al,6-4 6-3",
            "winner_name loser_name --winner-first",
        ),
        ("model_x,model_y,winner,left,right\n7,8,right,Bo,Al", "left right --outcome winner"),
        ("winner,model_a,model_b\nmodel_b,Bo,Al", "model_a model_b --outcome winner"),
        (
            "model_a,model_b,winner_model_a,winner_model_b,winner_tie\nBo,Al,0,1,0",
            "model_a model_b --scores winner_model_a winner_model_b",
        ),
        ("home,away,winner,loser\nBo,Al,Al,Bo", "home away --outcome winner"),
        (
            "Season,WTeamID,WScore,LTeamID,LScore,WLoc\n2019,Al,81,Bo,64,N",
            "WTeamID LTeamID --winner-first --scores WScore LScore",
        ),
        (
            "hometeam,awayteam,homescore,awayscore\nBo,Al,0,1",
            "hometeam awayteam --scores homescore awayscore",
        ),
        ("Winner/tie,Loser/tie\nAl,Bo", "Winner/tie Loser/tie --winner-first"),
        ("Winner,Loser,WPts,LPts\nAl,Bo,900,100", "Winner Loser --winner-first"),
        ("home,visitor,FT,result\nBo,Al,0-2,A", "home visitor --outcome FT"),
        ("home,visitor,result\nBo,Al,A", "home visitor --outcome result"),
        ("home,visitor,FT,hgoal,vgoal,result\nBo,Al,0-2,0,2,A", "home visitor --scores hgoal vgoal"),
        ("first,second,score1,score2,result\nBo,Al,0,2,-1", "first second --scores score1 score2"),
        ("Visitor/Neutral,PTS,Home/Neutral,PTS\nAl,99,Bo,90", "Home/Neutral Visitor/Neutral --scores 4 2"),
        ("Round,Team 1,FT,Team 2\n1,Bo,0-2,Al", "'Team 1' 'Team 2' --outcome FT"),
    ],
)
def test_conventional_headings_need_no_flags(save, text, flags):
    path = save(text)
    assert (winners(read(path)), notes(path)) == (["Al"], (f"Read with --items {flags}.",))
    assert settle_game(path)[0] == "gambling"


def test_odds_are_no_names(save):
    with pytest.raises(InputError, match="say which columns"):
        read(save("local,visitante,1,X,2,result\nAl,Bo,1.5,3,4,1\n"))


def test_a_signed_network_is_max_cut(save):
    assert olframe.read_recording(save("source,target,rating\n1,2,5\n2,3,-1\n")).game.kind == "max-cut"


def test_scores_follow_the_items_that_are_named(save):
    results = read(save("home,away,home_score,away_score\nAl,Bo,2,1\n"), items=("away", "home"))
    assert (named_rows(results), results.scores.tolist()) == ([("Bo", "Al", -1)], [[1, 2]])


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("round,away,home,score\n1,Al,Bo,3-1\n", ["--items home away", "--items away home"]),
        ("a,b,result\nAl,Bo,1\nBo,Cy,-1\n", ["--game gambling", "--game max-cut"]),
        (
            "team1,team2,player1,player2,result\nX,Y,Al,Bo,W\n",
            ["--items team1 team2", "--items player1 player2"],
        ),
        (
            "home,away,home_score,away_score,winner\nAl,Bo,68,72,Al\n",
            ["--scores home_score away_score", "--outcome winner"],
        ),
        ("start,end,winner,loser\n2024-01-01,2024-01-02,Al,Bo\n", ["--time start", "--time end"]),
    ],
)
def test_two_plausible_readings_get_a_command_each(cli, save, text, choices):
    path = save(text, "my results.csv")
    status, out, err = cli("predict", path, "--csv")
    commands = [line.strip() for line in err.splitlines()[1:]]
    assert (status, out) == (2, "")
    assert commands == [f"olframe predict {shlex.quote(str(path))} --csv {choice}" for choice in choices]
    assert [cli(*shlex.split(command)[1:])[0] for command in commands] == [0, 0]


@pytest.mark.parametrize(
    ("header", "cells", "won"),
    [
        ("a,b,loser", "Bo|Al|draw", ["Al", "Bo", None]),
        ("left,right,loser", "right|left", ["Al", "Bo"]),
        ("home,away,away_win", "0|1", ["Al", "Bo"]),
        ("home,away,home_win", "true|false", ["Al", "Bo"]),
        ("away,home,home_win", "no|yes", ["Al", "Bo"]),
        ("home,away,home_lost", "0|1", ["Al", "Bo"]),
        ("team1,team2,away_win", "0|1", ["Al", "Bo"]),
        ("white,black,black_result", "L|W|D", ["Al", "Bo", None]),
        ("a,b,b_wins", "0|1", ["Al", "Bo"]),
        ("a,b,first_won", "1|0", ["Al", "Bo"]),
        ("p,q,y", "1|-1", ["Al", "Bo"]),
        ("player0,player1,winner", "0|1", ["Al", "Bo"]),
        ("player0,player1,winner", "1", ["Bo"]),
        ("player1,player2,winner", "1|2|0", ["Al", "Bo", None]),
        ("player2,player1,winner", "2|1", ["Al", "Bo"]),
        ("a,b,winner", "1|2|tie", ["Al", "Bo", None]),
        ("a,b,loser", "2|1", ["Al", "Bo"]),
        ("a,b,result", "1-0|*|0-1", ["Al", "Bo"]),
        ("a,b,result", "2-1|P|0 – 3 (0-1)|#N/A|1:1|P-P", ["Al", "Bo", None]),
        ("winner,loser,draw", "false|true|", ["Al", None, "Al"]),
        ("winner,loser,result", "1-0|0-1||draw|0.5", ["Al", "Al", "Al", None, None]),
        ("home,away,away_win,draw", "0,0|1,0|0,1", ["Al", "Bo", None]),
        ("black,white,result", "0-1|1-0", ["Al", "Bo"]),
        ("winner,loser,weight", "0.5", ["Al"]),
        ("l_name,w_name", "", ["Bo"]),
    ],
)
def test_outcomes_are_read_the_right_way_round(save, header, cells, won):
    assert winners(read(save("\n".join([header, *(f"Al,Bo,{cell}" for cell in cells.split("|"))])))) == won


@pytest.mark.parametrize(
    "header", ["a,b,winner", "player1,player2,winner", "home,away,loser", "player0,player1,result"]
)
def test_a_winner_of_0_or_1_is_refused_where_nothing_says_which_is_which(save, header):
    with pytest.raises(
        InputError, match=r"line 3: '0' .* the winner's position or whether the first side won"
    ):
        read(save(f"{header}\nAl,Bo,1\nBo,Cy,0\n"))


def test_a_score_in_one_cell_is_a_score_in_later_files_too(save):
    results, reading = read_results(save("home,away,score\nAl,Bo,3-1\nBo,Cy,1-0\n"))
    assert results.scores.tolist() == [[3, 1], [1, 0]]
    assert read(save("home,away,score\nAl,Bo,0-1\n"), earlier=reading).scores.tolist() == [[0, 1]]


def test_postponed_scores_are_no_result(save):
    assert len(read(save("home,away,hg,ag\nAl,Bo,P,P\nAl,Bo,#N/A,#N/A\nAl,Bo,1,0\n"))) == 1


LADDER = [(a, b) for a in "ABCD" for b in "ABCD" if a < b] * 5


@pytest.mark.parametrize(
    ("header", "result", "options"),
    [
        ("winner,loser,winner_score,loser_score", "11,7", {}),
        ("winner,loser,ws,ls", "11,7", {"items": (1, 2), "scores": (3, 4)}),
        ("p,q,x,y", "11,7", {"items": (1, 2), "scores": (3, 4)}),
        ("p,q,result", "1", {}),
    ],
)
def test_a_first_side_that_always_wins_is_no_home_side(save, header, result, options):
    model, path = olframe.Predictor(), save("\n".join([header, *(f"{a},{b},{result}" for a, b in LADDER)]))
    model.learn_many(path, **options)
    assert model.probability("D", "A") == pytest.approx(1 - model.probability("A", "D"))
    assert model.probability("D", "A") < 0.2
    model.learn_many(save(f"{header}\nB,A,{result}\n", "later.csv"), **options)
    assert model.history()["neutral"].all()
    assert model.learn_many(path, **options, overlap="skip").rows == 0


def test_a_round_of_home_wins_is_still_played_at_home(save):
    _, reading = read_results(save("home,away,result\nA,B,H\nB,A,A\n"))
    assert "neutral" not in read(save("home,away,result\n" + "A,B,H\n" * 12), earlier=reading)


def test_the_winner_won_whatever_the_scores(save):
    results = read(save("loser,winner,loser_score,winner_score\nBo,Al,1,2\nBo,Al,1,0\nBo,Al,,\n"))
    assert winners(results) == ["Al"] * 3
    assert results.scores[:, 0].tolist() == pytest.approx([2, float("nan"), float("nan")], nan_ok=True)


def test_a_model_reads_as_it_did_before_whatever_the_headings_say(save):
    model = olframe.Predictor()
    model.learn_many(save("home,away,result\nA,B,H\n"))
    model.learn_many(save("home,away,result,home_goals,away_goals,neutral\nB,C,A,1,0,yes\n"))
    assert model.history().select("outcome", "neutral").rows() == [(1, False), (-1, True)]


def test_a_leading_date_is_no_name(save):
    results = read(save("1970-01-03,Al,Bo\n1970-01-02,Bo,Cy\n"), winner_first=True)
    assert (results.names, results["time"].tolist()) == (["Al", "Bo", "Cy"], [2, 1])


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        ("13012024|1022024|31122023", "2024-01-13|2024-02-01|2023-12-31"),
        ("01132024|02012024", "2024-01-13|2024-02-01"),
        ("2024.9|2024.10|2024.1", "2024-09|2024-10|2024-01"),
        ("2024.09|2024.10", "2024-09|2024-10"),
        ("45304|45323", "2024-01-13|2024-02-01"),
        ("2024.25|2024.5", "2024.25|2024.5"),
    ],
)
def test_dates_that_look_like_numbers(save, cells, dates):
    path = save("date,winner,loser\n" + "".join(f"{cell},Al,Bo\n" for cell in cells.split("|")))
    assert read(path)["time"].tolist() == list(map(to_days, dates.split("|")))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("01022024|03042024", "day or the month"),
        ("2024.9|2024.30", "a round"),
        ("130124|010224", "day or the year"),
    ],
)
def test_numbers_that_could_be_two_times_are_refused(save, cells, message):
    with pytest.raises(InputError, match=message):
        read(
            save("date,winner,loser\n" + "".join(f"{cell},Al,Bo\n" for cell in cells.split("|"))), time="date"
        )


def test_a_german_thousand_in_a_tab_file_does_not_lose(save):
    text = "home\taway\thome_score\taway_score\nAl\tBo\t1.234\t987\n"
    with pytest.raises(InputError, match=r"write it as 1234 or as 1\.2340"):
        read(save(text))
    assert read(save(text + "Bo\tAl\t2,5\t1\n")).scores.tolist() == [[1234, 987], [2.5, 1]]


def test_a_new_name_close_to_a_known_one_is_pointed_out(save):
    model = olframe.Predictor()
    model.learn_many(save("winner,loser\nBrazil,Russia\nTeam 11,Peru\n"))
    said = model.learn_many(save("winner,loser\nBrasil,USA\nTeam 12,Peru\n")).notes
    assert said == ("The new name 'Brasil' is close to 'Brazil'; --rename merges two names.",)


def test_a_rare_name_close_to_a_common_one_is_pointed_out(save):
    path = save("winner,loser\n" + "Ireland,Iceland\nBrazil,Peru\n" * 10 + "Brasil,Peru\n")
    said = [note for note in olframe.Predictor().learn_many(path).notes if "close" in note]
    assert said == ["The new name 'Brasil' is close to 'Brazil'; --rename merges two names."]


def test_an_unknown_name_is_given_no_distant_neighbour(cli, save):
    err = cli("predict", save("winner,loser\nRussia,Peru\n"), "--pairs", save("USA,Peru\n", "pairs.csv"))[2]
    assert "'USA' is unknown; it is taken" in err


@pytest.mark.parametrize(
    "text",
    [
        "opponent,team,won\nBo,Al,1",
        "Team,Opponent,W/L,Score\nBo,Al,L,24-17",
        '"winner","loser"\n"1","Al","Bo"\n"2","Al","Cy"',
        "home,away,home_win,away_win,result\nAl,Bo,1.25,11.0,H",
    ],
)
def test_layouts_that_invite_a_backward_reading(save, text):
    assert set(winners(read(save(text)))) == {"Al"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("black,white,result\nAl,Bo,1\nAl,Cy,-1", "several columns could be the items"),
        ("away,home,result\nAl,Bo,5-0", "several columns could be the items"),
        ("Player_1,Player_2,Pts_1,Pts_2,Score\nAl,Bo,100,900,6-4 6-2", "column 'Score'"),
        ("team,opponent,WL,team_wins,opponent_wins\nAl,Bo,W,1,20", "disagree"),
        ("home,away,home_win,draw,away_win\nAl,Bo,1.25,5.0,11.0", "say which columns"),
        ("home_id,away_id,home_team,away_team,winner_id\n2,1,Bo,Al,1", "two columns of ids"),
    ],
)
def test_doubtful_layouts_stop(save, text, message):
    with pytest.raises(InputError, match=message):
        read(save(text))


@pytest.mark.parametrize("cell", ["13.08", "1018", "17"])
def test_a_day_without_its_year_is_no_evident_date(save, cell):
    assert "time" not in read(save(f"date,home,away,result\n{cell},Al,Bo,H\n"))


def test_a_late_hashtag_is_a_name(save):
    assert len(read(save("winner,loser\n" + "a,b\n" * 300 + "#Mike,a\na,#Mike\n"))) == 302


def test_a_later_table_may_bring_neutral_grounds(save):
    earlier = read_results(save("home,away,result\nAl,Bo,H\n"))[1]
    assert read(save("home,away,result,neutral\nAl,Bo,H,yes\n"), earlier=earlier)["neutral"].all()


def test_two_columns_of_pairs_are_read_by_their_headings(save):
    pairs, _ = read_pairs(save("away,home\nBo,Al\n"))
    assert pairs.names[pairs.pairs[0, 0]] == "Al"


@pytest.mark.parametrize(
    "text",
    [
        "date,first,second,result\n2024-01-13,Al,Bo,1\n2024-01-14,Bo,Cy,-1",
        "first,second,result\nAl,Bo,1\nBo,Cy,-1\nAl,Cy,0",
        "first,second,result,neutral\nAl,Bo,1,True\nBo,Cy,-1,True",
        "a,b,result\nAl,Bo,W\nBo,Cy,L",
    ],
)
def test_results_with_dates_draws_or_grounds_are_matches(save, text):
    assert settle_game(save(text))[0] == "gambling"


def test_a_dated_network_of_results_is_still_in_doubt(save):
    with pytest.raises(InputError, match="could tell who won"):
        settle_game(save("source,target,result,date\nAl,Bo,1,2024-01-13\n"))


@pytest.mark.parametrize("points", ["PtsW,PtsL", "Pts,Pts"])
def test_level_scores_beside_a_winner_or_tie_are_a_draw(save, points):
    path = save(
        f"Week,Winner/tie,,Loser/tie,,{points}\n1,Al,@,Bo,box,24,17\n2,Al,,Cy,box,20,20\n3,Bo,,Cy,box,,"
    )
    assert winners(read(path)) == ["Al", None]


def test_a_shoot_out_is_no_part_of_the_score(save):
    results = read(save("Wk,Home,xG,Score,xG,Away\n1,Al,1.2,(4) 2–2 (3),0.8,Bo\n2,Bo,0.3,0–1,2.0,Al\n"))
    assert results.scores.tolist() == [[2, 2], [0, 1]]


def test_a_stated_result_stands_where_a_few_scores_do_not_show_it(save):
    header = "first,second,score1,score2,result\n"
    results, reading = read_results(save(header + "Al,Bo,1,1,-1\nAl,Bo,1,,1\n" + "Al,Bo,0,2,-1\n" * 60))
    assert winners(results)[:3] == ["Bo", "Al", "Bo"]
    assert results.scores[:3, 1].tolist() == pytest.approx([float("nan"), float("nan"), 2], nan_ok=True)
    assert "--outcome result --scores score1 score2" in reading.notes[0]
    assert winners(read(save(header + "Al,Bo,1,0,-1\n"), earlier=reading)) == ["Bo"]


def test_a_home_win_that_is_false_makes_no_loss_of_a_draw_or_a_fixture(save):
    path = save("home,away,hg,ag,home_win\nAl,Bo,1,1,0\nAl,Bo,,,0\n" + "Al,Bo,1,0,1\nAl,Bo,0,1,0\n" * 30)
    assert winners(read(path))[:3] == [None, "Al", "Bo"]
