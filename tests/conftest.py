import pytest

from loadstone._data.containers import disk


@pytest.fixture
def small_slabs(monkeypatch):
    """Has small files read as large ones are, in many slabs."""
    monkeypatch.setattr(disk, "_LARGE_MEMMAP_BYTES", 2**15)
    monkeypatch.setattr(disk, "_MIN_SLAB_BYTES", 2**15)
