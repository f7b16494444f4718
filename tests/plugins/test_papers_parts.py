import numpy as np
import pytest
import torch
from torchvision.ops import box_iou

from wsolstudio.core.progress import Monitor
from wsolstudio.engine.workshop import Workshop
from wsolstudio.extensions.discovery import Kind, load_plugin

sources = pytest.mark.parametrize("name", ["edge-boxes", "selective-search"])


def two_blocks():
    pixels = np.full((300, 500, 3), 200, np.uint8)
    pixels[60:180, 50:200], pixels[150:270, 300:450] = (200, 30, 30), (20, 20, 160)
    return pixels


def propose(name, pixels):
    source = load_plugin(Kind.PROPOSALS, name)
    return Workshop("cpu", Monitor()).run_model(source, lambda model: model.propose(pixels, torch.zeros(4, 4, 1), None))


@sources
def test_each_object_is_proposed_and_the_same_way_each_time(name):
    found = propose(name, two_blocks())
    blocks = torch.tensor([[0.1, 0.2, 0.4, 0.6], [0.6, 0.5, 0.9, 0.9]])
    assert (box_iou(blocks, found.rects).amax(1) > 0.8).all()
    assert 0 < found.scores.min() <= found.scores.max() <= 1
    assert torch.equal(found.rects, propose(name, two_blocks()).rects)


@sources
@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (4000, 3)])
def test_any_shape_of_photo_gives_rects_inside_it(name, shape):
    found = propose(name, np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8))
    assert found.rects.shape == (len(found.scores), 4)
    assert ((found.rects >= 0) & (found.rects <= 1)).all()


def test_vgg16_describes_each_patch_in_its_place():
    backbone = load_plugin(Kind.BACKBONE, "vgg16")
    if not all(weights.is_present() for weights in backbone.weights):
        pytest.skip("VGG16's weights are 553 MB, and no default needs them")
    pixels = np.full((160, 400, 3), 128, np.uint8)
    pixels[40:120, 300:380] = np.kron(np.indices((4, 4)).sum(0) % 2 * 255, np.ones((20, 20)))[..., None]
    features = Workshop("cpu", Monitor()).run_model(backbone, lambda model: model.encode(pixels, 10, 25)).float()
    assert features.shape == (10, 25, 512)
    assert features.square().sum((0, 2)).argmax() in range(18, 24)
