"""The `tickhall` command."""

import io
import sys
from typing import Annotated

import typer

from tickhall.commands import (
    backup,
    bot,
    check_bot,
    games,
    load,
    map,
    match,
    play,
    replay,
    serve,
    tournament,
)
from tickhall.errors import exit_on_command_error
from tickhall.version import VERSION

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(serve.serve)
app.command()(bot.bot)
app.command()(check_bot.check_bot)
app.command()(match.match)
app.command()(tournament.tournament)
app.command()(load.load)
app.command()(replay.replay)
app.command()(backup.backup)
app.add_typer(play.app, name="play")
app.add_typer(map.app, name="map")
app.add_typer(games.app, name="games")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tickhall {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A server for thousands of games at once: arena, dynablaster and nuggets."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="replace")
    with exit_on_command_error():
        app(prog_name="tickhall")
