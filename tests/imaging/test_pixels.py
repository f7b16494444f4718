import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageCms

from tests.photo_files import is_upright, marked, save, save_dng
from wsolstudio.core.errors import StudioError
from wsolstudio.imaging.identity import identify
from wsolstudio.imaging.masks import decode_mask, encode_mask
from wsolstudio.imaging.pixels import read_pixels
from wsolstudio.imaging.thumbnails import thumbnail

FILES = Path(__file__).parent / "files"
# What a camera stores for each orientation, from the EXIF standard's table of where row 0 and column 0 lie.
STORED = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: a.swapaxes(0, 1)[::-1],
    7: lambda a: a.swapaxes(0, 1)[::-1, ::-1],
    8: lambda a: a.swapaxes(0, 1)[:, ::-1],
}


def pixels_of(path, at_least=None):
    picture = identify(path)
    pixels = read_pixels(picture, at_least)
    assert pixels.dtype == np.uint8
    assert at_least or pixels.shape == (picture.height, picture.width, 3)
    return pixels


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_is_put_upright(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(STORED[orientation](np.asarray(marked()))).save(path := tmp_path / f"a.{suffix}", exif=exif)
    assert is_upright(pixels_of(path))
    assert is_upright(pixels_of(path, 32))


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        *[("L", "jpg"), ("CMYK", "jpg"), ("CMYK", "tif"), ("P", "png"), ("P", "gif"), ("LA", "png"), ("RGBA", "webp")],
        *[("RGB", "bmp"), ("RGB", "jp2"), ("L", "pgm"), ("LAB", "tif"), ("F", "tif"), ("I", "tif")],
    ],
)
def test_every_mode_becomes_rgb(tmp_path, mode, suffix):
    marked().convert(mode).save(path := tmp_path / f"a.{suffix}")
    assert is_upright(pixels_of(path))


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_deep_grey_keeps_its_tones(tmp_path, bits, suffix):
    grey = np.asarray(marked().convert("L"))
    Image.fromarray(grey.astype(np.uint16) << (bits - 8)).save(path := tmp_path / f"a.{suffix}")
    assert np.abs(pixels_of(path)[..., 0].astype(int) - grey).max() <= 1


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("bits", [12, 16])
def test_deep_colour_keeps_its_tones(tmp_path, bits, suffix):
    colours = np.asarray(marked())
    cv2.imwrite(str(path := tmp_path / f"a.{suffix}"), colours[..., ::-1].astype(np.uint16) << (bits - 8))
    assert np.abs(pixels_of(path).astype(int) - colours).max() <= 1


def test_what_is_transparent_shows_white(tmp_path):
    Image.new("RGBA", (8, 8), (200, 0, 0, 0)).save(tmp_path / "a.png")
    assert (pixels_of(tmp_path / "a.png") == 255).all()


def test_a_colour_profile_is_applied_and_a_damaged_one_is_not(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    for name, profile in {"swapped": swapped, "damaged": b"nonsense", "srgb": srgb}.items():
        Image.new("RGB", (8, 8), "red").save(tmp_path / f"{name}.png", icc_profile=profile)
    assert pixels_of(tmp_path / "swapped.png")[0, 0].tolist() == pytest.approx([0, 0, 255], abs=2)
    assert pixels_of(tmp_path / "damaged.png")[0, 0].tolist() == [255, 0, 0]
    keys = [identify(tmp_path / f"{name}.png").key for name in ("swapped", "damaged", "srgb")]
    assert keys[0] != keys[1] == keys[2]


def test_heic_is_turned_once():
    assert is_upright(pixels_of(FILES / "turned.heic"))


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (6, 1), (3, 2), (8, 3)])
def test_raw_is_developed_upright(tmp_path, orientation, turns):
    path = save_dng(tmp_path / "a.dng", orientation=orientation)
    assert is_upright(np.rot90(pixels_of(path), turns))
    assert min(pixels_of(path, 30).shape[:2]) == 32


