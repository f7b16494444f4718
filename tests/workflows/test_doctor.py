import sys

import pytest

from wsolstudio.workflows import doctor


def problems(checks):
    return [f"{check.text} -> {check.fix}" for check in checks if check.fix]


def test_the_libraries_and_plugins_of_a_sound_install_have_no_problem():
    assert problems([*doctor.check_versions(), *doctor.check_plugins()]) == []


@pytest.mark.parametrize(("module", "fix"), [("rawpy", "--force-reinstall rawpy"), ("torchvision", "pytorch.org")])
def test_a_library_that_does_not_load_is_named_with_its_fix(monkeypatch, module, fix):
    monkeypatch.setattr(doctor, "LIBRARIES", {module: module})
    monkeypatch.setitem(sys.modules, module, None)
    (problem,) = problems(doctor.check_versions())
    assert problem.startswith(f"{module} does not load")
    assert fix in problem


def test_a_second_opencv_is_found(tmp_path, monkeypatch):
    (tmp_path / "opencv_python-4.10.dist-info").mkdir()
    (tmp_path / "opencv_python-4.10.dist-info/METADATA").write_text("Name: opencv-python\nVersion: 4.10\n")
    monkeypatch.syspath_prepend(tmp_path)
    (problem,) = problems(doctor.check_versions())
    assert "-> pip uninstall opencv-python, then" in problem


def test_an_nvidia_driver_that_pytorch_cannot_use_is_a_problem(tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert problems(doctor.check_devices()) == []
    (tmp_path / ("nvidia-smi.exe" if sys.platform == "win32" else "nvidia-smi")).touch(0o755)
    (problem,) = problems(doctor.check_devices())
    assert "PyTorch finds no GPU" in problem


def test_a_cache_that_cannot_be_written_is_a_problem(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("WSOLSTUDIO_CACHE", str(tmp_path / "file/cache"))
    (problem,) = problems(doctor.check_cache())
    assert "cannot be written" in problem
    assert "WSOLSTUDIO_CACHE" in problem


def test_a_limit_that_is_no_number_is_a_problem(monkeypatch):
    monkeypatch.setenv("WSOLSTUDIO_CACHE_GB", "lots")
    (problem,) = problems(doctor.check_cache())
    assert "'lots'" in problem
