"""What one key decides about the selected box, or about the whole photo."""

from collections.abc import Callable

from wsolstudio.core.geometry import clip, iou
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.scene import id_of, rect_of


class Decisions:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._session = bench.session

    def accept(self) -> None:
        if box := self._bench.selected:
            if not box.state.confirmed:
                self._session.edit(lambda project: project.boxes.accept([id_of(box)]))
            self._bench.select_undecided()

    def reject(self) -> None:
        if box := self._bench.selected:
            self._session.edit(lambda project: project.boxes.reject([id_of(box)]))
            self._bench.select_undecided()

    def drop_tag(self) -> None:
        """The tag has no box because its object is not there."""
        if (photo := self._bench.photo) and isinstance(tag := self._bench.entry, str):
            self._session.edit(lambda project: project.tags.remove([photo.id], tag))

    def take_view(self, view: int) -> None:
        """For the box on the view's object; failing that for the selected box, or as the box of a tag with none."""
        photo, scene = self._bench.photo, self._bench.scene
        if not (photo and scene and scene.tag and scene.rounds and self._bench.in_sight):
            return
        rect = clip(rect_of(scene.views[view]), photo.picture.width, photo.picture.height)
        on_object = [box for box in scene.boxes if box.tag == scene.tag and iou(box.rect, rect) >= MATCH_IOU]
        if box := max(on_object, key=lambda box: iou(box.rect, rect), default=scene.selected):
            self._bench.select(box)
            self._bench.edit(box, rect=rect)
        else:
            self._bench.select(self._bench.draw(photo, scene.tag, rect))

    def toggle_difficult(self) -> None:
        if box := self._bench.selected:
            self._bench.edit(box, difficult=not box.difficult)

    def toggle_crowd(self) -> None:
        if box := self._bench.selected:
            self._bench.edit(box, crowd=not box.crowd)

    def accept_photo(self) -> None:
        photo = self._bench.photo
        if self._bench.has_early_boxes:
            self._session.say("Early guesses cannot be accepted. Wait for the run, or click each object to box it.")
        elif photo and self._mark(self._session.project.review.mark_reviewed):
            for tag in photo.unboxed_tags[:1]:
                self._session.say(f"Exports leave out {photo.name} until “{tag}” is boxed or removed.")
            self._go_on()

    def mark_empty(self) -> None:
        if self._mark(self._session.project.review.mark_empty):
            self._go_on()

    def _mark(self, mark: Callable[[list[int]], object]) -> bool:
        photo = self._bench.photo
        return photo is not None and self._session.edit(lambda project: mark([photo.id]))

    def _go_on(self) -> None:
        if self._session.project.runs.current():
            self._session.next_doubtful()
        else:
            self._session.step(1)
