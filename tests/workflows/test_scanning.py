import json
import os
import shutil
from dataclasses import replace

import pytest
from PIL import Image, PngImagePlugin

from tests.photo_files import collection, save, save_clip, save_dng, with_iptc, xmp
from wsolstudio.core.errors import Cancelled, StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Role
from wsolstudio.imaging.metadata import read_metadata
from wsolstudio.workflows.import_plan import ImportOptions, TagSource
from wsolstudio.workflows.scanning import LIGHTROOM_HINT, find_pictures, replan, scan
from wsolstudio.workflows.walking import MAX_DEPTH


def tags_of(plan):
    return {photo.name: list(photo.tags) for photo in plan.photos}


def test_every_shared_case(shared):
    for name, case in json.loads((shared / "inputs" / "expected.json").read_bytes()).items():
        folder = shared / "inputs" / name
        plan = scan(folder, ImportOptions(tags=folder / case["table"] if "table" in case else None))
        assert tags_of(plan) == case["photos"], name
        assert [skipped.name for skipped in plan.skipped] == case["skipped"], name


@pytest.mark.parametrize(
    "expected",
    [
        {"deer/site3/100RECNX/1.jpg": (["deer"], None), "1.jpg": ([], None)},
        {"train/cat/1.jpg": (["cat"], "train"), "Valid/cat/1.jpg": (["cat"], "val"), "test/1.jpg": ([], "test")},
        {"cat/train/1.jpg": (["cat"], "train"), "cat/val/1.jpg": (["cat"], "val")},
        {"train/1.jpg": (["train"], None), "bus/1.jpg": (["bus"], None)},
        {"train/train/1.jpg": (["train"], "train"), "train/bus/1.jpg": (["bus"], "train")},
        {"set 1/train/images/cat/1.jpg": (["cat"], "train")},
    ],
)
def test_folders_give_tags_and_splits(tmp_path, expected):
    plan = scan(collection(tmp_path, *expected))
    assert {photo.name: (list(photo.tags), photo.split) for photo in plan.photos} == expected


def test_the_user_can_choose_again_without_the_files(tmp_path):
    plan = scan(collection(tmp_path / "traps", "north/deer/1.jpg", "south/Empty/1.jpg", "south/unsorted/1.jpg"))
    assert plan.folder_levels == (("north", "south"), ("Empty", "deer", "unsorted"))
    shutil.rmtree(tmp_path / "traps")
    plan = replan(plan, ImportOptions(folder_level=2))
    assert [(tag.name, tag.role, bool(tag.reason)) for tag in plan.tags] == [
        ("deer", Role.OBJECT, False),
        ("Empty", Role.EMPTY, True),
        ("unsorted", Role.IGNORED, True),
    ]
    plan = replan(plan, replace(plan.options, roles={"DEER": Role.IGNORED}))
    assert (plan.tags[0].role, plan.tags[0].reason) == (Role.IGNORED, "")
    assert replan(plan, ImportOptions(tag_source=TagSource.NONE)).untagged_count == 3


def test_keywords_are_used_if_most_photos_have_them(tmp_path):
    collection(tmp_path, "x/a.jpg", "x/b.jpg", "y/c.jpg")
    (tmp_path / "Catalogue.lrcat").touch()
    (tmp_path / "x/a.jpg.xmp").write_bytes(xmp(subject=["cat"], piped=["People|Ann"]))
    plan = scan(tmp_path)
    assert plan.tag_source is TagSource.FOLDERS and TagSource.KEYWORDS in plan.available
    assert LIGHTROOM_HINT in plan.notes
    (tmp_path / "x/b.XMP").write_bytes(xmp(subject=["CAT"]))
    (tmp_path / "y/c.xmp").write_bytes(b"<broken")
    plan = scan(tmp_path)
    assert tags_of(plan) == {"x/a.jpg": ["Ann", "cat"], "x/b.jpg": ["cat"], "y/c.jpg": []}
    assert (plan.tags[0].role, plan.tags[0].reason) == (Role.IGNORED, "the keywords mark it as a person")
    assert [note for note in plan.notes if "y/c.xmp" in note] == list(plan.notes) != []


