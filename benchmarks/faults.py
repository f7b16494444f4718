"""Kills imports, edits, runs and exports at random moments, and checks that nothing is lost.

    python benchmarks/faults.py [--kills 200] [--seed 0]

Each job is a forked child, ended by SIGKILL, so this needs a POSIX system. A stage of the job is chosen first and then
a moment within it, so that the short stages that write are hit as often as the long ones that compute. A job that ends
before its kill is checked too, and does not count. Each job times its stages afresh: one that was slow once would
otherwise be missed again and again. The cache is the benchmark's own, and each run has one entry of it to make again.
"""

import argparse
import hashlib
import importlib
import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from safetensors import safe_open

from wsolstudio.core.box import BoxState
from wsolstudio.core.places import cache_folder
from wsolstudio.core.progress import Monitor, Progress
from wsolstudio.core.run import Settings
from wsolstudio.formats import manifest
from wsolstudio.project import Project
from wsolstudio.workflows.export_place import files_in
from wsolstudio.workflows.export_plan import ExportOptions
from wsolstudio.workflows.import_plan import ImportOptions
from wsolstudio_resources.sample import draw_sample

PHOTOS, MORE_PHOTOS, EDITS = 12, 40, 12
HANG_SECONDS = 180

Send = Callable[..., None]
Messages = list[dict[str, Any]]


class Lost(Exception):
    pass


def require(holds: object, what: str) -> None:
    if not holds:
        raise Lost(what)


def digests(folder: Path) -> dict[str, str]:
    return {name: manifest.file_digest(folder / name) for name in files_in(folder)}


def decided(project: Project) -> str:
    """A digest of all that a person has said."""
    said = [
        (
            photo.tags,
            photo.reviewed,
            [box for box in photo.boxes if box.state.confirmed],
            project.boxes.rejected(photo.id),
        )
        for photo in project.photos.each(range(1, PHOTOS + 1))
    ]
    return hashlib.sha256(repr(said).encode()).hexdigest()


def opened(folder: Path) -> Project:
    project = Project(folder)
    with closing(sqlite3.connect(folder / "project.sqlite")) as db:
        require(db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "integrity_check failed")
        require(not db.execute("PRAGMA foreign_key_check").fetchall(), "foreign_key_check failed")
    return project


def in_child(job: Callable[[Send], object], kill_after: tuple[str, float] | None = None) -> tuple[Messages, bool]:
    """What the job sent, and whether it was killed. `kill_after` is a stage and the seconds into it."""
    reading, writing = multiprocessing.Pipe(duplex=False)

    def send(**message: object) -> None:
        writing.send(message | {"time": time.monotonic()})

    def work() -> None:
        send(stage="Opening")
        job(send)
        send(stage="Done")

    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    writing.close()
    messages: Messages = []
    deadline = limit = time.monotonic() + HANG_SECONDS
    with reading, suppress(EOFError):
        while reading.poll(max(deadline - time.monotonic(), 0)):
            messages.append(reading.recv())
            if kill_after and messages[-1].get("stage") == kill_after[0]:
                deadline = min(deadline, messages[-1]["time"] + kill_after[1])
        child.kill()
        require(deadline < limit, "the job hung")
        while True:  # What it sent just before it died.
            messages.append(reading.recv())
    child.join()
    require(child.exitcode in (0, -signal.SIGKILL), "the job failed by itself")
    return messages, not any(message.get("stage") == "Done" for message in messages)


def stage_seconds(messages: Messages) -> dict[str, float]:
    """Of the stages that ended."""
    stages = [message for message in messages if "stage" in message]
    return {this["stage"]: then["time"] - this["time"] for this, then in pairwise(stages)}


def stages_to(send: Send) -> Monitor:
    last = ""

    def report(progress: Progress) -> None:
        nonlocal last
        if progress.stage != last:
            send(stage=(last := progress.stage))

    return Monitor(report)


