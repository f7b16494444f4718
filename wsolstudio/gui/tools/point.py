"""Boxing an object by clicking on it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from wsolstudio.core.box import Box, Rect
from wsolstudio.core.geometry import areas, intersections, iou, ious
from wsolstudio.core.photo import Photo
from wsolstudio.core.pointing import Click, Region, Regions
from wsolstudio.gui.canvas.bench import Bench, Gesture
from wsolstudio.gui.canvas.layers.masks import covers
from wsolstudio.gui.canvas.scene import contains
from wsolstudio.gui.canvas.view import PhotoView
from wsolstudio.gui.tools import model_jobs
from wsolstudio.gui.tools.assistant import Assistant
from wsolstudio.gui.tools.tag_choice import TagChoice
from wsolstudio.gui.tools.tool import Tool

SAME_SHAPE = 0.8


def box_of_same_object(boxes: Sequence[Box], click: Click, shapes: Sequence[Rect], tag: str | None) -> Box | None:
    """The box that a click means, so that the object does not end up with two. `shapes` has the likeliest first."""

    def is_same(box: Box) -> bool:
        overlaps = ious(box.rect, shapes)[0]
        if box.tag != tag:
            return overlaps[0] >= SAME_SHAPE
        is_part = intersections(box.rect, shapes[0])[0, 0] >= 0.9 * areas(box.rect)[0]
        roughly = overlaps[0] >= 0.5 or (is_part and contains(box.rect, click.x, click.y))
        return overlaps.max() >= SAME_SHAPE or (roughly and not box.state.confirmed)

    return max(filter(is_same, boxes), key=lambda box: iou(box.rect, shapes[0]), default=None)


@dataclass
class Attempt:
    """The clicks on one object, and the box that they have made so far."""

    photo: Photo
    clicks: tuple[Click, ...]
    asked_tag: str | None
    choices: tuple[Region, ...] = ()
    chosen: int = 0
    box: Box | None = None
    gesture: Gesture | None = None
    """The last click, and the steps from part to whole that follow it."""


class PointTool(Tool):
    def __init__(self, bench: Bench, view: PhotoView, assistant: Assistant) -> None:
        super().__init__(bench, view)
        self._assistant = assistant
        self._tags = TagChoice(bench, view)
        self._latest: Attempt | None = None
        self._notches = 0.0

    @property
    def attempt(self) -> Attempt | None:
        """It lasts for as long as its clicks are shown."""
        return self._latest if self.bench.scene and self.bench.scene.clicks else None

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.BusyCursor if self._assistant.awaited else Qt.CursorShape.CrossCursor

    def click(self, event: QMouseEvent) -> bool:
        photo, attempt, (x, y) = self.bench.photo, self.attempt, self.view.to_photo(event.position()).toTuple()
        if not photo or not contains((0, 0, photo.picture.width, photo.picture.height), x, y):
            self.bench.select(None)
            return True
        left = event.button() == Qt.MouseButton.LeftButton
        if attempt and (not left or event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            on_object = self.bench.selected is not None and covers(self.bench.selected, x, y)
            attempt.clicks += (Click(x, y, include=left and not on_object),)
        elif left:
            attempt = self._latest = Attempt(photo, (Click(x, y),), self.bench.asked_tag)
            self.bench.update(selected_id=None)
        else:
            return False
        self.bench.update(clicks=attempt.clicks)
        self._assistant.ask(model_jobs.point, photo, attempt.clicks, on_done=partial(self._answer, attempt))
        return True

    def wheel(self, position: QPointF, notches: float) -> bool:
        point, attempt = self.view.to_photo(position), self.attempt
        if not attempt or not any(contains(region.rect, point.x(), point.y()) for region in attempt.choices):
            return False
        self._notches += notches  # A touchpad sends fractions.
        if steps := int(self._notches):
            self._notches = 0.0
            self.step(steps)
        return True

    def step(self, by: int) -> None:
        """Toward the whole, or if negative toward the part."""
        if (attempt := self.attempt) and attempt.box:
            chosen = min(max(attempt.chosen + by, 0), len(attempt.choices) - 1)
            if chosen != attempt.chosen:
                attempt.chosen = chosen
                self._reshape(attempt)

    def _answer(self, attempt: Attempt, answer: tuple[Regions, str | None]) -> None:
        regions, likeliest_tag = answer
        if not regions.choices:
            self.bench.session.say("Nothing stands out there. Drag to draw the box.")
            if attempt is self.attempt:
                attempt.clicks = attempt.clicks[:-1]
                self.bench.update(clicks=attempt.clicks)
            return
        attempt.choices, attempt.chosen = regions.choices, regions.likeliest
        attempt.gesture = Gesture("Box by a click")
        if attempt.box:
            self._reshape(attempt)
            return
        rect, tag = attempt.choices[attempt.chosen].rect, attempt.asked_tag or likeliest_tag
        shapes = [region.rect for region in attempt.choices]
        attempt.box = box_of_same_object(self._rivals(attempt), attempt.clicks[0], [rect, *shapes], tag)
        if attempt.box is None:
            self._tags.settle(attempt.photo, tag, rect, partial(self._draw, attempt))
        elif attempt.box.state.confirmed:
            attempt.chosen = int(ious(attempt.box.rect, shapes).argmax())
            self._show(attempt, attempt is self.attempt)  # A person's box is only selected.
        else:
            self._reshape(attempt)

    def _rivals(self, attempt: Attempt) -> list[Box]:
        """A quick person accepts the photo before the answer comes, and still means the click as a correction."""
        at_click = {(box.id, box.tag, box.rect): box for box in attempt.photo.boxes}
        now = self.bench.session.project.photos.get(attempt.photo.id).boxes
        return [at_click.get((box.id, box.tag, box.rect), box) for box in now if attempt.asked_tag in (None, box.tag)]

    def _draw(self, attempt: Attempt, tag: str) -> None:
        region, current = attempt.choices[attempt.chosen], attempt is self._latest
        with self._shown_first(attempt, Box(tag, region.rect, mask=region.mask)):
            attempt.box = self.bench.draw(attempt.photo, tag, region.rect, region.mask, attempt.gesture)
        self._show(attempt, current)

    def _reshape(self, attempt: Attempt) -> None:
        assert attempt.box
        region, current = attempt.choices[attempt.chosen], attempt is self.attempt
        with self._shown_first(attempt, replace(attempt.box, rect=region.rect, mask=region.mask)):
            self.bench.edit(attempt.box, attempt.gesture, rect=region.rect, mask=region.mask)
        self._show(attempt, current)

    @contextmanager
    def _shown_first(self, attempt: Attempt, box: Box) -> Iterator[None]:
        """Saving a box waits for the disk, which can take as long as finding it did."""
        if attempt is not self.attempt or not self.bench.scene or self.bench.scene.draft:
            yield
            return
        self.bench.update(draft=box)
        self.view.viewport().repaint()
        try:
            yield
        finally:
            self.bench.update(draft=None)

    def _show(self, attempt: Attempt, current: bool) -> None:
        if current and attempt.box and self.bench.photo and self.bench.photo.id == attempt.photo.id:
            self.bench.select(next((box for box in self.bench.photo.boxes if box.id == attempt.box.id), None))
            self.bench.update(clicks=attempt.clicks)
