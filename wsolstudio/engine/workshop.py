"""The device, models and threads that one job shares."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

import torch

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.engine.crew import PROCESSES_A_GPU, Crew
from wsolstudio.engine.devices import batch_size, choose_device, frozen_models, is_out_of_memory, precision, shared_gpus
from wsolstudio.extensions.model import Model

T = TypeVar("T")
R = TypeVar("R")

MOST_NAMED = 50
MOST_WORKERS = 8  # Each holds a batch's activations, and they share one interpreter lock.
PHOTOS_FOR_A_CREW = 1000
"""With fewer to compute, one GPU is done before more processes have started."""


class UnreadablePhoto(StudioError):
    """One photo is missing or damaged; the job goes on without it."""


class Workshop:
    def __init__(self, device: str, monitor: Monitor | None = None, project_id: str = "") -> None:
        self.device = choose_device(device)
        self.dtype = precision(self.device)
        self.batch_size = batch_size(self.device)
        self.monitor = monitor or Monitor()
        self.project_id = project_id
        self._models: dict[type[Model], Model] = {}
        self._unreadable: set[str] = set()
        self._loading = threading.Lock()
        self._turn: AbstractContextManager[Any] = nullcontext()
        self._crew: Crew | None = None

    def model(self, kind: type[Model]) -> Any:
        """Loaded on first use, so that a job whose photos are all cached loads none."""
        with self._loading:
            if kind not in self._models:
                self._models[kind] = kind(self.device, self.dtype, self.monitor)
            return self._models[kind]

    def run_model(self, kind: type[Model], call: Callable[[Any], R]) -> R:
        model = self.model(kind)
        with frozen_models(self.device):
            return call(model)

    def run_batches(
        self, kind: type[Model], call: Callable[[Any, Sequence[T]], Sequence[R]], items: Sequence[T]
    ) -> list[R]:
        """`call` on the items, a batch at a time. Once memory runs out, threads take turns and batches are halved."""
        results: list[R] = []
        while some := items[len(results) : len(results) + self.batch_size]:
            turn = self._turn
            try:
                with turn:
                    results += self.run_model(kind, lambda model: call(model, some))
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if isinstance(self._turn, nullcontext):
                    self._turn = threading.Lock()
                elif len(some) == 1 and turn is self._turn:
                    raise
                self.batch_size = min(self.batch_size, max(len(some) // 2, 1))
        return results

    @contextmanager
    def equipped(self, needs: dict[type[Model], int]) -> Iterator[None]:
        """Have models ready for so many photos each: in this process or, on several GPUs, in a crew."""
        kinds = [kind for kind, photos in needs.items() if photos]
        gpus = shared_gpus(self.device) if max(needs.values()) >= PHOTOS_FOR_A_CREW else []
        try:
            for kind in kinds:
                for weights in kind.weights:
                    weights.fetch(self.monitor)
                self.monitor.report("Loading a model")
                if not gpus:
                    self.model(kind)
            if gpus:
                self._crew = Crew(self.device.type, gpus * PROCESSES_A_GPU, partial(Workshop, self.device.type))
            yield
        finally:
            self._models.clear()
            if self._crew:
                self._crew.dismiss()
                self._crew = None

    def compute(self, job: Callable[..., R], *arguments: object) -> R:
        """`job(workshop, *arguments)`, wherever the models are."""
        return self._crew.call(job, *arguments) if self._crew else job(self, *arguments)

    def go_through(
        self,
        pictures: Sequence[Picture],
        fill: Callable[[Sequence[Picture]], object],
        work: Callable[[Picture], R],
        stage: str,
    ) -> Iterator[tuple[Picture, R]]:
        """`fill` the cache for each batch, then `work` on each of its photos.

        The photos that the monitor prefers go first. Those that cannot be read are named once, and left out.
        """

        def attempt(picture: Picture) -> R | UnreadablePhoto:
            try:
                return work(picture)
            except UnreadablePhoto as error:
                return error

        def take(batch: Sequence[Picture]) -> list[tuple[Picture, R | UnreadablePhoto]]:
            fill(batch)
            return [(picture, attempt(picture)) for picture in batch]

        pictures = self.readable(pictures)
        results = chain.from_iterable(self.each(take, self._batches(pictures)))
        for picture, result in self.monitor.track(results, stage, len(pictures)):
            if isinstance(result, UnreadablePhoto):
                self._skip(picture, str(result))
            else:
                yield picture, result

    def readable(self, pictures: Iterable[Picture]) -> list[Picture]:
        """Without those that this job has failed to read."""
        return [picture for picture in pictures if picture.key not in self._unreadable]

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """`work` on each item, in order, without gradients.

        A photo to a core is faster than all cores on each photo. On a GPU, the threads decode the next batches while
        one is computed.
        """
        threads = torch.get_num_threads()
        workers = 1 if self.device.type == "mps" else min(threads, MOST_WORKERS)  # Metal is not thread-safe.
        workers = max(workers, len(self._crew or ()))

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

    def _batches(self, pictures: Sequence[Picture]) -> Iterator[list[Picture]]:
        waiting = OrderedDict((picture.key, picture) for picture in pictures)
        while waiting:
            for key in reversed(self.monitor.preferred()):
                if key in waiting:
                    waiting.move_to_end(key, last=False)
            yield [waiting.pop(key) for key in list(islice(waiting, self.batch_size))]

    def _skip(self, picture: Picture, problem: str) -> None:
        """An unplugged drive must not name a hundred thousand photos."""
        self._unreadable.add(picture.key)
        if len(self._unreadable) <= MOST_NAMED:
            self.monitor.note(f"Skipped: {problem}")
        elif len(self._unreadable) == MOST_NAMED + 1:
            self.monitor.note("More photos cannot be read, and are skipped too. Is their drive connected?")
