"""Chooses what to export, and counts what goes out and what is left out."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QWidget

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted
from wsolstudio.extensions.discovery import Kind, working_plugins
from wsolstudio.gui import jobs
from wsolstudio.gui.session import Session
from wsolstudio.gui.start.places import export_place, setting_for
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.figures import Figures
from wsolstudio.gui.widgets.job_dialog import JobDialog
from wsolstudio.gui.widgets.parts import STRETCH, button, choice, column, form, frame, number, row
from wsolstudio.gui.widgets.path_field import PathField
from wsolstudio.workflows.export_plan import ExportOptions, ExportPlan


class ExportDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Export")
        self._session = session
        self._plan: ExportPlan | None = None
        self._exporting = False
        self._remembered = setting_for("exports", session.project.folder)
        self._exporters = working_plugins(Kind.EXPORTER, self.notes.appendPlainText)
        formats = [(exporter.title, name) for name, exporter in self._exporters.items()]
        self.format = choice(formats, QSettings().value("export_format", ExportOptions.format))
        self.boxes = choice([("Accepted and suggested", False), ("Only of fully reviewed photos", True)], False)
        self.masks = choice([("None", None), ("By SAM: better", "sam"), ("By GrabCut: no model", "grabcut")])
        self.share = number(0, 90, round(100 * ExportOptions.validation_share), "% for validation")
        self.share.setToolTip("A split that came with the collection is kept")
        self.keep_folders = QCheckBox("Keep each folder on one side")
        self.place = PathField("Export to")
        self.place.adjust = self._inside_if_taken
        self.place.set_path(Path(str(QSettings().value(self._remembered) or export_place(session.project.folder))))
        self.fields = frame(
            "",
            column(
                form(
                    ("Format", self.format),
                    ("Boxes", self.boxes),
                    ("Masks", self.masks),
                    ("Split", row((self.share, 1), self.keep_folders, spacing=14)),
                    ("Folder", self.place),
                )
            ),
        )
        self.figures = Figures("photos", "boxes", "train", "val", "test", "left out")
        self.details, self.outcome = label(kind="muted", wrap=True), label(kind="good", wrap=True)
        self.export = button("Export", self._export, "export-variant", primary=True)
        self.export.setDefault(True)
        self.reveal = button("Show the folder", self._reveal, "folder-open-outline")
        self.reveal.hide()
        self.arrange(self.fields, self.figures, self.details, STRETCH, self.outcome, buttons=(self.reveal, self.export))
        self.resize(660, 480)
        for changed in (self.boxes.currentIndexChanged, self.share.valueChanged, self.keep_folders.toggled):
            changed.connect(self._count)
        self.format.currentIndexChanged.connect(self.update_controls)
        self._count()

    def update_controls(self) -> None:
        self._exporting &= self.busy
        self.fields.setEnabled(not self._exporting)
        self.masks.setEnabled(self._holds_masks())
        self.export.setEnabled(not self.busy and self._plan is not None and self._plan.box_count > 0)
        self.close_button.setText("Cancel" if self._exporting else "Close")

    def note(self, text: str) -> None:
        if not (self._plan and text in self._plan.warnings):  # Those are shown below the counts.
            super().note(text)

    def _inside_if_taken(self, folder: Path) -> Path:
        """Whoever browses to their desktop means a new folder on it."""
        try:
            self._session.project.check_export(folder)
        except StudioError:
            return folder / export_place(self._session.project.folder).name
        return folder

    def _holds_masks(self) -> bool:
        return bool(self._exporters[self.format.currentData()].holds_masks)

    def _options(self) -> ExportOptions:
        return ExportOptions(
            format=self.format.currentData(),
            accepted_only=self.boxes.currentData(),
            validation_share=self.share.value() / 100,
            keep_folders=self.keep_folders.isChecked(),
            masks=self.masks.currentData() if self._holds_masks() else None,
            device=self._session.device,
        )

    def _count(self) -> None:
        self.work("Counting", partial(self._session.project.plan_export, self._options()), self._present)

    def _present(self, plan: ExportPlan) -> None:
        self._plan = plan
        left_out = {reason: len(photos) for reason, photos in plan.left_out.items()}
        totals = {"photos": plan.photo_count, "boxes": plan.box_count, "left out": sum(left_out.values())}
        self.figures.show_counts(totals | plan.split_counts)
        lines = [f"Left out: {counted(count, 'photo')}, {reason}." for reason, count in left_out.items()]
        if plan.negative_count:
            lines.append(f"Negatives, with no box: {counted(plan.negative_count, 'empty photo')}.")
        if not plan.box_count:
            lines.append("There are no boxes to export yet.")
        self.details.setText("\n".join([*lines, *plan.warnings]))

    def _export(self) -> None:
        out, options = self.place.path, self._options()
        if out is None:
            self.complain("Choose a folder for the export.")
            return
        process = self._session.model_process()

        def export(monitor: Monitor) -> str:
            try:
                return process.call(jobs.export, monitor, out, options)
            finally:
                process.stop()

        self._exporting = True
        self.notes.clear()
        self.outcome.clear()
        self.work("Exporting", export, partial(self._report, out))

    def _report(self, out: Path, summary: str) -> None:
        QSettings().setValue(self._remembered, str(out))
        QSettings().setValue("export_format", self.format.currentData())
        self.outcome.setText(f"✓  Exported {summary}.")
        self.reveal.show()

    def _reveal(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(QSettings().value(self._remembered))))
