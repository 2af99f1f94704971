"""Imports point one way, olframe names no player, and plugins use only public names."""

import ast
import graphlib
from pathlib import Path

import pytest

import olframe
from olframe.defaults import SHARED_PACKAGES
from olframe.players.registry import registry

ROOT = Path(__file__).parents[1]
CORE = sorted((ROOT / "olframe").rglob("*.py"))
PLUGINS = sorted(
    path for path in (ROOT / "plugins").rglob("*.py") if not {"tests", "build"} & set(path.parts)
)

# A part of olframe imports only from the layers before its own.
LAYERS = [
    {"errors", "defaults"},
    {"base"},
    {"comparator"},
    {"games"},
    {"players"},
    {"engine", "data"},
    {"results"},
    {"predictor"},
    {"labeler", "running", "checks"},
    {"testing", "cli"},
    {"__main__"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def nodes(node):
    """Every node that runs: all but those under ``if TYPE_CHECKING``."""
    yield node
    if not (isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")):
        for child in ast.iter_child_nodes(node):
            yield from nodes(child)


def imports(path, walk=nodes):
    for node in walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def module(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removeprefix("plugins.")


def test_imports_point_down_the_layers():
    for path in CORE:
        own = module(path).split(".")[1]
        for name in imports(path, ast.walk):  # for types too
            assert not name.startswith("olframe_"), f"{path} imports the plugin {name}"
            part = name.split(".")[1] if name.startswith("olframe.") else own
            assert part == own or DEPTH[part] < DEPTH[own], f"{path} imports {name}"


def test_no_modules_import_each_other():
    known = {module(path): path for path in CORE + PLUGINS}
    graph = {
        name: {
            found
            for target in imports(path)
            for found in (target, target.rpartition(".")[0])
            if found in known
        }
        for name, path in known.items()
    }
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(known)


def test_only_the_defaults_name_a_player():
    # These are also a word of the file formats, a command, a part of a saved model and a kind of feedback.
    words = {"random", "replay", "guard", "bandit"}
    names = {name for found in registry().entries.values() for name in found} - words
    for path in CORE:
        for node in nodes(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and path.name != "defaults.py":
                assert node.value.partition(":")[0] not in names, f"{path} names {node.value}"


@pytest.mark.parametrize("package", sorted({module(path).split(".")[0] for path in PLUGINS}))
def test_plugins_use_only_public_names(package):
    for path in (path for path in PLUGINS if module(path).startswith(package + ".")):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        used = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
        for name in [*imports(path), *used]:
            top, _, rest = name.partition(".")
            if top == "olframe" and rest:
                assert rest.split(".")[0] in olframe.__all__, f"{path} uses {name}"
            assert not top.startswith("olframe_") or top in (*path.parts, *SHARED_PACKAGES), (
                f"{path} uses another plugin, {name}"
            )
