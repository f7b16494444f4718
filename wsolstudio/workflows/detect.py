"""Boxes on new photos, from the heads of the project's last run. Nothing is added to the project."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Finding
from wsolstudio.store import Store
from wsolstudio.workflows.scanning import find_pictures


def detect(store: Store, source: Path, device: str, monitor: Monitor) -> Iterator[tuple[Picture, Finding]]:
    """The findings use the tags' present names, and leave out those that have since been deleted or ignored."""
    heads, names = store.runs.heads(), store.runs.heads_tags()
    if heads is None:
        raise StudioError("The project has not learned its tags yet. Localize first.")
    pictures = {picture.key: picture for picture in find_pictures(source, monitor)}

    from wsolstudio.engine import chain

    return (
        (pictures[finding.key], _renamed(finding, names))
        for finding in chain.detect(list(pictures.values()), heads, device, monitor)
    )


def _renamed(finding: Finding, names: dict[str, str]) -> Finding:
    return replace(
        finding,
        boxes=tuple(replace(box, tag=names[box.tag]) for box in finding.boxes if box.tag in names),
        evidence=tuple(replace(seen, tag=names[seen.tag]) for seen in finding.evidence if seen.tag in names),
        tag_faults={names[tag]: odds for tag, odds in finding.tag_faults.items() if tag in names},
    )
