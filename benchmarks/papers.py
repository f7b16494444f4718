"""The two papers' methods, beside the papers' own figures, as Markdown tables.

    python benchmarks/papers.py DATA [--parts headline ablations video recall links best] [--photos N]

DATA holds voc/ and voc-test/ (each with photos/, tags.csv and truth.json) and video/ (clips/<tag>/, masks/<clip>/).
Exits with 1 if a target is missed.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from papers_ablations import Ablations
from PIL import Image
from sets import PhotoSet, read_clips, read_photos

from wsolstudio.core.box import Rect
from wsolstudio.core.geometry import ious
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Finding, Settings
from wsolstudio.engine import chain, grabcut
from wsolstudio.engine.heads_file import method_class
from wsolstudio.engine.pointer import Pointer
from wsolstudio.engine.reader import Links, Reader
from wsolstudio.engine.workshop import Workshop
from wsolstudio.imaging.masks import decode_mask

PAPERS = {"attention": (64.6, 34.5), "ml-locnet": (68.6, 49.7)}
"""CorLoc and AP50."""
MOST_SECONDS, MOST_GIGABYTES = 300, 4
SOURCES = ("sam", "edge-boxes", "selective-search", "segments")
LINKS = (("dinov2-s", "sam"), ("dinov2-s", "edge-boxes"), ("dinov2-s", "segments"), ("vgg16", "edge-boxes"))
SEEDS = (0, 1, 2)
CAVEAT = (
    "The papers' figures are on all of VOC 2007. ML-LocNet's are those of its retrained L+; plain L has 67.0 and 48.4. "
    "DINOv2's pretraining may include VOC's photos."
)

Options = argparse.Namespace
Row = tuple[object, ...]


@dataclass(frozen=True)
class Measured:
    corloc: float
    ap50: float
    seconds: float
    core_seconds: float
    gigabytes: float


def headline(options: Options) -> Iterator[Row]:
    yield "Method", "CorLoc on voc", "AP50 on voc-test", "Training, s", "On the cores, s", "Peak memory, GB", "Targets"
    for method, (corloc, ap50) in PAPERS.items():
        run = measure(options, Settings(method, device=options.device))
        met = (
            run.corloc >= corloc and run.ap50 >= ap50 and run.seconds < MOST_SECONDS and run.gigabytes < MOST_GIGABYTES
        )
        yield (
            method,
            f"{run.corloc:.1f} (paper {corloc})",
            f"{run.ap50:.1f} (paper {ap50})",
            f"{run.seconds:.0f} (under {MOST_SECONDS})",
            round(run.core_seconds),
            f"{run.gigabytes:.1f} (under {MOST_GIGABYTES})",
            "met" if met else "MISSED",
        )


def links(options: Options) -> Iterator[Row]:
    yield "Method", "Backbone", "Proposals", "CorLoc", "AP50"
    for backbone, proposals in LINKS:
        for method in PAPERS:
            run = measure(options, Settings(method, device=options.device, backbone=backbone, proposals=proposals))
            yield method, backbone, proposals, run.corloc, run.ap50


def best(options: Options) -> Iterator[Row]:
    yield "Method", "CorLoc", "AP50"
    run = measure(options, Settings("ml-locnet", "best", options.device))
    yield "ml-locnet with three scales and L+", run.corloc, run.ap50


def ablations(options: Options) -> Iterator[Row]:
    yield "Design", "CorLoc, mean", "Each seed", "Paper, with VGG-F"
    designs, figures = Ablations(read_photos(options.data / "voc", options.photos), options.device), defaultdict(list)
    for seed in SEEDS:
        for name, paper, corloc in designs.run(seed):
            figures[name, paper].append(corloc)
    for (name, paper), corlocs in figures.items():
        yield name, fmean(corlocs), ", ".join(f"{corloc:.1f}" for corloc in corlocs), paper or ""


def recall(options: Options) -> Iterator[Row]:
    yield "Proposals", "A photo", "Recall at IoU 0.5", "At 0.7"
    photos = read_photos(options.data / "voc", options.photos)
    for source in SOURCES:
        reader = Reader(Workshop(options.device, Monitor()), Links("dinov2-s", source))
        counts, closest = [], []
        for picture, found in zip(
            photos.pictures, reader.workshop.each(reader.proposals, photos.pictures), strict=True
        ):
            rects = found.rects.numpy() * ([picture.width, picture.height] * 2)
            counts.append(len(rects))
            objects = [box.rect for box in photos.known[picture.key] if not box.difficult]
            closest += ious(objects, rects).max(1, initial=0).tolist()
        yield source, round(fmean(counts)), *(100 * fmean(iou >= cut for iou in closest) for cut in (MATCH_IOU, 0.7))


def video(options: Options) -> Iterator[Row]:
    """As in the paper, it trains on the frames that it is scored on. Figures are means over the tags."""
    yield "Method", "CorLoc", "Mask IoU, GrabCut", "Mask IoU, SAM"
    frames, masks = read_clips(options.data / "video")
    with tempfile.TemporaryDirectory() as folder:
        found = {method: localize(frames, Settings(method, device=options.device), Path(folder)) for method in PAPERS}
        found = {method: {finding.key: finding for finding in findings} for method, findings in found.items()}
    outlines = (grabcut.outline, Pointer(options.device).outline)
    overlaps: dict[Any, dict[Any, list[float]]] = defaultdict(lambda: defaultdict(list))
    for example in frames.examples:
        picture = example.picture
        for method in PAPERS:
            boxes = found[method][picture.key].boxes
            for outline in outlines:
                iou = mask_iou(outline(picture, boxes[0].rect), boxes[0].rect, masks[picture.key]) if boxes else 0
                overlaps[method, outline][example.tags].append(100 * iou)
    for method in PAPERS:
        means = (fmean(map(fmean, overlaps[method, outline].values())) for outline in outlines)
        yield method, frames.score(found[method].values()).corloc, *means
    yield "The attention paper, on YouTube-Objects", 55.4, 45.1, ""


def mask_iou(png: bytes, rect: Rect, known: np.ndarray) -> float:
    x0, y0, x1, y1 = map(round, rect)
    canvas = Image.new("1", known.shape[::-1])
    canvas.paste(Image.fromarray(decode_mask(png)).resize((max(x1 - x0, 1), max(y1 - y0, 1))), (x0, y0))
    return float((np.asarray(canvas) & known).sum() / (np.asarray(canvas) | known).sum())


def localize(photos: PhotoSet, settings: Settings, folder: Path) -> Iterable[Finding]:
    """Trains at once, and writes the heads into the folder; the findings come as they are read."""
    return chain.localize(photos.examples, settings, folder / "heads", "papers", Monitor()).findings


def measure(options: Options, settings: Settings) -> Measured:
    """In a process of its own, after the cache is filled, so that time and memory are those of training."""
    train = read_photos(options.data / "voc", options.photos)
    test = read_photos(options.data / "voc-test", options.photos and options.photos * 2 // 5)
    apart(fill_cache, train, settings)
    return apart(train_and_score, train, test, settings)


def apart(work: Callable[..., Any], *arguments: object) -> Any:
    # A child of the fork server inherits neither the threads nor the peak memory of this process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(work, *arguments).result()


def fill_cache(photos: PhotoSet, settings: Settings) -> None:
    method = method_class(settings)(Workshop(settings.device, Monitor()), settings, [])
    with method.workshop.crewed(len(photos.examples)):
        list(method.go_through(photos.examples, bool, "Filling the cache"))


def train_and_score(train: PhotoSet, test: PhotoSet, settings: Settings) -> Measured:
    with tempfile.TemporaryDirectory() as folder:
        started, started_cores = time.monotonic(), time.process_time()
        findings = localize(train, settings, Path(folder))
        seconds, core_seconds = time.monotonic() - started, time.process_time() - started_cores
        corloc = train.score(findings).corloc
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        ap50 = test.score(chain.detect(test.pictures, Path(folder, "heads"), settings.device, Monitor())).ap50
    return Measured(corloc, ap50, seconds, core_seconds, peak / 1e9)


PARTS = {part.__name__: part for part in (headline, ablations, video, recall, links, best)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--photos", type=int, help="only the first N of voc, and two fifths as many of voc-test")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    multiprocessing.set_forkserver_preload(["__main__"])
    missed = False
    for part in options.parts:
        print(f"## {part.capitalize()}\n")
        for number, row in enumerate(PARTS[part](options)):
            print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
            print("|---" * len(row) + "|\n" if number == 0 else "", end="", flush=True)
            missed |= "MISSED" in row
        print()
    print(CAVEAT)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
