"""Against a real Dask cluster on the loopback interface."""

import json
import platform
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import olframe
from olframe.running import cluster as cluster_module

SMALL = "planted:n=4,rounds=8"


def from_the_manual(role):
    """The manual's command for a scheduler or a worker, on any free port."""
    manual = (Path(__file__).parents[2] / "docs/experiments.md").read_text(encoding="utf-8")
    (line,) = re.findall(rf"^dask {role} [^#\n]*", manual, re.MULTILINE)
    for flag in ("--host", "--dashboard-address"):  # nothing is started that would listen any wider
        assert f" {flag} 127.0.0.1" in line
    return [
        sys.executable,
        "-m",
        *re.sub(r"tcp://\S+|--nthreads \d+", "", line.replace(":8787", ":0")).split(),
    ]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, and the processes of its two workers and of itself."""
    from distributed import Client

    home = tmp_path_factory.mktemp("dask")
    file = home / "scheduler.json"
    worker = [*from_the_manual("worker"), "--nthreads", "1", "--no-nanny", "--local-directory", home]
    processes = [
        subprocess.Popen([*command, "--scheduler-file", file], cwd=home, stderr=subprocess.DEVNULL)
        for command in (worker, worker, [*from_the_manual("scheduler"), "--port", "0"])
    ]
    try:
        with Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_text())["address"], [psutil.Process(each.pid) for each in processes]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_the_manuals_commands_listen_on_loopback_only(cluster):
    for process in cluster[1]:
        listening = [each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"]
        assert listening == ["127.0.0.1"] * 2  # for tasks, and for the dashboard


def test_plugins_are_shipped_and_faults_stay_in_their_cell(
    cluster, faulty, tmp_path, timeless, is_gone, monkeypatch, wait_for
):
    address, workers = cluster
    helper = tmp_path / "beside_the_plugin.py"
    helper.write_text("from attrs import define")
    faulty.write_text(faulty.read_text().replace("@attrs.", "import beside_the_plugin\n@beside_the_plugin."))
    players = ["faulty:fault={none,raise,crash,spin}", "per-query"], SMALL
    here = olframe.tournament(*players, plugins=faulty, timeout=2, jobs=2)
    assert [match.status for match in here] == ["ok", "failed", "failed", "failed", "ok"]

    def without_the_file(*arguments):  # the workers share this disk, but must not need to
        helper.unlink()
        return cluster_module.cluster(*arguments)

    monkeypatch.setattr("olframe.running.run.cluster", without_the_file)
    there = olframe.tournament(*players, timeout=2, scheduler=address)
    assert not helper.exists()
    assert timeless(there) == timeless(here)
    assert not any(map(is_gone, workers))
    wait_for(lambda: not any(worker.children() for worker in workers))


def test_modules_that_a_player_imports_late_are_shipped(cluster, faulty, tmp_path, monkeypatch):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/one.py").write_text("import for_the_plugin")
    helpers = [tmp_path / "for_the_plugin.py", tmp_path / "for_the_class.py"]
    late = "import importlib; importlib.import_module(f'parts.{\"one\"}')"
    faulty.write_text(faulty.read_text().replace("self._round += 1", late))
    for helper in helpers:
        helper.write_text("NAME = 'uniform'")

    def in_a_notebook(game):
        from for_the_class import NAME

        return olframe.make_learner(NAME, game)

    def without_the_files(*arguments):
        for path in (*helpers, tmp_path / "parts/one.py"):
            path.unlink()
        return cluster_module.cluster(*arguments)

    monkeypatch.setattr("olframe.running.run.cluster", without_the_files)
    results = olframe.tournament(["faulty", in_a_notebook], SMALL, plugins=faulty, scheduler=cluster[0])
    assert [match.error for match in results] == [None, None]


def test_a_worker_with_another_copy_of_a_data_file_stops_the_run(cluster, tmp_path, monkeypatch):
    rows = [f"v{i},v{i + 1},{(-1) ** i}\n" for i in range(30)]
    (tmp_path / "data.csv").write_text("".join(rows))
    (tmp_path / "there").mkdir()
    (tmp_path / "there/data.csv").write_text("".join(rows[:6]))
    monkeypatch.chdir(tmp_path)
    players, settings = ("uniform", "replay:file=data.csv,game=max-cut"), {"scheduler": cluster[0]}
    with monkeypatch.context() as patch:  # the workers share this disk, so they are sent to another folder
        patch.setattr("os.getcwd", lambda: str(tmp_path / "there"))
        with pytest.raises(olframe.OlframeError, match=r"worker differs in 'file data\.csv'") as caught:
            olframe.tournament(*players, **settings, out=tmp_path / "out")
    assert not caught.value.results
    assert olframe.tournament(*players, **settings, out=tmp_path / "out")[0].rounds == 30


def test_a_file_that_changes_here_too_stops_nothing(cluster, faulty, tmp_path):
    def write_to_the_log(done, total):
        (tmp_path / "log").write_text("begun")

    (tmp_path / "log").touch()
    settings = {"plugins": faulty, "scheduler": cluster[0], "progress": write_to_the_log}
    assert olframe.tournament("faulty:log=log", SMALL, **settings)[0].status == "ok"


def test_a_worker_on_another_python_stops_the_run(cluster, monkeypatch):
    theirs = ".".join(platform.python_version_tuple()[:2])
    monkeypatch.setattr(platform, "python_version_tuple", lambda: ("3", "99", "0"))
    with pytest.raises(olframe.OlframeError, match=f"worker has Python {theirs}, and this machine has 3.99"):
        olframe.tournament("uniform", SMALL, scheduler=cluster[0])


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_client_that_leaves_stops_its_matches(blow, cluster, faulty, start, tmp_path, wait_for, is_gone):
    argv = "--learners", "faulty:fault=spin,log=log", "--natures", SMALL, "--scheduler", cluster[0]
    process = start("--plugin", faulty, *argv)
    log = tmp_path / "log"
    wait_for(lambda: log.exists() and log.read_text())
    player = psutil.Process(int(log.read_text().split()[0]))
    process.send_signal(blow)
    assert "Traceback" not in process.communicate()[1]
    wait_for(lambda: is_gone(player))


def test_a_lost_worker_loses_no_result(cluster, faulty, timeless, is_gone):
    address, workers = cluster
    players = "faulty:fault=nap", SMALL

    def kill_a_worker(done, total):
        if done == 2:
            workers[0].kill()

    there = olframe.tournament(*players, repeats=8, plugins=faulty, scheduler=address, progress=kill_a_worker)
    assert is_gone(workers[0])
    assert timeless(there) == timeless(olframe.tournament(*players, repeats=8))


def test_a_scheduler_that_is_not_there(cli, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, _, err = cli(
            "tournament", "--learners", "uniform", "--natures", SMALL, "--scheduler", address
        )
    assert status == 2
    assert f"cannot reach a Dask scheduler at {address}" in err


@pytest.mark.parametrize("address", ["nonsense://", "tcp://127.0.0.1", "tcp://127.0.0.1:port"])
def test_a_malformed_address_is_refused_before_a_client_is_made(address, monkeypatch):
    monkeypatch.setattr("distributed.Client", lambda *_, **__: pytest.fail("a client was made"))
    with pytest.raises(olframe.InputError, match="cannot reach a Dask scheduler"):
        olframe.tournament("uniform", SMALL, scheduler=address)
