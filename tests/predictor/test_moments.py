"""A file's order is no evidence, and a model depends on its rows alone."""

import copy
import datetime
import itertools
import json
import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import olframe
from olframe import Predictor

START = datetime.date(2020, 1, 1)
SCHEMA = {"a": pl.String, "b": pl.String, "x": pl.Int64, "y": pl.Int64, "ground": pl.Boolean, "day": pl.Date}
COLUMNS = {"items": ("a", "b"), "scores": ("x", "y"), "neutral": "ground"}
NAMES = [f"T{at}" for at in range(18)]
MODELS = [("gambling", "auto"), ("max-cut", "auto"), ("gambling", "elo"), ("max-cut", "per-query")]


def some_rows(seed, count, days, names=NAMES):
    """Rows with many rematches, some of them identical. No table of them is mirrored."""
    rng = np.random.default_rng(seed)
    pairs = (np.sort(rng.permutation(len(names))[:2]) for _ in range(count))
    rows = [
        (
            names[a],
            names[b],
            *rng.integers(2, size=2).tolist(),
            bool(rng.random() < 0.2),
            START + datetime.timedelta(int(day)),
        )
        for (a, b), day in zip(pairs, np.sort(rng.integers(days, size=count)), strict=True)
    ]
    return sorted(rows + rows[::7], key=lambda row: row[5])


ROWS = st.builds(some_rows, st.integers(0, 10**6), st.integers(2, 70), st.integers(1, 12))


def frame(rows):
    return pl.DataFrame(rows, schema=SCHEMA, orient="row")


def taught(rows, kind=MODELS[0], **options):
    model = Predictor(*kind)
    model.learn_many(frame(rows), **COLUMNS, **options)
    return model


def learn(model, row):
    a, b, x, y, ground, day = row
    model.learn(a, b, scores=(x, y), neutral=ground, time=day)


def answers(model):
    ranking = None if "per-query" in str(model.learner) else model.ranking()
    return ranking, [model.probabilities(*pair) for pair in itertools.combinations([*NAMES[:6], "new"], 2)]


@pytest.mark.parametrize("kind", MODELS)
@given(ROWS, st.randoms(use_true_random=False), st.booleans())
def test_permuting_rows_moves_no_forecast(kind, rows, random, no_time):
    order = random.sample(range(len(rows)), len(rows))
    one, other = (
        taught(rows, kind, no_time=no_time),
        taught([rows[at] for at in order], kind, no_time=no_time),
    )
    assert answers(one) == answers(other)
    assert one.backtest().log_loss == other.backtest().log_loss


@pytest.mark.parametrize("kind", MODELS)
@given(ROWS, st.randoms(use_true_random=False))
def test_a_history_gives_one_model_however_it_arrives(kind, tmp_path_factory, rows, random):
    expected, path = answers(taught(rows, kind)), tmp_path_factory.mktemp("saved") / "model"

    for arrivals in (rows, random.sample(rows, len(rows))):  # in time order, and late
        model = Predictor(*kind)
        for row in arrivals:
            learn(model, row)
            if random.random() < 0.5:
                model.probability(*row[:2])
            if random.random() < 0.05:
                model.save(path)
                model = Predictor.load(path) if random.random() < 0.7 else model
        assert answers(model) == expected

    model, days = Predictor(*kind), sorted({row[5] for row in rows})
    for day in days:  # in steps that overlap by a day or two
        since = day - datetime.timedelta(random.randrange(3))
        model.learn_many(frame([row for row in rows if since <= row[5] <= day]), **COLUMNS, overlap=None)
    assert answers(model) == expected

    at = random.randrange(len(rows))
    a, b, x, y, ground, day = rows[at]
    model = taught([*rows[:at], (a, b, x + 2, y, ground, day), *rows[at + 1 :]], kind)
    with pytest.raises(olframe.InputError, match="may correct"):
        model.learn_many(frame(rows), overlap=None)
    assert model.learn_many(frame(rows), overlap="replace").rows == 1
    assert answers(model) == expected

    model = taught([*rows, ("T0", "Intruder", 5, 0, False, day)], kind)
    assert model.forget("T0", "Intruder", time=day) == 1
    assert (answers(model), "Intruder" in model) == (expected, False)


