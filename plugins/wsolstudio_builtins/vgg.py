"""VGG16 (Simonyan and Zisserman 2015), ML-LocNet's model L, up to its last convolution."""

from typing import Any

from torch import Tensor

from wsolstudio.extensions.weights import Weights
from wsolstudio_builtins.timm_backbone import TimmBackbone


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
    stride = 16
    channels = 512
    seconds = 0.35

    def trim(self, network: Any) -> Any:
        return network.features[:-1]

    def forward(self, images: Tensor) -> Tensor:
        # Activations are sparse, with rare peaks; the root keeps the faint ones through the cache's rounding.
        return self.network(images).permute(0, 2, 3, 1).sqrt()
