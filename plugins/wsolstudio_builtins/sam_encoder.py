"""SAM 2's image encoder with less work. The weights and the result are those of `transformers`.

The positional encoding is made once. At half size the windows of attention do not divide the photo, and up to two
fifths of what they hold is padding. Padding is zero, so its projection is the bias: only the photo's own cells need
projecting.
"""

from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn


class LeanEncoder(nn.Module):
    places: Tensor

    def __init__(self, network: Any, side: int) -> None:
        """Of a whole `Sam2Model`, for photos of `side` pixels each way."""
        super().__init__()
        hiera, decoder = network.vision_encoder.backbone, network.mask_decoder
        coarsest, coarse, middle, fine = network.vision_encoder.neck.convs
        self.patch_embed, self.stage_ends = hiera.patch_embed, hiera.stage_ends
        self.register_buffer("places", hiera._get_pos_embed((side // 4, side // 4)).contiguous())
        self.blocks = nn.ModuleList(map(LeanBlock, hiera.blocks))
        chains = (fine, decoder.conv_s0), (middle, decoder.conv_s1), (coarse,), (coarsest,)
        self.laterals = nn.ModuleList(_as_one_layer(*chain) for chain in chains)
        self.laterals[2].bias.data += network.no_memory_embedding.flatten()

    def forward(self, images: Tensor) -> list[Tensor]:
        """Three (photos, channels, side, side) levels, the finest first."""
        cells, levels = self.patch_embed(images) + self.places, []
        for number, block in enumerate(self.blocks):
            cells = block(cells)
            if number in self.stage_ends:
                levels.append(self.laterals[self.stage_ends.index(number)](cells).permute(0, 3, 1, 2))
        fine, middle, coarse, coarsest = levels
        return [fine, middle, coarse + F.interpolate(coarsest, scale_factor=2)]


def _as_one_layer(first: Any, *others: Any) -> nn.Linear:
    """1 x 1 convolutions with nothing between them are one linear layer on each cell."""
    weight, bias = first.weight.flatten(1), first.bias.clone()
    for other in others:
        weight, bias = other.weight.flatten(1) @ weight, other.weight.flatten(1) @ bias + other.bias
    layer = nn.Linear(weight.shape[1], len(weight), device="meta")
    layer.load_state_dict({"weight": weight, "bias": bias}, assign=True)
    return layer.requires_grad_(False)


class LeanBlock(nn.Module):
    def __init__(self, block: Any) -> None:
        super().__init__()
        self.block = block
        self.stride = block.query_stride[0] if block.query_stride else 1

    def forward(self, cells: Tensor) -> Tensor:
        """From and to (photos, side, side, channels)."""
        block = self.block
        normed = block.layer_norm1(cells)
        if block.dim != block.dim_out:
            cells = self._pooled(block.proj(normed))
        cells = cells + self._attend(normed)
        return cells + block.mlp(block.layer_norm2(cells))

    def _attend(self, cells: Tensor) -> Tensor:
        attention, (photos, side) = self.block.attn, cells.shape[:2]
        window = self.block.window_size or side
        count = -(-side // window)
        projected = attention.qkv(cells)
        if count * window > side:
            padded = attention.qkv.bias.repeat(photos, count * window, count * window, 1)
            padded[:, :side, :side] = projected
            projected = padded
        queries, keys, values = projected.chunk(3, -1)
        queries, keys, values = (self._in_windows(part, count) for part in (self._pooled(queries), keys, values))
        window, side = window // self.stride, side // self.stride
        read = F.scaled_dot_product_attention(queries, keys, values)
        read = read.transpose(1, 2).reshape(photos, count, count, window, window, -1)
        return attention.proj(read.transpose(2, 3).flatten(3, 4).flatten(1, 2)[:, :side, :side])

    def _pooled(self, cells: Tensor) -> Tensor:
        return F.max_pool2d(cells.permute(0, 3, 1, 2), self.stride).permute(0, 2, 3, 1) if self.stride > 1 else cells

    def _in_windows(self, cells: Tensor, count: int) -> Tensor:
        """(windows, heads, cells of a window, channels of a head), with `count` windows along each side."""
        heads = self.block.attn.num_attention_heads
        windows = cells.unflatten(2, (count, -1)).unflatten(1, (count, -1)).transpose(2, 3)
        return windows.reshape(len(cells) * count**2, -1, heads, cells.shape[-1] // heads).transpose(1, 2)
