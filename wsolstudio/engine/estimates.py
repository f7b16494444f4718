"""What a run will cost."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Estimate, Settings
from wsolstudio.engine.heads_file import method_class
from wsolstudio.engine.sampling import TRAINING_PHOTOS
from wsolstudio.engine.workshop import MOST_WORKERS, Workshop

PHOTOS_CHECKED = 2000
PATCHES_TIMED = 768  # A backbone's `seconds` are for so many.
BYTES_A_VALUE = 0.55  # Four bits, and a share of the proposals.
CHOOSING_SECONDS = 0.01
FLOAT32_SLOWDOWN = 2.1
ACCELERATOR_CORES = 16  # A cautious guess; the progress bar has the measured pace after a few photos.


def estimate(pictures: Sequence[Picture], settings: Settings, project_id: str = "") -> Estimate:
    workshop = Workshop(settings.device, Monitor(), project_id)
    method = method_class(settings)(workshop, settings, [])
    checked = random.Random(0).sample(pictures, min(len(pictures), PHOTOS_CHECKED))
    scale = len(pictures) / max(len(checked), 1)

    def lacking(path: Callable[[Picture], Path]) -> float:
        return scale * sum(not path(picture).exists() for picture in checked)

    to_encode = {reader: lacking(reader.features_path) for reader in method.readers}
    patches = {reader: photos * reader.links.patches for reader, photos in to_encode.items()}
    to_propose = lacking(lambda picture: method.reader.proposals_path(picture, method.gives_hints))

    work = sum(reader.backbone.seconds * count / PATCHES_TIMED for reader, count in patches.items())
    work += to_propose * method.reader.source.seconds
    work += method.training_seconds * (0.2 + 0.8 * min(len(pictures) / TRAINING_PHOTOS, 1))
    work += len(pictures) * CHOOSING_SECONDS
    if workshop.device.type != "cpu":
        seconds = work / ACCELERATOR_CORES
    else:
        slowdown = FLOAT32_SLOWDOWN if workshop.dtype == torch.float32 else 1
        seconds = work * slowdown / min(torch.get_num_threads(), MOST_WORKERS)
    weights = {some for reader in method.readers for some in (*reader.backbone.weights, *reader.source.weights)}
    return Estimate(
        seconds,
        cache_bytes=round(BYTES_A_VALUE * sum(reader.backbone.channels * count for reader, count in patches.items())),
        download_bytes=sum(some.size_bytes for some in weights if not some.is_present()),
        new_photos=round(max(*to_encode.values(), to_propose)),
    )
