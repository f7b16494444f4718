"""Dropout that is cheap on a CPU, where drawing a number for each value would take longer than the layer."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class SharedDropout(nn.Dropout):
    """Drops the same channels from all proposals of (..., proposals, channels), so that they stay comparable."""

    def forward(self, features: Tensor) -> Tensor:
        return features * F.dropout(torch.ones_like(features[..., :1, :]), self.p) if self.training else features
