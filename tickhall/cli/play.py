from typing import Annotated

import trio
from typer import Argument, Option, Typer

from protocols.transport.addresses import host_and_port
from tickhall.client.api import read_url
from tickhall.games.dynablaster.terminal import play_dynablaster
from tickhall.games.nuggets.terminal import play_nuggets
from tickhall.system.text import printable

app = Typer(help="Play in this terminal.", no_args_is_help=True)


@app.command()
def nuggets(
    host: Annotated[str, Argument(metavar="HOST")],
    port: Annotated[int, Argument(metavar="PORT", min=1, max=65535)],
    name: Annotated[list[str] | None, Argument(metavar="[NAME]", help="None: watch.")] = None,
) -> None:
    """Hunt for gold. Move with h j k l y u b n or the arrows; capitals run; Q quits."""
    _say(trio.run(play_nuggets, host.strip("[]"), port, " ".join(name) if name else None))


@app.command()
def dynablaster(
    server: Annotated[
        str, Argument(metavar="[URL | HOST]", envvar="TICKHALL_URL", help="The server.")
    ] = "http://127.0.0.1:8080",
    port: Annotated[int | None, Argument(metavar="[PORT]", min=1, max=65535)] = None,
    game: Annotated[str | None, Option(help="new, to share a game; or a game's id.")] = None,
) -> None:
    """Bomb three bots, or friends. Move with the arrows, w a s d or h j k l; space; q quits."""
    url = read_url(server if port is None else host_and_port(server, port))
    _say(trio.run(play_dynablaster, url.copy_set_param("game", game) if game else url))


def _say(farewell: str) -> None:
    for line in farewell.splitlines():
        print(printable(line))
