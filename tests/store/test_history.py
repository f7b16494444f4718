import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tests.store.making import LEFT, LOW, NEAR_LEFT, RIGHT, TAGS, import_tags, run, shown
from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import iou
from wsolstudio.core.photo import PhotoState
from wsolstudio.core.records import Change
from wsolstudio.core.tag import Role
from wsolstudio.store import Store


def test_undo_and_redo_outlive_the_window(store):
    store.boxes.edit(store.photos.get(1).boxes[0].id, rect=LOW)
    store.tags.rename("cat", "lion")
    store.history.undo()
    store.close()
    again = Store(store.folder)
    assert (again.history.undo_label(), again.history.redo_label()) == ("Edit box", "Rename cat to lion")
    assert again.history.undo() == Change("Edit box", frozenset({1}))
    assert again.history.undo() is None
    assert shown(again, "a.jpg")[0] == ("cat", LEFT, "suggested")
    assert [again.history.redo().photo_ids, again.history.redo().photo_ids] == [{1}, None]
    assert shown(again, "a.jpg")[0] == ("lion", LOW, "edited")


def test_a_new_edit_ends_redo_but_one_that_changes_nothing_does_not(store):
    box = store.photos.get(1).boxes[0]
    store.boxes.accept([box.id])
    store.tags.add([4], "cat")
    store.history.undo()
    store.boxes.accept([box.id])
    assert (store.history.labels(), store.history.redo_label()) == (["Accept 1 box"], "Add cat to 1 photo")
    store.boxes.reject([box.id])
    assert store.history.redo() is None


def test_grouped_edits_are_one_step_and_are_announced_once_they_are_saved(store):
    other, heard = Store(store.folder), []
    store.history.subscribe(lambda change: heard.append((change, other.history.labels())))
    revision = other.history.revision()
    with store.history.step("Sheet"):
        store.boxes.accept([store.photos.get(1).boxes[0].id])
        store.boxes.reject([store.photos.get(2).boxes[0].id])
        with suppress(StudioError):
            store.boxes.draw(3, "bird", (0, 0, 0, 0))
    assert heard == [(Change("Sheet", frozenset({1, 2})), ["Sheet"])]
    assert (other.history.revision(), store.tags.names()) == (revision + 1, ["cat", "dog"])


def test_a_step_is_continued_only_while_it_is_the_latest(tmp_path):
    store, step = Store(tmp_path, create=True), None
    import_tags(store)
    box = store.boxes.draw(1, "cat", LEFT)
    for rect in (NEAR_LEFT, RIGHT):
        with store.history.step("Nudge", continues=step) as step:
            store.boxes.edit(box.id, rect)
    store.tags.add([2], "bird")
    with store.history.step("Nudge", continues=step):
        store.boxes.edit(box.id, LOW)
    rects = [store.history.undo() and store.boxes.get(box.id).box.rect for _ in range(3)]
    assert rects == [RIGHT, RIGHT, LEFT]
    store.history.redo()
    assert store.boxes.get(box.id).box.rect == RIGHT


photos = st.integers(1, len(TAGS))
picks = st.integers(0, 50)
rects = st.sampled_from([LEFT, NEAR_LEFT, RIGHT, LOW])
tag_names = st.sampled_from(["cat", "dog", "cat", "dog", "bird"])
found = st.lists(st.tuples(picks, rects, st.sampled_from([0.3, 0.6, 0.9])), max_size=3)


