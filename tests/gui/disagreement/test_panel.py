import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from tests.gui.canvas.driving import LEFT, PLAIN, drag, drag_between, keys, photo_with, wait_for_pixels, wheel
from tests.gui.support import click, wait_until
from wsolstudio.core.geometry import iou
from wsolstudio.core.run import Evidence, Finding, Settings
from wsolstudio.gui.disagreement.panel import DisagreementPanel
from wsolstudio.gui.disagreement.plot import GRID, thinned


def open_panel(window, project):
    window.open_path(project.folder)
    keys("Ctrl+4")
    return window.findChild(DisagreementPanel)


@pytest.fixture
def panel(window, localized):
    panel = open_panel(window, localized)
    wait_until(lambda: len(panel.collection.plot.dots.data))
    wait_for_pixels(panel)
    return panel


def test_zoom_and_pan_in_one_view_move_all_three(panel):
    first, second, third = (pane.view for pane in panel.panes)
    fitted = first.zoom
    wheel(second, (100, 100), 3)
    drag(third, (120, 120), (100, 110))
    assert first.zoom > 1.9 * fitted
    for view in second, third:
        assert view.in_sight.getCoords() == pytest.approx(first.in_sight.getCoords(), abs=1)
    keys("F")
    assert third.zoom == pytest.approx(fitted, rel=0.01)


def test_it_shows_the_overlaps_and_scores_of_the_chosen_round(panel):
    views = panel.bench.scene.seen.views
    for key, shown in ("F", views[2]), (",", views[1]):
        keys(key)
        pairs = [iou(shown[a, :4], shown[b, :4]) for a, b in [(0, 1), (0, 2), (1, 2)]]
        assert f"view 2: {pairs[0]:.2f},  view 3: {pairs[1]:.2f}" in panel.panes[0].overlaps.text()
        assert panel.agreement.text() == f"Agreement {np.mean(pairs):.2f}"
        assert panel.panes[1].score.text() == f"score {shown[1, 4]:.2f}"


def test_a_key_takes_a_views_box_for_the_tag_that_shows(panel, localized):
    photo = photo_with(localized, 2, 2)
    panel.bench.session.show_photo(photo.id)
    wait_for_pixels(panel)
    first = panel.tags.currentData()
    keys("T", "3")
    boxes = {box.tag: box for box in localized.photos.get(photo.id).boxes}
    assert boxes.pop(first).state == "suggested"
    assert [box.rect for box in boxes.values()] == [pytest.approx(panel.bench.scene.views[2, :4])]


def in_plot(plot, score, agreement):
    return plot.getViewBox().mapViewToScene(QPointF(score, agreement)).toPoint()


def test_a_selection_in_the_plot_filters_the_browser(panel, localized):
    plot, session = panel.collection.plot, panel.bench.session
    drag_between(plot.viewport(), in_plot(plot, 0.1, 0.75), in_plot(plot, 0.99, 0.1))
    low = {point.photo_id for point in localized.runs.points() if point.agreement < 0.75}
    assert set(session.order) == low and len(low) == 6
    assert panel.collection.summary.text() == "6 photos selected"
    click(panel.collection.clear)
    assert len(session.order) == len(localized.photos)


def test_a_click_on_a_dot_shows_its_photo(panel, localized):
    plot, point = panel.collection.plot, max(localized.runs.points(), key=lambda point: point.score)
    QTest.mouseClick(plot.viewport(), LEFT, PLAIN, in_plot(plot, point.score, point.agreement))
    assert panel.bench.photo.id == point.photo_id


def test_before_a_run_it_says_what_it_is_for(window, project):
    panel = open_panel(window, project)
    keys("1", "T", ",")
    assert (panel.content.heading.text(), project.history.undo_label()) == ("No run yet", None)


def test_a_method_without_views_says_so(window, project):
    heat, nothing = np.zeros((2, 2), np.uint8), np.empty((0, 5), np.float32)
    with project._store.writing_run(Settings(method="attention"), False) as writer:
        writer.examples(project.photos.ids())
        writer.heads.write_bytes(b"made up")
        writer.add(
            Finding(photo.picture.key, (), (Evidence(photo.tags[0], heat, nothing, nothing.reshape(0, 3, 5), 1.0),))
            for photo in list(project.photos)
        )
        writer.finish({}, {})
    assert open_panel(window, project).content.heading.text() == "This run has no views"


def test_a_large_collection_is_drawn_with_few_dots_that_keep_its_outliers():
    crowd = np.random.default_rng(0).uniform(0.5, 1, (100_000, 2))
    dots = thinned(np.vstack([crowd, [0.1, 0.1]]))
    assert len(dots) < GRID.prod() / 3
    assert [0.1, 0.1] in dots.tolist()
