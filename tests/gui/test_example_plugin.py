from tests.plugins.installing import install_example
from wsolstudio.gui.dialogs.export import ExportDialog
from wsolstudio.gui.runs.setup import Setup


def test_the_example_plugin_appears_in_the_window(workspace, window, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(install_example(tmp_path))
    dialog = ExportDialog(window, workspace.session)
    assert dialog.format.itemText(dialog.format.findData("csv")) == "CSV table"
    dialog.reject()
    assert Setup(workspace.session, workspace.runner).proposals.findData("windows") > 0
