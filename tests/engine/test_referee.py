import itertools
import math

import numpy as np
import pytest
import scipy.sparse

import olframe
from olframe import Game


class Script:
    """A Nature that plays the given (items, payoff) rounds."""

    def __init__(self, game, rounds):
        self.game, self.rounds, self.seen = game.replace(rounds=len(rounds)), iter(rounds), []

    def present(self):
        items, self.payoff = next(self.rounds)
        return items

    def reveal(self, items, prediction):
        self.seen.append(prediction.copy())
        return self.payoff


class Fixed:
    def __init__(self, *predictions):
        self.predictions, self.log = itertools.cycle(predictions), []

    def predict(self, items):
        self.log.append(("predict", items))
        return next(self.predictions)

    def update(self, items, payoff):
        self.log.append(("update", items, payoff.tolist()))


GOOD = ((0, 1), [1.0, -1.0])


def test_a_scripted_match_has_the_score_worked_by_hand():
    nature = Script(Game.max_cut(3), [((1, 0), [1, -1]), ((1, 2), [-1, 1]), ((0, 2), [0.5, 0.5])])
    learner = Fixed([0.75, 0.25])
    match = olframe.play(learner, nature)
    assert match.payoff == 0.5 - 0.5 + 0.5
    assert (match.best, match.regret) == (olframe.Bracket(2.5, 2.5), olframe.Bracket(2, 2))
    assert match.error_rate == 0.5  # the draw is left out
    assert (match.bound, match.log_loss, match.mistakes) == (None, None, None)
    assert learner.log[:2] == [("predict", (1, 0)), ("update", (1, 0), [1, -1])]
    assert nature.seen[0].tolist() == [0.75, 0.25]


def test_a_match_of_draws_has_no_error_rate():
    assert olframe.play("uniform", Script(Game.gambling(2), [((0, 1), [0, 0])])).error_rate is None


def test_log_loss_is_that_of_the_forecast():
    learner = Fixed([1, 0])
    learner.forecast = lambda items: np.array([0.8, 0.2])
    match = olframe.play(learner, Script(Game.max_cut(2), [GOOD, ((0, 1), [-1, 1]), ((0, 1), [0, 0])]))
    assert match.log_loss == pytest.approx(-math.log(0.8 * 0.2) / 2)


@pytest.mark.parametrize(
    ("prediction", "cause"),
    [
        ([0.5, 0.6], "sums to 1.1"),
        ([1.5, -0.5], "negative entry -0.5"),
        ([math.nan, 1], "not finite"),
        ([math.inf, -math.inf], "not finite"),
        ([[0.5, 0.5]], r"shape \(1, 2\)"),
        (None, "not an array of numbers"),
        (["0.5", "0.5"], "not an array of numbers"),
        ([0.5 + 1j, 0.5], "not an array of numbers"),
        (np.ma.array([0.5, 7.0], mask=[0, 1]), "sums to 7.5"),
    ],
)
def test_an_illegal_prediction_names_player_round_and_value(prediction, cause):
    with pytest.raises(olframe.IllegalMove, match=f"round 2, learner Fixed .*{cause}"):
        olframe.play(Fixed([1, 0], prediction), Script(Game.max_cut(3), [GOOD, GOOD]))


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (((1, 1), [1, -1]), "2 distinct items"),
        (((0, 1, 2), [1, -1]), "2 distinct items"),
        (((0, 3), [1, -1]), "from 0 to 2"),
        (((-1, 0), [1, -1]), "from 0 to 2"),
        (((0.0, 1), [1, -1]), "whole numbers"),
        (((0, 1), [1, -1.01]), "-1.01 is not within"),
        (((0, 1), [0, math.nan]), "nan is not within"),
        (((0, 1), 1.0), "shape"),
    ],
)
def test_an_illegal_move_of_nature_names_player_round_and_value(move, cause):
    with pytest.raises(olframe.IllegalMove, match=f"round 2, Nature Script .*{cause}"):
        olframe.play("uniform", Script(Game.max_cut(3), [GOOD, move]))


def test_a_vertex_comes_once_and_in_the_promised_order():
    with pytest.raises(olframe.IllegalMove, match="vertex 1 a second time"):
        olframe.play("uniform", Script(Game.bits(2), [((1,), [1, -1])] * 2))
    with pytest.raises(olframe.IllegalMove, match="order has 0 next"):
        olframe.play("uniform", Script(Game.bits(2, order=[0, 1]), [((1,), [1, -1]), ((0,), [1, -1])]))


def test_writing_into_arrays_changes_neither_the_score_nor_the_other_player():
    payoff, prediction = np.array([1.0, -1.0]), np.array([0.25, 0.75])

    class Forger(Fixed):
        def update(self, items, payoff):
            payoff[:] = -payoff

    class Vandal(Script):
        def reveal(self, items, prediction):
            prediction[:] = [1, 0]
            return self.payoff

    match = olframe.play(Forger(prediction), Vandal(Game.max_cut(2), [((0, 1), payoff)] * 4))
    assert (match.payoff, match.best.upper) == (-2, 4)
    assert (payoff.tolist(), prediction.tolist()) == ([1, -1], [0.25, 0.75])