def test_keywords_in_every_kind_of_file(tmp_path):
    packet, text, exif = xmp(subject=["cat"]), PngImagePlugin.PngInfo(), Image.Exif()
    text.add_itxt("XML:com.adobe.xmp", packet.decode())
    exif[0x9C9E] = "cat\0".encode("utf-16-le")
    exif.get_ifd(0x8769)[0x9003] = "1970:01:02 00:00:01"
    for seed, suffix in enumerate(("jpg", "webp", "avif", "png", "tif")):
        save(tmp_path / f"{seed}.{suffix}", seed, xmp=packet, pnginfo=text, tiffinfo={700: packet})
    save(tmp_path / "windows.jpg", 10, exif=exif)
    (tmp_path / "iptc.jpg").write_bytes(with_iptc(save(tmp_path / "iptc.jpg", 11).read_bytes(), b"cat"))
    save_dng(tmp_path / "raw.dng", packet=packet)
    plan = scan(tmp_path)
    assert [photo.tags for photo in plan.photos] == [("cat",)] * 8
    assert plan.survey.sightings[-1].records[0].taken == 86401


def block(name, content):
    return (len(content) + 8).to_bytes(4) + name + content


def test_keywords_where_pillow_does_not_look(tmp_path):
    packet = xmp(subject=["cat"])
    uuid = block(b"uuid", bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + packet)
    gif, jp2 = (save(tmp_path / name, seed).read_bytes() for seed, name in enumerate(("a.gif", "b.jp2")))
    mp4, mov = (save_clip(tmp_path / name, frames).read_bytes() for frames, name in enumerate(("c.mp4", "d.mov"), 3))
    pixels, movie = jp2.index(b"jp2c") - 4, mov.rindex(b"moov") - 4
    for name, content in {
        "a.gif": gif[:-1] + b"!\xff\x0bXMP DataXMP" + packet + bytes([1, *range(255, -1, -1), 0]) + b";",
        "b.jp2": jp2[:pixels] + uuid + jp2[pixels:],
        "c.mp4": mp4 + block(b"uuid", bytes(16)) + uuid,
        "d.mov": mov[:movie] + block(b"moov", mov[movie + 8 :] + block(b"udta", block(b"XMP_", packet))),
    }.items():
        (tmp_path / name).write_bytes(content)
    assert [photo.tags for photo in scan(tmp_path).photos] == [("cat",)] * 4
    (tmp_path / "e.cr3").write_bytes(block(b"ftyp", b"crx ") + uuid)
    assert read_metadata(tmp_path / "e.cr3").xmp == packet


def test_a_raw_and_its_jpeg_are_one_photo(tmp_path):
    save(tmp_path / "IMG_1.JPG", xmp=xmp(subject=["cat"]))
    save_dng(tmp_path / "IMG_1.dng", packet=xmp(subject=["dog"]))
    save_dng(tmp_path / "IMG_2.dng", 1)
    (tmp_path / "IMG_2.jpg").write_bytes(b"damaged")
    (tmp_path / "IMG_2.xmp").write_bytes(xmp(subject=["fox"]))
    assert tags_of(scan(tmp_path)) == {"IMG_1.JPG": ["cat", "dog"], "IMG_2.dng": ["fox"]}
    (tmp_path / "t.csv").write_text("IMG_1,owl\nIMG_1.dng,bat\n")
    assert tags_of(scan(tmp_path, ImportOptions(tags=tmp_path / "t.csv")))["IMG_1.JPG"] == ["bat", "owl"]


def test_copies_are_one_photo_and_spellings_one_tag(tmp_path):
    for name in ("train/cat/a.jpg", "val/dog/b.jpg", "val/empty/c.jpg"):
        save(tmp_path / name)
    collection(tmp_path / "train", "x.png", "Ve\u0301lo /1.png", "vélo/1.png")
    plan = scan(tmp_path)
    assert [(tag.name, tag.photo_count) for tag in plan.tags] == [("cat", 1), ("dog", 1), ("vélo", 2)]
    assert [photo.split for photo in plan.photos if photo.tags == ("cat", "dog")] == ["val"]
    assert len(find_pictures(tmp_path, Monitor())) == 4


