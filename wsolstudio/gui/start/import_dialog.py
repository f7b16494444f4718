"""Previews an import, lets the user change it, and makes it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Role, Tag
from wsolstudio.gui.start.import_choices import ImportChoices
from wsolstudio.gui.start.places import new_project_place, remember_made_of
from wsolstudio.gui.tags.tag_table import TagTable
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.figures import Figures
from wsolstudio.gui.widgets.job_dialog import MOST_NOTES, JobDialog
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import STRETCH, add_field, button, column, frame, row
from wsolstudio.gui.widgets.path_field import PathField
from wsolstudio.project import Project
from wsolstudio.workflows.import_plan import ImportOptions, ImportPlan


class ImportDialog(JobDialog):
    imported = Signal(object, str)
    """The project's folder, and what happened."""

    def __init__(self, parent: QWidget, source: Path, into: Project | None = None) -> None:
        """Without `into`, it makes a new project."""
        super().__init__(parent, "Import photos")
        self._source, self._into = source, into
        self._options = ImportOptions()
        self._plan: ImportPlan | None = None
        self._importing = False
        self.figures = Figures("photos", "tags", "untagged", "boxes", "left out")
        self.figures.show_figures({"photos": "…", "tags": "…"})
        self.choices, self.description, self.tags = ImportChoices(), label(wrap=True), TagTable()
        self.choices.changed.connect(self._change)
        self.tags.role_chosen.connect(self._set_role)
        self.place = PathField("Keep the project in")
        if into is None:
            self.place.set_path(new_project_place(source))
            self.place.adjust = partial(new_project_place, source)
            add_field(self.choices.fields, "Project", self.place)
        self.content = OrEmpty(self.tags, "tag-outline")
        left = frame("", column(self.description, self.choices, STRETCH, spacing=12))
        left.setFixedWidth(420)
        self.body = frame("", row(left, (frame("card", column(self.content, margin=10)), 1), spacing=16))
        self.confirm = button("Import", self._import, primary=True)
        self.confirm.setDefault(True)
        self.close_button.setText("Cancel")
        self.arrange(OneLine(str(source), "muted"), self.figures, (self.body, 1), buttons=(self.confirm,))
        self.resize(1060, 600)
        self._change({})

    def update_controls(self) -> None:
        self._importing &= self.busy
        self.body.setEnabled(not self._importing)
        plan = self._plan
        self.confirm.setEnabled(bool(not self.busy and plan and plan.options == self._options and not plan.refusal))

    def _change(self, changes: Mapping[str, Any]) -> None:
        self._options = replace(self._options, **changes)
        self.work("Reading", partial(self._read, self._options), self._present)

    def _read(self, options: ImportOptions, monitor: Monitor) -> ImportPlan:
        with self.choices.encoding.asked_if_garbled():
            if not self._plan:
                return (self._into.plan_import if self._into else Project.scan)(self._source, options, monitor)
            plan = Project.replan(self._plan, options, monitor)
            return self._into.as_before(plan, monitor) if self._into else plan

    def _set_role(self, names: list[str], role: Role) -> None:
        self._change({"roles": {**self._options.roles, **dict.fromkeys(names, role)}})

    def _present(self, plan: ImportPlan) -> None:
        self._plan, self._options = plan, plan.options
        others = {"untagged": plan.untagged_count, "boxes": plan.box_count, "left out": len(plan.skipped)}
        counts = {"photos": len(plan.photos), "tags": len(plan.tags)}
        self.figures.show_counts(counts | {name: count for name, count in others.items() if count})
        self.choices.show_plan(plan)
        if plan.guessed_tags or plan.refusal:
            self.choices.ask_encoding()
        self.description.setText(plan.description)
        tags = [Tag(tag.name, tag.role, tag.photo_count) for tag in plan.tags]
        self.tags.set_tags(tags, {tag.name: tag.reason for tag in plan.tags})
        if tags:
            self.content.show_content()
        else:
            self.content.show_empty("No tags", "Choose a table, or import the photos and tag them here.")
        self.notes.setPlainText("\n".join([*plan.notes, *map(str, plan.skipped)][:MOST_NOTES]))

    def _import(self) -> None:
        assert self._plan
        folder = self._into.folder if self._into else self.place.path
        if folder is None:
            self.complain("Choose a folder for the project.")
            return
        self._importing = True
        self.notes.clear()
        self.work("Importing", partial(self._apply, self._plan, folder), partial(self._finish_import, folder))

    def _apply(self, plan: ImportPlan, folder: Path, monitor: Monitor) -> str:
        if self._into:
            return " ".join(self._into.import_plan(plan, monitor).lines())
        if folder.resolve().is_relative_to(self._source.resolve()):
            raise StudioError("The photos' folder is only ever read. Choose a folder outside it for the project.")
        if Project.exists(folder):
            raise StudioError(f"{folder} is a project already. Choose another folder, or open it and add the photos.")
        with Project.creating(folder) as project:
            return project.import_plan(plan, monitor).lines()[0]  # The preview has said the rest.

    def _finish_import(self, folder: Path, report: str) -> None:
        remember_made_of(self._source, folder)
        self.imported.emit(folder, report)
        self.accept()
