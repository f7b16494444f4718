"""DINOv2 with registers (Oquab et al. 2023, Darcet et al. 2023): the default backbone."""

from typing import Any, ClassVar

from torch import Tensor

from wsolstudio.extensions.weights import Weights
from wsolstudio_builtins.timm_backbone import TimmBackbone


class DinoV2Small(TimmBackbone):
    weights = (
        Weights(
            "timm/vit_small_patch14_reg4_dinov2.lvd142m",
            "c04b5193082a8d5b0c4856c7937384a48136c5de",
            ("model.safetensors",),
            88_000_000,
            "Apache-2.0",
        ),
    )
    options: ClassVar[dict[str, Any]] = {"dynamic_img_size": True}
    stride = 14
    seconds = 0.2

    def forward(self, images: Tensor) -> Tensor:
        return self.network.forward_features(images)[:, self.network.num_prefix_tokens :]


class DinoV2Base(DinoV2Small):
    weights = (
        Weights(
            "timm/vit_base_patch14_reg4_dinov2.lvd142m",
            "3b06466a5548c52b8b98822e1390987695fcbf82",
            ("model.safetensors",),
            346_000_000,
            "Apache-2.0",
        ),
    )
    channels = 768
    seconds = 0.5
