from collections.abc import Callable
from pkgutil import resolve_name
from typing import Annotated

import httpx
from typer import Argument, Typer

from protocols.wires.json_socket import JsonSocket, path_of
from tickhall.config.plugins import working_plugins
from tickhall.conformance.command import JsonFile, JunitFile, Outputs, Seed, check_and_exit
from tickhall.conformance.websocket import websocket_url
from tickhall.plugin import GamePlugin
from tickhall.stock_checks.scenes import stock_scenes


def _has_stock_socket(plugin: GamePlugin) -> bool:
    return any(isinstance(wire, JsonSocket) for wire in plugin.wires)


def _stock_command(plugin: GamePlugin) -> Callable[..., None]:
    is_stock, path = _has_stock_socket(plugin), path_of(plugin.name)

    def socket_url(text: str) -> str:
        url = httpx.URL(websocket_url(text))
        return str(url.copy_with(path=path) if url.path == "/" else url)

    where = (
        Argument(metavar="WS_URL", callback=socket_url, help=f"Such as ws://127.0.0.1:8080{path}.")
        if is_stock
        else Argument(help="Where the game's clients connect.")
    )

    def check_server(
        address: Annotated[str, where],
        seed: Seed = 0,
        json_file: JsonFile = None,
        junit_file: JunitFile = None,
    ) -> None:
        title = f"the {plugin.title} server at {address}"
        scenes = [*(stock_scenes(plugin) if is_stock else ()), *plugin.server_scenes]
        check_and_exit(scenes, address, Outputs(json_file, junit_file), title=title, seed=seed)

    return check_server


def _build() -> Typer:
    app = Typer(help="Check anyone's server against a game's protocol.", no_args_is_help=True)
    for name, plugin in working_plugins().items():
        if plugin.extras.check_server_command is not None:
            app.command(name)(resolve_name(plugin.extras.check_server_command))
        elif plugin.server_scenes or _has_stock_socket(plugin):
            app.command(name, help=plugin.description)(_stock_command(plugin))
    return app


app = _build()
