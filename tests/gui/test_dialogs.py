import json

import pytest
from PySide6.QtWidgets import QPushButton

from tests.gui.support import PHOTOS, choose, click, dialog, made_up_run, press, rows, type_into, wait_until
from wsolstudio.core.places import cache_folder
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Finding
from wsolstudio.gui import jobs
from wsolstudio.gui.dialogs.cache import CacheDialog
from wsolstudio.gui.dialogs.evaluation import EvaluationDialog
from wsolstudio.gui.dialogs.export import ExportDialog
from wsolstudio.imaging.thumbnails import thumbnail


def counts(shown):
    wait_until(lambda: not shown.busy)
    return shown.figures.values["photos"].text(), shown.figures.values["left out"].text()


def test_the_export_holds_what_its_dialog_counted(window, workspace, localized, sample, tmp_path):
    made_up_run(localized, sample, missed=["0001.jpg"])
    localized.review.mark_reviewed(localized.photos.ids()[1:4])
    press("Ctrl+E")
    shown = dialog(window, ExportDialog)
    assert counts(shown) == (str(PHOTOS - 1), "1")
    assert "a tag has no box" in shown.details.text()
    choose(shown.boxes, True)
    assert counts(shown) == ("3", str(PHOTOS - 3))

    choose(shown.format, "yolo")
    type_into(shown.place.line, tmp_path / "out")
    wait_until(shown.reveal.isVisible)
    assert len(list((tmp_path / "out" / "images").rglob("*.jpg"))) == 3


def test_an_export_gives_each_warning_once(window, workspace):
    press("Ctrl+E")
    shown = dialog(window, ExportDialog)
    shown.share.setValue(5)
    click(shown.export)
    wait_until(shown.reveal.isVisible)
    assert (shown.details.text() + shown.notes.toPlainText()).count("The val split") == 1


def test_an_export_does_not_overwrite_other_files(window, workspace, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "thesis.txt").write_text("mine")
    press("Ctrl+E")
    shown = dialog(window, ExportDialog)
    type_into(shown.place.line, tmp_path / "mine", enter=False)
    click(shown.export)
    wait_until(lambda: "thesis.txt" in shown.problem.text())
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["thesis.txt"]


def test_browsing_to_a_folder_in_use_exports_into_a_new_one_inside_it(window, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getExistingDirectory", lambda *arguments: str(tmp_path))
    press("Ctrl+E")
    place = dialog(window, ExportDialog).place
    click(place.findChild(QPushButton))
    assert place.path == tmp_path / "project export"


def test_nothing_can_be_exported_before_there_are_boxes(window, project):
    window.open_path(project.folder)
    click(window.workspace.top_bar.export)
    shown = dialog(window, ExportDialog)
    assert counts(shown) == ("0", str(PHOTOS))
    assert not shown.export.isEnabled()


def test_known_boxes_are_scored_and_kept(window, workspace, localized, sample):
    made_up_run(localized, sample, missed=["0001.jpg"])
    workspace.session.actions.named("Evaluate against known boxes…").trigger()
    shown = dialog(window, EvaluationDialog)
    type_into(shown.truth.line, sample.truth)
    wait_until(shown.by_tag.isVisible)
    objects = len(json.loads(sample.truth.read_text())["annotations"])
    assert shown.figures.values["Precision"].text() == "100.0"
    assert shown.figures.values["Recall"].text() == f"{100 * localized.boxes.count() / objects:.1f}" != "100.0"
    assert sum(int(cells[-1]) for cells in rows(shown.by_tag)) == objects
    assert len(localized.known.all()) == PHOTOS


@pytest.mark.parametrize(
    ("tag", "encoding", "refused"),
    [("рыба", "cp1251", True), ("kőe", "cp1250", False)],
)
def test_known_boxes_in_a_code_page_ask_for_it(window, workspace, localized, sample, tmp_path, tag, encoding, refused):
    localized.tags.rename("fish", tag)
    truth = tmp_path / "truth.json"
    truth.write_text(sample.truth.read_text().replace("fish", tag).replace("0001.jpg", "gone.jpg"), encoding)
    workspace.session.actions.named("Evaluate against known boxes…").trigger()
    shown = dialog(window, EvaluationDialog)
    type_into(shown.truth.line, sample.truth)
    wait_until(lambda: not shown.busy)
    assert not shown.encoding.isVisible()

    type_into(shown.truth.line, truth)
    wait_until(lambda: not shown.busy)
    assert shown.encoding.isVisible()
    assert ("garbled" in shown.problem.text(), not shown.figures.isVisible()) == (refused, refused)
    choose(shown.encoding, encoding)
    wait_until(lambda: not shown.busy)
    assert [tag, "100.0"] in [cells[:2] for cells in rows(shown.by_tag)]
    assert tag in {box.tag for photo in localized.photos for box in localized.known.of(photo.id)}
    assert shown.notes.toPlainText().count("gone.jpg") == 1


def test_the_cache_is_measured_and_cleared(window, project, tmp_path, monkeypatch):
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path / "cache"))
    thumbnail(next(iter(project.photos)).picture)
    window.commands.named("Cache…").trigger()
    shown = dialog(window, CacheDialog)
    wait_until(lambda: shown.figures.values["in use"].text().endswith("kB"))
    click(shown.clear)
    wait_until(lambda: shown.figures.values["in use"].text() == "0 bytes")
    assert not list(cache_folder().rglob("*.jpg"))


def test_detections_come_in_order_of_path(project, sample, monkeypatch):
    pictures = [photo.picture for photo in project.photos]
    found = [(picture, Finding(picture.key, (), (), 0.5, (), {})) for picture in reversed(pictures)]
    monkeypatch.setattr("wsolstudio.Project.detect", lambda *_: iter(found))
    assert [each.picture for each in jobs.detect(project, Monitor(), sample.photos, "cpu")] == pictures
