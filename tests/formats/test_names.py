from pathlib import PurePath

import pytest

from wsolstudio.formats.names import NameIndex

FILES = ["cat/1.jpg", "dog/1.jpg", "dog/2.jpg", "dog/2.png", "dog/only.v2.jpg", "été.jpg", "top.jpg", "cat/top.jpg"]
FILES += ["a b.jpg"]


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("cat/1.jpg", ["cat/1.jpg"]),
        ("D:\\Photos\\CAT\\1.JPG", ["cat/1.jpg"]),
        ("1.jpg", ["cat/1.jpg", "dog/1.jpg"]),
        ("2", ["dog/2.jpg", "dog/2.png"]),
        ("2.png", ["dog/2.png"]),
        ("only.v2", ["dog/only.v2.jpg"]),
        ("e\u0301te\u0301", ["été.jpg"]),
        ("a\N{NO-BREAK SPACE}b", ["a b.jpg"]),
        ("top.jpg", ["top.jpg"]),
        ("cat/only.v2.jpg", []),
        ("", []),
    ],
)
def test_find(written, found):
    assert NameIndex(FILES).find(written) == found


def test_a_row_of_a_missing_photo_does_not_go_to_its_namesake():
    index = NameIndex(["1.jpg"], PurePath("/traps/north"))
    assert index.resolve(["north/1.jpg", "south/1.jpg"]) == {"north/1.jpg": ["1.jpg"], "south/1.jpg": []}
    assert index.resolve(["east/1.jpg", "south/1.jpg"]) == {"east/1.jpg": [], "south/1.jpg": []}
    assert index.resolve(["1.jpg", "1.png", "01.jpg"]) == {"1.jpg": ["1.jpg"], "1.png": [], "01.jpg": []}
