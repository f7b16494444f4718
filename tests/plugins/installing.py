import shutil
import subprocess
import sys
from pathlib import Path


def install_example(folder):
    """Install the example plugin with pip, outside the environment. Returns the folder to put on `sys.path`."""
    source = shutil.copytree(Path(__file__).parents[2] / "plugins/example", folder / "source")
    options = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    return folder / "site"
