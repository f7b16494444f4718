"""Commands for the installation, which need no project."""

from pathlib import Path

import click

from wsolstudio.cli.options import PATH
from wsolstudio.cli.terminal import print_table, say, watching
from wsolstudio.core.wording import counted


@click.command()
def doctor() -> None:
    """Check the installation, and say how to fix each problem."""
    from wsolstudio.workflows.doctor import examine

    problems = 0
    for topic, checks in examine().items():
        say(topic)
        for check in checks:
            if check.fix:
                problems += 1
                say(f"  PROBLEM: {check.text}", f"      Fix: {check.fix}")
            else:
                say(f"  {check.text}")
    say("", f"Found {counted(problems, 'problem')}." if problems else "All is well.")
    click.get_current_context().exit(1 if problems else 0)


@click.command()
@click.argument("plugins", metavar="[PLUGIN]...", nargs=-1)
@click.option("--fetch", is_flag=True, help="Download the missing ones now.")
@click.option("--copy-to", type=PATH, metavar="FOLDER", help="Fetch them, and copy them here for another machine.")
@click.option("--copy-from", type=PATH, metavar="FOLDER", help="Install them from a folder that --copy-to filled.")
def weights(plugins: tuple[str, ...], fetch: bool, copy_to: Path | None, copy_from: Path | None) -> None:
    """List, fetch or carry the pretrained weights.

    Name plugins to limit it to theirs.
    """
    from rich.filesize import decimal

    from wsolstudio.workflows.weights import copy_weights_from, copy_weights_to, plugin_weights, weights_folder

    with watching() as monitor:
        wanted = plugin_weights(monitor, plugins)
        if copy_from:
            copy_weights_from(copy_from, wanted, monitor)
        if fetch:
            for each in wanted:
                each.fetch(monitor)
        if copy_to:
            copy_weights_to(copy_to, wanted, monitor)
    rows = [
        (
            each.repo,
            ", ".join(sorted(users)),
            decimal(each.size_bytes),
            each.licence,
            "here" if each.is_present() else "missing",
        )
        for each, users in wanted.items()
    ]
    print_table(("Weights", "Plugins", "Size", "Licence", "State"), rows)
    say("", f"They are kept in {weights_folder()}")
    if copy_to:
        say(f"Take {copy_to} to the other machine, and there run `wsolstudio weights --copy-from FOLDER`.")
    elif not all(each.is_present() for each in wanted):
        say(
            "Missing ones are downloaded when first needed, or now with --fetch. With no network here, run",
            "`wsolstudio weights --copy-to FOLDER` on a machine that has one, bring the folder, and use --copy-from.",
        )


@click.command()
@click.option("--clear", is_flag=True, help="Empty it, except for what a run is using. Projects lose nothing.")
def cache(clear: bool) -> None:
    """Show or clear the cache of features and thumbnails."""
    from rich.filesize import decimal

    from wsolstudio.workflows.cache import cache_usage, clear_cache

    if clear:
        say(f"Freed {decimal(clear_cache())}.")
    say(f"{cache_usage()}.")


COMMANDS = [doctor, weights, cache]
