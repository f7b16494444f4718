import numpy as np
import pytest

from tests.store.making import LEFT, LOW, NEAR_LEFT, RIGHT, import_tags, names, run, shown
from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import Order, PhotoState
from wsolstudio.core.tag import Role


def test_a_photo_is_reviewed_when_its_last_suggestion_is_answered(store):
    first, second = store.photos.find("a.jpg").boxes
    store.boxes.accept([first.id])
    assert not store.photos.find("a.jpg").reviewed
    store.boxes.reject([second.id])
    photo = store.photos.find("a.jpg")
    assert photo.reviewed
    assert [(box.id, box.state) for box in photo.boxes] == [(first.id, BoxState.ACCEPTED)]
    assert [box.id for box in store.boxes.rejected(photo.id)] == [second.id]
    assert names(store, state=PhotoState.TO_REVIEW, order=Order.DOUBT) == ["c.jpg", "d.jpg", "b.jpg"]


def test_a_reviewed_photo_gets_no_new_suggestion_until_it_is_reopened(store):
    photo = store.photos.find("a.jpg")
    store.review.mark_reviewed([photo.id])
    run(store, {"a.jpg": [Box("cat", LOW, 0.9), Box("dog", LOW, 0.9)]})
    assert shown(store, "a.jpg") == [("cat", LEFT, "accepted"), ("cat", RIGHT, "accepted")]
    store.review.reopen([photo.id])
    assert ("cat", LOW, "suggested") in shown(store, "a.jpg")


def test_a_tag_added_to_a_reviewed_photo_is_looked_for(store):
    photo = store.photos.find("a.jpg")
    store.review.mark_reviewed([photo.id])
    store.tags.add([photo.id], "dog")
    run(store, {"a.jpg": [Box("cat", LOW, 0.9), Box("dog", LOW, 0.8)]})
    assert shown(store, "a.jpg")[2:] == [("dog", LOW, "suggested")]


@pytest.mark.parametrize("change", [{"rect": LOW}, {"tag": "dog"}, None])
def test_a_run_does_not_bring_back_a_box_that_was_moved_retagged_or_rejected(store, change):
    box = store.photos.find("a.jpg").boxes[0]
    store.boxes.edit(box.id, **change) if change else store.boxes.reject([box.id])
    examples = run(store, {"a.jpg": [Box("cat", NEAR_LEFT, 0.9), Box("cat", RIGHT, 0.6)]})
    assert [rect for _, rect, state in shown(store, "a.jpg") if state == "suggested"] == [RIGHT]
    refused = [(box.tag, box.rect) for box in examples["a.jpg"].decisions if box.state is BoxState.REJECTED]
    assert refused == [("cat", LEFT)]


def test_a_nudged_box_does_not_teach_that_its_object_is_not_there(store):
    store.boxes.edit(store.photos.find("a.jpg").boxes[0].id, rect=NEAR_LEFT)
    assert [(box.rect, box.state) for box in run(store)["a.jpg"].decisions] == [(NEAR_LEFT, BoxState.EDITED)]


def test_overlapping_boxes_of_one_run_are_answered_one_by_one(tagged):
    run(tagged, {"a.jpg": [Box("cat", LEFT, 0.9), Box("cat", NEAR_LEFT, 0.8)]})
    tagged.boxes.reject([tagged.photos.find("a.jpg").boxes[0].id])
    assert shown(tagged, "a.jpg") == [("cat", NEAR_LEFT, "suggested")]


def test_drawing_over_a_suggestion_replaces_it_and_deleting_brings_it_back(store):
    drawn = store.boxes.draw(store.photos.find("a.jpg").id, "CAT", NEAR_LEFT)
    assert shown(store, "a.jpg") == [("cat", NEAR_LEFT, "drawn"), ("cat", RIGHT, "suggested")]
    store.boxes.reject([drawn.id])
    assert shown(store, "a.jpg") == [("cat", LEFT, "suggested"), ("cat", RIGHT, "suggested")]


def test_a_photo_has_the_tags_of_its_confirmed_boxes_and_no_stale_one(tagged):
    photo = tagged.photos.find("d.jpg")
    box = tagged.boxes.draw(photo.id, "bird", LEFT)
    assert tagged.photos.get(photo.id).tags == ("bird",)
    tagged.boxes.edit(box.id, tag="cat")
    assert tagged.photos.get(photo.id).tags == ("cat",)


