"""What a run will cost."""

import random
from collections.abc import Sequence

import torch

from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Estimate, Settings
from wsolstudio.engine.heads_file import method_class
from wsolstudio.engine.sampling import TRAINING_PHOTOS
from wsolstudio.engine.workshop import MOST_WORKERS, Workshop

PHOTOS_CHECKED = 2000
BYTES_A_PATCH = 220
CHOOSING_SECONDS = 0.01
FLOAT32_SLOWDOWN = 2.1
ACCELERATOR_CORES = 16  # A cautious guess; the progress bar has the measured pace after a few photos.


def estimate(pictures: Sequence[Picture], settings: Settings, project_id: str = "") -> Estimate:
    workshop = Workshop(settings.device, Monitor(), project_id)
    method = method_class(settings)(workshop, settings, [])
    reader = method.reader
    checked = random.Random(0).sample(pictures, min(len(pictures), PHOTOS_CHECKED))
    scale = len(pictures) / max(len(checked), 1)
    to_encode = scale * sum(not reader.features_path(picture).exists() for picture in checked)
    to_propose = scale * sum(not reader.proposals_path(picture, method.gives_hints).exists() for picture in checked)

    size = reader.links.patches / 768
    work = to_encode * reader.backbone.seconds * size + to_propose * reader.source.seconds
    work += method.training_seconds * (0.2 + 0.8 * min(len(pictures) / TRAINING_PHOTOS, 1))
    work += len(pictures) * CHOOSING_SECONDS
    if workshop.device.type != "cpu":
        seconds = work / ACCELERATOR_CORES
    else:
        slowdown = FLOAT32_SLOWDOWN if workshop.dtype == torch.float32 else 1
        seconds = work * slowdown / min(torch.get_num_threads(), MOST_WORKERS)
    weights = {*reader.backbone.weights, *reader.source.weights}
    return Estimate(
        seconds,
        cache_bytes=round(to_encode * reader.links.patches * BYTES_A_PATCH),
        download_bytes=sum(some.size_bytes for some in weights if not some.is_present()),
        new_photos=round(max(to_encode, to_propose)),
    )
