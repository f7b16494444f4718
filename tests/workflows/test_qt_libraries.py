import sys

import pytest

from wsolstudio.workflows import qt_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Qt's other wheels need no system libraries")


def test_only_missing_libraries_are_named_with_their_packages(monkeypatch):
    monkeypatch.setattr(qt_libraries, "DEBIAN_PACKAGES", {"libc.so.6": "libc6", "libabsent.so.9": "libabsent9"})
    assert qt_libraries.qt_library_advice().endswith(
        "missing: libabsent.so.9. On Debian or Ubuntu: sudo apt install libabsent9"
    )


def test_there_is_no_advice_when_nothing_is_missing(monkeypatch):
    monkeypatch.setattr(qt_libraries, "DEBIAN_PACKAGES", {"libc.so.6": "libc6"})
    assert qt_libraries.qt_library_advice() == ""
