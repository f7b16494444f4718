"""Which tag a new box gets."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPoint

from wsolstudio.core.box import Box, BoxState, Rect
from wsolstudio.core.photo import Photo
from wsolstudio.core.tag import Role
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.paint import to_qrect
from wsolstudio.gui.canvas.scene import Scene
from wsolstudio.gui.canvas.view import PhotoView
from wsolstudio.gui.tools.tag_picker import TagPicker


def hottest_tag(scene: Scene, tags: tuple[str, ...], rect: Rect) -> str | None:
    """Of some tags, the one with most heat within the rect."""
    means = {}
    for seen in scene.evidence:
        if seen.tag in tags and seen.heat.size:
            down, across = seen.heat.shape[0] / scene.picture.height, seen.heat.shape[1] / scene.picture.width
            rows = slice(int(rect[1] * down), math.ceil(rect[3] * down))
            means[seen.tag] = seen.heat[rows, int(rect[0] * across) : math.ceil(rect[2] * across)].mean()
    return max(means, key=means.__getitem__, default=None)


class TagChoice:
    def __init__(self, bench: Bench, view: PhotoView) -> None:
        self._bench = bench
        self._view = view

    def guess(self, rect: Rect) -> str | None:
        """For a box on the open photo. None if the photo has no tag to give."""
        photo, scene = self._bench.photo, self._bench.scene
        assert photo and scene
        fallback = photo.unboxed_tags or ((scene.tag,) if scene.tag in photo.object_tags else photo.object_tags)
        return self._bench.asked_tag or hottest_tag(scene, photo.object_tags, rect) or next(iter(fallback), None)

    def settle(self, photo: Photo, guess: str | None, rect: Rect, on_picked: Callable[[str], object]) -> None:
        """Go with the guess. Without one, show the box and ask."""
        if guess:
            on_picked(guess)
        elif self._bench.photo and self._bench.photo.id == photo.id:
            self._bench.update(draft=Box("", rect, state=BoxState.DRAWN))
            self.ask(photo, rect, on_picked).closed.connect(lambda: self._bench.update(draft=None, clicks=()))

    def ask(self, photo: Photo, rect: Rect, on_picked: Callable[[str], object], last: str = "") -> TagPicker:
        """Open a list beside the rect, with the photo's own tags first and the box's present one `last`."""
        tags = dict.fromkeys([*photo.object_tags, *self._bench.session.project.tags.names(Role.OBJECT)])
        picker = TagPicker(sorted(tags, key=last.__eq__), self._view)
        picker.picked.connect(on_picked)
        corner, room = (
            self._view.to_screen.mapRect(to_qrect(rect)).topRight().toPoint(),
            self._view.size() - picker.size(),
        )
        x, y = max(0, min(corner.x() + 8, room.width())), max(0, min(corner.y(), room.height()))
        picker.move(self._view.mapToGlobal(QPoint(x, y)))
        picker.show()
        return picker