class Afternoon(RuleBasedStateMachine):
    """Edits, runs, imports, undo and redo in any order, beside a plain list of what had been decided at each step."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store = Store(Path(self.folder.name), create=True)
        self.store._db.run("PRAGMA synchronous = OFF")  # Most of the time would go on waiting for the disk.
        import_tags(self.store)
        self.timeline, self.now = [self.decided()], 0
        self.origins, self.renamed = {}, False

    def teardown(self):
        self.store.close()
        self.folder.cleanup()

    def decided(self):
        return {
            photo.id: (
                (photo.tags, photo.object_tags, photo.reviewed, photo.empty),
                [box for box in photo.boxes if box.state is not BoxState.SUGGESTED],
                self.store.boxes.rejected(photo.id),
            )
            for photo in self.store.photos
        }

    def edit(self, action, *arguments, **options):
        steps = len(self.store.history.labels())
        with suppress(StudioError):
            action(*arguments, **options)
        if len(self.store.history.labels()) > steps:
            self.now += 1
            self.timeline[self.now :] = [self.decided()]

    def box(self, pick):
        boxes = [box for photo in self.store.photos for box in (*photo.boxes, *self.store.boxes.rejected(photo.id))]
        box = boxes[pick % len(boxes)] if boxes else Box("", LEFT, state=BoxState.DRAWN, id=0)
        if box.state is BoxState.SUGGESTED:
            self.origins[box.id] = self.store.photos.get(self.store.boxes.get(box.id).photo_id).name, box
        return box.id

    @initialize(boxes=st.tuples(*[found] * len(TAGS)))
    def first_run(self, boxes):
        self.localize(boxes)

    @rule(boxes=st.tuples(*[found] * len(TAGS)))
    def localize(self, boxes):
        tags = self.store.tags.names(Role.OBJECT)
        findings = {
            name: [Box(tags[pick % len(tags)], rect, score) for pick, rect, score in some if tags]
            for name, some in zip(TAGS, boxes, strict=True)
        }
        # The run also suggests again every box that was ever answered, which is the worst that it could do.
        for name, box in self.origins.values():
            findings[name] += [Box(box.tag, box.rect, 0.5)] * (box.tag in tags)
        run(self.store, findings)
        for photo in self.store.photos:
            _, confirmed, rejected = self.timeline[self.now][photo.id]
            suggested = [box for box in photo.boxes if box.state is BoxState.SUGGESTED]
            assert not (photo.reviewed and suggested)
            settled = confirmed + rejected
            if not self.renamed:
                settled += [self.origins[box.id][1] for box in settled if box.id in self.origins]
            assert not [(a, b) for a in suggested for b in settled if a.tag == b.tag and iou(a.rect, b.rect) >= 0.5]
            if not settled and not photo.reviewed and not self.now:
                assert {(box.tag, box.rect) for box in suggested} == {(b.tag, b.rect) for b in findings[photo.name]}

    @rule()
    def import_again(self):
        import_tags(self.store)

    @rule(pick=picks, accept=st.booleans())
    def answer(self, pick, accept):
        self.edit(self.store.boxes.accept if accept else self.store.boxes.reject, [self.box(pick)])

    @rule(pick=picks, change=st.fixed_dictionaries({}, optional={"rect": rects, "tag": tag_names}))
    def change(self, pick, change):
        self.edit(self.store.boxes.edit, self.box(pick), **change)

    @rule(pick=picks, rect=rects, tag=tag_names)
    def fix_and_localize(self, pick, rect, tag):
        self.change(pick, {"rect": rect, "tag": tag})
        self.localize([()] * len(TAGS))

    @rule(photo=photos, tag=tag_names, rect=rects)
    def draw(self, photo, tag, rect):
        self.edit(self.store.boxes.draw, photo, tag, rect, b"mask")

    @rule()
    def accept_the_best(self):
        self.edit(self.store.boxes.accept_above, 0.5)

    @rule(ids=st.sets(photos, min_size=1), verdict=st.sampled_from(["mark_reviewed", "mark_empty", "reopen"]))
    def mark(self, ids, verdict):
        self.edit(getattr(self.store.review, verdict), ids)

    @rule(ids=st.sets(photos, min_size=1), tag=tag_names, add=st.booleans())
    def tag(self, ids, tag, add):
        self.edit(self.store.tags.add if add else self.store.tags.remove, ids, tag)

    @rule(tag=tag_names, fate=st.one_of(tag_names, st.sampled_from([*Role, None])))
    def change_tag(self, tag, fate):
        self.renamed |= not isinstance(fate, Role)
        if fate is None:
            self.edit(self.store.tags.delete, tag)
        else:
            self.edit(self.store.tags.set_role if isinstance(fate, Role) else self.store.tags.rename, tag, fate)

    @rule(steps=st.integers(1, 3))
    def undo(self, steps):
        for _ in range(steps):
            assert bool(self.store.history.undo()) == (self.now > 0)
            self.now = max(self.now - 1, 0)

    @rule()
    def redo(self):
        assert bool(self.store.history.redo()) == (self.now < len(self.timeline) - 1)
        self.now = min(self.now + 1, len(self.timeline) - 1)

    @invariant()
    def decisions_are_as_the_person_left_them(self):
        assert self.decided() == self.timeline[self.now]

    @invariant()
    def states_agree_with_boxes(self):
        for photo in self.store.photos:
            assert (PhotoState.UNBOXED in photo.states) == bool(photo.unboxed_tags)
            something_to_decide = bool(photo.object_tags or photo.boxes) and not photo.reviewed
            assert (PhotoState.TO_REVIEW in photo.states) == something_to_decide
            assert all(box.tag in photo.object_tags for box in photo.boxes if box.state.confirmed)
            assert not (photo.empty and photo.boxes)


TestNoRunAltersHidesOrRevivesADecision = Afternoon.TestCase
TestNoRunAltersHidesOrRevivesADecision.settings = settings(stateful_step_count=20)
