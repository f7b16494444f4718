"""An export format: one table, with a row for each box."""

import csv
from pathlib import Path, PurePosixPath

from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.exporter import Dataset, ExportedPhoto


class CsvExporter:
    title = "CSV table"
    holds_masks = False

    def picture_path(self, photo: ExportedPhoto) -> PurePosixPath:
        return PurePosixPath("images", f"{photo.id}.jpg")

    def write(self, dataset: Dataset, folder: Path, monitor: Monitor) -> None:
        with (folder / "boxes.csv").open("w", newline="", encoding="utf-8-sig") as file:
            table = csv.writer(file)
            table.writerow(["file", "split", "tag", "x0", "y0", "x1", "y1"])
            for photo in monitor.track(dataset.photos, "Writing the table", len(dataset.photos)):
                cells = [[_as_text(box.tag), *(f"{edge:.1f}" for edge in box.rect)] for box in photo.boxes]
                # A photo known to be empty gets one row with no box.
                table.writerows([self.picture_path(photo), photo.split, *row] for row in cells or [[""] * 5])


def _as_text(tag: str) -> str:
    """A spreadsheet would run a tag such as `=1+1` as a formula."""
    return f"'{tag}" if tag.startswith(("=", "+", "-", "@")) else tag
