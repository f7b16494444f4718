"""Checks an installation, and says how to fix what is wrong with it."""

import platform
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import distributions, entry_points, version

from rich.filesize import decimal

from wsolstudio.core.errors import StudioError
from wsolstudio.core.places import cache_folder
from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.discovery import Kind, load_plugin, plugin_names
from wsolstudio.workflows.cache import cache_usage
from wsolstudio.workflows.qt_libraries import qt_library_advice
from wsolstudio.workflows.weights import plugin_weights

PYTORCH_PAGE = "https://pytorch.org/get-started/locally/"
OPENCV = "opencv-contrib-python-headless"
LIBRARIES = {
    "numpy": "numpy",
    "pillow": "PIL.Image",
    "torch": "torch",
    "torchvision": "torchvision",
    "timm": "timm",
    "transformers": "transformers",
    OPENCV: "cv2",
    "pi-heif": "pi_heif",
    "rawpy": "rawpy",
    "pycocotools": "pycocotools.mask",
    "PySide6-Essentials": "PySide6.QtCore",
}
"""Packages that can be installed and still not work, each with a module whose import shows it."""
LOW_DISK_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Check:
    text: str
    fix: str = ""
    """Empty if nothing is wrong."""


def examine() -> dict[str, Iterator[Check]]:
    """By topic. The checks run as they are read, since importing the libraries takes some seconds."""
    return {
        "Versions": check_versions(),
        "Devices": check_devices(),
        "Plugins": check_plugins(),
        "Weights": check_weights(),
        "Cache": check_cache(),
        "Window": check_window(),
    }


def check_versions() -> Iterator[Check]:
    yield Check(f"wsolstudio {version('wsolstudio')}, Python {platform.python_version()}, {platform.platform()}")
    for package, module in LIBRARIES.items():
        try:
            import_module(module)
            yield Check(f"{package} {version(package)}")
        except Exception as error:  # A broken compiled library can raise anything.
            if package.startswith("torch"):
                fix = f"Install torch and torchvision with one command, so that they match: {PYTORCH_PAGE}"
            else:
                fix = f"pip install --force-reinstall {package}"
            yield Check(f"{package} does not load: {error}", fix)
    installed = {(package.name or "").lower().replace("_", "-") for package in distributions()}
    if rivals := sorted(installed & {"opencv-python", "opencv-python-headless", "opencv-contrib-python"}):
        yield Check(
            f"A second OpenCV overwrites the files of {OPENCV}: {', '.join(rivals)}",
            f"pip uninstall {' '.join(rivals)}, then pip install --force-reinstall {OPENCV}",
        )


def check_devices() -> Iterator[Check]:
    try:
        from wsolstudio.engine.devices import available_devices
    except Exception:  # `check_versions` gives the cause.
        yield Check("None, because PyTorch does not load", "See Versions.")
        return
    devices = available_devices()
    yield Check(f"{', '.join(devices)}; auto takes {devices[0]}")
    if "cuda" not in devices and shutil.which("nvidia-smi"):
        yield Check(
            "NVIDIA's driver is installed, but PyTorch finds no GPU",
            f"Install a PyTorch built for the CUDA version that nvidia-smi shows, or an older one: {PYTORCH_PAGE}",
        )


def check_plugins() -> Iterator[Check]:
    for kind in Kind:
        working = []
        for name in plugin_names(kind):
            try:
                load_plugin(kind, name)
                working.append(name)
            except StudioError as error:
                package = entry_points(group=kind)[name].dist
                yield Check(str(error), f"Reinstall its package, {package and package.name}, or remove it.")
        yield Check(f"{kind.removeprefix('wsolstudio.')}: {', '.join(working) or 'none'}")


def check_weights() -> Iterator[Check]:
    for weights, plugins in plugin_weights(Monitor()).items():
        if weights.is_present():
            yield Check(f"{weights.repo} is here")
        else:
            yield Check(
                f"{weights.repo} ({decimal(weights.size_bytes)}) will be downloaded when it is first needed, "
                f"or by `wsolstudio weights --fetch {min(plugins)}`"
            )


def check_cache() -> Iterator[Check]:
    folder, move = cache_folder(), "set WSOLSTUDIO_CACHE to another folder."
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        yield Check(str(cache_usage()))
    except OSError as error:
        yield Check(f"{folder} cannot be written: {error.strerror}", f"Make it a writable folder, or {move}")
    except StudioError as error:
        yield Check(str(error), "Correct that setting, or unset it.")
    else:
        free = shutil.disk_usage(folder).free
        yield Check(f"{decimal(free)} free on its disk", f"Free some space, or {move}" if free < LOW_DISK_BYTES else "")


def check_window() -> Iterator[Check]:
    advice = qt_library_advice()
    yield Check("Qt cannot open a window" if advice else "Qt has the system libraries that it needs", advice)
