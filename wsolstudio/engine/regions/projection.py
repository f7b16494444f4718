"""Brings any backbone's features to one width and scale, as ML-LocNet's truncated SVD does for its layers."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

CHANNELS = 192
FAINTEST = 1e-3


@dataclass(frozen=True)
class Projection:
    mean: Tensor
    axes: Tensor
    """(the backbone's channels, `CHANNELS`), the axis with most variance first."""

    @classmethod
    def fit(cls, patches: Tensor) -> Projection:
        """The principal axes of (n, channels) features. Half whitened: whitening them wholly would amplify noise."""
        mean, spread = patches.mean(0), patches.std(0, correction=0)
        spread = spread.clamp(min=FAINTEST * float(spread.max()) or 1)
        standard = (patches - mean) / spread
        variances, axes = torch.linalg.eigh(standard.T @ standard / len(standard))
        axes = (axes / variances.clamp(min=FAINTEST) ** 0.25).flip(1)[:, :CHANNELS]
        axes = axes / (standard @ axes).std().clamp(min=FAINTEST) / spread[:, None]
        return cls(mean, F.pad(axes, (0, CHANNELS - axes.shape[1])))

    def __call__(self, features: Tensor) -> Tensor:
        return (features - self.mean) @ self.axes