def test_a_tagged_clip_gives_frames(tmp_path):
    save_clip(tmp_path / "fox" / "a.mp4", 30)
    plan = scan(tmp_path, ImportOptions(frame_step=12))
    assert [(photo.picture.frame, photo.tags) for photo in plan.photos] == [(n, ("fox",)) for n in (0, 12, 24)]
    assert len(replan(plan, ImportOptions()).photos) == 2


def test_one_clips_keywords_do_not_outvote_the_photos_folders(tmp_path):
    collection(tmp_path, "cat/a.jpg")
    save_clip(tmp_path / "fox" / "b.mp4", 3).with_suffix(".xmp").write_bytes(xmp(subject=["night"]))
    assert tags_of(scan(tmp_path)) == {"cat/a.jpg": ["cat"], "fox/b.mp4": ["fox"]}


def test_a_table_says_what_it_left_out(tmp_path):
    collection(tmp_path, "x/1.jpg", "y/1.jpg", "x/2.jpg")
    (tmp_path / "t.csv").write_text("1.jpg,cat\n2.jpg,dog\n3.jpg,fox\n")
    plan = scan(tmp_path, ImportOptions(tags=tmp_path / "t.csv"))
    assert tags_of(plan) == {"x/1.jpg": [], "x/2.jpg": ["dog"], "y/1.jpg": []}
    missing, ambiguous = plan.notes
    assert "3.jpg" in missing and "1.jpg" in ambiguous


def test_a_table_in_the_folder_is_used_unless_folders_sort_the_photos(tmp_path):
    collection(tmp_path, "x/1.jpg", "x/2.jpg")
    (tmp_path / "t.csv").write_text("1.jpg,cat\n2.jpg,dog\n")
    (tmp_path / "costs.csv").write_text("lens,300\n")
    assert scan(tmp_path).tag_source is TagSource.TABLE
    save(tmp_path / "y/3.jpg", 5)
    assert scan(tmp_path).tag_source is TagSource.FOLDERS
    assert tags_of(scan(tmp_path, ImportOptions(tag_source=TagSource.TABLE)))["x/1.jpg"] == ["cat"]


def test_litter_is_ignored_and_damage_is_named(tmp_path):
    collection(tmp_path, "cat/a.jpg", "cat/._a.jpg", "cat/@eaDir/t.jpg", ".trash/b.jpg", "Previews.lrdata/p.jpg")
    for name in ("Thumbs.db", "notes.txt", "empty.jpg", "layers.psd"):
        (tmp_path / "cat" / name).touch()
    plan = scan(tmp_path)
    assert tags_of(plan) == {"cat/a.jpg": ["cat"]}
    assert [skipped.name for skipped in plan.skipped] == ["cat/empty.jpg", "cat/layers.psd"]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and pipes")
