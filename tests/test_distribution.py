"""What users install: the wheel, what it declares, and the script that sets up a checkout."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from wsolstudio.core.progress import Monitor
from wsolstudio.workflows.qt_libraries import DEBIAN_PACKAGES
from wsolstudio.workflows.weights import plugin_weights

ROOT = Path(__file__).parents[1]
PACKAGES = [ROOT / "wsolstudio", ROOT / "plugins/wsolstudio_builtins", ROOT / "resources/wsolstudio_resources"]


def plain(name):
    return name.lower().replace("_", "-")


def dependencies():
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return {plain(re.match(r"[\w-]+", requirement)[0]) for requirement in requirements}


def words_of(page):
    return set(re.findall(r"[\w.-]*\w", (ROOT / "docs" / page).read_text(encoding="utf-8").lower()))


def imported_libraries():
    sources = (path.read_bytes() for package in PACKAGES for path in package.rglob("*.py"))
    modules = set()
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
    return {module.split(".")[0] for module in modules} - sys.stdlib_module_names - {path.name for path in PACKAGES}


def test_the_wheel_holds_every_file_of_the_three_packages_and_nothing_else(tmp_path):
    source = tmp_path / "source"
    for name in ("wsolstudio", "plugins", "resources", "tests"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    copies = [source / package.relative_to(ROOT) for package in PACKAGES]
    expected = {path.relative_to(copy.parent).as_posix() for copy in copies for path in copy.rglob("*.*")}

    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)

    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        names = wheel.namelist()
    assert {name for name in names if ".dist-info/" not in name} == expected
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in names)


def test_every_library_that_the_source_imports_is_a_declared_dependency():
    providers, declared = packages_distributions(), dependencies()
    undeclared = {name for name in imported_libraries() if not declared & set(map(plain, providers.get(name, ())))}
    assert undeclared <= {"shiboken6"}  # Half of PySide6, which pins its version.


def test_the_licences_page_names_every_dependency():
    assert dependencies() - words_of("licences.md") == set()


def test_the_licences_page_gives_the_licence_of_all_weights():
    page = (ROOT / "docs/licences.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `(\S+/\S+)` \|.*\| (\S+) \|$", page, re.M))
    declared = {weights.repo: weights.licence for weights in plugin_weights(Monitor())}
    assert declared and declared.items() <= listed.items()


def test_the_install_page_names_every_system_package_of_qt():
    assert set(DEBIAN_PACKAGES.values()) - words_of("install.md") == set()


def test_the_set_up_script_stops_with_a_remedy_if_it_cannot_make_its_environment(tmp_path):
    for name in ("run.py", "pyproject.toml", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".venv").write_text("a file in the way")
    result = subprocess.run([sys.executable, tmp_path / "run.py", "demo"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.splitlines()[-1].startswith("Could not make .venv.")


@pytest.mark.skipif(sys.platform == "win32", reason="its stand-in for an old Python is a shell script")
def test_the_set_up_script_leaves_the_environment_of_another_python_alone(tmp_path):
    for name in ("run.py", "pyproject.toml", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    python = tmp_path / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text("#!/bin/sh\necho Python 3.11.2\n")
    python.chmod(0o755)
    result = subprocess.run([sys.executable, tmp_path / "run.py", "demo"], capture_output=True, text=True)
    assert result.returncode == 1 and "Remove it" in result.stderr
    assert list((tmp_path / ".venv").rglob("*")) == [python.parent, python]


@pytest.mark.skipif(sys.platform != "linux", reason="only OpenCV's wheels for Linux hold a Qt")
def test_opencv_brings_no_second_qt():
    code = "import os, cv2; print(os.environ.get('QT_QPA_PLATFORM_PLUGIN_PATH', ''), end='')"
    assert "cv2" not in subprocess.check_output([sys.executable, "-c", code], text=True)
