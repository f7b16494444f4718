import pytest
from PySide6.QtCore import QSettings

from tests.gui.support import PHOTOS, made_up_run, wait_until
from wsolstudio import Project
from wsolstudio.gui.app import prepare_application
from wsolstudio.gui.main_window import MainWindow
from wsolstudio.gui.session import Session
from wsolstudio.gui.theme import theme
from wsolstudio.workflows.import_plan import ImportOptions
from wsolstudio_resources.sample import draw_sample


@pytest.fixture(scope="session")
def application(qapp):
    return prepare_application()


@pytest.fixture(autouse=True)
def private_desktop(application, tmp_path, monkeypatch):
    """No test reads or writes the real settings or documents, and none loads a model just by showing a photo."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr("platformdirs.user_documents_path", lambda: tmp_path / "Documents")
    monkeypatch.setattr("wsolstudio.gui.tools.assistant.DWELL_MS", 10**8)
    if not theme.dark:
        theme.apply(True)


@pytest.fixture
def watchful(monkeypatch):
    """A window that is opened after this soon sees what another connection does to its project."""
    monkeypatch.setattr("wsolstudio.gui.session.WATCH_MS", 50)


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return draw_sample(tmp_path_factory.mktemp("sample"), photos=PHOTOS)


@pytest.fixture
def project(sample, tmp_path):
    """The sample with its tags, before any run."""
    with Project(tmp_path / "project", create=True) as project:
        project.import_photos(sample.photos, ImportOptions(tags=sample.tags))
        yield project


@pytest.fixture
def localized(project, sample):
    made_up_run(project, sample)
    return project


@pytest.fixture
def session(localized, qtbot):
    session = Session(localized)
    yield session
    session.close()


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    qtbot.addWidget(window)
    window.resize(1366, 700)
    window.show()
    wait_until(window.isActiveWindow)
    return window


@pytest.fixture
def workspace(window, localized):
    """The window, on the sample after a made-up run."""
    window.open_path(localized.folder)
    return window.workspace
