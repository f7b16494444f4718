"""The commands, gathered, and what becomes of their errors."""

import errno
import os
from typing import Any

import click

from wsolstudio.cli import boxes, jobs, listing, maintenance, review, tags, window
from wsolstudio.cli.terminal import printable
from wsolstudio.core.errors import Cancelled, StudioError

INTERRUPTED = 130


class App(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of the work, not of the alphabet."""
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and (os.path.lexists(args[0]) or os.sep in args[0]):
            args = ["open", *args]
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StudioError as error:
            raise click.ClickException(printable(str(error))) from error
        except Cancelled, KeyboardInterrupt:
            click.echo("Stopped. Nothing is half written, and the next run goes on from the cache.", err=True)
            ctx.exit(INTERRUPTED)
        except OSError as error:
            if error.errno == errno.EPIPE:  # Click ends quietly when a reader such as `head` has had enough.
                raise
            place = f": {error.filename}" if error.filename else ""
            raise click.ClickException(printable(f"{error.strerror or error}{place}.")) from error


@click.group(
    cls=App,
    invoke_without_command=True,
    subcommand_metavar="[PATH] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="wsolstudio")
@click.pass_context
def app(ctx: click.Context) -> None:
    """Turn photos that only have tags into boxes for training a detector.

    With no command, open the window, on PATH if that is a project or a folder of photos.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(window.open_)


for module in (window, jobs, listing, boxes, tags, review, maintenance):
    for command in module.COMMANDS:
        app.add_command(command)
