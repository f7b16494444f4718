"""Makes the manual's pictures, from a real run on the drawn sample: python docs/screenshots.py"""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWidget

from wsolstudio import Project
from wsolstudio.core.geometry import ious
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.core.run import Settings
from wsolstudio.gui.app import prepare_application
from wsolstudio.gui.dialogs.export import ExportDialog
from wsolstudio.gui.main_window import MainWindow
from wsolstudio.gui.runs.page import RunsPage
from wsolstudio.gui.start.import_dialog import ImportDialog
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.job_dialog import JobDialog
from wsolstudio.workflows.import_plan import ImportOptions
from wsolstudio_resources.sample import Sample, draw_sample

IMAGES = Path(__file__).resolve().parent / "images"
SHOWN_HOME = Path("Documents", "WSOL Studio")
"""Shown in place of the temporary folder."""
SETTLE_SECONDS = 2


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents()
        time.sleep(0.01)


def save(widget: QWidget, name: str, all_colours: bool = False) -> None:
    settled = time.monotonic() + SETTLE_SECONDS
    wait_until(lambda: time.monotonic() > settled)
    image = Image.fromqpixmap(widget.grab()).convert("RGB")
    (image if all_colours else image.quantize(256, kmeans=2)).save(IMAGES / f"{name}.png", optimize=True)


def draw_collection() -> Sample:
    """With two tags wrong in its table, so that the queue of suspect tags has work."""
    sample = draw_sample(Path("Pictures", "Lake"))
    rows = sample.tags.read_text("utf-8").splitlines()
    lacking, surplus = [number for number, row in enumerate(rows) if row.endswith(",balloon;sailboat")][:2]
    rows[lacking] = rows[lacking].removesuffix(";sailboat")
    rows[surplus] += ";fish"
    sample.tags.write_text("\n".join(rows), "utf-8")
    return replace(sample, truth=sample.truth.rename("truth.json"))


def make_project(folder: Path, sample: Sample) -> None:
    with Project(folder, create=True) as project:
        project.import_photos(sample.photos, ImportOptions(tags=sample.tags))
        for quality in ("fast", "balanced"):
            project.localize(Settings(quality=quality))


def check_sample(project: Project, sample: Sample) -> None:
    """The known boxes stand in for a person, for most of an audit's sample."""
    project.load_known(sample.truth)
    for check in project.start_audit(30).checks[:-2]:
        box = check.suggested
        known = [each.rect for each in project.known.of(check.photo_id) if each.tag == box.tag]
        verdict = project.boxes.accept if (ious(box.rect, known) >= MATCH_IOU).any() else project.boxes.reject
        verdict([box.id] if box.id else [])


def save_dialog(dialog: JobDialog, name: str) -> None:
    dialog.show()
    wait_until(lambda: not dialog.busy)
    save(dialog, name)
    dialog.reject()


def save_pages(window: MainWindow, sample: Sample) -> None:
    workspace = window.workspace
    assert workspace
    session = workspace.session
    wide = [photo for photo in session.project.photos if photo.picture.width > photo.picture.height]
    session.open_photo(max(wide, key=lambda photo: sum(box.score for box in photo.boxes)).id)
    save(window, "window", all_colours=True)
    session.show_first()
    theme.apply(dark=False)
    for name in ("Photos", "Tags"):
        workspace.show_page(name)
        save(window, name.lower())
    theme.apply(dark=True)
    workspace.show_page("Runs")
    runs = workspace.page("Runs")
    assert isinstance(runs, RunsPage)
    wait_until(runs.setup.time.text)
    save(window, "runs")
    check_sample(session.project, sample)
    workspace.show_page("Finish")
    save(window, "finish")
    export = ExportDialog(window, session)
    export.place.set_path(SHOWN_HOME / "Lake export")
    save_dialog(export, "export")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        prepare_application()
        theme.apply(dark=True)
        sample = draw_collection()
        make_project(Path("Lake"), sample)
        window = MainWindow()
        window.resize(1280, 720)
        window.show()
        preview = ImportDialog(window, sample.photos.parent)
        preview.place.set_path(SHOWN_HOME / "Lake")
        preview.resize(980, 480)
        save_dialog(preview, "import")
        window.open_path(Path("Lake"))
        save_pages(window, sample)
        window.close()


if __name__ == "__main__":
    main()
