"""Section 3.1, phase one: the views' concatenated features, the two-stream head, and region dropout."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from wsolstudio.core.progress import Monitor
from wsolstudio.engine.cotraining.view import as_input
from wsolstudio.engine.descent import descend
from wsolstudio.engine.devices import mixed_precision
from wsolstudio.engine.ml_locnet.views import Outlook, contrast
from wsolstudio.engine.regions.dropout import SharedDropout
from wsolstudio.engine.regions.projection import CHANNELS
from wsolstudio.engine.regions.sample import NEVER, Sample

MOST_STEPS = 400
PHOTOS_A_STEP = 32
RATE = 2e-3
DECAY = 0.05
DROPOUT = 0.3
REGION_DROPOUT = 0.5
CERTAIN = 1e-6


class TwoStream(nn.Module):
    def __init__(self, outlooks: Sequence[Outlook], tags: int) -> None:
        super().__init__()
        widths = [outlook.width // 2 for outlook in outlooks]
        self.blocks = nn.ModuleList(nn.Linear(CHANNELS, width, bias=False) for width in widths)
        self.alphas = nn.Parameter(torch.full((len(widths),), 1 / len(widths)))
        self.dropout = SharedDropout(DROPOUT)
        self.streams = nn.Linear(sum(widths), 2 * tags)
        nn.init.zeros_(self.streams.weight)
        nn.init.zeros_(self.streams.bias)

    def forward(self, contrasts: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """The logits of fc8C and fc8R, each (photos, tags, proposals), from what `contrast` gives of each view."""
        with mixed_precision(self.alphas.device):
            parts = zip(self.alphas, self.blocks, contrasts, strict=True)
            phi = torch.cat([alpha * block(self.dropout(as_input(seen))) for alpha, block, seen in parts], -1)
            classes, regions = self.streams(self.dropout(phi)).float().mT.contiguous().chunk(2, 1)
        return classes, regions

    def score(self, inputs: Sequence[Tensor], objectness: Tensor) -> Tensor:
        """(photos, tags, proposals) x of equation 1, from each view's `Outlook.describe`."""
        classes, regions = self([contrast(seen) for seen in inputs])
        return region_scores(classes, regions + objectness[:, None])


def class_shares(classes: Tensor) -> Tensor:
    """Equation 1's softmax over tags, with one more, of logit 0, for background: else a single tag always gets 1."""
    return nn.functional.pad(classes, (0, 0, 0, 1)).softmax(1)[:, :-1]


def region_scores(classes: Tensor, regions: Tensor) -> Tensor:
    """Equation 1, for (photos, tags, proposals) logits."""
    return class_shares(classes) * regions.softmax(2)


def binary_log_loss(scores: Tensor, tags: Tensor) -> Tensor:
    """Equation 2, with the minus sign that the paper leaves out, as a mean over photos."""
    y = torch.where(tags, 1.0, -1.0)
    return -(y * (scores.sum(2) - 0.5) + 0.5).clamp(min=0).add(CERTAIN).log().sum(1).mean()


def drop_regions(objectness: Tensor, count: int) -> Tensor:
    """(photos, `count`) indices of proposals at random. Padding is taken only where there are no more."""
    return (torch.rand_like(objectness) + (objectness > NEVER)).topk(count, sorted=False).indices


def train_two_stream(network: TwoStream, sample: Sample, region_dropout: bool, monitor: Monitor) -> None:
    present = sample.bags.present
    # The same number from every photo, which is half of the usual, keeps the mini-batch one dense block.
    kept = math.ceil((1 - REGION_DROPOUT) * present.sum() / len(present)) if region_dropout else present.shape[1]

    def loss() -> Tensor:
        photos, objectness, tags = sample.draw(PHOTOS_A_STEP)
        regions = drop_regions(objectness, kept)
        rows = (photos[:, None] * present.shape[1] + regions).flatten()
        inputs = [seen.flatten(0, 1).index_select(0, rows).unflatten(0, regions.shape) for seen in sample.bags.inputs]
        return binary_log_loss(network.score(inputs, objectness.gather(1, regions)), tags)

    descend(network.to(present.device), loss, sample.steps(MOST_STEPS), RATE, DECAY, monitor, "Learning from the tags")
