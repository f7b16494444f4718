"""A drawn collection as the engine takes it."""

import csv
import json

from wsolstudio.core.box import Box
from wsolstudio.core.run import Example
from wsolstudio.imaging.identity import identify


def known_boxes(sample):
    """Each photo's boxes, by its picture."""
    truth = json.loads(sample.truth.read_text())
    tags = {category["id"]: category["name"] for category in truth["categories"]}
    pictures = {image["id"]: identify(sample.photos / image["file_name"]) for image in truth["images"]}
    boxes = {picture: [] for picture in pictures.values()}
    for item in truth["annotations"]:
        x, y, width, height = item["bbox"]
        boxes[pictures[item["image_id"]]].append(Box(tags[item["category_id"]], (x, y, x + width, y + height)))
    return boxes


def tagged_examples(sample):
    with sample.tags.open(newline="") as table:
        rows = list(csv.reader(table))[1:]
    return [Example(identify(sample.photos / name), frozenset(tags.split(";")) - {"empty"}) for name, tags in rows]
