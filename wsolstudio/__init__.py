"""Turn photos that only have tags into boxes for training a detector."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wsolstudio.project import Project

__all__ = ["Project"]

# Torch reads this as it loads. Threads that spin while they wait make training crawl once another program wants a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# Each is imported when it is first asked for, so that the command line and the window start at once.
_HOMES = {
    "Project": "project",
    "Box": "core.box",
    "BoxState": "core.box",
    "Cancelled": "core.errors",
    "StudioError": "core.errors",
    "Order": "core.photo",
    "Photo": "core.photo",
    "PhotoState": "core.photo",
    "Click": "core.pointing",
    "Monitor": "core.progress",
    "Settings": "core.run",
    "Role": "core.tag",
    "ExportOptions": "workflows.export_plan",
    "ImportOptions": "workflows.import_plan",
    "TagSource": "workflows.import_plan",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
