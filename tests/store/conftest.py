import pytest

from tests.store.making import import_tags, run
from wsolstudio.store import Store


@pytest.fixture
def blank(tmp_path):
    store = Store(tmp_path / "project", create=True)
    yield store
    store.close()


@pytest.fixture
def tagged(blank):
    import_tags(blank)
    return blank


@pytest.fixture
def store(tagged):
    run(tagged)
    return tagged
