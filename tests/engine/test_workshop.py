"""What a GPU relies on, as far as a CPU can show it: batches, running out of memory, and a crew of processes."""

import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from torchvision.ops import box_iou

from tests.engine.known_boxes import tagged_examples
from tests.sample_support import FAST, small_sample
from wsolstudio.core.progress import Monitor
from wsolstudio.engine import chain
from wsolstudio.engine.devices import crew_gpus
from wsolstudio.engine.reader import Links, Reader
from wsolstudio.engine.workshop import Workshop
from wsolstudio.extensions.model import Model


@pytest.fixture
def pictures():
    return [example.picture for example in tagged_examples(small_sample())]


def test_a_batch_gives_what_its_photos_give_alone(pictures, monkeypatch, tmp_path):
    def heat(picture):
        return torch.rand(1, *reader.features(picture).shape[:2], generator=torch.Generator().manual_seed(0))

    reader, results = Reader(Workshop("cpu"), Links("dinov2-s", "sam", patches=64)), []
    for size in (1, 3):
        monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path / str(size)))
        reader.workshop.batch_size = size
        reader.fill_features(pictures[:3])
        reader.fill_proposals(pictures[:3], heat)
        assert not reader.lacking_proposals(pictures[:3], hinted=True)
        results.append([(reader.features(one), reader.proposals(one, heat(one))) for one in pictures[:3]])
    for (features, found), (batched_features, batched) in zip(*results, strict=True):
        assert torch.cosine_similarity(features, batched_features, 2).min() > 0.98
        assert box_iou(found.rects[found.scores > 0.8], batched.rects).amax(1).median() > 0.9


def test_a_batch_shrinks_until_it_fits_in_memory():
    def doubled(model, some, room):
        if len(some) > room:
            raise torch.OutOfMemoryError
        return [2 * number for number in some]

    workshop = Workshop("cpu")
    workshop.batch_size = 16
    assert workshop.run_batches(Model, lambda *both: doubled(*both, 5), range(20)) == list(range(0, 40, 2))
    assert workshop.batch_size == 4
    with pytest.raises(torch.OutOfMemoryError):
        workshop.run_batches(Model, lambda *both: doubled(*both, 0), range(20))


UNGUARDED_SCRIPT = """
import pickle
import sys
from pathlib import Path
from wsolstudio.core.progress import Monitor
from wsolstudio.engine import chain, workshop

print("started")
workshop.crew_gpus, workshop.PHOTOS_FOR_A_CREW = lambda device: [0, 0], 1
job = Path(sys.argv[1])
outcome = chain.localize(*pickle.loads(job.read_bytes()), job.with_name("heads"), "test", Monitor(on_note=print))
job.write_bytes(pickle.dumps(list(outcome.findings)))
print("timm" in sys.modules)
"""


@pytest.mark.parametrize("method", ["studio", "ml-locnet"])
def test_a_crew_finds_what_one_process_finds_without_running_the_users_script_again(method, monkeypatch, tmp_path):
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path))
    examples, settings = tagged_examples(small_sample())[:4], replace(FAST, method=method, device="cpu")
    lost = replace(examples[0], picture=replace(examples[0].picture, key="lost", path=tmp_path / "lost.jpg"))
    (job := tmp_path / "job").write_bytes(pickle.dumps(([*examples, lost], settings)))
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    started, skipped, loaded_a_model = subprocess.check_output(
        [sys.executable, tmp_path / "script.py", job], text=True
    ).splitlines()
    assert (started, loaded_a_model) == ("started", "False")
    assert "lost.jpg" in skipped

    alone = chain.localize(examples, settings, tmp_path / "heads", "test", Monitor()).findings
    for shared, own in zip(pickle.loads(job.read_bytes()), alone, strict=True):
        assert (shared.key, shared.signature) == (own.key, own.signature)
        assert [box.rect for box in shared.boxes] == [pytest.approx(box.rect, abs=1) for box in own.boxes]


INTERRUPTED_SCRIPT = """
import os
import signal
import time
from wsolstudio.engine.crew import Crew

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts background jobs with it ignored.
crew = Crew("cpu", [0], int)
try:
    os.killpg(0, signal.SIGINT)
    time.sleep(60)
except KeyboardInterrupt:
    print(crew.share(abs)(-7))
crew.dismiss()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It has no process groups.")
def test_ctrl_c_while_a_crew_starts_reaches_only_the_jobs_own_process():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_SCRIPT], capture_output=True, text=True, process_group=0)
    assert (done.stdout, done.stderr) == ("7\n", "")


@pytest.mark.parametrize(
    ("free_gigabytes", "cores", "gpus"), [([79], 4, [0] * 4), ([7], 16, [0]), ([9, 3, 13], 16, [0, 2, 0, 2, 2])]
)
def test_a_crew_is_as_large_as_the_cores_and_the_gpus_memory_allow(monkeypatch, free_gigabytes, cores, gpus):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(free_gigabytes))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda gpu: (free_gigabytes[gpu] * 10**9, 0))
    monkeypatch.setattr(torch, "get_num_threads", lambda: cores)
    assert crew_gpus(torch.device("cuda")) == gpus


def test_boxes_are_shown_as_they_are_found_and_preferred_photos_first(pictures, monkeypatch, tmp_path):
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path))
    examples, shown = tagged_examples(small_sample())[:4], []
    monitor = Monitor(on_boxes=lambda key, boxes: shown.append((key, boxes)))
    monitor.prefer([pictures[3].key, "not in this run", pictures[1].key])
    outcome = chain.localize(examples, FAST, tmp_path / "heads", "test", monitor)
    assert [key for key, boxes in shown if boxes][:2] == [pictures[3].key, pictures[1].key]

    shown.clear()
    findings = {finding.key: finding.boxes for finding in outcome.findings}
    assert dict(shown) == findings
    in_order = chain.localize(examples, FAST, tmp_path / "heads", "test", Monitor())
    assert {finding.key: finding.boxes for finding in in_order.findings} == findings