class Bench:
    """One project that lives through every kill. Each job is a method, with another that checks what it left."""

    def __init__(self, folder: Path, chance: random.Random) -> None:
        self.chance = chance
        self.sources, self.main, self.other, self.out = (folder / name for name in ("in", "main", "other", "out"))
        sample, self.more = draw_sample(self.sources / "a", PHOTOS), draw_sample(self.sources / "b", MORE_PHOTOS, 1)
        self.originals = digests(self.sources)

        def begin(send: Send) -> None:
            with Project.creating(self.main) as project:
                project.import_photos(sample.photos, ImportOptions(tags=sample.tags))
            self.run(send)

        in_child(begin)

    def trial(self, job: str, kill_after: tuple[str, float] | None) -> tuple[Messages, bool]:
        shutil.rmtree(self.other, ignore_errors=True)
        self.into_old_project = self.chance.random() < 0.5
        if job == "import_" and self.into_old_project:
            shutil.copytree(self.main, self.other)
        if job == "run":
            self.chance.choice(sorted(cache_folder().rglob("*.npz"))).unlink()
        with Project(self.main) as project:
            self.decided, self.photos, self.runs = decided(project), list(project.photos), project.runs.all()
            self.revision = project.history.revision()
        messages, killed = in_child(getattr(self, job), kill_after)
        with opened(self.main) as project:
            getattr(self, f"check_{job.rstrip('_')}")(project, messages)
            require(job == "edit" or decided(project) == self.decided, "a decision changed")
        require(digests(self.sources) == self.originals, "a source file changed")
        return messages, killed

    def import_(self, send: Send) -> None:
        with Project(self.other, create=True) as project:
            project.import_photos(self.more.photos, ImportOptions(boxes=self.more.truth), stages_to(send))

    def check_import(self, _: Project, messages: Messages) -> None:
        before = PHOTOS if self.into_old_project else 0
        if before or Project.exists(self.other):
            with opened(self.other) as project:
                new = [photo for photo in project.photos if photo.id > before]
                require(len(new) in (0, MORE_PHOTOS) and all(photo.boxes for photo in new), "half an import")
                require(not before or decided(project) == self.decided, "an import changed a decision")

    def edit(self, send: Send) -> None:
        with Project(self.main) as project:
            chance, tags = self.chance, project.tags.names()
            send(stage="Editing")
            for _ in range(EDITS):
                photo, x = project.photos.get(chance.randint(1, PHOTOS)), chance.uniform(0, 150)
                if chance.random() < 0.3:
                    send(undoing=True)
                    project.history.undo()
                elif not photo.boxes:
                    project.boxes.draw(photo.id, chance.choice(tags), (x, x, x + 60, x + 60))
                else:
                    box = chance.choice(photo.boxes)
                    if box.state is BoxState.SUGGESTED:
                        chance.choice([project.boxes.accept, project.boxes.reject])([box.id])
                    else:
                        project.boxes.edit(box.id or 0, rect=(x, 10, x + 60, 90))
                send(confirmed=decided(project), revision=project.history.revision())

    def check_edit(self, project: Project, messages: Messages) -> None:
        confirmations = [message for message in messages if "confirmed" in message]
        last = confirmations[-1] if confirmations else {"confirmed": self.decided, "revision": self.revision}
        if project.history.revision() == last["revision"] + 1:  # Saved, and killed before it could say so.
            project.history.redo() if messages[-1].get("undoing") else project.history.undo()
        require(decided(project) == last["confirmed"], "a confirmed edit is lost")

    def run(self, send: Send) -> None:
        with Project(self.main) as project:
            project.localize(Settings(quality="fast", device="cpu", seed=self.chance.randrange(99)), stages_to(send))

    def check_run(self, project: Project, messages: Messages) -> None:
        runs = project.runs.all()
        if len(runs) == len(self.runs):
            require(list(project.photos) == self.photos, "half a run shows")
        require(runs[0].photo_count == PHOTOS, "half a run is current")
        with safe_open(str(project.runs.heads()), "numpy") as heads:
            require(heads.keys(), "the heads are empty")

    def export(self, send: Send) -> None:
        with Project(self.main) as project:
            project.export(self.out, ExportOptions(self.chance.choice(["voc", "coco", "yolo"])), stages_to(send))

    def check_export(self, _: Project, messages: Messages) -> None:
        if self.out.exists():
            listed, present = manifest.written_files(self.out), digests(self.out)
            require(listed and listed.items() <= present.items() and len(present) == len(listed) + 1, "half an export")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    # Loaded once, and never used here, since a child cannot inherit threads.
    for module in ("engine.chain", "engine.studio.method", "workflows.importing", "workflows.export"):
        importlib.import_module(f"wsolstudio.{module}")
    importlib.import_module("wsolstudio_builtins.dinov2")
    chance, jobs = random.Random(arguments.seed), ("import_", "edit", "run", "export")
    kills: Counter[tuple[str, str]] = Counter()
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WSOLSTUDIO_CACHE"] = str(Path(folder, "cache"))
        bench = Bench(Path(folder), chance)
        seconds = {job: stage_seconds(bench.trial(job, None)[0]) for job in jobs}
        while kills.total() < arguments.kills and not faults:
            job = jobs[kills.total() % len(jobs)]
            stage = "Editing" if job == "edit" else chance.choice(list(seconds[job]))
            try:
                messages, killed = bench.trial(job, (stage, chance.uniform(0, seconds[job][stage])))
                kills[job, [message["stage"] for message in messages if "stage" in message][-1]] += killed
                seconds[job] |= stage_seconds(messages)
            except Exception as error:
                faults.append(f"{job.rstrip('_')}, in {stage}: {error!r}")
        for job in () if faults else jobs:  # Each must also work after all that.
            bench.trial(job, None)
    for (job, stage), count in sorted((+kills).items()):
        print(f"{job.rstrip('_'):<8}{stage:<40}{count:>4}")
    print(*faults, f"{kills.total()} kills, {len(faults)} faults (target: none in 200)", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
