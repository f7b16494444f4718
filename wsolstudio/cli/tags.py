"""Commands for tags."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from wsolstudio.cli.editing import note_non_objects, reported
from wsolstudio.cli.listing import photo_name
from wsolstudio.cli.options import ROLES, Filter, filter_options, json_option, photos_argument, with_project
from wsolstudio.cli.terminal import print_json_array, print_table
from wsolstudio.core.tag import Role

if TYPE_CHECKING:
    from wsolstudio.project import Project

name_argument = click.argument("name", metavar="TAG")


@click.group()
def tags() -> None:
    """List and edit tags, and check doubtful ones."""


@tags.command("list")
@with_project
@json_option
def list_(project: Project, as_json: bool) -> None:
    """List the tags, in the order of their class numbers."""
    rows = [(tag.name, tag.role, tag.photo_count) for tag in project.tags.all()]
    if as_json:
        print_json_array({"name": name, "role": role, "photos": count} for name, role, count in rows)
    else:
        print_table(("Tag", "Role", "Photos"), rows)


@tags.command()
@with_project
@name_argument
@photos_argument
@filter_options
def add(project: Project, name: str, photos: tuple[str, ...], wanted: Filter) -> None:
    """Put a tag on photos."""
    with reported(project):
        project.tags.add(wanted.choose(project, photos), name)


@tags.command()
@with_project
@name_argument
@photos_argument
@filter_options
def remove(project: Project, name: str, photos: tuple[str, ...], wanted: Filter) -> None:
    """Take a tag, and its boxes, off photos."""
    with reported(project):
        project.tags.remove(wanted.choose(project, photos), name)


@tags.command()
@with_project
@name_argument
@click.argument("new_name")
def rename(project: Project, name: str, new_name: str) -> None:
    """Give a tag another name."""
    with reported(project):
        project.tags.rename(name, new_name)


@tags.command()
@with_project
@click.argument("names", metavar="TAG...", nargs=-1, required=True)
@click.option("--into", metavar="TAG", required=True, help="The tag that they become.")
def merge(project: Project, names: tuple[str, ...], into: str) -> None:
    """Make several tags one."""
    with reported(project):
        project.tags.merge(names, into)


@tags.command()
@with_project
@name_argument
def delete(project: Project, name: str) -> None:
    """Take a tag, and its boxes, off every photo."""
    with reported(project):
        project.tags.delete(name)


@tags.command()
@with_project
@name_argument
@click.argument("role", type=ROLES)
def role(project: Project, name: str, role: str) -> None:
    """Say whether a tag is an object, means empty, or is ignored."""
    with reported(project):
        project.tags.set_role(name, Role(role))


@tags.command()
@with_project
@click.option("--limit", type=click.IntRange(1), default=100, help="How many at most.")
@json_option
def suggestions(project: Project, limit: int, as_json: bool) -> None:
    """List tags that are probably wrong or missing."""
    queue = project.review.tag_suggestions(limit)
    names = {photo.id: photo_name(photo) for photo in project.photos.each(each.photo_id for each in queue)}
    rows = [(names[s.photo_id], s.tag, "missing" if s.missing else "wrong", round(s.likelihood, 3)) for s in queue]
    if as_json:
        print_json_array(dict(zip(("photo", "tag", "fault", "likelihood"), row, strict=True)) for row in rows)
    else:
        print_table(("Photo", "Tag", "Fault", "Likelihood"), rows)
    note_non_objects(project)


@tags.command()
@with_project
@name_argument
@click.argument("photo")
def accept(project: Project, name: str, photo: str) -> None:
    """Add a missing tag or remove a wrong one, as suggested."""
    with reported(project):
        project.review.accept_tag(project.photos.find(photo).id, name)


@tags.command()
@with_project
@name_argument
@click.argument("photo")
def dismiss(project: Project, name: str, photo: str) -> None:
    """Say that a photo is right as it is about a tag."""
    with reported(project):
        project.review.dismiss_tag(project.photos.find(photo).id, name)


COMMANDS = [tags]
