"""One photo in a grid: what it shows, and how it is painted."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from wsolstudio.core.box import Box
from wsolstudio.core.photo import Photo
from wsolstudio.core.picture import Picture
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.spotlight import dim_around

DOUBTFUL = 0.5
TICK = "✓"
Align = Qt.AlignmentFlag


@dataclass(frozen=True)
class Tile:
    picture: Picture
    boxes: tuple[Box, ...]
    title: str
    subtitle: str
    badge: str = ""
    badge_colour: str = "muted"
    tip: str = ""
    short_subtitle: str = ""
    """For when the subtitle does not fit."""
    other_boxes: tuple[Box, ...] = ()
    """Drawn dotted and white, for comparison."""
    early_boxes: tuple[Box, ...] = ()
    """Drawn dashed."""


def moment(photo: Photo) -> str:
    """What follows the name of a clip's frame."""
    return "" if photo.seconds is None else f" at {photo.seconds:.1f} s"


def photo_tile(photo: Photo, early: tuple[Box, ...] = ()) -> Tile:
    if photo.missing:
        badge, colour = "missing", "danger"
    elif photo.reviewed:
        badge, colour = TICK, "good"
    elif early:
        badge, colour = "early guess", "accent"
    elif photo.doubt is not None:
        badge, colour = f"doubt {photo.doubt:.0%}", "warning" if photo.doubt >= DOUBTFUL else "muted"
    else:
        badge, colour = "", "muted"
    tags = ", ".join(photo.tags) or ("Empty" if photo.empty else "No tags")
    name = photo.name + moment(photo)
    short = name.rpartition("/")[2]
    doubt = [] if photo.reviewed or photo.doubt is None else [f"Doubt {photo.doubt:.0%}", *photo.reasons]
    return Tile(
        photo.picture, photo.boxes, tags, name, badge, colour, "\n".join([name, tags, *doubt]), short, early_boxes=early
    )


def paint_photo(
    painter: QPainter, area: QRectF, tile: Tile, pixmap: QPixmap | None, line: float = 2, spotlight: bool = False
) -> None:
    """Fitted into the area, with its boxes. A `spotlight` dims what is around them."""
    picture = tile.picture
    shown = QRectF(area)
    shown.setSize(QSizeF(picture.width, picture.height).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    shown.moveCenter(area.center())
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    if pixmap is None or pixmap.isNull():
        painter.fillRect(shown, QColor(theme.colours.raised))
        if pixmap is not None:
            theme.icon("image-off-outline", "muted").paint(
                painter, QRectF(-14, -14, 28, 28).translated(shown.center()).toRect()
            )
    else:
        painter.drawPixmap(shown, pixmap, QRectF(pixmap.rect()))
    scale = shown.width() / picture.width
    outlines = [(box, theme.tag_colour(box.tag), Qt.PenStyle.DashLine) for box in tile.early_boxes]
    outlines += [(box, theme.tag_colour(box.tag), Qt.PenStyle.SolidLine) for box in tile.boxes]
    outlines += [(box, QColor("white"), Qt.PenStyle.DotLine) for box in tile.other_boxes]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for box, colour, style in outlines:
        x0, y0, x1, y1 = (scale * value for value in box.rect)
        rect = QRectF(x0, y0, x1 - x0, y1 - y0).translated(shown.topLeft()).toRect()
        if spotlight:
            dim_around(painter, QRectF(rect), shown)
        for pen in (QPen(QColor(0, 0, 0, 90), line + 1.5), QPen(colour, line, style)):
            painter.setPen(pen)
            painter.drawRect(rect)


def paint_caption(painter: QPainter, area: QRectF, tile: Tile) -> None:
    metrics = painter.fontMetrics()
    first, second = area.adjusted(0, 3, 0, -area.height() / 2 + 2), area.adjusted(0, area.height() / 2 + 1, 0, 0)
    room = round(area.width())
    beside_badge = room - metrics.horizontalAdvance(tile.badge) - 8
    fits = metrics.horizontalAdvance(tile.subtitle) <= beside_badge
    subtitle = tile.subtitle if fits else tile.short_subtitle or tile.subtitle
    cut = Qt.TextElideMode.ElideLeft if tile.short_subtitle else Qt.TextElideMode.ElideRight  # Names differ at the end.
    for text, colour, place, side in (
        (metrics.elidedText(tile.title, Qt.TextElideMode.ElideRight, room), "text", first, Align.AlignLeft),
        (tile.badge, tile.badge_colour, second, Align.AlignRight),
        (metrics.elidedText(subtitle, cut, beside_badge), "muted", second, Align.AlignLeft),
    ):
        painter.setPen(QColor(getattr(theme.colours, colour)))
        painter.drawText(place, side | Align.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def paint_tick(painter: QPainter, area: QRectF) -> None:
    """Marks a reviewed photo where there is no room for a caption."""
    disc = QRectF(area.right() - 16, area.bottom() - 16, 16, 16)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.colours.good))
    painter.drawEllipse(disc)
    theme.icon("check-bold", "panel").paint(painter, disc.adjusted(2, 2, -2, -2).toRect())
