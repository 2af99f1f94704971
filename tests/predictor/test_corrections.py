"""Looking up, forgetting and renaming rows, and tables that overlap what is learned."""

import datetime
import itertools
import sys
import threading

import numpy as np
import polars as pl
import pytest

import olframe
from olframe import Predictor

DAY = datetime.date(2024, 1, 1)
GAMES = [
    ("Ann", "Bo", 1, 1),
    ("Cy", "Di", -1, 1),
    ("Ann", "Cy", 0, 2),
    ("Bo", "Di", 1, 3),
    ("Di", "Ann", 1, 4),
]


def table(games):
    rows = [(a, b, result, DAY + datetime.timedelta(day)) for a, b, result, day in games]
    return pl.DataFrame(rows, schema=["a", "b", "result", "date"], orient="row")


def taught(games=GAMES, **options):
    model = Predictor()
    model.learn_many(table(games), items=("a", "b"), outcome="result", **options)
    return model


def test_the_history_lists_the_rows_as_given():
    model = taught(GAMES[::-1])
    model.learn("Ed", "Ann", scores=(2, 3.5), neutral=True)
    assert model.history().rows()[::5] == [
        ("Di", "Ann", 1, None, None, False, datetime.date(2024, 1, 5)),
        ("Ed", "Ann", -1, 2, 3.5, True, None),
    ]
    model = Predictor()
    assert model.history().is_empty()
    model.learn(7, 8, 1, time=3)
    assert model.history().select("first", "time").rows() == [(7, 3.0)]


def test_renaming_is_as_if_the_name_had_always_been_so():
    model, renamed = taught(), [tuple("Zoë" if cell == "Ann" else cell for cell in game) for game in GAMES]
    model.rename("Ann", "Zoë")
    assert (model.ranking(), "Ann" in model) == (taught(renamed).ranking(), False)
    for games in (GAMES, renamed):
        assert model.learn_many(table(games), overlap=None)[:2] == (0, 5)


def test_merging_is_as_if_they_had_always_been_one(tmp_path):
    model = taught([*GAMES[:-1], ("Di", "Anne", 1, 4)])
    bound = model.bound()
    model.rename("Anne", "Ann")
    model.save(tmp_path / "m")
    for merged in (model, Predictor.load(tmp_path / "m")):
        assert (merged.ranking(), merged.appearances()) == (taught().ranking(), taught().appearances())
        assert merged.bound() > bound


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model.rename("Anne", "Eve"), "knows no 'Anne' .closest: 'Ann'"),
        (lambda model: model.rename("Ann", "Bo"), "have met"),
        (lambda model: model.rename("Ann", ""), "a name is"),
        (lambda model: model.forget("Ann", "Bo", time=DAY), "no result of 'Ann' and 'Bo'"),
        (lambda model: model.learn_many(table(GAMES), overlap="keep"), "unknown overlap"),
        (lambda model: model.learn_many(table(GAMES), inorder=True), "did you mean 'in_order'"),
    ],
)
def test_a_wrong_correction_changes_nothing(change, message):
    model = taught()
    with pytest.raises(olframe.InputError, match=message):
        change(model)
    assert (model.ranking(), model.history().rows()) == (taught().ranking(), taught().history().rows())


def test_a_day_is_forgotten_whatever_its_hours():
    model = Predictor()
    for hour in (3, 20, 27):
        model.learn("Ann", "Bo", 1, time=datetime.datetime(2024, 1, 1) + datetime.timedelta(hours=hour))
    assert (model.forget("Bo", "Ann", time=DAY), model.forget("Ann", "Bo"), model.names) == (2, 1, [])


def test_learn_many_says_when_it_learns_rows_again():
    model = taught()
    with pytest.warns(UserWarning, match="2 of these 2 rows had already been learned"):
        learned = model.learn_many(table(GAMES[:2]))
    assert (learned.rows, model.rows, "count twice" in learned.notes[-1]) == (2, 7, True)


