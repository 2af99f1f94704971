import functools
import json
import resource
import subprocess
import sys
import threading

import attrs
import numpy as np
import pytest

import olframe
from olframe.running.plan import Pairing
from olframe.running.schedule import Schedule
from olframe.running.tasks import Reply, Task

SMALL = "planted:n=6,rounds=24"


def coin(bias):
    @attrs.define(slots=False)
    class Coin:
        game: olframe.Game
        rng: np.random.Generator

        @functools.cached_property
        def scale(self):
            return bias

        def predict(self, items):
            p = self.scale * self.rng.random()
            return np.array([p, 1 - p])

        def update(self, items, payoff):
            pass

    return Coin


def test_each_record_is_the_match_played_alone(timeless):
    learners, natures = ["per-query", coin(0.5)], [SMALL, "random:rounds=16,n=4"]
    results = olframe.tournament(learners, natures, repeats=2, seed=5, horizon="hidden", checkpoints=2)
    alone = [
        olframe.play(learner, nature, seed=5, repeat=repeat, horizon="hidden", checkpoints=2)
        for learner in learners
        for nature in natures
        for repeat in range(2)
    ]
    assert timeless(results) == timeless(alone)


def test_braces_expand_and_a_player_named_twice_plays_once():
    results = olframe.tournament("uniform", ["random:n={4,5},rounds=8", "random:rounds=8,n=4"])
    assert [match.nature for match in results] == ["random:n=4,rounds=8", "random:n=5,rounds=8"]


def test_a_range_in_braces_expands_as_in_a_shell():
    assert [match.n for match in olframe.tournament("uniform", "random:n={6..2..2},rounds=1")] == [6, 4, 2]


@pytest.mark.parametrize(
    ("argv", "count"),
    [
        ("tournament --learners uniform --natures planted:n={2..1000},rounds={1..1000},noise={1..1000}", 999),
        ("tournament --learners a:x={1..1000} --natures b:x={1..1000},y={1..1000} --repeats 2", 2000),
        ("check a:x={1..1000},y={1..1000},z={p,q,r}", 3),
    ],
)
def test_a_grid_is_counted_before_it_is_expanded(argv, count):
    def one_gigabyte():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    command = [sys.executable, "-m", "olframe", *argv.split()]
    done = subprocess.run(command, preexec_fn=one_gigabyte, capture_output=True, text=True)
    assert done.returncode == 2
    assert f"has {count:,},000,000 " in done.stderr
    assert "the limit is 1,000,000" in done.stderr


@pytest.mark.parametrize(
    ("learners", "settings", "message"),
    [
        ([coin(1)(None, None)], {}, "not an object"),
        ([coin(1), coin(0)], {}, "both named Coin"),
        ([], {}, "at least one learner"),
        (["uniform", "unifrom"], {}, "did you mean 'uniform'"),
        (["uniform", "logdet-omd:eta=-1"], {}, "eta"),
        ("uniform", {"repeats": 0}, "repeats must be at least 1"),
        ("uniform", {"repeats": 10**12}, "the limit is"),
        ("uniform", {"seed": 1.5}, "seed must be a whole number"),
        ("uniform", {"jobs": 0}, "jobs must be at least 1"),
        ("uniform", {"timeout": float("nan")}, "timeout must be"),
        ("uniform", {"horizon": "hiden"}, "did you mean 'hidden'"),
    ],
)
def test_wrong_usage_is_found_before_any_match(learners, settings, message):
    done = []
    with pytest.raises(olframe.InputError, match=message):
        olframe.tournament(learners, SMALL, progress=lambda count, total: done.append(count), **settings)
    assert not any(done)


def test_workers_give_the_records_of_one_process(timeless):
    class Plugin:
        @olframe.hookimpl
        def olframe_learners(self):
            return {"object": registered}

    registered = coin(0.1)
    olframe.load_plugin(Plugin())
    learners = ["logdet-omd", coin(0.5), "object", olframe.Spec("guard", learner=coin(0.9))]
    natures = [SMALL, "adaptive-max-cut:n=6,rounds=24"]
    here = olframe.tournament(learners, natures, repeats=2)
    assert {match.status for match in here} == {"ok"}
    assert timeless(olframe.tournament(learners, natures, repeats=2, jobs=2)) == timeless(here)


def test_a_script_needs_no_main_guard_and_finds_its_stored_matches(tmp_path):
    script = """if True:
        import attrs, olframe, sys
        BIAS = float(sys.argv[1])
        @attrs.frozen
        class Mine:
            game: olframe.Game
            def predict(self, items): return [BIAS, 1 - BIAS]
            def update(self, items, payoff): pass
        stored = []
        match, = olframe.tournament(
            Mine, "random:n=4,rounds=9", jobs=2, out="out", progress=lambda done, _: stored.append(done)
        )
        print(match.status, stored[0])
    """
    (tmp_path / "script.py").write_text(script)

    def run(bias):
        return subprocess.check_output([sys.executable, "script.py", bias], cwd=tmp_path, text=True).split()

    assert [run("0.25"), run("0.25"), run("0.75")] == [["ok", "0"], ["ok", "1"], ["ok", "0"]]


def test_a_class_that_cannot_be_sent_is_refused():
    with pytest.raises(olframe.InputError, match="put them in a plugin file"):
        olframe.tournament(coin(threading.Lock()), SMALL, jobs=2)


def test_an_interrupt_carries_the_finished_matches():
    class Impatient:
        def __init__(self):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        olframe.tournament(["uniform", Impatient], SMALL)
    assert [match.learner for match in caught.value.results] == ["uniform"]


def test_the_command_prints_a_table_or_records(cli):
    argv = "tournament", "--learners", "uniform", "per-query", "--natures", SMALL
    status, table, _ = cli(*argv)
    assert status == 0
    assert "per-query" in table
    status, out, _ = cli(*argv, "--json", "--repeats", 2)
    assert [(record["learner"], record["repeat"]) for record in json.loads(out)] == [
        (learner, repeat) for learner in ("uniform", "per-query") for repeat in (0, 1)
    ]


def test_the_largest_game_is_played_first(faulty, tmp_path):
    natures = "random:n=4,rounds={10,300,20}"
    olframe.tournament("faulty:log=log", natures, plugins=faulty)
    assert (tmp_path / "log").read_text().split()[1::2] == ["300", "20", "10"]


def test_a_stream_stays_with_its_worker_and_slow_learners_go_first():
    pairings = [Pairing(learner, 0, repeat) for learner in range(2) for repeat in range(3)]
    schedule = Schedule(map(Task, pairings), {0: 100})
    first = [schedule.take(worker) for worker in "abab"]
    assert [task.pairing for task in first] == [(0, 0, 0), (0, 0, 1), (1, 0, 0), (1, 0, 1)]
    for task in first:
        schedule.note(task, Reply(olframe.Match(learner="", nature="", seconds=1 + task.pairing.learner)))
    assert [schedule.take(worker).pairing for worker in "ab"] == [(1, 0, 2), (0, 0, 2)]
    assert schedule.take("a") is None
