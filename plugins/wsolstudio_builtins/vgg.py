"""VGG16 (Simonyan and Zisserman 2015), ML-LocNet's model L, up to its last convolution."""

from typing import Any

from torch import Tensor

from wsolstudio.extensions import model
from wsolstudio.extensions.tensors import model_input
from wsolstudio.extensions.weights import Weights
from wsolstudio_builtins.timm_backbone import TimmBackbone

STRIDE = 16


class Vgg16(TimmBackbone):
    weights = (
        Weights(
            "timm/vgg16.tv_in1k",
            "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
            ("model.safetensors",),
            553_000_000,
            "BSD-3-Clause",
        ),
    )
    seconds = 0.35

    def trim(self, network: Any) -> Any:
        return network.features[:-1]

    def encode(self, pixels: "model.Pixels", rows: int, columns: int) -> Tensor:
        maps = self.network(model_input(pixels, columns * STRIDE, rows * STRIDE, self.device, self.dtype))
        # Activations are sparse, with rare peaks; the root keeps the faint ones through the cache's rounding.
        return maps[0].permute(1, 2, 0).sqrt()
