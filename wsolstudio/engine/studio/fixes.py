"""What a person's boxes teach: where the heat belongs, which cues count, and how large each tag's boxes are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.cotraining.rects import moved, offsets_between, overlaps
from wsolstudio.engine.studio.candidates import CUE_WEIGHTS, Candidates
from wsolstudio.engine.studio.fitting import fit
from wsolstudio.engine.studio.heat import Contrast, ramp
from wsolstudio.extensions.tensors import rect_masks

HEAT_PHOTOS = 8
"""With boxes on this many photos of a tag, they have half the say in its heat, and they never have more."""
CUE_PULL = 1.0
SIZE_WEIGHT = 2.5
USUAL_SIZE_SPREAD = 0.8
LEAST_SHARPNESS = 0.6
"""A tag whose boxes vary more than this allows comes in all sizes, and a few boxes would only mislead."""
SHARPNESS_GAIN = 2.5
MARGIN_PHOTOS = 5
CORE = 0.15
"""The share of a box's sides that is left out at each edge, where there is mostly background."""


def corrected_contrast(contrast: Contrast, given: Objects, patches_of: Callable[[int], Tensor]) -> Contrast:
    """`given.photos` are what `patches_of` takes."""
    sums, counts = torch.zeros(2, *contrast.objects.shape), torch.zeros(len(contrast.objects), 1)
    for photo in given.photos.unique().tolist():
        patches, here = patches_of(photo), given[given.photos == photo]
        for tag in here.tags.unique().tolist():
            rects = here.rects[here.tags == tag]
            trim = CORE * (rects[:, 2:] - rects[:, :2])
            cores, wholes = (
                rect_masks(some, patches.shape[0], patches.shape[1]).flatten(1)
                for some in (rects + torch.cat([trim, -trim], 1), rects)
            )
            inside = F.normalize(cores, p=1, dim=1).mean(0)
            outside = 1 - wholes.amax(0)
            sums[:, tag] += torch.stack([inside, outside / outside.sum().clamp(min=1)]) @ patches.flatten(0, 1)
            counts[tag] += 1
    say = (counts / HEAT_PHOTOS).clamp(max=1) / 2
    objects, surroundings = sums / counts.clamp(min=1)
    return replace(
        contrast,
        objects=contrast.objects.lerp(objects, say),
        surroundings=contrast.surroundings.lerp(surroundings, say),
    )


@dataclass(frozen=True)
class Taste:
    """What this person means by each tag. With no boxes from them, it changes nothing."""

    cue_weights: Tensor
    waived: Tensor
    """(tags, cues) each: a cue's weight, and the share of it that does not count since the tag comes in crowds."""
    size: Tensor
    size_sharpness: Tensor
    """(tags, 2) each: the usual logarithms of a box's area and aspect, and how much straying from them costs."""
    margin: Tensor
    """(tags, 4): offsets from a chosen candidate to the box that the person would draw."""

    @classmethod
    def default(cls, tags: int) -> Taste:
        weights = torch.tensor(list(CUE_WEIGHTS.values())).repeat(tags, 1)
        return cls(weights, torch.zeros_like(weights), torch.zeros(tags, 2), torch.zeros(tags, 2), torch.zeros(tags, 4))

    def untaught(self) -> Taste:
        """Without what this person's boxes taught."""
        return replace(self.default(len(self.waived)), waived=self.waived)

    def priors(self, candidates: Candidates) -> Tensor:
        """(bags, candidates) logarithms."""
        tags = candidates.tags
        strays = (_size(candidates.rects) - self.size[tags, None]).square() * self.size_sharpness[tags, None]
        weights = self.cue_weights[tags] * (1 - self.waived[tags])
        # A heavy tail: an object of an unusual size is still an object.
        return (candidates.cues @ weights[..., None])[..., 0] - SIZE_WEIGHT * (1 + strays).log().sum(2)

    def adjusted(self, rects: Tensor, tags: Tensor) -> Tensor:
        """(bags, n, 4) rects with their tags' margins."""
        return moved(rects, self.margin[tags, None]) if self.margin.any() else rects


