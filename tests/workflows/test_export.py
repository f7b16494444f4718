import errno
import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path, PurePosixPath

import pytest
from pycocotools.coco import COCO

from tests.export_support import CAT, FORMATS, contents, empty_on_disk, export_to, photo_on_disk
from wsolstudio.core.audit import Audit, Check
from wsolstudio.core.box import BoxState
from wsolstudio.core.errors import Cancelled, StudioError
from wsolstudio.core.photo import PhotoState
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Role, Tag
from wsolstudio.workflows.export_place import check_place
from wsolstudio.workflows.export_plan import ExportOptions, LeftOut

ACCEPTED = replace(CAT, state=BoxState.ACCEPTED)


@pytest.fixture
def source(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def photos(source):
    return [photo_on_disk(source, f"cat/{number}.jpg") for number in range(6)]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "exports" / "out"


def manifest(out):
    return json.loads((out / "manifest.json").read_text())


def at_stage(stage, action):
    return Monitor(lambda progress: progress.stage == stage and progress.done == 0 and action())


@pytest.mark.parametrize("format_", FORMATS)
def test_the_same_project_gives_the_same_bytes_and_no_absolute_path(photos, out, tmp_path, format_):
    export_to(out, photos, format=format_)
    export_to(tmp_path / "again", photos[::-1], format=format_)
    files = contents(out)
    assert files == contents(tmp_path / "again")
    assert not any(tmp_path.name.encode() in content for content in files.values())
    assert files.keys() == {*manifest(out)["files"], "manifest.json"}


def test_what_is_left_out_is_reported(source, out):
    kept = photo_on_disk(source, "kept.jpg", [CAT, replace(CAT, tag="offered")], tags=["cat"])
    photos = [
        replace(kept, tags=("cat", "Alice")),
        empty_on_disk(source, "empty.jpg"),
        photo_on_disk(source, "untagged.jpg", tags=[]),
        photo_on_disk(source, "unboxed.jpg", tags=["cat", "dog"]),
        photo_on_disk(source, "dot.png", [replace(CAT, rect=(0, 0, 1, 1))], size=(1, 1)),
        *(photo_on_disk(source, name) for name in ("gone.jpg", "damaged.jpg", "changed.jpg")),
    ]
    (source / "gone.jpg").unlink()
    (source / "damaged.jpg").write_bytes(b"not a picture")
    (source / "changed.jpg").write_bytes((source / "kept.jpg").read_bytes())
    notes = []
    tags = [Tag("cat"), Tag("Alice", Role.IGNORED), Tag("blank", Role.EMPTY), Tag("dog")]
    plan = export_to(out, photos, Monitor(on_note=notes.append), tags)

    assert {reason: [photo.name for photo in left] for reason, left in plan.left_out.items()} == {
        LeftOut.UNTAGGED: ["untagged.jpg"],
        LeftOut.UNBOXED: ["unboxed.jpg"],
        LeftOut.MISSING: ["gone.jpg"],
        LeftOut.UNFIT: ["dot.png"],
        LeftOut.UNREADABLE: ["changed.jpg", "damaged.jpg"],
    }
    assert all(photo.name in " ".join(notes) for photo in photos[2:])
    assert (plan.photo_count, plan.box_count, plan.negative_count) == (2, 1, 1)
    assert manifest(out)["tags"] == ["cat", "dog"]
    everything = repr(contents(out))
    assert not any(word in everything for word in ("Alice", "offered", "untagged", "damaged.jpg"))


def test_accepted_only_leaves_out_whole_photos(source, out):
    photos = [
        photo_on_disk(source, "done.jpg", [ACCEPTED], states=[PhotoState.REVIEWED]),
        photo_on_disk(source, "half.jpg", [ACCEPTED, CAT]),
        empty_on_disk(source, "none.jpg"),
    ]
    export_to(out, photos)
    marks = [(photo["reviewed"], [box["reviewed"] for box in photo["boxes"]]) for photo in manifest(out)["photos"]]
    assert marks == [(True, [True]), (False, [True, False]), (True, [])]
    export_to(out, photos, accepted_only=True)
    assert [photo["source"] for photo in manifest(out)["photos"]] == ["done.jpg", "none.jpg"]
    with pytest.raises(StudioError, match=r"no boxes to export.*Review some photos"):
        export_to(out, photos[1:], accepted_only=True)


def test_ids_are_plain_unique_and_lead_back(source, out):
    names = [
        "a/1.jpg",
        "b/1.jpg",
        "a/X.jpg",
        "b/x.png",
        "猫.jpg",
        "犬.jpg",
        "vélo 2.jpg",
        "CON.jpg",
        "-rf.jpg",
        "p.jpg",
    ]
    export_to(out, [photo_on_disk(source, name) for name in names])
    records = {photo["source"]: photo for photo in manifest(out)["photos"]}
    ids = [records[name]["id"] for name in names]
    assert len({id_.lower() for id_ in ids}) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", id_) for id_ in ids)
    assert (ids[6], ids[7][:4], ids[9]) == ("velo_2", "CON_", "p")
    assert (out / records["b/1.jpg"]["file"]).read_bytes() == (source / "b/1.jpg").read_bytes()


def test_exporting_again_leaves_no_stale_file(photos, out, tmp_path):
    export_to(out, photos, format="yolo")
    (out / "labels/train.cache").write_text("a trainer's")
    (out / ".DS_Store").write_text("a file manager's")
    export_to(out, photos[:2], format="coco")
    export_to(tmp_path / "fresh", photos[:2], format="coco")
    assert contents(out) == contents(tmp_path / "fresh")
    assert not (out / "labels").exists()
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize(
    ("earlier", "name", "message"),
    [
        (False, "notes.txt", "no export wrote, such as notes.txt"),
        (False, "manifest.json", "no export wrote"),
        (True, "VOCdevkit/notes.txt", "such as VOCdevkit/notes.txt"),
        (True, "VOCdevkit/VOC2012/Annotations/0.xml", "was edited after it was written"),
        (True, "manifest.json", "no export wrote"),
    ],
)
def test_it_never_replaces_what_it_did_not_write(photos, out, earlier, name, message):
    export_to(out, photos) if earlier else out.mkdir(parents=True)
    (out / name).write_text("mine")
    before = contents(out.parent)
    with pytest.raises(StudioError, match=message):
        export_to(out, photos)
    assert contents(out.parent) == before


def test_a_file_that_arrives_during_the_export_is_kept(photos, out):
    export_to(out, photos)
    with pytest.raises(StudioError, match="changed during the export"):
        export_to(out, photos, at_stage("Writing pictures", lambda: (out / "late.txt").write_text("mine")))
    assert (out / "late.txt").read_text() == "mine"


def test_an_export_that_became_the_collection_is_not_replaced(photos, out):
    export_to(out, photos[:1], format="coco")
    imported = replace(photos[0], picture=replace(photos[0].picture, path=out / "images/0.jpg"))
    with pytest.raises(StudioError, match="own photos"):
        export_to(out, [imported])


def test_unusable_places(tmp_path, monkeypatch):
    (tmp_path / "file").write_text("")
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for place, message in [
        ("../file", "is a file"),
        ("../file/out", "is a file"),
        (".", "in use"),
        ("x" * 300, "long"),
    ]:
        with pytest.raises(StudioError, match=message):
            check_place(Path(place))


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="needs a folder that cannot be written")
def test_a_read_only_folder(photos, out):
    out.parent.mkdir(mode=0o555)
    with pytest.raises(StudioError, match="read-only"):
        export_to(out, photos)


