"""The `tickhall` command."""

import io
import sys
from functools import partial
from importlib import import_module
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from tickhall.system.errors import exit_on_command_error
from tickhall.version import VERSION

# Each is a module of this package, with a function of its own name or an `app` of several.
_COMMANDS = (
    "serve",
    "config",
    "reload",
    "nodes",
    "play",
    "watch",
    "games",
    "tokens",
    "audit",
    "bans",
    "tournament",
    "events",
    "webhooks",
    "load",
    "check-bot",
    "check-server",
    "check-client",
    "simulate",
    "replay",
    "backup",
    "new-game",
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tickhall {VERSION}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A server for thousands of games at once."""


def build_app(asked_for: str) -> typer.Typer:
    """With only the command that is asked for, if one is: importing them all takes a second."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    own = [asked_for] if asked_for in _COMMANDS else _COMMANDS
    commands = {name: partial(_own_command, name) for name in own}
    if asked_for not in (*_COMMANDS, "--version"):
        from tickhall.config.plugins import working_plugins

        for plugin in working_plugins().values():
            for name, reference in plugin.extras.commands.items():
                commands.setdefault(name, partial(resolve_name, reference))
    for name in [asked_for] if asked_for in commands else commands:
        if isinstance(command := commands[name](), typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _own_command(name: str) -> Any:
    module = import_module(f"tickhall.cli.{(name := name.replace('-', '_'))}")
    return getattr(module, "app", None) or getattr(module, name)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="replace")
    with exit_on_command_error():
        build_app("".join(sys.argv[1:2]))(prog_name="tickhall")
