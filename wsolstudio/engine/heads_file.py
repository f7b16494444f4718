"""A trained method as one safetensors file, which can hold no code."""

import json
import pkgutil
from dataclasses import asdict, replace
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import QUALITIES, Settings
from wsolstudio.engine.devices import memory_explained
from wsolstudio.engine.method import Method
from wsolstudio.engine.reader import Links
from wsolstudio.engine.workshop import Workshop

METHOD_CLASSES = {
    "studio": "wsolstudio.engine.studio.method:Studio",
    "attention": "wsolstudio.engine.attention.method:Attention",
    "ml-locnet": "wsolstudio.engine.ml_locnet.method:MlLocNet",
}
UNSTATED_LINKS = {("studio", "best"): [Links("dinov2-b", "sam", patches=1024)]}
"""Those of heads that 0.1.0 saved, where they are not today's."""


def method_class(settings: Settings) -> type[Method]:
    if settings.method not in METHOD_CLASSES:
        raise StudioError(f"There is no method {settings.method!r}. Choose from: {', '.join(METHOD_CLASSES)}.")
    if settings.quality not in QUALITIES:
        raise StudioError(f"There is no quality {settings.quality!r}. Choose from: {', '.join(QUALITIES)}.")
    return pkgutil.resolve_name(METHOD_CLASSES[settings.method])


def save_heads(method: Method, path: Path) -> None:
    about = {
        "settings": asdict(method.settings),
        "links": [asdict(reader.links) for reader in method.readers],
        "tags": method.tags,
        "project": method.workshop.project_id,
    }
    tensors = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in method.state().items()}
    try:
        path.write_bytes(save(tensors, {"about": json.dumps(about)}))
    except OSError as error:
        raise StudioError(f"The trained heads cannot be written to {path.parent}: {error.strerror}.") from error


def load_heads(path: Path, device: str, monitor: Monitor) -> Method:
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["about"])
            state = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        settings = replace(Settings(**about["settings"]), device=device)
        # Masks prompted without the tags must not replace those that the run prompted with them.
        workshop = Workshop(device, monitor, f"{about['project']} detect")
        links = [Links(**one) for one in about.get("links", ())]
        links = links or UNSTATED_LINKS.get((settings.method, settings.quality), [])
        method = method_class(settings)(workshop, settings, about["tags"], links)
        with memory_explained():
            method.restore(state)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise StudioError(f"The trained heads in {path} cannot be read. Localize again to make new ones.") from error
    return method
