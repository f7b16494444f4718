"""Runs of the default method on a benchmark set, for benchmarks/accuracy.py and benchmarks/review.py."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sets import PhotoSet

from wsolstudio.core.box import Box
from wsolstudio.core.geometry import ious
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Finding, Settings
from wsolstudio.engine import chain

SETS = ("voc", "cards", "aquarium", "raccoon", "steel")
PROJECT = "benchmark"
"""One project for every run, so that the masks are prompted once."""
OUT = Path(__file__).parent / "out"


@dataclass(frozen=True)
class Result:
    findings: list[Finding]
    detections: list[Finding]
    non_objects: Mapping[str, str]


def run(photos: PhotoSet, settings: Settings, new_photos: Sequence[Picture] = ()) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        heads = Path(folder, "heads.safetensors")
        outcome = chain.localize(photos.examples, settings, heads, PROJECT, Monitor())
        findings = list(outcome.findings)
        return Result(findings, list(chain.detect(new_photos, heads, settings.device, Monitor())), outcome.non_objects)


def only(photos: PhotoSet, keys: Iterable[str]) -> PhotoSet:
    """The same photos for training, but only some for scoring."""
    return replace(photos, known={key: photos.known[key] for key in keys})


def thirds(photos: PhotoSet) -> tuple[PhotoSet, PhotoSet]:
    """The two thirds on whose scores the defaults were chosen, and the third whose scores were not looked at."""
    keys = [picture.key for picture in photos.pictures]
    return only(photos, (key for place, key in enumerate(keys) if place % 3)), only(photos, keys[::3])


def misses(finding: Finding, known: Sequence[Box]) -> list[tuple[str, Box | None]]:
    """CorLoc's errors in one photo: each tag whose best box is on no object, with that box."""
    wrong = []
    for tag in sorted({box.tag for box in known if not box.difficult}):
        best = next((box for box in finding.boxes if box.tag == tag), None)
        if best is None or ious(best.rect, [box.rect for box in known if box.tag == tag]).max() < MATCH_IOU:
            wrong.append((tag, best))
    return wrong


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