def test_a_linked_place_stays_a_link(photos, out, tmp_path):
    out.mkdir(parents=True)
    (tmp_path / "link").symlink_to(out)
    export_to(tmp_path / "link", photos)
    assert (tmp_path / "link").is_symlink()
    assert len(manifest(out)["photos"]) == 6


def test_a_second_export_to_the_same_place_is_told_why_not(photos, out):
    def export_meanwhile():
        with pytest.raises(StudioError, match="under way"):
            export_to(out, photos[:1])

    export_to(out, photos, at_stage("Writing annotations", export_meanwhile))
    assert len(manifest(out)["photos"]) == 6


@pytest.mark.parametrize("fault", ["cancel", "full disk", "unplugged", "rename"])
def test_a_failure_leaves_the_earlier_export(photos, source, out, monkeypatch, fault):
    export_to(out, photos[:2])
    before = contents(out)
    rename = Path.rename

    def refuse(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def strike():
        if fault == "cancel":
            monitor.cancel()
        elif fault == "full disk":
            monkeypatch.setattr(Path, "write_bytes", refuse)
        elif fault == "unplugged":
            source.rename(source.with_name("elsewhere"))
        else:
            monkeypatch.setattr(Path, "rename", lambda path, to: (refuse if path.name == "new" else rename)(path, to))

    monitor = at_stage("Writing pictures", strike)
    with pytest.raises(Cancelled if fault == "cancel" else StudioError) as caught:
        export_to(out, photos, monitor)
    assert {"cancel": "", "unplugged": "plug its drive in"}.get(fault, "No space left") in str(caught.value)
    assert contents(out) == before
    assert list(out.parent.iterdir()) == [out]


KILLED_EXPORT = """
import os, sys
from pathlib import Path
from tests.export_support import export_to, photo_on_disk

source, out, moment = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
photos = [photo_on_disk(source, f"cat/{number}.jpg") for number in range(6)]

def kill_at_the_moment(event, args):
    if event == moment.split()[0] and os.path.basename(str(args[0])) == moment.split()[1]:
        os.kill(os.getpid(), 9)

sys.addaudithook(kill_at_the_moment)
export_to(out, photos)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize(
    ("moment", "left"), [("open 3.xml", "old"), ("os.rename new", None), ("os.remove 0.xml", "new")]
)
def test_a_kill_leaves_a_whole_export_or_none(photos, source, out, tmp_path, moment, left):
    export_to(out, photos[:2])
    export_to(tmp_path / "whole", photos)
    expected = {"old": contents(out), "new": contents(tmp_path / "whole"), None: {}}
    child = subprocess.run([sys.executable, "-c", KILLED_EXPORT, source, out, moment], cwd=Path(__file__).parents[2])
    assert child.returncode == -signal.SIGKILL
    assert contents(out) == expected[left]
    export_to(out, photos)
    assert contents(out) == expected["new"]
    assert list(out.parent.iterdir()) == [out]


def test_the_audit_goes_into_the_manifest_and_a_report(photos, out):
    checks = tuple(Check(photo.id, CAT, ACCEPTED) for photo in photos[:2])
    ignored_since = Check(photos[0].id, replace(CAT, tag="Alice"), replace(ACCEPTED, tag="Alice"))
    export_to(out, photos, audit=Audit((*checks, ignored_since), population=6))
    assert "Alice" not in repr(contents(out))
    audit = manifest(out)["audit"]
    assert (audit["checked"], audit["share"], audit["interval"]) == (3, 1, [0.5, 1])
    assert "3 of 3 checked boxes" in (out / "report.html").read_text()


def test_missing_masks_are_made(photos, out):
    export_to(out, photos[:1], format="coco", masks="grabcut", validation_share=0)
    truth = COCO(str(out / "annotations/instances_train.json"))
    mask = truth.annToMask(truth.anns[1])
    assert 0 < mask.sum() == mask[8:40, 10:50].sum()


class NamesExporter:
    title = "Names"
    holds_masks = False

    def picture_path(self, photo):
        return PurePosixPath(photo.boxes[0].tag, f"{photo.id}.jpg")

    def write(self, dataset, folder, monitor):
        (folder / "names.txt").write_text(" ".join(photo.id for photo in dataset.photos))


def test_another_packages_exporter_uses_the_same_door(photos, out, tmp_path, monkeypatch):
    package = tmp_path / "site" / "names-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: names\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[wsolstudio.exporters]\nnames = {__name__}:NamesExporter\n")
    monkeypatch.syspath_prepend(package.parent)
    export_to(out, photos[:2], format="names")
    assert contents(out).keys() == {"cat/0.jpg", "cat/1.jpg", "names.txt", "manifest.json", "manifest.csv"}
    with pytest.raises(StudioError, match=r"Choose from: coco.*names"):
        export_to(out, photos, format="cvat")


@pytest.mark.parametrize("options", [{"validation_share": 20}, {"validation_share": float("nan")}, {"masks": "yes"}])
def test_bad_options(options):
    with pytest.raises(StudioError):
        ExportOptions(**options)
