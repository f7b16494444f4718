"""The commands of an open project that belong to no page."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QWidget

from wsolstudio.core.photo import Order, PhotoState
from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import Change, Source
from wsolstudio.gui.actions import keys_of
from wsolstudio.gui.dialogs.errand import ErrandDialog
from wsolstudio.gui.dialogs.moved import find_moved
from wsolstudio.gui.runs.runner import Runner
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import tooltip
from wsolstudio.gui.widgets.path_field import ask_folder
from wsolstudio.project import Project


class Commands(QObject):
    """Dialogs are imported as they are opened, which keeps the formats and their libraries out of the start."""

    def __init__(self, owner: QWidget, session: Session, runner: Runner) -> None:
        super().__init__(owner)
        self._owner, self._session, self._runner = owner, session, runner
        add, history = partial(session.actions.add, owner), session.project.history
        add("File", "Add photos…", "Ctrl+Shift+O", self._add_photos, "image-plus")
        add("File", "Import again", "Ctrl+I", self._import_again, "refresh")
        add("File", "Find moved photos…", "", self._relocate, "folder-search-outline")
        add("File", "Export…", "Ctrl+E", self._export, "export-variant")
        self._undo = add("Edit", "Undo", "Ctrl+Z", lambda: self._travel(history.undo, "Undid"), "undo")
        self._redo = add(
            "Edit", "Redo", ["Ctrl+Shift+Z", "Ctrl+Y"], lambda: self._travel(history.redo, "Redid"), "redo"
        )
        add("Edit", "Show near-duplicates", "", self._show_near_duplicates, "image-multiple-outline")
        add("Edit", "Show photos that lack a box", "", self._show_unboxed, "selection-off")
        self._localize = add("Run", "Localize", ["F5", "Ctrl+L"], runner.start, "play")
        self._cancel = add("Run", "Cancel the run", ["Shift+F5", "Ctrl+."], runner.cancel, "stop")
        add("Run", "Detect in new photos…", "Ctrl+D", self._detect, "image-search-outline")
        add("Run", "Evaluate against known boxes…", "", self._evaluate, "ruler-square")
        session.photos_edited.connect(self._follow_history)
        runner.changed.connect(self._follow_runner)
        self._follow_history()
        self._follow_runner()

    def _follow_history(self) -> None:
        history = self._session.project.history
        for action, step in ((self._undo, history.undo_label()), (self._redo, history.redo_label())):
            action.setEnabled(step is not None)
            action.setToolTip(tooltip(f"{action.text()}{f': {step}' if step else ''}  ({keys_of(action)[0]})"))

    def _follow_runner(self) -> None:
        self._localize.setEnabled(not self._runner.running)
        self._cancel.setEnabled(self._runner.running)

    def _travel(self, step: Callable[[], Change | None], verb: str) -> None:
        def travel(project: Project) -> None:
            if change := step():
                self._session.say(f"{verb}: {change.label}")
                if self._session.actions.named("Photos").isChecked():  # An edit there moves or hides its photos.
                    self._session.refilter(self._session.position or 0)
                if change.photo_ids and len(change.photo_ids) == 1:
                    self._session.show_photo(*change.photo_ids)

        self._session.edit(travel)

    def _choose_source(self, title: str) -> Source | None:
        sources = {str(source.root): source for source in self._session.project.sources()}
        if len(sources) <= 1:
            return next(iter(sources.values()), None)
        root, chosen = QInputDialog.getItem(self._owner, title, "Which folder?", list(sources), editable=False)
        return sources[root] if chosen else None

    def _add_photos(self) -> None:
        from wsolstudio.gui.start.import_dialog import ImportDialog

        if folder := ask_folder(self._owner, "Add a folder of photos"):
            dialog = ImportDialog(self._owner, folder, self._session.project)
            dialog.imported.connect(lambda project, report: self._session.say(report))
            dialog.open()

    def _import_again(self) -> None:
        def import_again(monitor: Monitor) -> str:
            reports = self._session.project.import_again(monitor)
            return " ".join(line for report in reports for line in report.lines()) or "Nothing was imported."

        ErrandDialog(self._owner, "Import again", import_again, self._session.say).open()

    def _relocate(self) -> None:
        if source := self._choose_source("Find moved photos"):
            find_moved(self._owner, self._session, source)

    def _export(self) -> None:
        from wsolstudio.gui.dialogs.export import ExportDialog

        ExportDialog(self._owner, self._session).open()

    def _detect(self) -> None:
        from wsolstudio.gui.dialogs.detect import DetectDialog

        DetectDialog(self._owner, self._session).open()

    def _evaluate(self) -> None:
        from wsolstudio.gui.dialogs.evaluation import EvaluationDialog

        EvaluationDialog(self._owner, self._session).open()

    def _show_unboxed(self) -> None:
        self._session.set_filter(tag=None, state=PhotoState.UNBOXED, text="", only=None)
        self._session.page_wanted.emit("Photos")

    def _show_near_duplicates(self) -> None:
        session = self._session

        def find(monitor: Monitor) -> list[int]:
            return [photo.id for group in session.project.near_duplicates(monitor) for photo in group]

        def show(photo_ids: list[int]) -> None:
            if photo_ids:
                session.show_only(photo_ids, "Near-duplicates", Order.NAME)
                session.page_wanted.emit("Photos")
            else:
                session.say("No near-duplicates. Bursts are known from the import, and look-alikes after a run.")

        session.start(find, show)
