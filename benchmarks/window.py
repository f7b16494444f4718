"""Times the window by real key and mouse events, and prints each figure beside its target.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/window.py ../shared/data/voc

The folder holds `photos`, `tags.csv` and `truth.json`. The cache and the settings start empty, and are thrown away.
Run it on an idle machine: other programs' turns on the processor count as stalls.
"""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from window_timing import (
    longest_stall,
    measure_start,
    pause,
    report,
    report_median,
    report_time,
    show_window,
    start_empty,
    time_until,
    wait_until,
)

from wsolstudio import Project
from wsolstudio.core.geometry import iou
from wsolstudio.core.photo import Photo
from wsolstudio.gui.canvas.editor import Editor
from wsolstudio.gui.canvas.scene import Scene
from wsolstudio.gui.main_window import MainWindow
from wsolstudio.imaging.masks import encode_mask
from wsolstudio.workflows.import_plan import ImportOptions

LARGE_PIXELS = 12_000_000
LARGE_PHOTOS = 10
"""More than the window keeps decoded."""
GLANCE_SECONDS = 0.4
"""How long a quick person looks at a photo before asking for the next."""
LOOK_SECONDS = 2.0
"""How long a photo is open before the first click."""


def make_project(folder: Path, photos: Path, tags: dict[str, Sequence[str]]) -> Project:
    project = Project(folder, create=True)
    project.import_photos(photos)
    for photo in project.photos:
        for tag in tags[photo.name]:
            project.tags.add([photo.id], tag)
    return project


def enlarge(source: Project, photos: Sequence[Photo], folder: Path) -> Path:
    """A project of the photos at 12 megapixels, with grain, so that their files are as heavy as a camera's."""
    (folder / "photos").mkdir(parents=True)
    scales = {photo.name: (LARGE_PIXELS / photo.picture.width / photo.picture.height) ** 0.5 for photo in photos}
    grain = np.random.default_rng(0)
    for photo in photos:
        with Image.open(photo.picture.path) as small:
            large = np.asarray(small.convert("RGB").resize([round(side * scales[photo.name]) for side in small.size]))
        grainy = large.clip(max=240) + grain.integers(0, 16, (*large.shape[:2], 1), np.uint8)
        Image.fromarray(grainy).save(folder / "photos" / photo.name, "JPEG", quality=92)
    with make_project(folder / "project", folder / "photos", {photo.name: photo.tags for photo in photos}) as project:
        project.known.replace(
            {
                project.photos.find(photo.name).id: [
                    replace(box, rect=tuple(side * scales[photo.name] for side in box.rect))
                    for box in source.known.of(photo.id)
                ]
                for photo in photos
            }
        )
    return folder / "project"


def open_editor(window: MainWindow, folder: Path) -> Editor:
    window.open_project(folder)
    window.workspace.show_page("Review")
    editor = window.workspace.findChild(Editor)
    wait_until(lambda: editor.canvas.hasFocus() and editor.bench.loader.pixels.levels)
    return editor


def leaf(editor: Editor) -> Iterator[float]:
    """To and fro through the photos by the arrow keys, for ever. Yields how long each took to show."""
    session, key = editor.bench.session, Qt.Key.Key_Right
    while True:
        pause(GLANCE_SECONDS)
        key = {0: Qt.Key.Key_Right, len(session.order) - 1: Qt.Key.Key_Left}.get(session.position, key)
        before = session.photo_id
        yield time_until(
            lambda key=key: QTest.keyClick(editor.canvas, key),
            lambda before=before: editor.bench.photo.id != before and editor.bench.loader.pixels.levels,
        )


def measure_stall(window: MainWindow, editor: Editor) -> None:
    def leaf_through_a_run() -> None:
        QTest.keyClick(editor.canvas, Qt.Key.Key_F5)
        leafing = leaf(editor)
        while window.workspace.runner.running:
            next(leafing)
            pause(LOOK_SECONDS)

    stall = longest_stall(leaf_through_a_run)
    if not editor.bench.session.project.runs.current():
        sys.exit(f"The run failed: {window.toast.text.text()}")
    report_time("Longest stall during a run, while the person leafs on", stall, 0.1)


