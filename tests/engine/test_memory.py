import subprocess
import sys

import psutil
import pytest

import olframe
from olframe.base import memory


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


@pytest.mark.parametrize("flag", ["-v", "-d"])
def test_the_limit_is_half_of_what_ulimit_allows(monkeypatch, flag):
    monkeypatch.delenv("OLFRAME_MEMORY_GB", raising=False)
    script = f'ulimit {flag} 500000 && "$0" -c "import olframe; print(olframe.memory_limit())"'
    assert float(subprocess.check_output(["sh", "-c", script, sys.executable])) == 500_000 * 1024 / 2


@pytest.mark.parametrize(
    ("groups", "files", "allowed"),
    [
        ("0::/", {"memory.max": 4000}, 4000),
        ("0::/job/step", {"job/memory.max": 6000, "job/step/memory.max": "max", "b/memory.max": 1}, 6000),
        ("5:cpu:/b\n4:memory:/job", {"memory/job/memory.limit_in_bytes": 8000, "b/memory.max": 1}, 8000),
        ("4:memory:/docker/on-the-host", {"memory/memory.limit_in_bytes": 2000}, 2000),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 2**63 - 4096}, None),
        (None, {}, None),
    ],
    ids=["container", "batch job", "version 1", "version 1 container", "unlimited", "not Linux"],
)
def test_the_limit_is_half_of_what_the_control_groups_allow(monkeypatch, tmp_path, groups, files, allowed):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.delenv("OLFRAME_MEMORY_GB", raising=False)
    monkeypatch.setattr(memory, "_ROOT", tmp_path)
    monkeypatch.setattr(memory, "_usable_memory", memory._usable_memory.__wrapped__)
    assert olframe.memory_limit() == (allowed or psutil.virtual_memory().total) / 2