@pytest.mark.parametrize(
    ("games", "message"),
    [
        ([("Ann", "Bo", 1, 1), ("Ed", "Bo", -1, 5)], r"rematches:\n  row 1, 'Ann' and 'Bo' on 2024-01-02"),
        (
            [("Bo", "Di", -1, 3), ("Ed", "Bo", 1, 5)],
            r"row 1, 'Bo' and 'Di' on 2024-01-04 \(-1\) may correct .*\(\+1\)",
        ),
        ([("Di", "Bo", -1, 3)], "may correct 'Bo' and 'Di'"),
        ([*GAMES[:4], ("Di", "Ann", 1, 5)], "on 2024-01-06 .* may correct .* on 2024-01-05"),
    ],
    ids=["same-day rematch", "result among new rows", "sides", "last date"],
)
def test_where_the_rows_cannot_tell_it_stops_and_names_them(games, message):
    model = taught()
    with pytest.raises(olframe.InputError, match=message):
        model.learn_many(table(games), overlap=None)
    assert (model.rows, "Ed" in model) == (5, False)


def test_replacing_touches_only_the_corrected_row():
    model = taught()
    model.learn_many(table([("Cy", "Di", 1, 1), ("Ed", "Bo", -1, 5)]), overlap="replace")
    assert (
        model.ranking() == taught([GAMES[0], ("Cy", "Di", 1, 1), *GAMES[2:], ("Ed", "Bo", -1, 5)]).ranking()
    )


@pytest.mark.parametrize(
    "options", [{"in_order": True}, {"no_time": True}, {"in_order": True, "no_time": True}]
)
def test_a_correction_keeps_its_place_in_any_kind_of_history(options):
    model = taught([("Ann", "Bo", -1, 1), *GAMES[1:]], **options)
    with pytest.raises(olframe.InputError, match="may correct"):
        model.learn_many(table(GAMES), overlap=None)
    model.learn_many(table(GAMES), overlap="replace")
    assert model.ranking() == taught(**options).ranking()


def test_an_undated_table_replaces_only_a_history_that_it_holds():
    model = taught(no_time=True)
    with pytest.raises(olframe.InputError, match="lacks 4 of the 5"):
        model.learn_many(table(GAMES[:1]), overlap="replace")


def test_a_longer_run_of_new_votes_is_not_taken_for_the_old_ones():
    def votes(count, seed):
        return pl.DataFrame(
            {"a": "Ann", "b": "Bo", "won": np.random.default_rng(seed).choice([-1, 1], count)}
        )

    model = Predictor()
    model.learn_many(votes(50, 0))
    with pytest.raises(olframe.InputError, match="rematches"):
        model.learn_many(votes(200, 1), overlap=None)


class Interrupted:
    patience = 0

    def __init__(self):
        self.count = 0

    def predict(self, items):
        return np.array([self.count, 1]) / (self.count + 1)

    def update(self, items, payoff):
        self.count, Interrupted.patience = self.count + 1, Interrupted.patience - 1
        if Interrupted.patience == 0:
            raise KeyboardInterrupt


def test_an_interrupted_call_leaves_the_model_as_it_was():
    model = Predictor(learner=Interrupted)
    model.learn("Ed", "Flo", 1, time=DAY)
    for patience, call in (
        (3, lambda: model.learn_many(table(GAMES), items=(1, 2), outcome=3)),
        (1, lambda: model.learn("Gil", "Ed", 1)),
    ):
        Interrupted.patience = patience
        with pytest.raises(KeyboardInterrupt):
            call()
        assert (model.rows, model.names, model.probability("Ed", "Flo")) == (1, ["Ed", "Flo"], 0.5)
    model.learn_many(table(GAMES), items=(1, 2), outcome=3)
    assert model.probability("Ed", "Flo") == 6 / 7


