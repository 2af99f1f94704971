"""Every example in the manual runs, and every link in it leads somewhere.

A page's blocks run in order, in an empty directory: ``python`` as one script and ``sh`` in bash. A block
whose first line is ``# file: NAME`` is written to that file instead. Other blocks do not run.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def statements(page):
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if named := re.match(r"# file: (\S+)\n", code):
            content = code[named.end() :]
            yield f"__import__('pathlib').Path({named[1]!r}).write_text({content!r}, encoding='utf-8')"
        elif language == "sh":
            yield f"__import__('subprocess').run(['bash', '-eo', 'pipefail', '-c', {code!r}], check=True)"
        elif language == "python":
            yield code


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(statements(page))], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(statements(page)), encoding="utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "MPLBACKEND": "agg"}
    done = subprocess.run(
        [sys.executable, "page.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []


def test_the_reference_has_every_public_name_and_flag(cli):
    import olframe
    from olframe.cli.main import COMMANDS

    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    flags = {
        flag for name in COMMANDS for flag in re.findall(r"(?<![\w-])--[a-z-]*[a-z]", cli(name, "-h")[1])
    }
    wanted = {*olframe.__all__, *flags} - {"--help"}
    assert sorted(name for name in wanted if not re.search(rf"{name}\b", reference)) == []
