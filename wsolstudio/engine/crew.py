"""Processes that share a large job's photos among several GPUs."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import parent_process
from queue import SimpleQueue
from types import ModuleType
from typing import Any, TypeVar

import torch
import torch.multiprocessing

from wsolstudio.core.errors import StudioError

R = TypeVar("R")

PROCESSES_A_GPU = 2
"""One decodes its next photos while the other's are on the GPU."""

_own: dict[str, Any] = {}


class Crew:
    def __init__(self, device: str, numbers: Sequence[int], equip: Callable[[], object]) -> None:
        """Each process takes one of the `numbers` of `device`, and passes what `equip` makes to each of its jobs."""
        context = torch.multiprocessing.get_context("spawn")
        self._hands = [ProcessPoolExecutor(1, context, _begin, (device, number, equip)) for number in numbers]
        self._free: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
        # A new process would run the user's script again, from the top, if it were told of it.
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            for hand in self._hands:
                hand.submit(int)
                self._free.put(hand)
        finally:
            sys.modules["__main__"] = script

    def __len__(self) -> int:
        return len(self._hands)

    def call(self, job: Callable[..., R], *arguments: object) -> R:
        """From any thread: wait for a free process, and for its result. `job` is a module's function."""
        hand = self._free.get()
        try:
            # Otherwise tensors would cross in shared memory, of which a container has little.
            return hand.submit(_work, job, pickle.dumps(arguments)).result()
        except BrokenExecutor as error:
            raise StudioError(
                "A GPU's process stopped unexpectedly, most likely for lack of memory. Choose fewer GPUs with "
                "CUDA_VISIBLE_DEVICES; the next run goes on from what is cached."
            ) from error
        finally:
            self._free.put(hand)

    def dismiss(self) -> None:
        for hand in self._hands:
            hand.shutdown(cancel_futures=True)


def _begin(device: str, number: int, equip: Callable[[], object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the job's own process to answer.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    torch.get_device_module(device).set_device(number)
    torch.set_num_threads(1)
    _own["equipment"] = equip()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(0)


def _work(job: Callable[..., R], arguments: bytes) -> R:
    return job(_own["equipment"], *pickle.loads(arguments))
