"""What the tools ask of the models. These run in the models' process, so no Qt is imported here."""

from collections.abc import Sequence
from functools import lru_cache

from wsolstudio.core.box import Rect
from wsolstudio.core.photo import Photo
from wsolstudio.core.pointing import Click, Regions
from wsolstudio.core.progress import Monitor
from wsolstudio.project import Pointing, Project


@lru_cache(1)
def _pointing(project: Project, device: str) -> Pointing:
    return project.pointer(device)


def prepare(project: Project, monitor: Monitor, device: str, photo: Photo) -> None:
    _pointing(project, device).prepare(photo, monitor)


def point(
    project: Project, monitor: Monitor, device: str, photo: Photo, clicks: Sequence[Click]
) -> tuple[Regions, str | None]:
    """What the clicks may mean, and the likeliest tag."""
    prepare(project, monitor, device, photo)
    regions = _pointing(project, device).regions(photo, clicks)
    if not regions.choices:
        return regions, None
    return regions, _pointing(project, device).likeliest_tag(photo, regions.choices[regions.likeliest])


def warm_up(project: Project, monitor: Monitor, device: str, photo: Photo) -> None:
    """As `prepare`. A model's first answer is slow, so it is spent on a click that nobody made."""
    point(project, monitor, device, photo, [Click(photo.picture.width / 2, photo.picture.height / 2)])


def outline(project: Project, monitor: Monitor, device: str, photo: Photo, rect: Rect) -> bytes:
    prepare(project, monitor, device, photo)
    return _pointing(project, device).outline(photo, rect)


def grabcut(project: Project, monitor: Monitor, device: str, box_id: int) -> int:
    return project.outline([box_id], "grabcut", monitor)
