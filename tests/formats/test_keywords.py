import pytest

from tests.photo_files import xmp
from wsolstudio.core.errors import StudioError
from wsolstudio.formats.keywords import PERSON, PLACE, Keywords
from wsolstudio.formats.text import Decoder
from wsolstudio.imaging.metadata import Metadata


def tags(packet=b"", **metadata):
    keywords = Keywords()
    keywords.add_metadata(Metadata(packet, **metadata), Decoder())
    return keywords.tags()


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ({"subject": ["Animals", "dog", "ball"], "piped": ["Animals", "Animals|dog"]}, {"dog", "ball"}),
        ({"subject": ["cat"], "piped": ["Pets|cat"], "slashed": ["Pets/cat"]}, {"cat"}),
        ({"subject": ["darktable", "format", "jpg", "dog"], "piped": ["darktable|format|jpg"]}, {"dog"}),
        ({"subject": ["Pets|cat", "darktable|exported"]}, {"cat"}),
        ({"subject": ["Pets/cat"], "slashed": ["Pets/cat", "_Digikam_Internal_Tags_/Color Label None"]}, {"cat"}),
        ({"subject": ["a/b", " Cat", "cat", "<b>&"]}, {"a/b", "Cat", "<b>&"}),
        ({"piped": ["Bands|AC/DC"], "slashed": ["Bands/AC/DC"]}, {"AC/DC"}),
    ],
)
def test_only_leaves_are_tags_and_each_counts_once(lists, expected):
    assert set(tags(xmp(**lists))) == expected


def test_older_fields_add_to_xmp_without_doubling_it():
    long = "x" * 70
    packet = xmp(subject=[long], piped=["Pets|cat"])
    iptc = (b"Pets", b"CAT", "vélo".encode("cp1252"), "猫".encode(), long[:64].encode())
    assert set(tags(packet, iptc_keywords=iptc, windows_keywords="cat; dog")) == {long, "cat", "vélo", "猫", "dog"}


def test_the_keywords_of_a_file_that_was_placed_in_the_photo_are_not_its_own():
    placed = "<rdf:Bag><rdf:li><dc:subject><rdf:Bag><rdf:li>logo</rdf:li></rdf:Bag></dc:subject></rdf:li></rdf:Bag>"
    pantry = f'<mm:Pantry xmlns:mm="http://ns.adobe.com/xap/1.0/mm/">{placed}</mm:Pantry>'
    assert tags(xmp(pantry, subject=["cat"])) == {"cat": ""}


def test_people_and_places_are_marked():
    extra = '<photoshop:City>Oslo</photoshop:City><rdf:li mwg-rs:Type="Face" mwg-rs:Name="Ann"/>'
    extra += '<rdf:li mwg-rs:Type="Pet" mwg-rs:Name="dog"/>'
    found = tags(xmp(extra, subject=["Ann", "oslo", "dog"], piped=["People|Family|Bo", "Places|Peru"]))
    assert found == {"Ann": PERSON, "Bo": PERSON, "oslo": PLACE, "Peru": PLACE, "dog": ""}


@pytest.mark.parametrize("packet", [xmp(subject=["猫"]) + b"\0", xmp(subject=["猫"]).decode().encode("utf-16")])
def test_padding_and_utf16(packet):
    assert tags(packet) == {"猫": ""}


def test_entities_are_not_expanded():
    with pytest.raises(StudioError, match="entities"):
        tags(b'<!DOCTYPE x [<!ENTITY a "cat">]>' + xmp("<dc:subject>&a;</dc:subject>"))
