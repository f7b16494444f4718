"""Phase one: a linear classifier on each patch, learned from the tags."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wsolstudio.engine.studio.bank import Bank
from wsolstudio.engine.workshop import Workshop

STEPS = 300
BATCH = 32
TOP_PATCHES = 48
DROPOUT = 0.3
PHOTO_MEAN_SHARE = 0.3
BACKGROUND_WEIGHT = 0.3
BACKGROUND_CLUSTERS = 256
BACKGROUND_BORDER_SHARE = 0.87


class HeatHead(nn.Module):
    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.register_buffer("weight", weight)
        self.register_buffer("bias", bias)

    def forward(self, features: Tensor) -> Tensor:
        """(tags, rows, columns) logits of (rows, columns, channels) features."""
        logits = features @ self.weight.T
        return (logits - PHOTO_MEAN_SHARE * logits.mean((0, 1)) + self.bias).permute(2, 0, 1)


def background_patches(bank: Bank, dtype: torch.dtype) -> Tensor:
    real = bank.real.flatten().nonzero()[:, 0]
    sample = F.normalize(bank.patches.flatten(0, 1)[real[torch.randperm(len(real))[:40_000]]].float(), dim=1)
    centres = sample[:BACKGROUND_CLUSTERS]
    for _ in range(8):
        nearest = (sample.to(dtype) @ centres.to(dtype).T).max(1).indices
        centres = F.normalize(torch.zeros_like(centres).index_add_(0, nearest, sample), dim=1)
    clusters = torch.cat([(some.to(dtype) @ centres.to(dtype).T).max(-1).indices for some in bank.patches.split(16)])
    on_border, anywhere = (clusters[which].bincount(minlength=len(centres)) for which in (bank.border, bank.real))
    usual = bank.border.sum() / bank.real.sum()
    return (on_border > BACKGROUND_BORDER_SHARE * usual * anywhere)[clusters] & bank.real


def train_heat(bank: Bank, workshop: Workshop) -> HeatHead:
    dtype = workshop.dtype if workshop.dtype == torch.bfloat16 else torch.float32
    background = background_patches(bank, dtype)
    weight = bank.tagged.new_zeros(bank.tagged.shape[1], bank.patches.shape[2]).requires_grad_()
    bias = bank.tagged.new_zeros(bank.tagged.shape[1]).requires_grad_()
    optimiser = torch.optim.AdamW([weight, bias], 1e-2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=STEPS)
    for _ in workshop.monitor.track(range(STEPS), "Learning the tags", STEPS):
        batch = torch.randperm(len(bank.patches))[:BATCH].to(workshop.device)
        dropped = weight * F.dropout(torch.ones_like(weight[0]), DROPOUT)
        logits = (bank.patches[batch].to(dtype) @ dropped.T.to(dtype)).mT.float()
        logits = logits + (bias - PHOTO_MEAN_SHARE * bank.photo_means[batch] @ dropped.T)[..., None]
        logits = logits.masked_fill(~bank.real[batch, None], -30)
        loss = F.binary_cross_entropy_with_logits(logits.topk(TOP_PATCHES).values.mean(-1), bank.tagged[batch])
        behind = background[batch, None]
        loss = loss + BACKGROUND_WEIGHT * (F.softplus(logits) * behind).mean() / behind.float().mean().clamp(min=1e-6)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        workshop.monitor.plot(loss=loss.item())
    folded = weight.detach().cpu() / bank.deviation
    return HeatHead(folded, bias.detach().cpu() - (1 - PHOTO_MEAN_SHARE) * folded @ bank.mean)
