"""What the panels share: the open project, the current photo and the order of the photos."""

from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import Order, Photo, PhotoState
from wsolstudio.core.records import Change
from wsolstudio.core.tag import Role
from wsolstudio.gui.actions import Actions
from wsolstudio.gui.grid.thumbnails import Thumbnails
from wsolstudio.gui.model_process import ModelProcess
from wsolstudio.gui.runs.early_boxes import EarlyBoxes
from wsolstudio.gui.theme import theme
from wsolstudio.gui.worker import Job, Worker
from wsolstudio.project import Project

WATCH_MS = 2000


@dataclass(frozen=True)
class Filter:
    tag: str | None = None
    state: PhotoState | None = None
    text: str = ""
    only: frozenset[int] | None = None
    only_label: str = ""
    """Says where the photos of `only` were chosen."""
    order: Order = Order.DOUBT

    @property
    def words(self) -> str:
        """Empty if every photo passes."""
        state = self.state and self.state.replace("-", " ")
        parts = (self.only is not None and self.only_label, state, self.tag, self.text and f"“{self.text}”")
        return " · ".join(part for part in parts if part)


class Session(QObject):
    """A window has one for each project that it opens, and builds its panels anew on it."""

    photo_changed = Signal()
    order_changed = Signal()
    photos_edited = Signal(object)
    """By an edit, an undo, an import or a run. Carries their ids, or None if it may be any photo."""
    tags_changed = Signal()
    """A tag was made, renamed or deleted, or has another role."""
    run_finished = Signal()
    message = Signal(str, bool)
    """The text, and whether it is a problem."""
    page_wanted = Signal(str)
    closing = Signal()
    """The project is about to close: stop your own threads."""
    _committed = Signal(object)

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.actions = Actions()
        self.thumbnails = Thumbnails(self)
        self.early = EarlyBoxes(project, self)
        self.filter = Filter()
        self.order: list[int] = []
        """It holds still while photos are edited, so that a photo does not vanish as it is accepted."""
        self.photo_id: int | None = None
        self.wanted_box: int | None = None
        """The editor selects it as it shows, and sets this back to None."""
        self.selected_count = 0
        """Of the photos in the Photos page's selection."""
        self.device = "auto"
        """Where the models run, as chosen on the Runs page."""
        self.closed = False
        self._queue: deque[int] = deque()
        self._workers: set[Worker] = set()
        self._processes: list[ModelProcess] = []
        self._roles: dict[str, Role] = {}
        self._revision = 0
        self._watch = QTimer(self, interval=WATCH_MS)
        self._watch.timeout.connect(self._look_for_outside_changes)
        self._watch.start()
        self._committed.connect(self._follow)
        project.history.subscribe(self._committed.emit)
        self.refresh()

    @property
    def photo(self) -> Photo | None:
        return None if self.photo_id is None else self.project.photos.get(self.photo_id)

    @property
    def position(self) -> int | None:
        """Of the current photo in `order`."""
        with suppress(ValueError):
            return None if self.photo_id is None else self.order.index(self.photo_id)
        return None

    def show_photo(self, photo_id: int | None) -> None:
        if photo_id != self.photo_id:
            self.photo_id = photo_id
            self.photo_changed.emit()

    def show_first(self) -> None:
        self.show_photo(next(iter(self.order), None))

    def open_photo(self, photo_id: int, box_id: int | None = None) -> None:
        """Show it in the editor."""
        self.wanted_box = box_id
        self.show_photo(photo_id)
        self.page_wanted.emit("Review")

    def step(self, by: int) -> None:
        position = self.position
        wanted = 0 if position is None else position + by
        if 0 <= wanted < len(self.order):
            self.show_photo(self.order[wanted])

    def upcoming_doubtful(self) -> int | None:
        """The next in the review queue. Photos that were passed over come round again at its end."""
        for refill in (False, True):
            if refill:
                waiting = self._matching(PhotoState.TO_REVIEW, Order.DOUBT)
                self._queue.extend(filter(set(self.order).__contains__, waiting))
            while self._queue:
                photo_id = self._queue[0]
                if photo_id != self.photo_id and PhotoState.TO_REVIEW in self.project.photos.get(photo_id).states:
                    return photo_id
                self._queue.popleft()
        return None

    def next_doubtful(self) -> None:
        photo_id = self.upcoming_doubtful()
        if photo_id is None:
            self.say("No other photo is waiting for review.")
        else:
            self._queue.popleft()
            self.show_photo(photo_id)

    def set_filter(self, **changes: Any) -> None:
        """Change some fields of `filter`."""
        self.filter = replace(self.filter, **changes)
        self.refilter()

    def refilter(self, place: int | None = None) -> None:
        """Apply the filter again, and go to the first photo if that drops the current one.

        With a `place`, go there instead, also if the current photo sinks, as one that was just finished does.
        """
        before = self.position or 0
        self.reorder()
        after = self.position
        if after is None or (place is not None and after > before):
            self.show_photo(self.order[min(place or 0, len(self.order) - 1)] if self.order else None)

    def restrict(self, photo_ids: Collection[int] | None, label: str = "") -> None:
        self.set_filter(only=None if photo_ids is None else frozenset(photo_ids), only_label=label)

    def show_only(self, photo_ids: Collection[int], label: str, order: Order = Order.DOUBT) -> None:
        """As `restrict`, in place of any other filter."""
        self.filter = Filter(order=order)
        self.restrict(photo_ids, label)

    def clear_filter(self) -> None:
        self.set_filter(tag=None, state=None, text="", only=None)

    def reorder(self) -> None:
        self.order = self._matching(self.filter.state, self.filter.order)
        self._queue.clear()
        self.thumbnails.retry_failures()
        self.order_changed.emit()
        if self.photo_id is None:
            self.show_first()

    def refresh(self) -> None:
        """Read everything again."""
        self._follow(Change("", None))

    def say(self, text: str) -> None:
        self.message.emit(text, False)

    def warn(self, text: str) -> None:
        self.message.emit(text, True)

    def edit(self, change: Callable[[Project], object]) -> bool:
        """Make an edit, or say why it cannot be made. The signals follow from the project."""
        try:
            change(self.project)
        except StudioError as error:
            self.warn(str(error))
            return False
        return True

    def edit_many(self, change: Callable[[Project], object], report: str) -> Worker:
        """As `edit`, on a worker, for what may touch the whole collection."""
        return self.start(lambda monitor: change(self.project), lambda result: self.say(report))

    def start(self, job: Job, on_done: Callable[[Any], object] = lambda result: None) -> Worker:
        """Run a job on a thread. Its error becomes a message, and closing the project cancels it."""
        worker = Worker(job, self)
        worker.succeeded.connect(lambda result: self.closed or on_done(result))
        worker.failed.connect(self.warn)
        worker.finished.connect(lambda: self._workers.discard(worker))
        worker.finished.connect(worker.deleteLater)
        self._workers.add(worker)
        if not self.closed:
            worker.start()
        return worker

    def model_process(self) -> ModelProcess:
        """A new one, for whatever imports torch. It starts at its first call and ends with the session."""
        self._processes.append(ModelProcess(self.project.folder, self._committed.emit))
        return self._processes[-1]

    def close(self) -> None:
        self.closed = True
        self._watch.stop()
        self.early.drop()
        for worker in self._workers:
            worker.cancel()
        self.closing.emit()
        for worker in self._workers:
            worker.wait()
        for process in self._processes:
            process.stop()
        self.thumbnails.stop()
        self.project.close()

    def _matching(self, state: PhotoState | None, order: Order) -> list[int]:
        return self.project.photos.ids(self.filter.tag, state, self.filter.text, order, among=self.filter.only)

    def _look_for_outside_changes(self) -> None:
        """Another window, or a command, may work on the same project."""
        with suppress(StudioError):  # The next edit says what is wrong, once.
            if self.project.history.revision() != self._revision:
                self.refresh()

    def _follow(self, change: Change) -> None:
        if self.closed:
            return
        # Counted, so that a change from outside just before this one is still noticed.
        self._revision = self.project.history.revision() if change.photo_ids is None else self._revision + 1
        roles = {name: role for role in Role for name in self.project.tags.names(role)}
        if roles != self._roles:
            self._roles = roles
            theme.deal_tag_colours(self.project.tags.names(Role.OBJECT))
            if self.filter.tag not in roles:
                self.filter = replace(self.filter, tag=None)
            self.tags_changed.emit()
        if change.photo_ids is None:
            self.reorder()
        self.photos_edited.emit(change.photo_ids)
