"""What benchmarks/speed.py asks of the engine itself. Each function runs in a process of its own."""

import platform
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from sets import read_photos
from speed_tools import timed

from wsolstudio import Monitor
from wsolstudio.core.run import Example
from wsolstudio.engine.devices import available_devices, frozen_models
from wsolstudio.engine.heads_file import load_heads
from wsolstudio.engine.reader import Reader
from wsolstudio.engine.studio.method import Studio
from wsolstudio.engine.workshop import Workshop
from wsolstudio.store import Store
from wsolstudio_builtins.sam import Sam
from wsolstudio_builtins.sam_encoder import LeanEncoder

BARE_BATCHES = 40


def warm_up(device: str, qualities: Sequence[str]) -> str | None:
    """Fetches the weights and compiles the libraries. Returns the machine in words, or None without such a device."""
    if device not in available_devices():
        return None
    workshop = Workshop(device)
    for quality in qualities:
        reader = Reader(workshop, Studio.links_by_quality[quality][0])
        workshop.model(reader.backbone)
        workshop.model(reader.source)
    name = torch.cuda.get_device_name() if device == "cuda" else f"{platform.machine()} CPU"
    return f"{name}; threads: {torch.get_num_threads()}; {workshop.dtype}; PyTorch {torch.__version__}."


def cache_features(photos: Path, quality: str, device: str) -> None:
    Reader(Workshop(device), Studio.links_by_quality[quality][0]).cache_features(read_photos(photos).pictures)


def cache_entries(project: Path, quality: str, device: str) -> dict[str, set[Path]]:
    """Where the models' outputs for each photo are kept, by its name."""
    store = Store(project)
    reader = Reader(Workshop(device, project_id=store.id), Studio.links_by_quality[quality][0])
    return {
        photo.name: {reader.features_path(photo.picture), reader.proposals_path(photo.picture, hinted=True)}
        for photo in store.photos
    }


def bare_passes(project: Path, device: str) -> dict[str, float]:
    """Seconds a photo for each network. The cache must be empty.

    Some photos go through the models as in the project's run, with its heads and their tags, so with its prompts. The
    networks' calls are recorded, and then timed alone on the run's threads.
    """
    store = Store(project)
    method = load_heads(store.runs.heads(), device, Monitor())
    photos, count = list(store.photos), BARE_BATCHES * method.workshop.batch_size
    examples = [Example(one.picture, frozenset(one.object_tags)) for one in photos[:: max(len(photos) // count, 1)]]
    networks = {
        "the backbone": (method.reader.backbone, "forward"),
        "SAM's encoder": (LeanEncoder, "forward"),
        "SAM's decoder": (Sam, "segment_batch"),
    }
    with ExitStack() as stack:
        spies = {name: stack.enter_context(_spy(*network)) for name, network in networks.items()}
        method.cache_features([example.picture for example in examples])
        list(method.go_through(examples, bool, "Finding proposals"))
    calls = {
        name: [partial(spy.side_effect, *call.args, **call.kwargs) for call in spy.call_args_list]
        for name, spy in spies.items()
    }
    return {name: time_passes(method.workshop, some) / len(examples) for name, some in calls.items() if some}


def _spy(owner: type, name: str) -> Any:
    return patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


def time_passes(workshop: Workshop, passes: Sequence[Callable[[], object]], side_by_side: bool = True) -> float:
    """Either a pass to each thread, as the product works, or all threads on one pass after another."""

    def run(forward: Callable[[], object]) -> None:
        with frozen_models(workshop.device):
            forward()

    def run_all() -> None:
        list((workshop.each if side_by_side else map)(run, passes))
        torch.get_device_module(workshop.device).synchronize()

    return timed(run_all)
