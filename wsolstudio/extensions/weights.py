"""Pretrained weights: the only thing that the program downloads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wsolstudio.core.errors import Cancelled, StudioError
from wsolstudio.core.progress import Monitor

MEGABYTE = 1_000_000
LONGEST_WAIT_SECONDS = 86_400
"""People set the hub's timeouts to a huge number to mean "never", and over 24 days its client cannot connect."""


@dataclass(frozen=True)
class Weights:
    """Files of a Hugging Face repository at one commit. They stay in that library's cache."""

    repo: str
    revision: str
    files: tuple[str, ...]
    size_bytes: int
    licence: str

    def is_present(self) -> bool:
        return self._cached_folder() is not None

    def fetch(self, monitor: Monitor) -> Path:
        """The folder that holds the files. The network is used only if they are not there."""
        return self._cached_folder() or self._download(monitor)

    def unreadable(self, error: Exception) -> StudioError:
        """Forget files that would not load, so that the next try downloads them, and say so."""
        if folder := self._cached_folder():
            for name in self.files:
                (folder / name).resolve().unlink(missing_ok=True)
                (folder / name).unlink(missing_ok=True)
        return StudioError(
            f"The weights of {self.repo} were damaged ({error}); try again, and they will be downloaded."
        )

    def _cached_folder(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        paths = [try_to_load_from_cache(self.repo, name, revision=self.revision) for name in self.files]
        return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None

    def _download(self, monitor: Monitor) -> Path:
        from huggingface_hub import constants, hf_hub_download
        from tqdm import tqdm

        constants.HF_HUB_DISABLE_TELEMETRY = True  # Or each request would describe this machine.
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT_SECONDS)
        constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, LONGEST_WAIT_SECONDS)
        stage, total = f"Downloading {self.repo} (MB)", self.size_bytes // MEGABYTE

        class Bar(tqdm):
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(disable=True, initial=options.get("initial", 0))

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                monitor.report(stage, min(int(self.n) // MEGABYTE, total), total)

        try:
            paths = [hf_hub_download(self.repo, name, revision=self.revision, tqdm_class=Bar) for name in self.files]
        except Cancelled:
            raise
        except Exception as error:  # The hub client raises its HTTP library's errors as well as its own.
            raise StudioError(
                f"The weights of {self.repo} ({total} MB) could not be downloaded: connect to the internet, with that "
                "much disk free, and try again, or see `wsolstudio weights` for a machine with no network."
            ) from error
        return Path(paths[0]).parent
