"""Turning a box into a mask."""

from dataclasses import replace
from functools import partial

from wsolstudio.core.box import Box
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.scene import id_of
from wsolstudio.gui.tools import model_jobs
from wsolstudio.gui.tools.assistant import Assistant


class OutlineTool:
    def __init__(self, bench: Bench, assistant: Assistant) -> None:
        self._bench = bench
        self._assistant = assistant

    def by_sam(self) -> None:
        if (photo := self._bench.photo) and (box := self._bench.selected):
            self._assistant.ask(model_jobs.outline, photo, box.rect, on_done=partial(self._keep, box))

    def by_grabcut(self) -> None:
        if box := self._bench.selected:
            self._assistant.ask(model_jobs.grabcut, id_of(box), on_done=lambda count: None)

    def _keep(self, box: Box, mask: bytes) -> None:
        self._bench.session.edit(lambda project: project.boxes.set_masks([replace(box, mask=mask)]))
