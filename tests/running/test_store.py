import json
import os
import py_compile
import resource
import shutil
import subprocess
import sys
import sysconfig
import venv
import warnings
from pathlib import Path

import pytest

import olframe
from olframe.players.registry import registry
from olframe.running.store import Store

SMALL = "random:n=4,rounds=8"
VERSION_1 = Path(__file__).parent / "version-1"
PLUGIN = """
import olframe
from kit.numbers import BIAS

class Fixed:
    def __init__(self, game, tag=0):
        pass
    def predict(self, items):
        return [BIAS, 1 - BIAS]
    def update(self, items, payoff):
        pass
    def details(self):
        return {"bias": BIAS}

class Wrapper:
    def __new__(cls, game, rng):
        return olframe.learner_factory("faulty")(game, rng)

@olframe.hookimpl
def olframe_learners():
    return {"fixed": Fixed, "twin": Fixed, "wrapper": Wrapper}
"""
LAZY = """
import collections.abc, importlib, olframe

def lazy(game, rng, name: str = "math", function: collections.abc.Callable = abs):
    importlib.import_module(name)
    return olframe.make_learner("uniform", game)

@olframe.hookimpl
def olframe_learners():
    return {"lazy": lazy}
"""


@pytest.fixture
def plugin(faulty, tmp_path):
    """A plugin that imports from a package beside it."""
    (tmp_path / "kit").mkdir()
    (tmp_path / "kit/__init__.py").write_text("")
    (tmp_path / "kit/numbers.py").write_text("from far import BIAS")
    (tmp_path / "far.py").write_text("BIAS = 0.1")
    (tmp_path / "plugin.py").write_text(PLUGIN)
    olframe.load_plugin(faulty)
    olframe.load_plugin(tmp_path / "plugin.py")
    yield tmp_path / "plugin.py"
    for name in ("kit", "kit.numbers", "far"):
        del sys.modules[name]


def play(learners, natures=SMALL, **settings):
    """The results, and the number of matches that had to be played."""
    done = []
    results = olframe.tournament(
        learners, natures, out="out", progress=lambda n, _: done.append(n), **settings
    )
    return results, done[-1] - done[0]


def test_a_rerun_plays_only_what_is_missing_or_failed(faulty, tmp_path):
    learners = ["faulty", "faulty:fault=raise", "faulty:fault=decline"]
    first, played = play(learners, plugins=faulty)
    assert played == 3
    second, played = play(learners, "random:rounds=8,n=4", repeats=2)
    assert played == 4
    assert second[0].seconds == first[0].seconds
    assert list(olframe.load_results("out")) == list(second)
    assert play(learners[0], seed=1)[1] == 1
    assert play(learners[0], checkpoints=1)[1] == 1
    assert len(olframe.load_results("out")) == 7


