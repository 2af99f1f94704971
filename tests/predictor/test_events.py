"""Teams, and events of many sides."""

from random import Random

import numpy as np
import pytest

import olframe
from olframe import Predictor

NAMES = [f"P{at}" for at in range(12)]
SKILLS = dict(zip(NAMES, np.linspace(-1.5, 1.5, 12), strict=True))


def races(seed, count, size=5, skill=1.0):
    """Plackett-Luce races, whose sides are listed as they finished."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        field = rng.choice(NAMES, size, replace=False).tolist()
        yield sorted(field, key=lambda name: -skill * SKILLS[name] - rng.gumbel())


def raced(events):
    model = Predictor()
    for sides in events:
        model.learn_event(sides, range(len(sides)))
    return model


def test_the_chances_in_a_race_are_near_the_true_ones():
    model, field = raced(races(0, 1500)), NAMES[1::2]
    strengths = np.exp([SKILLS[name] for name in field])
    assert model.win_probabilities(field) == pytest.approx(strengths / strengths.sum(), abs=0.07)
    assert model.head_to_head(field) == pytest.approx(1 / (1 + strengths / strengths[:, None]), abs=0.07)


def test_races_of_pure_luck_teach_nothing_though_the_winner_is_listed_first():
    assert raced(races(1, 800, skill=0)).backtest().log_loss == pytest.approx(np.log(2) + 0.004, abs=0.005)


def test_a_players_skill_shows_through_changing_partners():
    rng, model = np.random.default_rng(2), Predictor()
    for _ in range(2000):
        a, b, c, d = rng.choice(NAMES, 4, replace=False).tolist()
        lead = SKILLS[a] + SKILLS[b] - SKILLS[c] - SKILLS[d]
        model.learn([a, b], [c, d], 1 if lead > rng.logistic() else -1, neutral=True)
    assert (
        np.corrcoef(*zip(*((SKILLS[n], score) for n, score, _ in model.ranking()), strict=True))[0, 1] > 0.97
    )
    lead = SKILLS["P8"] + SKILLS["P6"] - SKILLS["P5"] - SKILLS["P4"]
    chance = model.probability(["P8", "P6"], ["P5", "P4"], neutral=True)
    assert chance == pytest.approx(1 / (1 + np.exp(-lead)), abs=0.07)


@pytest.mark.parametrize("rate", [0.2, 0.8])
def test_what_an_extra_player_is_worth_is_learned(rate):
    rng, model = np.random.default_rng(3), Predictor()
    for _ in range(600):
        five = rng.choice(NAMES, 5, replace=False).tolist()
        model.learn(five[:3], five[3:], 1 if rng.random() < rate else -1, neutral=True)
    assert model.probability(NAMES[:2], NAMES[2:5], neutral=True) == pytest.approx(1 - rate, abs=0.12)


def test_a_duel_is_the_smallest_event():
    duels, teams, events = Predictor(), Predictor(), Predictor()
    for sides in races(4, 60, size=2):
        (a, b), outcome = sorted(sides), 1 if sides == sorted(sides) else -1
        duels.learn(a, b, outcome, neutral=True)
        teams.learn([a], [b], outcome, neutral=True)
        events.learn_event(sides, [1, 2])
    assert duels.ranking() == teams.ranking() == events.ranking()
    assert events.win_probabilities(["P1", "P9"])[0] == pytest.approx(
        duels.probability("P1", "P9", neutral=True)
    )


@pytest.mark.parametrize("seed", range(4))
def test_events_give_one_model_however_they_are_listed_and_arrive(tmp_path_factory, seed):
    events, random = [], Random(seed)
    for _ in range(25):
        names, count = random.sample(NAMES, 8), random.randint(2, 4)
        sides = [names[2 * at : 2 * at + random.randint(1, 2)] for at in range(count)]
        entries = [(side, random.randint(1, 3), random.choice([None, 1, 5, 20])) for side in sides]
        events.append((random.randrange(6), random.choice(["wet", "dry", None]), entries))

    def answers(events, is_restless):
        model, path = Predictor(), tmp_path_factory.mktemp("saved") / "model"
        for time, track, entries in events:
            sides, places, grid = zip(*random.sample(entries, len(entries)), strict=True)
            sides = [random.sample(side, len(side)) for side in sides]
            model.learn_event(sides, places, time=time, context={"track": track}, before={"grid": grid})
            if is_restless:
                model.win_probabilities(["new", *sides], context={"track": "icy"})
                model.save(path)
                model = Predictor.load(path) if random.random() < 0.2 else model
        return model.head_to_head(NAMES, context={"track": "wet"}, before={"grid": range(12)})

    expected = answers(sorted(events, key=lambda event: event[0]), False)
    assert answers(sorted(events, key=lambda event: event[0]), True) == pytest.approx(expected, abs=1e-9)
    assert answers(events, False) == pytest.approx(expected, abs=1e-9)


def test_sides_that_tie_stay_level_and_scores_give_places():
    by_places, by_scores = Predictor(), Predictor()
    by_places.learn_event(["A", "B", "C", "D"], [1, 2, 2, 4])
    by_scores.learn_event(["A", "B", "C", "D"], scores=[9, 4, 4, -1])
    for model in (by_places, by_scores):
        a, b, c, d = model.win_probabilities(["A", "B", "C", "D"])
        assert a > b == pytest.approx(c)
        assert c > d
        assert model.history()["place"].to_list() == [1, 2, 2, 4]


def test_a_large_event_orders_its_entrants():
    model, places = Predictor(), np.random.default_rng(5).permutation(3000)
    model.learn_event(list(range(3000)), places)
    chances = model.win_probabilities(list(range(3000)))
    assert chances.sum() == pytest.approx(1)
    as_placed = chances[places.argsort()]
    assert as_placed[0] > 3 * as_placed[-1]
    assert as_placed == pytest.approx(np.minimum.accumulate(as_placed), rel=0.002)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.learn(["A", "new"], ["C", "A"], 1), "'A' is named twice"),
        (lambda model: model.learn("new", [], 1), "side 2 is an empty team"),
        (lambda model: model.learn_event(["new", [], "B"], [1, 2, 3]), "side 2 is an empty team"),
        (lambda model: model.learn_event(["new", "A", "B"], [1, "DNF", 2]), "side 2 is 'DNF'"),
        (lambda model: model.learn_event(["new", "A", "B"], [1, 2]), "each of the 3 sides"),
        (lambda model: model.learn_event(["new", "A", "B"], [1, 2, 3], scores=[1, 2, 3]), "contradict"),
        (lambda model: model.learn_event("new", [1, 2, 3]), "must be a list"),
        (lambda model: model.learn_event(["new"], [1]), "at least two"),
        (lambda model: model.learn("new", "A", 1, odds=(-1.5, 2.0)), "odds"),
        (lambda model: model.learn("new", "A", 1, before={"rank": 3}), "one for each side"),
        (lambda model: model.learn("new", "A", 1, context="clay"), "is a dict"),
    ],
)
def test_bad_input_is_named_and_teaches_nothing(call, message):
    model = Predictor()
    model.learn_event(["A", "B", "C"], [1, 2, 3])
    before = model.ranking(), model.history().rows()
    with pytest.raises(olframe.InputError, match=message):
        call(model)
    assert (model.ranking(), model.history().rows()) == before


def test_only_auto_in_gambling_takes_teams():
    with pytest.raises(olframe.Unsupported, match="two items at a time"):
        Predictor(learner="elo").learn(["A", "B"], "C", 1)
    with pytest.raises(olframe.InputError, match="for the game gambling"):
        Predictor("max-cut").learn_event(["A", "B", "C"], [1, 2, 3])


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_teams_as_lists_in_a_frame_are_refused(library):
    teams = {"first": [["A", "B"]], "second": [["C", "D"]], "result": [1]}
    with pytest.raises(olframe.InputError, match=r"'first' holds lists; write a team in one cell"):
        Predictor().learn_many(pytest.importorskip(library).DataFrame(teams))
