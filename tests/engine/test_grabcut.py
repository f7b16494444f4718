import numpy as np
import pytest
from PIL import Image, ImageDraw

from wsolstudio.engine.grabcut import outline
from wsolstudio.imaging.identity import identify
from wsolstudio.imaging.masks import decode_mask


@pytest.fixture
def triangle(tmp_path):
    image = Image.new("RGB", (900, 600), "seagreen")
    ImageDraw.Draw(image).polygon([(300, 150), (600, 450), (300, 450)], "orange")
    image.save(tmp_path / "triangle.png")
    return identify(tmp_path / "triangle.png")


def test_the_mask_is_the_object_within_its_rect(triangle):
    mask = decode_mask(outline(triangle, (300, 150, 600, 450)))
    assert (mask == np.tri(*mask.shape, dtype=bool)).mean() > 0.97


def test_a_rect_over_the_whole_photo_still_has_a_background(triangle):
    assert decode_mask(outline(triangle, (0, 0, 900, 600))).mean() == pytest.approx(1 / 12, abs=0.01)


@pytest.mark.parametrize("rect", [(10, 10, 100, 100), (899.5, 0, 900, 600), (5, 5, 5.2, 5.2)])
def test_where_nothing_stands_out_the_mask_is_the_rect(triangle, rect):
    assert decode_mask(outline(triangle, rect)).all()
