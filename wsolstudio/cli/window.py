"""The commands that open the window."""

import os
import sys
from pathlib import Path
from pkgutil import resolve_name

import click

import wsolstudio
from wsolstudio.cli.jobs import export_project, import_into, localize_project
from wsolstudio.cli.options import PATH, settings_options
from wsolstudio.cli.terminal import note, say
from wsolstudio.core.errors import StudioError
from wsolstudio.core.run import Settings
from wsolstudio.workflows.import_plan import ImportOptions

# By name, since the window and the command line do not import each other.
LAUNCH = "wsolstudio.gui.app:launch"


def _obstacle() -> str:
    """Why the window cannot be seen here, or nothing. Qt itself would abort."""
    from wsolstudio.workflows.qt_libraries import qt_library_advice

    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return "There is no display for the window. `wsolstudio --help` lists the commands that need none."
    return qt_library_advice()


@click.command("open")
@click.argument("path", type=PATH, required=False)
def open_(path: Path | None) -> None:
    """Open the window, on a project or a folder of photos."""
    if path is not None and not path.exists():
        raise StudioError(f"There is no project or folder {path}.")
    if not os.environ.get("QT_QPA_PLATFORM") and (obstacle := _obstacle()):
        raise StudioError(obstacle)
    click.get_current_context().exit(resolve_name(LAUNCH)(path))


@click.command()
@click.option("--into", type=PATH, metavar="FOLDER", help="Make the folder wsolstudio-demo here, not in the cache.")
@click.option("--photos", type=click.IntRange(8, 9999), default=60, help="How many photos to draw.")
@settings_options
@click.option("--no-window", is_flag=True, help="Do not open the window at the end.")
def demo(into: Path | None, photos: int, settings: Settings, no_window: bool) -> None:
    """Do the whole job on a sample, and show the result."""
    from wsolstudio.core.places import cache_folder
    from wsolstudio_resources.sample import draw_sample

    folder = (into or cache_folder()) / "wsolstudio-demo"
    note("Drawing the sample")
    sample = draw_sample(folder, photos)
    import_into(folder / "project", sample.photos, ImportOptions(tags=sample.tags))
    with wsolstudio.Project(folder / "project") as project:
        localize_project(project, settings)
        export_project(project, folder / "export", wsolstudio.ExportOptions())
        project.load_known(sample.truth)
        figures = project.evaluate(sample.truth).overall
    say(
        f"Against the sample's true boxes: CorLoc {figures.corloc:.1f}, AP50 {figures.ap50:.1f}.",
        f"The project is {project.folder}",
    )
    if no_window or os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return
    if obstacle := _obstacle():
        note(obstacle)
    else:
        click.get_current_context().invoke(open_, path=project.folder)


COMMANDS = [open_, demo]
