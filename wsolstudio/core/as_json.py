"""Photos and boxes as the command line prints them and the window saves them."""

from collections.abc import Iterable

from wsolstudio.core.box import Box
from wsolstudio.core.picture import Picture


def picture_json(picture: Picture) -> dict[str, object]:
    return {"path": str(picture.path), "width": picture.width, "height": picture.height, "frame": picture.frame}


def box_json(box: Box) -> dict[str, object]:
    facts = {"tag": box.tag, "box": list(map(float, box.rect)), "score": float(box.score), "state": box.state}
    extras = {"id": box.id, "difficult": box.difficult, "crowd": box.crowd}
    return facts | {name: value for name, value in extras.items() if value}


def detection_json(picture: Picture, doubt: float, boxes: Iterable[Box]) -> dict[str, object]:
    return {**picture_json(picture), "tags": [], "doubt": float(doubt), "boxes": list(map(box_json, boxes))}
