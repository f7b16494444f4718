"""Times the product beside its targets and beside two zero-shot detectors, and prints Markdown tables.

    python benchmarks/speed.py ../shared/data

The folder holds `voc` and `voc-test`, each with `photos`, `tags.csv` and `truth.json`. Run it on an idle machine, on
Linux or macOS. The parts:

    start   `--help` and `list`
    jobs    the whole job from a cold cache, beside a peer and its own bare models; then a tag changed, and photos added
    scale   the whole job at `fast` on many photos, beside the same on --photos
    inputs  each feature through Python, the command line and the window, on small and large inputs

YOLO-World is under the AGPL and asks for another OpenCV, so it goes into a folder of its own:

    pip install --no-deps --target /tmp/peers ultralytics
    PYTHONPATH=/tmp/peers python benchmarks/speed.py ../shared/data

With --work, each whole job leaves `project`, `export`, `cache` and `log.txt` in `balanced`, `fast` or `scale/N` there.
"""

import argparse
import os
import tempfile
from pathlib import Path

from speed_inputs import measure_inputs, measure_start
from speed_jobs import measure_jobs, measure_scale, report_no_gpu
from speed_tools import Bench, apart

PARTS = ("start", "jobs", "scale", "inputs")
QUALITIES = ("balanced", "fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--qualities", nargs="+", choices=QUALITIES, default=QUALITIES, help="of the part `jobs`")
    parser.add_argument("--photos", type=int, default=1500, help="of voc; no other input has more, but for --scale")
    parser.add_argument("--scale", type=int, default=15_000, help="photos in the larger job of the part `scale`")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--work", type=Path, help="where to keep the projects, exports and caches")
    options = parser.parse_args()
    if not 0 < options.photos <= options.scale:
        parser.error("--photos must be from 1 to --scale.")

    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program has its bytecode.
    work = options.work and options.work.resolve()
    if work:
        work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        bench = Bench(options.data.resolve(), options.photos, options.device, work or Path(scratch), Path(scratch))
        if "start" in options.parts:
            measure_start(bench)
        if set(options.parts) == {"start"}:
            return
        if not (machine := apart("speed_models:warm_up", bench.device, options.qualities)):
            report_no_gpu(options.qualities)
            return
        print(f"\n{machine}")
        jobs = measure_jobs(bench, options.qualities) if "jobs" in options.parts else {}
        if "scale" in options.parts:
            measure_scale(bench, options.scale, jobs.get("fast"))
        if "inputs" in options.parts:
            measure_inputs(bench)


if __name__ == "__main__":
    main()
