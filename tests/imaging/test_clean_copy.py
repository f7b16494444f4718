import io

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from wsolstudio.core.errors import StudioError
from wsolstudio.imaging.clean_copy import clean_jpeg
from wsolstudio.imaging.identity import identify
from wsolstudio.imaging.pixels import read_pixels

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def drawn(mode="RGB"):
    image = Image.new("RGB", (96, 64), (230, 200, 150))
    image.paste((20, 40, 90), (0, 0, 32, 16))
    return image.convert(mode)


def private(turn=1):
    exif = Image.Exif()
    exif[0x112], exif[0x13B] = turn, "SECRET artist"
    exif.get_ifd(0x8825)[1] = "N"
    return {"exif": exif, "xmp": b"<x>SECRET keyword</x>", "comment": b"SECRET comment"}


def segment(marker, content):
    return bytes((0xFF, marker)) + (len(content) + 2).to_bytes(2) + content


def cleaned(path):
    content = clean_jpeg(identify(path))
    image = Image.open(io.BytesIO(content))
    assert image.format == "JPEG"
    assert image.mode in ("RGB", "L")
    assert b"SECRET" not in content
    assert not image.getexif()
    assert (content.count(b"\xff\xd8"), content[-2:]) == (1, b"\xff\xd9")
    return image


@pytest.mark.parametrize(
    ("mode", "options"), [("RGB", {}), ("L", {}), ("RGB", {"progressive": True}), ("RGB", {"keep_rgb": True})]
)
def test_a_jpeg_loses_everything_hidden_in_it_and_no_quality(tmp_path, mode, options):
    stream, thumbnail = io.BytesIO(), io.BytesIO()
    profile = PROFILE + bytes(70_000)  # More than one segment holds.
    drawn(mode).save(stream, "JPEG", quality=30, icc_profile=profile, **private(), **options)
    drawn().save(thumbnail, "JPEG")
    hidden = [segment(0xE0, b"JFXX\0\x10" + thumbnail.getvalue()), segment(0xED, b"SECRET"), segment(0xEE, b"SECRET")]
    plain = stream.getvalue()
    trailer = segment(0xFE, b"SECRET after the scan") + b"\xff\xd9SECRET video" + thumbnail.getvalue()
    (tmp_path / "a.jpg").write_bytes(plain[:2] + b"".join(hidden) + plain[2:-2] + trailer)
    image = cleaned(tmp_path / "a.jpg")
    assert np.array_equal(image, Image.open(stream))
    assert image.info["icc_profile"] == profile


@pytest.mark.parametrize("turn", range(1, 9))
def test_every_orientation_comes_out_upright_with_its_profile(tmp_path, turn):
    drawn().save(tmp_path / "a.jpg", icc_profile=PROFILE, **private(turn))
    image = cleaned(tmp_path / "a.jpg")
    assert np.abs(np.asarray(image, int) - read_pixels(identify(tmp_path / "a.jpg"))).mean() < 2
    assert image.info["icc_profile"] == PROFILE


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.png", "RGB"),
        ("a.png", "RGBA"),
        ("a.png", "I;16"),
        ("a.gif", "P"),
        ("a.jpg", "CMYK"),
        ("a.webp", "RGB"),
        ("a.tif", "RGB"),
    ],
)
def test_other_pictures_become_real_jpegs_of_what_was_shown(tmp_path, name, mode):
    text = PngImagePlugin.PngInfo()
    text.add_text("comment", "SECRET")
    drawn("L" if mode == "I;16" else "RGB").convert(mode).save(tmp_path / name, pnginfo=text, **private())
    image = cleaned(tmp_path / name)
    assert np.abs(np.asarray(image, int) - read_pixels(identify(tmp_path / name))).mean() < 4


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_twelve_bits_of_colour_in_sixteen_do_not_come_out_black(tmp_path, name):
    cv2.imwrite(str(tmp_path / name), np.asarray(drawn())[..., ::-1].astype(np.uint16) << 4)
    assert np.abs(np.asarray(cleaned(tmp_path / name), dtype=int) - np.asarray(drawn())).mean() < 2


def test_a_jpeg_without_its_last_bytes_comes_out_whole(tmp_path):
    drawn().save(tmp_path / "a.jpg", **private())
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:-4])
    assert np.asarray(cleaned(tmp_path / "a.jpg")).shape == (64, 96, 3)


def test_other_pixels_are_not_passed_off_as_the_photo(tmp_path):
    drawn().save(tmp_path / "a.jpg")
    picture = identify(tmp_path / "a.jpg")
    drawn().save(tmp_path / "a.jpg", **private())
    assert clean_jpeg(picture)
    drawn().rotate(180).save(tmp_path / "a.jpg")
    with pytest.raises(StudioError, match="pixels have changed"):
        clean_jpeg(picture)
