import pytest

from tests.gui.support import click, press, told, type_into, wait_until
from wsolstudio.core.box import BoxState


@pytest.fixture
def page(workspace):
    press("Ctrl+7")
    return workspace.page("Finish")


def test_a_sample_is_judged_by_keys_and_gives_an_interval_and_a_report(window, page, localized, tmp_path, monkeypatch):
    type_into(page.sample_size, 10)
    click(page.start)
    wait_until(page.checker.correct.isVisible)
    for key in ["Return"] * 8 + ["Del"] * 2:
        press(key)
    assert [check.correct for check in localized.audit().checks] == [True] * 8 + [False] * 2
    wait_until(lambda: "8 of 10" in page.summary.text())
    assert page.share.text() == "80%"

    report = tmp_path / "report.html"
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getSaveFileName", lambda *arguments: (str(report), ""))
    click(page.report)
    told(window, "Saved")
    assert "80%" in report.read_text("utf-8")

    press("Ctrl+Z")
    wait_until(lambda: page.checker.correct.isVisible() and page.checker.place.text() == "10 of 10")


def test_boxes_above_a_score_are_accepted_with_one_undo(window, page, localized):
    scores = sorted(placed.box.score for placed in localized.boxes.find())
    page.bulk.slider.setFocus()
    press("PgDown")
    above = [score for score in scores if score >= 0.8]
    wait_until(lambda: page.bulk.count.text().startswith(f"{len(above)} of {len(scores)}"))
    click(page.bulk.accept)
    told(window, "Accepted")
    assert sorted(placed.box.score for placed in localized.boxes.find(state=BoxState.ACCEPTED)) == above
    press("Ctrl+Z")
    assert localized.boxes.count(state=BoxState.SUGGESTED) == len(scores)


def test_a_sample_is_not_counted_for_accepting_nor_advised_away(window, workspace, page, localized):
    total = localized.boxes.count()
    type_into(page.sample_size, 10)
    click(page.start)
    wait_until(page.checker.correct.isVisible)
    page.bulk.slider.setValue(0)
    wait_until(lambda: page.bulk.count.text().startswith(f"{total - 10} of {total}"))
    for _ in range(9):
        press("Return")
    wait_until(lambda: workspace.top_bar.advice.text() == "The sample has 1 box left.")
    assert localized.worth_another_run()
