"""The pages of an open project. Each is imported and built when it is first wanted."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from wsolstudio.gui.browser.page import BrowserPage
from wsolstudio.gui.browser.photo_grid import PhotoGrid
from wsolstudio.gui.runs.runner import Runner
from wsolstudio.gui.session import Session
from wsolstudio.gui.widgets.parts import column


@dataclass(frozen=True)
class Page:
    name: str
    icon: str
    purpose: str
    build: Callable[[Session, Runner], QWidget]


def _review(session: Session, runner: Runner) -> QWidget:
    from wsolstudio.gui.canvas.editor import Editor

    page, editor = QWidget(), Editor(session)
    page.setLayout(column((editor, 1), PhotoGrid(session, strip=True), spacing=0))
    page.setFocusProxy(editor)
    return page


def _crops(session: Session, runner: Runner) -> QWidget:
    from wsolstudio.gui.review.crop_sheet import CropSheet

    return CropSheet(session)


def _views(session: Session, runner: Runner) -> QWidget:
    from wsolstudio.gui.disagreement.panel import DisagreementPanel

    return DisagreementPanel(session)


def _tags(session: Session, runner: Runner) -> QWidget:
    from wsolstudio.gui.tags.page import TagsPage

    return TagsPage(session)


def _runs(session: Session, runner: Runner) -> QWidget:
    from wsolstudio.gui.runs.page import RunsPage

    return RunsPage(session, runner)


def _finish(session: Session, runner: Runner) -> QWidget:
    from wsolstudio.gui.audit.page import AuditPage

    return AuditPage(session)


PAGES = (
    Page("Photos", "view-grid-outline", "Find and tag photos", lambda session, runner: BrowserPage(session)),
    Page("Review", "vector-square-edit", "Check and fix one photo's boxes", _review),
    Page("Crops", "view-comfy-outline", "Accept a screenful of one tag's boxes at once", _crops),
    Page("Views", "set-center", "See where the three views disagree", _views),
    Page("Tags", "tag-multiple-outline", "Rename and merge tags, and fix suspect ones", _tags),
    Page("Runs", "chart-line", "Set up, watch and compare runs", _runs),
    Page("Finish", "flag-checkered", "Find out whether you can stop reviewing", _finish),
)
