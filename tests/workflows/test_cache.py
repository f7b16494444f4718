import os

import pytest

from wsolstudio.engine import cache
from wsolstudio.workflows.cache import CacheUsage, cache_usage, clear_cache


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path))
    monkeypatch.setenv("WSOLSTUDIO_CACHE_GB", "2")
    for name, size in {"features/ab/one.npz": 300, "thumbnails/cd/two.jpg": 50, "holiday/photo.jpg": 7}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(bytes(size))
        os.utime(tmp_path / name, (1e9, 1e9))
    return tmp_path


def test_only_features_and_thumbnails_are_counted_and_cleared(root):
    assert cache_usage() == CacheUsage(root, 350, 2_000_000_000)
    assert clear_cache() == 350
    assert [path.name for path in root.rglob("*.*")] == ["photo.jpg"]


def test_clearing_spares_what_a_run_is_using(root):
    with cache.in_use():
        cache.claim(root / "features/ab/one.npz")
        assert clear_cache() == 50
    assert cache_usage().size_bytes == 300
