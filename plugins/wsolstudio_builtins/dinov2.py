"""DINOv2 with registers (Oquab et al. 2023, Darcet et al. 2023): the default backbone."""

from typing import Any, ClassVar

from torch import Tensor

from wsolstudio.extensions import model
from wsolstudio.extensions.tensors import model_input
from wsolstudio.extensions.weights import Weights
from wsolstudio_builtins.timm_backbone import TimmBackbone

PATCH = 14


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
    seconds = 0.2

    def encode(self, pixels: "model.Pixels", rows: int, columns: int) -> Tensor:
        tokens = self.network.forward_features(
            model_input(pixels, columns * PATCH, rows * PATCH, self.device, self.dtype)
        )
        return tokens[0, self.network.num_prefix_tokens :].view(rows, columns, -1)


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
    seconds = 0.6
