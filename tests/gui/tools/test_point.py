import time

import pytest

from tests.gui.canvas.driving import RIGHT, SHIFT, click_at, drag, keys, open_editor, photo_with, wheel
from tests.gui.support import told, wait_until
from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.geometry import iou
from wsolstudio.core.pointing import Click
from wsolstudio.gui.canvas.layers.masks import covers
from wsolstudio.gui.tools.point import box_of_same_object


def answered(editor):
    wait_until(lambda: not editor.tools.assistant.awaited, seconds=300)
    return editor.bench.selected


def test_clicks_box_objects_before_any_run(window, project, sample):
    """One long sitting, since the model is slow to load."""
    project.load_known(sample.truth)
    photo = next(photo for photo in project.photos if photo.tags == ("mushroom",))
    editor, [known] = open_editor(window, project, photo), project.known.of(photo.id)
    canvas, (x0, y0, x1, y1) = editor.canvas, known.rect
    spot, stalk = ((x0 + across * (x1 - x0), y0 + down * (y1 - y0)) for across, down in [(0.4, 0.3), (0.5, 0.85)])

    click_at(canvas, spot)
    assert editor.status.words.text().startswith("Loading the model")
    box = answered(editor)
    assert (box.tag, box.state) == ("mushroom", BoxState.DRAWN)
    assert covers(box, *spot)

    zoom = canvas.zoom
    keys("Q", "Q", "Q")
    part = editor.bench.selected
    wheel(canvas, spot, 3)
    whole = editor.bench.selected
    assert (part.id, whole.id, canvas.zoom) == (box.id, box.id, zoom)
    assert iou(part.rect, known.rect) < 0.7 < iou(whole.rect, known.rect)
    assert project.history.labels() == ["Box by a click"]

    keys("Esc")
    click_at(canvas, spot)
    assert answered(editor) == whole, "A click on a person's box only selects it"

    click_at(canvas, stalk, RIGHT)
    assert covers(whole, *stalk) and not covers(answered(editor), *stalk)
    keys("Ctrl+Z")
    assert (editor.bench.selected, editor.bench.scene.clicks) == (whole, ())

    click_at(canvas, spot)
    answered(editor)
    keys("Q", "Q")
    assert not covers(editor.bench.selected, *stalk)
    click_at(canvas, stalk, modifier=SHIFT)
    assert covers(answered(editor), *stalk)
    assert len(project.photos.get(photo.id).boxes) == 1

    keys("X", "D")
    drag(canvas, known.rect[:2], known.rect[2:])
    for key in "O", "G":
        assert editor.bench.selected.mask is None
        keys(key)
        outlined = answered(editor)
        assert covers(outlined, *spot) and not covers(outlined, outlined.rect[0] + 2, outlined.rect[3] - 2)
        keys("Ctrl+Z")

    keys("X", "C")
    click_at(canvas, spot)
    keys("Right")
    assert answered(editor) is None
    assert [made.rect for made in project.photos.get(photo.id).boxes] == [box.rect]


def test_without_weights_or_network_a_click_says_what_to_do_and_drawing_goes_on(window, project, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no weights"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    editor = open_editor(window, project, photo_with(project, 0, 1))
    click_at(editor.canvas, (100, 100))
    assert answered(editor) is None
    told(window, "could not be downloaded")
    assert editor.bench.scene.clicks == ()
    drag(editor.canvas, (100, 80), (220, 200))
    assert editor.bench.selected.state is BoxState.DRAWN


def download_until(project, monitor, device, flag):
    while not flag.exists():
        monitor.report("Downloading the model (MB)", 12, 40)
        time.sleep(0.02)


def test_a_download_shows_its_progress_below_the_canvas(window, project, tmp_path):
    editor = open_editor(window, project)
    editor.tools.assistant.ask(download_until, tmp_path / "done", on_done=lambda nothing: None)
    wait_until(editor.status.download.isVisible, seconds=120)
    assert editor.status.words.text().startswith("Downloading the model (MB): 12 of 40")
    (tmp_path / "done").touch()
    answered(editor)
    assert not editor.status.download.isVisible()


@pytest.mark.parametrize(
    ("box", "same"),
    [
        (Box("cat", (10, 10, 110, 110)), True),
        (Box("cat", (40, 40, 60, 60)), True),
        (Box("cat", (70, 70, 90, 90)), False),
        (Box("cat", (0, 0, 300, 100)), False),
        (Box("dog", (10, 10, 110, 110)), False),
        (Box("dog", (1, 1, 100, 100)), True),
        (Box("cat", (40, 40, 60, 60), state=BoxState.DRAWN), False),
        (Box("cat", (0, 0, 100, 240), state=BoxState.DRAWN), True),
        (Box("sofa", (0, 0, 100, 240)), False),
    ],
    ids=[
        "near",
        "its part",
        "another within it",
        "a group",
        "another tag",
        "another tag on it",
        "a person's",
        "its whole",
        "its seat",
    ],
)
def test_which_box_a_click_corrects(box, same):
    assert (box_of_same_object([box], Click(50, 50), [(0, 0, 100, 100), (0, 0, 100, 250)], "cat") is box) is same
