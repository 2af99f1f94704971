"""The Nature and the command."""

import json
import pickle

import numpy as np
import polars as pl
import pytest

import olframe

MATCHES = "day,h,a,hs,as,n\n2,A,B,0,0,no\n1,B,C,1,3,yes\n3,C,A,2,1,no\n4,A,C,,,no\n"
COLUMNS = {"items": ("h", "a"), "scores": ("hs", "as"), "time": "day", "neutral": "n"}
FLAGS = ("--game", "gambling", "--items", "h", "a", "--scores", "hs", "as", "--time", "day")


def queries(nature):
    return [nature.present() for _ in range(nature.game.rounds)]


def test_transcript_keeps_scores_back_until_the_payoff(save):
    nature = olframe.replay(save(MATCHES), game="gambling", **COLUMNS)
    transcript = []
    for _ in range(3):
        items = nature.present()
        assert not nature.facts_after()
        before, payoff = nature.facts_before(), nature.reveal(items, np.full(2, 0.5))
        transcript.append((items, before, payoff.tolist(), nature.facts_after()))
    assert transcript == [
        ((0, 1), {"time": 1, "neutral": True}, [-1, 1], {"scores": (1, 3)}),
        ((2, 0), {"time": 2, "neutral": False}, [0, 0], {"scores": (0, 0)}),
        ((1, 2), {"time": 3, "neutral": False}, [1, -1], {"scores": (2, 1)}),
    ]
    with pytest.raises(olframe.InputError, match="all 3 rounds"):
        nature.present()


def test_a_spec_a_frame_and_a_pickle_are_the_same_nature(save):
    path = save(MATCHES)
    nature = olframe.replay(path, game="gambling", **COLUMNS)
    assert str(nature.spec) == f"replay:file={path},game=gambling,items=h,a,scores=hs,as,time=day,neutral=n"
    typed = olframe.make_nature(str(nature.spec))
    framed = olframe.replay(pl.read_csv(path), game="gambling", **COLUMNS)
    copied = pickle.loads(pickle.dumps(nature))
    assert typed.fingerprint == framed.fingerprint == copied.fingerprint == nature.fingerprint
    save(MATCHES.replace("1,3", "1,4"))
    assert olframe.make_nature(str(nature.spec)).fingerprint != nature.fingerprint
    path.unlink()
    results = olframe.tournament(["uniform", "per-query"], [nature], repeats=2)
    assert [(match.nature, match.rounds) for match in results] == [(str(nature.spec), 3)] * 4


