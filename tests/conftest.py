import pytest

from loadstone._data.containers import disk, sliced


@pytest.fixture
def small_slabs(monkeypatch):
    """Has small files read as large ones are, in many slabs."""
    monkeypatch.setattr(sliced, "LARGE_BYTES", 2**15)
    monkeypatch.setattr(disk, "_MIN_SLAB_BYTES", 2**15)
