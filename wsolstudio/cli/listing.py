"""Commands that show what a project holds."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wsolstudio.cli.editing import advise
from wsolstudio.cli.options import PATH, Filter, filter_options, json_option, with_project
from wsolstudio.cli.terminal import duration, place, print_json, print_json_array, print_table, say, watching
from wsolstudio.core.as_json import box_json, picture_json
from wsolstudio.core.photo import Order
from wsolstudio.core.wording import counted

if TYPE_CHECKING:
    from wsolstudio.core.box import Box
    from wsolstudio.core.photo import Photo
    from wsolstudio.core.picture import Picture
    from wsolstudio.project import Project


def photo_name(photo: Photo) -> str:
    """As the commands take it."""
    return with_frame(photo.name, photo.picture)


def with_frame(name: str, picture: Picture) -> str:
    return name if picture.frame is None else f"{name}#{picture.frame}"


def _offered(photo: Photo) -> list[Box]:
    return [box for box in photo.boxes if box.tag not in photo.object_tags]


def _photo_json(photo: Photo) -> dict[str, object]:
    return picture_json(photo.picture) | {
        "name": photo_name(photo),
        "tags": photo.tags,
        "doubt": photo.doubt,
        "boxes": list(map(box_json, photo.export_boxes)),
        "offered": list(map(box_json, _offered(photo))),
        "states": sorted(photo.states),
        "reasons": photo.reasons,
        "split": photo.split,
    }


@click.command("list")
@with_project
@filter_options
@click.option("--sort", type=click.Choice([order.value for order in Order]), default="name", help="The order.")
@json_option
def list_(project: Project, wanted: Filter, sort: str, as_json: bool) -> None:
    """List the photos, with their tags and boxes."""
    photos = project.photos.each(wanted.ids(project, Order(sort)))
    if as_json:
        print_json_array(map(_photo_json, photos))
        return
    print_table(
        ("Photo", "Tags", "Boxes", "Doubt", "States", "Why"),
        [
            (
                photo_name(photo),
                ", ".join(photo.tags),
                len(photo.export_boxes),
                "" if photo.doubt is None else f"{photo.doubt:.2f}",
                ", ".join(sorted(photo.states)),
                " ".join(photo.reasons),
            )
            for photo in photos
        ],
    )


@click.command()
@with_project
@click.argument("name", metavar="PHOTO")
def show(project: Project, name: str) -> None:
    """Show one photo's doubt, its boxes and each view's box."""
    photo = project.photos.find(name)
    say(
        f"{photo_name(photo)}: {photo.picture.width} x {photo.picture.height}, {', '.join(sorted(photo.states))}",
        f"Tags: {', '.join(photo.tags) or 'none'}",
        *([] if photo.doubt is None else [" ".join([f"Doubt: {photo.doubt:.2f}.", *photo.reasons])]),
    )
    rows: list[tuple[object, ...]] = [
        (box.id, box.tag, f"{box.score:.2f}", "offered" if box in _offered(photo) else box.state, place(box.rect))
        for box in (*photo.boxes, *project.boxes.rejected(photo.id))
    ]
    rows += [
        ("", seen.tag, f"{view[4]:.2f}", f"view {number}", place(view[:4]))
        for seen in project.runs.evidence(photo.id)
        for number, view in enumerate(seen.views[-1:].reshape(-1, 5), 1)
    ]
    print_table(("Box", "Tag", "Score", "State", "Place"), rows)


@click.command()
@with_project
@click.option("--compare", type=int, metavar="RUN", help="Compare this earlier run's boxes with the current run's.")
def runs(project: Project, compare: int | None) -> None:
    """List the runs, or compare one with the current run."""
    if compare is not None:
        result = project.runs.compare(compare)
        say(
            f"Boxes since run {compare}, the same: {result.same:,}, new: {result.added:,}, gone: {result.removed:,}.",
            f"The runs differ on {counted(len(result.photo_ids), 'photo')}.",
            *map(photo_name, project.photos.each(result.photo_ids)),
        )
        return
    print_table(
        ("Run", "Started", "Method", "Quality", "Seed", "Photos", "Boxes", "Doubt", "Time", ""),
        [
            (
                *(
                    run.id,
                    f"{run.started:%Y-%m-%d %H:%M}",
                    run.settings.method,
                    run.settings.quality,
                    run.settings.seed,
                ),
                *(run.photo_count, run.box_count, f"{run.mean_doubt:.2f}", duration(run.seconds)),
                " ".join(word for word, holds in (("current", run.current), ("trial", run.trial)) if holds),
            )
            for run in project.runs.all()
        ],
    )
    advise(project)


@click.command()
@with_project
@json_option
def duplicates(project: Project, as_json: bool) -> None:
    """List the groups of photos that are nearly the same."""
    with watching() as monitor:
        groups = [list(map(photo_name, group)) for group in project.near_duplicates(monitor)]
    if as_json:
        print_json(groups)
    else:
        say(*(", ".join(group) for group in groups))


@click.command()
@with_project
@click.option("--moved", type=(int, PATH), metavar="ID FOLDER", help="Say where one of them has gone.")
def sources(project: Project, moved: tuple[int, Path] | None) -> None:
    """List the folders that were imported."""
    if moved:
        project.relocate(*moved)
    rows = [(source.id, source.root, "" if source.root.is_dir() else "not found") for source in project.sources()]
    print_table(("Id", "Folder", ""), rows)


COMMANDS = [list_, show, runs, duplicates, sources]
