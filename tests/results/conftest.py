import io

import pytest
from rich.console import Console

from olframe.results.terminal import render


@pytest.fixture
def printed():
    """What a pipe of this width and encoding receives."""

    def run(matches, width=80, encoding="utf-8", log_loss=False, **options):
        file = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
        Console(file=file, width=width, **options).print(render(matches, log_loss))
        file.seek(0)
        return file.read()

    return run


@pytest.fixture
def pyplot():
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot

    yield pyplot
    pyplot.close("all")
