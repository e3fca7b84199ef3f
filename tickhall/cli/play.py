from collections.abc import Callable
from pkgutil import resolve_name
from typing import Annotated

import trio
from typer import Option, Typer

from protocols.wires.json_socket import JsonSocket
from tickhall.cli.game_options import (
    GameChoice,
    Invitation,
    ServerPort,
    ServerUrl,
    WatchingChoice,
    game_query,
    read_server,
)
from tickhall.config.plugins import working_plugins
from tickhall.system.text import print_lines
from tickhall.terminal.play import play_scenes


def _stock_command(kind: str) -> Callable[..., None]:
    def play(
        server: ServerUrl = "http://127.0.0.1:8080",
        port: ServerPort = None,
        game: GameChoice = None,
        name: Annotated[str | None, Option(help="What the others see you as.")] = None,
        invitation: Invitation = None,
        watching: WatchingChoice = None,
    ) -> None:
        url = read_server(server, port, name=name, **game_query(game, invitation, watching))
        print_lines(trio.run(play_scenes, kind, url))

    return play


def _build() -> Typer:
    app = Typer(help="Play in this terminal.", no_args_is_help=True)
    for name, plugin in working_plugins().items():
        if plugin.extras.play_command is not None:
            app.command(name)(resolve_name(plugin.extras.play_command))
        elif any(isinstance(wire, JsonSocket) for wire in plugin.wires):
            app.command(name, help=plugin.description)(_stock_command(name))
    return app


app = _build()
