import os

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "olframe",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("olframe")


@pytest.fixture(autouse=True)
def fresh_registry():
    """A plugin that one test loads is gone in the next."""
    from olframe.players.registry import registry

    shared = registry()
    entries, files = {role: dict(found) for role, found in shared.entries.items()}, list(shared.files)
    yield
    shared.entries, shared.files = entries, files


@pytest.fixture
def cli(capsys):
    """Run the command line in this process; returns (status, standard output, standard error)."""
    from olframe.cli.main import main

    def run(*argv):
        try:
            status = main([str(arg) for arg in argv])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run
