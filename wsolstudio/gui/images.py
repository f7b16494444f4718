"""Decoded pixels for Qt. Unlike a QPixmap, a QImage may be made on any thread."""

from PIL import Image
from PySide6.QtGui import QImage


def to_qimage(image: Image.Image) -> QImage:
    """In the format that Qt paints without converting."""
    shared = QImage(data := image.tobytes(), *image.size, len(data) // image.height, QImage.Format.Format_RGB888)
    return shared.convertToFormat(QImage.Format.Format_RGB32)
