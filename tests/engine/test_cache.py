import os

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.sample_support import small_sample
from wsolstudio.core.errors import Cancelled
from wsolstudio.core.progress import Monitor
from wsolstudio.engine import cache
from wsolstudio.engine.packing import pack_features, unpack_features
from wsolstudio.engine.reader import Links, Reader
from wsolstudio.engine.workshop import Workshop
from wsolstudio.imaging.identity import identify


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path))


def entry(name, age=0):
    path = cache.entry_path(name)
    cache.write(path, {"values": np.zeros(1000)})
    os.utime(path, (path.stat().st_mtime - age,) * 2)
    return path


def reader(monitor=None):
    return Reader(Workshop("cpu", monitor or Monitor()), Links("dinov2-s", "segments", patches=64))


def test_the_oldest_entries_go_first():
    old, middle, new = entry("old", 300), entry("middle", 200), entry("new", 100)
    cache.trim(2 * new.stat().st_size)
    assert [path.exists() for path in (old, middle, new)] == [False, True, True]


def test_what_a_running_job_uses_is_never_evicted():
    claimed, other = entry("claimed", 300), entry("other", 200)
    with cache.in_use():
        assert cache.claim(claimed)
        written = entry("written")
        cache.trim(0)
        assert [path.exists() for path in (claimed, written, other)] == [True, True, False]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:999], lambda data: data[:999] + b"x" + data[1000:]]
)
def test_a_damaged_entry_is_computed_again(damage):
    picture = identify(next(small_sample().photos.iterdir()))
    features, path = reader().features(picture), reader().features_path(picture)
    path.write_bytes(damage(path.read_bytes()))
    assert torch.equal(reader().features(picture), features)


def test_a_cancelled_job_keeps_what_it_cached(monkeypatch):
    monkeypatch.setattr("wsolstudio.core.progress.REPORT_EVERY_SECONDS", 0)
    pictures = [identify(path) for path in small_sample().photos.iterdir()]
    monitor = Monitor(lambda progress: progress.done and monitor.cancel())
    with pytest.raises(Cancelled):
        reader(monitor).cache_features(pictures)
    totals = []
    reader(Monitor(lambda progress: totals.append(progress.total))).cache_features(pictures)
    assert max(totals, default=0) < len(pictures)


@given(st.integers(0, 1000), st.integers(1, 9))
def test_packed_features_are_within_half_a_step(seed, channels):
    features = torch.randn(5, 6, channels, generator=torch.Generator().manual_seed(seed))
    step = (features.amax((0, 1)) - features.amin((0, 1))) / 15
    assert ((unpack_features(pack_features(features[None])[0]) - features).abs() <= step / 2 + 1e-5).all()
