"""An export's record of itself: where each photo came from, what a person reviewed, and which files were written."""

import csv
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wsolstudio.core.audit import CONFIDENCE, Audit
from wsolstudio.core.box import Box
from wsolstudio.core.photo import Photo
from wsolstudio.extensions.exporter import Dataset, Exporter

MANIFEST = "manifest.json"
TABLE = "manifest.csv"

_OPENING = b'{\n"generator": "wsolstudio"'
_COLUMNS = ("id", "source", "seconds", "split", "tag", "x0", "y0", "x1", "y1", "score", "state", "reviewed")


@dataclass(frozen=True)
class Origin:
    """What the manifest knows of an exported photo that its format may have no place for."""

    source: str | None
    """None for a video frame."""
    flags: tuple[tuple[bool, bool], ...]
    """Whether each box is difficult, and a crowd."""


def is_export(folder: Path) -> bool:
    try:
        with (folder / MANIFEST).open("rb") as file:
            return file.read(len(_OPENING)) == _OPENING
    except OSError:
        return False


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def written_files(folder: Path) -> dict[str, str]:
    """The digest of each file of the export in the folder. Empty if there is none, or its manifest is damaged."""
    files = _load(folder).get("files")
    return files if isinstance(files, dict) else {}


def origins(folder: Path) -> dict[str, Origin]:
    """By id. Empty if the folder holds no export, or its manifest is damaged."""
    try:
        return {
            photo["id"]: Origin(
                None if "frame" in photo else str(photo["source"]),
                tuple((bool(box["difficult"]), bool(box["crowd"])) for box in photo["boxes"]),
            )
            for photo in _load(folder)["photos"]
        }
    except KeyError, TypeError:
        return {}


def _load(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / MANIFEST).read_bytes()) if is_export(folder) else {}
    except ValueError, RecursionError:
        return {}


def photo_records(dataset: Dataset, sources: Mapping[str, Photo], exporter: Exporter) -> list[dict[str, Any]]:
    records = []
    for photo in dataset.photos:
        source = sources[photo.id]
        frame = source.picture.frame
        records.append(
            {
                "id": photo.id,
                "file": str(exporter.picture_path(photo)),
                "source": source.name,
                **({} if frame is None else {"frame": frame, "seconds": source.seconds}),
                "split": photo.split,
                "reviewed": source.reviewed,
                "boxes": [_box_record(box) for box in photo.boxes],
            }
        )
    return records


def _box_record(box: Box) -> dict[str, Any]:
    return {
        "tag": box.tag,
        "box": [round(float(value), 2) for value in box.rect],
        "score": round(float(box.score), 4),
        "state": str(box.state),
        "reviewed": box.state.confirmed,
        "difficult": box.difficult,
        "crowd": box.crowd,
    }


def audit_record(audit: Audit) -> dict[str, Any]:
    return {
        "population": audit.population,
        "seed": audit.seed,
        "sampled": len(audit.checks),
        "checked": audit.checked,
        "correct": audit.correct,
        "share": audit.share,
        "interval": list(audit.interval),
        "confidence": CONFIDENCE,
    }


def write_manifest(
    folder: Path, facts: Mapping[str, Any], photos: list[dict[str, Any]], files: Mapping[str, str]
) -> None:
    """With a line for each photo and each file, so that it can be searched and compared."""
    sections = [
        _OPENING.decode(),
        *(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in facts.items()),
        '"photos": [\n' + ",\n".join(map(json.dumps, photos)) + "\n]",
        '"files": ' + json.dumps(files, indent=0, sort_keys=True),
    ]
    (folder / MANIFEST).write_bytes((",\n".join(sections) + "\n}\n").encode())


def write_table(folder: Path, photos: list[dict[str, Any]]) -> None:
    """The same for a spreadsheet: a row for each box, and one for each negative."""
    with (folder / TABLE).open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(_COLUMNS)
        for photo in photos:
            place = [photo["id"], _as_text(photo["source"]), photo.get("seconds"), photo["split"]]
            for box in photo["boxes"]:
                table.writerow([*place, _as_text(box["tag"]), *box["box"], box["score"], box["state"], box["reviewed"]])
            if not photo["boxes"]:
                table.writerow([*place, *[None] * 6, "empty", photo["reviewed"]])


def _as_text(cell: str) -> str:
    """A spreadsheet would run these as formulas."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
