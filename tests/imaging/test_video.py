import random
from dataclasses import replace
from pathlib import Path

import pytest

from tests.photo_files import frame_number, save_clip
from wsolstudio.core.errors import StudioError
from wsolstudio.imaging.pixels import read_pixels
from wsolstudio.imaging.video import sample_frames

FILES = Path(__file__).parent / "files"


def assert_exact(path, count, first=0):
    pictures = [picture for picture, _ in sample_frames(path, 1)]
    assert len(pictures) == len({picture.key for picture in pictures}) == count
    for picture in [*random.Random(0).sample(pictures, 30), pictures[-1], pictures[-1], pictures[0]]:
        assert frame_number(read_pixels(picture)) == first + picture.frame


@pytest.mark.parametrize(("name", "codec"), [("猫.mp4", "mp4v"), ("a.avi", "MJPG"), ("a.mkv", "XVID")])
def test_frames_are_exact_in_any_order(tmp_path, name, codec):
    assert_exact(save_clip(tmp_path / name, 200, codec=codec), 200)


def test_frames_are_exact_where_the_rate_varies():
    assert_exact(FILES / "varying-rate.mp4", 200)


def test_a_trimmed_clip_has_no_hidden_frames():
    assert_exact(FILES / "trimmed.mp4", 160, first=40)


def test_sampling(tmp_path):
    clip = save_clip(tmp_path / "a.mp4", 50, rate=24)
    assert [(picture.frame, seconds) for picture, seconds in sample_frames(clip)] == [(0, 0), (24, 1), (48, 2)]
    twelfths = [picture for picture, _ in sample_frames(clip, 12)]
    assert [picture.frame for picture in twelfths] == [0, 12, 24, 36, 48]
    assert twelfths[2] == sample_frames(clip)[1][0]
    assert read_pixels(twelfths[1])[-4, 4].tolist() == pytest.approx([255, 0, 0], abs=20)


def test_a_turned_clip_is_upright_and_another_clip():
    (plain, _), (turned, _) = (sample_frames(FILES / name)[0] for name in ("varying-rate.mp4", "turned.mp4"))
    assert (turned.width, turned.height) == (48, 128) == read_pixels(turned).shape[1::-1]
    assert turned.key != plain.key


def test_damage_is_named(tmp_path):
    (tmp_path / "bad.mp4").write_bytes(b"not a video")
    with pytest.raises(StudioError, match=r"bad\.mp4"):
        sample_frames(tmp_path / "bad.mp4")
    picture, _ = sample_frames(save_clip(tmp_path / "a.mp4", 10))[0]
    with pytest.raises(StudioError, match="frame 500"):
        read_pixels(replace(picture, frame=500))
    assert frame_number(read_pixels(replace(picture, frame=9))) == 9
