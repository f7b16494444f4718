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
    rows,
    told,
    type_into,
    wait_until,
)
from wsolstudio.core.box import BoxState
from wsolstudio.core.run import Settings
from wsolstudio.engine.devices import available_devices
from wsolstudio.gui.dialogs.detect import DetectDialog
from wsolstudio.gui.dialogs.export import ExportDialog
from wsolstudio.gui.runs.comparison import ComparisonDialog
from wsolstudio.gui.runs.setup import name_of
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
    assert [cells[0] for cells in rows(page.setup.device)] == [name_of(each) for each in ("auto", *available_devices())]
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


def test_closing_during_a_run_stops_it_and_the_next_has_its_settings(window, workspace, localized):
    stages = []
    workspace.runner.settings = Settings(quality="fast", seed=3)
    workspace.runner.progressed.connect(stages.append)
    press("F5")
    wait_until(lambda: len(stages) > 1)
    press("Ctrl+Q")
    assert not window.isVisible()
    assert multiprocessing.active_children() == []
    assert len(localized.runs.all()) == 1
    window.open_path(localized.folder)
    assert window.workspace.runner.settings == Settings(quality="fast", seed=3)


def test_a_run_that_cannot_be_made_says_why(window, workspace, localized):
    localized.review.mark_empty(localized.photos.ids())
    click(workspace.top_bar.localize)
    told(window, "Tag some photos first")
    click(workspace.top_bar.localize)
    assert not window.toast.isVisible(), "The last run's problem is not shown beside the next"


def test_a_run_on_a_device_that_this_machine_lacks_is_not_repeated_on_it(window, project, sample):
    made_up_run(project, sample, settings=Settings(quality="fast", device="mps"))
    window.open_path(project.folder)
    assert window.workspace.runner.settings == Settings(quality="fast", device="auto")


def test_the_advice_does_not_link_to_the_page_that_is_open(workspace):
    click(workspace.top_bar.follow)
    assert (workspace.page_name, workspace.top_bar.follow.isVisible()) == ("Review", False)
    press("Ctrl+1")
    assert workspace.top_bar.follow.isVisible()


def test_an_earlier_run_is_compared_with_the_current_one(window, workspace, localized, sample):
    made_up_run(localized, sample, missed=["0003.jpg", "0005.jpg"])
    press("Ctrl+6")
    history = workspace.page("Runs").history
    click_row(history.view, 1)
    click(history.compare)
    comparison = dialog(window, ComparisonDialog)
    wait_until(comparison.review.isEnabled)
    tile = comparison.grid.tile_at(0)
    assert tile.title.startswith(f"Gone: {tile.other_boxes[0].tag}") and not tile.boxes
    click(comparison.review)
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
