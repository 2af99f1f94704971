"""The cache of compiled kernels, from one process to the next.

These tests also fail if Numba stops calling ``compile``, or naming its files after the function.
"""

import os
import subprocess
import sys
import threading

import numba
import pytest
from numba.core.compiler_lock import global_compiler_lock

from olframe.base.kernels import compilations

HEAD = "import enum, numba, numba.extending, numpy, olframe\n"
FULL_DISK = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))  # room for an index, and none for code
"""


@pytest.fixture
def run(tmp_path):
    """Write modules, and give what a new process prints of ``mine.f``."""

    def run(shown="f(), len(f.stats.cache_hits)", first="", env=None, **modules):
        for name, text in modules.items():
            (tmp_path / f"{name}.py").write_text(HEAD + text)
        program = [sys.executable, "-B", "-c", f"{first}\nfrom mine import f\nprint({shown})"]
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | (env or {})
        return subprocess.check_output(program, cwd=tmp_path, env=env, text=True).strip()

    return run


def test_a_kernel_is_compiled_once(run):
    mine = """
from numpy import sqrt, sum
TABLE = numpy.arange(4.0)
@olframe.kernel(fastmath={"reassoc", "contract", "nsz", "arcp"})
def f(depth=2): return sum(TABLE) + sqrt(numpy.float64(1)) + g(depth)
@olframe.kernel
def g(depth): return depth
"""
    assert run(mine=mine, env={"PYTHONHASHSEED": "1"}) == "9.0 0"
    assert run(env={"PYTHONHASHSEED": "2"}) == "9.0 1"


@pytest.mark.parametrize(
    ("beside", "use"),
    [
        ("@olframe.kernel\ndef it(): return {}", "it()"),
        ("N = {}\n@numba.njit\ndef it(): return N", "beside.it()"),
        ("it = {}", "it"),
        ("it = {}", "[beside.it for _ in range(1)][0]"),
        ("it = numpy.where(numpy.arange(5000) == 2500, {}, 0)", "it[2500]"),
        ("class it(enum.IntEnum): A = {}", "it.A.value"),
        ("def it(): pass\n@numba.extending.overload(it)\ndef _(): return lambda: {}", "it()"),
    ],
    ids=["kernel", "njit", "constant", "attribute", "array", "enum", "overload"],
)
def test_an_edit_to_another_module_is_noticed(run, beside, use):
    mine = f"""
import beside
from beside import it
@olframe.kernel
def f(): return g()
@olframe.kernel
def g(): return {use}
"""
    assert run(mine=mine, beside=beside.format(1)) == "1 0"
    assert run(beside=beside.format(2)) == "2 0"


def test_a_constant_is_followed_through_any_number_of_modules(run):
    mine = "from beside import N\n@olframe.kernel\ndef f(): return N"
    assert run(mine=mine, beside="from far import M\nN = 2 * M", far="M = 1") == "2 0"
    assert run(far="M = 4") == "8 0"


def test_a_full_disk_neither_fails_nor_brings_back_old_code(run):
    mine = "@olframe.kernel\ndef f(): return {}"
    assert run(mine=mine.format(1)) == "1 0"
    assert run(mine=mine.format(22), first=FULL_DISK) == "22 0"
    assert [run(), run()] == ["22 0", "22 1"]


def test_a_full_disk_does_not_mix_up_signatures(run):
    mine = "@olframe.kernel\ndef f(x): return 2 * x\n"
    assert run("f(1)", mine=mine) == "2"
    assert run("f(1.25)", mine=mine + "# edited", first=FULL_DISK) == run("f(1.25)") == "2.5"


def test_kernels_run_as_python_without_the_compiler(run):
    mine = "@olframe.kernel(fastmath=True)\ndef f(): return 10**30"
    assert run("f()", mine=mine, env={"NUMBA_DISABLE_JIT": "1"}) == str(10**30)


def test_another_threads_compilation_is_neither_disturbed_nor_counted():
    compiling, listening, answers = threading.Event(), threading.Event(), []

    def compile_slowly():
        with global_compiler_lock:
            compiling.set()
            listening.wait()
        answers.append(numba.njit(lambda: 7)())

    other = threading.Thread(target=compile_slowly)
    other.start()
    compiling.wait()
    with compilations() as spans:
        listening.set()
        other.join()
    assert (answers, spans) == ([7], [])
