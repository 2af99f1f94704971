import csv
import json
import math

import numpy as np
import polars as pl
import pytest

import olframe
from olframe import Predictor

FLAGS = ("--game", "gambling", "--items", "home", "away", "--outcome", "result")


@pytest.fixture
def league(tmp_path):
    rng = np.random.default_rng(0)
    home = rng.integers(12, size=900)
    away = (home + rng.integers(1, 12, size=900)) % 12
    margins = (home - away) / 5 + 0.4 + rng.logistic(size=900)
    dates = np.datetime64("2024-01-01") + rng.integers(200, size=900)
    results = (np.sign(margins) * (abs(margins) > 0.5)).astype(int)
    names = [[f"={team}" for team in side] for side in (home, away)]
    pl.DataFrame({"date": dates, "home": names[0], "away": names[1], "result": results}).write_csv(
        tmp_path / "l.csv"
    )
    return tmp_path / "l.csv"


def taught(league, learner="auto"):
    model = Predictor(learner=learner)
    model.learn_many(league, items=("home", "away"), outcome="result")
    return model


def test_the_figures_are_those_of_the_rows(league):
    given, test = pl.read_csv(league).with_row_index("row"), taught(league).backtest("2024-04-01")
    rows = test.to_frame().join(given, on="row")
    assert test.to_frame()["row"].to_list() == given.filter(pl.col("date") >= "2024-04-01")["row"].to_list()
    assert (rows["outcome"] == rows["result"]).all()
    losses = [-math.log(row[2 - row[4]]) for row in rows.rows()]
    by_moment = rows.with_columns(loss=pl.Series(losses)).group_by("date").agg(pl.mean("loss"))["loss"].mean()
    decided = rows.filter(pl.col("outcome") != 0)
    wrong = (decided["p_first"] > decided["p_second"]) != (decided["outcome"] == 1)
    assert (test.log_loss, test.rivals["olframe"], test.error_rate) == pytest.approx(
        (np.mean(losses), by_moment, wrong.mean())
    )
    assert test.rivals["olframe"] < test.rivals["base rates"] > test.rivals["elo, K = 16, home = 50"]
    bins = test.calibration()
    assert (bins["forecasts"].sum(), (bins["forecasts"] * bins["happened"]).sum()) == pytest.approx(
        (3 * test.rows, test.rows)
    )


@pytest.mark.parametrize(("k", "home"), [(8, 100), (64, 50)])
def test_a_rival_is_the_elo_learner_at_the_setting_that_it_names(league, k, home):
    rival = taught(league).backtest().scores[f"elo, K = {k}, home = {home}"]
    assert taught(league, f"elo:k={k},home={home}").backtest().log_loss == pytest.approx(rival.log_loss)


def test_the_base_rates_see_only_earlier_moments():
    model = Predictor("max-cut")
    for time, sign in ((1, 1), (1, 1), (2, -1)):
        model.learn("a", "b", sign, time=time)
    losses = -np.log([0.9 / 2, 0.9 / 2, (1 - 0.1 / 3) / 4])
    assert model.backtest().scores["base rates"] == pytest.approx((losses.mean(), 2 / 3, losses[1:].mean()))


def test_nothing_to_score_is_refused(league):
    with pytest.raises(olframe.InputError, match="no results"):
        Predictor().backtest()
    with pytest.raises(
        olframe.InputError, match="no result is as late as 2030-01-01; the last is 2024-07-18"
    ):
        taught(league).backtest("2030-01-01")


def test_the_command(cli, league):
    out, plot = league.with_name("out.csv"), league.with_name("plot.png")
    status, text, err = cli("backtest", league, *FLAGS, "--out", out, "--plot", plot)
    test = taught(league).backtest()
    assert (status, "column 'date'" in err, plot.read_bytes()[1:4]) == (0, True, b"PNG")
    assert [line.split()[:3] for line in text.splitlines() if line.startswith("olframe")] == [
        ["olframe", f"{test.log_loss:.4f}", f"{test.error_rate:.1%}"]
    ]
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert [float(row["p_draw"]) for row in rows] == test.to_frame()["p_draw"].to_list()
    assert (rows[0]["first"][:2], rows[0]["time"][:5]) == ("'=", "2024-")
    record = json.loads(cli("backtest", league, *FLAGS, "--json", "--from", "2024-04-01")[1])
    later = taught(league).backtest("2024-04-01")
    assert record == {
        key: getattr(later, key) for key in ("rows", "log_loss", "error_rate", "rivals", "guarantee")
    }
