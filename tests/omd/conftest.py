import pytest

from olframe_logdet.omd import sigma


@pytest.fixture
def delay(monkeypatch):
    """Call it to make even the smallest matrices hold their changes back."""
    return lambda: monkeypatch.setattr(sigma, "SMALL", {"f": 4, "c": 4})