@given(ROWS, st.integers(1, 40))
def test_undated_tables_join_one_set(rows, cut):
    model = taught(rows[:cut], no_time=True)
    model.ranking()
    model.learn_many(frame(rows[cut:]), overlap="learn")
    assert answers(model) == answers(taught(rows, no_time=True))


@given(ROWS)
def test_in_order_is_a_loop_of_learn(rows):
    model = Predictor()
    for a, b, x, y, ground, _ in rows:
        model.learn(a, b, scores=(x, y), neutral=ground)
    assert answers(model) == answers(taught(rows, no_time=True, in_order=True))


@given(st.lists(st.tuples(st.sampled_from(["dated", "untimed", "set", "in order"]), ROWS), max_size=5))
@settings(max_examples=15)
def test_a_mixed_history_is_the_same_whether_or_not_it_is_asked(steps):
    asked, quiet = Predictor(), Predictor()
    for (how, rows), model in itertools.product(steps, (asked, quiet)):
        if how in ("set", "in order"):
            model.learn_many(
                frame(rows), **COLUMNS, no_time=how == "set", in_order=how != "set", overlap="learn"
            )
        for row in rows[:9] if how in ("dated", "untimed") else ():
            learn(model, (*row[:5], row[5] if how == "dated" else None))
            asked.probability("T0", "T1")
    assert answers(asked) == answers(quiet) == answers(quiet.at(datetime.date(2030, 1, 1)))


@given(ROWS, st.integers(0, 12))
def test_a_past_ranking_is_that_of_the_rows_until_then(rows, days):
    day = START + datetime.timedelta(days)
    model = taught(rows)
    assert model.ranking(time=day) == taught([row for row in rows if row[5] <= day]).ranking(time=day)
    assert answers(model) == answers(taught(rows))


@pytest.mark.parametrize("kind", MODELS)
def test_a_backtest_holds_the_forecasts_made_before_each_moment(kind):
    rows, model, expected = some_rows(0, 80, 9), Predictor(*kind), []
    for _, moment in itertools.groupby(rows, key=lambda row: row[5]):
        moment = list(moment)
        expected += [model.probability(a, b, neutral=ground, time=day) for a, b, _, _, ground, day in moment]
        for row in moment:
            learn(model, row)
    found = model.backtest().to_frame()
    assert (found["p_first"] / (1 - found["p_draw"])).to_list() == pytest.approx(expected, abs=1e-8)


def test_a_copy_goes_on_by_itself():
    rows = some_rows(1, 60, 5)
    model = taught(rows[:-4])
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        for row in rows[-4:]:
            learn(twin, row)
        assert answers(twin) == answers(taught(rows))
    assert answers(model) == answers(taught(rows[:-4]))


class Counting:
    updates = 0

    def predict(self, items):
        self.asked = items
        return np.full(2, 0.5)

    def update(self, items, payoff):
        assert items == self.asked
        Counting.updates += 1


