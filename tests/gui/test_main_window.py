import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from tests.gui.support import click, dialog, press, told, wait_until
from wsolstudio import Project
from wsolstudio.gui.actions import keys_of
from wsolstudio.gui.dialogs.shortcuts import ShortcutsDialog, shortcuts_in
from wsolstudio.gui.main_window import MENUS
from wsolstudio.gui.pages import PAGES
from wsolstudio.gui.theme import DARK, LIGHT, theme


def test_every_page_fits_a_small_screen_and_no_key_means_two_things(window, workspace):
    for page in PAGES:
        click(workspace.rail_buttons[page.name])
        assert workspace.page(page.name).isVisible()
        actions = [
            action for registry in window._registries() for group in registry.groups.values() for action in group
        ]
        keys = Counter(key for action in actions if action.parent().isVisible() for key in keys_of(action))
        assert max(keys.values()) == 1, keys.most_common(1)
    smallest = window.minimumSizeHint()
    assert smallest.width() <= 1160
    assert smallest.height() <= 680


def test_the_sheet_has_the_keys_of_pages_not_yet_seen(window, workspace):
    press("F1")
    texts = {label.text() for label in dialog(window, ShortcutsDialog).findChildren(QLabel)}
    assert {"Undo", "Ctrl+Z", "Next doubtful photo"} <= texts


def test_the_manual_has_every_key_of_the_menus(window, workspace):
    manual = (Path(__file__).parents[2] / "docs" / "window.md").read_text("utf-8")
    groups = shortcuts_in(*window._registries())
    keys = [key for name in (*MENUS, "Photos") for _, keys in groups[name] for key in keys.split("  or  ")]
    assert [key for key in keys if "Ctrl" in key and "," not in key and f"`{key}`" not in manual] == []


def test_the_page_the_photo_and_the_undo_log_outlast_closing(window, workspace, localized):
    press("Ctrl+2")
    press("Right")
    accepted = workspace.session.photo_id
    press("Return")
    current = workspace.session.photo_id
    assert localized.photos.get(accepted).reviewed
    press("Ctrl+W")

    window.open_path(localized.folder)
    assert (window.workspace.page_name, window.workspace.session.photo_id) == ("Review", current)
    press("Ctrl+Z")
    assert not localized.photos.get(accepted).reviewed
    assert window.workspace.session.photo_id == accepted != current


def test_the_theme_switches(window):
    assert window.grab().toImage().pixelColor(5, 300) == QColor(DARK.window)
    press("Ctrl+Shift+T")
    assert not theme.dark
    assert window.grab().toImage().pixelColor(5, 300) == QColor(LIGHT.window)


@pytest.mark.parametrize("colours", [DARK, LIGHT])
def test_text_has_the_contrast_that_wcag_asks(colours):
    def luminance(name):
        channels = QColor(getattr(colours, name)).getRgbF()[:3]
        linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
        return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    inks = ("text", "muted", "accent", "good", "warning", "danger")
    for pair in [("on_accent", "accent"), *((ink, paper) for ink in inks for paper in ("window", "panel"))]:
        assert max(map(luminance, pair)) / min(map(luminance, pair)) >= 4.5, pair


def test_an_error_on_a_worker_becomes_a_message(window, workspace, caplog):
    workspace.session.start(lambda monitor: 1 / 0)
    told(window, "ZeroDivisionError")
    assert "Traceback" in caplog.text


def test_an_edit_made_elsewhere_shows_up(watchful, workspace, localized):
    with Project(localized.folder) as other:
        other.review.mark_reviewed(other.photos.ids()[:2])
    wait_until(lambda: workspace.top_bar.counts.text().startswith("2 of"))


def test_the_queue_goes_by_doubt_within_the_filter_and_comes_round(session):
    session.set_filter(tag="fish")
    session.show_first()
    queue = list(session.order)
    session.project.review.mark_reviewed([queue[1]])
    seen = []
    for _ in queue[1:]:
        session.next_doubtful()
        seen.append(session.photo_id)
    assert seen == [*queue[2:], queue[0]]


def test_a_launched_window_loads_no_model_library_and_closes_on_a_signal(localized, tmp_path):
    script = f"""
import signal, sys
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from wsolstudio.gui.app import launch, prepare_application
prepare_application()
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {str(tmp_path)!r})
QTimer.singleShot(300, lambda: signal.raise_signal(signal.SIGINT))
print(launch(Path({str(localized.folder)!r})), {{"torch", "cv2"}} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.stdout.strip() == "0 set()"
    assert "Traceback" not in done.stderr


def test_an_uncaught_error_on_another_thread_is_shown_by_the_windows_own(localized, tmp_path):
    script = f"""
import threading
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from wsolstudio.gui.app import launch, prepare_application
from wsolstudio.gui.grid import thumbnails
from wsolstudio.gui.widgets.toast import Toast
def tell(toast, text, problem=False):
    print(threading.current_thread() is threading.main_thread(), "ZeroDivisionError" in text)
    QTimer.singleShot(0, toast, toast.window().close)
Toast.tell, thumbnails.thumbnail = tell, lambda *wish: 1 / 0
prepare_application()
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {str(tmp_path)!r})
launch(Path({str(localized.folder)!r}))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert set(done.stdout.splitlines()) == {"True True"}
