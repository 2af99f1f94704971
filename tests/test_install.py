"""Install olframe as users do, and use it from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[1]
UV = (sys.executable, "-m", "uv")

PLUGIN = """
import numpy as np, olframe

class Same:
    def predict(self, items): return np.array([1.0, 0.0])
    def update(self, items, payoff): pass

@olframe.hookimpl
def olframe_learners(): return {"same": Same}
"""


def run(*argv, cwd, env=None, status=0):
    done = subprocess.run(list(map(str, argv)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if status == 0 else done.stderr


def build(source, tmp_path):
    if source == "git":  # a repository of its own, so that the working tree is what is tested
        copy = tmp_path / "repository"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for step in (("init",), ("add", "."), (*author, "commit", "--message", "Import")):
            run("git", *step, cwd=copy)
        return f"git+{copy.as_uri()}"
    run(*UV, "build", f"--{source}", "--out-dir", tmp_path / "dist", cwd=ROOT)
    return next((tmp_path / "dist").glob("olframe*"))


def forbid_caches(site):
    """Block every cache with a file in its place, which stops root too."""
    for package in {path.parent for path in site.glob("olframe*/**/*.py")}:
        shutil.rmtree(package / "__pycache__", ignore_errors=True)
        (package / "__pycache__").touch()
    return {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}


@pytest.mark.parametrize(
    ("source", "read_only"), [("wheel", False), ("wheel", True), ("sdist", False), ("git", False)]
)
def test_a_fresh_installation_works(source, read_only, tmp_path):
    venv = tmp_path / "venv"
    run(*UV, "venv", "--python", sys.executable, venv, cwd=tmp_path)
    run(*UV, "pip", "install", "--python", venv, build(source, tmp_path), cwd=tmp_path)
    site = next(venv.glob("lib/*/site-packages"))
    env = {"PATH": os.defpath, "HOME": str(tmp_path)} | (forbid_caches(site) if read_only else {})

    def olframe(*argv, status=0):
        return run(venv / "bin" / "olframe", *argv, cwd=tmp_path, env=env, status=status)

    (tmp_path / "results.csv").write_text("Ada,Bo,1\nBo,Cy,1\nCy,Ada,-1\n")
    (tmp_path / "mine.py").write_text(PLUGIN)
    assert {match["status"] for match in json.loads(olframe("tournament", "--json"))} == {"ok", "unsupported"}
    assert "auto" in olframe("replay", "results.csv", "--game", "gambling")
    assert (
        olframe("predict", "results.csv", "--game", "gambling", "--csv").splitlines()[1].startswith("1,Ada,")
    )
    mine = ("tournament", "--plugin", "mine.py", "--learners", "same", "--natures", "random:n=6")
    assert json.loads(olframe(*mine, "--json"))[0]["status"] == "ok"

    assert "olframe[dask]" in olframe(*mine, "--scheduler", "tcp://127.0.0.1:1", status=2)
    python, results = (
        venv / "bin" / "python",
        "import olframe; olframe.tournament(['uniform'], ['random:n=6'])",
    )
    run(python, "-c", f"{results}.plot('regret.png')", cwd=tmp_path, env=env)
    assert (tmp_path / "regret.png").read_bytes().startswith(b"\x89PNG")
    assert "olframe[pandas]" in run(python, "-c", f"{results}.to_frame()", cwd=tmp_path, env=env, status=1)
    assert all(
        (package / "py.typed").exists() for package in site.glob("olframe*") if "-" not in package.name
    )
    assert any(site.glob("olframe*/**/*.nbi")) != read_only