@pytest.mark.parametrize("typo", [False, True])
def test_asking_in_time_order_replays_only_the_open_moment(typo):
    model = Predictor(learner=Counting)
    for row in range(300):
        model.learn(row % 5, 5, 1, time=10**5 if typo and row == 30 else row // 3)
        Counting.updates = 0
        model.probability(0, 1)
        assert Counting.updates <= 3 + 2 * typo


def knockouts(weeks, players=32, seed=0):
    """Coin flips, with one date for a tournament and its final first."""
    rng, rows = np.random.default_rng(seed), []
    for week in range(weeks):
        field, games = rng.permutation(players + 8)[:players], []
        while len(field) > 1:
            field = rng.permutation(field)
            games += [
                (START + datetime.timedelta(weeks=week), f"p{w}", f"p{v}") for w, v in field.reshape(-1, 2)
            ]
            field = field[::2]
        rows += games[::-1]
    return pl.DataFrame(rows, schema=["date", "winner", "loser"], orient="row")


def both_sides(games, seed=0):
    rng, rows = np.random.default_rng(seed), []
    for game in range(games):
        (a, b), won = rng.permutation(8)[:2], int(rng.choice([-1, 0, 1], p=[0.45, 0.1, 0.45]))
        day = START + datetime.timedelta(game // 2)
        rows += [(day, f"t{a}", f"t{b}", won), (day, f"t{b}", f"t{a}", -won)]
    return pl.DataFrame(rows, schema=["date", "team", "opponent", "result"], orient="row")


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        (knockouts(60), ["--items", "winner", "loser", "--winner-first"]),
        (both_sides(1800), ["--items", "team", "opponent", "--outcome", "result"]),
    ],
)
def test_coin_flips_cannot_be_predicted(cli, tmp_path, table, flags):
    table.write_csv(path := tmp_path / "flips.csv")
    arguments = path, "--game", "gambling", *flags, "--json"
    tested = json.loads(cli("backtest", *arguments)[1])
    replayed = json.loads(cli("replay", *arguments, "--learners", "auto", "guard", "logdet-omd")[1])
    for record in (tested, *replayed):
        assert record["error_rate"] == pytest.approx(0.5, abs=0.035)
    assert tested["rows"] == replayed[0]["rounds"] in (1860, 1800)
    assert (
        replayed[0]["log_loss"]
        == pytest.approx(replayed[1]["log_loss"], abs=1e-9)
        == pytest.approx(0.695, abs=0.01)
    )
    assert [record["bound"] for record in replayed] == [None] * 3
    leaky = json.loads(cli("replay", *arguments, "--learners", "auto", "--in-order")[1])[0]
    assert leaky["error_rate"] < 0.35
    assert leaky["bound"] > 0


def test_after_coin_flips_in_a_loop_of_learn_all_are_even():
    model = Predictor()
    for day, winner, loser in knockouts(30).rows():
        model.learn(winner, loser, 1, neutral=True, time=day)
        model.probability(winner, loser)
    assert (
        max(model.probability(*pair, neutral=True) for pair in itertools.permutations(model.names, 2)) < 0.65
    )


def test_the_order_of_a_set_gives_nothing_away():
    rng = np.random.default_rng(0)
    first, second = np.divmod(rng.choice(400 * 400, 30_000, replace=False), 400)
    model = Predictor("max-cut")
    model.learn_many(pl.DataFrame({"a": first, "b": 400 + second, "sign": rng.choice([-1, 1], len(first))}))
    assert model.backtest().error_rate == pytest.approx(0.5, abs=0.01)


def test_votes_grouped_by_outcome_are_a_set():
    model = Predictor()
    model.learn_many(pl.DataFrame({"a": "Ann", "b": "Bo", "won": [1] * 350 + [-1] * 150}), neutral=True)
    assert model.probability("Ann", "Bo", neutral=True) == pytest.approx(0.7, abs=0.03)
    assert model.backtest().error_rate == pytest.approx(0.3, abs=0.02)
    assert "filling in missing results" in " ".join(model.backtest().notes)


def test_a_game_listed_from_both_sides_counts_once_however_the_table_is_cut():
    table, columns = both_sides(60), {"items": ("team", "opponent"), "outcome": "result"}
    whole, stepped, by_row = Predictor(), Predictor(), Predictor()
    learned = whole.learn_many(table.sample(fraction=1, shuffle=True, seed=0), **columns)
    assert (learned.rows, "counts once" in learned.notes[-1]) == (60, True)
    for part in (table[:40], table[36:63], table[60:]):
        stepped.learn_many(part, **columns, overlap=None)
    assert stepped.ranking() == whole.ranking()
    for day, team, opponent, result in table.rows():
        by_row.learn(team, opponent, result, time=day)
    assert by_row.rows == Predictor().learn_many(table, **columns, in_order=True).rows == 120


