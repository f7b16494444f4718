"""Finds plugins by their entry points. Nothing is imported until it is asked for."""

from collections.abc import Callable
from enum import StrEnum
from importlib.metadata import entry_points
from typing import Any

from wsolstudio.core.errors import StudioError


class Kind(StrEnum):
    """Each value is an entry point group."""

    BACKBONE = "wsolstudio.backbones"
    PROPOSALS = "wsolstudio.proposals"
    SEGMENTER = "wsolstudio.segmenters"
    EXPORTER = "wsolstudio.exporters"


def plugin_names(kind: Kind) -> list[str]:
    return sorted(entry_points(group=kind).names)


def load_plugin(kind: Kind, name: str) -> Any:
    """The class behind a name."""
    points = entry_points(group=kind)
    if name not in points.names:
        raise StudioError(
            f"There is no {kind.name.lower()} plugin {name!r}. Choose from: {', '.join(plugin_names(kind))}."
        )
    try:
        return points[name].load()
    except Exception as error:  # Importing another package can raise anything.
        raise StudioError(f"The {kind.name.lower()} plugin {name!r} failed to load: {error}") from error


def working_plugins(kind: Kind, on_failure: Callable[[str], object]) -> dict[str, Any]:
    """Every plugin of a kind that loads. One that does not is named to `on_failure` and skipped."""
    loaded = {}
    for name in plugin_names(kind):
        try:
            loaded[name] = load_plugin(kind, name)
        except StudioError as error:
            on_failure(str(error))
    return loaded
