import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QColor, QTransform

from tests.gui.canvas.driving import (
    centre,
    drag_between,
    hover,
    keys,
    on_screen,
    open_editor,
    photo_with,
    screenshot,
)
from wsolstudio.core.box import Box
from wsolstudio.gui.canvas.layers.boxes import label_areas
from wsolstudio.gui.theme import VIEW_COLOURS, theme


def pixels_of(view, colour):
    """(n, 2) places on the photo that show exactly a colour."""
    rows, columns = np.nonzero((screenshot(view) == QColor(colour).getRgb()[:3]).all(axis=2))
    to_photo = view.to_screen.inverted()[0]
    return np.array([to_photo.map(float(x), float(y)) for x, y in zip(columns, rows, strict=True)]).reshape(-1, 2)


def extent(places):
    return [*places.min(axis=0), *places.max(axis=0)]


def slide_to_end(slider, right):
    handle = QPoint(
        round(6 + (slider.width() - 12) * (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum())),
        slider.height() // 2,
    )
    drag_between(slider, handle, QPoint(slider.width() + 50 if right else -50, handle.y()))


def test_a_box_is_painted_where_it_is_on_the_photo(window, localized):
    photo = photo_with(localized, 1, 1)
    editor = open_editor(window, localized, photo)
    keys("H", "V", "Esc")
    places = pixels_of(editor.canvas, theme.tag_colour(photo.tags[0]))
    assert extent(places) == pytest.approx(photo.boxes[0].rect, abs=2)
    keys("B")
    assert not len(pixels_of(editor.canvas, theme.tag_colour(photo.tags[0])))


def test_each_view_has_its_colour_and_winds_back_through_the_rounds(window, localized):
    editor = open_editor(window, localized)
    views = editor.bench.scene.seen.views
    keys("B", "H")
    for key, shown in [("F", 2), (",", 1), (",", 0), (",", 0), (".", 1)]:
        keys(key)
        assert extent(pixels_of(editor.canvas, VIEW_COLOURS[2])) == pytest.approx(views[shown, 2, :4], abs=3)
    assert all(len(pixels_of(editor.canvas, colour)) for colour in VIEW_COLOURS)


def test_heat_tints_only_hot_places_and_its_slider_strengthens_it(window, localized):
    photo = photo_with(localized, 1, 1)
    editor = open_editor(window, localized, photo)
    keys("B", "V")
    faint = screenshot(editor.canvas)
    slide_to_end(editor.side.layers.opacity, right=True)
    strong = screenshot(editor.canvas)
    keys("H")
    bare = screenshot(editor.canvas)
    hot, cold = (on_screen(editor.canvas, point).toTuple()[::-1] for point in (centre(photo.boxes[0].rect), (2, 2)))
    assert 0 < np.abs(faint - bare)[hot].sum() < np.abs(strong - bare)[hot].sum()
    assert (strong[cold] == bare[cold]).all()


def test_the_slider_shows_proposals_and_sets_how_many(window, localized):
    editor = open_editor(window, localized)
    keys("B", "V", "H")
    bare = screenshot(editor.canvas)
    slide_to_end(editor.side.layers.count, right=False)
    best = extent(pixels_of(editor.canvas, "#fde725"))
    assert best == pytest.approx(editor.bench.scene.seen.proposals[0, :4], abs=2)
    few = (screenshot(editor.canvas) != bare).sum()
    slide_to_end(editor.side.layers.count, right=True)
    assert (screenshot(editor.canvas) != bare).sum() > 5 * few


def test_hovering_tells_the_scores_of_the_layers_that_show(window, localized, sample):
    localized.load_known(sample.truth)
    photo = photo_with(localized, 1, 1)
    editor, [box] = open_editor(window, localized, photo), photo.boxes
    keys("P")
    hover(editor.canvas, centre(box.rect))
    for words in f"{box.tag}: {box.score:.2f}", "Heat 1.00", "Proposal 1: 0.90", "View 3: ", "IoU 1.00":
        assert words in editor.canvas.readout.text()
    keys("H")
    hover(editor.canvas, np.add(centre(box.rect), 3))
    assert "Heat" not in editor.canvas.readout.text()
    keys("A")
    assert f"{box.tag}: accepted" in editor.canvas.readout.text()


def test_hidden_layers_stay_hidden_when_the_project_is_opened_again(window, localized):
    open_editor(window, localized)
    keys("H", "P")
    keys("Ctrl+W")
    stack = open_editor(window, localized).stack
    assert (stack.heat.isVisible(), stack.proposals.isVisible(), stack.boxes.isVisible()) == (False, True, True)


def test_labels_of_boxes_with_one_corner_do_not_cover_each_other():
    boxes = [Box(tag, (50, 50, 400, 300), 0.5, id=number) for number, tag in enumerate(["horse", "rider", "saddle"])]
    first, second, third = label_areas(boxes, QTransform(), QRectF(0, 0, 640, 480)).values()
    assert first.right() < second.left() < second.right() < third.left()


def test_the_label_of_a_small_box_goes_below_it_rather_than_cover_another():
    boxes = [Box("penguin", (left, 50, left + 20, 80), 0.5, id=left) for left in (50, 80)]
    first, second = label_areas(boxes, QTransform(), QRectF(0, 0, 640, 480)).values()
    assert (first.bottom(), second.top()) == (50, 80)