def learn_taste(candidates: Candidates, given: Objects, tags: int) -> Taste:
    """`given.photos` are bags of `candidates`."""
    taste = Taste.default(tags)
    if not len(given):
        return taste
    # A photo's boxes are alike, so a crowded photo does not count for more than the root of its boxes.
    weights = given.photos.bincount()[given.photos].float().rsqrt()
    sizes = _size(given.rects)
    count = _by_tag(weights[:, None], given, tags)
    size = _by_tag(weights[:, None] * sizes, given, tags) / count.clamp(min=1e-3)
    scatter = _by_tag(weights[:, None] * (sizes - size[given.tags]).square(), given, tags)
    sharpness = count / (count + 3) * (count + 1) / (scatter + 2 * USUAL_SIZE_SPREAD**2) / 3
    sharpness = SHARPNESS_GAIN * (sharpness - LEAST_SHARPNESS).clamp(min=0)
    bags = candidates[given.photos]
    ious = overlaps(bags.rects, given.rects[:, None]) * bags.present
    taste = replace(taste, cue_weights=_cue_weights(taste, bags, ious, weights), size=size, size_sharpness=sharpness)

    chosen = taste.priors(bags).masked_fill(ious < 0.3, -torch.inf).argmax(1)
    offsets = offsets_between(bags.rects[torch.arange(len(bags)), chosen], given.rects).clamp(-3, 3)
    weights = (weights * (ious.amax(1) >= 0.3))[:, None]
    margin = _by_tag(weights * offsets, given, tags) / (_by_tag(weights, given, tags) + MARGIN_PHOTOS)
    return replace(taste, margin=margin * torch.tensor([0, 0, 1, 1]))


def _cue_weights(taste: Taste, bags: Candidates, ious: Tensor, weights: Tensor) -> Tensor:
    """Each box's own candidates should beat those nested with them, and those that are on none of the photo's boxes."""
    right = ramp(ious, 0.4, 0.7)
    rivals = bags.present & (bags.nested[torch.arange(len(bags)), ious.argmax(1)] | (ious > 0.2))
    usable = right.amax(1) > 0
    bags, right, rivals, weights = bags[usable], right[usable], rivals[usable], weights[usable]
    shared, own = (
        nn.Parameter(torch.zeros_like(taste.cue_weights[0])),
        nn.Parameter(torch.zeros_like(taste.cue_weights)),
    )

    def loss() -> Tensor:
        priors = replace(taste, cue_weights=taste.cue_weights + shared + own).priors(bags)
        chance = (priors.masked_fill(~rivals, -torch.inf).softmax(1) * right).sum(1)
        return -(weights * (chance + 0.03).log()).sum() + CUE_PULL * (shared.square().sum() + 2 * own.square().sum())

    fit([shared, own], loss)
    return (taste.cue_weights + shared + own).detach()


def _size(rects: Tensor) -> Tensor:
    width, height = (rects[..., 2:] - rects[..., :2]).clamp(min=0.005).log().unbind(-1)
    return torch.stack([(width + height) / 2, width - height], -1)


def _by_tag(values: Tensor, given: Objects, tags: int) -> Tensor:
    return values.new_zeros(tags, values.shape[1]).index_add_(0, given.tags, values)


def as_bags(given: Objects, bag_photos: Sequence[int], bag_tags: Tensor) -> Objects:
    """The same boxes with bags in place of photos, less those that have no bag."""
    numbers = {pair: bag for bag, pair in enumerate(zip(bag_photos, bag_tags.tolist(), strict=True))}
    pairs = zip(given.photos.tolist(), given.tags.tolist(), strict=True)
    bags = torch.tensor([numbers.get(pair, -1) for pair in pairs], dtype=torch.long)
    return replace(given, photos=bags)[bags >= 0]
