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

    manager = registry().manager
    before = dict(manager.list_name_plugin())
    yield
    for name in dict(manager.list_name_plugin()).keys() - before.keys():
        manager.unregister(name=name)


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
