"""The zero-shot detectors that benchmarks/speed.py times beside the product.

Their weights are random, so nothing can be said of their accuracy. Only their forward passes are timed: reading
photos, resizing them and thinning out boxes are left out, in their favour.
"""

import copy
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
import torch
from PIL import Image
from speed_models import time_passes
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from wsolstudio import Project
from wsolstudio.engine.workshop import MOST_WORKERS, Workshop

BERT_START, BERT_END, BERT_STOP, BERT_WORD = 101, 102, 1012, 4000
YOLO_PHOTOS = 24
LAYOUTS = {"channels first": torch.contiguous_format, "channels last": torch.channels_last}


@dataclass(frozen=True)
class Peer:
    networks: Sequence[nn.Module]
    forward: Callable[[Tensor], object]
    inputs: Sequence[Tensor]


class _FullPrecisionSampling(TorchFunctionMode):
    """On a CPU, grid_sample is three times as slow in bfloat16, and would be most of Grounding DINO's time."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is nn.functional.grid_sample:
            return func(*(tensor.float() for tensor in args), **kwargs).to(args[0].dtype)
        return func(*args, **(kwargs or {}))


def grounding_dino(workshop: Workshop, photos: Sequence[Path], tags: Sequence[str]) -> Peer:
    """Swin-T and BERT, at 800 by at most 1333 pixels. The prompt has a token for each word, and a stop for each tag."""
    from transformers import GroundingDinoConfig, GroundingDinoForObjectDetection, GroundingDinoImageProcessor

    config = GroundingDinoConfig(disable_custom_kernels=True)
    network = GroundingDinoForObjectDetection(config).eval().to(workshop.device, workshop.dtype)
    words = [token for tag in tags for token in [BERT_WORD] * len(tag.split()) + [BERT_STOP]]
    prompt = torch.tensor([[BERT_START, *words, BERT_END]], device=workshop.device)
    prepare = GroundingDinoImageProcessor()
    few = photos[: min(torch.get_num_threads(), MOST_WORKERS)]  # One for each worker, since it takes seconds.
    inputs = [prepare(Image.open(photo).convert("RGB"), return_tensors="pt").pixel_values for photo in few]

    def forward(pixels: Tensor) -> None:
        with _FullPrecisionSampling() if workshop.device.type == "cpu" else nullcontext():
            network(pixel_values=pixels, input_ids=prompt)

    return Peer([network], forward, inputs)


def yolo_world(workshop: Workshop, photos: Sequence[Path], tags: Sequence[str]) -> Peer:
    """As its predictor runs it: fused, the tags embedded ahead, and 640 pixels on the longer side alone."""
    with tempfile.TemporaryDirectory() as settings:
        threads = {"OMP_NUM_THREADS": str(torch.get_num_threads())}  # Its import would set this to 1.
        os.environ.update(threads, YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_VERBOSE="0", YOLO_CONFIG_DIR=settings)
        import ultralytics

        ultralytics.settings.update(sync=False)
        from ultralytics.data.augment import LetterBox
        from ultralytics.nn.tasks import WorldModel

    fit = LetterBox(640, auto=True)
    boxed = [fit(image=np.asarray(Image.open(photo).convert("RGB"))) for photo in photos[:YOLO_PHOTOS]]
    inputs = [torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255 for pixels in boxed]
    network = WorldModel("yolov8s-worldv2.yaml", nc=len(tags), verbose=False)
    # Without a photo's statistics, random activations fade into denormal numbers, which are slow.
    torch.optim.swa_utils.update_bn(inputs[:1], network)
    network = network.eval().fuse(verbose=False).to(workshop.device, workshop.dtype)
    network.txt_feats = network.txt_feats.to(workshop.device, workshop.dtype)
    networks = [copy.deepcopy(network) for _ in range(MOST_WORKERS)]  # Its head keeps the last photo's shape.
    idle: SimpleQueue[nn.Module] = SimpleQueue()
    for each in networks:
        idle.put(each)

    def forward(pixels: Tensor) -> None:
        mine = idle.get()
        mine(pixels)
        idle.put(mine)

    return Peer(networks, forward, inputs)


def quickest(name: str, project: Path) -> tuple[float, str]:
    """The seconds that a peer takes for one of a project's photos on the CPU, in its quickest way, and that way."""
    workshop = Workshop("cpu")
    with Project(project) as opened:
        photos, tags = [photo.picture.path for photo in opened.photos], [tag.name for tag in opened.tags.all()]
    peer = {"grounding_dino": grounding_dino, "yolo_world": yolo_world}[name](workshop, photos, tags)

    def seconds(layout: str, side_by_side: bool) -> float:
        for network in peer.networks:
            network.to(memory_format=LAYOUTS[layout])
        inputs = [pixels.to(workshop.dtype, memory_format=LAYOUTS[layout]) for pixels in peer.inputs]
        return time_passes(workshop, [partial(peer.forward, pixels) for pixels in inputs], side_by_side) / len(inputs)

    time_passes(workshop, [partial(peer.forward, peer.inputs[0].to(workshop.dtype))], side_by_side=False)  # Warm-up.
    first_tries = {layout: seconds(layout, True) for layout in LAYOUTS}
    layout = min(first_tries, key=first_tries.__getitem__)
    ways = {
        f"a photo to each thread, {layout}": min(seconds(layout, True), first_tries[layout]),
        f"all threads on each photo, {layout}": seconds(layout, False),
    }
    return min((taken, way) for way, taken in ways.items())
