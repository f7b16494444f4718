"""Shows the open photo's views or, if there is no photo to see, why not and what to do."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.view import PhotoView
from wsolstudio.gui.dialogs.moved import find_moved
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.parts import button

AHEAD_DELAY_MS = 40
"""Decoding the neighbours waits until the open photo has been painted."""


class Stage(OrEmpty):
    def __init__(self, bench: Bench, content: QWidget, view: PhotoView) -> None:
        """Photos are decoded to fill `view`."""
        retry, find = button("Try again", lambda: self._retry()), button("Find the folder…", lambda: self._find())
        show_all = button("Show all photos", bench.session.clear_filter)
        super().__init__(content, "image-off-outline", find, retry, show_all)
        self.retry_button, self.find_button, self._show_all = retry, find, show_all
        self._bench = bench
        self._loader = bench.loader
        self._view = view
        # It waits for the event loop, so that the view has its size.
        self._fetching = QTimer(self, singleShot=True)
        self._fetching.timeout.connect(self._fetch)
        bench.loaded.connect(self._open)
        bench.session.order_changed.connect(self._fetching.start)
        bench.loader.arrived.connect(self._refresh)

    def _open(self) -> None:
        if self._bench.photo:
            self._fetching.start(AHEAD_DELAY_MS if self._loader.pixels.levels else 0)
        self._refresh()

    def _fetch(self) -> None:
        if self.isVisible() and not self._bench.session.closed:
            self._loader.fetch(self._bench.pictures_ahead(), self._view.room)

    def _refresh(self) -> None:
        photo, problem = self._bench.photo, self._loader.pixels.problem
        if photo and not problem:
            self.show_content()
            return
        gone = photo is not None and not photo.picture.path.exists()
        self.find_button.setVisible(gone)
        self.retry_button.setVisible(photo is not None)
        self._show_all.setVisible(photo is None and bool(self._bench.session.filter.words))
        if not photo:
            self.show_empty("No photo to show", "Choose one under Photos.")
        elif gone:
            advice = "Its tags and boxes are safe. Plug its drive in, or show where the folder has gone."
            self.show_empty("This photo's file is missing", f"{photo.picture.path}\n{advice}")
        else:
            self.show_empty("This photo cannot be read", problem)

    def _retry(self) -> None:
        self._loader.forget_problems()
        self._open()

    def _find(self) -> None:
        assert self._bench.photo
        session, path = self._bench.session, self._bench.photo.picture.path
        sources = [source for source in session.project.sources() if path.is_relative_to(source.root)]
        if sources:
            find_moved(self, session, max(sources, key=lambda source: len(source.root.parts)))