def test_one_box_drawn_before_any_run_does_not_finish_the_photo(tagged):
    tagged.boxes.draw(tagged.photos.find("a.jpg").id, "cat", NEAR_LEFT)
    run(tagged)
    assert shown(tagged, "a.jpg") == [("cat", NEAR_LEFT, "drawn"), ("cat", RIGHT, "suggested")]


def test_an_offered_box_is_shown_but_exported_only_once_accepted(store):
    photo = store.photos.find("d.jpg")
    assert (len(photo.boxes), photo.export_boxes, photo.tags) == (1, (), ())
    assert store.boxes.accept_above(0.0) == 4
    assert store.photos.get(photo.id).tags == ()
    store.boxes.accept([photo.boxes[0].id])
    assert [box.tag for box in store.photos.get(photo.id).export_boxes] == ["dog"]


def test_rejecting_a_tags_last_box_puts_the_photo_back_in_the_queue(store):
    photo = store.photos.find("b.jpg")
    store.review.mark_reviewed([photo.id])
    store.boxes.reject([photo.boxes[1].id])
    photo = store.photos.get(photo.id)
    assert (photo.states, photo.unboxed_tags) == ({PhotoState.TO_REVIEW, PhotoState.UNBOXED}, ("dog",))


def test_accepting_above_a_score_is_one_step(store):
    assert store.boxes.count(state=BoxState.SUGGESTED, min_score=0.7) == store.boxes.accept_above(0.7) == 3
    assert [placed.box.score for placed in store.boxes.find(state=BoxState.ACCEPTED)] == [0.9, 0.8, 0.7]
    assert [placed.box.score for placed in store.boxes.find("cat", limit=2, offset=1)] == [0.8, 0.6]
    store.history.undo()
    assert store.boxes.find(state=BoxState.ACCEPTED) == []


def test_a_box_on_screen_can_be_edited_just_after_a_run_replaced_it(store):
    box = store.photos.find("a.jpg").boxes[0]
    run(store, {"a.jpg": [Box("cat", NEAR_LEFT, 0.9)]})
    store.boxes.edit(box.id, rect=LOW)
    assert shown(store, "a.jpg") == [("cat", LOW, "edited")]


def test_a_mask_is_no_decision_and_goes_when_the_box_moves(store):
    box = store.photos.find("a.jpg").boxes[0]
    store.boxes.set_masks([Box("cat", LEFT, mask=b"png", id=box.id)])
    assert store.boxes.get(box.id).box == Box("cat", LEFT, 0.9, mask=b"png", id=box.id)
    assert store.boxes.edit(box.id, tag="dog").mask == b"png"
    assert store.boxes.edit(box.id, rect=LOW).mask is None
    store.boxes.set_masks([Box("cat", LEFT, mask=b"late", id=box.id)])
    assert store.boxes.get(box.id).box.mask is None


def test_numpy_numbers_are_stored_as_numbers_and_rects_are_clipped(store):
    photo_id = np.int64(store.photos.find("c.jpg").id)
    box = store.boxes.draw(photo_id, "dog", tuple(np.float32([120, 5, 50, -3])))
    assert box.rect == (50.0, 0.0, 100.0, 5.0)
    assert store.boxes.edit(np.int64(box.id), difficult=np.True_).difficult is True
    assert store.boxes.edit(box.id, difficult=np.False_).difficult is False


