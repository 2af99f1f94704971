import json
import subprocess
import sys
import time

import psutil
import pytest

FAULTY = '''
import ctypes, os, signal, subprocess, sys, time
from pathlib import Path

import attrs
import numpy as np
import olframe

print("loading the plugin")


@attrs.define
class Faulty:
    """Guesses at random, and in round 3 does what `fault` says. It notes its process in `log`."""

    game: olframe.Game
    rng: np.random.Generator
    fault: str = "none"
    log: str = ""
    size: int = 1
    _round: int = attrs.field(default=0, init=False)

    def __attrs_post_init__(self):
        if self.size < 0 or self.game.n == self.size:
            raise olframe.InputError(f"size cannot be {self.size}")
        if self.fault == "decline":
            raise olframe.Unsupported("not today")

    def predict(self, items):
        self._round += 1
        p = self.rng.random()
        if self._round == 3:
            if self.fault == "spin":
                subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
            if self.log:
                with open(self.log, "a") as log:
                    print(os.getpid(), self.game.rounds, file=log)
            match self.fault:
                case "raise": raise ZeroDivisionError(f"drew {p}")
                case "exit": sys.exit(0)
                case "nonsense": return "heads"
                case "quit": os._exit(0)
                case "crash": os.kill(os.getpid(), signal.SIGKILL)
                case "spin": ctypes.PyDLL(None).sleep(100)  # holds the interpreter's lock
                case "nap": time.sleep(0.2)
                case "print": print("noise"); os.write(1, b"raw noise")
        return np.array([p, 1 - p])

    def update(self, items, payoff):
        pass


@olframe.hookimpl
def olframe_learners():
    return {"faulty": Faulty}
'''


@pytest.fixture
def faulty(tmp_path, monkeypatch):
    """A plugin file, in the working directory, whose name needs quoting in a shell."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    path = tmp_path / "it's faulty.py"
    path.write_text(FAULTY)
    return path


@pytest.fixture
def timeless():
    """Records without their times."""

    def strip(matches):
        records = json.loads(matches) if isinstance(matches, str) else [m.to_record() for m in matches]
        return [{k: v for k, v in record.items() if not k.endswith("seconds")} for record in records]

    return strip


@pytest.fixture
def start():
    """Start `olframe tournament` as a process of its own."""
    started = []

    def launch(*argv, **options):
        command = [sys.executable, "-m", "olframe", "tournament", *map(str, argv)]
        started.append(subprocess.Popen(command, stdout=-1, stderr=-1, text=True, **options))
        return started[-1]

    yield launch
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="session")
def is_gone():
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return gone
