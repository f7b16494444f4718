import pytest

from tests.cli.running import as_json, command, refusal
from tests.store.making import LEFT, LOW, import_tags, run
from wsolstudio.core.box import Box
from wsolstudio.store import Store


@pytest.fixture
def project(tmp_path):
    store = Store(tmp_path, create=True)
    import_tags(store)
    run(store, faults={"a.jpg": {"dog": 0.9}, "c.jpg": {"dog": 0.8}})
    return tmp_path


def photo(project, name):
    [found] = as_json("list", project, "--text", name)
    return found


def test_list_has_the_promised_shape_and_order(project):
    queue = as_json("list", project, "--state", "to-review", "--sort", "doubt")
    assert [each["name"] for each in queue] == ["c.jpg", "d.jpg", "b.jpg", "a.jpg"]
    first = queue[-1]
    assert (first["path"], first["width"], first["height"], first["tags"]) == (
        "/no/such/photos/a.jpg",
        100,
        80,
        ["cat"],
    )
    assert first["boxes"][0].items() >= {"tag": "cat", "box": list(LEFT), "score": 0.9, "state": "suggested"}.items()
    assert (queue[1]["boxes"], len(queue[1]["offered"])) == ([], 1)
    assert as_json("list", project, "--state", "empty") == []
    assert "no tag 'cow'" in refusal("list", project, "--tag", "cow")


def test_boxes_are_reviewed_undone_and_redone(project):
    first, second = (box["id"] for box in photo(project, "a.jpg")["boxes"])
    command("boxes", "edit", project, first, "--to", *LOW, "--tag", "dog", "--difficult")
    command("boxes", "reject", project, second)
    command("boxes", "draw", project, "c.jpg", "dog", *LEFT)
    assert "Accepted 1 box" in command("boxes", "accept", project, "--above", 0.1, "--tag", "cat").stdout
    boxes = as_json("boxes", "list", project)
    assert sorted((box["photo"], box["tag"], box["state"], "difficult" in box) for box in boxes) == [
        ("a.jpg", "dog", "edited", True),
        ("b.jpg", "cat", "accepted", False),
        ("b.jpg", "dog", "suggested", False),
        ("c.jpg", "dog", "drawn", False),
    ]
    assert len(command("history", project).stdout.splitlines()) == 4
    command("undo", project)
    assert as_json("boxes", "list", project, "--state", "accepted") == []
    command("redo", project)
    assert as_json("boxes", "list", project) == boxes
    assert "no box with the id 999" in refusal("boxes", "accept", project, 999)


def test_tags_are_edited_on_named_or_filtered_photos(project):
    command("tags", "add", project, "pet", "--tag", "cat")
    command("tags", "add", project, "2019", "--text", "")
    command("tags", "remove", project, "pet", "a.jpg")
    command("tags", "merge", project, "pet", "dog", "--into", "animal")
    command("tags", "role", project, "2019", "ignored")
    command("mark", project, "empty", "--state", "untagged")
    command("mark", project, "reviewed", "a.jpg")
    assert [tuple(tag.values()) for tag in as_json("tags", "list", project)] == [
        *(("cat", "object", 2), ("animal", "object", 2), ("2019", "ignored", 4))
    ]
    assert [each["name"] for each in as_json("list", project, "--state", "reviewed")] == ["a.jpg", "d.jpg"]
    assert command("mark", project, "reviewed", "a.jpg").stdout == "Nothing changed.\n"
    assert "Name some photos" in command("mark", project, "empty", status=2).stderr
    assert "no photo named z.jpg" in refusal("mark", project, "empty", "z.jpg")


def test_suspect_tags_are_listed_and_answered(project):
    assert [(each["photo"], each["fault"]) for each in as_json("tags", "suggestions", project)] == [
        *(("a.jpg", "missing"), ("c.jpg", "wrong"))
    ]
    command("tags", "accept", project, "dog", "a.jpg")
    command("tags", "dismiss", project, "dog", "c.jpg")
    assert as_json("tags", "suggestions", project) == []
    assert [each["name"] for each in as_json("list", project, "--tag", "dog")] == ["a.jpg", "b.jpg", "c.jpg"]


def test_an_audit_from_its_sample_to_its_report(project):
    assert "--start" in refusal("audit", project)
    assert "--start" in command("audit", project, "--seed", 1, status=2).stderr
    wrong, *right = as_json("audit", project, "--start")["pending"]
    command("boxes", "reject", project, wrong)
    command("boxes", "accept", project, *right)
    result = as_json("audit", project, "--report", project / "report.html")
    assert (result["share"], result["pending"]) == (0.75, [])
    assert "75%" in (project / "report.html").read_text(encoding="utf-8")


def test_runs_are_listed_and_compared(project):
    run(Store(project), {"a.jpg": [Box("cat", LEFT), Box("cat", LOW)]}, trial=True)
    assert command("runs", project).stdout.splitlines()[1].endswith("current trial")
    assert "the same: 1, new: 1, gone: 1" in command("runs", project, "--compare", 1).stdout


def test_a_name_cannot_steer_the_terminal(tmp_path):
    import_tags(Store(tmp_path, create=True), {"\x1b]0;title\x07[red]猫.jpg": ["[/b]"]})
    assert "\\x1b]0;title\\x07[red]猫.jpg  [/b]" in command("list", tmp_path).stdout


def test_a_photo_is_shown_with_its_reasons_and_an_offered_box_is_taken_with_its_tag(project):
    assert "The views disagree." in command("list", project).stdout
    lines = command("show", project, "d.jpg").stdout.splitlines()
    assert lines[:3] == ["d.jpg: 100 x 80, to-review, untagged", "Tags: none", "Doubt: 0.50. The views disagree."]
    box_id, *offer = lines[4].split()
    assert offer == ["dog", "0.50", "offered", "30", "50", "70", "78"]
    assert [line.split()[2:4] for line in lines[5:]] == [["view", number] for number in "123"]
    command("boxes", "accept", project, box_id)
    assert photo(project, "d.jpg")["tags"] == ["dog"]


def test_an_edit_says_when_another_run_is_worth_while(project):
    advice = [command("boxes", "draw", project, "a.jpg", "cat", x, 0, x + 5, 5).stderr for x in range(0, 50, 10)]
    assert advice == [""] * 4 + ["After 5 decisions, it is worth localizing again.\n"]