def test_a_shuffle_keeps_time_order_and_every_row():
    rows = np.arange(5000)
    frame = pl.DataFrame({"a": rows + 1, "b": 0, "sign": 1, "t": rows // 2500})
    options = {"game": "max-cut", "items": ("a", "b"), "outcome": "sign", "time": "t"}
    plain, spec = (
        sorted(queries(olframe.replay(frame, **options))),
        olframe.replay(frame, shuffle=True, **options).spec,
    )
    first, again, second = (queries(olframe.make_nature(spec, repeat=repeat)) for repeat in (0, 0, 1))
    assert first == again
    assert plain != first != second
    assert sorted(first) == plain
    assert max(map(max, first[:2500])) == 2500


def test_vertices_are_shuffled_unless_the_user_objects(save):
    edges = save("".join(f"{v} {v + 1}\n" for v in range(39)), "edges.txt")
    labels = save("".join(f"{v} {v // 20}\n" for v in range(40)), "labels.txt")
    nature = olframe.replay(edges, "node-labels", labels=labels)
    order = [vertex for (vertex,) in queries(nature)]
    assert order == nature.game.order.tolist() != sorted(order)
    assert queries(olframe.replay(edges, "node-labels", labels=labels, shuffle=False)) == sorted(zip(order))
    assert olframe.play("uniform", nature).mistakes == 20


def test_a_max_cut_instance_rewards_the_cut(save):
    recording = olframe.read_recording(save("3 3 \n1 2 4\n2 3 -2\n1 3 0\n"), "max-cut")
    assert recording.payoffs.tolist() == [[-1, 1], [0.5, -0.5], [0, 0]]
    with pytest.raises(olframe.InputError, match="promises 4 edges and 3 follow"):
        olframe.read_recording(save("3 4\n1 2 4\n2 3 -2\n1 3 0\n"), "max-cut")


def test_a_recording_checks_its_shapes():
    with pytest.raises(olframe.InputError, match=r"payoffs of shape \(1, 2\)"):
        olframe.Recording(olframe.Game.max_cut(2, rounds=1), [[0, 1]], [1])


def test_json_is_alone_on_standard_output(cli, save):
    status, out, err = cli("replay", save(MATCHES), *FLAGS, "--learners", "uniform", "elo", "--json")
    records = json.loads(out)
    assert status == 0
    assert [(record["learner"], record["n"], record["rounds"]) for record in records] == [
        ("uniform", 3, 3),
        ("elo", 3, 3),
    ]
    assert records[0]["error_rate"] == 0.5
    assert "1 row not yet played" in err


def report(cli, *arguments):
    status, out, err = cli("replay", *arguments)
    assert (status, err) == (0, "")
    assert max(map(len, out.splitlines())) <= 80
    return " ".join(out.split())


def test_a_short_file_has_a_guarantee_no_better_than_guessing(cli, save):
    out = report(cli, save(MATCHES), *FLAGS, "--learners", "logdet-omd", "uniform")
    assert "0.693" in out  # uniform's log loss, though logdet-omd has none
    assert "3 rows among 3 items, with 1 draw" in out
    assert "no better than guessing" in out


def test_a_long_file_has_a_guarantee_that_holds_and_beats_guessing(cli, save):
    arguments = (save("a,b,1\nb,c,-1\n" * 1000), "--game", "max-cut", "--learners", "logdet-omd")
    (record,) = json.loads(cli("replay", *arguments, "--json")[1])
    promised = record["bound"] / 2 / 2000
    assert record["error_rate"] <= promised < 0.5
    assert f"errors on at most {promised:.1%} of the rounds, which beats guessing." in report(cli, *arguments)


def test_the_likelier_outcome_is_scored_too(cli, save):
    # per-query is even on a new pair, and then leans the right way.
    arguments = (save("a,b,1\n" * 4 + "a,c,0\nb,c,-1\n"), "--game", "max-cut", "--learners", "per-query")
    (record,) = json.loads(cli("replay", *arguments, "--json")[1])
    assert record["error_rate"] > record["details"]["likelier_error_rate"] == (0.5 + 0.5) / 5
    assert "errs on 20.0% for per-query" in report(cli, *arguments)


def test_a_file_sorted_by_outcome_is_pointed_out(cli, save):
    options = ("--game", "max-cut", "--learners", "uniform")
    in_runs = save("a,b,1\n" * 20 + "b,c,-1\n" * 20)
    assert "changes only 1 time," in report(cli, in_runs, *options, "--in-order")
    assert "changes only" not in report(cli, in_runs, *options)
    assert "changes only" not in report(cli, save("a,b,1\nb,c,-1\n" * 20), *options, "--in-order")


def test_a_class_stays_text(cli, save):
    edges, labels = save("1 2\n2 3\n", "edges.txt"), save("1,[red]\x1b[2J\n2,b\n3,b\n", "labels.csv")
    out = report(cli, edges, "--game", "node-labels", "--labels", labels, "--learners", "uniform")
    assert r"[red]\x1b[2J" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--game", "gambling"), "say which columns"),
        ((*FLAGS, "--learners", "unifrom"), "did you mean 'uniform'"),
        ((*FLAGS, "--undirected"), "does not apply"),
        (("--game", "sat"), "not a literal"),
    ],
)
def test_bad_input_exits_with_2(cli, save, arguments, message):
    status, _, err = cli("replay", save(MATCHES), *arguments)
    assert status == 2
    assert message in err


def test_a_failed_match_exits_with_1(cli, save):
    plugin = """
import olframe
class Broken:
    def predict(self, items): raise RuntimeError("no idea")
    def update(self, items, payoff): pass
@olframe.hookimpl
def olframe_learners(): return {"broken": Broken}
"""
    plugin = save(plugin, "broken.py")
    status, out, _ = cli(
        "replay", save(MATCHES), *FLAGS, "--plugin", plugin, "--learners", "broken", "uniform"
    )
    assert status == 1
    assert "no idea" in out
