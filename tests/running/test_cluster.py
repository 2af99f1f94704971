"""Against a real Dask cluster on the loopback interface."""

import json
import signal
import socket
import subprocess
import sys

import psutil
import pytest

import olframe
from olframe.running import cluster as cluster_module

SMALL = "planted:n=4,rounds=8"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, wait_for):
    """The scheduler's address, and the processes of its two workers."""
    from distributed import Client

    home = tmp_path_factory.mktemp("dask")
    file = home / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", home]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *role, *shared, "--scheduler-file", file],
            cwd=home,
            stderr=subprocess.DEVNULL,
        )
        for role in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        with Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_text())["address"], [psutil.Process(each.pid) for each in processes[1:]]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_plugins_are_shipped_and_faults_stay_in_their_cell(
    cluster, faulty, tmp_path, timeless, is_gone, monkeypatch
):
    address, workers = cluster
    helper = tmp_path / "beside_the_plugin.py"
    helper.write_text("from attrs import define")
    faulty.write_text(faulty.read_text().replace("@attrs.", "import beside_the_plugin\n@beside_the_plugin."))
    players = ["faulty:fault={none,raise,crash,spin}", "per-query"], SMALL
    here = olframe.tournament(*players, plugins=faulty, timeout=2, jobs=2)
    assert [match.status for match in here] == ["ok", "failed", "failed", "failed", "ok"]

    connect = cluster_module.cluster

    def without_the_file(shipment, address):  # the workers share this disk, but must not need to
        helper.unlink()
        return connect(shipment, address)

    monkeypatch.setattr(cluster_module, "cluster", without_the_file)
    there = olframe.tournament(*players, timeout=2, scheduler=address)
    assert not helper.exists()
    assert timeless(there) == timeless(here)
    assert not any(map(is_gone, workers))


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
