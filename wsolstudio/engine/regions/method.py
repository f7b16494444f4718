"""A method that scores proposals which know nothing of the tags."""

import random
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

import torch
from torch import Tensor, nn

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Example, Finding
from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.method import Method
from wsolstudio.engine.reader import Links, aligned_features
from wsolstudio.engine.regions.findings import Judgement, detections, located
from wsolstudio.engine.regions.pooling import MOST_PROPOSALS, Pools
from wsolstudio.engine.regions.projection import Projection
from wsolstudio.engine.regions.sample import Described, Sample, given_objects

PROJECTION_PHOTOS = 300
PROJECTION_PATCHES = 60_000


class RegionMethod(Method):
    links_by_quality: ClassVar[Mapping[str, Sequence[Links]]] = {
        "fast": [Links("dinov2-s", "segments")],
        "balanced": [Links("dinov2-s", "sam")],
        "best": [Links("dinov2-s", "sam")],
    }
    further_objects: ClassVar[float] = 1.0
    """A tag gets more than one box where others have a chance over this."""

    projection: Projection
    heads: nn.Module

    @abstractmethod
    def describe(self, pools: Pools) -> Sequence[Tensor]:
        """What the heads see of each proposal."""

    @abstractmethod
    def new_heads(self) -> nn.Module:
        """Untrained, and shaped as `fit` returns them."""

    @abstractmethod
    def fit(self, sample: Sample, given: Objects) -> nn.Module:
        """Heads trained on the tags and on the objects that a person gave."""

    @abstractmethod
    def judge(self, photo: Sample, with_rounds: bool) -> Judgement:
        """Of a sample of one photo."""

    @abstractmethod
    def classify(self, patches: Tensor) -> Tensor:
        """(..., tags) from 0 to 1 for (..., channels) patches, each taken as a whole region."""

    def features(self, picture: Picture) -> Tensor:
        """The mean over the scales."""
        return torch.stack(aligned_features(self.readers, picture)).mean(0)

    def train(self, examples: Sequence[Example]) -> None:
        self.heads = self.fit(*self.gather(examples))

    def gather(self, examples: Sequence[Example]) -> tuple[Sample, Objects]:
        """Fit the projection, and pool the proposals of the photos that have any."""
        workshop, monitor = self.workshop, self.workshop.monitor
        found = self.go_through(examples, self._count_proposals, "Finding proposals")
        counts = {example.picture: count for example, count in found}
        examples = [example for example in examples if counts.get(example.picture)]
        if not any(example.tags for example in examples):
            raise StudioError(
                f"The proposal source {self.reader.links.proposals!r} found nothing in any tagged photo. "
                "Choose another source."
            )
        pictures = [example.picture for example in examples]
        self.projection = self._fit_projection(pictures)
        tags = torch.tensor([[tag in (example.tags or ()) for tag in self.tags] for example in examples])
        described = workshop.each(lambda picture: Described.of(self._pools(picture), self.describe), pictures)
        sample = Sample.stack(
            monitor.track(described, "Describing the proposals", len(pictures)),
            tags.to(workshop.device),
            min(max(counts.values()), MOST_PROPOSALS),
        )
        return sample, given_objects(examples, self.tags, workshop.device)

    def locate(self, example: Example) -> Finding:
        pools = self._pools(example.picture)
        if not len(pools):
            reasons = ("No proposal was found in this photo.",) if example.tags else ()
            return Finding(example.picture.key, (), doubt=float(bool(reasons)), reasons=reasons)
        return located(self._judge(pools, with_rounds=True), pools.masks, example, self.tags, self.further_objects)

    def detect(self, picture: Picture) -> Finding:
        pools = self._pools(picture)
        if not len(pools):
            return Finding(picture.key, ())
        return detections(self._judge(pools, with_rounds=False), picture, self.tags)

    def tag_heat(self, picture: Picture) -> Tensor:
        patches = self.projection(self.reader.features(picture))
        return self.classify(patches.to(self.workshop.device)).permute(2, 0, 1).cpu()

    def state(self) -> dict[str, Tensor]:
        return {"mean": self.projection.mean, "axes": self.projection.axes, **self.heads.state_dict()}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        weights = dict(state)
        self.projection = Projection(weights.pop("mean"), weights.pop("axes"))
        self.heads = self.new_heads().to(self.workshop.device).eval()
        self.heads.load_state_dict(weights)

    def _count_proposals(self, example: Example) -> int:
        return len(self.reader.proposals(example.picture).rects)

    def _fit_projection(self, pictures: Sequence[Picture]) -> Projection:
        some = random.Random(self.settings.seed).sample(pictures, min(len(pictures), PROJECTION_PHOTOS))
        patches = (features.flatten(0, 1) for features in self.workshop.each(self.features, some))
        share = PROJECTION_PATCHES // len(some)
        return Projection.fit(torch.cat([photo[torch.randperm(len(photo))[:share]] for photo in patches]))

    def _pools(self, picture: Picture) -> Pools:
        return Pools(self.projection(self.features(picture)), self.reader.proposals(picture))

    def _judge(self, pools: Pools, with_rounds: bool) -> Judgement:
        no_tags = torch.zeros(1, len(self.tags), dtype=torch.bool, device=self.workshop.device)
        return self.judge(Sample.stack([Described.of(pools, self.describe)], no_tags, len(pools)), with_rounds)
