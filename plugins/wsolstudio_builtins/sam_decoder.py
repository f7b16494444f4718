"""SAM 2's mask decoder, rearranged for many prompts on one photo.

The weights and the result are those of `transformers`. Each prompt has about eight tokens and the photo a thousand
patches, so the projections of the attention layers are applied to the tokens in place of the patches, and whatever
does not depend on the prompt is done once.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


def _per_head(tensor: Tensor, attention: Any) -> Tensor:
    """(prompts, tokens, inner) to (prompts, heads, tokens, inner / heads)."""
    return tensor.unflatten(-1, (attention.num_attention_heads, -1)).transpose(1, 2)


def _head_weights(linear: Any, attention: Any) -> Tensor:
    """(heads, inner / heads, channels)."""
    return linear.weight.unflatten(0, (attention.num_attention_heads, -1))


def _match(probes: Tensor, patches: Tensor, places: Tensor) -> Tensor:
    """(prompts, probes, patches) dot products with the patches plus their positional encodings."""
    if patches.dim() == 2:
        return probes @ (patches + places).T
    return torch.baddbmm(probes @ places.T, probes, patches.transpose(1, 2))


def _tokens_read_patches(attention: Any, tokens: Tensor, patches: Tensor, places: Tensor) -> Tensor:
    queries = _per_head(attention.q_proj(tokens), attention) * attention.scaling
    # The keys' bias is the same for every patch, so the softmax drops it.
    probes = torch.einsum("phtd,hdc->phtc", queries, _head_weights(attention.k_proj, attention)).flatten(1, 2)
    read = (_match(probes, patches, places).softmax(-1) @ patches).unflatten(1, queries.shape[1:3])
    values = torch.einsum("phtc,hdc->pthd", read, _head_weights(attention.v_proj, attention)).flatten(2)
    return attention.o_proj(values + attention.v_proj.bias)


def _patches_read_tokens(attention: Any, tokens: Tensor, prompts: Tensor, patches: Tensor, places: Tensor) -> Tensor:
    heads = attention.num_attention_heads
    keys = _per_head(attention.k_proj(tokens + prompts), attention) * attention.scaling
    probes = torch.einsum("phtd,hdc->phtc", keys, _head_weights(attention.q_proj, attention)).flatten(1, 2)
    bias = (keys * attention.q_proj.bias.view(heads, 1, -1)).sum(-1, keepdim=True)
    shares = (_match(probes, patches, places).unflatten(1, keys.shape[1:3]) + bias).softmax(2).flatten(1, 2)
    values = _per_head(attention.v_proj(tokens), attention)
    outputs = torch.einsum("phtd,chd->phtc", values, attention.o_proj.weight.unflatten(1, (heads, -1)))
    # Each head's shares sum to one, which lets the bias ride on the tokens.
    return torch.baddbmm(patches, shares.transpose(1, 2), (outputs + attention.o_proj.bias / heads).flatten(1, 2))


def _upscale(convolution: Any, cells: Tensor, skip: Tensor) -> Tensor:
    """A 2 x 2 transposed convolution as one product: each cell becomes four that follow one another."""
    weight = convolution.weight.permute(0, 2, 3, 1).flatten(1)
    return (cells @ weight).view(len(cells), -1, skip.shape[-1]).add_(skip)


def nest(maps: Tensor, depth: int) -> Tensor:
    """(channels, height, width) to (cells, channels), in the order that `depth` upscalings leave the cells in."""
    cells = maps.permute(1, 2, 0)
    for _ in range(depth):
        cells = cells.unflatten(0, (-1, 2)).unflatten(2, (-1, 2)).transpose(1, 2).flatten(2)
    return cells.reshape(-1, len(maps))


def decode(
    decoder: Any, prompts: Tensor, patches: Tensor, places: Tensor, skips: list[Tensor]
) -> tuple[Tensor, Tensor]:
    """Logits (prompts, 4, side, side) and predicted IoUs (prompts, 4).

    `prompts` is (prompts, points, channels), `patches` and `places` are (patches, channels), and `skips` are the
    two finer levels of the encoder, nested, with the upscalings' biases added. For prompts on several photos,
    `patches` and `skips` start with (prompts,).
    """
    outputs = torch.cat([decoder.obj_score_token.weight, decoder.iou_token.weight, decoder.mask_tokens.weight])
    tokens = prompts = torch.cat([outputs.expand(len(prompts), -1, -1), prompts], 1)
    for layer in decoder.transformer.layers:
        placed = (tokens if layer.skip_first_layer_pe else tokens + prompts)[None]
        attended = layer.self_attn(query=placed, key=placed, value=tokens[None])[0][0]
        tokens = layer.layer_norm1(attended if layer.skip_first_layer_pe else tokens + attended)
        read = _tokens_read_patches(layer.cross_attn_token_to_image, tokens + prompts, patches, places)
        tokens = layer.layer_norm2(tokens + read)
        tokens = layer.layer_norm3(tokens + layer.mlp(tokens))
        patches = _patches_read_tokens(layer.cross_attn_image_to_token, tokens, prompts, patches, places)
        patches = layer.layer_norm4(patches)
    read = _tokens_read_patches(decoder.transformer.final_attn_token_to_image, tokens + prompts, patches, places)
    tokens = decoder.transformer.layer_norm_final_attn(tokens + read)

    norm = decoder.upscale_layer_norm
    cells = _upscale(decoder.upscale_conv1, patches, skips[0])
    cells = F.gelu(F.layer_norm(cells, norm.normalized_shape, norm.weight, norm.bias, norm.eps))
    cells = F.gelu(_upscale(decoder.upscale_conv2, cells, skips[1]))
    filters = torch.stack([mlp(tokens[:, 2 + i]) for i, mlp in enumerate(decoder.output_hypernetworks_mlps)], 1)
    side = round(len(places) ** 0.5)
    logits = (filters @ cells.transpose(1, 2)).view(len(tokens), -1, side, side, 2, 2, 2, 2)
    logits = logits.permute(0, 1, 2, 4, 6, 3, 5, 7).reshape(len(tokens), -1, 4 * side, 4 * side)
    return logits, decoder.iou_prediction_head(tokens[:, 1])
