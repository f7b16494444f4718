"""The bundle's small parts. Building it takes minutes, so docs/install.md says how to check a whole one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[1] / "packaging"
ICON = PACKAGING.parent / "resources/wsolstudio_resources/icons/wsolstudio.svg"


def test_the_launcher_runs_without_standard_streams():
    code = """
import runpy, sys
sys.stdout = sys.stderr = None
try:
    runpy.run_path(sys.argv.pop(1))
finally:
    sys.stderr.write("as a progress bar does")
"""
    assert subprocess.call([sys.executable, "-c", code, PACKAGING / "launch.py", "--version"]) == 0


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gio"), reason="needs GLib's gio to start an entry")
@pytest.mark.parametrize("name", ["plain", 'my "apps" $HOME `id` \\ é'])
def test_the_menu_entry_starts_the_bundle_wherever_it_is(name, tmp_path):
    bundle, data = tmp_path / name, tmp_path / "data"
    bundle.mkdir()
    for path in (PACKAGING / "add-to-menu", PACKAGING / "wsolstudio.desktop", ICON):
        shutil.copy(path, bundle)
    (bundle / "wsolstudio").symlink_to(shutil.which("echo"))

    subprocess.run([bundle / "add-to-menu"], env={**os.environ, "XDG_DATA_HOME": str(data)}, check=True)

    started = subprocess.check_output(["gio", "launch", data / "applications/wsolstudio.desktop", tmp_path], text=True)
    assert started == f"{tmp_path}\n"
    assert (data / "icons/hicolor/scalable/apps/wsolstudio.svg").read_bytes() == ICON.read_bytes()
