import subprocess
import sys

import pytest

import olframe
from olframe.base.files import atomic_write
from olframe.errors import import_extra


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "model"
    path.write_text("old")

    def fail():
        with atomic_write(path) as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="model"):
        fail()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("model", "old")]


def test_a_missing_extra_is_named():
    with pytest.raises(olframe.InputError, match=r"olframe\[pandas\]"):
        import_extra("no_such_module", "pandas")


def test_every_public_name_resolves():
    assert len([getattr(olframe, name) for name in olframe.__all__]) > 30


def test_listing_the_plugins_loads_no_heavy_library():
    code = "import sys; from olframe.cli.main import main; main(['plugins']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "logdet-omd" in loaded
    assert not {"numba", "cvxpy", "scipy", "polars", "networkx"} & set(loaded.split())


THREADS = """
import olframe, scipy.linalg
from threadpoolctl import threadpool_info, threadpool_limits

with threadpool_limits(2):
    with olframe.one_blas_thread():
        print({pool["num_threads"] for pool in threadpool_info()})
    print({pool["num_threads"] for pool in threadpool_info()})
"""


def test_one_blas_thread_gives_the_threads_back():
    """In a process of its own, since the pools are shared with whatever other tests have left."""
    assert subprocess.check_output([sys.executable, "-c", THREADS], text=True).split() == ["{1}", "{2}"]