def measure_next_photo(editor: Editor, steps: int) -> None:
    project = editor.bench.session.project
    disc = encode_mask(np.hypot(*np.mgrid[-1:1:384j, -1:1:384j]) < 1)
    project.boxes.set_masks(replace(placed.box, mask=placed.box.mask or disc) for placed in project.boxes.find())
    for layer in editor.stack.bottom_first:
        layer.show()
    seconds = np.fromiter(leaf(editor), float, steps)
    report_median("Next 12-megapixel photo with all layers", seconds)
    report_time(f"  95th percentile of {steps}", np.percentile(seconds, 95), 0.05)


def watch_for_boxes(editor: Editor) -> list[float]:
    """The moments at which the canvas has painted a click together with its box. The clicks are its top layer."""
    layer, moments = editor.stack.bottom_first[-1], []
    draw = layer.draw

    def draw_and_note(painter: QPainter, scene: Scene) -> None:
        draw(painter, scene)
        if scene.clicks and (scene.draft or scene.selected):
            moments.append(time.perf_counter())

    layer.draw = draw_and_note
    return moments


def measure_clicks(editor: Editor, photos: Sequence[Photo]) -> None:
    """Before any run. Objects that the truth marks as difficult are left out, as they are from CorLoc."""
    session, canvas, assistant = editor.bench.session, editor.canvas, editor.tools.assistant
    painted, seconds, saving, overlaps = watch_for_boxes(editor), [], [], []
    wait_until(lambda: assistant.ready or assistant.problem)
    if assistant.problem:
        sys.exit(assistant.problem)
    for photo in photos:
        session.show_photo(photo.id)
        pause(LOOK_SECONDS)
        for known in session.project.known.of(photo.id):
            if not known.difficult:
                x0, y0, x1, y1 = known.rect
                place = canvas.to_screen.map(QPointF(x0 + x1, y0 + y1) / 2).toPoint()
                painted.clear()
                started = time.perf_counter()
                saving.append(
                    time_until(
                        lambda place=place: QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=place),
                        lambda: not assistant.awaited,
                    )
                )
                seconds.append(painted[0] - started if painted else saving[-1])
                box = editor.bench.selected
                overlaps.append(iou(box.rect, known.rect) if box else 0.0)
                if box:
                    session.project.history.undo()
                    pause(GLANCE_SECONDS)
    report_median(f"Click to box on the screen, {LOOK_SECONDS:g} s after the photo opened", seconds)
    report_time(f"  95th percentile of {len(seconds)}", np.percentile(seconds, 95), 0.1)
    report_median("  and until it is saved too", saving)
    share = float(np.mean(np.array(overlaps) >= 0.5))
    measure = f"One click at the centre gives IoU >= 0.5 ({len(overlaps)} objects, {len(photos)} photos)"
    report(measure, f"{share:.0%}", "aim for 80%", share >= 0.8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--photos", type=int, default=20, help="photos whose objects are clicked")
    parser.add_argument("--steps", type=int, default=40, help="presses of the key for the next photo")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        start_empty(scratch)
        whole = scratch / "whole"
        with Project(whole, create=True) as project:
            project.import_photos(options.data / "photos", ImportOptions(tags=options.data / "tags.csv"))
            project.load_known(options.data / "truth.json")
            shuffled = random.Random(options.seed).sample(list(project.photos), len(project.photos))
            large = enlarge(project, shuffled[-LARGE_PHOTOS:], scratch / "large")
        measure_start("with no project", scratch)
        measure_start(f"on a project of {len(shuffled):,} photos", scratch, whole)

        window = show_window()
        editor = open_editor(window, large)
        measure_stall(window, editor)
        measure_next_photo(editor, options.steps)
        measure_clicks(open_editor(window, whole), shuffled[: options.photos])
        window.close()
        measure_start("back in the editor on a 12-megapixel photo", scratch, large)


if __name__ == "__main__":
    main()
