"""The parts `jobs` and `scale` of benchmarks/speed.py: whole jobs through the command line."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from speed_photos import multiplied, read_shots, write_shots
from speed_tools import Bench, Usage, apart, command, corloc, report, start_table, use_cache

from wsolstudio import Project

ADDED_PHOTOS = 100
H100_PHOTOS_A_SECOND = {"balanced": 150, "fast": 600}
PEERS = {
    "balanced": ("Grounding DINO-T", "transformers", "grounding_dino", 10),
    "fast": ("YOLO-World-S", "ultralytics", "yolo_world", 1),
}
"""A name, its package, its function in speed_peers, and how many times its speed is the target."""


@dataclass(frozen=True)
class Job:
    folder: Path
    source: Path
    quality: str
    photos: int
    usage: Usage
    corloc: float

    @property
    def rate(self) -> float:
        return self.photos / self.usage.seconds


def measure_jobs(bench: Bench, qualities: Sequence[str]) -> dict[str, Job]:
    source, jobs = _voc(bench), {}
    for quality in qualities:
        job = jobs[quality] = _run_job(bench, source, quality, bench.work / quality)
        start_table(f"`{quality}` on {job.photos:,} photos")
        _report_job(job)
        size = sum(path.stat().st_size for path in (job.folder / "cache").rglob("*") if path.is_file()) / job.photos
        report("Cache a photo", f"{size / 1000:.0f} KB", "<= 200 KB", size <= 200_000)
        if bench.device == "cuda":
            least = H100_PHOTOS_A_SECOND[quality]
            report("Photos a second", f"{job.rate:.0f}", f">= {least} on an H100", job.rate >= least, job.corloc)
        else:
            _compare_with_peer(job)
        _compare_with_bare_models(bench, job)
        _run_again(bench, job)
    if bench.device != "cuda":
        report_no_gpu(qualities)
    return jobs


def report_no_gpu(qualities: Sequence[str]) -> None:
    start_table("On a GPU")
    for quality in qualities:
        report(f"`{quality}`, photos a second", "not measured", f">= {H100_PHOTOS_A_SECOND[quality]} on an H100")


def measure_scale(bench: Bench, count: int, small: Job | None) -> None:
    small = small or _run_job(bench, _voc(bench), "fast", bench.work / "scale" / str(bench.photos))
    folder = bench.work / "scale" / str(count)
    source = write_shots(multiplied(read_shots(small.source, small.photos), count), bench.scratch / "many")
    large = _run_job(bench, source, "fast", folder)
    start_table(f"`fast` on {large.photos:,} photos beside {small.photos:,}; CorLoc is of the photos that both have")
    _report_job(small)
    _report_job(large)
    time, most = large.usage.seconds / small.usage.seconds, 1.1 * large.photos / small.photos
    report("Time, the larger beside the smaller", f"{time:.2f}x", f"<= {most:.3g}x", time <= most)
    memory = large.usage.peak_bytes / small.usage.peak_bytes
    report("Peak memory, the larger beside the smaller", f"{memory:.2f}x", "<= 1.5x", memory <= 1.5)


def _voc(bench: Bench) -> Path:
    whole, part = bench.data / "voc", bench.scratch / "voc"
    if bench.photos >= len(list((whole / "photos").iterdir())):
        return whole
    return part if part.exists() else write_shots(read_shots(whole, bench.photos), part)


def _photo_count(project: Path) -> int:
    if not Project.exists(project):
        return 0
    with Project(project) as opened:
        return len(opened.photos)


def _run_job(bench: Bench, source: Path, quality: str, folder: Path) -> Job:
    project = folder / "project"
    if _photo_count(project) or any((folder / "cache").rglob("*.npz")):
        sys.exit(
            f"{folder} holds an earlier job, so this one would not start cold. Remove it, or choose another --work."
        )
    folder.mkdir(parents=True, exist_ok=True)
    use_cache(folder / "cache")
    settings = "--quality", quality, "--device", bench.device
    tags = "--tags", source / "tags.csv"
    usage = command("run", project, source / "photos", *tags, *settings, "--export", folder / "export")
    (folder / "log.txt").write_text(usage.log)
    return Job(folder, source, quality, _photo_count(project), usage, corloc(project, source))


def _report_job(job: Job) -> None:
    figure = (
        f"{job.usage.seconds:.1f} s, {job.rate:.2f} photos a second, {job.usage.peak_bytes / 1e9:.2f} GB in a process"
    )
    report(f"Whole job on {job.photos:,} photos, from a cold cache", figure, corloc=job.corloc)


def _compare_with_peer(job: Job) -> None:
    name, package, function, least = PEERS[job.quality]
    if not find_spec(package):
        report(name, f"not measured: {package} is not installed; see --help")
        return
    seconds, way = apart("speed_peers:quickest", function, job.folder / "project")
    report(f"{name}, random weights, forward passes alone ({way})", f"{1 / seconds:.3g} photos a second")
    ratio = job.rate * seconds
    report(f"Whole job's speed beside {name}'s", f"{ratio:.2f}x", f">= {least}x", ratio >= least)


def _compare_with_bare_models(bench: Bench, job: Job) -> None:
    use_cache(bench.scratch / job.quality / "cold")
    passes = apart("speed_models:bare_passes", job.folder / "project", bench.device)
    for name, seconds in passes.items():
        report(f"Bare forward passes: {name}", f"{seconds * 1000:.1f} ms a photo")
    ratio = 1 / job.rate / sum(passes.values())
    report("Whole job's time beside the bare passes", f"{ratio:.2f}x", "<= 1.25x", ratio <= 1.25)


def _run_again(bench: Bench, job: Job) -> None:
    """On a copy of the project and its cache, so that what is kept is what the whole job left."""
    folder = bench.scratch / job.quality / "again"
    project, cache = shutil.copytree(job.folder / "project", folder / "project"), folder / "cache"
    use_cache(cache, starting_from=job.folder / "cache")

    def localize() -> tuple[float, float, set[Path]]:
        """Its time, its CorLoc, and the cache's entries that it wrote."""
        before = {path: path.stat().st_ino for path in cache.rglob("*.npz")}
        usage = command("localize", project, "--quality", job.quality, "--device", bench.device)
        with (job.folder / "log.txt").open("a") as log:
            log.write(f"\n{usage.log}")
        written = {path for path in cache.rglob("*.npz") if before.get(path) != path.stat().st_ino}
        return usage.seconds, corloc(project, job.source), written

    with Project(project) as opened:
        photo = opened.photos.get(opened.photos.ids()[0])
        opened.tags.add([photo.id], next(tag.name for tag in opened.tags.all() if tag.name not in photo.tags))
    seconds, score, retagged = localize()
    share = seconds / job.usage.seconds
    report("A second run, one photo given another tag", f"{seconds:.1f} s, {share:.1%}", "<= 5%", share <= 0.05, score)

    shots = read_shots(bench.data / "voc-test", min(ADDED_PHOTOS, job.photos))
    source = write_shots([replace(shot, name=f"added-{shot.name}") for shot in shots], folder / "added")
    importing = command("import", project, source / "photos", "--tags", source / "tags.csv").seconds
    seconds, score, grown = localize()
    report(f"{len(shots)} photos added: import and run", f"{importing + seconds:.1f} s", corloc=score)
    entries = apart("speed_models:cache_entries", project, job.quality, bench.device)
    after_tag, after_adding = ({name for name in entries if entries[name] & written} for written in (retagged, grown))
    added = {name for name in entries if name.startswith("added-")}
    report("Photos through the models after the tag changed", str(len(after_tag)))
    figure = f"{len(after_adding & added)} new, {len(after_adding - added)} old"
    report("Photos through the models after adding", figure, "only the new", after_adding == added)
