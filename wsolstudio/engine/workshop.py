"""The device, models and threads that one job shares."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import torch

from wsolstudio.core.progress import Monitor
from wsolstudio.engine.devices import choose_device, frozen_models, precision
from wsolstudio.extensions.model import Model

T = TypeVar("T")
R = TypeVar("R")

MOST_NAMED = 50
MOST_WORKERS = 8  # Each holds a photo's activations, and they share one interpreter lock.


class Workshop:
    def __init__(self, device: str, monitor: Monitor, project_id: str = "") -> None:
        self.device = choose_device(device)
        self.dtype = precision(self.device)
        self.monitor = monitor
        self.project_id = project_id
        self._models: dict[type[Model], Model] = {}
        self._skipped = 0
        self._loading = threading.Lock()

    def model(self, kind: type[Model]) -> Any:
        """Loaded on first use, so that a job whose photos are all cached loads none."""
        with self._loading:
            if kind not in self._models:
                self._models[kind] = kind(self.device, self.dtype, self.monitor)
            return self._models[kind]

    def skip(self, problem: str) -> None:
        """Name a photo that the job goes on without. An unplugged drive must not name a hundred thousand."""
        self._skipped += 1
        if self._skipped <= MOST_NAMED:
            self.monitor.note(f"Skipped: {problem}")
        elif self._skipped == MOST_NAMED + 1:
            self.monitor.note("More photos cannot be read, and are skipped too. Is their drive connected?")

    def unload(self) -> None:
        self._models.clear()

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """`work` on each item, in order, without gradients.

        A photo to a core is faster than all cores on each photo, and it overlaps decoding with the models.
        """
        threads = torch.get_num_threads()
        workers = 1 if self.device.type == "mps" else min(threads, MOST_WORKERS)  # Metal is not thread-safe.

        def run(item: T) -> R:
            self.monitor.check()
            with torch.no_grad():
                return work(item)

        def share_cores() -> None:
            torch.get_num_threads()  # A thread's first call resets its count, so get that over with.
            torch.set_num_threads(max(threads // workers, 1))

        pending: deque[Future[R]] = deque()
        pool = ThreadPoolExecutor(workers, initializer=share_cores)
        try:
            for item in items:
                pending.append(pool.submit(run, item))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)

    def run_model(self, kind: type[Model], call: Callable[[Any], R]) -> R:
        model = self.model(kind)
        with frozen_models(self.device):
            return call(model)
