import json
import multiprocessing

from tests.gui.support import (
    PHOTOS,
    back_to,
    choose,
    click,
    click_row,
    dialog,
    made_up_run,
    press,
    told,
    type_into,
    wait_until,
)
from wsolstudio.core.box import BoxState
from wsolstudio.gui.dialogs.detect import DetectDialog
from wsolstudio.gui.dialogs.export import ExportDialog
from wsolstudio.gui.runs.comparison import ComparisonDialog
from wsolstudio.gui.start.import_dialog import ImportDialog

SLOW = 900


def test_open_localize_cancel_localize_export_then_a_trial_and_detect(window, sample, tmp_path, monkeypatch):
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getExistingDirectory", lambda *arguments: str(sample.photos))
    for module in ("runner", "setup"):
        monkeypatch.setattr(f"wsolstudio.gui.runs.{module}.TRIAL_PHOTOS", 8)
    click(window.start_page.choose)
    preview = dialog(window, ImportDialog)
    type_into(preview.choices.table.line, sample.tags)
    click(preview.confirm)
    workspace = wait_until(lambda: window.workspace)
    project, bar = workspace.session.project, workspace.top_bar

    click(workspace.rail_buttons["Runs"])
    page = workspace.page("Runs")
    choose(page.setup.quality, "fast")
    wait_until(lambda: page.setup.time.text().startswith("About"), SLOW)
    stages = []
    workspace.runner.progressed.connect(lambda progress: stages.append(progress.total))
    click(bar.localize)
    wait_until(lambda: any(stages), SLOW)
    click(bar.cancel)
    told(window, "cancelled")
    assert project.runs.all() == []

    click(bar.localize)
    wait_until(lambda: workspace.runner.curves["loss"] or not workspace.runner.running, SLOW)
    assert page.training.curves["loss"].listDataItems()[0].yData is not None
    drawn = project.boxes.draw(project.photos.ids(tag="fish")[0], "fish", (10, 10, 90, 90))
    wait_until(lambda: not workspace.runner.running, SLOW)
    told(window, f"in {PHOTOS} photos")
    assert project.runs.current().settings.quality == "fast"
    assert project.boxes.get(drawn.id).box == drawn
    assert project.boxes.count(state=BoxState.SUGGESTED) >= PHOTOS / 2

    click(bar.export)
    export = dialog(window, ExportDialog)
    type_into(export.place.line, tmp_path / "out", enter=False)
    click(export.export)
    wait_until(export.reveal.isVisible)
    assert len(list((tmp_path / "out").rglob("*.xml"))) == int(export.figures.values["photos"].text()) > 0
    click(export.close_button)

    back_to(window)
    click(page.setup.trial)
    wait_until(lambda: not workspace.runner.running, SLOW)
    assert (project.runs.current().trial, project.runs.current().photo_count) == (True, 8)

    press("Ctrl+D")
    detect = dialog(window, DetectDialog)
    type_into(detect.source.line, sample.photos / "0002.jpg")
    wait_until(lambda: not detect.busy, SLOW)
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getSaveFileName", lambda *_: (str(tmp_path / "found.json"), ""))
    click(detect.save)
    wait_until(lambda: not detect.busy)
    [found] = json.loads((tmp_path / "found.json").read_text())
    assert "fish" in {box["tag"] for box in found["boxes"]}


def test_closing_during_a_run_stops_it(window, workspace, localized):
    stages = []
    workspace.runner.progressed.connect(stages.append)
    press("F5")
    wait_until(lambda: len(stages) > 1)
    press("Ctrl+Q")
    assert not window.isVisible()
    assert multiprocessing.active_children() == []
    assert len(localized.runs.all()) == 1


def test_a_run_that_cannot_be_made_says_why(window, workspace, localized):
    localized.review.mark_empty(localized.photos.ids())
    click(workspace.top_bar.localize)
    told(window, "Tag some photos first")
    wait_until(workspace.top_bar.localize.isVisible)


def test_an_earlier_run_is_compared_with_the_current_one(window, workspace, localized, sample):
    made_up_run(localized, sample, missed=["0003.jpg", "0005.jpg"])
    press("Ctrl+6")
    history = workspace.page("Runs").history
    click_row(history.view, 1)
    click(history.compare)
    click(dialog(window, ComparisonDialog).review)
    assert {photo.name for photo in localized.photos.many(workspace.session.order)} == {"0003.jpg", "0005.jpg"}
    assert workspace.page_name == "Review"
    click(workspace.top_bar.filter)
    assert len(workspace.session.order) == PHOTOS


def test_another_run_is_offered_after_some_fixes(workspace):
    press("Ctrl+2")
    for _ in range(5):
        press("Return")
    wait_until(lambda: workspace.top_bar.follow.text() == "Localize again")
    click(workspace.top_bar.follow)
    assert workspace.runner.running
