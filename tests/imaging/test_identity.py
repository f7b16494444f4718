from pathlib import Path

import pytest
from PIL import Image, ImageFile, PngImagePlugin

from tests.photo_files import marked, save, save_dng, with_iptc, with_segment, with_xmp, xmp
from wsolstudio.imaging.identity import identify

FILES = Path(__file__).parent / "files"


def exif(**tags):
    block = Image.Exif()
    block.update({{"orientation": 274, "artist": 315}[name]: value for name, value in tags.items()})
    return block


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif"])
def test_the_key_follows_pixels_and_orientation_but_not_metadata(tmp_path, suffix):
    def key(seed, **options):
        return identify(save(tmp_path / f"a.{suffix}", seed, **options)).key

    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", "new")
    assert key(0) == key(0, exif=exif(orientation=1, artist="A"), xmp=xmp(subject=["cat"]), pnginfo=text)
    assert len({key(0), key(1), key(0, exif=exif(orientation=3)), key(0, exif=exif(orientation=6))}) == 4


def test_a_jpegs_segments_and_trailer_do_not_count(tmp_path):
    path = save(tmp_path / "a.jpg", progressive=True, restart_marker_blocks=1)
    before, plain = identify(path).key, path.read_bytes()
    thumbnail = with_segment(plain, 0xE5, save(tmp_path / "b.jpg", 1).read_bytes())
    path.write_bytes(with_iptc(with_xmp(thumbnail, xmp(subject=["cat"])), b"cat") + b"a motion photo's video")
    assert identify(path).key == before


def test_a_jpeg_is_not_decoded(tmp_path, monkeypatch):
    marked().save(tmp_path / "a.jpg")
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda self: pytest.fail("decoded"))
    assert identify(tmp_path / "a.jpg").width == 96


def test_heic_keys():
    turned, keyworded, sideways = (
        identify(FILES / f"{name}.heic") for name in ("turned", "turned-keywords", "sideways")
    )
    assert turned.key == keyworded.key != sideways.key


def test_raw_keys(tmp_path):
    def key(**options):
        return identify(save_dng(tmp_path / "a.dng", **options)).key

    assert key() == key(packet=xmp(subject=["cat"]))
    assert len({key(), key(seed=1), key(orientation=3)}) == 3