@pytest.mark.parametrize(
    "edit",
    [
        lambda store: store.boxes.draw(1, "new", (200, 200, 300, 300)),
        lambda store: store.boxes.draw(1, "new", (0, 0, float("nan"), 5)),
        lambda store: store.boxes.draw(999, "new", LEFT),
        lambda store: store.boxes.draw(1, " ", LEFT),
        lambda store: store.boxes.draw(1, "a\0b", LEFT),
        lambda store: store.boxes.accept([store.photos.get(1).boxes[0].id, 999]),
        lambda store: store.boxes.edit(999, rect=LEFT),
        lambda store: store.boxes.get(10**30),
        lambda store: store.tags.add([1, 999], "new"),
        lambda store: store.tags.rename("nothing", "new"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(store, edit):
    before = list(store.photos), store.tags.all()
    with pytest.raises(StudioError):
        edit(store)
    assert (list(store.photos), store.tags.all()) == before
    assert store.history.undo_label() is None


def test_given_boxes_finish_a_photo_and_never_replace_a_persons_edits(store):
    a, c, d = (store.photos.find(name).id for name in ("a.jpg", "c.jpg", "d.jpg"))
    given = {a: [Box("cat", LOW, difficult=True, crowd=True)], c: [Box("dog", LEFT)], d: []}
    assert (store.boxes.give(given), store.boxes.give(given)) == (3, 0)
    [box] = store.photos.get(a).boxes
    assert (box.rect, box.difficult, box.crowd, box.state.confirmed) == (LOW, True, True, True)
    assert names(store, state=PhotoState.REVIEWED) == ["a.jpg", "c.jpg", "d.jpg"]
    assert store.photos.get(d).empty
    store.boxes.reject([box.id])
    assert store.boxes.give({a: given[a], c: [Box("dog", RIGHT)]}) == 1
    assert ("cat", LOW, "drawn") not in shown(store, "a.jpg")
    assert shown(store, "c.jpg") == [("dog", RIGHT, "drawn")]


def test_training_tells_empty_photos_from_untagged_ones_and_never_sees_known_boxes(blank):
    tags = {"a": ["cat", "2019"], "b": ["blank"], "c": ["2019"], "d": ["cat"]}
    import_tags(blank, tags, roles={"2019": Role.IGNORED, "blank": Role.EMPTY})
    blank.review.mark_empty([blank.photos.find("d").id])
    blank.known.replace({1: [Box("cat", LEFT)]})
    examples = run(blank, {"a": []})
    assert {key: example.tags for key, example in examples.items()} == {"a": {"cat"}, "b": set(), "c": None, "d": set()}
    assert examples["a"].decisions == blank.photos.get(1).boxes == ()
    assert [box.rect for box in blank.known.of(1)] == [box.rect for box in blank.known.all()[1]] == [LEFT]


def test_an_audit_follows_the_decisions_and_bulk_acceptance_passes_it_by(store):
    a, b = store.photos.find("a.jpg"), store.photos.find("b.jpg")
    assert store.audits.start(size=10).population == 4
    assert store.boxes.accept_above(0.0) == 0
    store.boxes.draw(a.id, "cat", NEAR_LEFT)
    store.boxes.edit(a.boxes[1].id, rect=LOW)
    store.tags.remove([b.id], "dog")
    verdicts = {check.suggested.id: check.correct for check in store.audits.current().checks}
    assert [verdicts[box.id] for box in a.boxes + b.boxes] == [True, False, None, False]
    run(store)
    assert store.audits.current() is None


def test_accepting_many_photos_passes_over_those_that_an_audit_waits_on(store):
    [check] = store.audits.start(size=1).checks
    assert store.review.mark_reviewed(store.photos.ids()) == 3
    assert store.audits.current().pending == (check,)
    store.review.mark_reviewed([check.photo_id])
    assert store.audits.current().correct == 1


def test_an_ignored_tag_leaves_the_audit_and_is_not_counted_wrong(store):
    store.audits.start(size=10)
    store.tags.set_role("dog", Role.IGNORED)
    assert [(check.suggested.tag, check.correct) for check in store.audits.current().checks] == [("cat", None)] * 3


def test_photos_that_await_their_first_run_cannot_be_finished(tagged):
    with pytest.raises(StudioError, match="yet to box 3 photos"):
        tagged.review.mark_reviewed(tagged.photos.ids())


def test_an_untagged_photo_is_to_review_only_while_a_box_is_offered(store):
    photo = store.photos.find("d.jpg")
    store.review.mark_empty([photo.id])
    store.review.reopen([photo.id])
    assert "d.jpg" in names(store, state=PhotoState.TO_REVIEW)
    store.boxes.reject([photo.boxes[0].id])
    assert "d.jpg" not in names(store, state=PhotoState.TO_REVIEW)


def test_a_merge_that_shows_a_hidden_suggestion_gives_its_photo_a_box(tagged):
    run(tagged, {"a.jpg": [Box("dog", LEFT, 0.5)]})
    tagged.tags.merge(["dog"], "cat")
    assert PhotoState.UNBOXED not in tagged.photos.find("a.jpg").states
