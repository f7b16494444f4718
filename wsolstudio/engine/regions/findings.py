"""From a head's scores for one photo's proposals to its boxes, their evidence and the doubt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torchvision.ops import batched_nms

from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Evidence, Example, Finding
from wsolstudio.engine.cotraining.rects import areas, in_pixels, intersections, mean_overlap, overlaps
from wsolstudio.engine.cotraining.view import Outputs
from wsolstudio.engine.regions.sample import as_shares

NMS_IOU = 0.3
CANDIDATES = 400
MOST_DETECTIONS = 100
PROPOSALS_SHOWN = 30
SAME_OBJECT_IOU = 0.5
NESTED_SHARE = 0.6
SEEMS_PRESENT = 0.5
TAG_FAULT = 0.9
WEAK_SCORE = 0.4
WEAK_AGREEMENT = 0.6


@dataclass(frozen=True)
class Judgement:
    """What a method says of a photo that has proposals. On the CPU."""

    rects: Tensor
    """(proposals, 4), as shares of the photo."""
    scores: Tensor
    """(proposals, tags): the paper's detection scores, by which proposals are ranked."""
    chances: Tensor
    """(proposals, tags): how likely each would be a correct box."""
    presence: Tensor
    """(tags,): how likely the photo is to show each."""
    rounds: Sequence[Sequence[Outputs]] = field(default_factory=list)
    """Each view's outputs after each round, without the dimension of photos."""


def detections(judgement: Judgement, picture: Picture, tags: Sequence[str]) -> Finding:
    scores, places = judgement.scores.flatten().topk(min(CANDIDATES, judgement.scores.numel()))
    rects, numbers = judgement.rects[places // len(tags)], places % len(tags)
    kept = batched_nms(rects, scores, numbers, NMS_IOU)[:MOST_DETECTIONS]
    found = zip(numbers[kept].tolist(), _in_pixels(rects[kept], picture).tolist(), scores[kept].tolist(), strict=True)
    return Finding(picture.key, tuple(Box(tags[number], tuple(rect), score) for number, rect, score in found))


def located(judgement: Judgement, masks: Tensor, example: Example, tags: Sequence[str], further: float) -> Finding:
    """The best box of each tag, and any other object whose chance is over `further`."""
    presence = dict(zip(tags, judgement.presence.tolist(), strict=True))
    wanted = {tag for tag in tags if presence[tag] > SEEMS_PRESENT} if example.tags is None else example.tags
    boxes: list[Box] = []
    evidence, reasons, certainties = [], [], []
    for number, tag in enumerate(tags):
        if tag not in wanted:
            continue
        evidence.append(_evidence(judgement, masks, example.picture, number, tag))
        found = _boxes(judgement, example, number, tag, further)
        boxes += found
        if not any(box.tag == tag and box.state.confirmed for box in example.decisions):
            certainties.append(found[0].score * evidence[-1].agreement if found else 0)
            reasons += _reasons(tag, found, evidence[-1].agreement)
    faults = {} if example.tags is None else {tag: abs((tag in wanted) - presence[tag]) for tag in tags}
    faults = {tag: likelihood for tag, likelihood in faults.items() if likelihood > TAG_FAULT}
    reasons += [
        f"It does not seem to show “{tag}”." if tag in wanted else f"It seems to show “{tag}” too." for tag in faults
    ]
    boxes.sort(key=lambda box: -box.score)
    return Finding(
        example.picture.key, tuple(boxes), tuple(evidence), 1 - math.prod(certainties), tuple(reasons), faults
    )


def _boxes(judgement: Judgement, example: Example, number: int, tag: str, further: float) -> list[Box]:
    rects, chances = judgement.rects, judgement.chances[:, number]
    rejected = [box.rect for box in example.decisions if box.tag == tag and box.state is BoxState.REJECTED]
    free = (overlaps(rects[:, None], as_shares(rejected, example.picture)) < SAME_OBJECT_IOU).all(1)
    boxes = []
    while free.any():
        best = int(judgement.scores[:, number].masked_fill(~free, -1).argmax())
        boxes.append(Box(tag, tuple(_in_pixels(rects[best], example.picture).tolist()), float(chances[best])))
        # A part of a boxed object, or a group that holds it, is not another object.
        nested = intersections(rects, rects[best]) >= NESTED_SHARE * areas(rects).minimum(areas(rects[best]))
        free &= ~nested & (overlaps(rects, rects[best]) < NMS_IOU) & (chances > further)
    return boxes


def _reasons(tag: str, boxes: Sequence[Box], agreement: float) -> list[str]:
    if not boxes:
        return [f"Every proposal for “{tag}” was rejected."]
    weak = [f"No proposal stands out as “{tag}”."] * (boxes[0].score < WEAK_SCORE)
    return weak + [f"The views disagree on where “{tag}” is."] * (agreement < WEAK_AGREEMENT)


def _evidence(judgement: Judgement, masks: Tensor, picture: Picture, number: int, tag: str) -> Evidence:
    def scored(rects: Tensor, scores: Tensor, count: int) -> Tensor:
        values, best = scores[:, number].topk(min(count, len(scores)))
        return torch.cat([_in_pixels(rects[best], picture), values[:, None]], 1)

    heat = torch.tensordot(judgement.scores[:, number], masks, 1)
    rounds = [torch.cat([scored(view.rects, view.scores, 1) for view in views]) for views in judgement.rounds]
    return Evidence(
        tag,
        heat=(255 * (heat / heat.max()).nan_to_num()).round().to(torch.uint8).numpy(),
        proposals=scored(judgement.rects, judgement.scores, PROPOSALS_SHOWN).numpy(),
        views=(torch.stack(rounds) if rounds else torch.zeros(0, 3, 5)).numpy(),
        agreement=float(mean_overlap(rounds[-1][:, :4])) if rounds else 1.0,
    )


def _in_pixels(rects: Tensor, picture: Picture) -> Tensor:
    return rects * in_pixels(picture)
