"""Lists the plugins' pretrained weights, and carries them to a machine with no network."""

import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.whole_file import whole_file
from wsolstudio.extensions.discovery import Kind, working_plugins
from wsolstudio.extensions.weights import Weights


def plugin_weights(monitor: Monitor, names: Collection[str] = ()) -> dict[Weights, set[str]]:
    """The weights of all plugins, or of those named, each with the plugins that use it."""
    users: dict[Weights, set[str]] = {}
    for kind in Kind:
        for name, plugin in working_plugins(kind, monitor.note).items():
            for weights in getattr(plugin, "weights", ()):
                users.setdefault(weights, set()).add(name)
    choices = set[str]().union(*users.values())
    if unknown := sorted(set(names) - choices):
        raise StudioError(f"No plugin named {unknown[0]!r} has weights. Choose from: {', '.join(sorted(choices))}.")
    return {weights: plugins for weights, plugins in users.items() if not names or plugins.intersection(names)}


def weights_folder() -> Path:
    """The Hugging Face library's cache."""
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def copy_weights_to(folder: Path, wanted: Iterable[Weights], monitor: Monitor) -> None:
    """As plain files, since the cache's links do not survive a memory stick. Missing weights are fetched first."""
    for weights in wanted:
        _copy(weights, weights.fetch(monitor), _snapshot(folder, weights), monitor)


def copy_weights_from(folder: Path, wanted: Iterable[Weights], monitor: Monitor) -> None:
    """Install those of the weights that `copy_weights_to` left in the folder."""
    carried = [
        weights for weights in wanted if all((_snapshot(folder, weights) / name).is_file() for name in weights.files)
    ]
    if not carried:
        raise StudioError(
            f"{folder} holds none of these weights. "
            "Fill it with `wsolstudio weights --copy-to FOLDER`, using the same version of WSOL Studio."
        )
    for weights in carried:
        if not weights.is_present():
            _copy(weights, _snapshot(folder, weights), _snapshot(weights_folder(), weights), monitor)


def _snapshot(root: Path, weights: Weights) -> Path:
    """Where a Hugging Face cache keeps the files."""
    return root / f"models--{weights.repo.replace('/', '--')}" / "snapshots" / weights.revision


def _copy(weights: Weights, source: Path, target: Path, monitor: Monitor) -> None:
    for name in monitor.track(weights.files, f"Copying {weights.repo}", len(weights.files)):
        try:
            with whole_file(target / name) as partial:
                shutil.copyfile(source / name, partial)
        except OSError as error:
            raise StudioError(f"The weights of {weights.repo} could not be copied to {target}: {error}") from error
