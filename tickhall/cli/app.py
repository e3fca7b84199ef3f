"""The `tickhall` command."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from tickhall.system.errors import exit_on_command_error
from tickhall.version import VERSION

# Each is a module of `tickhall.commands`, with a function of its own name or an `app` of several.
_COMMANDS = "serve play bot check-bot match tournament games load replay backup map".split()  # noqa: SIM905
_OF_GAMES = {
    "bot": "tickhall.games.arena.bot_command",
    "check-bot": "tickhall.games.arena.check_bot_command",
    "match": "tickhall.games.arena.match_command",
    "map": "tickhall.games.nuggets.map_command",
}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tickhall {VERSION}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A server for thousands of games at once: arena, dynablaster and nuggets."""


def build_app(asked_for: str) -> typer.Typer:
    """With only the command that is asked for, if one is: importing them all takes a second."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    for command in [asked_for] if asked_for in _COMMANDS else _COMMANDS:
        name = command.replace("-", "_")
        module = import_module(_OF_GAMES.get(command, f"tickhall.cli.{name}"))
        if hasattr(module, "app"):
            app.add_typer(module.app, name=command)
        else:
            app.command()(getattr(module, name))
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="replace")
    with exit_on_command_error():
        build_app("".join(sys.argv[1:2]))(prog_name="tickhall")
