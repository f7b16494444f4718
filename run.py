#!/usr/bin/env python3
"""Runs WSOL Studio from a checkout. The first use installs it into .venv; it needs only Python 3.14.

python3 run.py demo           the whole job on the sample
python3 run.py test [ARGS]    the tests; ARGS go to pytest
python3 run.py install        only install, with the development tools
python3 run.py [ARGS]         any other wsolstudio command; with none, the window
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
VERSION = (ROOT / ".python-version").read_text().strip()
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
QT_ADVICE = "from wsolstudio.workflows.qt_libraries import qt_library_advice; print(qt_library_advice(), end='')"


def set_up(*command: object, remedy: str) -> None:
    # Standard output is kept for the results of the command that follows.
    if subprocess.call([str(word) for word in command], cwd=ROOT, stdout=sys.stderr):
        sys.exit(remedy)


def python_command() -> list[str]:
    """The Python that the project needs, which may not be the one that runs this script."""
    if sys.version.startswith(f"{VERSION}."):
        return [sys.executable]
    command = ["py", f"-{VERSION}"] if os.name == "nt" else [f"python{VERSION}"]
    if not shutil.which(command[0]):
        sys.exit(f"WSOL Studio needs Python {VERSION}; this is {sys.version.split()[0]}. Install it beside this one.")
    return command


def install(development: bool) -> None:
    """Does nothing if the last install finished, in this place and with these dependencies."""
    stamp = VENV / ("installed-dev" if development else "installed")
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    # venv would keep that interpreter, and clearing the folder would lose the user's choice of PyTorch unasked.
    python = shutil.which(str(PROGRAMS / "python"))
    if python and not subprocess.check_output([python, "--version"], text=True).startswith(f"Python {VERSION}."):
        sys.exit(f"{VENV} is of another Python than {VERSION}. Remove it, and run this command again.")
    print(f"Installing into {VENV}. PyTorch is large, so the first time takes some minutes.", file=sys.stderr)
    remedy = f"Could not make .venv. It needs Python {VERSION} and, on Debian or Ubuntu, python{VERSION}-venv."
    set_up(*python_command(), "-m", "venv", VENV, remedy=remedy)
    pip = (PROGRAMS / "python", "-m", "pip", "install", "--editable", ".[dev]" if development else ".")
    set_up(*pip, remedy="The install failed; pip says why above. Run this command again to go on from there.")
    for path in (stamp, VENV / "installed"):
        path.write_text(wanted)


def main(arguments: list[str]) -> int:
    task = arguments[0] if arguments else None
    if task in ("-h", "--help"):
        print(__doc__)
        return 0
    install(development=task in ("test", "install"))
    if task in ("demo", "test", "install"):
        advice = subprocess.check_output([PROGRAMS / "python", "-c", QT_ADVICE], text=True)
        if advice:
            print(advice, file=sys.stderr)
    if task == "install":
        return 0
    # Ctrl-C reaches the program too, which stops cleanly; subprocess would kill it. SIG_IGN would be inherited.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    environment = {**os.environ, "PATH": os.pathsep.join([str(PROGRAMS), *os.get_exec_path()])}
    if task == "test":
        return subprocess.call([PROGRAMS / "python", "-m", "pytest", *arguments[1:]], cwd=ROOT, env=environment)
    return subprocess.call([PROGRAMS / "wsolstudio", *arguments], env=environment)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