def test_threads_share_a_model(tmp_path):
    def work(thread):
        for row in range(300):
            model.learn(f"{thread}-{row % 40}", "hub", 1, time=row // 10)
            answers.append(fixed.probabilities(*pairs[row % 6], neutral=row % 2 == 0) == expected[row % 6])
            if row % 50 == 0:
                model.decision("hub", "new")

    model, fixed, answers = Predictor(), taught(), []
    pairs = list(itertools.combinations(fixed.names, 2))
    expected = [fixed.probabilities(*pair, neutral=at % 2 == 0) for at, pair in enumerate(pairs)]
    threads, interval = (
        [threading.Thread(target=work, args=(at,)) for at in range(4)],
        sys.getswitchinterval(),
    )
    sys.setswitchinterval(1e-6)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    model.save(tmp_path / "m")
    shared, model = Predictor.load(tmp_path / "m"), Predictor()
    for thread in range(4):
        work(thread)
    assert (answers, shared.ranking()) == ([True] * 2400, model.ranking())


SEASON = [(f"T{day % 7}", f"U{day % 5}", 1 - day % 3, day // 2) for day in range(40)]


def test_dates_can_be_added_to_a_history_and_never_double_it():
    model = taught(SEASON, no_time=True)
    with pytest.raises(olframe.InputError, match="without times"):
        model.learn_many(table(SEASON), time="date", overlap=None)
    assert model.learn_many(table(SEASON), time="date", overlap="skip")[:2] == (0, 40)
    model.learn_many(table(SEASON), time="date", overlap="replace")
    assert (model.rows, model.ranking()) == (40, taught(SEASON).ranking())
    model.learn("X", "Y", 1)
    with pytest.raises(olframe.InputError, match="with times"):
        model.learn_many(table(SEASON), no_time=True, overlap=None)
    with pytest.warns(UserWarning, match="cannot tell"):
        model.learn_many(table(SEASON), no_time=True)


def test_games_learned_from_both_sides_count_once_when_the_table_is_whole():
    both = [game for a, b, result, day in SEASON for game in ((a, b, result, day), (b, a, -result, day))]
    model = taught(both[:51])
    model.learn_many(table(both), overlap=None)
    assert (model.rows, model.ranking()) == (40, taught(both).ranking())


def test_a_row_corrected_in_several_cells_is_not_learned_beside_the_old_one():
    model, corrected = taught(SEASON), [*SEASON[:9], ("V", "W", -1, SEASON[9][3]), *SEASON[10:]]
    with pytest.raises(olframe.InputError, match="row 10, 'V' and 'W'"):
        model.learn_many(table(corrected), overlap=None)
    model.learn_many(table(corrected), overlap="replace")
    assert model.ranking() == taught(corrected).ranking()
    assert (
        "keeps 1 row of these dates"
        in model.learn_many(table(corrected[:5] + corrected[6:]), overlap=None).notes[-1]
    )


def test_an_undated_slice_does_not_replace_the_rows_before_it():
    model = taught(SEASON[:20], no_time=True)
    with pytest.raises(olframe.InputError, match="whole corrected history"):
        model.learn_many(table(SEASON[8:]), overlap="replace")


def test_a_former_name_still_means_its_item():
    model = taught()
    model.rename("Ann", "Zoë")
    model.learn("Ann", "Ed", 1)
    assert (model.appearances()["Zoë"], model.renamed) == (4, {"Ann": "Zoë"})
    assert model.probability("Ann", "Bo") == model.probability("Zoë", "Bo")


def test_a_year_is_not_taken_for_a_day():
    for call in (taught().backtest, taught().at):
        with pytest.raises(olframe.InputError, match="such as 2024-01-01"):
            call("2024")


def test_one_further_row_gives_no_home_to_a_history_of_winners():
    model = Predictor()
    model.learn_many(table(SEASON), items=("a", "b"), winner_first=True)
    model.learn("X", "Y", 1)
    assert model.probability("T1", "T2") == pytest.approx(1 - model.probability("T2", "T1"))


def test_a_table_that_lacks_a_column_does_not_cancel_it():
    full = table(SEASON).with_columns(site=pl.col("result") == 0)
    model = Predictor()
    model.learn_many(full[:20], items=("a", "b"), outcome="result", neutral="site")
    assert "lacks the column 'site'" in model.learn_many(full[20:24].drop("site")).notes[-1]
    model.learn_many(pl.DataFrame({"a": ["X"], "b": ["Y"], "result": [1]}))
    model.learn_many(pl.DataFrame({"a": ["X"], "b": ["Z"], "result": [1]}), time=DAY)
    model.learn_many(full[24:])
    assert model.history()[26:].select("neutral", "time").rows() == full[24:].select("site", "date").rows()


def test_games_from_both_sides_must_agree():
    both = [game for a, b, result, day in SEASON for game in ((a, b, result, day), (b, a, -result, day))]
    with pytest.raises(olframe.InputError, match=r"row 1: .* contradicts row 2"):
        taught(both).learn_many(table([(*both[0][:2], -1, 0), *both[1:]]), overlap=None)
    assert "mirror image" in " ".join(Predictor().learn_many(table(both).drop("date")).notes)
