from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from tests.gui.canvas.driving import centre, click_at, drag, keys, open_editor, photo_with, type_keys, type_tag
from tests.gui.support import made_up_run, rows, wait_until
from wsolstudio.core.box import BoxState
from wsolstudio.core.picture import Picture
from wsolstudio.gui.tools.adjust import SMALLEST_SIDE, WHOLE, shifted


def boxes_of(project, photo):
    return project.photos.get(photo.id).boxes


@pytest.fixture
def drawn(window, project):
    """The editor on a photo with one tag, and a box that was dragged from (100, 80) to (220, 200)."""
    editor = open_editor(window, project, photo_with(project, 0, 1))
    drag(editor.canvas, (220, 200), (100, 80))
    return editor


def test_a_drag_draws_a_box_with_the_photos_tag_and_undo_takes_it_back(drawn, project):
    photo = drawn.bench.photo
    [box] = boxes_of(project, photo)
    assert (box.tag, box.state, box.rect) == (photo.tags[0], BoxState.DRAWN, pytest.approx((100, 80, 220, 200), abs=1))
    keys("Ctrl+Z")
    assert boxes_of(project, photo) == drawn.bench.scene.boxes == ()


@pytest.mark.parametrize(
    ("start", "end", "rect"),
    [
        ((220, 200), (260, 230), (100, 80, 260, 230)),
        ((100, 140), (60, 100), (60, 80, 220, 200)),
        ((100, 140), (300, 140), (220, 80, 300, 200)),
        ((120, 72), (150, 92), (130, 100, 250, 220)),
        ((120, 72), (-60, 72), (0, 80, 120, 200)),
    ],
    ids=["corner", "edge", "past the far edge", "label", "against the border"],
)
def test_a_box_is_held_by_its_corners_edges_and_label(drawn, project, start, end, rect):
    drag(drawn.canvas, start, end)
    assert [box.rect for box in boxes_of(project, drawn.bench.photo)] == [pytest.approx(rect, abs=2)]


def test_the_select_tool_holds_a_box_by_its_inside_and_the_draw_tool_never_does(drawn, project):
    keys("S", "Esc")
    click_at(drawn.canvas, (150, 150))
    assert drawn.bench.selected
    drag(drawn.canvas, (150, 150), (170, 160))
    keys("D")
    drag(drawn.canvas, (120, 90), (300, 300))
    rects = sorted(box.rect for box in boxes_of(project, drawn.bench.photo))
    assert sorted(rects, key=sum) == [
        pytest.approx((120, 90, 240, 210), abs=2),
        pytest.approx((120, 90, 300, 300), abs=2),
    ]


def test_escape_cancels_a_drag(drawn, project):
    before = boxes_of(project, drawn.bench.photo)
    drag(drawn.canvas, (220, 200), (300, 300), midway=lambda: keys("Esc"))
    assert boxes_of(project, drawn.bench.photo) == before
    assert drawn.bench.scene.draft is None


def test_keys_alone_insert_move_and_resize_a_box(window, project):
    editor = open_editor(window, project, photo_with(project, 0, 1))
    keys("0", "I")
    x0, y0, x1, y1 = editor.bench.selected.rect
    keys("Shift+Right", "Alt+Down", "Alt+Shift+Up", "Shift+D")
    [box] = boxes_of(project, editor.bench.photo)
    assert (box.rect, box.difficult) == (pytest.approx((x0 + 2, y0 - 2, x1 + 2, y1 + 2)), True)


def test_a_run_of_nudges_is_one_step_of_undo_until_another_edit_comes_between(window, localized):
    photo = photo_with(localized, 1, 1)
    editor = open_editor(window, localized, photo)
    keys("Shift+Right", "Shift+Right", "Alt+Down")
    nudged = editor.bench.selected
    keys("Shift+D", "Shift+Left", "Shift+Up")
    assert localized.history.labels() == ["Nudge box", "Edit box", "Nudge box"]
    keys("Ctrl+Z", "Ctrl+Z")
    assert editor.bench.selected == nudged
    keys("Ctrl+Z")
    assert boxes_of(localized, photo) == photo.boxes
    keys("Ctrl+Y")
    assert editor.bench.selected == nudged


def test_a_run_that_ends_during_a_drag_does_not_lose_it(window, localized, sample):
    photo = photo_with(localized, 1, 1)
    editor, (x0, y0, x1, y1) = open_editor(window, localized, photo), photo.boxes[0].rect

    def end_a_run():
        made_up_run(editor.bench.session.project, sample)

    drag(editor.canvas, (x1, y1), (x1 - 20, y1 - 20), midway=end_a_run)
    [box] = boxes_of(localized, photo)
    assert (box.state, box.rect) == (BoxState.EDITED, pytest.approx((x0, y0, x1 - 20, y1 - 20), abs=2))


def test_a_drawn_box_gets_the_tag_whose_heat_lies_under_it(window, localized):
    photo = photo_with(localized, 2, 2)
    editor = open_editor(window, localized, photo)
    keys("D")
    for box in photo.boxes:
        x, y = centre(box.rect)
        drag(editor.canvas, (x - 10, y - 10), (x + 10, y + 10))
        assert editor.bench.selected.tag == box.tag


def test_retagging_takes_a_few_letters_which_are_no_commands(drawn, project):
    other = next(tag for tag in project.tags.names() if tag != drawn.bench.selected.tag)
    keys("T")
    type_tag(other[:3].upper())
    assert [box.tag for box in boxes_of(project, drawn.bench.photo)] == [other]


def test_a_box_on_an_untagged_photo_asks_for_its_tag_which_stays_text(window, project):
    photo = photo_with(project, 0, 1)
    project.tags.remove([photo.id], photo.tags[0])
    editor = open_editor(window, project, photo)
    drag(editor.canvas, (100, 80), (220, 200))
    type_keys("x")
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)
    assert boxes_of(project, photo) == () and editor.bench.scene.draft is None
    drag(editor.canvas, (100, 80), (220, 200))
    type_tag("<b>&axe")
    assert project.photos.get(photo.id).tags == ("<b>&axe",)
    assert rows(editor.side.boxes) == [["<b>&axe", "drawn"]]
    assert "&lt;b&gt;&amp;axe" in editor.side.boxes.topLevelItem(0).toolTip(0)
    assert {label.textFormat() for label in editor.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_no_key_acts_while_a_text_field_has_the_focus(window, localized):
    editor = open_editor(window, localized)
    photo, selected, field = editor.bench.photo, editor.bench.selected, QLineEdit(window)
    field.show()
    field.setFocus()
    wait_until(field.hasFocus)
    keys("A", "X", "E", "1", "Del", "Return", "Down", "Right", "Esc")
    assert field.text() == "axe1"
    assert (editor.bench.photo, editor.bench.selected, localized.history.undo_label()) == (photo, selected, None)


@given(st.frozensets(st.integers(0, 3)), st.floats(-500, 500), st.floats(-500, 500))
def test_a_shifted_rect_stays_inside_and_never_collapses(edges, dx, dy):
    x0, y0, x1, y1 = shifted((10, 20, 60, 50), edges, dx, dy, Picture("", Path(), 100, 80))
    assert 0 <= x0 <= x1 - SMALLEST_SIDE < x1 <= 100 and 0 <= y0 <= y1 - SMALLEST_SIDE < y1 <= 80
    if edges == WHOLE:
        assert (x1 - x0, y1 - y0) == pytest.approx((50, 30))
