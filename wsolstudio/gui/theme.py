"""Light and dark colours, and icons that follow them. Whatever paints by hand repaints on `theme.changed`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from importlib.resources import files
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    canvas: str
    """Behind photos and plots."""
    raised: str
    field: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    good: str
    warning: str
    danger: str


DARK = Colours(
    window="#17191e",
    panel="#1f2229",
    canvas="#101216",
    raised="#2b2f38",
    field="#14161a",
    border="#353a45",
    text="#e7e9ee",
    muted="#98a0af",
    accent="#5ea9ff",
    on_accent="#0a1626",
    selection="#24405f",
    good="#3fc9a2",
    warning="#f0b040",
    danger="#ff8566",
)
LIGHT = Colours(
    window="#f4f5f8",
    panel="#ffffff",
    canvas="#e6e8ed",
    raised="#eceef3",
    field="#ffffff",
    border="#d3d7df",
    text="#1b1f27",
    muted="#5d6675",
    accent="#1665d0",
    on_accent="#ffffff",
    selection="#d6e6fc",
    good="#067a5c",
    warning="#9a5d00",
    danger="#c23c14",
)

# Okabe and Ito's colours, then some of Paul Tol's: people with each common colour blindness tell them apart.
TAG_COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#0072b2", "#44bb99", "#ffaabb")
VIEW_COLOURS = ("#33bbee", "#ee7733", "#ee3377")
VIEW_STYLES = (Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)

Role = QPalette.ColorRole
PALETTE = {
    "window": (Role.Window,),
    "panel": (Role.Base, Role.AlternateBase),
    "raised": (Role.Button, Role.ToolTipBase),
    "border": (Role.Mid, Role.Dark),
    "text": (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText),
    "muted": (Role.PlaceholderText,),
    "accent": (Role.Highlight, Role.Accent, Role.Link),
    "on_accent": (Role.HighlightedText,),
}


def app_icon() -> QIcon:
    return QIcon(str(files("wsolstudio_resources") / "icons" / "wsolstudio.svg"))


def ink_on(colour: QColor) -> QColor:
    """Black or white, whichever reads better on a colour."""
    brightness = 0.299 * colour.redF() + 0.587 * colour.greenF() + 0.114 * colour.blueF()
    return QColor("#101216" if brightness > 0.5 else "#ffffff")


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = DARK
        # Icons read these each time that they are painted, so changing them in place recolours every icon.
        self._inks = {name: QColor(value) for name, value in asdict(self.colours).items()}
        self._tag_places: dict[str, int] = defaultdict(lambda: len(self._tag_places))

    @property
    def dark(self) -> bool:
        return self.colours is DARK

    def apply(self, dark: bool) -> None:
        self.colours = DARK if dark else LIGHT
        named = asdict(self.colours)
        palette = QPalette(QColor(self.colours.raised), QColor(self.colours.window))
        for name, value in named.items():
            self._inks[name].setRgba(QColor(value).rgba())
            for role in PALETTE.get(name, ()):
                palette.setColor(role, QColor(value))
        for role in PALETTE["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(self.colours.muted))
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        resources = files("wsolstudio_resources")
        sheet = Template((resources / "theme.qss").read_text("utf-8"))
        application.setPalette(palette)
        application.setStyleSheet(sheet.substitute(named, icons=str(resources / "icons").replace("\\", "/")))
        self.changed.emit()

    def icon(self, name: str, colour: str = "text") -> QIcon:
        """A Material Design icon, such as "check", in one of `Colours`. It follows the theme by itself."""
        return qtawesome.icon(f"mdi6.{name}", color=self._inks[colour], color_disabled=QColor(128, 134, 146, 130))

    def deal_tag_colours(self, tags: Iterable[str]) -> None:
        """Give out the colours in turn, so that the first tags never share one."""
        self._tag_places.clear()
        self._tag_places.update({tag: place for place, tag in enumerate(tags)})

    def tag_colour(self, tag: str) -> QColor:
        return QColor(TAG_COLOURS[self._tag_places[tag] % len(TAG_COLOURS)])

    def swatch(self, tag: str, filled: bool = True) -> QIcon:
        """A tag's colour, for a list."""
        shape = "mdi6.square-rounded" if filled else "mdi6.square-rounded-outline"
        return qtawesome.icon(shape, color=self.tag_colour(tag))


theme = Theme()
