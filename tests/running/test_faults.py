import json
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import olframe

SMALL = "random:n=4,rounds=8"
CAUSES = {
    "raise": "ZeroDivisionError: drew",
    "exit": "SystemExit",
    "nonsense": "in round 3, learner faulty:fault=nonsense gave the prediction 'heads'",
    "quit": "exited with status 0",
    "crash": "killed by SIGKILL",
}


def test_each_fault_stays_in_its_cell_under_default_settings(faulty, start, timeless):
    faults = [*CAUSES, "print", "decline"]
    learners = [f"faulty:fault={fault}" for fault in faults]
    process = start("--plugin", faulty, "--learners", *learners, "uniform", "--natures", SMALL, "--json")
    out, err = process.communicate()
    *failed, noisy, declined, uniform = timeless(out)
    assert process.returncode == 1
    for record, cause in zip(failed, CAUSES.values(), strict=True):
        assert (record["status"], record["n"], record["rounds"]) == ("failed", 4, 8)
        assert cause in record["error"]
    assert "faulty.py:" in failed[0]["error"]
    assert noisy["status"] == "ok"
    assert "raw noise" in err
    assert (declined["status"], declined["error"], declined["n"]) == ("unsupported", "not today", 4)
    assert [uniform] == timeless([olframe.play("uniform", SMALL)])


def test_the_command_in_a_record_plays_exactly_that_match(faulty, timeless):
    settings = {"repeats": 3, "seed": -7, "horizon": "hidden", "plugins": [faulty]}
    results = olframe.tournament("faulty:fault=raise,log=$(a); b", SMALL, **settings)
    assert len({match.error for match in results}) == 3
    again = subprocess.run(results[2].reproduce + " --json", shell=True, capture_output=True, text=True)
    assert again.returncode == 1
    assert timeless(again.stdout) == timeless(results[2:])


@pytest.mark.parametrize("log", ["a,size=2", "a,b=c", "{a,b}", " a"])
def test_a_value_that_a_spec_cannot_hold_is_reproduced(log, faulty):
    learner = olframe.Spec("faulty", fault="raise", log=log)
    (match,) = olframe.tournament(learner, SMALL, plugins=faulty)
    Path(log).unlink()
    again = subprocess.run(match.reproduce, shell=True, capture_output=True, text=True)
    assert match.error.partition(" (")[0] in again.stderr
    assert Path(log).exists()


def test_a_replayed_file_is_reproduced_in_the_same_order(faulty, tmp_path, cli):
    faulty.write_text(faulty.read_text().replace("drew {p}", "drew {p} for {items}"))
    (tmp_path / "a,b=c.csv").write_text("".join(f"v{i},v{i + 1},{(-1) ** i}\n" for i in range(200)))
    argv = "a,b=c.csv", "--game", "max-cut", "--shuffle", "--repeats", 2, "--json", "--plugin", faulty
    _, out, _ = cli("replay", *argv, "--learners", "faulty:fault=raise")
    record = json.loads(out)[1]
    again = subprocess.run(record["reproduce"], shell=True, capture_output=True, text=True)
    assert record["error"].partition(" (raised")[0] in again.stderr


def test_a_class_is_reproduced_in_python():
    class Broken:
        def __init__(self, rng, scale=1):
            raise RuntimeError(rng.random())

    match = olframe.tournament(olframe.Spec(Broken, scale=2), SMALL, repeats=2)[1]
    with pytest.raises(RuntimeError) as caught:
        eval(match.reproduce)
    assert str(caught.value) in match.error


def test_a_timeout_stops_compiled_code_but_not_a_slow_import(faulty, tmp_path):
    (tmp_path / "heavy.py").write_text("import time; time.sleep(2.5)")
    faulty.write_text(faulty.read_text().replace('print("noise");', "import heavy;"))
    hung, slow = olframe.tournament("faulty:fault={spin,print}", SMALL, plugins=faulty, timeout=2)
    assert (hung.status, slow.status) == ("failed", "ok")
    assert "timeout of 2 s" in hung.error
    assert "--timeout 2" in hung.reproduce


def test_a_timeout_does_not_count_compilation(faulty):
    slow_to_compile = """if True:
        import numba.extending
        def nothing(): pass
        numba.extending.overload(nothing)(lambda: time.sleep(2.5) or (lambda: None))
        numba.njit(lambda: nothing())()"""
    faulty.write_text(faulty.read_text().replace('print("noise");', f"exec({slow_to_compile!r}, globals());"))
    assert olframe.tournament("faulty:fault=print", SMALL, plugins=faulty, timeout=2)[0].error is None


def test_a_failed_import_reads_the_same_in_a_worker(faulty):
    faulty.write_text(faulty.read_text().replace("self._round += 1", "import not_there"))
    here, there = (olframe.tournament("faulty", SMALL, plugins=faulty, jobs=jobs)[0] for jobs in (1, 2))
    assert "No module named 'not_there'" in here.error
    assert there == here


def test_ctrl_c_ends_a_tournament_once_polars_is_imported(faulty, tmp_path, wait_for):
    call = f"olframe.tournament('faulty:fault=spin,log=log', {SMALL!r}, plugins={str(faulty)!r}, jobs=2)"
    with subprocess.Popen([sys.executable, "-c", f"import olframe, polars; {call}"]) as process:
        try:
            wait_for((tmp_path / "log").exists)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        finally:
            process.kill()


def test_ctrl_c_inside_scs_interrupts_a_tournament():
    program = """if True:
        import os, subprocess, olframe, scs

        def solve_until_interrupted(data, cones, solve=scs.solve, **options):
            with subprocess.Popen(["sh", "-c", f"sleep 1; kill -INT {os.getpid()}"]):
                return solve(data, cones, eps_abs=0, eps_rel=0, max_iters=10**9, verbose=False)

        scs.solve = solve_until_interrupted
        olframe.tournament("logdet-ftrl:solver=scs", "random:n=6,rounds=8")
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert "interrupted" in done.stdout  # SCS itself took the signal
    assert done.returncode == -signal.SIGINT


def test_a_bad_parameter_exits_with_2_and_loses_no_match(faulty, cli):
    argv = "tournament", "--plugin", faulty, "--json", "--natures", "random:n={4,5},rounds=8", "--learners"
    status, out, err = cli(*argv, "uniform", "faulty:size=-1")
    assert (status, out) == (2, "")
    assert "faulty:size=-1: size cannot be -1" in err
    status, out, err = cli(*argv, "uniform", "faulty:size=5")  # only the larger game shows it
    assert status == 2
    assert [record["status"] for record in json.loads(out)] == ["ok", "ok", "ok", "failed"]


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command(blow, faulty, start, tmp_path, wait_for, is_gone):
    learners = "uniform", "faulty:fault=spin,log=log"
    process = start("--plugin", faulty, "--learners", *learners, "--natures", SMALL, "--json", "--out", "out")
    wait_for((tmp_path / "log").exists)
    family = psutil.Process(process.pid).children(recursive=True)
    assert len(family) >= 2
    process.send_signal(blow)
    out, err = process.communicate()
    wait_for(lambda: all(map(is_gone, family)))
    assert [match.learner for match in olframe.load_results("out")] == ["uniform"]
    if blow == signal.SIGINT:
        assert process.returncode == 130
        assert [record["learner"] for record in json.loads(out)] == ["uniform"]
        assert "1 of 2 matches" in err
        assert "Traceback" not in err
