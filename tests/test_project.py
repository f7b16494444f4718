import os
import shutil

import pytest
from PIL import Image

from tests.cli.running import as_json, command
from tests.sample_support import FAST, PHOTOS, imported_project, localized_project, small_sample
from tests.store.making import import_tags, run
from wsolstudio import Box, Cancelled, ImportOptions, Monitor, PhotoState, Project, Settings, StudioError
from wsolstudio.core.geometry import iou
from wsolstudio.extensions.weights import Weights
from wsolstudio.imaging.masks import decode_mask
from wsolstudio.store import Store


def test_a_run_cancelled_near_its_end_changes_nothing_and_keeps_an_edit_made_meanwhile(tmp_path):
    with Project(localized_project(tmp_path / "project")) as project:
        first, box = project.runs.current(), project.boxes.find()[0].box
        assert len(first.curves["loss"]) > 1

        def watch(progress):
            if progress.stage == "Starting":
                project.boxes.reject([box.id])
            elif progress.stage == "Saving the boxes":
                monitor.cancel()

        monitor = Monitor(watch)
        with pytest.raises(Cancelled):
            project.localize(FAST, monitor)
        assert project.runs.all() == [first]
        assert project.boxes.get(box.id).box.state == "rejected"


def test_a_trial_looks_at_a_sample_that_has_several_tags(tmp_path):
    with Project(imported_project(tmp_path / "project")) as project:
        trial = project.localize(FAST, sample=5)
        seen = project.photos.many(project.photos.ids(state=PhotoState.TO_REVIEW))
    assert (trial.trial, trial.photo_count, len(seen)) == (True, 5, 5)
    assert len({tag for photo in seen for tag in photo.tags}) > 1


@pytest.mark.parametrize("settings", [Settings(method="magic"), Settings(quality="ok"), Settings(device="tpu")])
def test_unknown_settings_are_refused_with_the_choices(tmp_path, settings):
    with Project(tmp_path, create=True) as project, pytest.raises(StudioError, match="Choose from"):
        project.localize(settings)


def test_another_run_is_worth_while_after_enough_fixes_while_some_photos_are_left(tmp_path):
    store, names = Store(tmp_path, create=True), [f"{number}.jpg" for number in range(10)]
    import_tags(store, {name: ["cat"] for name in names})
    run(store, {name: [Box("cat", (0, 0, 9, 9))] for name in names})
    answers = []
    with Project(tmp_path) as project:
        for photo_id in project.photos.ids():
            project.review.mark_reviewed([photo_id])
            answers.append(project.worth_another_run())
    assert answers == [False] * 4 + [True] * 5 + [False]


def test_old_boxes_are_not_exported_with_new_pixels(tmp_path):
    photos, notes = shutil.copytree(small_sample().photos, tmp_path / "photos"), []
    with Project.creating(tmp_path / "project") as project:
        project.import_photos(photos, ImportOptions(boxes=small_sample().truth))
        with Image.open(photos / "0001.jpg") as image:
            image.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(photos / "0001.jpg")
        os.utime(photos / "0002.jpg", (0, 0))
        plan = project.export(tmp_path / "out", monitor=Monitor(on_note=notes.append))
    assert plan.photo_count == PHOTOS - 1
    assert "pixels changed after the last import: 0001.jpg." in notes[0]
    assert plan.omissions() == ["Left out 1 photo (the file is damaged or has changed): 0001.jpg."]


def test_a_click_before_any_run_boxes_its_object_and_a_box_gets_a_mask(tmp_path):
    with Project(imported_project(tmp_path / "project")) as project:
        project.load_known(small_sample().truth)
        photo = next(photo for photo in project.photos if len(project.known.of(photo.id)) == 1)
        [truth] = project.known.of(photo.id)
        x0, y0, x1, y1 = truth.rect
        command("boxes", "point", project.folder, photo.name, (x0 + x1) / 2, (y0 + y1) / 2)
        [box] = project.photos.get(photo.id).boxes
        assert box.tag == truth.tag and box.mask and iou(box.rect, truth.rect) > 0.3
        project.boxes.edit(box.id, rect=truth.rect)
        command("boxes", "masks", project.folder, "--by", "grabcut")
        assert 0.2 < decode_mask(project.boxes.get(box.id).box.mask).mean() < 1


def test_a_copy_of_a_photo_at_another_size_is_listed_as_its_duplicate(tmp_path):
    photos = shutil.copytree(small_sample().photos, tmp_path / "photos")
    with Image.open(photos / "0001.jpg") as image:
        image.resize((image.width * 3 // 4, image.height * 3 // 4)).save(photos / "small.jpg")
    with Project.creating(tmp_path / "project") as project:
        project.import_photos(photos, ImportOptions(tags=small_sample().tags))
        project.localize(FAST)
    assert as_json("duplicates", tmp_path / "project") == [["0001.jpg", "small.jpg"]]


def test_true_boxes_follow_a_tag_through_renames_merges_and_undo(tmp_path):
    def known():
        return {box.tag for boxes in project.known.all().values() for box in boxes}

    with Project.creating(tmp_path / "project") as project:
        project.import_photos(small_sample().photos, ImportOptions(boxes=small_sample().truth))
        project.tags.rename("fish", "trout")
        assert project.evaluate(small_sample().truth).by_tag["trout"].ap50 == 100
        count = project.load_known(small_sample().truth)
        project.tags.rename("trout", "cod")
        project.tags.merge(["balloon", "sailboat"], "craft")
        assert known() == {"cod", "craft", "mushroom"}
        assert sum(map(len, project.known.all().values())) == count
        project.history.undo()
        assert known() == {"cod", "balloon", "sailboat", "mushroom"}


def test_with_its_drive_unplugged_a_project_runs_from_the_cache_and_says_why_it_cannot_export(tmp_path):
    with Project(localized_project(tmp_path / "project")) as project:
        before = [[box.rect for box in photo.boxes] for photo in project.photos]
        project.relocate(1, shutil.copytree(small_sample().photos, tmp_path / "drive"))
        shutil.rmtree(tmp_path / "drive")
        project.localize(FAST)
        assert [[box.rect for box in photo.boxes] for photo in project.photos] == before
        with pytest.raises(StudioError, match="drive"):
            project.export(tmp_path / "out")


def test_pointing_works_after_its_download_was_cancelled(tmp_path, monkeypatch):
    fetch = Weights.fetch
    monkeypatch.setattr(Weights, "fetch", lambda self, monitor: monitor.report("Downloading") or fetch(self, monitor))
    with Project(imported_project(tmp_path / "project")) as project:
        photo, pointer, cancelled = project.photos.get(1), project.pointer(), Monitor()
        cancelled.cancel()
        with pytest.raises(Cancelled):
            pointer.prepare(photo, cancelled)
        pointer.prepare(photo, Monitor())
        assert decode_mask(pointer.outline(photo, (0, 0, 40, 20))).shape == (20, 40)


def test_a_closed_project_says_so(tmp_path):
    with Project(tmp_path, create=True) as project:
        pass
    with pytest.raises(StudioError, match="closed"):
        project.tags.all()


def test_scoring_before_any_run_says_why_every_figure_is_zero(tmp_path):
    notes = []
    with Project(imported_project(tmp_path / "project")) as project:
        assert project.evaluate(small_sample().truth, Monitor(on_note=notes.append)).overall.corloc == 0
    assert "Localize first" in notes[0]
