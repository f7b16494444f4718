"""The detector of examples/train_detector.py, trained on boxes made from tags and on the true boxes, as Markdown.

    python benchmarks/detector.py DATA [--sets NAME...] [--seeds N] [--epochs N] [--side PIXELS]

DATA holds a folder for each set, with photos/, tags.csv and truth.json. Both detectors are scored against the true
boxes of the same held-out photos, which Localize does not see either. No suggested box is reviewed.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from studio_runs import print_heading, print_row

from wsolstudio import ExportOptions, ImportOptions, Project, Settings

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from train_detector import add_training_options, ap50, read_split, train

HELD_OUT_SHARE = 0.3


def export_true_boxes(collection: Path, folder: Path) -> list[Path]:
    """Returns the photos on the training side."""
    with Project.creating(folder / "project") as project:
        project.import_photos(collection / "photos", ImportOptions(boxes=collection / "truth.json"))
        plan = project.export(folder / "export", ExportOptions(validation_share=HELD_OUT_SHARE))
    return [plan.sources[photo.id].picture.path for photo in plan.dataset.photos if photo.split == "train"]


def export_from_tags(collection: Path, photos: list[Path], folder: Path, device: str) -> float:
    """Returns the AP50 of the exported boxes themselves."""
    (folder / "photos").mkdir(parents=True)
    for photo in photos:
        shutil.copy(photo, folder / "photos")
    with Project.creating(folder / "project") as project:
        project.import_photos(folder / "photos", ImportOptions(tags=collection / "tags.csv"))
        project.localize(Settings(device=device))
        project.export(folder / "export", ExportOptions(validation_share=0))
        return project.evaluate(collection / "truth.json").overall.ap50


def compare(collection: Path, folder: Path, options: argparse.Namespace) -> None:
    training_photos = export_true_boxes(collection, folder / "truth")
    boxes_ap50 = export_from_tags(collection, training_photos, folder / "tags", options.device)
    held_out = read_split(folder / "truth/export", "val")
    counts = f"{len(training_photos)} / {len(held_out)}"
    for seed in range(options.seeds):
        detectors = (
            train(folder / source / "export", options.epochs, options.side, options.device, seed)
            for source in ("tags", "truth")
        )
        print_row(collection.name, counts, boxes_ap50, seed, *(ap50(detector, held_out) for detector in detectors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["raccoon"])
    parser.add_argument("--seeds", type=int, default=2)
    add_training_options(parser)
    options = parser.parse_args()
    print_heading(
        "Set", "Training / held-out photos", "Export's AP50", "Seed", "Detector from tags", "Detector from true boxes"
    )
    for name in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            compare(options.data / name, Path(folder), options)


if __name__ == "__main__":
    main()
