"""The `tickhall` command."""

import sys
from typing import Annotated

import typer

from tickhall.commands import bot, games, match, play, serve
from tickhall.errors import CommandError
from tickhall.terminal.text import printable
from tickhall.version import VERSION

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(serve.serve)
app.command()(bot.bot)
app.command()(match.match)
app.add_typer(play.app, name="play")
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
    try:
        app(prog_name="tickhall")
    except* CommandError as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        print(f"tickhall: {printable(str(error))}", file=sys.stderr)
    else:
        return
    sys.exit(1)
