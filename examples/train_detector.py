"""Trains torchvision's Faster R-CNN on a VOC export, and prints its AP50 on the export's validation photos.

The detector is small enough for a laptop's CPU. Its backbone has seen ImageNet's tags, and no box.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from torchvision.datasets import VOCDetection
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FasterRCNN, FastRCNNPredictor, TwoMLPHead
from torchvision.ops import FeaturePyramidNetwork, MultiScaleRoIAlign
from torchvision.transforms.functional import to_tensor

from wsolstudio.core.box import Box
from wsolstudio.core.metrics import score_boxes
from wsolstudio.core.progress import Monitor
from wsolstudio.engine.devices import mixed_precision
from wsolstudio.extensions.weights import Weights

BACKBONE = Weights(
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    ("model.safetensors",),
    47_000_000,
    "Apache-2.0",
)
CHANNELS, POOLED_SIDE, HIDDEN = 128, 7, 256
BATCH = 8
LEARNING_RATE = 1e-3


def boxes_of(annotation: dict[str, Any]) -> list[Box]:
    boxes = []
    for item in annotation["annotation"]["object"]:
        x0, y0, x1, y1 = (float(item["bndbox"][corner]) for corner in ("xmin", "ymin", "xmax", "ymax"))
        rect = x0 - 1, y0 - 1, x1, y1  # VOC counts from 1 and includes both ends.
        boxes.append(Box(item["name"], rect, difficult=item["difficult"] == "1", crowd="iscrowd" in item))
    return boxes


def read_split(export: Path, split: str) -> VOCDetection:
    """Each item is a picture, [3, height, width] from 0 to 1, and its boxes."""
    return VOCDetection(export, image_set=split, transform=to_tensor, target_transform=boxes_of)


class Pyramid(nn.Module):
    """The backbone's features at strides 16 and 32."""

    out_channels = CHANNELS

    def __init__(self) -> None:
        super().__init__()
        name, file = BACKBONE.repo.removeprefix("timm/"), str(BACKBONE.fetch(Monitor()) / BACKBONE.files[0])
        self.body = timm.create_model(
            name, pretrained=True, pretrained_cfg_overlay={"file": file}, features_only=True, out_indices=(3, 4)
        )
        for early in (self.body.conv1, self.body.bn1, self.body.layer1):
            early.requires_grad_(False)
        self.merge = FeaturePyramidNetwork(self.body.feature_info.channels(), CHANNELS)

    def forward(self, pictures: Tensor) -> dict[str, Tensor]:
        with mixed_precision(pictures.device):  # Only here: in bfloat16, a box's corners would be pixels off.
            fine, coarse = self.body(pictures.contiguous(memory_format=torch.channels_last))
            levels = self.merge({"fine": fine, "coarse": coarse})
        return {name: level.float().contiguous() for name, level in levels.items()}


class Detector(FasterRCNN):
    def __init__(self, tags: list[str], side: int) -> None:
        super().__init__(
            Pyramid(),
            fixed_size=(side, side),
            rpn_anchor_generator=AnchorGenerator(
                ((side // 8, side // 4), (side // 2, side * 3 // 4)), ((0.5, 1, 2),) * 2
            ),
            rpn_pre_nms_top_n_train=300,
            rpn_post_nms_top_n_test=100,
            box_roi_pool=MultiScaleRoIAlign(["fine"], POOLED_SIDE, sampling_ratio=2),
            box_head=TwoMLPHead(CHANNELS * POOLED_SIDE**2, HIDDEN),
            box_predictor=FastRCNNPredictor(HIDDEN, len(tags) + 1),
            box_batch_size_per_image=64,
        )
        self.tags = tags
        """Label 0 is the background, and label 1 the first of these."""


def lesson(picture: Tensor, boxes: list[Box], tags: list[str], device: str) -> tuple[Tensor, dict[str, Tensor]]:
    """A picture and its target as torchvision takes them, mirrored half of the time."""
    boxes = [box for box in boxes if not box.crowd]
    rects = torch.tensor([box.rect for box in boxes]).reshape(-1, 4)
    labels = torch.tensor([tags.index(box.tag) + 1 for box in boxes], dtype=torch.int64)
    if torch.rand(()) < 0.5:
        picture = picture.flip(2)
        rects[:, [0, 2]] = picture.shape[2] - rects[:, [2, 0]]
    return picture.to(device), {"boxes": rects.to(device), "labels": labels.to(device)}


def train(export: Path, epochs: int, side: int, device: str, seed: int = 0) -> Detector:
    torch.manual_seed(seed)
    photos = read_split(export, "train")
    tags = sorted({box.tag for _, boxes in photos for box in boxes})
    detector = Detector(tags, side).to(device).train()
    batches = DataLoader(photos, BATCH, shuffle=True, collate_fn=list)
    optimizer = torch.optim.AdamW(detector.parameters(), LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, epochs * len(batches))
    for epoch in range(1, epochs + 1):
        total = 0.0
        for batch in batches:
            pictures, targets = zip(*(lesson(picture, boxes, tags, device) for picture, boxes in batch), strict=True)
            loss = torch.stack([*detector(pictures, targets).values()]).sum()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            total += loss.item()
        print(f"Epoch {epoch} of {epochs}: loss {total / len(batches):.3f}", file=sys.stderr)
    return detector.eval()


@torch.no_grad()
def detect(detector: Detector, picture: Tensor) -> Iterator[Box]:
    [found] = detector([picture.to(next(detector.parameters()).device)])
    for rect, label, score in zip(*(found[key].tolist() for key in ("boxes", "labels", "scores")), strict=True):
        yield Box(detector.tags[label - 1], tuple(rect), score)


def ap50(detector: Detector, photos: VOCDetection) -> float:
    return score_boxes((list(detect(detector, picture)), known) for picture, known in photos).overall.ap50


def add_training_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--epochs", type=int, default=12)
    parser.add_argument("--side", type=int, default=256, help="photos are resized to a square of this many pixels")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path, help="the folder that `wsolstudio export` wrote")
    parser.add_argument("--save", type=Path, metavar="FILE", help="keep the tags, the side and the weights here")
    add_training_options(parser)
    options = parser.parse_args(arguments)
    if not (options.export / "VOCdevkit").is_dir():
        parser.error(f"{options.export} is not a VOC export: make one with `wsolstudio export PROJECT OUT`")
    if not (held_out := read_split(options.export, "val")):
        parser.error("the export has no validation photos to score the detector on")

    detector = train(options.export, options.epochs, options.side, options.device)
    if options.save:
        options.save.parent.mkdir(parents=True, exist_ok=True)
        torch.save({"tags": detector.tags, "side": options.side, "weights": detector.state_dict()}, options.save)
    print(f"AP50 {ap50(detector, held_out):.1f} on {len(held_out)} held-out photos")


if __name__ == "__main__":
    main()
