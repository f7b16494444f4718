"""The run is a stand-in that does as it is told, but it is in the models' process, as a real one is."""

import time

import pytest
from PySide6.QtGui import QColor

from tests.gui.canvas.driving import drag, keys, open_editor, photo_with, screenshot
from tests.gui.support import click, click_row, made_up_run, press, told, wait_until
from tests.store.making import import_tags
from wsolstudio import Project
from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.gui.runs import early_boxes
from wsolstudio.gui.theme import theme

GUESS, FINAL = (10.0, 10.0, 200.0, 200.0), (30.0, 30.0, 180.0, 180.0)


def box_what_is_preferred(project, monitor, settings, sample):
    """Gives each photo that is asked for a box of every tag. Files in the project's folder say what to do next."""
    monitor.report("Working")
    sent = set()
    while not (project.folder / "fail").exists():
        rect = FINAL if (project.folder / "final").exists() else GUESS
        for key in monitor.preferred():
            if (key, rect) not in sent:
                sent.add((key, rect))
                monitor.on_boxes(key, [Box(tag, rect, 0.5) for tag in project.tags.names()])
        monitor.check()
        time.sleep(0.01)
    raise StudioError("The run failed.")


@pytest.fixture(autouse=True)
def obedient_run(monkeypatch):
    monkeypatch.setattr("wsolstudio.gui.jobs.localize", box_what_is_preferred)


def shows(widget, tag):
    return (screenshot(widget) == QColor(theme.tag_colour(tag)).getRgb()[:3]).all(axis=2).any()


def test_tiles_on_screen_get_their_boxes_first_and_lose_them_on_cancel(window, tmp_path):
    with Project(tmp_path / "large", create=True) as project:
        import_tags(project._store, {f"{number:03}.jpg": ["cat"] for number in range(300)})
    window.open_path(project.folder)
    workspace, grid = window.workspace, window.workspace.page("Photos").grid
    assert not shows(grid, "cat")
    press("F5")
    on_screen = [row for row in range(300) if grid.visualRect(grid.model().index(row)).intersects(grid.rect())]
    wait_until(lambda: [row for row in range(300) if grid.tile_at(row).early_boxes] == on_screen)
    assert shows(grid, "cat") and grid.tile_at(0).badge == "early guess"
    press("End")
    wait_until(lambda: grid.tile_at(299).early_boxes)
    assert not grid.tile_at(150).early_boxes

    (project.folder / "final").touch()
    wait_until(lambda: [box.rect for box in grid.tile_at(299).early_boxes] == [FINAL])
    click_row(grid, 299)
    press("Ctrl+Return")
    told(window, "yet to box 1 photo")
    assert workspace.session.project.boxes.count() == 0 and not workspace.session.photo.reviewed

    click(workspace.top_bar.cancel)
    assert not shows(grid, "cat")
    wait_until(lambda: not workspace.runner.running)
    assert not any(grid.tile_at(row).early_boxes for row in range(300))


def test_the_canvas_shows_early_boxes_until_a_person_decides_or_the_run_fails(window, project):
    photo = next(photo for photo in project.photos if len(photo.tags) == 2)
    editor = open_editor(window, project, photo)
    press("F5")
    wait_until(lambda: editor.bench.scene.early)
    assert {box.tag for box in editor.bench.scene.early} == set(photo.tags)
    assert window.workspace.runner._worker.monitor.preferred()[0] == photo.picture.key
    assert editor.side.verdict.heading.text() == "Being localized"
    keys("B")
    assert not any(shows(editor.canvas, tag) for tag in photo.tags)
    keys("B", "Return")
    told(window, "cannot be accepted")
    assert not project.photos.get(photo.id).reviewed

    keys("D")
    drag(editor.canvas, (220, 220), (300, 300))
    [drawn], [other] = editor.bench.scene.boxes, editor.bench.scene.early
    assert {drawn.tag, other.tag} == set(photo.tags) and shows(editor.canvas, other.tag)
    keys("E", "Left")
    assert editor.bench.photo.id == photo.id and not editor.bench.scene.early
    keys("Ctrl+Z")
    assert editor.bench.scene.early == (other,)

    (project.folder / "fail").touch()
    told(window, "The run failed")
    wait_until(lambda: not shows(editor.canvas, other.tag))
    assert project.photos.get(photo.id).boxes == (drawn,)


@pytest.mark.parametrize("decision", ["nothing", "reject", "retag", "finish"])
def test_an_early_box_never_revives_what_a_person_turned_down(session, localized, sample, decision):
    photo, monitor = photo_with(localized, 1, 1), Monitor()
    [box] = photo.boxes
    if decision == "reject":
        localized.boxes.reject([box.id])
    elif decision == "retag":
        localized.boxes.edit(box.id, tag="other")
    made_up_run(localized, sample, missed=[photo.name])
    localized.tags.add([photo.id], box.tag)
    if decision == "finish":
        localized.review.mark_reviewed([photo.id])
    session.early.follow(monitor)
    monitor.on_boxes(photo.picture.key, [box])
    assert len(session.early.of(localized.photos.get(photo.id))) == (decision == "nothing")


def test_a_flood_is_one_update_and_what_is_being_looked_at_outlasts_it(session, localized, monkeypatch):
    monkeypatch.setattr(early_boxes, "MOST_BYTES", 50_000)
    localized.tags.add(localized.photos.ids(), "cat")
    (watched, unseen, *_), monitor, updates = list(localized.photos), Monitor(), []
    session.early.changed.connect(updates.append)
    session.early.follow(monitor)
    for key in (watched.picture.key, unseen.picture.key, *map(str, range(1000))):
        monitor.on_boxes(key, [Box("cat", GUESS)])
        assert session.early.of(watched)
    assert not session.early.of(unseen)
    assert [len(keys) for keys in wait_until(lambda: updates)] == [1002]
