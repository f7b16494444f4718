"""The open photo and what is selected on it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from wsolstudio.core.box import Box, Rect
from wsolstudio.core.photo import Photo
from wsolstudio.core.picture import Picture
from wsolstudio.gui.canvas.pixels import PixelLoader
from wsolstudio.gui.canvas.scene import Scene, id_of
from wsolstudio.gui.session import Session
from wsolstudio.project import Project

NEIGHBOURS = (1, 2, -1)


@dataclass
class Gesture:
    """Edits that are one step of undo, such as a run of nudges, unless another edit comes between them."""

    label: str
    step: int | None = None


class Bench(QObject):
    """Follows the session for as long as its page is visible. Tools change the scene, and widgets show it."""

    opened = Signal()
    """Another photo, or none."""
    loaded = Signal()
    """The photo was read from the project."""
    changed = Signal()
    """Anything in the scene."""

    def __init__(self, session: Session, page: QWidget) -> None:
        super().__init__(page)
        self.session = session
        self.photo: Photo | None = None
        self.scene: Scene | None = None
        self.asked_tag: str | None = None
        """A tag without a box that the person picked. The next box gets it, whatever the model thinks."""
        self.loader = PixelLoader(session, self)
        self._page = page
        page.installEventFilter(self)
        session.photo_changed.connect(self.load)
        session.photos_edited.connect(self._follow_edit)
        session.early.changed.connect(self._follow_early_boxes)
        session.early.show_first_in(page, lambda: [self.photo.picture] if self.photo else [])

    @property
    def selected(self) -> Box | None:
        return self.scene.selected if self.scene else None

    @property
    def in_sight(self) -> bool:
        """Nothing should be decided about a photo whose file cannot be read."""
        return self.photo is not None and not self.loader.pixels.problem

    @property
    def has_early_boxes(self) -> bool:
        return bool(self.scene and self.scene.early)

    @property
    def entries(self) -> list[Box | str]:
        """What can be selected: the boxes, and then the tags that lack one. Deciding on a box leaves it in place."""
        if not self.photo:
            return []
        return [*sorted(self.photo.boxes, key=lambda box: box.id or 0), *self.photo.unboxed_tags]

    @property
    def entry(self) -> Box | str | None:
        """The one that is selected."""
        if self.photo and self.scene and not self.selected and self.scene.tag in self.photo.unboxed_tags:
            return self.scene.tag
        return self.selected

    def pictures_ahead(self) -> list[Picture]:
        """Of the photos that one key leads to."""
        order, position = self.session.order, self.session.position
        near = [order[place] for step in NEIGHBOURS if 0 <= (place := (position or 0) + step) < len(order)]
        upcoming = self.session.upcoming_doubtful()
        wanted = near if upcoming is None else [*near[:1], upcoming, *near[1:]]
        return [self.session.project.photos.get(photo_id).picture for photo_id in dict.fromkeys(wanted)]

    def update(self, **changes: Any) -> None:
        """Change some fields of the scene."""
        if self.scene:
            self.scene = replace(self.scene, **changes)
            self.changed.emit()

    def select(self, entry: Box | str | None) -> None:
        self.asked_tag = entry if isinstance(entry, str) else None
        if isinstance(entry, Box):
            same = self.scene and self.scene.selected_id == entry.id
            self.update(selected_id=entry.id, tag=entry.tag, clicks=self.scene.clicks if self.scene and same else ())
        else:
            self.update(selected_id=None, clicks=(), **({"tag": entry} if entry else {}))

    def select_beside(self, step: int) -> None:
        if entries := self.entries:
            place = entries.index(self.entry) + step if self.entry else min(step, 0)
            self.select(entries[place % len(entries)])

    def select_undecided(self) -> None:
        """The next suggestion, or else a tag that was not found."""
        entries = self.entries
        start = entries.index(self.entry) if self.entry else 0
        onward = entries[start:] + entries[:start]
        undecided = [entry for entry in onward if isinstance(entry, str) or not entry.state.confirmed]
        self.select(min(undecided, key=lambda entry: isinstance(entry, str), default=None))
        self.asked_tag = None

    def draw(
        self, photo: Photo, tag: str, rect: Rect, mask: bytes | None = None, gesture: Gesture | None = None
    ) -> Box | None:
        made: list[Box] = []
        self._commit(lambda project: made.append(project.boxes.draw(photo.id, tag, rect, mask)), gesture)
        return next(iter(made), None)

    def edit(self, box: Box, gesture: Gesture | None = None, **changes: Any) -> None:
        self._commit(lambda project: project.boxes.edit(id_of(box), **changes), gesture)

    def load(self) -> None:
        if not self._page.isVisible() or self.session.closed:
            return
        before, self.photo = self.photo, self.session.photo
        another = (before and before.id) != (self.photo and self.photo.id)
        self.scene = self._read(self.photo, None if another else self.scene) if self.photo else None
        if self.photo:
            self.loader.open(self.photo.picture)
        if another or self.asked_tag != self.entry:
            self.asked_tag = None
        if another:
            self.opened.emit()
        self.loaded.emit()
        self.changed.emit()

    def _commit(self, change: Callable[[Project], object], gesture: Gesture | None) -> None:
        def within_gesture(project: Project) -> None:
            assert gesture
            with project.history.step(gesture.label, continues=gesture.step) as gesture.step:
                change(project)

        self.session.edit(within_gesture if gesture else change)

    def _read(self, photo: Photo, before: Scene | None) -> Scene:
        project = self.session.project
        known, evidence = tuple(project.known.of(photo.id)), project.runs.evidence(photo.id)
        undecided = [box for box in photo.boxes if not box.state.confirmed]
        first = max(undecided, key=lambda box: (box.tag == self.session.filter.tag, box.score), default=None)
        fresh = before or Scene(photo.picture)
        if first and not (fresh.boxes or fresh.clicks or fresh.draft):  # It has just opened, or got its first boxes.
            fresh = replace(fresh, selected_id=first.id)
        early = self.session.early.of(photo)
        scene = replace(fresh, picture=photo.picture, boxes=photo.boxes, early=early, known=known, evidence=evidence)
        if scene.selected:
            unmoved = fresh.selected and fresh.selected.rect == scene.selected.rect
            return replace(scene, tag=scene.selected.tag, clicks=scene.clicks if unmoved else ())
        tags = [*photo.unboxed_tags, *photo.object_tags, *(seen.tag for seen in evidence)]
        return replace(
            scene, selected_id=None, clicks=(), tag=scene.tag if scene.tag in tags else next(iter(tags), None)
        )

    def _follow_edit(self, photo_ids: Collection[int] | None) -> None:
        if photo_ids is None or self.session.photo_id in photo_ids:
            self.load()

    def _follow_early_boxes(self, keys: Collection[str] | None) -> None:
        if self.photo and (keys is None or self.photo.picture.key in keys):
            self.load()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.load()
        return False
