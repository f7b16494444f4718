from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from huggingface_hub import constants

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.weights import Weights
from wsolstudio.workflows.weights import copy_weights_from, copy_weights_to, plugin_weights

TINY = Weights("maker/tiny", "a" * 40, ("config.json", "model.safetensors"), 10, "MIT")
OTHER = Weights("maker/other", "b" * 40, ("model.safetensors",), 10, "MIT")


@pytest.fixture
def go_to_machine(tmp_path, monkeypatch):
    """Each machine has a Hugging Face cache of its own, and none has a network."""
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return lambda name: monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / name))


@pytest.fixture
def downloaded(tmp_path, go_to_machine):
    go_to_machine("online")
    snapshot = tmp_path / "online/models--maker--tiny/snapshots" / TINY.revision
    snapshot.mkdir(parents=True)
    for name in TINY.files:
        blob = tmp_path / "online" / name
        blob.write_text(f"bytes of {name}")
        (snapshot / name).symlink_to(blob)


def test_weights_are_carried_as_plain_files_to_a_machine_with_no_network(tmp_path, downloaded, go_to_machine):
    stick = tmp_path / "stick"
    copy_weights_to(stick, [TINY], Monitor())
    assert not any(path.is_symlink() for path in stick.rglob("*"))

    go_to_machine("offline")
    assert not TINY.is_present()
    copy_weights_from(stick, [TINY, OTHER], Monitor())
    files = {path.name: path.read_text() for path in TINY.fetch(Monitor()).iterdir()}
    assert files == {"config.json": "bytes of config.json", "model.safetensors": "bytes of model.safetensors"}
    assert not OTHER.is_present()


def test_a_folder_with_only_part_of_a_model_is_refused(tmp_path, downloaded, go_to_machine):
    copy_weights_to(tmp_path / "stick", [TINY], Monitor())
    next((tmp_path / "stick").rglob("model.safetensors")).unlink()
    go_to_machine("offline")
    with pytest.raises(StudioError, match="holds none of these weights"):
        copy_weights_from(tmp_path / "stick", [TINY], Monitor())


def test_a_place_that_cannot_be_written_is_named(tmp_path, downloaded):
    (tmp_path / "stick").write_text("a file")
    with pytest.raises(StudioError, match=r"could not be copied to .*stick"):
        copy_weights_to(tmp_path / "stick", [TINY], Monitor())


def test_weights_are_chosen_by_the_name_of_their_plugin():
    (weights,) = plugin_weights(Monitor(), ["dinov2-s"])
    assert "small" in weights.repo
    with pytest.raises(StudioError, match=r"'dino' has weights\. Choose from: .*dinov2-s"):
        plugin_weights(Monitor(), ["dino"])


def test_the_licences_page_has_a_row_for_all_built_in_weights():
    page = (Path(__file__).parents[2] / "docs/licences.md").read_text(encoding="utf-8")
    rows = [line.strip("| ").split(" | ") for line in page.splitlines()]
    listed = {(row[0].strip("`"), row[-1]) for row in rows}
    assert {(weights.repo, weights.licence) for weights in plugin_weights(Monitor())} - listed == set()


def test_a_download_works_with_an_endless_timeout_and_says_nothing_of_the_machine(tmp_path, monkeypatch):
    weights, agents = Weights("some/model", "a" * 40, ("file",), 2, "MIT"), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            agents.append(self.headers["User-Agent"])
            self.send_response(200)
            for name, value in (("X-Repo-Commit", weights.revision), ("ETag", '"1"'), ("Content-Length", "2")):
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"42")

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        endpoint = f"http://127.0.0.1:{server.server_port}"
        for name, value in {
            "ENDPOINT": endpoint,
            "HUGGINGFACE_CO_URL_TEMPLATE": endpoint + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": False,
            "HF_HUB_ETAG_TIMEOUT": 10**9,
            "HF_HUB_DOWNLOAD_TIMEOUT": 10**9,
        }.items():
            monkeypatch.setattr(constants, name, value)
        Thread(target=server.serve_forever, daemon=True).start()
        folder = weights.fetch(Monitor())
        server.shutdown()
    assert (folder / "file").read_bytes() == b"42"
    assert len(agents) == 2 and not any("torch" in agent for agent in agents)
