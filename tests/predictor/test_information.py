"""Side information is found where it is, in any unit, and costs next to nothing where it is not."""

import numpy as np
import polars as pl
import pytest

from olframe import InputError, Predictor

ROWS = 5000


def world(seed=0, items=20):
    rng = np.random.default_rng(seed)
    first = rng.integers(items, size=ROWS)
    second = (first + rng.integers(1, items, size=ROWS)) % items
    skills = rng.normal(size=items) / 2
    return rng, first, second, skills[first] - skills[second]


def taught(first, second, lead, game="gambling", values=None, **columns):
    outcomes = np.where(lead > np.random.default_rng(9).logistic(size=ROWS), 1, -1)
    model, frame = Predictor(game), pl.DataFrame({"a": first, "b": second, "y": outcomes, **(values or {})})
    model.learn_many(frame, items=("a", "b"), outcome="y", in_order=True, **columns)
    return model


def loss(model):
    return model.backtest().log_loss


def test_a_skill_for_each_category():
    rng, first, second, lead = world()
    on_clay, taste = rng.random(ROWS) < 0.5, np.tile([0.7, -0.7], 10)
    lead = lead + np.where(on_clay, 1, -1) * (taste[first] - taste[second])
    values = {"surface": np.where(on_clay, "clay", "grass")}
    model = taught(first, second, lead, values=values, context=["surface"])
    clay, grass = (model.probability(0, 1, context={"surface": each}) for each in ("clay", "grass"))
    assert clay > model.probability(0, 1) > grass
    assert clay - grass > 0.35
    test = model.backtest()
    assert test.worth == {"context surface": pytest.approx(loss(taught(first, second, lead)) - test.log_loss)}


@pytest.mark.parametrize("game", ["gambling", "max-cut"])
def test_a_number_for_each_side_counts_in_any_unit_and_with_gaps(game):
    rng, first, second, lead = world()
    sizes = rng.lognormal(size=(2, ROWS))
    lead = lead + np.log(sizes[0]) + (-1 if game == "gambling" else 1) * np.log(sizes[1])
    sizes[rng.random((2, ROWS)) < 0.1] = np.nan
    losses = [
        loss(taught(first, second, lead, game, {"x": x, "z": z}, before={"size": ("x", "z")}))
        for x, z in (sizes, sizes * 1e6, sizes * 1e-6)
    ]
    assert losses == pytest.approx([losses[0]] * 3, abs=1e-3)
    assert losses[0] < loss(taught(first, second, lead, game)) - 0.08


def test_a_count_known_afterwards_helps_later_rows_and_never_its_own():
    rng, first, second, lead = world(items=600)
    shots = {"x": rng.poisson(30 * np.exp(lead)), "z": rng.poisson(30 * np.exp(-lead))}
    after = {"after": {"shots": ("x", "z")}}
    assert (
        loss(taught(first, second, 2 * lead, values=shots, **after))
        < loss(taught(first, second, 2 * lead)) - 0.02
    )
    coins = rng.choice([-50, 50], ROWS)
    telltale = {"x": 60 + coins, "z": 60 - coins}
    assert loss(taught(first, second, coins, values=telltale, **after)) > np.log(2)


def test_true_odds_are_followed_and_false_ones_are_not():
    rng, first, second, lead = world()
    lead = lead + rng.normal(size=ROWS)
    chances, wrong = 1 / (1 + np.exp(-lead)), rng.uniform(0.1, 0.9, ROWS)
    decimal = {"x": 1 + 0.99 * (1 / chances - 1), "z": 1 + 0.99 * (1 / (1 - chances) - 1)}
    rivals = taught(first, second, lead, values=decimal, odds=("x", "z")).backtest().rivals
    assert rivals["olframe"] < rivals["odds"] + 0.002 < rivals["model without the odds"] - 0.05
    misled = taught(first, second, lead, values={"x": wrong, "z": 1 - wrong}, odds=("x", "z"))
    assert loss(misled) < loss(taught(first, second, lead)) + 0.002


def test_odds_count_in_a_question_though_the_history_had_none():
    asked, other = Predictor(), Predictor()
    for model in (asked, other):
        model.learn("a", "b", 1, time=1, context={"surface": "clay"})
    assert asked.probability("a", "b", odds=(10.0, 1.1)) < 0.3 < 0.5 < asked.probability("a", "b")
    for model in (asked, other):
        model.learn("b", "c", 1, time=1, before={"rank": (1, 2)})
    assert asked.probabilities("a", "c") == other.probabilities("a", "c")


def test_noise_and_unique_ids_cost_next_to_nothing(tmp_path):
    rng, first, second, lead = world()
    values = {name: rng.normal(size=ROWS) for name in "nxz"}
    values |= {"id": [f"match {at}" for at in range(ROWS)], "colour": rng.choice(list("rgb"), ROWS)}
    noisy = taught(
        first, second, lead, values=values, context=["n", "id", "colour"], before={"v": ("x", "z")}
    )
    plain = taught(first, second, lead)
    assert loss(noisy) < loss(plain) + 0.001
    noisy.save(tmp_path / "noisy"), plain.save(tmp_path / "plain")
    assert (tmp_path / "noisy").stat().st_size - (tmp_path / "plain").stat().st_size < 250 * ROWS


def test_a_misspelt_column_is_pointed_out():
    model = Predictor()
    model.learn("a", "b", 1, context={"surface": "clay"})
    with pytest.warns(UserWarning, match=r"context\['surfce'\] is unknown.*context\['surface'\]"):
        assert model.probability("a", "b", context={"surfce": "clay"}) == model.probability("a", "b")


def test_a_plugin_observes_the_facts_and_the_later_ones_only_after_predicting():
    log = []

    class Listener:
        def __init__(self, game): ...
        def observe(self, facts):
            log.append(
                {name: facts[name] for name in ("context", "before", "after", "odds") if facts.get(name)}
            )

        def predict(self, items):
            log.append("predict")
            return np.full(2, 0.5)

        def update(self, items, payoff): ...

    known = {"context": {"surface": "clay"}, "before": {"rank": (3, None)}, "odds": (1.6, 4.0, 2.5)}
    model = Predictor(learner=Listener)
    model.learn("a", "b", 1, **known, after={"shots": (14, 6)})
    model.probability("a", "b", context={"surface": "grass"})
    learned = [known, "predict", {"after": {"shots": (14, 6)}}]
    assert list(filter(None, log))[:5] == [*learned, {"context": {"surface": "grass"}}, "predict"]


def test_a_piece_with_no_name_is_not_blamed_on_its_value():
    with pytest.raises(InputError, match=r"^a name is text"):
        Predictor().learn("A", "B", 1, context={"": 2})
