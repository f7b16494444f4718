"""Arguments and options that several commands share. Each group reaches its command as one object."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wsolstudio
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import Order, PhotoState
from wsolstudio.core.run import DEVICES, METHODS, QUALITIES, Settings
from wsolstudio.core.tag import Role
from wsolstudio.extensions.discovery import Kind, load_plugin, plugin_names
from wsolstudio.workflows.import_plan import ImportOptions, TagSource
from wsolstudio.workflows.outlining import MASK_SOURCES

if TYPE_CHECKING:
    from wsolstudio.project import Project

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path, readable=False)
SEED = click.IntRange(0, 2**32 - 1)
ROLES = click.Choice([role.value for role in Role])


class Plugin(click.ParamType):
    """A plugin's name. The installed ones are looked up only when they are needed."""

    name = "plugin"

    def __init__(self, kind: Kind) -> None:
        self._kind = kind

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"[{'|'.join(plugin_names(self._kind))}]"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value not in plugin_names(self._kind):
            load_plugin(self._kind, value)  # It raises the error that lists the choices.
        return value


def with_project(command: Command) -> Command:
    """The PROJECT argument, opened."""

    @click.argument("project", type=PATH)
    @wraps(command)
    def opened(project: Path, **arguments: Any) -> None:
        with wsolstudio.Project(project) as open_project:
            command(project=open_project, **arguments)

    return opened


def _group(name: str, make: Callable[..., object], options: dict[str, dict[str, Any]]) -> Decorator:
    """Options, by flag, whose values are handed to `make`, and its result to the command as the argument `name`."""
    keys = {flag: flag.removeprefix("--").replace("-", "_") for flag in options}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**arguments: Any) -> None:
            values = {key: arguments.pop(key) for key in keys.values()}
            command(**arguments, **{name: make(**values)})

        for flag, settings in reversed(options.items()):
            click.option(flag, **settings)(gathered)
        return gathered

    return decorate


def _import_options(tags_from: TagSource | None, role: tuple[str, ...], **rest: Any) -> ImportOptions:
    roles = {}
    for choice in role:
        tag, _, name = choice.rpartition("=")
        if not tag or name not in ROLES.choices:
            raise click.BadParameter(f"{choice!r} is not TAG=object, TAG=empty or TAG=ignored.", param_hint="--role")
        roles[tag] = Role(name)
    return ImportOptions(tag_source=tags_from, roles=roles, **rest)


def _export_options(**values: Any) -> object:
    device = click.get_current_context().params["device"]
    return wsolstudio.ExportOptions(**values, device=device)


@dataclass(frozen=True)
class Filter:
    tag: str | None
    state: str | None
    text: str | None

    def ids(self, project: Project, order: Order = Order.NAME, among: list[int] | None = None) -> list[int]:
        if self.tag is not None:
            project.tags.get(self.tag)
        return project.photos.ids(
            self.tag, PhotoState(self.state) if self.state else None, self.text or "", order, among
        )

    def choose(self, project: Project, names: tuple[str, ...]) -> list[int]:
        """The photos that an edit is for: those named, or all, that pass the filter."""
        if not names and self == Filter(None, None, None):
            raise click.UsageError('Name some photos, or choose them with --tag, --state or --text (--text "" is all).')
        ids = self.ids(project, among=[project.photos.find(name).id for name in names] or None)
        if not ids:
            raise StudioError("No photo passes the filter.")
        return ids


_DEVICE: dict[str, Any] = {"type": click.Choice(DEVICES), "default": "auto", "help": "Where the models run."}
_ENCODING: dict[str, Any] = {"metavar": "NAME", "help": "Of text that is neither Unicode nor Windows-1252, as cp1251."}

encoding_option = click.option("--encoding", **_ENCODING)
device_option = click.option("--device", **_DEVICE)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
photos_argument = click.argument("photos", metavar="[PHOTO]...", nargs=-1)

settings_options = _group(
    "settings",
    Settings,
    {
        "--method": {"type": click.Choice(METHODS), "default": "studio", "help": "How tags become boxes."},
        "--quality": {"type": click.Choice(QUALITIES), "default": "balanced", "help": "Time against accuracy."},
        "--device": _DEVICE,
        "--seed": {"type": SEED, "default": 0, "metavar": "N", "help": "Seeds the training."},
        "--backbone": {"type": Plugin(Kind.BACKBONE), "help": "In place of the method's own."},
        "--proposals": {"type": Plugin(Kind.PROPOSALS), "help": "In place of the method's own."},
    },
)

import_options = _group(
    "reading",
    _import_options,
    {
        "--tags": {"type": PATH, "metavar": "TABLE", "help": "A table of tags, or annotations to read as tags only."},
        "--boxes": {"type": PATH, "help": "VOC, COCO or YOLO annotations, to read as a person's boxes."},
        "--tags-from": {
            "type": click.Choice([source.value for source in TagSource]),
            "help": "In place of the best source that there is.",
        },
        "--folder-level": {
            "type": click.IntRange(1),
            "help": "Which folder below SOURCE is the tag, from 1.",
        },
        "--split-on-spaces": {"is_flag": True, "help": "Spaces separate the tags in a table's lists."},
        "--encoding": _ENCODING,
        "--frame-step": {"type": click.IntRange(1), "help": "Take every Nth frame of a clip, not one a second."},
        "--role": {"multiple": True, "metavar": "TAG=ROLE", "help": "object, empty or ignored. May be repeated."},
    },
)

export_options = _group(
    "writing",
    _export_options,
    {
        "--format": {"type": Plugin(Kind.EXPORTER), "default": "voc", "help": "The data set's format."},
        "--accepted-only": {"is_flag": True, "help": "Leave out every photo that is not fully reviewed."},
        "--validation-share": {"type": float, "default": 0.2, "help": "Of the photos that came with no split."},
        "--keep-folders": {"is_flag": True, "help": "Keep each folder on one side of the split."},
        "--masks": {"type": click.Choice(MASK_SOURCES), "help": "Export masks, making missing ones so (COCO)."},
    },
)

filter_options = _group(
    "wanted",
    Filter,
    {
        "--tag": {"help": "Only photos with this tag."},
        "--state": {"type": click.Choice([state.value for state in PhotoState]), "help": "Only photos in this state."},
        "--text": {"help": "Only photos with this in their name or in a tag."},
    },
)
