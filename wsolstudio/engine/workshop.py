"""The device, models and threads that one job shares."""

import operator
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any

import torch

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Example
from wsolstudio.engine.crew import Crew, own_equipment
from wsolstudio.engine.devices import batch_size, choose_device, crew_gpus, frozen_models, is_out_of_memory, precision
from wsolstudio.extensions.model import Model

MOST_NAMED = 50
MOST_WORKERS = 8  # Each holds a batch's activations, and they share one interpreter lock.
PHOTOS_FOR_A_CREW = 400
"""With fewer, one process is done before more have started."""


class UnreadablePhoto(StudioError):
    """One photo is missing or damaged; the job goes on without it."""


class Workshop:
    def __init__(self, device: str, monitor: Monitor | None = None, project_id: str = "") -> None:
        self.device = choose_device(device)
        self.dtype = precision(self.device)
        self.batch_size = batch_size(self.device)
        self.monitor = monitor or Monitor()
        self.project_id = project_id
        self.recall: Callable[..., Any] = lru_cache(3 * max(self.batch_size, MOST_WORKERS))(operator.call)
        """A function's result for some arguments, remembered while a batch is worked on at up to three scales."""
        self._models: dict[type[Model], Model] = {}
        self._unreadable: set[str] = set()
        self._loading = threading.Lock()
        self._turn: AbstractContextManager[Any] = nullcontext()
        self._crew: Crew | None = None

    def __reduce__(self) -> tuple[Callable[[], Any], tuple[()]]:
        """Sent to one of the crew, whatever used this workshop uses that process's own."""
        return own_equipment, ()

    def model(self, kind: type[Model]) -> Any:
        """Loaded on first use, so that a job whose photos are all cached loads none."""
        with self._loading:
            if kind not in self._models:
                self._models[kind] = kind(self.device, self.dtype, self.monitor)
            return self._models[kind]

    def run_model[R](self, kind: type[Model], call: Callable[[Any], R]) -> R:
        model = self.model(kind)
        with frozen_models(self.device):
            return call(model)

    def run_batches[T, R](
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
    def crewed(self, photos: int) -> Iterator[None]:
        """Have other processes go through the photos, if they are so many and the device so fast that it pays."""
        gpus = crew_gpus(self.device) if photos >= PHOTOS_FOR_A_CREW else []
        if len(gpus) > 1:
            self._crew = Crew(self.device.type, gpus, partial(Workshop, self.device.type, None, self.project_id))
        try:
            yield
        finally:
            if self._crew:
                self._crew.dismiss()
                self._crew = None

    def expect(self, kinds: Iterable[type[Model]]) -> None:
        """Fetch these models' weights. A crew loads them meanwhile."""
        for kind in kinds:
            for weights in kind.weights:
                weights.fetch(self.monitor)
            if self._crew:
                self._crew.tell(partial(Workshop._load, self, kind))

    def go_through[R](
        self,
        examples: Sequence[Example],
        kinds: Sequence[type[Model]],
        fill: Callable[[Sequence[Example]], object],
        work: Callable[[Example], R],
        stage: str,
    ) -> Iterator[tuple[Example, R]]:
        """`fill` the cache for each batch, with these kinds of model, then `work` on each of its photos.

        The photos that the monitor prefers go first. Those that cannot be read are named once, and left out. A crew
        gets copies of `fill` and `work`, so they must be picklable, and what they change may be lost.
        """
        self.expect(kinds)
        take = partial(_take, fill, work)
        call = self._crew.share(take) if self._crew else take
        examples = [example for example in examples if self.is_readable(example.picture)]
        batches = self.each(lambda batch: zip(batch, call(batch), strict=True), self._batches(examples), self._crew)
        try:
            for kind in kinds:
                self.monitor.report("Loading a model")
                if not self._crew:
                    self._load(kind)
            for example, result in self.monitor.track(chain.from_iterable(batches), stage, len(examples)):
                if isinstance(result, UnreadablePhoto):
                    self._skip(example.picture, str(result))
                else:
                    yield example, result
        finally:
            batches.close()
            self._models.clear()

    def is_readable(self, picture: Picture) -> bool:
        """False once this job has failed to read it."""
        return picture.key not in self._unreadable

    def each[T, R](self, work: Callable[[T], R], items: Iterable[T], crew: Crew | None = None) -> Generator[R]:
        """`work` on each item, in order, without gradients.

        A photo to a core is faster than all cores on each photo. On a GPU, the threads decode the next batches while
        one is computed. With a `crew`, each thread waits on one of its processes.
        """
        threads = torch.get_num_threads()
        workers = 1 if self.device.type == "mps" else min(threads, MOST_WORKERS)  # Metal is not thread-safe.
        workers = len(crew) if crew else workers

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

    def _load(self, kind: type[Model]) -> None:
        self.model(kind)

    def _batches(self, examples: Sequence[Example]) -> Iterator[list[Example]]:
        if self.batch_size > 1:  # Only photos of one shape go through a model together.
            examples = sorted(examples, key=lambda example: example.picture.width / example.picture.height)
        waiting = OrderedDict((example.picture.key, example) for example in examples)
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


def _take[R](
    fill: Callable[[Sequence[Example]], object], work: Callable[[Example], R], batch: Sequence[Example]
) -> list[R | UnreadablePhoto]:
    def attempt(example: Example) -> R | UnreadablePhoto:
        try:
            return work(example)
        except UnreadablePhoto as error:
            return error

    fill(batch)
    return [attempt(example) for example in batch]
