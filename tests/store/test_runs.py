import os
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.store.making import BOXES, LEFT, LOW, NEAR_LEFT, RIGHT, evidence, finding, import_tags, names, run, shown
from wsolstudio.core.box import Box
from wsolstudio.core.errors import Cancelled, StudioError
from wsolstudio.core.photo import Order, PhotoState
from wsolstudio.core.records import Comparison, Point
from wsolstudio.core.run import Settings
from wsolstudio.store import Store
from wsolstudio.store.run_writer import RUNS_WITH_BOXES


def test_all_that_a_run_found_can_be_read_back(tagged):
    assert (tagged.runs.current(), tagged.runs.heads(), tagged.photos.get(1).doubt) == (None, None, None)
    run(tagged)
    current = tagged.runs.current()
    assert (current.settings, current.photo_count, current.box_count) == (Settings(), 4, 5)
    assert (current.curves, current.mean_agreement) == ({"loss": [0.5, 0.25]}, 0.75)
    [seen] = tagged.runs.evidence(1)
    for name in ("heat", "proposals", "views"):
        np.testing.assert_array_equal(getattr(seen, name), getattr(evidence("cat"), name))
    assert Point(1, "cat", 0.75, 0.9) in tagged.runs.points()
    assert tagged.photos.get(1).reasons == ("The views disagree.",)
    assert names(tagged, order=Order.DOUBT) == ["c.jpg", "d.jpg", "b.jpg", "a.jpg"]
    assert names(tagged, tag="DOG", state=PhotoState.UNBOXED, text="c.") == ["c.jpg"]
    assert tagged.photos.ids(order=Order.DOUBT, among=[1, 3]) == [3, 1]


def test_a_cancelled_run_leaves_the_one_before(store):
    before = list(store.photos), store.runs.all(), store.runs.heads()
    with pytest.raises(Cancelled), store.writing_run(Settings()) as writer:
        writer.examples([1])
        writer.heads.write_bytes(b"half")
        writer.add([finding("a.jpg", [Box("cat", LOW)])])
        assert list(store.photos) == before[0]
        raise Cancelled
    assert (list(store.photos), store.runs.all(), [store.runs.heads()]) == (*before[:2], [*before[2].parent.iterdir()])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_killed_run_leaves_no_lock_and_none_of_its_boxes(store):
    if (child := os.fork()) == 0:
        try:
            with Store(store.folder).writing_run(Settings()) as writer:
                writer.examples([1])
                writer.add([finding("a.jpg", [Box("cat", LOW)])])
                os._exit(7)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert len(store.runs.all()) == 1
    run(store, {"a.jpg": [Box("cat", RIGHT)]})
    assert shown(store, "a.jpg") == [("cat", RIGHT, "suggested")]


def test_a_second_run_is_told_why_not_while_edits_go_on_and_win(store):
    other = Store(store.folder)
    with store.writing_run(Settings()) as writer, ThreadPoolExecutor(1) as thread:
        writer.examples(store.photos.ids())
        with pytest.raises(StudioError, match="Another window or command"):
            run(other)
        thread.submit(store.boxes.reject, [store.photos.get(1).boxes[0].id]).result()
        other.tags.rename("cat", "lion")
        other.tags.remove([2], "dog")
        writer.add(finding(key, boxes) for key, boxes in BOXES.items())
        writer.finish({}, {})
    assert shown(store, "a.jpg") == [("lion", RIGHT, "suggested")]
    assert shown(store, "b.jpg") == [("lion", LEFT, "suggested")]


def test_threads_and_second_windows_lose_no_edit(tagged):
    stores = [tagged, tagged, Store(tagged.folder), Store(tagged.folder)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: stores[n % 4].boxes.draw(1, "cat", (n, 0, n + 5, 9)), range(24)))
    assert sorted(box.rect[0] for box in tagged.photos.get(1).boxes) == list(range(24))
    assert len(tagged.history.labels()) == 24


def test_a_trial_leaves_the_other_photos_and_the_heads_alone(store):
    heads = store.runs.heads()
    for _ in range(RUNS_WITH_BOXES + 1):
        run(store, {"a.jpg": [Box("cat", LOW)]}, trial=True)
    assert shown(store, "a.jpg") == [("cat", LOW, "suggested")]
    assert (len(shown(store, "b.jpg")), len(store.runs.evidence(2))) == (2, 2)
    assert store.runs.heads() == heads and heads.exists()


def test_runs_are_compared_box_by_box(store):
    first = store.runs.current().id
    run(store, BOXES | {"a.jpg": [Box("cat", NEAR_LEFT), Box("cat", LOW)], "c.jpg": [Box("dog", LOW)]})
    assert store.runs.compare(first) == Comparison(same=4, added=2, removed=1, photo_ids=(1, 3))
    assert [box.rect for box in store.runs.boxes(first, 1)] == [LEFT, RIGHT]


def test_old_runs_do_not_fill_the_disk(tagged):
    many = {name: [Box("cat", LEFT, mask=bytes(20_000))] for name in BOXES}
    sizes = []
    for _ in range(RUNS_WITH_BOXES + 6):
        run(tagged, many)
        sizes.append(sum(path.stat().st_size for path in tagged.folder.rglob("*")))
    assert sizes[-1] - sizes[RUNS_WITH_BOXES + 1] < 20_000
    assert [each.has_boxes for each in tagged.runs.all()] == [True] * RUNS_WITH_BOXES + [False] * 6
    with pytest.raises(StudioError, match="boxes of run 1"):
        tagged.runs.compare(1)


def test_decisions_are_counted_from_the_start_of_the_last_run(store):
    store.review.mark_reviewed([1])
    store.tags.add([4], "cat")
    assert store.runs.decisions_since() == 3
    store.history.undo()
    assert store.runs.decisions_since() == 2
    run(store)
    assert store.runs.decisions_since() == 0


def test_a_long_run_keeps_few_findings_in_memory(store):
    files, alive, most = [f"{number}.jpg" for number in range(1000)], weakref.WeakValueDictionary(), []
    import_tags(store, {name: ["cat"] for name in files})

    def findings():
        for name in files:
            alive[name] = made = finding(name, [])
            most.append(len(alive))
            yield made

    with store.writing_run(Settings()) as writer:
        writer.examples(store.photos.ids())
        writer.add(findings())
        writer.finish({}, {})
    assert store.runs.current().photo_count == 1000 and max(most) < 250
