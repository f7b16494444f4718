import pytest

from tests.gui.canvas.driving import drag, keys, open_editor, photo_with, wait_for_pixels
from tests.gui.support import click, click_row, made_up_run, rows, told
from wsolstudio.core.box import BoxState
from wsolstudio.core.photo import Order


def test_one_key_decides_on_a_box_and_selects_the_next(window, localized):
    photo = photo_with(localized, 2, 2)
    editor, (best, other) = open_editor(window, localized, photo), photo.boxes
    keys("A")
    assert editor.bench.selected.id == other.id
    keys("Del")
    assert [(box.id, box.state) for box in localized.photos.get(photo.id).boxes] == [(best.id, BoxState.ACCEPTED)]
    assert rows(editor.side.boxes) == [[best.tag, "accepted"], [other.tag, "not found"]]
    keys("X", "R")
    assert localized.photos.get(photo.id).tags == (best.tag,)


def test_enter_accepts_photos_from_the_most_doubtful_down_and_undo_comes_back(window, localized):
    queue = localized.photos.ids(order=Order.DOUBT)
    editor = open_editor(window, localized)
    assert editor.side.verdict.heading.text() == "Doubt 96%"
    assert [line.text() for line in editor.side.verdict.reasons if line.isVisible()] == ["The views disagree."]
    keys("Return", "N")
    wait_for_pixels(editor)
    click(editor.commands.finish)
    assert editor.bench.photo.id == queue[3]
    assert [localized.photos.get(photo_id).reviewed for photo_id in queue[:4]] == [True, False, True, False]
    keys("Ctrl+Z")
    assert (editor.bench.photo.id, editor.bench.photo.reviewed) == (queue[2], False)


def test_a_number_takes_that_views_box_in_the_round_that_shows(window, localized):
    editor = open_editor(window, localized)
    box, views = editor.bench.selected, editor.bench.scene.seen.views
    keys("2")
    assert localized.boxes.get(box.id).box.rect == pytest.approx(views[2, 1, :4])
    keys(",", "3")
    assert localized.boxes.get(box.id).box.rect == pytest.approx(views[1, 2, :4])


def test_a_view_of_another_object_of_the_tag_does_not_move_the_selected_box_onto_it(window, localized):
    photo = photo_with(localized, 1, 1)
    [viewed] = photo.boxes
    other = localized.boxes.draw(photo.id, viewed.tag, (0, 0, 20, 20))
    editor = open_editor(window, localized, photo)
    keys("Down")
    assert editor.bench.selected == other
    keys("1")
    assert localized.boxes.get(other.id).box == other
    assert editor.bench.selected.id == viewed.id
    assert editor.bench.selected.rect == pytest.approx(editor.bench.scene.views[0, :4])


def test_a_views_box_can_be_taken_after_the_suggestion_was_rejected(window, localized):
    photo = photo_with(localized, 1, 1)
    editor = open_editor(window, localized, photo)
    keys("X", "1")
    assert [box.rect for box in localized.photos.get(photo.id).boxes] == [
        pytest.approx(editor.bench.scene.views[0, :4])
    ]


def test_one_key_marks_a_photo_empty_and_goes_on(window, localized):
    editor = open_editor(window, localized)
    photo = editor.bench.photo
    keys("E")
    assert localized.photos.get(photo.id).empty and editor.bench.photo.id != photo.id
    keys("Left")
    assert (editor.side.verdict.heading.text(), rows(editor.side.boxes)) == ("Empty", [])


def test_a_tag_that_was_not_found_can_be_picked_and_boxed(window, project, sample):
    photo = photo_with(project, 0, 2)
    made_up_run(project, sample, missed=[photo.name])
    editor = open_editor(window, project, photo)
    assert rows(editor.side.boxes) == [[tag, "not found"] for tag in photo.tags]
    click_row(editor.side.boxes, 1)
    drag(editor.canvas, (100, 80), (220, 200))
    assert project.photos.get(photo.id).unboxed_tags == photo.tags[:1]
    keys("Return")
    assert told(window, f"until “{photo.tags[0]}” is boxed")


def test_arrows_go_round_the_boxes_and_the_evidence_follows(window, localized):
    photo = photo_with(localized, 2, 2)
    editor = open_editor(window, localized, photo)
    for key, box in ("Down", photo.boxes[1]), ("Down", photo.boxes[0]), ("Up", photo.boxes[1]):
        keys(key)
        assert (editor.bench.selected, editor.bench.scene.seen.tag) == (box, box.tag)
        assert editor.side.boxes.currentItem().text(0) == box.tag


def test_the_editors_keys_do_nothing_on_another_page(window, localized):
    open_editor(window, localized)
    keys("Ctrl+1", "A", "X", "E")
    assert localized.history.undo_label() is None
