"""Chooses the next run's settings, and says what it will cost."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import METHODS, QUALITIES, Estimate, Settings
from wsolstudio.core.wording import counted
from wsolstudio.extensions.discovery import Kind, plugin_names
from wsolstudio.gui.runs.runner import TRIAL_PHOTOS, Runner
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import duration, label, size
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.parts import STRETCH, button, choice, column, form, number, set_choices

NAMES = {
    "studio": "Studio",
    "attention": "Attention",
    "ml-locnet": "ML-LocNet",
    "auto": "Fastest available",
    "cpu": "Processor",
    "cuda": "NVIDIA GPU",
    "mps": "Apple GPU",
}
METHOD_HINTS = {
    "studio": "Every object of each tag, whole.",
    "attention": "Attention over proposals: a box a tag.",
    "ml-locnet": "Three views that train each other.",
}


def name_of(value: str) -> str:
    return NAMES.get(value, value.capitalize())


def _named(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(name_of(value), value) for value in values]


class Setup(LivePanel):
    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session)
        self._runner = runner
        self.setProperty("kind", "card")
        self.setFixedWidth(340)
        now = runner.settings
        self.method = choice(_named(METHODS), now.method)
        self.quality = choice(_named(QUALITIES), now.quality)
        self.quality.setToolTip("Fast does without SAM. Best adds a larger model that sees more pixels.")
        self.device = choice(_named(["auto", "cpu"]), now.device)
        self.backbone, self.proposals = _plugins(Kind.BACKBONE, now.backbone), _plugins(Kind.PROPOSALS, now.proposals)
        self.seed = number(0, 2**31 - 1, min(max(now.seed, 0), 2**31 - 1))
        self.hint = label(METHOD_HINTS.get(now.method, ""), "muted", wrap=True)
        self.time, self.cost = label(kind="figure"), label(kind="muted", wrap=True)
        self.localize = button("Localize", runner.start, "play", primary=True)
        self.trial = button(f"Try on {TRIAL_PHOTOS} photos first", lambda: runner.start(trial=True), "flask-outline")
        self.trial.hide()
        for start in (self.localize, self.trial):  # Once disabled, it would pass the focus on to a setting.
            start.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        fields = form(
            ("Method", self.method),
            ("", self.hint),
            ("Quality", self.quality),
            ("Device", self.device),
            ("Backbone", self.backbone),
            ("Proposals", self.proposals),
            ("Seed", self.seed),
        )
        ending = self.time, self.cost, self.trial, self.localize
        self.setLayout(column(label("Next run", "heading"), fields, STRETCH, *ending, margin=14, spacing=10))
        for field in (self.method, self.quality, self.device, self.backbone, self.proposals):
            field.currentIndexChanged.connect(self._change)
        self.seed.valueChanged.connect(self._change)
        runner.changed.connect(self._follow_runner)
        self._follow_runner()

    def read(self, monitor: Monitor) -> tuple[Settings, Estimate | str, int, list[str]]:
        settings, photo_count = self._runner.settings, len(self.session.project.photos)
        try:
            estimate: Estimate | str = self._runner.estimate(settings, monitor)
        except StudioError as error:
            estimate = str(error)
        return settings, estimate, photo_count, ["auto", *self._runner.devices(monitor)]

    def present(self, facts: tuple[Settings, Estimate | str, int, list[str]]) -> None:
        settings, estimate, photo_count, devices = facts
        if len(devices) != self.device.count():
            set_choices(self.device, _named(devices), self.device.currentData())
        self.trial.setVisible(photo_count > TRIAL_PHOTOS)
        if self._runner.running or settings != self._runner.settings:
            return
        if isinstance(estimate, str):
            self._say("Not possible", estimate)
            return
        keeping = f", and {size(estimate.cache_bytes)} of cache to keep" if estimate.cache_bytes else ""
        reading = f"{counted(estimate.new_photos, 'photo')} to read{keeping}."
        lines = [reading if estimate.new_photos else "Every photo is in the cache already."]
        if estimate.download_bytes:
            lines.append(f"The models are downloaded once: {size(estimate.download_bytes)}.")
        self._say(f"About {duration(estimate.seconds)}", "\n".join(lines))

    def _say(self, time: str, cost: str) -> None:
        self.time.setText(time)
        self.time.setVisible(bool(time))
        self.cost.setText(cost)

    def _change(self) -> None:
        self.session.device = self.device.currentData()
        self._runner.settings = Settings(
            self.method.currentData(),
            self.quality.currentData(),
            self.device.currentData(),
            self.seed.value(),
            self.backbone.currentData(),
            self.proposals.currentData(),
        )
        self.hint.setText(METHOD_HINTS[self.method.currentData()])
        self._follow_runner()

    def _follow_runner(self) -> None:
        running = self._runner.running
        self.localize.setEnabled(not running)
        self.trial.setEnabled(not running)
        self._say("", "Go on reviewing meanwhile: your edits always win." if running else "Working out the time…")
        if not running:
            self.invalidate()


def _plugins(kind: Kind, current: str | None) -> QComboBox:
    return choice([("The method's own", None), *((name, name) for name in plugin_names(kind))], current)
