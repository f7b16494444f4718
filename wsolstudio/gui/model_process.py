"""Keeps the models in a process of their own, which a worker thread drives.

Importing torch holds the interpreter's lock for most of a second at a time, which would freeze the window. A process
also takes a crash or a lack of memory on itself. No Qt is imported here, since the process imports this module.
"""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from wsolstudio.core.box import Box
from wsolstudio.core.errors import Cancelled, StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import Change
from wsolstudio.gui.errors import explain
from wsolstudio.project import Project

POLL_SECONDS = 0.05
NICENESS = 5
"""The models keep every core busy, and the window must still get one at once."""
PATIENCE_SECONDS = 2.0
"""How long a cancelled job has to stop by itself. Every write is atomic, so ending its process loses nothing."""


class ModelProcess:
    def __init__(self, folder: Path, on_change: Callable[[Change], object]) -> None:
        self._folder = folder
        self._on_change = on_change
        self._turn = threading.Lock()
        self._running: tuple[BaseProcess, Connection] | None = None

    def call[T](self, job: Callable[..., T], monitor: Monitor, *arguments: object) -> T:
        """Wait for `job(project, monitor, *arguments)`, a module's function, in the process. For worker threads."""
        while not self._turn.acquire(timeout=POLL_SECONDS):
            monitor.check()
        try:
            monitor.check()
            pipe = self._pipe()
            pipe.send(("job", (job, arguments, monitor.on_boxes is not None)))
            return self._await_result(pipe, monitor)
        except EOFError, ConnectionError:
            self.stop()
            raise StudioError(
                "The models stopped unexpectedly, most likely for lack of memory. Your edits are saved. "
                "Close other programs or choose a lower quality, and try again."
            ) from None
        finally:
            self._turn.release()

    def stop(self) -> None:
        running, self._running = self._running, None
        if running:
            process, pipe = running
            atexit.unregister(self.stop)
            process.kill()
            process.join()
            pipe.close()

    def _pipe(self) -> Connection:
        if not (self._running and self._running[0].is_alive()):
            self.stop()
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(self._folder, theirs), name="wsolstudio models")
            process.start()
            theirs.close()
            atexit.register(self.stop)
            self._running = process, ours
        assert self._running
        return self._running[1]

    def _await_result(self, pipe: Connection, monitor: Monitor) -> Any:
        deadline, patience = None, 0.0  # A job that has reported nothing is not listening either.
        preferred: tuple[str, ...] = ()
        while deadline is None or time.monotonic() < deadline:
            try:
                if preferred != monitor.preferred():
                    pipe.send(("prefer", preferred := monitor.preferred()))
                message: tuple[str, Any] = pipe.recv() if pipe.poll(POLL_SECONDS) else ("nothing", None)
                kind, content = message
                if kind == "change":
                    self._on_change(content)
                elif kind == "note":
                    monitor.note(content)
                elif kind == "boxes" and monitor.on_boxes:
                    monitor.on_boxes(*content)
                elif kind == "progress":
                    patience = PATIENCE_SECONDS
                    monitor.relay(content)
                elif kind == "result":
                    return content
                elif kind == "error":
                    break
                monitor.check()
            except Cancelled:
                if deadline is None:
                    deadline = time.monotonic() + patience
                    pipe.send(("cancel", None))
        else:
            self.stop()
            raise Cancelled
        raise content


def _serve(folder: Path, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C in a terminal is for the window to answer.
    if sys.platform != "win32":
        os.nice(NICENESS)
    sending = threading.Lock()
    jobs: SimpleQueue[tuple[Callable[..., object], tuple[object, ...], Monitor]] = SimpleQueue()

    def send(kind: str, content: object) -> None:
        with sending:
            pipe.send((kind, content))

    def send_boxes(key: str, boxes: Sequence[Box]) -> None:
        send("boxes", (key, boxes))

    def listen() -> None:
        monitor = Monitor()
        try:
            while True:
                kind, content = pipe.recv()
                if kind == "job":
                    job, arguments, wanted = content
                    monitor = Monitor(partial(send, "progress"), partial(send, "note"), send_boxes if wanted else None)
                    jobs.put((job, arguments, monitor))
                elif kind == "prefer":
                    monitor.prefer(content)
                else:
                    monitor.cancel()
        finally:
            os._exit(0)  # The window is gone.

    threading.Thread(target=listen, daemon=True).start()
    project: Project | None = None
    while True:
        job, arguments, monitor = jobs.get()
        try:
            if project is None:
                project = Project(folder)
                project.history.subscribe(partial(send, "change"))
            send("result", job(project, monitor, *arguments))
        except Cancelled as cancelled:
            send("error", cancelled)
        except Exception as error:
            send("error", StudioError(explain(error)))
