"""The parts `inputs` and `start` of benchmarks/speed.py: each feature, by each way in."""

import os
import statistics
from pathlib import Path
from unittest.mock import patch

from speed_photos import Shot, read_shots, resized, with_many_tags, with_two_tags, write_shots
from speed_tools import Bench, apart, command, corloc, print_cells, report, start_table, timed, use_cache

from wsolstudio import ImportOptions, Project, Settings

QUALITY = "fast"
FEATURES = ("import", "localize", "list", "evaluate", "detect", "export")
FEW_PHOTOS, MANY_PHOTOS, NEW_PHOTOS = 20, 200, 5
MANY_TAGS = 200
STARTS = 5


def measure_start(bench: Bench) -> None:
    source = write_shots(read_shots(bench.data / "voc", FEW_PHOTOS), bench.scratch / "start")
    use_cache(source / "cache")
    command("import", source / "project", source / "photos", "--boxes", source / "truth.json")
    start_table(f"Starting, the median of {STARTS}")
    commands = {
        "`wsolstudio --help`": (["--help"], 0.3),
        f"`list` on {FEW_PHOTOS} photos": (["list", source / "project", "--json"], 0.5),
    }
    for name, (arguments, limit) in commands.items():
        with patch.dict(os.environ, PYTHONPROFILEIMPORTTIME="1"):
            has_torch = "torch" in command(*arguments).log.split()
        seconds = statistics.median(command(*arguments).seconds for _ in range(STARTS))
        report(name, f"{seconds:.2f} s", f"< {limit} s", seconds < limit)
        report(f"{name} imports torch", "yes" if has_torch else "no", "no", not has_torch)


def measure_inputs(bench: Bench) -> None:
    many = read_shots(bench.data / "voc", min(MANY_PHOTOS, bench.photos))
    new = read_shots(bench.data / "voc-test", min(NEW_PHOTOS, bench.photos))
    title = f"Seconds for each feature at `{QUALITY}`, in a new process; `detect` is on {len(new)} new photos"
    start_table(title, "Input", "Through", *FEATURES, "CorLoc")
    for megapixels in (0.2, 24):
        few, unseen = ([resized(shot, megapixels) for shot in shots] for shots in (many[:FEW_PHOTOS], new))
        _measure_input(bench, f"{len(few)} photos of {megapixels} megapixels", few, unseen)
    use_cache(features := bench.scratch / "features")
    apart("speed_models:cache_features", write_shots(many, bench.scratch / "featured"), QUALITY, bench.device)
    for shots in (with_two_tags(many), with_many_tags(many, MANY_TAGS)):
        tags = {tag for shot in shots for tag in shot.tags}
        _measure_input(bench, f"{len(tags)} tags on {len(shots)} photos with cached features", shots, new, features)


def _measure_input(bench: Bench, name: str, shots: list[Shot], new: list[Shot], cached: Path | None = None) -> None:
    source = write_shots(shots, bench.scratch / name)
    write_shots(new, source / "new")
    ways = {
        "Python": "speed_inputs:through_python",
        "command line": "speed_inputs:through_commands",
        "window": "speed_window:through_window",
    }
    for way, function in ways.items():
        folder = source / way
        use_cache(folder / "cache", cached)
        seconds = apart(function, source, folder, Settings(quality=QUALITY, device=bench.device))
        cells = (f"{seconds[feature]:.2f}" if feature in seconds else "" for feature in FEATURES)
        print_cells(name, way, *cells, f"{corloc(folder / 'project', source):.1f}")


def through_python(source: Path, folder: Path, settings: Settings) -> dict[str, float]:
    with Project(folder / "project", create=True) as project:
        return {
            "import": timed(lambda: project.import_photos(source / "photos", ImportOptions(tags=source / "tags.csv"))),
            "localize": timed(lambda: project.localize(settings)),
            "list": timed(lambda: list(project.photos)),
            "evaluate": timed(lambda: project.evaluate(source / "truth.json")),
            "detect": timed(lambda: list(project.detect(source / "new" / "photos", settings.device))),
            "export": timed(lambda: project.export(folder / "export")),
        }


def through_commands(source: Path, folder: Path, settings: Settings) -> dict[str, float]:
    arguments: dict[str, list[object]] = {
        "import": [source / "photos", "--tags", source / "tags.csv"],
        "localize": ["--quality", settings.quality, "--device", settings.device],
        "list": ["--json"],
        "evaluate": [source / "truth.json"],
        "detect": [source / "new" / "photos", "--json", "--device", settings.device],
        "export": [folder / "export"],
    }
    return {name: command(name, folder / "project", *rest).seconds for name, rest in arguments.items()}
