"""The example plugin, installed by pip as its own package, and a plugin that fails to load."""

import csv

import pytest
import torch
from click.testing import CliRunner

from tests.plugins.installing import install_example
from wsolstudio import Project
from wsolstudio.cli.app import app
from wsolstudio.core.geometry import iou
from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.discovery import Kind, load_plugin, working_plugins
from wsolstudio_resources.sample import draw_sample


def wsolstudio(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return install_example(tmp_path_factory.mktemp("example"))


@pytest.fixture
def example(site, monkeypatch):
    monkeypatch.syspath_prepend(site)


@pytest.fixture
def broken(tmp_path, monkeypatch):
    site = tmp_path / "site"
    (site / "wsolstudio_broken-1.dist-info").mkdir(parents=True)
    (site / "wsolstudio_broken-1.dist-info/METADATA").write_text("Name: wsolstudio-broken\nVersion: 1\n")
    (site / "wsolstudio_broken-1.dist-info/entry_points.txt").write_text("[wsolstudio.exporters]\nbad = bad:Bad\n")
    (site / "bad.py").write_text("raise RuntimeError('no licence key')")
    monkeypatch.syspath_prepend(site)


@pytest.fixture
def project(tmp_path):
    sample = draw_sample(tmp_path / "sample", photos=8)
    assert wsolstudio("import", tmp_path / "project", sample.photos, "--tags", sample.tags).exit_code == 0
    return tmp_path / "project"


def test_the_example_is_offered_only_once_it_is_installed(request):
    assert "csv" not in wsolstudio("export", "--help").stdout
    request.getfixturevalue("example")
    assert "[coco|csv|voc|yolo]" in wsolstudio("export", "--help").stdout
    assert "|windows]" in wsolstudio("localize", "--help").stdout


def test_the_example_exports_a_table(example, project, tmp_path):
    with Project(project) as opened:
        boxed, empty = opened.photos.ids()[1:3]
        opened.tags.rename(opened.photos.get(boxed).tags[0], "=1+1")
        opened.boxes.draw(boxed, "=1+1", (10, 20, 110.5, 220))
        opened.review.mark_empty([empty])
    assert wsolstudio("export", project, tmp_path / "out", "--format", "csv").exit_code == 0

    _, *rows = csv.reader((tmp_path / "out/boxes.csv").read_text(encoding="utf-8-sig").splitlines())
    assert sorted(row[2:] for row in rows) == [[""] * 5, ["'=1+1", "10.0", "20.0", "110.5", "220.0"]]
    assert all((tmp_path / "out" / row[0]).is_file() for row in rows)


def test_the_examples_best_window_is_on_the_patches_that_differ(example):
    features = torch.zeros(16, 24, 2)
    features[..., 0] = 1
    features[2:8, 12:21] = torch.tensor([0.0, 1.0])
    source = load_plugin(Kind.PROPOSALS, "windows")(torch.device("cpu"), torch.float32, Monitor())
    assert iou(source.propose(None, features, None).rects[0].tolist(), (12 / 24, 2 / 16, 21 / 24, 8 / 16)) == 1


def test_a_run_takes_its_boxes_from_the_examples_windows(example, project):
    result = wsolstudio("localize", project, "--method", "attention", "--quality", "fast", "--proposals", "windows")
    assert result.exit_code == 0, result.output
    with Project(project) as opened:
        eighths = [
            8 * edge / side
            for photo in opened.photos
            for box in photo.boxes
            for edge, side in zip(box.rect, (photo.picture.width, photo.picture.height) * 2, strict=True)
        ]
    assert len(eighths) >= 8 * 4
    assert eighths == pytest.approx([round(eighth) for eighth in eighths], abs=0.02)


def test_a_plugin_that_fails_to_load_is_named_and_skipped(broken, example, project, tmp_path):
    failure, failures = "The exporter plugin 'bad' failed to load: no licence key", []
    assert list(working_plugins(Kind.EXPORTER, failures.append)) == ["coco", "csv", "voc", "yolo"]
    assert failures == [failure]

    listed = wsolstudio("weights")
    assert listed.exit_code == 0
    assert failure in listed.stderr
    chosen = wsolstudio("export", project, tmp_path / "out", "--format", "bad")
    assert (chosen.exit_code, chosen.stderr.splitlines()[-1]) == (1, f"Error: {failure}")
    assert f"{failure}\n      Fix: Reinstall its package, wsolstudio-broken," in wsolstudio("doctor").stdout
