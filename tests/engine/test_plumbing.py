import subprocess
import sys

import pytest

import olframe
from olframe.errors import import_extra
from olframe.files import atomic_write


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


def test_a_refusal_gives_the_size_needed(monkeypatch):
    monkeypatch.setenv("OLFRAME_MEMORY_GB", "1")
    olframe.require_memory(1e9, "this")
    with pytest.raises(olframe.TooLarge, match=r"this would need 2\.5 GB"):
        olframe.require_memory(2.5e9, "this")
    with pytest.raises(olframe.TooLarge, match=r"about 10\^991 GB"):
        olframe.require_memory(10**1000, "this")


@pytest.mark.parametrize("setting", ["lots", "nan", "0", "-1"])
def test_a_memory_limit_must_be_a_positive_number(monkeypatch, setting):
    monkeypatch.setenv("OLFRAME_MEMORY_GB", setting)
    with pytest.raises(olframe.InputError, match="OLFRAME_MEMORY_GB must be a positive number"):
        olframe.require_memory(1, "this")


def test_a_missing_extra_is_named():
    with pytest.raises(olframe.InputError, match=r"olframe\[plot\]"):
        import_extra("no_such_module", "plot")


def test_every_public_name_resolves():
    assert len([getattr(olframe, name) for name in olframe.__all__]) > 30


def test_listing_the_plugins_loads_no_heavy_library():
    code = "import sys; from olframe.cli.main import main; main(['plugins']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "logdet-omd" in loaded
    assert not {"numba", "cvxpy", "scipy", "polars", "networkx"} & set(loaded.split())


def test_a_cached_kernel_notices_a_change_to_one_that_it_calls(tmp_path):
    package = tmp_path / "pair"
    package.mkdir()
    (package / "__init__.py").write_text("")
    head = "import olframe\n{}\n@olframe.kernel\n"
    (package / "outer.py").write_text(head.format("from pair.inner import one") + "def f(): return one()\n")
    answers = []
    for value in (1, 22):
        (package / "inner.py").write_text(head.format("") + f"def one(): return {value}\n")
        program = [sys.executable, "-c", "from pair.outer import f; print(f())"]
        answers.append(subprocess.check_output(program, cwd=tmp_path, text=True).strip())
    assert answers == ["1", "22"]


def test_one_blas_thread_gives_the_threads_back():
    import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_info, threadpool_limits

    def counts():
        return {
            pool["num_threads"]
            for pool in threadpool_info()
            if any(name in pool["filepath"] for name in ("numpy", "scipy"))
        }

    with threadpool_limits(2):
        with olframe.one_blas_thread():
            assert counts() == {1}
        assert counts() == {2}
