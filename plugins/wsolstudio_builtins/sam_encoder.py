"""The blocks of SAM 2's image encoder with less work. The weights and the result are those of `transformers`.

At half size the windows of attention do not divide the photo, and up to two fifths of what they hold is padding.
Padding is zero, so its projection is the bias: only the photo's own cells need projecting.
"""

from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn


class LeanBlock(nn.Module):
    def __init__(self, block: Any) -> None:
        super().__init__()
        self.block = block
        self.stride = block.query_stride[0] if block.query_stride else 1

    def forward(self, cells: Tensor, **_: object) -> Tensor:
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
