"""What the window asks of a `ModelProcess`. No Qt is imported here."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wsolstudio.core.box import Box
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import Run
from wsolstudio.core.run import Estimate, Settings
from wsolstudio.project import Project

if TYPE_CHECKING:
    from wsolstudio.workflows.export_plan import ExportOptions


class Detection(NamedTuple):
    picture: Picture
    doubt: float
    boxes: tuple[Box, ...]


def localize(project: Project, monitor: Monitor, settings: Settings, sample: int | None) -> Run:
    return project.localize(settings, monitor, sample)


def estimate(project: Project, monitor: Monitor, settings: Settings) -> Estimate:
    return project.estimate(settings)


def devices(project: Project, monitor: Monitor) -> list[str]:
    from wsolstudio.engine.devices import available_devices

    return available_devices()


def detect(project: Project, monitor: Monitor, source: Path, device: str) -> list[Detection]:
    found = (Detection(picture, each.doubt, each.boxes) for picture, each in project.detect(source, device, monitor))
    return sorted(found, key=lambda each: (each.picture.path, each.picture.frame or 0))


def export(project: Project, monitor: Monitor, out: Path, options: ExportOptions) -> str:
    return project.export(out, options, monitor).summary()
