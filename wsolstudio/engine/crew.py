"""Processes that share a large job's photos, so that one interpreter does not keep a GPU waiting."""

import atexit
import io
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from multiprocessing import parent_process
from queue import SimpleQueue
from types import ModuleType
from typing import Any

import torch
import torch.multiprocessing

from wsolstudio.core.errors import StudioError

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
"""Each library would start a thread for every core, in every process."""

_own: dict[str, Any] = {}


class _Packer(pickle.Pickler):
    """Tensors cross as plain bytes: torch's own ways are slow, or take shared memory, which a container lacks."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is not torch.Tensor:
            return NotImplemented
        raw = value.detach().cpu().flatten().clone(memory_format=torch.contiguous_format).view(torch.uint8)
        return _tensor, (raw.numpy(), value.dtype, tuple(value.shape), value.device.type)


def _tensor(raw: Any, dtype: torch.dtype, shape: tuple[int, ...], device: str) -> torch.Tensor:
    tensor = torch.empty(shape, dtype=dtype)
    tensor.view(-1).view(torch.uint8).numpy()[:] = raw
    return tensor.to(device)


def _packed(value: object) -> bytes:
    _Packer(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getvalue()


def own_equipment() -> Any:
    """In one of the crew's processes, what its `equip` made."""
    return _own["equipment"]


class Crew:
    def __init__(self, device: str, numbers: Sequence[int], equip: Callable[[], object]) -> None:
        """Each process takes one of the `numbers` of `device`, and calls `equip` once."""
        context = torch.multiprocessing.get_context("spawn")
        self._hands = [ProcessPoolExecutor(1, context, _begin, (device, number, equip)) for number in numbers]
        self._free: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
        # A new process would run the user's script again, from the top, if it were told of it.
        no_script = _changed(sys.modules, {"__main__": ModuleType("__main__")})
        with no_script, _changed(os.environ, ONE_THREAD), _interrupts_held():
            self.tell(int)
        for hand in self._hands:
            self._free.put(hand)

    def __len__(self) -> int:
        return len(self._hands)

    def tell(self, errand: Callable[[], object]) -> None:
        """Have each process do something before its next task. Nobody waits for it, or hears if it fails."""
        for hand in self._hands:
            with _stops_explained():
                hand.submit(errand)

    def share[T, R](self, task: Callable[[T], R]) -> Callable[[T], R]:
        """`task`, as it is now, for any thread to call in a free process. It takes the place of the last one."""
        self.tell(partial(_take_up, _packed(task)))
        return self._call

    def dismiss(self) -> None:
        """All at once, since each takes a second to leave its GPU."""
        with ThreadPoolExecutor(len(self)) as pool:
            list(pool.map(lambda hand: hand.shutdown(cancel_futures=True), self._hands))

    def _call(self, item: object) -> Any:
        hand = self._free.get()
        try:
            with _stops_explained():
                return pickle.loads(hand.submit(_work, item).result())
        finally:
            self._free.put(hand)


@contextmanager
def _changed(mapping: MutableMapping[str, Any], changes: Mapping[str, Any]) -> Iterator[None]:
    before = {name: mapping[name] for name in changes if name in mapping}
    mapping.update(changes)
    try:
        yield
    finally:
        mapping.update(before)
        for name in changes.keys() - before.keys():
            del mapping[name]


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A new process inherits this, so Ctrl-C cannot reach it in the seconds before `_begin`."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _stops_explained() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise StudioError(
            "A GPU's process stopped unexpectedly, most likely for lack of memory. Set OMP_NUM_THREADS to 2 for fewer "
            "processes; the next run goes on from what is cached."
        ) from error


def _begin(device: str, number: int, equip: Callable[[], object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the job's own process to answer.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Python takes seconds to take torch apart, and nothing here is unsaved between two tasks.
    atexit.register(os._exit, 0)
    torch.get_device_module(device).set_device(number)
    torch.set_grad_enabled(False)
    _own["equipment"] = equip()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(0)


def _take_up(task: bytes) -> None:
    _own["task"] = cache(partial(pickle.loads, task))  # Unpacked when it is first called, where a failure is heard.


def _work(item: object) -> bytes:
    return _packed(_own["task"]()(item))
