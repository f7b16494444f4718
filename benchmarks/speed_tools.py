"""What the parts of benchmarks/speed.py share: processes, caches and tables.

The main process never imports torch, since a child's peak memory starts from its parent's.
"""

import multiprocessing
import os
import pkgutil
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wsolstudio import Project

PROGRAM = Path(sysconfig.get_path("scripts"), "wsolstudio")


@dataclass(frozen=True)
class Bench:
    data: Path
    photos: int
    device: str
    work: Path
    scratch: Path


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int
    log: str
    """The command's standard error, each line with its time."""


def command(*arguments: object) -> Usage:
    """Run `wsolstudio` as a user would."""
    started = time.perf_counter()
    words = [str(word) for word in (PROGRAM, *arguments)]
    with tempfile.TemporaryFile() as out, subprocess.Popen(words, stdout=out, stderr=subprocess.PIPE, text=True) as job:
        assert job.stderr
        log = "".join(f"{time.perf_counter() - started:7.1f} s  {line}" for line in job.stderr)
        _, status, usage = os.wait4(job.pid, 0)
    if status:
        sys.exit(f"{' '.join(words)} failed:\n{log}")
    return Usage(time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), log)


def apart(function: str, *arguments: object) -> Any:
    """Call "module:function" in a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call, function, *arguments).result()


def _call(function: str, *arguments: object) -> object:
    return pkgutil.resolve_name(function)(*arguments)


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def use_cache(folder: Path, starting_from: Path | None = None) -> None:
    """For this process and those that it starts. Entries are only ever replaced, so links are as good as copies."""
    if starting_from:
        shutil.copytree(starting_from, folder, copy_function=os.link)
    os.environ["WSOLSTUDIO_CACHE"] = str(folder)


def corloc(project: Path, photos: Path) -> float:
    with Project(project) as opened:
        return opened.evaluate(photos / "truth.json").overall.corloc


def print_cells(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def start_table(title: str, *headings: str) -> None:
    print(f"\n### {title}\n")
    print_cells(*(headings := headings or ("Measure", "Figure", "CorLoc", "Target", "")))
    print_cells(*["---"] * len(headings))


def report(measure: str, figure: str, target: str = "", met: bool | None = None, corloc: float | None = None) -> None:
    verdict = "" if met is None else "met" if met else "MISSED"
    print_cells(measure, figure, "" if corloc is None else f"{corloc:.1f}", target, verdict)
