"""The queue of tags that are probably wrong or missing."""

from collections.abc import Sequence
from dataclasses import replace

from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import TagSuggestion
from wsolstudio.gui.grid.tile import Tile, photo_tile
from wsolstudio.gui.grid.tile_grid import TileGrid
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.parts import STRETCH, button, column, row
from wsolstudio.project import Project

GROUP = "Suspect tags"
MOST_SHOWN = 200

Queue = Sequence[tuple[TagSuggestion, Tile]]


class Suspects(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setProperty("kind", "card")
        self._queue: Queue = ()
        self.grid = TileGrid(session.thumbnails, lambda row: self._queue[row][1])
        self.grid.setProperty("kind", "")
        self.grid.set_tile_width(250)
        self.grid.doubleClicked.connect(lambda index: session.open_photo(self._queue[index.row()][0].photo_id))
        self.content = OrEmpty(self.grid, "tag-check-outline")
        self.fix = button("Make the change", lambda: self._answer(True), "check", True, tip="Enter")
        self.keep = button("Leave as it is", lambda: self._answer(False), "close", tip="Delete")
        session.actions.add_answer(self.grid, GROUP, "Make the suggested change", ["Return", "Enter"], self.fix.click)
        session.actions.add_answer(self.grid, GROUP, "Leave the tag as it is", ["Del", "Backspace"], self.keep.click)
        heading = row(label(GROUP, "heading"), STRETCH, label("Likeliest first", "muted"))
        self.setLayout(column(heading, (self.content, 1), row(STRETCH, self.keep, self.fix), margin=14))

    def read(self, monitor: Monitor) -> tuple[Queue, bool]:
        project = self.session.project
        suggestions = project.review.tag_suggestions(MOST_SHOWN)
        photos = {photo.id: photo for photo in project.photos.many([each.photo_id for each in suggestions])}
        queue = [(each, _tile(each, photo_tile(photos[each.photo_id]))) for each in suggestions]
        return queue, project.runs.current() is not None

    def present(self, facts: tuple[Queue, bool]) -> None:
        queue, localized = facts
        if queue != self._queue:
            place = min(self.grid.selected_rows(), default=0)
            self._queue = queue
            self.grid.set_count(len(queue))
            self.grid.setCurrentIndex(self.grid.model().index(min(place, len(queue) - 1), 0))
        self.fix.setEnabled(bool(queue))
        self.keep.setEnabled(bool(queue))
        if queue:
            self.content.show_content()
        elif localized:
            self.content.show_empty("No tag looks wrong", "The last run left nothing to ask about.")
        else:
            self.content.show_empty("Nothing to check yet", "After a run, tags that seem wrong or missing wait here.")

    def _answer(self, agree: bool) -> None:
        chosen = [self._queue[row][0] for row in self.grid.selected_rows()]

        def change(project: Project) -> None:
            answer = project.review.accept_tag if agree else project.review.dismiss_tag
            with project.history.step("Fix suspect tags" if agree else "Dismiss suspect tags"):
                for suggestion in chosen:
                    answer(suggestion.photo_id, suggestion.tag)

        if chosen and self.session.edit(change):
            # At once, so that the next key answers the next suggestion.
            self.present(([each for each in self._queue if each[0] not in chosen], True))
        self.grid.setFocus()


def _tile(suggestion: TagSuggestion, photo: Tile) -> Tile:
    return replace(
        photo,
        boxes=tuple(box for box in photo.boxes if box.tag == suggestion.tag),
        title=f"{'Add' if suggestion.missing else 'Remove'} “{suggestion.tag}”?",
        subtitle=f"Now: {photo.title}",
        short_subtitle="",
        badge=f"{suggestion.likelihood:.0%} likely",
        badge_colour="muted",
    )
