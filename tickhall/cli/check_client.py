from collections.abc import Callable
from pkgutil import resolve_name
from typing import Annotated

from typer import Argument, Typer

from tickhall.config.plugins import working_plugins
from tickhall.conformance.client_command import (
    Host,
    Patience,
    check_program_and_exit,
    client_title,
    read_program,
)
from tickhall.conformance.command import JsonFile, JunitFile, Outputs, Seed
from tickhall.conformance.program import USUAL_PATIENCE_S
from tickhall.plugin import GamePlugin

_HELP = "Starts the client. {host} and {port}, or {url}, stand for the address."


def _stock_command(plugin: GamePlugin) -> Callable[..., None]:
    def check_client(
        command: Annotated[list[str] | None, Argument(metavar="-- COMMAND", help=_HELP)] = None,
        seed: Seed = 0,
        json_file: JsonFile = None,
        junit_file: JunitFile = None,
        host: Host = "127.0.0.1",
        patience_s: Patience = USUAL_PATIENCE_S,
    ) -> None:
        program = read_program(command, host, patience_s, "{host} {port}")
        outputs, title = Outputs(json_file, junit_file), client_title(plugin.title, command)
        scenes = plugin.client_scenes
        check_program_and_exit(scenes, program, program, outputs, title=title, seed=seed)

    return check_client


def _build() -> Typer:
    app = Typer(help="Check anyone's client against a game's protocol.", no_args_is_help=True)
    for name, plugin in working_plugins().items():
        if plugin.extras.check_client_command is not None:
            app.command(name)(resolve_name(plugin.extras.check_client_command))
        elif plugin.client_scenes:
            app.command(name, help=plugin.description)(_stock_command(plugin))
    return app


app = _build()
