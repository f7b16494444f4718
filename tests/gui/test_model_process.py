import os
import time

import pytest

from wsolstudio.core.errors import Cancelled, StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.gui.model_process import ModelProcess


def tag_and_report(project, monitor, tag):
    monitor.note("a note")
    monitor.plot(loss=0.5)
    monitor.report("Working", 1, 2)
    project.tags.add(project.photos.ids()[:1], tag)
    return os.getpid()


def work_on(project, monitor, listening):
    monitor.report("Working")
    while True:
        time.sleep(0.01)
        if listening:
            monitor.check()


def crash(project, monitor):
    os._exit(9)


@pytest.fixture
def changes():
    return []


@pytest.fixture
def process(project, changes):
    process = ModelProcess(project.folder, changes.append)
    yield process
    process.stop()


def cancelling():
    monitor = Monitor(lambda progress: monitor.cancel())
    return monitor


def test_progress_notes_edits_errors_and_cancelling_cross_over(process, project, changes):
    reports, notes = [], []
    first = process.call(tag_and_report, Monitor(reports.append, notes.append), "new")
    assert first != os.getpid()
    assert [(report.stage, report.done, report.figures) for report in reports] == [("Working", 1, {"loss": 0.5})]
    assert (notes, len(changes), len(project.photos.ids(tag="new"))) == (["a note"], 1, 1)

    with pytest.raises(StudioError, match="tag"):
        process.call(tag_and_report, Monitor(), " ")
    with pytest.raises(Cancelled):
        process.call(work_on, cancelling(), True)
    assert process.call(tag_and_report, Monitor(), "newer") == first


def test_a_deaf_job_is_ended_and_a_crash_is_a_message(process, monkeypatch):
    monkeypatch.setattr("wsolstudio.gui.model_process.PATIENCE_SECONDS", 0.1)
    with pytest.raises(Cancelled):
        process.call(work_on, cancelling(), False)
    with pytest.raises(StudioError, match="stopped unexpectedly"):
        process.call(crash, Monitor())
    assert process.call(tag_and_report, Monitor(), "new")