def test_links_are_followed_and_loops_end(tmp_path):
    source = collection(tmp_path / "source", "cat/a.jpg")
    save(tmp_path / "elsewhere/b.jpg", 1)
    links = {"source/dog": "elsewhere", "source/cat/up": "source", "elsewhere/again": "elsewhere", "source/out": "."}
    for link, target in {**links, "source/self.jpg": "source/self.jpg"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    os.mkfifo(source / "pipe.jpg")
    (source / "piped.jpg").symlink_to(source / "pipe.jpg")
    plan = scan(source)
    assert tags_of(plan) == {"cat/a.jpg": ["cat"], "dog/b.jpg": ["dog"]}
    assert [skipped.name for skipped in plan.skipped] == ["piped.jpg", "self.jpg"]


def test_limits_on_nesting_and_tags(tmp_path):
    plan = scan(collection(tmp_path, "a.jpg", "d/" * (MAX_DEPTH + 1) + "b.jpg"))
    assert len(plan.photos) == 1 and "deep" in plan.skipped[0].reason
    for text, cause in (
        ("a.jpg," + "x" * 300, "256 characters"),
        ("".join(f"a.jpg,t{n}\n" for n in range(50_001)), "50,000"),
    ):
        (tmp_path / "t.txt").write_text(text)
        with pytest.raises(StudioError, match=cause):
            replan(plan, ImportOptions(tags=tmp_path / "t.txt"))


def test_nothing_to_import_is_one_clear_message(tmp_path):
    with pytest.raises(StudioError, match="no folder"):
        scan(tmp_path / "missing")
    with pytest.raises(StudioError, match="no photos"):
        scan(tmp_path)
    (tmp_path / "bad.jpg").write_text("404")
    with pytest.raises(StudioError, match=r"bad\.jpg"):
        scan(tmp_path)


def test_cancel(tmp_path):
    monitor = Monitor(lambda progress: progress.total and monitor.cancel())
    with pytest.raises(Cancelled):
        scan(collection(tmp_path, "a.jpg"), monitor=monitor)


def test_a_live_photo_is_its_still(tmp_path):
    save(tmp_path / "IMG_1.JPG", xmp=xmp(subject=["cat"]))
    save_clip(tmp_path / "IMG_1.MOV", 3)
    save_clip(tmp_path / "IMG_2.MOV", 4)
    plan = scan(tmp_path)
    assert tags_of(plan) == {"IMG_1.JPG": ["cat"], "IMG_2.MOV": []}
    assert "IMG_1.MOV" in plan.notes[0]


@pytest.mark.parametrize(("heading", "source"), [("species", TagSource.TABLE), ("camera", TagSource.FOLDERS)])
def test_a_table_that_says_it_holds_tags_goes_before_folders(tmp_path, heading, source):
    collection(tmp_path, "site1/may/a.jpg", "site2/june/b.jpg")
    (tmp_path / "t.csv").write_text(f"file,{heading}\na.jpg,fox\nb.jpg,owl\n")
    assert scan(tmp_path).tag_source is source
    assert tags_of(scan(tmp_path, ImportOptions(folder_level=2)))["site1/may/a.jpg"] == ["may"]


def test_other_tables_are_named_and_a_sample_submission_is_not_read(tmp_path):
    collection(tmp_path, *(f"{name}.jpg" for name in "abcdef"))
    for name, photos in (("train", "ab"), ("val", "c"), ("sample_submission", "def")):
        (tmp_path / f"{name}.csv").write_text("file,label\n" + "".join(f"{photo}.jpg,fox\n" for photo in photos))
    plan = scan(tmp_path)
    [note] = plan.notes
    assert plan.tags_path.name == "train.csv" and "1 more file" in note and "val.csv" in note


@pytest.mark.parametrize("other", ["kfold", "is_valid", "blurry"])
def test_numbered_classes_beside_another_column_of_numbers(tmp_path, other):
    collection(tmp_path, "a.jpg", "b.jpg", "c.jpg")
    (tmp_path / "t.csv").write_text(f"image,label,{other}\na.jpg,0,0\nb.jpg,1,1\nc.jpg,2,0\n")
    assert tags_of(scan(tmp_path)) == {"a.jpg": ["0"], "b.jpg": ["1"], "c.jpg": ["2"]}


def test_the_folder_round_the_splits_is_no_tag_of_unsorted_test_photos(tmp_path):
    collection(tmp_path, "pets/train/cat/a.jpg", "pets/train/dog/b.jpg", "pets/test/c.jpg")
    assert tags_of(scan(tmp_path)) == {
        "pets/train/cat/a.jpg": ["cat"],
        "pets/train/dog/b.jpg": ["dog"],
        "pets/test/c.jpg": [],
    }


def test_a_raws_time_is_asked_of_libraw_where_its_exif_does_not_give_it(tmp_path):
    save_dng(tmp_path / "a.dng", time="2020:01:01 00:00:07")
    save_dng(tmp_path / "b.dng", 1)
    assert [each.records[0].taken for each in scan(tmp_path).survey.sightings] == [1_577_836_807, None]
