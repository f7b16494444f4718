from dataclasses import replace

import pytest
from lxml import html

from tests.export_support import CAT, HOSTILE_TAGS
from wsolstudio.core.audit import Audit, Check
from wsolstudio.core.box import BoxState
from wsolstudio.core.errors import StudioError
from wsolstudio.workflows.audit_report import write_report


def checked(tag, score, state=BoxState.ACCEPTED):
    box = replace(CAT, tag=tag, score=score)
    return Check(1, box, replace(box, state=state))


def test_the_page_stands_alone_and_keeps_tags_as_text(tmp_path):
    checks = [checked("<script>", 1.0), checked("<script>", 0.0, BoxState.REJECTED), Check(1, CAT)]
    write_report(Audit((*checks, *(checked(tag, 0.5) for tag in HOSTILE_TAGS)), 900), tmp_path / "report.html")
    page = html.parse(tmp_path / "report.html")
    assert page.xpath("//script | //b | //@src | //@href") == []
    assert "13 of 14 checked boxes" in page.findtext(".//p")
    by_score, by_tag = (plot.xpath("text/text()")[2:] for plot in page.xpath("//svg")[1:])
    assert by_score == ["0.8 to 1.0", "1 of 1", "0.4 to 0.6", "12 of 12", "0.0 to 0.2", "0 of 1"]
    assert by_tag[:2] + by_tag[-2:] == ["<script>", "1 of 2", "2 other tags", "2 of 2"]


def test_it_replaces_only_a_report(tmp_path):
    audit = Audit((checked("cat", 0.5),), 9)
    for _ in range(2):
        write_report(audit, tmp_path / "report.html")
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(StudioError, match="not a report"):
        write_report(audit, tmp_path / "mine.html")
    assert (tmp_path / "mine.html").read_text() == "mine"


def test_an_unchecked_sample_has_no_report(tmp_path):
    with pytest.raises(StudioError, match="Accept, reject or edit"):
        write_report(Audit((Check(1, CAT),), 9), tmp_path / "report.html")


def test_a_full_disk_leaves_the_earlier_report(tmp_path):
    resource, report = pytest.importorskip("resource"), tmp_path / "report.html"
    write_report(Audit((checked("cat", 0.5),), 9), report)
    before, limits = report.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(StudioError, match="Cannot write"):
            write_report(Audit((checked("dog", 0.5),), 9), report)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert ([*tmp_path.iterdir()], report.read_bytes()) == ([report], before)
