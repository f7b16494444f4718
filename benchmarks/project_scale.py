"""How a project of 100,000 photos answers: `python benchmarks/project_scale.py [--photos N]`.

The photos are records with no files behind them, each with a run's boxes and evidence; one in ten is reviewed.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from wsolstudio import Project
from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.photo import Order, PhotoState
from wsolstudio.core.picture import Picture
from wsolstudio.core.records import FileRecord
from wsolstudio.core.run import Evidence, Example, Finding, Settings
from wsolstudio.store import Store

TAGS = [f"kind {number}" for number in range(20)]


def timed(name: str, action: Callable[[], object], target: float | None = None, repeats: int = 1) -> None:
    """Prints the median, in milliseconds."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - started))
    median = statistics.median(times)
    verdict = f"   target < {target:g}: {'met' if median < target else 'MISSED'}" if target else ""
    print(f"{name:<48}{median:>10,.1f} ms{verdict}", flush=True)


def fill(folder: Path, count: int, chance: random.Random) -> None:
    store, records = Store(folder, create=True), []
    for number in range(count):
        name = f"site {number % 97}/DCIM/IMG_{number:06}.jpg"
        tags = (TAGS[0],) * (number % 2) + tuple(chance.sample(TAGS[1:], 1))
        records.append(FileRecord(name, 1, 1, Picture(chance.randbytes(16).hex(), folder / name, 640, 480), tags))
    records.sort(key=lambda record: record.name)
    timed(f"Record {count:,} photos", lambda: store.imports.record(folder, records))
    arrays = np.zeros((24, 32), np.uint8), np.zeros((20, 5), np.float32), np.zeros((3, 3, 5), np.float32)

    def finding(example: Example) -> Finding:
        tags = sorted(example.tags or ())
        boxes = [Box(tag, (x, 10.0, x + 150, 300.0), chance.random()) for tag in tags for x in (0.0, 300.0)]
        return Finding(
            example.picture.key, tuple(boxes), tuple(Evidence(t, *arrays, 0.5) for t in tags), chance.random()
        )

    with store.writing_run(Settings()) as run:
        examples: list[Example] = []
        timed("Read them for training", lambda: examples.extend(run.examples(store.photos.ids())))
        timed("Write a run", lambda: run.add(map(finding, examples)))
        timed("Make it current", lambda: run.finish({}, {}))
    timed("Mark a tenth as reviewed", lambda: store.review.mark_reviewed(store.photos.ids()[::10]))


def measure(folder: Path) -> None:
    code = (
        "import sys, wsolstudio; p = wsolstudio.Project(sys.argv[1]); p.photos.many(p.photos.ids()[:50]); p.tags.all()"
    )
    timed("Open, in a new process", lambda: subprocess.run([sys.executable, "-c", code, folder], check=True), 1000, 3)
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
            timed(f"Filter by {name}, sort by {order}", lambda w=wanted, o=order: photos.ids(**w, order=o), 100, 5)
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder), parser.parse_args().photos, random.Random(0))
        measure(Path(folder))


if __name__ == "__main__":
    main()
