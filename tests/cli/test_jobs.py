import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from torchvision.datasets import VOCDetection

from tests.cli.running import as_json, command, refusal
from tests.sample_support import PHOTOS, imported_project, localized_project, small_sample
from wsolstudio.cli import terminal, window
from wsolstudio.core.box import Box
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Finding

MAIN = [sys.executable, "-c", "from wsolstudio.cli import main; main()"]


@pytest.fixture
def sample():
    return small_sample()


def test_run_exports_the_boxes_that_list_shows_and_skips_a_damaged_photo(tmp_path, sample):
    photos = shutil.copytree(sample.photos, tmp_path / "photos")
    (photos / "broken.jpg").write_bytes(b"not a photo")
    project, out = tmp_path / "project", tmp_path / "out"
    result = command("run", project, photos, "--tags", sample.tags, "--export", out, "--quality", "fast")
    assert "broken.jpg" in result.stderr
    listed = as_json("list", project)
    assert len(listed) == PHOTOS and all(0 <= photo["doubt"] <= 1 for photo in listed)
    whole = [photo["boxes"] for photo in listed if {box["tag"] for box in photo["boxes"]} == set(photo["tags"])]
    exported = [target["annotation"]["object"] for _, target in VOCDetection(out, image_set="trainval")]
    assert whole
    assert sorted((box["name"], int(box["bndbox"]["xmax"])) for boxes in exported for box in boxes) == sorted(
        (box["tag"], int(box["box"][2] + 0.5)) for boxes in whole for box in boxes
    )
    # The same seed gives the same boxes as the session's own run.
    other = as_json("list", localized_project(tmp_path / "other"))
    assert [[box["box"] for box in photo["boxes"]] for photo in other] == [
        [b["box"] for b in p["boxes"]] for p in listed
    ]


def test_given_boxes_score_in_full_and_are_all_that_accepted_only_exports(tmp_path, sample):
    project = imported_project(tmp_path / "project")
    assert [(photo["doubt"], photo["boxes"]) for photo in as_json("list", project)] == [(None, [])] * PHOTOS
    command("import", project, sample.photos, "--boxes", sample.truth)
    figures = as_json("evaluate", project, sample.truth, "--keep")
    assert (figures["corloc"], figures["ap50"]) == (100, 100)
    assert "100.0" in command("evaluate", project, sample.truth).stdout
    command("mark", project, "open", "0001.jpg")
    options = ["--accepted-only", "--format", "yolo", "--validation-share", "0"]
    assert (
        f"Would export {PHOTOS - 1} photos"
        in command("export", project, tmp_path / "out", *options, "--preview").stdout
    )
    assert not (tmp_path / "out").exists()
    command("export", project, tmp_path / "out", *options)
    assert len(list((tmp_path / "out/labels/train").iterdir())) == PHOTOS - 1


def test_detect_uses_the_tags_present_names_and_changes_nothing(tmp_path, sample):
    project = localized_project(tmp_path / "project")
    first, second, *_ = (tag["name"] for tag in as_json("tags", "list", project))
    command("tags", "rename", project, first, "renamed")
    command("tags", "delete", project, second)
    before = (project / "project.sqlite").read_bytes()
    found = as_json("detect", project, sample.photos)
    tags = {box["tag"] for photo in found for box in photo["boxes"]}
    assert len(found) == PHOTOS and "renamed" in tags and not {first, second} & tags
    assert (project / "project.sqlite").read_bytes() == before
    assert "Localize first" in refusal("detect", imported_project(tmp_path / "new"), sample.photos, "--json")


def test_detect_prints_by_path_and_frame_whatever_order_the_engine_takes(tmp_path, monkeypatch):
    places = [("b.jpg", None), ("a.mp4", 100), ("a.mp4", 0), ("a.mp4", 25)]
    finding = Finding("key", (Box("cat", (0, 0, 4, 4)),), (), 0.5, (), {})
    found = [(Picture("key", Path(name), 8, 8, frame), finding) for name, frame in places]
    monkeypatch.setattr("wsolstudio.Project.detect", lambda *_: iter(found))
    project = imported_project(tmp_path / "project")
    assert [photo["frame"] for photo in as_json("detect", project, tmp_path)] == [0, 25, 100, None]
    _, *lines = command("detect", project, tmp_path).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["a.mp4#0", "a.mp4#25", "a.mp4#100", "b.jpg"]


def test_previews_and_estimates_change_nothing(tmp_path, sample):
    project = tmp_path / "project"
    assert f"Would import {PHOTOS} photos" in command("import", project, sample.photos, "--preview").stdout
    assert not project.exists()
    assert "to go through the models" in command("localize", imported_project(project), "--estimate").stdout
    assert len(command("runs", project).stdout.splitlines()) == 1
    assert "from the table tags.csv" in command("import", project, sample.photos, "--preview").stdout
    assert "Localize first" in command("duplicates", project).stderr


