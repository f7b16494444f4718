"""What a GPU relies on, as far as a CPU can show it: batches, running out of memory, and a crew of processes."""

import subprocess
import sys

import pytest
import torch
from torchvision.ops import box_iou

from tests.engine.known_boxes import tagged_examples
from tests.sample_support import FAST, small_sample
from wsolstudio.core.progress import Monitor
from wsolstudio.engine import chain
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
import sys
from pathlib import Path
from wsolstudio.engine import workshop
from wsolstudio.engine.reader import Links, Reader
from wsolstudio.imaging.identity import identify

print("started")
workshop.shared_gpus, workshop.PHOTOS_FOR_A_CREW, workshop.PROCESSES_A_GPU = lambda device: [0, 1], 1, 1
reader = Reader(workshop.Workshop("cpu"), Links("dinov2-s", "segments", patches=64))
pictures = reader.cache_features([identify(path) for path in Path(sys.argv[1]).iterdir()])
print(len(pictures), len(reader.lacking_features(pictures)), "timm" in sys.modules)
"""


def test_a_crew_fills_the_cache_without_running_the_users_script_again(pictures, monkeypatch, tmp_path):
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path))
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    printed = subprocess.check_output([sys.executable, tmp_path / "script.py", small_sample().photos], text=True)
    assert printed.split() == ["started", str(len(pictures)), "0", "False"]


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
