import pytest
from click.testing import CliRunner
from huggingface_hub import constants

from wsolstudio.cli.app import app
from wsolstudio.workflows import qt_libraries
from wsolstudio_builtins.dinov2 import DinoV2Small


def wsolstudio(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def offline(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


def test_doctor_fails_only_if_there_is_a_problem_and_gives_its_fix(tmp_path, monkeypatch, offline):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(qt_libraries, "DEBIAN_PACKAGES", {})
    result = wsolstudio("doctor")
    assert result.exit_code == 0, result.output
    assert "wsolstudio weights --fetch dinov2-s" in result.stdout

    (tmp_path / "file").touch()
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path / "file"))
    result = wsolstudio("doctor")
    assert result.exit_code == 1
    assert "Fix: Make it a writable folder" in result.stdout
    assert result.stdout.endswith("Found 1 problem.\n")


def test_with_no_network_weights_says_how_to_bring_them_and_then_takes_them(tmp_path, offline):
    result = wsolstudio("weights", "dinov2-s", "--fetch")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "could not be downloaded" in result.stderr

    lines = wsolstudio("weights", "dinov2-s").stdout.splitlines()
    assert lines[1].endswith("missing")
    assert "--copy-to" in lines[-1]

    (small,) = DinoV2Small.weights
    carried = tmp_path / "stick" / f"models--{small.repo.replace('/', '--')}" / "snapshots" / small.revision
    carried.mkdir(parents=True)
    for name in small.files:
        (carried / name).write_bytes(b"weights")
    assert wsolstudio("weights", "dinov2-s", "--copy-from", tmp_path / "stick").stdout.splitlines()[1].endswith("here")


def test_the_cache_is_shown_and_cleared(tmp_path, monkeypatch):
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path))
    (tmp_path / "features").mkdir()
    (tmp_path / "features/entry.npz").write_bytes(bytes(2500))
    assert wsolstudio("cache").stdout.startswith(f"{tmp_path} holds 2.5 kB")
    assert wsolstudio("cache", "--clear").stdout.startswith(f"Freed 2.5 kB.\n{tmp_path} holds 0 bytes")
