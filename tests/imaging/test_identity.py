from pathlib import Path

import pytest
from PIL import Image, ImageFile, PngImagePlugin

from tests.photo_files import marked, save, save_dng, with_iptc, with_segment, with_xmp, xmp
from wsolstudio.imaging.identity import identify
from wsolstudio.imaging.video import sample_frames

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


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("deep.png", "e883abe3b5b5dfa0ec6305903cf65ee3"),
        ("mosaic.dng", "4baf0f62f8dddebfbd4300646153318b"),
        ("palette.gif", "10d2079bfece08bb160b90431123c36b"),
        ("palette.png", "b53b44b0443c0ccab69cd177e9302891"),
        ("plain.avif", "28adc61a215d3a6283fd2f947e146ac5"),
        ("plain.jpg", "3e4e8d47fa8259f0331018e47a120cb8"),
        ("plain.tif", "93b093511bede86bae7abf599601e87e"),
        ("plain.webp", "d78a95cd92f5b39711b0bf294580236f"),
        ("turned.heic", "e3be80402203c47f07dbcedb2b36d71c"),
    ],
)
def test_a_photo_keeps_the_key_that_saved_projects_know_it_by(name, key):
    assert identify(FILES / name).key == key


def test_a_frame_keeps_the_key_that_saved_projects_know_it_by():
    *_, (last, _) = sample_frames(FILES / "turned.mp4", step=50)
    assert last.key == "bfdc83b288656120370492c82391317b"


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
