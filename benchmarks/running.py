"""Tournaments as whole commands: parallel speed, the cost of a match, reruns, kills, Dask and memory."""

import argparse
import contextlib
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil

import olframe
from benchmarks.common import fastest, print_table

Row = tuple[str, str, str, str]
TINY = "random:n=4,rounds=8"
MIXED = "--learners logdet-omd per-query --natures planted:n=12,rounds=1500 adaptive-max-cut:n=10,rounds=1000"


def command(flags: str) -> list[str]:
    return [sys.executable, "-m", "olframe", "tournament", *flags.split()]


def run(flags: str) -> str:
    return subprocess.run(command(flags), capture_output=True, text=True, check=True).stdout


def timeless(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{key: value for key, value in each.items() if not key.endswith("seconds")} for each in records]


def records(flags: str) -> list[dict[str, Any]]:
    return timeless(json.loads(run(flags + " --json")))


def stored(directory: Path) -> int:
    return sum(max(0, log.read_bytes().count(b"\n") - 1) for log in directory.glob("*.jsonl"))


def verdict(*runs: object) -> str:
    return "the same records" if all(each == runs[0] for each in runs) else "DIFFERENT RECORDS"


def parallel(scratch: Path) -> Iterator[Row]:
    with olframe.one_blas_thread():
        pace = fastest(lambda: olframe.play("logdet-omd", "planted:n=12,rounds=20000")) / 20000
    flags = f"--learners logdet-omd --natures planted:n=12,rounds={round(1 / pace)} --repeats 40"
    one, two = fastest(lambda: run(flags), 1), fastest(lambda: run(f"{flags} --jobs 2"), 1)
    yield (
        "40 matches of a second, `--jobs 2`",
        f"{one / two:.2f}× ({two:.1f} s)",
        f"one job: {one:.1f} s",
        "≥ 1.8×",
    )


def tiny(scratch: Path) -> Iterator[Row]:
    bare = fastest(lambda: [olframe.play("uniform", TINY, repeat=repeat) for repeat in range(1000)], 2)
    flags = f"--learners uniform --natures {TINY} --repeats 10000 --out {scratch / 'tiny'}"
    whole = fastest(lambda: run(flags), 1)
    yield (
        "10,000 tiny matches: played, stored and shown",
        f"{whole / 10:.2f} ms each",
        f"a bare loop over `play`: {bare:.2f} ms",
        "< 2 ms",
    )


def rerun(scratch: Path) -> Iterator[Row]:
    natures = "planted:n={4,5,6,7,8},rounds={64,128}"
    flags = f"--learners uniform logdet-omd:eta={{0.05,0.1,0.2}} --natures {natures} --repeats 25"
    flags += f" --out {scratch / 'rerun'}"
    first = fastest(lambda: run(flags), 1)
    table, as_json = fastest(lambda: run(flags)), fastest(lambda: run(flags + " --json"))
    yield (
        "Rerun of 1,000 matches",
        f"{table:.2f} s; `--json` {as_json:.2f} s",
        f"first run: {first:.1f} s",
        "< 1 s",
    )


def kills(scratch: Path) -> Iterator[Row]:
    """Half of the kills come at any moment of the start; the others, soon after a match is stored."""
    out, chance, orphans = scratch / "kills", random.Random(0), 0
    flags = "--learners per-query uniform --natures planted:n=8,rounds=2000 --repeats 150"
    for kill in range(50):
        before = stored(out)
        process = psutil.Popen(
            command(f"{flags} --out {out}"), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while kill % 2 and stored(out) == before and process.poll() is None:
            time.sleep(0.01)
        time.sleep(chance.uniform(0, 0.05 if kill % 2 else 0.5))
        family = process.children(recursive=True)
        process.kill()
        if process.wait() == 0:
            raise RuntimeError("the run ended before it could be killed")
        deadline = time.monotonic() + 5
        while any(map(is_alive, family)) and time.monotonic() < deadline:
            time.sleep(0.01)
        orphans += sum(map(is_alive, family))
    kept = stored(out)
    resumed = records(f"{flags} --out {out}")
    loaded = timeless([match.to_record() for match in olframe.load_results(out)])
    outcome = f"{verdict(records(flags), resumed, loaded)}; {kept} of 300 kept; {orphans} orphans"
    yield "Killed at 50 random moments, then resumed", outcome, "an unbroken run", "the same"


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def dask(scratch: Path) -> Iterator[Row]:
    from distributed import Client

    file, out = scratch / "scheduler.json", scratch / "dask"
    shared = f"--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file {file}"
    roles = "scheduler --port 0", *["worker --nthreads 1 --no-nanny"] * 2
    cluster = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *f"{role} {shared}".split()], stderr=subprocess.DEVNULL
        )
        for role in roles
    ]
    flags = f"{MIXED} --repeats 10"
    try:
        with Client(scheduler_file=str(file), timeout=60) as client, ThreadPoolExecutor() as threads:
            client.wait_for_workers(2)
            remote = threads.submit(records, f"{flags} --scheduler {client.scheduler.address} --out {out}")
            while stored(out) < 10 and not remote.done():
                time.sleep(0.01)
            cluster[-1].kill()
            at = stored(out)
    finally:
        for process in cluster:
            process.kill()
            process.wait()
    words = MIXED.split()
    here = timeless([match.to_record() for match in olframe.tournament(words[1:3], words[4:], repeats=10)])
    outcome = verdict(here, records(f"{flags} --jobs 2"), remote.result())
    yield f"`--jobs 2`, and Dask with a worker killed after {at} of 40", outcome, "one process", "the same"


def peak_megabytes(rounds: int) -> float:
    """The most resident memory that the command and its worker held together, sampled 20 times a second."""
    flags = f"--learners uniform --natures random:n=12,rounds={rounds} --json"
    process, peak = psutil.Popen(command(flags), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        time.sleep(0.05)
    if process.wait():
        raise RuntimeError("the long match failed")
    return peak / 1e6


def memory(scratch: Path) -> Iterator[Row]:
    short, long = peak_megabytes(10**5), peak_megabytes(10**7)
    yield "Peak memory, 10⁷ rounds on 12 items", f"{long:.0f} MB", f"10⁵ rounds: {short:.0f} MB", "no growth"


PARTS: dict[str, Callable[[Path], Iterator[Row]]] = {
    part.__name__: part for part in (parallel, tiny, rerun, kills, dask, memory)
}


def rows(names: list[str], scratch: Path) -> Iterator[Row]:
    with ThreadPoolExecutor() as threads:
        long = None
        for name in names:
            if name in ("kills", "dask", "memory") and "memory" in names:  # none of the three is timed
                long = long or threads.submit(list, memory(scratch))
            yield from long.result() if long and name == "memory" else PARTS[name](scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    only = parser.parse_args().only
    run(MIXED)  # compiles the kernels
    with tempfile.TemporaryDirectory() as scratch:
        names = [name for name in PARTS if name in only]
        print_table(("What", "Measured", "Against", "Target"), rows(names, Path(scratch)))


if __name__ == "__main__":
    main()