def test_a_short_table_that_is_mirrored_by_chance_keeps_its_rematch():
    model = taught(some_rows(0, 20, 4))
    legs = [
        ("T1", "T2", 1, 0, False, datetime.date(2020, 2, 1)),
        ("T2", "T1", 0, 1, False, datetime.date(2020, 2, 1)),
    ]
    assert model.learn_many(frame(legs)).rows == 2


@pytest.mark.parametrize("year", [2042, 2204, 1920])
def test_a_lone_far_date(tmp_path, year):
    rows = some_rows(2, 3000, 700)
    wrong = [*rows[:500], (*rows[500][:5], rows[500][5].replace(year=year)), *rows[501:]]
    frame(wrong).write_csv(path := tmp_path / "typo.csv")
    model = Predictor()
    for refuse in (
        lambda: model.learn_many(path, **COLUMNS),
        lambda: olframe.replay(path, "gambling", **COLUMNS),
    ):
        with pytest.raises(olframe.InputError, match=rf"line 502: the time {year}-.* --far-dates"):
            refuse()
    assert model.rows == 0
    for row in wrong:
        learn(model, row)
    right = taught(rows[:500] + rows[501:])
    assert answers(model) == answers(taught(wrong, far_dates=True))
    for pair, time in itertools.product(itertools.combinations(NAMES, 2), (None, rows[-1][5])):
        if not set(pair) & set(rows[500][:2]):
            assert model.probability(*pair, time=time) == pytest.approx(
                right.probability(*pair, time=time), abs=0.02
            )
    with pytest.raises(olframe.InputError, match="far from the others"):
        right.learn_many(frame(wrong[500:501]))


def test_the_next_season_is_not_far():
    model = taught(some_rows(0, 200, 200))
    assert model.learn_many(frame([("T0", "T1", 1, 0, False, datetime.date(2021, 3, 1))])).rows == 1


@pytest.mark.parametrize("game", ["gambling", "max-cut"])
@pytest.mark.parametrize("learner", ["auto", "logdet-omd"])
def test_the_bound_covers_decisions_whatever_the_times(tmp_path, game, learner):
    model, rng, earned, queries, payoffs = Predictor(game, learner), np.random.default_rng(0), 0.0, [], []
    for row in range(500):
        a, b = rng.permutation(4)[:2].tolist()
        lean = model.decision(a, b) @ [1, -1]
        truth = np.sign(b - a) if game == "gambling" else (-1) ** (a + b)
        outcome = int(truth if lean * truth < 0.15 else -truth)
        earned += lean * outcome
        queries.append((a, b))
        payoffs.append([outcome, -outcome])
        model.learn(a, b, outcome, time=max(0, row // 20 - 3 * (rng.random() < 0.05)))
        if row % 170 == 169:
            model.save(tmp_path / "m")
            model = Predictor.load(tmp_path / "m")
    rules = olframe.Game.gambling(4) if game == "gambling" else olframe.Game.max_cut(4)
    regret = rules.best(olframe.Totals.of(queries, payoffs)).upper - earned
    assert 0 < regret <= model._history.guard.learner().learner.certificate() + 1e-6 <= model.bound()


def test_several_mistyped_years_are_all_far():
    rows = some_rows(3, 400, 300)
    wrong = [
        (*row[:5], row[5].replace(year=2200 + at % 3)) if at % 90 == 7 else row for at, row in enumerate(rows)
    ]
    with pytest.raises(olframe.InputError, match="row 8: the time 2201"):
        taught(wrong)


@given(ROWS, st.randoms(use_true_random=False))
def test_lone_dates_give_one_model_however_they_arrive(rows, random):
    rows = rows * 2 + [("T3", "T4", 1, 0, False, datetime.date(year, 1, 1)) for year in (1990, 2050)]
    model = Predictor()
    for row in sorted(
        rows,
        key=lambda row: (
            row[5].toordinal() if row[5].year == 2020 else START.toordinal() + random.uniform(-1, 13)
        ),
    ):
        learn(model, row)
        model.probability("T0", "T1")
    assert answers(model) == answers(taught(rows, far_dates=True))
