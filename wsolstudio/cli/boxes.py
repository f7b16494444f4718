"""Commands for boxes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from wsolstudio.cli.editing import advise, reported
from wsolstudio.cli.listing import photo_name
from wsolstudio.cli.options import device_option, json_option, with_project
from wsolstudio.cli.terminal import place, print_json_array, print_table, say, watching
from wsolstudio.core.as_json import box_json
from wsolstudio.core.box import Box, BoxState, Rect
from wsolstudio.core.errors import StudioError
from wsolstudio.core.pointing import Click
from wsolstudio.core.wording import counted
from wsolstudio.workflows.outlining import MASK_SOURCES

if TYPE_CHECKING:
    from collections.abc import Sequence

    from wsolstudio.core.photo import PlacedBox
    from wsolstudio.project import Project

RECT = "X0 Y0 X1 Y1"

ids_argument = click.argument("ids", metavar="[BOX]...", type=int, nargs=-1)


def print_boxes(project: Project, placed: Sequence[PlacedBox], as_json: bool = False) -> None:
    names = {photo.id: photo_name(photo) for photo in project.photos.each(each.photo_id for each in placed)}
    if as_json:
        print_json_array({"photo": names[each.photo_id], **box_json(each.box)} for each in placed)
    else:
        rows = [(each.box.id, names[each.photo_id], *_cells(each.box)) for each in placed]
        print_table(("Box", "Photo", "Tag", "Score", "State", "Place"), rows)


def _cells(box: Box) -> tuple[str, ...]:
    return box.tag, f"{box.score:.2f}", box.state, place(box.rect)


@click.group()
def boxes() -> None:
    """List, accept, reject, draw and edit boxes."""


@boxes.command("list")
@with_project
@click.option("--tag", help="Only boxes of this tag.")
@click.option("--state", type=click.Choice([state.value for state in BoxState]), help="Only boxes in this state.")
@json_option
def list_(project: Project, tag: str | None, state: str | None, as_json: bool) -> None:
    """List boxes with their ids, best first."""
    name = None if tag is None else project.tags.get(tag).name
    print_boxes(project, project.boxes.find(name, BoxState(state) if state else None), as_json)


@boxes.command()
@with_project
@ids_argument
@click.option("--above", type=click.FloatRange(0, 1), metavar="SCORE", help="Every suggestion with this score or more.")
@click.option("--tag", help="With --above: only those of this tag.")
def accept(project: Project, ids: tuple[int, ...], above: float | None, tag: str | None) -> None:
    """Accept boxes, by id or by score."""
    if bool(ids) == (above is not None) or (ids and tag):
        raise click.UsageError("Give either the ids of boxes, or --above.")
    if above is None:
        with reported(project):
            project.boxes.accept(ids)
    else:
        count = project.boxes.accept_above(above, None if tag is None else project.tags.get(tag).name)
        say(f"Accepted {counted(count, 'box', 'boxes')}.")


@boxes.command()
@with_project
@click.argument("ids", metavar="BOX...", type=int, nargs=-1, required=True)
def reject(project: Project, ids: tuple[int, ...]) -> None:
    """Reject boxes, or delete ones that you drew."""
    with reported(project):
        project.boxes.reject(ids)


@boxes.command()
@with_project
@click.argument("photo")
@click.argument("tag")
@click.argument("rect", metavar=RECT, type=float, nargs=4)
def draw(project: Project, photo: str, tag: str, rect: Rect) -> None:
    """Draw a box, in pixels of the upright photo."""
    _draw(project, project.photos.find(photo).id, tag, rect)


@boxes.command()
@with_project
@click.argument("photo")
@click.argument("x", type=float)
@click.argument("y", type=float)
@click.option("--tag", help="In place of the likeliest.")
@device_option
def point(project: Project, photo: str, x: float, y: float, tag: str | None, device: str) -> None:
    """Box the object at a point."""
    found, pointer = project.photos.find(photo), project.pointer(device)
    with watching() as monitor:
        pointer.prepare(found, monitor)
    regions = pointer.regions(found, [Click(x, y)])
    if not regions.choices:
        raise StudioError("There seems to be no object at that point.")
    region = regions.choices[regions.likeliest]
    if not (tag := tag or pointer.likeliest_tag(found, region)):
        raise StudioError("It is not clear which tag the object has. Give --tag.")
    _draw(project, found.id, tag, region.rect, region.mask)


def _draw(project: Project, photo_id: int, tag: str, rect: Rect, mask: bytes | None = None) -> None:
    box = project.boxes.draw(photo_id, tag, rect, mask)
    _print_edited(project, box.id or 0)


def _print_edited(project: Project, box_id: int) -> None:
    print_boxes(project, [project.boxes.get(box_id)])
    advise(project)


@boxes.command()
@with_project
@click.argument("box", type=int)
@click.option("--to", "rect", type=float, nargs=4, metavar=RECT, help="Move it here.")
@click.option("--tag", help="Give it this tag.")
@click.option("--difficult/--not-difficult", default=None, help="VOC's mark.")
@click.option("--crowd/--not-crowd", default=None, help="COCO's mark.")
def edit(
    project: Project, box: int, rect: Rect | None, tag: str | None, difficult: bool | None, crowd: bool | None
) -> None:
    """Move, retag or mark a box."""
    if (rect, tag, difficult, crowd) == (None,) * 4:
        raise click.UsageError("Say what to change.")
    project.boxes.edit(box, rect, tag, difficult=difficult, crowd=crowd)
    _print_edited(project, box)


@boxes.command()
@with_project
@ids_argument
@click.option("--by", type=click.Choice(MASK_SOURCES), default="sam", help="How to find the outline.")
@device_option
def masks(project: Project, ids: tuple[int, ...], by: str, device: str) -> None:
    """Make masks for boxes, or for all that have none."""
    wanted = ids or [each.box.id for each in project.boxes.find() if each.box.id and not each.box.mask]
    with watching() as monitor:
        count = project.outline(wanted, by, monitor, device)
    say(f"Made {counted(count, 'mask')}.")


COMMANDS = [boxes]
