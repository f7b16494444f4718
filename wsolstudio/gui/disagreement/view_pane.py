"""One view's box on the photo, with its score and its overlap with the others."""

from PySide6.QtWidgets import QFrame

from wsolstudio.core.geometry import ious
from wsolstudio.gui.actions import tool_button
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.keys import Keys
from wsolstudio.gui.canvas.layer_panel import Legend
from wsolstudio.gui.canvas.layers.views import ViewsLayer
from wsolstudio.gui.canvas.scene import VIEW_COUNT, rect_of
from wsolstudio.gui.canvas.view import PhotoView
from wsolstudio.gui.review.decisions import Decisions
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import column, row


class ViewPane(QFrame):
    def __init__(self, bench: Bench, keys: Keys, group: str, number: int) -> None:
        """`number` counts from 0."""
        super().__init__()
        self.setProperty("kind", "card")
        self._bench = bench
        self._number = number
        layer = ViewsLayer([number])
        self.view = PhotoView(bench.loader, [layer], margin=2)
        self.score, self.overlaps = label(kind="muted"), OneLine(kind="muted")
        name, decisions = str(number + 1), Decisions(bench)
        self._take = keys.add(group, f"Take the box of view {name}", name, lambda: decisions.take_view(number), "check")
        top = row(Legend(layer), label(f"View {name}", "heading"), (self.score, 1), tool_button(self._take, True))
        self.setLayout(column(top, (self.view, 1), self.overlaps, margin=8, spacing=4))
        bench.changed.connect(self._refresh)

    def _refresh(self) -> None:
        scene = self._bench.scene
        self.view.show_scene(scene)
        if not scene or not scene.rounds:
            self._take.setEnabled(False)
            self._take.setIconText("Take")
            self.score.clear()
            self.overlaps.setText("No view of this tag")
            return
        rect = rect_of(scene.views[self._number])
        overlaps = ious(rect, scene.views[:, :4])[0]
        parts = [f"view {other + 1}: {overlaps[other]:.2f}" for other in range(VIEW_COUNT) if other != self._number]
        boxed = ious(rect, [box.rect for box in scene.boxes if box.tag == scene.tag])[0]
        taken = scene.selected and scene.selected.state.confirmed and ious(rect, scene.selected.rect)[0, 0] > 0.999
        self._take.setEnabled(not taken)
        self._take.setIconText("Taken" if taken else "Take")
        self.score.setText(f"score {scene.views[self._number, 4]:.2f}")
        self.overlaps.setText(
            "IoU with " + ",  ".join([*parts, *([f"the box: {boxed.max():.2f}"] if boxed.size else [])])
        )