def test_the_name_does_not_decide_the_format(tmp_path):
    assert is_upright(pixels_of(save(tmp_path / "a.png", format="JPEG")))


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("lost", [1, 2, 30])
def test_a_jpeg_without_its_last_bytes_opens(tmp_path, lost, progressive):
    marked(size=(320, 200)).save(path := tmp_path / "a.jpg", progressive=progressive)
    path.write_bytes(path.read_bytes()[:-lost])
    assert pixels_of(path)[4, 4].max() < 70


@pytest.mark.parametrize(
    ("suffix", "padding"), [("jpg", 5000), *((suffix, 0) for suffix in ("jpg", "png", "webp", "tif", "avif", "dng"))]
)
def test_a_file_that_lost_much_is_refused_by_name(tmp_path, suffix, padding):
    path = (save_dng if suffix == "dng" else save)(tmp_path / f"half.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10] + bytes(padding))
    with pytest.raises(StudioError, match=f"half.{suffix}"):
        identify(path)


@pytest.mark.parametrize("suffix", ["png", "gif", "webp", "avif", "jp2"])
def test_zeros_in_place_of_a_files_end_are_damage_and_after_it_are_not(tmp_path, suffix):
    smooth = marked().resize((480, 320), Image.Resampling.BICUBIC).quantize(64).convert("RGB")
    smooth.save(path := tmp_path / f"a.{suffix}")
    whole, key = path.read_bytes(), identify(path).key
    path.write_bytes(whole + bytes(5000))
    assert identify(path).key == key
    for tenths in range(3, 9):
        path.write_bytes(whole[: len(whole) * tenths // 10].ljust(len(whole), b"\0"))
        with pytest.raises(StudioError, match=f"a.{suffix}"):
            identify(path)


def test_a_missing_file_is_named(tmp_path):
    picture = identify(save(tmp_path / "gone.jpg"))
    picture.path.unlink()
    with pytest.raises(StudioError, match=r"gone\.jpg.*missing"):
        read_pixels(picture)


def test_a_picture_over_pillows_own_limit_opens(tmp_path):
    Image.new("L", (15000, 12500), 200).save(path := tmp_path / "a.jpg")
    assert (identify(path).width, identify(path).height) == (15000, 12500)
    assert (pixels_of(path, 300) == 200).all()


def test_a_picture_over_the_limit_is_refused_from_its_header(tmp_path):
    data = save(path := tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 60000, 60000) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(StudioError, match="limit is 500 megapixels"):
        identify(path)


@pytest.mark.parametrize("suffix", ["jpg", "png"])
@pytest.mark.parametrize("at_least", [1, 50, 99, 101, 201, 999])
def test_a_reduced_photo_is_never_too_small(tmp_path, suffix, at_least):
    marked(size=(403, 401)).save(path := tmp_path / f"a.{suffix}")
    assert min(at_least, 401) <= min(pixels_of(path, at_least).shape[:2]) <= 2 * at_least


def test_thumbnails_are_cached_and_outlive_a_damaged_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path / "cache"))
    picture = identify(save(tmp_path / "a.jpg"))
    with ThreadPoolExecutor(4) as pool:
        assert {made.shape for made in pool.map(lambda _: thumbnail(picture, 48), range(8))} == {(32, 48, 3)}
    [cached] = (tmp_path / "cache" / "thumbnails").rglob("*.*")
    cached.write_bytes(cached.read_bytes()[:100])
    assert is_upright(thumbnail(picture, 48))
    picture.path.unlink()
    assert is_upright(thumbnail(picture, 48))


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=20)))
def test_a_mask_survives_encoding(mask):
    assert np.array_equal(decode_mask(encode_mask(mask)), mask)


def test_every_shared_picture_is_upright(shared):
    for path in (shared / "inputs" / "pictures").glob("*/[!.]*"):
        if path.name not in ("Thumbs.db", "empty.jpg", "error-page.jpg"):
            pixels = pixels_of(path)
            assert pixels.shape == (64, 96, 3) and pixels[4, 4].max() < 70 < 170 < pixels[4, -5].min(), path


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_exif_that_is_cut_short_does_not_spoil_the_photo(tmp_path, suffix):
    assert is_upright(read_pixels(identify(save(tmp_path / f"a.{suffix}", exif=b"Exif\0\0II*\0\x08"))))
