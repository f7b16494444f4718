"""Times a project of 100,000 photos, in the window by real events and then from Python.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/project_scale.py

Each photo has a run's boxes and evidence, and one in ten is reviewed. Their files are links to the sample's photos, but
each has its own thumbnail to make. Run it on an idle machine: other programs' turns on the processor count as stalls.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTreeWidget
from window_timing import (
    longest_stall,
    measure_start,
    pause,
    report_time,
    show_window,
    start_empty,
    time_until,
    wait_until,
)

from wsolstudio import Project
from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.photo import Order, PhotoState
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import FileRecord
from wsolstudio.core.run import Evidence, Example, Finding, Settings
from wsolstudio.gui.browser.page import BrowserPage
from wsolstudio.gui.browser.photo_grid import PhotoGrid
from wsolstudio.gui.main_window import MainWindow
from wsolstudio.gui.pages import PAGES
from wsolstudio.gui.session import Session
from wsolstudio.store import Store
from wsolstudio_resources.sample import draw_sample

TAGS = [f"kind {number}" for number in range(20)]
SITES = 17
SIZE = 640, 480
FRAME_SECONDS = 1 / 60
INSTANT = 0.1
"""The longest wait, in seconds, that goes unnoticed."""
FASTEST_RUN = 5000
"""Photos a second."""


def timed(name: str, action: Callable[[], object], limit: float | None = None, repeats: int = 1) -> None:
    """Prints the median."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    report_time(name, statistics.median(times), limit)


def make_files(folder: Path, count: int, chance: random.Random) -> list[FileRecord]:
    originals = sorted(draw_sample(folder / "sample", SITES).photos.iterdir())
    for site, original in enumerate(originals):
        (folder / f"site {site}").mkdir()
        with Image.open(original) as image:
            image.resize(SIZE).save(original)
    records = []
    for number in range(count):
        name = f"site {number % SITES}/IMG_{number:06}.jpg"
        (folder / name).hardlink_to(originals[number % SITES])
        tags = (TAGS[0],) * (number % 2) + tuple(chance.sample(TAGS[1:], 1))
        records.append(FileRecord(name, 1, 1, Picture(chance.randbytes(16).hex(), folder / name, *SIZE), tags))
    return sorted(records, key=lambda record: record.name)


def fill(folder: Path, photos: Path, count: int, chance: random.Random) -> None:
    store, records = Store(folder, create=True), make_files(photos, count, chance)
    timed(f"Record {count:,} photos", lambda: store.imports.record(photos, records))
    heat = np.zeros((24, 32), np.uint8)
    proposals = np.tile(np.float32([0, 10, 150, 300, 0.5]), (20, 1))
    views = proposals[:9].reshape(3, 3, 5)

    def finding(example: Example) -> Finding:
        tags = sorted(example.tags or ())
        boxes = [Box(tag, (x, 10.0, x + 150, 300.0), chance.random()) for tag in tags for x in (0.0, 300.0)]
        evidence = [Evidence(tag, heat, proposals, views, chance.random()) for tag in tags]
        return Finding(example.picture.key, tuple(boxes), tuple(evidence), chance.random())

    with store.writing_run(Settings()) as run:
        examples: list[Example] = []
        timed("Read them for training", lambda: examples.extend(run.examples(store.photos.ids())))
        timed("Write a run", lambda: run.add(map(finding, examples)))
        timed("Make it current", lambda: run.finish({}, {}))
    timed("Mark a tenth as reviewed", lambda: store.review.mark_reviewed(store.photos.ids()[::10]))


def click_named(view: QTreeWidget, name: str) -> None:
    [item] = view.findItems(name, Qt.MatchFlag.MatchExactly)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualItemRect(item).center())


def measure_filters(page: BrowserPage, session: Session) -> None:
    """A second click, or key, takes each filter off again."""
    tags, states, search, order = page.sidebar.tags, page.sidebar.states, page.filters.search, page.filters.order

    def retype(text: str) -> None:
        search.setFocus()
        search.setText("" if search.text() else text)
        QTest.keyClick(search, Qt.Key.Key_Return)

    def filter_by(act: Callable[[], object]) -> float:
        pause(0.3)
        before = session.filter
        return time_until(act, lambda: session.filter != before)

    acts = {
        "Filter by a tag of half the photos": partial(click_named, tags, TAGS[0]),
        "Filter by a state": partial(click_named, states, "To review"),
        "Filter by text in names": partial(retype, "img_00"),
        "Filter by text in every photo's tags": partial(retype, "kind"),
        "Sort": lambda: QTest.keyClick(order, Qt.Key.Key_Up if order.currentIndex() else Qt.Key.Key_Down),
    }
    wait_until(tags.topLevelItemCount)
    for name, act in acts.items():
        seconds = [filter_by(act) for _ in range(6)]
        report_time(f"Window: {name}", statistics.median(seconds[::2]), INSTANT)
        report_time("  and back", statistics.median(seconds[1::2]), INSTANT)


