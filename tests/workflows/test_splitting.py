from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.export_support import CAT, photo_in_name, photo_on_disk, tags_on
from wsolstudio.core.progress import Monitor
from wsolstudio.workflows.export_plan import ExportOptions, plan_export
from wsolstudio.workflows.near_duplicates import near_duplicates
from wsolstudio.workflows.splitting import split_photos


def photo(name, **facts):
    return photo_in_name(Path("photos"), str(name), **facts)


def signed(vectors):
    scaled = np.round(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    return [photo(number, signature=row.tobytes()) for number, row in enumerate(scaled)]


def grouped(photos):
    return sorted(sorted(int(photo.name) for photo in group) for group in near_duplicates(photos, Monitor()))


def sides(photos, share=0.5, keep_folders=False):
    split = split_photos(photos, share, keep_folders, Monitor())
    return [split.sides[photo.id] for photo in photos]


def test_look_alikes_are_found_across_blocks():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(5000, 64))
    groups = sorted(map(sorted, [part.tolist() for part in np.split(random.permutation(5000)[:60], [2, 4, 9])]))
    for group in groups:
        vectors[group] = vectors[group[0]] + 0.1 * random.normal(size=(len(group), 64))
    assert grouped([*signed(vectors), photo(5000), photo(5001, signature=bytes(64))]) == groups


@pytest.mark.parametrize(("cosine", "groups"), [(0.96, [[0, 1]]), (0.94, [])])
def test_the_threshold(cosine, groups):
    vectors = np.zeros((2, 64))
    vectors[0, 0], vectors[1, :2] = 1, (cosine, (1 - cosine**2) ** 0.5)
    assert grouped(signed(vectors)) == groups


def test_a_uniform_collection_is_not_one_group_and_its_closest_pairs_hold():
    random = np.random.default_rng(0)
    vectors = random.normal(size=64) + 0.12 * random.normal(size=(400, 64))
    vectors[200:] = vectors[:200] + 0.02 * random.normal(size=(200, 64))
    photos = signed(vectors)
    assert max(map(len, grouped(photos))) <= 20
    assert grouped(photos) == grouped(photos[::-1])
    split = sides(photos)
    assert split[:200] == split[200:]
    assert set(split) == {"train", "val"}


def test_bursts_but_not_a_stopped_clock():
    times = [100, 101, 103.5, 200, 300, 300, None, None, *[5000] * 300]
    assert grouped([photo(number, taken=time) for number, time in enumerate(times)]) == [[0, 1, 2], [4, 5]]


def test_a_photo_keeps_its_side_when_renamed_or_joined_by_others():
    photos = [photo(number) for number in range(1000)]
    split = sides(photos, 0.2)
    assert split.count("val") == pytest.approx(200, abs=40)
    assert sides([replace(each, name=f"moved/{each.name}") for each in photos[:100]], 0.2) == split[:100]
    assert set(sides(photos, 0)) == {"train"}


def test_a_small_collection_has_both_sides():
    for first in range(30):
        assert sides([photo(first)]) == ["train"]
        assert sorted(sides([photo(first), photo(first + 1)], 0.2)) == ["train", "val"]


@pytest.mark.parametrize("kind", ["clip", "burst", "folder"])
def test_related_photos_stay_on_one_side_and_large_groups_are_not_drawn_to_one(kind):
    make = {
        "clip": lambda group, member: photo(f"{group}.mp4", frame=member),
        "burst": lambda group, member: photo(f"{group} {member}.jpg", taken=1000 * (group + 1) + member),
        "folder": lambda group, member: photo(f"deer/{group}/{member}.jpg"),
    }[kind]
    photos = [make(group, member) for group in range(100) for member in range(20)]
    split = np.reshape(sides(photos, 0.2, keep_folders=kind == "folder"), (100, 20))
    assert (split == split[:, :1]).all()
    assert (split[:, 0] == "val").sum() == pytest.approx(20, abs=12)


def test_a_given_split_is_kept_and_its_faults_are_reported(tmp_path):
    photos = [
        photo_on_disk(tmp_path, "a.jpg", [CAT, replace(CAT, tag="dog")], split="train", taken=10),
        photo_on_disk(tmp_path, "b.jpg", split="test", taken=11),
        photo_on_disk(tmp_path, "c.jpg", split="test", taken=500),
        photo_on_disk(tmp_path, "d.jpg", taken=501),
    ]
    plan = plan_export(photos, tags_on(photos), ExportOptions(), Monitor())
    assert [photo.split for photo in plan.dataset.photos] == ["train", "test", "test", "test"]
    assert plan.summary() == "4 photos (1 train, 0 val, 3 test) with 5 boxes"
    assert plan.warnings == [
        "The val split has no photos.",
        "The test split has no photo of: dog.",
        "The collection's own split, which is kept, divides 1 group of related photos.",
    ]


def test_a_fixed_cameras_frames_stay_together_however_many():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(200, 64))
    vectors[:60] = vectors[0] + 0.05 * random.normal(size=(60, 64))
    assert grouped(signed(vectors)) == [list(range(60))]
