"""The plugin guide says what the code does. The manual's test runs its other examples."""

import re
from pathlib import Path

from olframe.checks.run import CHECKS

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")


def test_every_excerpt_is_code_of_the_example_plugin():
    example = ROOT / "plugins" / "example"
    files = [example / "pyproject.toml", *example.glob("olframe_river/*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    excerpts = re.findall(r"^```(?:py|toml)\n(.*?)^```$", GUIDE, re.MULTILINE | re.DOTALL)
    assert excerpts
    assert [excerpt for excerpt in excerpts if excerpt not in source] == []


def test_every_check_is_listed():
    assert [
        check.name for checks in CHECKS.values() for check in checks if f"`{check.name}`" not in GUIDE
    ] == []