def scroll(grid: PhotoGrid) -> None:
    """By the wheel, a notch each frame, and then by dragging the bar from end to end."""
    bar, middle = grid.verticalScrollBar(), QPointF(grid.rect().center())
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QTest.keyClick(grid, Qt.Key.Key_Home)
    for _ in range(120):
        turn = QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, plain, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(grid.viewport(), QWheelEvent(middle, middle, *turn))
        pause(FRAME_SECONDS)
    QTest.mousePress(bar, left, plain, QPoint(bar.width() // 2, 12))
    for y in range(12, bar.height(), 5):
        QTest.mouseMove(bar, QPoint(bar.width() // 2, y))
        pause(FRAME_SECONDS)
    QTest.mouseRelease(bar, left)
    if bar.value() < 0.9 * bar.maximum():
        sys.exit("The grid did not scroll.")


def measure_early_boxes(grid: PhotoGrid, session: Session) -> None:
    """A thread stands in for a run that is looking for a new tag."""
    project, monitor, done = session.project, Monitor(), threading.Event()
    keys, boxes = list(project.photos.ids_by_key()), [Box("new", (50.0, 50.0, 300.0, 400.0))] * 3

    def send() -> None:
        for place, key in enumerate(keys):
            monitor.on_boxes(key, boxes)
            if place % 100 == 0:
                for wanted in monitor.preferred():
                    monitor.on_boxes(wanted, boxes)
                if done.wait(100 / FASTEST_RUN):
                    return

    session.early.follow(monitor)
    sender = threading.Thread(target=send)
    sender.start()
    stall = longest_stall(partial(scroll, grid))
    done.set()
    sender.join()
    session.early.drop()
    report_time(f"  while early boxes arrive, of up to {FASTEST_RUN:,} photos a second", stall, INSTANT)


def measure_pages(window: MainWindow) -> None:
    def visit(number: int) -> None:
        QTest.keyClick(window, str(number), Qt.KeyboardModifier.ControlModifier)
        pause(2)

    window.workspace.build_pages()
    for number, page in enumerate(PAGES, 1):
        report_time(f"Window: Longest stall as the {page.name} page opens", longest_stall(partial(visit, number)))


def measure_window(folder: Path) -> None:
    window = show_window()
    seconds = time_until(lambda: window.open_path(folder), lambda: window.workspace.page("Photos").grid.isVisible())
    report_time("Window: Open the project", seconds, 1)
    page, session = window.workspace.page("Photos"), window.workspace.session
    measure_filters(page, session)
    report_time("Window: Longest stall while scrolling", longest_stall(partial(scroll, page.grid)), INSTANT)
    session.project.tags.add(session.order, "new")
    pause(2)
    measure_early_boxes(page.grid, session)
    measure_pages(window)
    window.close()


def measure_python(folder: Path) -> None:
    code = (
        "import sys, wsolstudio; p = wsolstudio.Project(sys.argv[1]); p.photos.many(p.photos.ids()[:50]); p.tags.all()"
    )
    timed("Open, in a new process", lambda: subprocess.run([sys.executable, "-c", code, folder], check=True), 1, 3)
    project = Project(folder)
    photos, boxes = project.photos, project.boxes
    filters = {
        "nothing": {},
        "a tag of half the photos": {"tag": TAGS[0]},
        "a state": {"state": PhotoState.TO_REVIEW},
        "text in names": {"text": "img_00"},
        "text in tags": {"text": "kind"},
        "all three": {"tag": TAGS[0], "state": PhotoState.TO_REVIEW, "text": "site 1"},
    }
    for order in Order:
        for name, wanted in filters.items():
            timed(f"Filter by {name}, sort by {order}", partial(photos.ids, **wanted, order=order), INSTANT, 5)
    queue = photos.ids(state=PhotoState.TO_REVIEW, order=Order.DOUBT)
    timed("Count by state and by tag", lambda: (photos.counts(), project.tags.all()), repeats=5)
    timed("Read a photo and its evidence", lambda: (photos.get(queue[0]), project.runs.evidence(queue[0])), repeats=5)
    timed("Read a screenful of 60", lambda: photos.many(queue[:60]), repeats=5)
    timed("Read a sheet of 60 crops", lambda: boxes.find(TAGS[0], BoxState.SUGGESTED, limit=60), repeats=5)
    timed("Count a tag's suggestions", lambda: boxes.count(TAGS[0], BoxState.SUGGESTED))
    timed("Accept a box", lambda: boxes.accept([photos.get(queue.pop()).boxes[0].id or 0]), repeats=9)
    timed("Undo it", project.history.undo, repeats=9)
    timed("Ask whether to run again", project.worth_another_run, repeats=3)
    timed("Rename a tag", lambda: project.tags.rename(TAGS[0], "other"))
    timed("Accept all boxes from 0.9 up", lambda: boxes.accept_above(0.9))
    timed("Tag every photo", lambda: project.tags.add(photos.ids(), "all"))
    timed("Undo that", project.history.undo)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=int, default=100_000)
    count = parser.parse_args().photos
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        start_empty(scratch)
        folder = scratch / "project"
        fill(folder, scratch / "photos", count, random.Random(0))
        measure_start(f"on {count:,} photos", scratch, folder)
        measure_window(folder)
        measure_python(folder)


if __name__ == "__main__":
    main()
