"""SAM 2.1 tiny (Ravi et al. 2024), run at half its usual size: a quarter of the work, and boxes hardly change."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from safetensors import SafetensorError
from torch import Tensor

from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.model import Pixels
from wsolstudio.extensions.segmenter import Segmenter
from wsolstudio.extensions.tensors import model_input, send
from wsolstudio.extensions.weights import Weights
from wsolstudio_builtins.sam_decoder import decode, nest
from wsolstudio_builtins.sam_encoder import LeanEncoder

SIDE = 512
CPU_PROMPTS_AT_ONCE = 8  # More than this spill out of the processor's cache.
GPU_PROMPTS_AT_ONCE = 128  # About 6 MB each.


@dataclass(frozen=True)
class Embedding:
    patches: Tensor
    skips: list[Tensor]


class Sam(Segmenter):
    weights = (
        Weights(
            "facebook/sam2.1-hiera-tiny",
            "de431c4043854a71d8101e17995dfe596bf101a5",
            ("config.json", "model.safetensors"),
            156_000_000,
            "Apache-2.0",
        ),
    )

    def __init__(self, device: torch.device, dtype: torch.dtype, monitor: Monitor) -> None:
        from transformers import Sam2Config, Sam2Model
        from transformers.utils import logging

        super().__init__(device, dtype, monitor)
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        [weights] = self.weights
        folder = weights.fetch(monitor)
        try:
            config = Sam2Config.from_json_file(folder / "config.json")
            config.prompt_encoder_config.image_size = SIDE
            config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
            network = Sam2Model.from_pretrained(folder, config=config).eval().requires_grad_(False).to(device)
        except (SafetensorError, json.JSONDecodeError) as error:
            raise weights.unreadable(error) from error
        self._places = nest(network.get_image_wide_positional_embeddings()[0], 0).to(dtype)
        self.encoder = LeanEncoder(network, SIDE).to(dtype)
        network.mask_decoder.to(dtype)  # The prompt encoder stays in float32: half precision moves a point by pixels.
        self.network = network

    def embed(self, pixels: Pixels) -> Embedding:
        return self.embed_batch([pixels])[0]

    def embed_batch(self, photos: Sequence[Pixels]) -> list[Embedding]:
        levels = self.encoder(model_input(photos, SIDE, SIDE, self.device, self.dtype))
        return [self.arrange(*maps) for maps in zip(*levels, strict=True)]

    def arrange(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> Embedding:
        decoder = self.network.mask_decoder
        patches = nest(coarse, 0) + self.network.prompt_encoder.no_mask_embed.weight
        skips = [nest(middle, 1) + decoder.upscale_conv1.bias, nest(fine, 2) + decoder.upscale_conv2.bias]
        return Embedding(patches.to(self.dtype), skips)

    def segment(self, embedding: Embedding, points: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]:
        return self.segment_batch([embedding] * len(points), points, kinds)

    def segment_batch(self, embeddings: Sequence[Embedding], points: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]:
        """As `segment`, where each prompt has its own photo's embedding."""
        pixels = send(points.float(), self.device)[None] * SIDE - 0.5
        prompts = self.network.prompt_encoder(pixels, send(kinds, self.device)[None], None, None)[0][0].to(self.dtype)
        step = CPU_PROMPTS_AT_ONCE if self.device.type == "cpu" else GPU_PROMPTS_AT_ONCE
        parts = []
        for start in range(0, len(prompts), step):
            seen = _side_by_side(embeddings[start : start + step])
            some = prompts[start : start + step]
            parts.append(decode(self.network.mask_decoder, some, seen.patches, self._places, seen.skips))
        return torch.cat([logits for logits, _ in parts]), torch.cat([scores for _, scores in parts]).float()


def _side_by_side(embeddings: Sequence[Embedding]) -> Embedding:
    """One for each prompt or, which is less work for the decoder, one for all."""
    if all(embedding is embeddings[0] for embedding in embeddings):
        return embeddings[0]
    patches, *skips = map(torch.stack, zip(*([one.patches, *one.skips] for one in embeddings), strict=True))
    return Embedding(patches, skips)
