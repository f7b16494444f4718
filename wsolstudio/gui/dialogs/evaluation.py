"""Scores the project's boxes against known ones, which the canvas then shows too."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.encoding_choice import EncodingChoice
from wsolstudio.gui.widgets.figures import Figures
from wsolstudio.gui.widgets.job_dialog import JobDialog
from wsolstudio.gui.widgets.parts import column, frame, row, table
from wsolstudio.gui.widgets.path_field import PathField
from wsolstudio.workflows.evaluate import Evaluation

MEASURES = {"CorLoc": "corloc", "AP50": "ap50", "Precision": "precision", "Recall": "recall", "F1": "f1"}


class EvaluationDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Evaluate against known boxes")
        self._project = session.project
        self.truth = PathField("Known boxes", "COCO JSON, or a VOC or YOLO folder", "Annotations (*.json *.yaml *.xml)")
        self.truth.chosen.connect(self._evaluate)
        self.encoding = EncodingChoice()
        self._encoding_field = frame("", row(label("Encoding", "muted"), self.encoding))
        self._encoding_field.hide()
        self.encoding.needed.connect(self._encoding_field.show)
        self.encoding.activated.connect(self._evaluate)
        self.figures, self.summary = Figures(*MEASURES), label(kind="muted", wrap=True)
        self.by_tag = table("Tag", *MEASURES, "Objects")
        self.by_tag.header().setMinimumSectionSize(80)
        self.content = OrEmpty(frame("", column(self.figures, (self.by_tag, 1), self.summary)), "ruler-square")
        self.arrange(row((self.truth, 1), self._encoding_field, spacing=14), (self.content, 1))
        self.resize(740, 560)
        self._invite()

    def _invite(self) -> None:
        self.content.show_empty("Choose the known boxes", "They are scored against and shown, and never train a run.")

    def _evaluate(self) -> None:
        if truth := self.truth.path:
            self.notes.clear()
            self._invite()  # Another file's figures must not stand above this one's error.
            self.work("Evaluating", partial(self._score, truth, self.encoding.currentData()), self._present)

    def _score(self, truth: Path, encoding: str | None, monitor: Monitor) -> Evaluation:
        with self.encoding.asked_if_garbled():
            self._project.load_known(truth, Monitor(monitor.relay), encoding)  # Its notes come again below.
            return self._project.evaluate(truth, monitor, encoding)

    def _present(self, evaluation: Evaluation) -> None:
        self.figures.show_figures({name: f"{getattr(evaluation.overall, key):.1f}" for name, key in MEASURES.items()})
        self.by_tag.clear()
        for tag, figures in evaluation.by_tag.items():
            cells = [f"{getattr(figures, key):.1f}" for key in MEASURES.values()]
            QTreeWidgetItem(self.by_tag, [tag, *cells, f"{figures.objects:,}"])
        coco = ", ".join(f"{name.upper()} {value:.1f}" for name, value in list(evaluation.coco.items())[:3])
        self.summary.setText(f"In percent, at IoU 0.5, on {counted(evaluation.photo_count, 'photo')}. COCO: {coco}.")
        self.content.show_content()
        strangers = evaluation.by_tag.keys() - self._project.tags.names()
        if not all(map(str.isascii, strangers)):  # Another code page may have passed for Windows-1252.
            self._encoding_field.show()
