"""Places the three views side by side, above the plot of the whole collection."""

from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from wsolstudio.core.geometry import ious
from wsolstudio.gui.actions import tool_button
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.keys import Keys
from wsolstudio.gui.canvas.parts import enter_button, rule
from wsolstudio.gui.canvas.photo_title import PhotoTitle
from wsolstudio.gui.canvas.round_slider import RoundSlider
from wsolstudio.gui.canvas.scene import VIEW_COUNT
from wsolstudio.gui.canvas.stage import Stage
from wsolstudio.gui.disagreement.collection_plot import CollectionPlot
from wsolstudio.gui.disagreement.view_pane import ViewPane
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import Item, choice, column, frame, row, set_choices

GROUP = "Views"


class DisagreementPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        keys = Keys(session, self)
        self.bench = Bench(session, self)
        self.panes = [ViewPane(self.bench, keys, GROUP, number) for number in range(VIEW_COUNT)]
        for leader, follower in permutations([pane.view for pane in self.panes], 2):
            leader.moved.connect(partial(follower.follow, leader))
        views = frame("", row(*((pane, 1) for pane in self.panes)))
        self.collection = CollectionPlot(session)
        body = column((Stage(self.bench, views, self.panes[0].view), 3), (self.collection, 2), margin=8)
        page = frame("", column(self._build_bar(keys), (body, 1), spacing=0))
        self.content = OrEmpty(page, "set-split")
        self.setLayout(column(self.content))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.bench.opened.connect(self._begin_photo)
        self.bench.loaded.connect(self._list_tags)
        self.bench.changed.connect(self._refresh)

    def _build_bar(self, keys: Keys) -> QWidget:
        title, self.tags, self.rounds = PhotoTitle(self.bench), choice(), RoundSlider(self.bench, keys, GROUP)
        self.round, self.agreement = label(kind="muted"), OneLine()
        self.agreement.setToolTip("The mean IoU between the views' boxes in this round")
        title.setFixedWidth(200)
        self.rounds.setFixedWidth(90)
        self.tags.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tags.activated.connect(lambda: self._show_tag(self.tags.currentData()))
        keys.add(GROUP, "The photo's next tag", ("T", "Down"), self._show_next_tag)
        keys.add(GROUP, "Fit the photo", "F", self.panes[0].view.fit)
        opening = keys.add(GROUP, "Open in Review", ("Return", "Enter"), self._open)
        steps = map(tool_button, keys.add_photo_steps(GROUP))
        parts: tuple[Item, ...] = (
            *steps,
            title,
            rule(),
            self.tags,
            (self.agreement, 1),
            self.round,
            self.rounds,
            rule(),
        )
        return frame("bar", row(*parts, enter_button(opening, "Open in Review"), margin=6))

    def _begin_photo(self) -> None:
        if self.bench.scene and self.bench.scene.evidence:
            self._show_tag(min(self.bench.scene.evidence, key=lambda seen: seen.agreement).tag)

    def _show_tag(self, tag: str) -> None:
        """Select the box that a view's box would replace: the one that the views are nearest to."""
        scene = self.bench.scene
        assert scene
        boxes, views = [box for box in scene.boxes if box.tag == tag], replace(scene, tag=tag).views[:, :4]
        self.bench.select(max(boxes, key=lambda box: ious(box.rect, views).sum(), default=tag))

    def _show_next_tag(self) -> None:
        if self.tags.count():
            self._show_tag(self.tags.itemData((self.tags.currentIndex() + 1) % self.tags.count()))

    def _list_tags(self) -> None:
        evidence = self.bench.scene.evidence if self.bench.scene else ()
        set_choices(self.tags, [(seen.tag, seen.tag) for seen in evidence])
        run = self._session.project.runs.current()
        if run is None:
            self.content.show_empty("No run yet", "Localize first. This page then shows where its three views differ.")
        elif run.mean_agreement in (None, 1) and not any(len(seen.views) for seen in evidence):
            advice = f"The method “{run.settings.method}” has none to compare. Localize with another to see them."
            self.content.show_empty("This run has no views", advice)
        else:
            self.content.show_content()

    def _refresh(self) -> None:
        scene = self.bench.scene
        self.tags.setCurrentIndex(self.tags.findData(scene.tag) if scene else -1)
        self.rounds.setEnabled(scene is not None and scene.rounds > 1)
        if scene and scene.rounds:
            overlaps = ious(scene.views[:, :4], scene.views[:, :4])[np.triu_indices(VIEW_COUNT, 1)]
            self.agreement.setText(f"Agreement {overlaps.mean():.2f}")
            self.round.setText(f"Round {scene.round + 1} of {scene.rounds}")
        else:
            self.agreement.clear()
            self.round.clear()

    def _open(self) -> None:
        if self.bench.photo:
            self._session.open_photo(self.bench.photo.id, self.bench.selected.id if self.bench.selected else None)
