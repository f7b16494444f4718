"""The desktop bundle, as a folder: `pyinstaller packaging/wsolstudio.spec`. Untested on Windows and macOS.

It holds the PyTorch build and the plugins of the environment that it is built in.
"""

import shutil
import site
import sys
from importlib.metadata import distributions, entry_points, version
from importlib.util import find_spec
from pathlib import Path

from PyInstaller import isolated
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

from wsolstudio.extensions.discovery import Kind

HERE = Path(CONF["specpath"])
ROOT = HERE.parent
SOURCES = [ROOT, ROOT / "plugins", ROOT / "resources"]
SVG = ROOT / "resources/wsolstudio_resources/icons/wsolstudio.svg"
TITLE = "WSOL Studio"

UNUSED = ["triton", "tkinter", "matplotlib", "IPython", "pytest", "hypothesis", "mypy", "lxml", "PySide6.QtNetwork"]
LIBRARY_PATTERNS = ["*.so", "*.so.*", "*.pyd", "*.dll", "*.dylib"]
GPL_MODULES = ["readline", "_gdbm"]
PYTHONS_LIBRARIES = [
    f"lib{name}.so.*" for name in ("ssl", "crypto", "sqlite3", "ffi", "expat", "bz2", "lzma", "zstd", "uuid", "mpdec")
]
"""Kept, since their versions differ between systems. The desktop's libraries must be the user's own."""


@isolated.decorate
def transformers_modules():
    """Those that SAM loads, many of them by name; and the hundreds of other models, which PyInstaller would take."""
    import pkgutil
    import sys

    from transformers import Sam2Config, Sam2Model, models  # noqa: F401

    loaded = [name for name, module in sys.modules.items() if name.startswith("transformers.") and module.__spec__]
    every_model = (model.name for model in pkgutil.iter_modules(models.__path__, "transformers.models."))
    return loaded, [name for name in every_model if name not in loaded]


@isolated.decorate
def draw_icon(svg, png):
    """PyInstaller turns a PNG into the system's own format."""
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(svg)
    reader.setScaledSize(QSize(1024, 1024))
    if not reader.read().save(png):
        raise OSError(f"Cannot draw {svg}: {reader.errorString()}")


def metadata_of(analysis):
    """Entry points, versions and licence texts, of the libraries that the bundle holds any code of."""
    held = {Path(source).resolve() for _, source, _ in (*analysis.pure, *analysis.binaries) if source}
    for library in distributions(path=site.getsitepackages()):
        files = library.files or ()
        if library.name in plugin_libraries or any(file.locate().resolve() in held for file in files):
            for file in files:
                # direct_url.json holds the builder's own path.
                if file.parts[0].endswith(".dist-info") and file.name != "direct_url.json":
                    yield str(file), str(file.locate()), "DATA"


def pythons_own_libraries():
    """Where Python brings its own, the system's older ones may be found first, by way of Qt."""
    patterns = () if sys.base_prefix == "/usr" else PYTHONS_LIBRARIES
    return [(str(path), ".") for pattern in patterns for path in Path(sys.base_prefix, "lib").glob(pattern)]


def without_gpl(files):
    """PyInstaller takes Qt's virtual keyboard wherever it is installed."""
    return [file for file in files if "virtualkeyboard" not in file[0].lower()]


plugins = [point for kind in Kind for point in entry_points(group=kind)]
plugin_libraries = {point.dist.name for point in plugins}
packages = sorted({"wsolstudio_resources", *(point.module.split(".")[0] for point in plugins)})
sam_modules, other_models = transformers_modules()

analysis = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(folder) for folder in SOURCES],  # PyInstaller cannot follow an editable install.
    hiddenimports=[
        # Much of these is imported by name, so that the program starts at once.
        *(module for package in packages for module in collect_submodules(package, on_error="raise")),
        *sam_modules,
    ],
    binaries=[
        *pythons_own_libraries(),
        # torchvision opens its operators as libraries, and CUDA opens many of its own only when they are needed.
        *(
            library
            for package in filter(find_spec, ("torchvision", "nvidia"))
            for library in collect_dynamic_libs(package, search_patterns=LIBRARY_PATTERNS)
        ),
    ],
    # transformers imports kernels, which reads a table of its own.
    datas=[file for package in filter(find_spec, (*packages, "kernels")) for file in collect_data_files(package)],
    excludes=[*UNUSED, *GPL_MODULES, *other_models],
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(PYTHONS_LIBRARIES)


icon = str(Path(CONF["workpath"], "wsolstudio.png"))
draw_icon(str(SVG), icon)
modules = PYZ(analysis.pure)
consoles = {"win32": {"wsolstudio": True, TITLE: False}, "darwin": {"wsolstudio": False}}
programs = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.get(sys.platform, {"wsolstudio": True}).items()
]
licences = [ROOT / "LICENSE", ROOT / "docs/licences.md", *(HERE / "licences").iterdir()]
folder = COLLECT(
    *programs,
    without_gpl(analysis.binaries),
    without_gpl(analysis.datas),
    list(metadata_of(analysis)),
    [(f"licences/{path.name}", str(path), "DATA") for path in licences],
    name="wsolstudio",
)

if sys.platform == "linux":
    for path in (SVG, HERE / "wsolstudio.desktop", HERE / "add-to-menu"):
        shutil.copy(path, folder.name)
elif sys.platform == "darwin":
    BUNDLE(folder, name=f"{TITLE}.app", icon=icon, bundle_identifier="wsolstudio", version=version("wsolstudio"))
