import collections

import numpy as np
import pytest
import scipy.sparse.csgraph

import olframe

NATURES = ["random", "planted", "lure", "adaptive-max-cut"]
GAMES = {
    "n=6": "max-cut",
    "n=5,k=3": "local",
    "n=6,r=4": "local",
    "n=6,game=clusters,k=4": "clusters",
    "n=6,game=gambling": "gambling",
    "n=9,game=bits,order=known": "bits",
    "n=1,game=bits": "bits",
    **{f"n=11,graph={shape}": "node-labels" for shape in ("path", "grid", "tree", "blocks")},
    "n=70,graph=tree,order=known,rounds=66": "node-labels",
}


def transcript(nature, prediction=None):
    shape = nature.game.shape
    prediction = np.full(shape, 1 / np.prod(shape)) if prediction is None else np.array(prediction)
    rounds = range(nature.game.rounds)
    return [(items := nature.present(), nature.reveal(items, prediction).tolist()) for _ in rounds]


@pytest.mark.parametrize("name", NATURES)
@pytest.mark.parametrize("settings", GAMES)
def test_every_nature_plays_every_game(name, settings):
    match = olframe.play("per-query", f"{name}:{settings}")
    assert match.game == GAMES[settings]
    assert match.regret.upper <= match.bound


@pytest.mark.parametrize("name", ["random", "planted"])
def test_an_oblivious_nature_shows_every_learner_one_stream(name):
    assert transcript(olframe.make_nature(name), [1, 0]) == transcript(olframe.make_nature(name), [0, 1])


def test_queries_are_uniform_over_ordered_tuples():
    played = transcript(olframe.make_nature("random:n=4,r=3,rounds=12000"))
    counts = collections.Counter(items for items, _ in played)
    assert len(counts) == 24
    assert 400 < min(counts.values()) <= max(counts.values()) < 600


@pytest.mark.parametrize("settings", ["n=8", "n=5,k=3", "n=7,game=gambling"])
def test_planted_noise_is_the_best_labelings_share_of_errors(settings):
    best = olframe.play("uniform", f"planted:{settings},rounds=5000,noise=0.2").best
    assert best.lower / 5000 == pytest.approx(0.6, abs=0.04)


def test_the_lure_turns_when_the_learner_leans():
    nature = olframe.make_nature("lure")
    items = nature.present()
    truth = nature.reveal(items, np.array([0.5, 0.5]))
    assert nature.reveal(items, 0.5 + 0.07 * truth).tolist() == truth.tolist()
    assert nature.reveal(items, 0.5 + 0.08 * truth).tolist() == (-truth).tolist()


@pytest.mark.parametrize("settings", ["n=10", "n=40,graph=grid"])
def test_the_adaptive_nature_chooses_queries_and_answers_by_the_predictions(settings):
    def against(seed):
        nature, rng = olframe.make_nature(f"adaptive-max-cut:{settings}"), np.random.default_rng(seed)
        for _ in range(40):
            items = nature.present()
            yield items, nature.reveal(items, rng.dirichlet([1, 1]))[0]

    (queries, answers), (other_queries, other_answers) = (zip(*against(seed), strict=True) for seed in (0, 1))
    assert queries != other_queries
    assert answers != other_answers


def test_the_adaptive_nature_separates_per_query_from_log_det():
    weak, strong = (
        olframe.play(learner, "adaptive-max-cut:n=128,rounds=12800", checkpoints=1).regret
        for learner in ("per-query", "logdet-omd")
    )
    assert weak.lower >= 3 * strong.upper > 0


@pytest.mark.parametrize(("shape", "edges", "cut"), [("path", 99, 1), ("tree", 99, 1), ("grid", 180, 10)])
def test_planted_vertex_labels_cut_few_edges(shape, edges, cut):
    nature = olframe.make_nature(f"planted:graph={shape},n=100,noise=0")
    labels = dict(transcript(nature))
    ends = zip(*nature.game.graph.nonzero(), strict=True)
    assert sum(labels[u,] != labels[v,] for u, v in ends) == 2 * cut
    assert nature.game.graph.nnz == 2 * edges
    assert scipy.sparse.csgraph.connected_components(nature.game.graph)[0] == 1


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("random:game=max-cut,k=3", "k=3 does not apply to max-cut; it is for game=local, clusters"),
        ("random:game=gambling,r=3", "r=3 does not apply"),
        ("random:budget=1", "budget=1.0 does not apply"),
        ("planted:noise=2", "from 0 to 1"),
        ("random:n=0", "at least 1"),
        ("random:graph=path,n=5,rounds=6", "comes once"),
        ("random:game=bits,rounds=0", "rounds must be"),
        ("random:game=chess", "one of max-cut, local"),
    ],
)
def test_a_bad_parameter_names_the_cause(spec, message):
    with pytest.raises(olframe.InputError, match=message):
        olframe.make_nature(spec)
