"""SAM's masks as proposals."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import nms

from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.model import Pixels
from wsolstudio.extensions.proposals import Proposals, ProposalSource, Scene
from wsolstudio.extensions.segmenter import Prompt
from wsolstudio.extensions.tensors import clean_masks, mask_rects
from wsolstudio_builtins.sam import Embedding, Sam
from wsolstudio_builtins.sam_prompts import first_prompts, unexplained_peaks

SAME_RECT_IOU = 0.9
SECOND_LOOKS = 2
WHOLENESS = (1.0, 0.33, 0.43)
"""Of SAM's three answers to a point. The first is the largest, and far more often a whole object."""
RECT_WHOLENESS = 0.33
"""SAM fills a rect whether or not it is round one object."""


@dataclass(frozen=True)
class Answers:
    """SAM's masks for some prompts. From a GPU they are still on their way until the device has been awaited."""

    masks: Tensor
    rects: Tensor
    scores: Tensor
    wholeness: Tensor

    @classmethod
    def of(cls, logits: Tensor, ious: Tensor, wholeness: Tensor) -> Answers:
        logits = logits.flatten(0, 1)
        masks = logits > 0
        # A mask is stable if moving the cut hardly changes it.
        inner, outer = ((logits > cut).view(torch.uint8).sum((1, 2), dtype=torch.int16) for cut in (1, -1))
        parts = masks, mask_rects(masks), ious.flatten() * inner / outer.clamp(min=1)
        masks, rects, scores = (part.to("cpu", non_blocking=part.is_cuda) for part in parts)
        return cls(masks, rects, scores, wholeness)

    def split(self, prompts: Sequence[Tensor]) -> list[Answers]:
        """For each photo's prompts."""
        counts = [len(some) * len(self.masks) // sum(map(len, prompts)) for some in prompts]
        return list(map(Answers, *(getattr(self, field.name).split(counts) for field in fields(self)), strict=True))

    def proposals(self, scene: Scene) -> Proposals:
        keep = nms(self.rects, self.scores, SAME_RECT_IOU)
        masks = clean_masks(self.masks[keep])
        shares = F.adaptive_avg_pool2d(masks.float(), (scene.features.shape[0], scene.features.shape[1]))
        return Proposals(mask_rects(masks), self.scores[keep], shares, self.wholeness[keep])


class SamProposals(ProposalSource):
    weights = Sam.weights
    uses_features = True
    uses_hints = True
    seconds = 0.5

    def __init__(self, device: torch.device, dtype: torch.dtype, monitor: Monitor) -> None:
        super().__init__(device, dtype, monitor)
        self.sam = Sam(device, dtype, monitor)

    def propose(self, pixels: Pixels, features: Tensor, hints: Tensor | None) -> Proposals:
        return self.propose_batch([Scene(pixels, features, hints)])[0]

    def propose_batch(self, scenes: Sequence[Scene]) -> list[Proposals]:
        """Each look is asked of every photo before any answer is read, so the device is awaited once a look."""
        embeddings = self.sam.embed_batch([scene.pixels for scene in scenes])
        points, rects = zip(*(first_prompts(scene.features, scene.hints) for scene in scenes), strict=True)
        in_rects = self._in_rects(embeddings, rects)
        found: list[list[Proposals]] = [[] for _ in scenes]
        asked, to_ask = list(points), dict(enumerate(points))
        for looks_left in reversed(range(1 + SECOND_LOOKS)):
            if not to_ask:
                break
            seen = [embeddings[photo] for photo in to_ask]
            answers = dict(zip(to_ask, self._at_points(seen, list(to_ask.values())), strict=True))
            torch.get_device_module(self.device).synchronize()
            to_ask = {}
            for photo, answer in answers.items():
                found[photo].append(answer.proposals(scenes[photo]))
                # In a crowd the first points reach only a few objects.
                hints = scenes[photo].hints
                if looks_left and hints is not None:
                    peaks = unexplained_peaks(hints, _joined(found[photo]), asked[photo])
                    if len(peaks):
                        to_ask[photo], asked[photo] = peaks, torch.cat([asked[photo], peaks])
        return [
            _joined([*parts, answer.proposals(scene)])
            for parts, answer, scene in zip(found, in_rects, scenes, strict=True)
        ]

    def _at_points(self, embeddings: Sequence[Embedding], points: Sequence[Tensor]) -> list[Answers]:
        logits, ious = self._segment(embeddings, points, [Prompt.INSIDE])
        return Answers.of(logits[:, 1:], ious[:, 1:], torch.tensor(WHOLENESS).repeat(len(ious))).split(points)

    def _in_rects(self, embeddings: Sequence[Embedding], rects: Sequence[Tensor]) -> list[Answers]:
        logits, ious = self._segment(embeddings, rects, [Prompt.TOP_LEFT, Prompt.BOTTOM_RIGHT])
        return Answers.of(logits, ious, torch.full((ious.numel(),), RECT_WHOLENESS)).split(rects)

    def _segment(
        self, embeddings: Sequence[Embedding], prompts: Sequence[Tensor], kinds: Sequence[Prompt]
    ) -> tuple[Tensor, Tensor]:
        """Each photo has some prompts, and each prompt a point of each kind."""
        seen = [embedding for embedding, some in zip(embeddings, prompts, strict=True) for _ in range(len(some))]
        points = torch.cat(list(prompts)).view(len(seen), -1, 2)
        return self.sam.segment_batch(seen, points, torch.tensor(kinds).repeat(len(seen), 1))


def _joined(parts: list[Proposals]) -> Proposals:
    rects, scores, masks, wholeness = (
        torch.cat([getattr(part, field.name) for part in parts]) for field in fields(Proposals)
    )
    keep = nms(rects, scores, SAME_RECT_IOU)
    return Proposals(rects[keep], scores[keep], masks[keep], wholeness[keep])
