"""One tag's suggested boxes, a screenful at a time: strike the wrong ones, and accept the rest with one key."""

import math
from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from wsolstudio.core.box import BoxState
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import iou
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.core.photo import PlacedBox
from wsolstudio.core.tag import Role
from wsolstudio.core.wording import counted
from wsolstudio.gui.actions import tool_button
from wsolstudio.gui.canvas.keys import ARROWS, Keys
from wsolstudio.gui.canvas.parts import enter_button, rule
from wsolstudio.gui.canvas.scene import id_of
from wsolstudio.gui.review.crop_grid import CropGrid
from wsolstudio.gui.review.crops import CropLoader
from wsolstudio.gui.review.extent import Extent
from wsolstudio.gui.session import Session
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import button, choice, column, frame, row, set_choices
from wsolstudio.project import Project

GROUP = "Crops"
SIDE_STEP = 64
"""Crops are cut at a multiple of this, so that resizing the window does not cut them all again."""


class CropSheet(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._offset = 0
        self._followed_filter: str | None = None
        self.loader = CropLoader(session, self)
        self.grid, self.tags, self.extent = CropGrid(self.loader), choice(), Extent(session)
        self.tags.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tags.setMinimumWidth(200)
        self._onward = button("Next tag", self._go_to_unfinished_tag, primary=True)
        self.content = OrEmpty(self.grid, "check-all", self._onward)

        keys = Keys(session, self)
        self._back = keys.add(GROUP, "Previous screenful", "PgUp", partial(self._turn, -1), "chevron-left")
        self._skip = keys.add(GROUP, "Skip this screenful", "PgDown", partial(self._turn, 1), "chevron-right")
        smaller = keys.add(GROUP, "Smaller crops", "-", partial(self.grid.enlarge, -1), "magnify-minus-outline")
        larger = keys.add(GROUP, "Larger crops", ("+", "="), partial(self.grid.enlarge, 1), "magnify-plus-outline")
        accept = keys.add(GROUP, "Accept the screenful, and reject the struck", ("Return", "Enter"), self._accept)
        keys.add(GROUP, "Strike the crop", ("X", "Space", "Del"), self.grid.strike)
        keys.add(GROUP, "Open the crop in Review", "O", self._open)
        keys.add(GROUP, "Next tag with suggestions", "T", self._go_to_unfinished_tag)
        for arrow, offset in ARROWS.items():
            keys.add_unlisted(arrow, partial(self.grid.step, *offset))
        session.actions.describe(GROUP, "Go to another crop", "Arrows")
        self.finish = enter_button(accept, "")

        hint = OneLine("Click the wrong ones. Right-click one to fix it in Review.", "muted")
        sizes, pages = (
            map(tool_button, (smaller, larger)),
            (tool_button(self._back), self.extent, tool_button(self._skip)),
        )
        bar = frame("bar", row(self.tags, (hint, 1), *sizes, rule(), *pages, self.finish, margin=6))
        self.setLayout(column(bar, (self.content, 1), spacing=0))
        self.setFocusProxy(self.grid)

        self._reloading = QTimer(self, singleShot=True, interval=0)
        self._reloading.timeout.connect(self._reload)
        self.tags.activated.connect(self._begin_tag)
        self.grid.reshaped.connect(self._reloading.start)
        self.grid.struck_changed.connect(self._count)
        self.grid.open_wanted.connect(self._open)
        self.loader.arrived.connect(self._count)
        session.photos_edited.connect(self._carry_strikes)
        session.photos_edited.connect(self._reload)
        session.tags_changed.connect(self._list_tags)

    @property
    def _screenful(self) -> int:
        return self.grid.rows * self.grid.columns

    def showEvent(self, event: QShowEvent) -> None:
        self._list_tags()
        wanted, self._followed_filter = self._followed_filter != self._session.filter.tag, self._session.filter.tag
        if wanted and (place := self.tags.findData(self._followed_filter)) >= 0:
            self.tags.setCurrentIndex(place)
            self._offset = 0
        self._reload()
        if not self.grid.boxes:
            self._go_to_unfinished_tag()

    def _list_tags(self) -> None:
        names = self._session.project.tags.names(Role.OBJECT)
        set_choices(self.tags, zip(names, names, strict=True), self.tags.currentData())

    def _begin_tag(self) -> None:
        self._offset = self.grid.place = 0
        self._reload()

    def _unfinished_tag(self) -> int | None:
        """Its place in the list, looking onward from the tag that is shown."""
        places = ((self.tags.currentIndex() + step) % self.tags.count() for step in range(1, self.tags.count()))
        return next((place for place in places if self._suggestions(self.tags.itemData(place), 1)), None)

    def _suggestions(self, tag: str | None, limit: int, offset: int = 0) -> list[PlacedBox]:
        return self._session.project.boxes.find(tag, BoxState.SUGGESTED, limit=limit, offset=offset) if tag else []

    def _go_to_unfinished_tag(self) -> None:
        if (place := self._unfinished_tag()) is not None:
            self.tags.setCurrentIndex(place)
            self._begin_tag()

    def _turn(self, by: int) -> None:
        self._offset, self.grid.place = max(0, self._offset + by * self._screenful), 0
        self._reload()

    def _carry_strikes(self, photo_ids: object) -> None:
        """A run gives every box a new id. Without its strike, the same wrong box would be accepted."""
        project = self._session.project
        for box_id in list(self.grid.struck) if photo_ids is None else ():
            with suppress(StudioError):  # Its tag or its run may be gone.
                old = project.boxes.get(box_id)
                boxes = project.photos.get(old.photo_id).boxes if old.box.state is BoxState.SUGGESTED else ()
                overlaps = [(iou(box.rect, old.box.rect), id_of(box)) for box in boxes if box.tag == old.box.tag]
                if overlaps and (best := max(overlaps))[0] >= MATCH_IOU:
                    self.grid.struck.add(best[1])

    def _reload(self) -> None:
        if not self.isVisible() or self._session.closed:
            return
        tag, wanted = self.tags.currentData(), 2 * self.grid.most_crops  # The screenful after this one is cut ahead.
        if not (boxes := self._suggestions(tag, wanted, self._offset)):
            self._offset, boxes = 0, self._suggestions(tag, wanted)
        self.grid.at_least = self._offset + len(boxes)
        side = max(self.grid.cell_size.toTuple()) * self.devicePixelRatioF()
        self.loader.fetch(boxes, max(1, math.ceil(side / SIDE_STEP)) * SIDE_STEP)
        self.grid.show_boxes(boxes[: self._screenful])
        self.extent.show_places(tag, range(self._offset, self._offset + len(self.grid.boxes)))
        self._back.setEnabled(self._offset > 0)
        self._skip.setEnabled(len(boxes) > self._screenful)
        self._count()
        if boxes:
            self.content.show_content()
        else:
            self._explain_emptiness(tag)

    def _explain_emptiness(self, tag: str | None) -> None:
        more = self._unfinished_tag() is not None
        self._onward.setVisible(more)
        if not self._session.project.runs.current():
            self.content.show_empty(
                "No suggestions yet", "Localize first. Then accept its boxes here, by the screenful."
            )
        elif more:
            self.content.show_empty(f"No suggestion of “{tag}” is left", "Press Enter for the next tag.")
        else:
            self.content.show_empty("Every suggestion has its answer", "Localize again to learn from them, or export.")

    def _verdicts(self) -> tuple[list[int], list[int]]:
        """The ids to accept and to reject. A crop that could not be seen is not accepted."""
        seen = [id_of(placed.box) for placed in self.grid.boxes if (crop := self.loader.crop_of(placed)) and crop.image]
        wrong = [id_of(placed.box) for placed in self.grid.boxes if placed.box.id in self.grid.struck]
        return [box_id for box_id in seen if box_id not in wrong], wrong

    def _count(self) -> None:
        right, wrong = self._verdicts()
        self.finish.setText(f"Accept {len(right)}" + (f", reject {len(wrong)}" if wrong else ""))
        self.finish.setEnabled(bool(right or wrong) and all(map(self.loader.crop_of, self.grid.boxes)))

    def _accept(self) -> None:
        right, wrong = self._verdicts()

        def decide(project: Project) -> None:
            with project.history.step(f"Review {counted(len(right) + len(wrong), 'crop')}"):
                project.boxes.accept(right)
                project.boxes.reject(wrong)

        if not self.grid.boxes:
            self._go_to_unfinished_tag()
        elif self.finish.isEnabled():
            self.grid.place = 0
            self._session.edit(decide)

    def _open(self) -> None:
        if self.grid.current:
            self._session.open_photo(self.grid.current.photo_id, self.grid.current.box.id)
