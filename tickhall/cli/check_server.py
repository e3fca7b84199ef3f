from collections.abc import Callable
from pkgutil import resolve_name
from typing import Annotated

from typer import Argument, Typer

from tickhall.config.plugins import working_plugins
from tickhall.conformance.command import JsonFile, JunitFile, Outputs, Seed, check_and_exit
from tickhall.plugin import GamePlugin


def _stock_command(plugin: GamePlugin) -> Callable[..., None]:
    def check_server(
        address: Annotated[str, Argument(help="Where the game's clients connect.")],
        seed: Seed = 0,
        json_file: JsonFile = None,
        junit_file: JunitFile = None,
    ) -> None:
        title = f"the {plugin.title} server at {address}"
        outputs = Outputs(json_file, junit_file)
        check_and_exit(plugin.server_scenes, address, outputs, title=title, seed=seed)

    return check_server


def _build() -> Typer:
    app = Typer(help="Check anyone's server against a game's protocol.", no_args_is_help=True)
    for name, plugin in working_plugins().items():
        if plugin.extras.check_server_command is not None:
            app.command(name)(resolve_name(plugin.extras.check_server_command))
        elif plugin.server_scenes:
            app.command(name, help=plugin.description)(_stock_command(plugin))
    return app


app = _build()
