"""All that the canvas shows at one moment. It holds no Qt."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wsolstudio.core.box import Box, Rect
from wsolstudio.core.picture import Picture
from wsolstudio.core.pointing import Click
from wsolstudio.core.run import Evidence

VIEW_COUNT = 3


def id_of(box: Box) -> int:
    """Every box that comes from a project has one."""
    assert box.id is not None
    return box.id


def rect_of(row: NDArray[np.float32]) -> Rect:
    """The rect of a proposal or of a view, without its score."""
    x0, y0, x1, y1 = row[:4].tolist()
    return x0, y0, x1, y1


def contains(rect: Rect, x: float, y: float) -> bool:
    return rect[0] <= x <= rect[2] and rect[1] <= y <= rect[3]


@dataclass(frozen=True)
class Scene:
    picture: Picture
    boxes: tuple[Box, ...] = ()
    early: tuple[Box, ...] = ()
    """Of a run that is going on. They can be neither selected nor edited."""
    known: tuple[Box, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    tag: str | None = None
    """The tag whose evidence is shown."""
    selected_id: int | None = None
    hovered_id: int | None = None
    rounds_back: int = 0
    """How many rounds before the last the views are shown."""
    clicks: tuple[Click, ...] = ()
    """Those that the selected box is being made from."""
    draft: Box | None = None
    """A box under the mouse's drag. It stands in for the box with its id."""

    @property
    def selected(self) -> Box | None:
        return next((box for box in self.boxes if box.id == self.selected_id), None)

    @property
    def shown_boxes(self) -> list[Box]:
        """Bottom first."""
        boxes = [box for box in self.boxes if not self.draft or box.id != self.draft.id]
        boxes.sort(key=lambda box: box.id == self.selected_id)
        return [*boxes, self.draft] if self.draft else boxes

    @property
    def seen(self) -> Evidence | None:
        return next((evidence for evidence in self.evidence if evidence.tag == self.tag), None)

    @property
    def rounds(self) -> int:
        return len(self.seen.views) if self.seen else 0

    @property
    def round(self) -> int:
        """From 0."""
        return max(0, self.rounds - 1 - self.rounds_back)

    @property
    def views(self) -> NDArray[np.float32]:
        """(3, 5) in the round that is shown, or (0, 5) if there are none."""
        return self.seen.views[self.round] if self.seen and self.rounds else np.empty((0, 5), np.float32)
