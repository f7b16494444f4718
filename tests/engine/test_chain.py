import subprocess
import sys

import pytest
import torch
import torch.nn.functional as F

from tests.engine.known_boxes import known_boxes, tagged_examples
from tests.sample_support import FAST, small_sample
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import iou
from wsolstudio.core.picture import Picture
from wsolstudio.core.pointing import Click
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Example
from wsolstudio.engine import chain, devices
from wsolstudio.engine.pointer import Pointer
from wsolstudio.engine.reader import Reader
from wsolstudio.engine.sampling import training_sample
from wsolstudio.extensions.weights import Weights
from wsolstudio.imaging.masks import decode_mask


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_auto_takes_the_fastest_device(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert devices.choose_device("auto").type == chosen


@pytest.mark.skipif(sys.platform != "linux", reason="reads the report of GNU's OpenMP")
def test_torchs_threads_sleep_while_they_wait(monkeypatch):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    monkeypatch.setenv("OMP_DISPLAY_ENV", "VERBOSE")
    report = subprocess.run([sys.executable, "-c", "import wsolstudio.engine.devices"], capture_output=True, text=True)
    assert "GOMP_SPINCOUNT = '0'" in report.stderr


def test_attention_head_by_head_is_attention():
    queries, keys, values = torch.randn(3, 2, 4, 9, 8, generator=torch.Generator().manual_seed(0))
    expected = F.scaled_dot_product_attention(queries, keys, values, scale=0.3)
    with devices._HeadByHeadAttention():
        assert torch.allclose(F.scaled_dot_product_attention(queries, keys, values, scale=0.3), expected, atol=1e-5)


@pytest.mark.parametrize("error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory")])
def test_a_gpu_out_of_memory_is_a_message(monkeypatch, tmp_path, error):
    def exhausted(*_):
        raise error

    monkeypatch.setattr(Reader, "cache_features", exhausted)
    with pytest.raises(StudioError, match="ran out of memory"):
        chain.localize(tagged_examples(small_sample()), FAST, tmp_path / "heads", "test", Monitor())


def test_damaged_heads_are_a_message(tmp_path):
    (tmp_path / "heads").write_bytes(b"not heads")
    with pytest.raises(StudioError, match="Localize again"):
        list(chain.detect([], tmp_path / "heads", "cpu", Monitor()))


def test_with_no_network_one_sentence_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(StudioError, match=r"could not be downloaded.*wsolstudio weights"):
        Weights("some/model", "0" * 40, ("model.safetensors",), 5_000_000, "MIT").fetch(Monitor())


def test_a_broken_download_is_named_and_forgotten(monkeypatch, tmp_path):
    from wsolstudio_builtins.dinov2 import DinoV2Small

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    [weights] = DinoV2Small.weights
    folder = tmp_path / f"models--{weights.repo.replace('/', '--')}" / "snapshots" / weights.revision
    folder.mkdir(parents=True)
    (folder / "model.safetensors").write_bytes(b"half a download")
    assert weights.is_present()
    with pytest.raises(StudioError, match="damaged"):
        DinoV2Small(torch.device("cpu"), torch.float32, Monitor())
    assert not weights.is_present()


def test_a_large_collections_sample_keeps_its_rare_tags(tmp_path):
    tags = ["rare"] * 3 + ["common"] * 500
    examples = [Example(Picture(str(i), tmp_path, 9, 9), frozenset({tag})) for i, tag in enumerate(tags)]
    sample = training_sample(examples, seed=0, size=20)
    assert len(sample) == 20
    assert sum("rare" in example.tags for example in sample) == 3


def test_a_click_boxes_the_object_and_a_box_gets_its_mask():
    picture, boxes = next(iter(known_boxes(small_sample()).items()))
    x0, y0, x1, y1 = rect = next(box.rect for box in boxes if box.tag == "balloon")
    pointer = Pointer("cpu")
    regions = pointer.regions(picture, [Click((x0 + x1) / 2, (2 * y0 + y1) / 3)])
    assert iou(regions.choices[regions.likeliest].rect, rect) > 0.6
    mask = decode_mask(pointer.outline(picture, rect))
    assert mask[len(mask) // 3, mask.shape[1] // 2]
    assert not mask[-1, 0]
