"""ML-LocNet's table 1 and its control with identical views, for benchmarks/papers.py."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from sets import PhotoSet
from torch import nn

from wsolstudio.core.box import Box
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Finding, Settings
from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.cotraining.view import Outputs, best_objects, look, mean_outputs
from wsolstudio.engine.ml_locnet.method import MlLocNet
from wsolstudio.engine.ml_locnet.refinement import new_views, refine, schedule_for
from wsolstudio.engine.ml_locnet.seeds import find_seeds
from wsolstudio.engine.ml_locnet.two_stream import TwoStream, train_two_stream
from wsolstudio.engine.ml_locnet.views import OUTLOOKS
from wsolstudio.engine.regions.sample import Sample
from wsolstudio.engine.workshop import Workshop

ONE_VIEW, THREE_VIEWS, IDENTICAL_VIEWS = (0,), (0, 1, 2), (0, 0, 0)


class Ablations:
    """All runs share the pooled features, and those of phase two share one phase one."""

    def __init__(self, photos: PhotoSet, device: str) -> None:
        self.photos, self.monitor = photos, Monitor()
        self.tags = sorted({tag for example in photos.examples for tag in example.tags or ()})
        method = MlLocNet(Workshop(device, self.monitor), Settings("ml-locnet"), self.tags)
        torch.manual_seed(0)
        self.sample, _ = method.gather(photos.examples)
        self.pictures = [picture for picture in photos.pictures if len(method.reader.proposals(picture).rects)]

    def run(self, seed: int) -> Iterator[tuple[str, float | None, float]]:
        """Each design's name, its CorLoc in the paper, and its CorLoc here."""
        yield "Phase one, one view", 52.5, self._phase_one(seed, ONE_VIEW, region_dropout=False)[1]
        yield "+ three views", 57.1, self._phase_one(seed, THREE_VIEWS, region_dropout=False)[1]
        network, corloc = self._phase_one(seed, THREE_VIEWS, region_dropout=True)
        yield "+ region dropout", 57.9, corloc
        seeds = find_seeds(network, self.sample, self.monitor)
        yield "Its seeds", None, self._corloc(seeds)
        yield "Phase two, one view", 58.2, self._phase_two(seed, ONE_VIEW, seeds, own_batches=False, weighted=False)
        yield "+ co-training", 61.6, self._phase_two(seed, THREE_VIEWS, seeds, own_batches=False, weighted=False)
        yield "+ own mini-batches", 62.8, self._phase_two(seed, THREE_VIEWS, seeds, own_batches=True, weighted=False)
        yield "+ weighted loss", 63.7, self._phase_two(seed, THREE_VIEWS, seeds, own_batches=True, weighted=True)
        yield "Control: identical views in phase one", 56.2, self._phase_one(seed, IDENTICAL_VIEWS, True)[1]
        yield "Control: identical views in phase two", 58.9, self._phase_two(seed, IDENTICAL_VIEWS, seeds, True, True)

    def _phase_one(self, seed: int, views: Sequence[int], region_dropout: bool) -> tuple[TwoStream, float]:
        torch.manual_seed(seed)
        sample, network = self._seen_by(views), TwoStream([OUTLOOKS[view] for view in views], len(self.tags))
        network.blocks = _start_alike(network.blocks, views)
        train_two_stream(network, sample, region_dropout, self.monitor)
        with torch.no_grad():
            scores = network.score(sample.bags.inputs, sample.objectness).mT
        return network, self._corloc(best_objects(Outputs(scores, sample.bags.rects), sample.bags))

    def _phase_two(self, seed: int, views: Sequence[int], seeds: Objects, own_batches: bool, weighted: bool) -> float:
        torch.manual_seed(seed)
        bags = self._seen_by(views).bags
        team = _start_alike(new_views([OUTLOOKS[view] for view in views], len(self.tags)), views)
        refine(team, bags, seeds, replace(schedule_for(bags), own_batches=own_batches, weighted=weighted), self.monitor)
        return self._corloc(best_objects(mean_outputs(look(team, bags)), bags))

    def _seen_by(self, views: Sequence[int]) -> Sample:
        bags = self.sample.bags
        return replace(self.sample, bags=replace(bags, inputs=tuple(bags.inputs[view] for view in views)))

    def _corloc(self, objects: Objects) -> float:
        boxes: list[list[Box]] = [[] for _ in self.pictures]
        for photo, tag, rect in zip(objects.photos.tolist(), objects.tags.tolist(), objects.rects.cpu(), strict=True):
            size = torch.tensor([self.pictures[photo].width, self.pictures[photo].height] * 2)
            boxes[photo].append(Box(self.tags[tag], tuple((rect * size).tolist())))
        findings = (Finding(picture.key, tuple(found)) for picture, found in zip(self.pictures, boxes, strict=True))
        return self.photos.score(findings).corloc


def _start_alike(modules: nn.ModuleList, views: Sequence[int]) -> nn.ModuleList:
    """Views that see the same also start from the same weights, as in the paper's control."""
    return nn.ModuleList(copy.deepcopy(modules[views.index(view)]) for view in views)
