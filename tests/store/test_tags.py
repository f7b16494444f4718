import pytest

from tests.store.making import LEFT, NEAR_LEFT, RIGHT, TAGS, import_tags, names, run, shown
from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import PhotoState
from wsolstudio.core.tag import Role, Tag


def tags_by_photo(store):
    return {photo.name: list(photo.tags) for photo in store.photos}


def test_spellings_of_one_tag_are_one_tag(blank):
    import_tags(blank, {"a": ["Café"], "b": [" CAFE\u0301 "], "c": []})
    blank.tags.add([3], "café")
    assert blank.tags.all() == [Tag("Café", Role.OBJECT, 3)]


def test_a_persons_tag_edits_survive_another_import(blank):
    tags = {"a": ["cat", "old"], "b": ["kitten"], "c": ["dog", "cat"], "d": []}
    import_tags(blank, tags)
    blank.tags.merge(["kitten"], "cat")
    blank.tags.rename("cat", "feline")
    blank.tags.delete("old")
    blank.tags.remove([3], "feline")
    blank.tags.add([4], "dog")
    import_tags(blank, tags | {"e": ["Kitten", "old"], "f": ["feline"]})
    assert tags_by_photo(blank) == {name: ["dog" if name in "cd" else "feline"] for name in "abcdef"}


def test_boxes_evidence_and_heads_follow_tags_that_swap_names(store):
    store.tags.rename("cat", "spare")
    store.tags.rename("dog", "cat")
    store.tags.rename("spare", "dog")
    assert shown(store, "b.jpg") == [("dog", LEFT, "suggested"), ("cat", RIGHT, "suggested")]
    assert [seen.tag for seen in store.runs.evidence(store.photos.find("a.jpg").id)] == ["dog"]
    assert store.runs.heads_tags() == {"cat": "dog", "dog": "cat"}
    import_tags(store)
    assert store.photos.find("a.jpg").tags == ("dog",)


def test_merged_tags_do_not_box_one_object_twice(tagged):
    run(tagged, {"b.jpg": [Box("cat", LEFT, 0.8), Box("dog", NEAR_LEFT, 0.7), Box("dog", RIGHT, 0.6)]})
    tagged.tags.merge(["cat", "dog"], "pet")
    assert shown(tagged, "b.jpg") == [("pet", LEFT, "suggested"), ("pet", RIGHT, "suggested")]
    assert tagged.tags.all() == [Tag("pet", Role.OBJECT, 3)]


def test_class_numbers_stay_put(blank):
    import_tags(blank, {"a": ["zebra", "2019", "mole"]}, roles={"zebra": Role.OBJECT, "2019": Role.IGNORED})
    import_tags(blank, {"a": ["zebra", "2019", "mole"], "b": ["ant"]})
    blank.tags.rename("zebra", "Horse")
    blank.tags.set_role("2019", Role.OBJECT)
    blank.tags.set_role("mole", Role.OBJECT)
    assert blank.tags.names(Role.OBJECT) == ["Horse", "mole", "ant", "2019"]


def test_an_ignored_tag_has_no_boxes_and_gets_them_back_as_an_object(store):
    store.review.mark_reviewed([store.photos.find("b.jpg").id])
    store.tags.set_role("dog", Role.IGNORED)
    assert shown(store, "b.jpg") == [("cat", LEFT, "accepted")]
    assert names(store, state=PhotoState.UNTAGGED) == ["c.jpg", "d.jpg"]
    with pytest.raises(StudioError, match="not an object"):
        store.boxes.draw(1, "dog", LEFT)
    store.tags.set_role("dog", Role.EMPTY)
    assert names(store, state=PhotoState.EMPTY) == ["c.jpg"]
    store.tags.set_role("dog", Role.OBJECT)
    assert shown(store, "b.jpg") == [("cat", LEFT, "accepted"), ("dog", RIGHT, "accepted")]


def test_a_deleted_tags_name_can_be_used_afresh(store):
    store.tags.delete("cat")
    store.tags.add([store.photos.find("c.jpg").id], "cat")
    import_tags(store)
    assert names(store, tag="cat") == ["c.jpg"]


def test_marking_empty_takes_tags_and_boxes_and_drawing_ends_it(store):
    photo = store.photos.find("b.jpg")
    store.boxes.accept([photo.boxes[0].id])
    store.review.mark_empty([photo.id, store.photos.find("d.jpg").id])
    import_tags(store)
    run(store)
    assert [(each.tags, each.boxes) for each in store.photos if each.empty] == [((), ())] * 2
    store.boxes.draw(photo.id, "dog", LEFT)
    assert not store.photos.get(photo.id).empty


def test_the_queue_of_suspect_tags_is_answered_for_good(tagged):
    faults = {"a.jpg": {"dog": 0.9, "cat": 0.5}, "c.jpg": {"dog": 0.8}, "d.jpg": {"dog": 0.7}}
    run(tagged, faults=faults)
    queue = tagged.review.tag_suggestions()
    assert [(each.tag, each.missing, each.likelihood) for each in queue] == [
        *(("dog", True, 0.9), ("dog", False, 0.8), ("dog", True, 0.7), ("cat", False, 0.5))
    ]
    for each, answer in zip(queue, [tagged.review.accept_tag] * 2 + [tagged.review.dismiss_tag] * 2, strict=True):
        answer(each.photo_id, each.tag)
    assert tags_by_photo(tagged) == TAGS | {"a.jpg": ["cat", "dog"], "c.jpg": []}
    assert shown(tagged, "d.jpg") == []
    with pytest.raises(StudioError, match="no open suggestion"):
        tagged.review.accept_tag(queue[0].photo_id, "dog")
    run(tagged, faults=faults)
    assert tagged.review.tag_suggestions() == []


def test_a_tag_that_is_no_object_is_proposed_until_its_role_is_chosen(tagged):
    run(tagged, non_objects={"cat": "It is everywhere.", "dog": "It is nowhere."})
    tagged.tags.set_role("cat", Role.OBJECT)
    assert tagged.review.non_objects() == {"dog": "It is nowhere."}


@pytest.mark.parametrize("tag", ["a/b", "<b>&", "=1+1", "..", "猫", "'); DROP TABLE photos; --", "100%", "_"])
def test_any_text_is_a_tag(tagged, tag):
    tagged.tags.add([2], tag)
    assert tagged.photos.get(2).tags[-1] == tag
    assert tagged.photos.ids(tag=tag) == tagged.photos.ids(text=tag) == [2]


def test_text_finds_names_and_tags_together_in_order(tagged):
    tagged.tags.add([3, 2], "a.jpg too")
    tagged.tags.remove([2], "a.jpg too")
    assert tagged.photos.ids(text="A.JPG") == [1, 3]
    assert tagged.photos.ids(text="nothing") == tagged.photos.ids(tag="nothing") == []
