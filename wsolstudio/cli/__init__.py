"""The command line: a thin layer over Project. Its modules import the library only once a command runs."""

import io
import multiprocessing
import sys


def main() -> None:
    multiprocessing.freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A tag may hold letters that the terminal's encoding lacks.
            stream.reconfigure(errors="backslashreplace")

    from wsolstudio.cli.app import app

    app(prog_name="wsolstudio")
