import numpy as np
import torch

from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.segmenter import Prompt
from wsolstudio.extensions.tensors import model_input
from wsolstudio_builtins.sam import SIDE, Sam


@torch.no_grad()
def test_the_rearranged_decoder_gives_the_librarys_masks():
    cpu = torch.device("cpu")
    sam = Sam(cpu, torch.float32, Monitor())
    pixels = np.random.default_rng(0).integers(0, 255, (12, 16, 3), dtype=np.uint8)
    levels = sam.network.get_image_embeddings(model_input([pixels], SIDE, SIDE, cpu, torch.float32))
    points = torch.tensor([[[0.2, 0.3], [0.7, 0.6]], [[0.5, 0.1], [0.9, 0.9]]])
    kinds = torch.tensor([[Prompt.INSIDE, Prompt.OUTSIDE], [Prompt.TOP_LEFT, Prompt.BOTTOM_RIGHT]])
    logits, scores = sam.segment(sam.arrange(*(level[0] for level in levels)), points, kinds)
    expected = sam.network(image_embeddings=levels, input_points=points[None] * SIDE - 0.5, input_labels=kinds[None])
    assert torch.allclose(logits[:, 1:], expected.pred_masks[0], atol=1e-3)
    assert torch.allclose(scores[:, 1:], expected.iou_scores[0], atol=1e-4)


@torch.no_grad()
def test_the_lean_encoder_gives_the_librarys_cells():
    sam = Sam(torch.device("cpu"), torch.float32, Monitor())
    images = torch.randn(2, 3, SIDE, SIDE, generator=torch.Generator().manual_seed(0))
    for level, expected in zip(sam.encoder(images), sam.network.get_image_embeddings(images), strict=True):
        assert torch.allclose(level, expected, atol=1e-3)
