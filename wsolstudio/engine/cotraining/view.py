"""One view's classifier and box regressor, and what they say of some photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from wsolstudio.engine.cotraining.bags import Bags, Objects
from wsolstudio.engine.cotraining.rects import moved
from wsolstudio.engine.devices import mixed_precision


def as_input(stored: Tensor) -> Tensor:
    """Features in the type that layers take here, whatever type they are stored in."""
    return stored.to(torch.bfloat16 if torch.is_autocast_enabled(stored.device.type) else torch.float32)


class View(nn.Module):
    """Fast R-CNN's two branches on a body, which turns (n, ...) inputs into (n, `width`) features."""

    def __init__(self, body: nn.Module, width: int, tags: int) -> None:
        super().__init__()
        self.body = body
        self.branches = nn.Linear(width, tags + 1 + 4)
        nn.init.zeros_(self.branches.weight)
        nn.init.zeros_(self.branches.bias)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """(n, tags + 1) logits, the background's last, and (n, 4) offsets, which all tags share."""
        with mixed_precision(inputs.device):
            outputs = self.branches(self.body(as_input(inputs))).float()
        return outputs[:, :-4], outputs[:, -4:]


@dataclass(frozen=True)
class Outputs:
    scores: Tensor
    """(photos, proposals, tags): the probability that the proposal is an object of the tag; 0 for padding."""
    rects: Tensor
    """(photos, proposals, 4), after the regressor."""


@torch.no_grad()
def look(views: Sequence[nn.Module] | nn.ModuleList, bags: Bags) -> list[Outputs]:
    """What each view, in evaluation mode, says of a few photos."""
    found = []
    for view, inputs in zip(views, bags.inputs, strict=True):
        logits, offsets = (part.unflatten(0, bags.present.shape) for part in view(inputs.flatten(0, 1)))
        found.append(Outputs(logits.softmax(-1)[..., :-1] * bags.present[..., None], moved(bags.rects, offsets)))
    return found


def mean_outputs(outputs: Sequence[Outputs]) -> Outputs:
    return Outputs(
        torch.stack([one.scores for one in outputs]).mean(0), torch.stack([one.rects for one in outputs]).mean(0)
    )


def best_objects(outputs: Outputs, bags: Bags) -> Objects:
    """The best-scored proposal for each tag of each photo that has proposals, weighted by its score."""
    photos, tags = (bags.tags & bags.present.any(1, keepdim=True)).nonzero().unbind(1)
    scores, best = outputs.scores[photos, :, tags].max(1)
    return Objects.located(photos, tags, outputs.rects[photos, best], scores)
