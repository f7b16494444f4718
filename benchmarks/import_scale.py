"""Shows that an import's time and memory grow no faster than the number of photos.

    python benchmarks/import_scale.py [--counts 10000 100000]

Each import runs in a process of its own. Processor time decides, since other work on the machine stretches wall time.
Needs a POSIX system, to read a process's peak memory.
"""

import argparse
import io
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

NOISE = 1.15
"""How far above proportional a ratio may be before it counts as a miss."""
TAGS = 20


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_megabytes: float


def draw(folder: Path, count: int) -> Path:
    """Small JPEGs in folders by tag, whose names repeat as a camera's do, and a table of two tags for each."""
    chance, rows = np.random.default_rng(0), ["file,tags"]
    for number in range(count):
        name = f"tag{number % TAGS}/card{number // (100 * TAGS)}/IMG_{number // TAGS % 100:04}.jpg"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(chance.integers(0, 255, (24, 32, 3), dtype=np.uint8)).save(stream := io.BytesIO(), "JPEG")
        (folder / name).write_bytes(stream.getvalue())
        rows.append(f"{name},tag{number % TAGS};tag{number % 7}")
    table = folder.with_suffix(".csv")
    table.write_text("\n".join(rows))
    return table


def measure(project_folder: Path, photos: Path, table: Path | None, count: int) -> Cost:
    from wsolstudio import Project
    from wsolstudio.workflows.import_plan import ImportOptions

    started, processor_started = time.perf_counter(), time.process_time()
    with Project(project_folder, create=True) as project:
        project.import_photos(photos, ImportOptions(tags=table))
        seconds, processor_seconds = time.perf_counter() - started, time.process_time() - processor_started
        if len(project.photos) != count:
            raise AssertionError(f"{len(project.photos)} of {count} photos came in")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Cost(seconds, processor_seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--counts", type=int, nargs=2, default=[10_000, 100_000])
    few, many = parser.parse_args().counts
    figures: dict[str, list[Cost]] = {}
    for count in (few, many):
        with tempfile.TemporaryDirectory() as scratch:
            table = draw(photos := Path(scratch, "photos"), count)
            for job, project, tags in (("folders", "a", None), ("table", "b", table), ("table again", "b", table)):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    cost = process.submit(measure, Path(scratch, project), photos, tags, count).result()
                figures.setdefault(job, []).append(cost)
                times = f"{cost.seconds:7.1f} s, {cost.processor_seconds:7.1f} s of processor time"
                print(f"{job:12}{count:9,} photos {times} {cost.peak_megabytes:7.0f} MB", flush=True)
    missed = False
    for job, (small, large) in figures.items():
        wall, processor, memory = np.divide(large, small)
        missed |= max(processor, memory) > NOISE * many / few
        growth = f"time x{wall:.1f}, processor time x{processor:.1f}, memory x{memory:.1f}"
        print(f"{job:12} {growth} (target: at most x{many / few:g})")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
