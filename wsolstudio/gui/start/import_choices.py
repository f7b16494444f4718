"""What a user may choose about an import."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from wsolstudio.core.wording import some_of
from wsolstudio.gui.text import capitalised
from wsolstudio.gui.widgets.encoding_choice import EncodingChoice
from wsolstudio.gui.widgets.parts import choice, form, number, set_choices
from wsolstudio.gui.widgets.path_field import PathField
from wsolstudio.workflows.import_plan import ImportPlan, TagSource


class ImportChoices(QWidget):
    changed = Signal(object)
    """The fields of `ImportOptions` that changed."""

    def __init__(self) -> None:
        super().__init__()
        self.source, self.level, self.encoding = choice(), choice(), EncodingChoice()
        self.table = PathField("Table of tags", "Optional", "Tables (*.csv *.tsv *.txt *.json)", folders=False)
        self.spaces = QCheckBox("Spaces separate tags too")
        self.boxes = PathField("Your own boxes", "Optional", "Annotations (*.json *.yaml *.xml)")
        self.boxes.setToolTip("COCO, VOC or YOLO annotations of some of the photos. Runs learn from them.")
        self.frames = number(0, 100_000, 0, " frames")
        self.frames.setSpecialValueText("second")
        self.fields = form(
            ("Tags from", self.source),
            ("Folders", self.level),
            ("Table", self.table),
            ("", self.spaces),
            ("Encoding", self.encoding),
            ("Your boxes", self.boxes),
            ("Clips: every", self.frames),
        )
        self.fields.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self.fields)
        for field in (self.level, self.spaces, self.encoding, self.frames):
            self.fields.setRowVisible(field, False)
        self.source.activated.connect(lambda: self._emit(tag_source=TagSource(self.source.currentData())))
        self.level.activated.connect(lambda: self._emit(folder_level=self.level.currentData()))
        self.table.chosen.connect(lambda: self._emit(tags=self.table.path, tag_source=None))
        self.spaces.clicked.connect(lambda: self._emit(split_on_spaces=self.spaces.isChecked()))
        self.encoding.activated.connect(lambda: self._emit(encoding=self.encoding.currentData()))
        self.encoding.needed.connect(self.ask_encoding)
        self.boxes.chosen.connect(lambda: self._emit(boxes=self.boxes.path))
        self.frames.valueChanged.connect(lambda: self._emit(frame_step=self.frames.value() or None))

    def show_plan(self, plan: ImportPlan) -> None:
        self.table.set_path(plan.options.tags)
        self.spaces.setChecked(plan.options.split_on_spaces)
        sources = [(capitalised(words), source) for source, words in plan.available.items()]
        set_choices(self.source, sources, plan.tag_source)
        levels = [(f"Level {level}: {some_of(names, 4)}", level) for level, names in enumerate(plan.folder_levels, 1)]
        set_choices(self.level, levels, plan.options.level)
        self.fields.setRowVisible(self.level, plan.tag_source is TagSource.FOLDERS and len(levels) > 1)
        self.fields.setRowVisible(self.spaces, plan.tag_source is TagSource.TABLE)
        self.fields.setRowVisible(self.frames, any(photo.picture.frame is not None for photo in plan.photos))

    def ask_encoding(self) -> None:
        self.fields.setRowVisible(self.encoding, True)

    def _emit(self, **changes: object) -> None:
        self.changed.emit(changes)
