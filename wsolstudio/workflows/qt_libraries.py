"""The system libraries that Qt's wheels for Linux expect. Without one, Qt aborts and seldom says which."""

import ctypes
import sys

DEBIAN_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
"""The others that Qt links to are dependencies of these."""


def missing_qt_libraries() -> dict[str, str]:
    """Each library that does not load, with its package."""
    if sys.platform != "linux":
        return {}
    return {library: package for library, package in DEBIAN_PACKAGES.items() if not _loads(library)}


def qt_library_advice() -> str:
    """What is missing and how to get it. Empty if nothing is."""
    missing = missing_qt_libraries()
    if not missing:
        return ""
    return (
        f"The window needs system libraries that are missing: {', '.join(missing)}. "
        f"On Debian or Ubuntu: sudo apt install {' '.join(missing.values())}"
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
