"""Section 3.2, initial object instances: phase one's proposals vote for a heat map, whose hot part is the seed."""

import torch
from torch import Tensor

from wsolstudio.core.progress import Monitor
from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.ml_locnet.two_stream import TwoStream
from wsolstudio.engine.regions.sample import Sample
from wsolstudio.extensions.tensors import components, mask_rects, spans

HEAT_SIDE = 64
THRESHOLD = 0.5


def voted_heat(rects: Tensor, scores: Tensor, side: int = HEAT_SIDE) -> Tensor:
    """H(p) = Σ x D(p) / Z: (n, side, side) from (n, proposals, 4) rects and their (n, proposals) scores."""
    down, across = spans(rects[..., 1], rects[..., 3], side), spans(rects[..., 0], rects[..., 2], side)
    heat = (down * scores[..., None]).mT @ across
    return (heat / heat.amax((1, 2), keepdim=True)).nan_to_num(1)


def hottest_rects(heat: Tensor) -> Tensor:
    """(n, 4): the tightest rect round the largest connected part of each map that is over the threshold."""
    hot = (heat >= THRESHOLD).cpu()
    for mask in hot:
        parts = components(mask)
        mask.copy_(parts[parts.sum((1, 2)).argmax()])
    return mask_rects(hot).to(heat.device)


@torch.no_grad()
def find_seeds(network: TwoStream, sample: Sample, monitor: Monitor) -> Objects:
    """One for each tag of each photo, weighted by phase one's belief that the tag is there."""
    found = []
    for some in sample.bags.slices():
        monitor.check()
        bags = sample.bags[some]
        photos, tags = bags.tags.nonzero().unbind(1)
        scores = network.score(bags.inputs, sample.objectness[some])[photos, tags]
        rects = hottest_rects(voted_heat(bags.rects[photos], scores))
        found.append(Objects.located(photos + some.start, tags, rects, scores.sum(1)))
    return Objects.joined(found)