def test_a_code_page_is_named_for_a_table_and_for_the_truth(tmp_path, sample):
    project, table, truth = tmp_path / "project", tmp_path / "tags.csv", tmp_path / "truth.json"
    for source, target in ((sample.tags, table), (sample.truth, truth)):
        target.write_bytes(source.read_text("utf-8").replace("fish", "ryś").encode("cp1250"))
    assert "--encoding" in refusal("import", project, sample.photos, "--tags", table)
    command("import", project, sample.photos, "--tags", table, "--boxes", truth, "--encoding", "cp1250")
    assert "--encoding" in refusal("evaluate", project, truth)
    assert as_json("evaluate", project, truth, "--encoding", "cp1250")["tags"]["ryś"]["ap50"] == 100


def test_import_takes_roles_and_reads_its_folders_again(tmp_path, sample):
    for name, folder in (("0001.jpg", "a=b"), ("0002.jpg", "dog"), ("0003.jpg", "dog")):
        (tmp_path / "photos" / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(sample.photos / name, tmp_path / "photos" / folder)
    project = tmp_path / "project"
    command("import", project, tmp_path / "photos", "--role", "a=b=ignored")
    (tmp_path / "photos/dog/0003.jpg").unlink()
    shutil.copy(sample.photos / "0004.jpg", tmp_path / "photos/dog")
    command("import", project)
    assert [list(tag.values()) for tag in as_json("tags", "list", project)] == [
        ["a=b", "ignored", 1],
        ["dog", "object", 3],
    ]
    assert [photo["name"] for photo in as_json("list", project, "--state", "missing")] == ["dog/0003.jpg"]
    (tmp_path / "photos").rename(tmp_path / "moved")
    assert "not found" in command("sources", project).stdout
    assert "not found" not in command("sources", project, "--moved", 1, tmp_path / "moved").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run new/p missing --export out", "missing"),
        ("run new/p empty --export out", "no photos"),
        ("run new/p {photos} --tags strangers.csv --export out", "strangers.csv"),
        ("run new/p {photos} --export out", "object tag"),
        ("run new/p {photos} --tags {tags} --export strangers.csv", "is a file"),
        ("run new/p {photos} --tags {tags} --export .", "somewhere else"),
        ("run new/p {photos} --tags {tags} --export out --masks sam", "no place for masks"),
        ("run new/p {photos} --tags {tags} --export out --format pdf", "Choose from: "),
        ("run new/p {photos} --tags {tags} --export out --validation-share 20", "0.2"),
        ("import strangers.csv {photos}", "is a file"),
        ("import strangers.csv/p {photos}", "cannot be written"),
        ("import new/p {photos} --boxes nothing.json", "nothing.json"),
        ("localize new/p", "no project"),
        ("list empty --json", "no project"),
        ("new/p", "no project or folder"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(tmp_path, monkeypatch, sample, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "strangers.csv").write_text("file,tags\nnobody.jpg,cat\n")
    assert message in refusal(*(each.format(**vars(sample)) for each in arguments.split()))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["empty", "strangers.csv"]


def test_a_path_or_nothing_opens_the_window_if_there_is_a_display(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(window, "resolve_name", lambda name: lambda path: opened.append(path) or 0)
    command()
    command(tmp_path)
    assert opened == [None, tmp_path]
    assert "No such command" in command("lsit", status=2).stderr
    if sys.platform == "linux":
        for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
            monkeypatch.delenv(name, raising=False)
        assert "no display" in refusal(tmp_path)


def test_demo_does_the_whole_job_and_opens_it(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(window, "resolve_name", lambda name: lambda path: opened.append(path) or 0)
    monkeypatch.setattr(window, "_obstacle", lambda: "")
    monkeypatch.delenv("QT_QPA_PLATFORM")
    assert "CorLoc" in command("demo", "--into", tmp_path, "--photos", PHOTOS, "--quality", "fast").stdout
    assert opened == [tmp_path / "wsolstudio-demo/project"]
    assert (tmp_path / "wsolstudio-demo/export/VOCdevkit").is_dir()


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_stops_a_run_cleanly(tmp_path, monkeypatch, presses):
    def press(log, progress):
        for _ in range(presses * (progress.stage != "Starting")):
            signal.raise_signal(signal.SIGINT)

    project, handler = imported_project(tmp_path / "project"), signal.getsignal(signal.SIGINT)
    monkeypatch.setattr(terminal._Log, "show", press)
    assert "Stopped" in command("localize", project, "--quality", "fast", status=130).stderr
    assert signal.getsignal(signal.SIGINT) is handler
    assert {photo["doubt"] for photo in as_json("list", project)} == {None}


@pytest.mark.parametrize(("arguments", "unwanted"), [("--help", "numpy"), ("list {} --json", "PIL")])
def test_quick_commands_load_no_slow_library(tmp_path, arguments, unwanted):
    code = f"import atexit, json, sys; atexit.register(lambda: json.dump([*sys.modules], sys.stderr)); {MAIN[2]}"
    words = [word.format(imported_project(tmp_path / "project")) for word in arguments.split()]
    loaded = json.loads(subprocess.run([*MAIN[:2], code, *words], capture_output=True, check=True).stderr)
    assert not {"torch", "cv2", "PySide6", "rich", unwanted} & set(loaded)
