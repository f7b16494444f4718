"""Results go to standard output; progress and notes go to standard error."""

import json
import re
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

import click

from wsolstudio.core.progress import Monitor, Progress

LOG_EVERY_SECONDS = 10.0

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """A file's name or a tag must not be able to steer the terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))


def note(text: str) -> None:
    click.echo(printable(text), file=sys.stderr)


def print_json(value: object) -> None:
    click.echo(json.dumps(value))


def print_json_array(items: Iterable[object]) -> None:
    """One item a line, written as they come."""
    opening = "["
    for item in items:
        sys.stdout.write(opening + json.dumps(item))
        opening = ",\n "
    click.echo("[]" if opening == "[" else "]")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[printable(str(cell)).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say(*("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in cells))


def place(rect: Iterable[float]) -> str:
    """As the commands take a rect."""
    return " ".join(f"{side:.0f}" for side in rect)


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


@contextmanager
def watching() -> Iterator[Monitor]:
    """A monitor that shows a job's progress, and that Ctrl-C cancels. A second Ctrl-C does not wait for the job."""
    display = _Bars() if sys.stderr.isatty() else _Log()
    monitor = Monitor(display.show, note)

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        monitor.cancel()

    in_charge = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGINT, interrupt) if in_charge else None
    try:
        yield monitor
    finally:
        display.close()
        if in_charge:
            signal.signal(signal.SIGINT, before)


def _figures(progress: Progress) -> str:
    count = f"{progress.done:,}/{progress.total:,}" if progress.total else f"{progress.done:,}" * bool(progress.done)
    return f"{count}, {duration(progress.seconds_left)} left" if progress.seconds_left else count


class _Log:
    """For a file or a pipe: a line for each stage, and another now and then."""

    def __init__(self) -> None:
        self._stage = ""
        self._written = 0.0

    def show(self, progress: Progress) -> None:
        if progress.stage != self._stage or time.monotonic() - self._written >= LOG_EVERY_SECONDS:
            self._stage, self._written = progress.stage, time.monotonic()
            note(f"{progress.stage} {_figures(progress)}".rstrip())

    def close(self) -> None:
        pass


class _Bars:
    """For a terminal: one bar, which is gone when the job ends. Notes are printed above it."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bars = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[figures]}", markup=False),
            console=Console(file=sys.stderr),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
            refresh_per_second=5,
        )

    def show(self, progress: Progress) -> None:
        bars, stage = self._bars, printable(progress.stage)
        if not bars.tasks or bars.tasks[0].description != stage:
            for task in bars.task_ids:
                bars.remove_task(task)
            bars.add_task(stage, total=None, figures="")
            bars.start()
        bars.update(bars.task_ids[0], completed=progress.done, total=progress.total or None, figures=_figures(progress))

    def close(self) -> None:
        self._bars.stop()
