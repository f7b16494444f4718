import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One cache for the whole session, so that each test photo goes through the models once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WSOLSTUDIO_CACHE", os.environ.get("WSOLSTUDIO_TEST_CACHE", str(tmp_path_factory.mktemp("cache"))))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of benchmark data and input cases beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared, which is not part of the repository")
    return folder