def test_an_edit_makes_only_its_own_matches_stale(plugin, tmp_path):
    play(["fixed:tag={1,2}", "twin", "uniform"])
    far = tmp_path / "far.py"
    bytecode = py_compile.compile(far, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    second = far.stat().st_mtime_ns // 10**9 * 10**9
    far.write_text("BIAS = 0.9")
    # An edit of the same size in the same second, which Python's own check of bytecode misses.
    os.utime(bytecode, ns=(second, second))
    os.utime(far, ns=(second + 10**8, second + 10**8))
    results, played = play(["fixed:tag=1", "uniform"])
    assert (played, results[0].details) == (1, {"bias": 0.9})
    with pytest.warns(UserWarning, match="2 stale"):
        assert list(olframe.load_results("out")) == list(results)
    far.write_text("BIAS = 0.1")
    assert play("fixed:tag=1")[1] == 0
    assert [match.details.get("bias") for match in olframe.load_results("out")] == [0.1, 0.1, 0.1, None]


def replayed(learners, natures=SMALL):
    """The learners whose matches a rerun plays again."""
    before = {match.learner: match for match in olframe.load_results("out")}
    return [match.learner for match in play(learners, natures)[0] if match != before[match.learner]]


def edit(path):
    with open(path, "a") as file:
        file.write("\nx = 1")


def test_a_match_depends_on_the_players_and_modules_that_it_used(plugin, faulty, tmp_path):
    for name in ("unused", "late"):
        (tmp_path / f"{name}.py").write_text("def same(x): return x")
    (tmp_path / "lazy.py").write_text(LAZY)
    olframe.load_plugin("lazy.py")
    guarded, late, function = "guard:learner=fixed", "lazy:name=late", "lazy:function=late:same"
    learners = ["fixed", guarded, "wrapper", "faulty", "guard", late, function]
    assert {match.status for match in play(learners)[0]} == {"ok"}
    for file, stale in [
        ("unused.py", []),
        ("plugin.py", ["fixed", guarded, "wrapper"]),
        ("kit/numbers.py", ["fixed", guarded, "wrapper"]),
        (faulty, ["wrapper", "faulty"]),
        ("late.py", [late, function]),
    ]:
        edit(file)
        assert replayed(learners) == stale, file
    del sys.modules["late"]


def test_a_module_counts_for_each_plugin_that_imports_it(plugin, faulty):
    faulty.write_text(faulty.read_text().replace("self._round += 1", "import far"))
    play(["fixed", "faulty", "uniform"])
    edit("far.py")
    assert replayed(["fixed", "faulty", "uniform"]) == ["fixed", "faulty"]


def test_code_that_only_the_player_can_find_is_never_taken_as_fresh(faulty, tmp_path):
    (tmp_path / "vendor").mkdir()
    (tmp_path / "vendor/hidden.py").touch()
    late = "sys.path.append('vendor'); import hidden"
    faulty.write_text(faulty.read_text().replace("self._round += 1", late))
    play(["faulty", "uniform"], plugins=faulty)
    assert replayed(["faulty", "uniform"]) == ["faulty"]
    assert len(olframe.load_results("out")) == 2


def test_a_built_in_depends_on_its_inner_learners(faulty):
    play("lifted", "random:game=local,n=4,r=3,rounds=4")
    ((stored,),) = Store("out").records.values()
    players = {"learner lifted", "learner logdet-omd", "nature random"}
    shared = {f"{player} imports olframe_{name}" for player in players for name in ("common", "guard")}
    assert set(stored.sources) == {"engine", "numpy", *players, *shared}


def test_an_edit_during_a_run_changes_no_match_and_leaves_them_stale(plugin, tmp_path):
    def edit_far(done, total):
        if done:
            (tmp_path / "far.py").write_text("BIAS = 0.75")

    learners = ["uniform", "faulty:fault=crash", "fixed"]  # the last gets a new process
    assert olframe.tournament(learners, SMALL, out="out", progress=edit_far)[2].details == {"bias": 0.1}
    assert play("fixed")[0][0].details == {"bias": 0.75}


INSTALLED = """
class Mine:
    def __init__(self, game): pass
    def predict(self, items): return [0.5, 0.5]
    def update(self, items, payoff): pass
    def details(self): return {"edition": 1}
"""


@pytest.fixture
def site_packages(tmp_path):
    """The site-packages of a new environment that sees this one's, and a way to run a script there."""
    venv.create(tmp_path / "env", symlinks=True)
    (folder,) = (tmp_path / "env").glob("lib/*/site-packages")
    (folder / "outer.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
    (folder / "mine-1.dist-info").mkdir()
    (folder / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (folder / "mine.py").write_text(INSTALLED)

    def run(script):
        command = [tmp_path / "env/bin/python", "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    return folder, run


@pytest.mark.parametrize(
    ("learner", "is_from_a_path"), [("mine.Mine", False), ("type('Child', (mine.Mine,), {})", True)]
)
def test_a_class_from_an_installed_package_goes_stale(learner, is_from_a_path, site_packages):
    folder, run = site_packages
    if is_from_a_path:
        (folder / "mine-1.dist-info/direct_url.json").write_text('{"url": "file:///mine", "dir_info": {}}')
    script = f"import mine, olframe; print(olframe.tournament({learner}, {SMALL!r}, out='out')[0].details)"
    assert run(script) == "{'edition': 1}"
    (folder / "mine.py").write_text(INSTALLED.replace("1}", "10}"))
    assert run(script) == "{'edition': 10}"


def test_a_library_of_an_outer_environment_is_not_the_users_own_code(site_packages):
    script = "from olframe.players.modules import *; print(is_installed(locate('numpy')))"
    assert site_packages[1](script) == "True"


def test_a_library_that_a_plugin_imports_counts_by_its_version(site_packages, tmp_path):
    folder, run = site_packages
    hook = "@olframe.hookimpl\ndef olframe_learners(): return {'mine': mine.Mine}"
    (tmp_path / "plugin.py").write_text(f"import mine, olframe\n{hook}")
    call = f"olframe.tournament('mine', {SMALL!r}, plugins='plugin.py', out='out')"
    script = f"import olframe; print({call}[0].details)"
    assert run(script) == "{'edition': 1}"
    (folder / "mine.py").write_text(INSTALLED.replace("1}", "10}"))
    assert run(script) == "{'edition': 1}"
    (folder / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 2\n")
    assert run(script) == "{'edition': 10}"


def test_the_learners_of_a_repeat_meet_one_stream_after_numpy_is_upgraded(site_packages):
    folder, run = site_packages
    script = """if True:
        import olframe
        olframe.tournament({}, "random:n=6,rounds=200", out="out")
        for match in olframe.load_results("out"):
            print(*(round(at.regret.upper + at.payoff) for at in match.curve), sep=",")
    """
    before = run(script.format(["uniform"]))
    (folder / "numpy-99.dist-info").mkdir()
    (folder / "numpy-99.dist-info/METADATA").write_text("Name: numpy\nVersion: 99\n")
    other_numbers = "r.default_rng = lambda seed, old=r.default_rng: old(seed + 1)"
    (folder / "upgrade.pth").write_text(f"import numpy.random as r; {other_numbers}")
    (after,) = run(script.format(["per-query"])).split()
    assert after != before
    assert run(script.format(["uniform", "per-query"])).split() == [after, after]


@pytest.mark.parametrize("as_object", [False, True])
def test_a_changed_data_file_replaces_its_matches(as_object, faulty, tmp_path):
    for rows in (2, 3):
        (tmp_path / "data.csv").write_text("a,b,1\nb,c,-1\nc,d,1\n"[: 7 * rows - 1])
        nature = olframe.replay("data.csv", "max-cut") if as_object else "replay:file=data.csv,game=max-cut"
        assert [play("uniform", nature)[1] for _ in range(2)] == [1, 0]
    with warnings.catch_warnings(action="ignore"):
        assert [match.rounds for match in olframe.load_results("out")] == [3]


def test_a_match_refused_for_memory_is_played_when_there_is_more(faulty, monkeypatch):
    monkeypatch.setenv("OLFRAME_MEMORY_GB", "0.000001")
    (refused,), _ = play("logdet-omd", "random:n=10,rounds=20")
    assert (refused.status, refused.details) == ("unsupported", {"too_large": True})
    monkeypatch.delenv("OLFRAME_MEMORY_GB")
    assert play("logdet-omd", "random:n=10,rounds=20")[0][0].status == "ok"


def test_a_full_disk_and_two_runs_at_once_damage_nothing(faulty, start, timeless):
    argv = "--learners", "per-query", "--natures", SMALL, "--repeats", 40, "--out", "out", "--json"
    unbroken = timeless(olframe.tournament("per-query", SMALL, repeats=40))
    full = start(*argv, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
    out, err = full.communicate()
    kept = timeless(olframe.load_results("out"))
    assert full.returncode == 2
    assert ".jsonl: File too large" in err
    assert 0 < len(kept) < len(json.loads(out))
    assert kept == unbroken[: len(kept)]
    for process in [start(*argv), start(*argv)]:
        assert timeless(process.communicate()[0]) == unbroken
    assert timeless(olframe.load_results("out")) == unbroken


def test_version_1_opens_without_its_plugin():
    assert "coin" not in registry().entries["learner"]
    results = olframe.load_results(VERSION_1)
    assert [(match.learner, match.repeat, match.status) for match in results] == [
        (learner, repeat, status)
        for learner, status in [("uniform", "ok"), ("coin", "ok"), ("coin:bias=2", "failed")]
        for repeat in (0, 1)
    ]
    assert results[0].regret == results[0].curve[-1].regret == results[0].best


def test_a_log_cut_anywhere_keeps_its_whole_lines(tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "out")
    (log,) = (tmp_path / "out").glob("*.jsonl")
    text, whole = log.read_bytes(), list(olframe.load_results(VERSION_1))
    for length in range(0, len(text), 97):
        log.write_bytes(text[:length])
        kept = list(olframe.load_results(tmp_path / "out"))
        assert len(kept) == max(0, text[: length + 1].count(b"\n") - 1)
        assert all(match in whole for match in kept)
    log.write_bytes(text.replace(b'"payoff"', b"\0\xff", 1))
    with pytest.warns(UserWarning, match="1 damaged line"):
        assert len(olframe.load_results(tmp_path / "out")) == len(whole) - 1


@pytest.mark.parametrize(
    ("marker", "message"),
    [
        ('{"format": "olframe-results", "version": 2}', "version 2.*upgrade olframe"),
        ('{"format": "other", "version": 1}', "not written by olframe"),
        ("[", "not written by olframe"),
    ],
)
def test_a_foreign_or_newer_directory_is_left_alone(marker, message, tmp_path):
    (tmp_path / "olframe-results.json").write_text(marker)
    with pytest.raises(olframe.InputError, match=message):
        olframe.load_results(tmp_path)
    with pytest.raises(olframe.InputError, match=message):
        olframe.tournament("uniform", SMALL, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [marker]


def test_other_paths_hold_no_results(tmp_path):
    (tmp_path / "file").touch()
    for name, message in [(".", "has no olframe-results.json"), ("none", "no such"), ("file", "is a file")]:
        with pytest.raises(olframe.InputError, match=message):
            olframe.load_results(tmp_path / name)


def test_a_rerun_of_some_players_leaves_the_others_in_their_places(tmp_path):
    def order_after(*learners):
        olframe.tournament(learners, SMALL, out=tmp_path)
        return [match.learner for match in olframe.load_results(tmp_path)]

    order_after("uniform", "per-query", "hedge")
    assert order_after("uniform") == ["uniform", "per-query", "hedge"]
    assert order_after("hedge", "elo", "uniform") == ["hedge", "per-query", "uniform", "elo"]