def test_a_learner_that_rewires_its_graph_changes_no_other_copy():
    class Rewirer(Fixed):
        def __init__(self, game):
            super().__init__([0.5, 0.5])
            game.graph.data[:] = 0
            game.graph.eliminate_zeros()

    game = Game.node_labels(scipy.sparse.csr_array([[0, 1], [1, 0]]))
    nature = Script(game, [((0,), [1, -1]), ((1,), [-1, 1])])
    match = olframe.play(Rewirer, nature)
    assert (match.best.upper, match.mistakes, nature.game.graph.nnz) == (0, 1, 2)


def test_scores_are_told_only_after_the_prediction():
    nature, learner = Script(Game.gambling(2), [GOOD]), Fixed([1, 0])
    nature.facts_before, nature.facts_after = lambda: {"neutral": True}, lambda: {"scores": (3, 1)}
    learner.observe = learner.log.append
    olframe.play(learner, nature)
    assert learner.log == [
        {"neutral": True},
        ("predict", (0, 1)),
        {"scores": (3, 1)},
        ("update", (0, 1), [1, -1]),
    ]


def test_an_exception_is_noted_with_its_player_and_round():
    class Broken(Fixed):
        def update(self, items, payoff):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError, match="learner Broken in round 1"):
        olframe.play(Broken([1, 0]), Script(Game.max_cut(2), [GOOD]))


def test_each_checkpoint_is_scored_against_its_own_prefix():
    rounds = [GOOD] * 8 + [((0, 1), [-1, 1])] * 8
    curve = olframe.play("uniform", Script(Game.max_cut(2), rounds)).curve
    assert [(point.round, point.regret.upper) for point in curve] == [(8, 8), (16, 0)]


def test_long_matches_add_up_across_batches():
    rounds = [((0, 1), [1, -1]), ((1, 2), [-1, 0.5])] * 10_000
    match = olframe.play(Fixed([1, 0]), Script(Game.max_cut(3), rounds))
    assert (match.payoff, match.best.lower, match.error_rate) == (0, 15_000, 0.5)


def test_a_hidden_horizon_is_hidden_from_the_learner_alone():
    told = []

    def spy(game):
        told.append(game.rounds)
        return Fixed([1, 0])

    matches = [olframe.play(spy, "random:rounds=20,n=4", horizon=horizon) for horizon in ("known", "hidden")]
    assert (told, [match.rounds for match in matches]) == ([20, None], [20, 20])


def test_seeds_follow_the_sorted_spec_the_seed_and_the_repeat():
    def stream(spec="random:n=9,rounds=30", **seeds):
        learner = Fixed([1, 0])
        olframe.play(learner, spec, **seeds)
        return learner.log

    assert stream() == stream("random:rounds=30,n=9")
    assert stream() != stream(seed=1) != stream(repeat=1) != stream()


def test_compilation_is_reported_apart_from_play():
    import numba

    from olframe.base.kernels import compilations

    double = numba.njit(lambda x: 2 * x)
    with compilations() as spans:
        double(1)
        compiled = list(spans)
        double(2)
    assert compiled
    assert spans == compiled


def test_a_record_survives_json():
    import json

    match = olframe.play("per-query", "planted:n=5,rounds=40")
    assert olframe.Match.from_record(json.loads(json.dumps(match.to_record()))) == match


def test_data_named_like_an_optional_method_is_not_called():
    class Plain:
        def __init__(self, game, bound=3.0):
            self.bound, self.details, self.forecast, self.observe = bound, "text", np.ones(2), True
            self.scores, self.state, self.shape = np.zeros(game.n), {}, game.shape

        def predict(self, items):
            return np.full(self.shape, 1 / math.prod(self.shape))

        def update(self, items, payoff):
            pass

    for learner in (Plain, olframe.as_local(Plain)):
        match = olframe.play(learner, "random:n=4,rounds=8")
        assert (match.bound, match.log_loss, match.details) == (None, None, {})
    olframe.testing.check(Plain)


def test_a_learner_object_built_for_another_game_is_refused():
    with pytest.raises(olframe.InputError, match=r"built for Game\(gambling.*plays Game\(max-cut"):
        olframe.play(olframe.make_learner("per-query", Game.gambling(4)), "planted:n=4")
    assert olframe.play(olframe.make_learner("per-query", Game.clusters(9, 2)), "planted:n=4").status == "ok"


@pytest.mark.parametrize(
    "setting", [{"seed": None}, {"seed": np.random.default_rng(0)}, {"repeat": 0.5}, {"checkpoints": 2.5}]
)
def test_a_setting_that_is_no_whole_number_is_refused(setting):
    with pytest.raises(olframe.InputError, match=f"{next(iter(setting))} must be a whole number"):
        olframe.play("uniform", "random:n=4", **setting)


def test_details_that_are_no_dict_name_the_player():
    learner = Fixed([1, 0])
    learner.details = lambda: [1]
    with pytest.raises(olframe.IllegalMove, match=r"learner Fixed gave the details \[1\]"):
        olframe.play(learner, "random:n=4,rounds=2")


@pytest.mark.parametrize("spec", ["planted:graph=path,n=5", "star-graph:n=5"])
def test_a_nature_that_is_used_up_says_so(spec):
    nature = olframe.make_nature(spec)
    with pytest.raises(olframe.IllegalMove, match=r"in round 1, Nature \w+ ran out of moves"):
        list(map(olframe.play, ["uniform"] * 2, [nature] * 2, strict=True))
