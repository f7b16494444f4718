"""The manual is held to the code: its examples run, and no command, option or method is left out."""

import re
import shutil
from pathlib import Path

import click
import pytest

from tests.sample_support import localized_project, small_sample
from wsolstudio import Project
from wsolstudio.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}
EXAMPLES = {name: re.findall(r"^```python\n(.*?)^```", text, re.M | re.S) for name, text in PAGES.items()}
FLAG = r"--[a-z][a-z-]*"


def commands(group=app, prefix="wsolstudio"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


@pytest.mark.parametrize(("name", "command"), list(commands()), ids=list(dict(commands())))
def test_a_command_is_documented_with_exactly_its_options(name, command):
    page = PAGES["commands.md"]
    [usage] = re.findall(rf"^    {name}\b.*", page, re.M)
    documented = set(re.findall(FLAG, usage))
    for group in re.findall(r"\[(\w+ options)\]", usage):
        [table] = re.findall(rf"^\| {group} \|.*?\n\n", page, re.M | re.S | re.I)
        documented.update(re.findall(rf"^\| `({FLAG})", table, re.M))
    options = [each for each in command.params if isinstance(each, click.Option)]
    assert documented == {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
    assert command.help and all(option.help for option in options)


def test_every_method_of_project_is_documented():
    public = [name for name in vars(Project) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"[`.]{name}\(", PAGES["python.md"])] == []


@pytest.mark.parametrize("page", sorted(name for name, examples in EXAMPLES.items() if examples))
def test_a_pages_python_examples_run_in_order(page, tmp_path, monkeypatch):
    """In a folder that holds the sample, and a localized PROJECT of which half is reviewed."""
    monkeypatch.chdir(shutil.copytree(small_sample().photos.parent, tmp_path / "sample"))
    with Project(localized_project(Path("PROJECT"))) as project:
        project.review.mark_reviewed(project.photos.ids()[::2])
    names = {"__name__": "example"}
    for example in EXAMPLES[page]:
        exec(compile(example, page, "exec"), names)
