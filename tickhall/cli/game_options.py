"""Options that describe a game, shared by the commands that make one or join one."""

import re
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import httpx
import msgspec
from typer import Argument, Option

from actors.runtime.kind import BUILT_IN, Entrant
from actors.storage.access import Watching, new_invitation
from protocols.transport.addresses import host_and_port
from tickhall.client.api import read_url
from tickhall.system.errors import CommandError
from tickhall.system.textfiles import read_map

Seed = Annotated[
    int | None, Option(min=-(2**63), max=2**63 - 1, help="The same seed gives the same start.")
]
MapFile = Annotated[Path | None, Option("--map", metavar="FILE", help="A map, as a text file.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any setting; may be repeated.")
]
ServerUrl = Annotated[
    str, Argument(metavar="[URL | HOST]", envvar="TICKHALL_URL", help="The server.")
]
ServerPort = Annotated[int | None, Argument(metavar="[PORT]", min=1, max=65535)]
GameChoice = Annotated[
    str | None,
    Option(help="new or private, to share a game; match, for strangers; or a game's id."),
]
Invitation = Annotated[str | None, Option(help="What a private game needs.")]
WatchingChoice = Annotated[Watching | None, Option(help="How a new game may be watched.")]


def read_server(server: str, port: int | None, **query: str | None) -> httpx.URL:
    url = read_url(server if port is None else host_and_port(server, port))
    return url.copy_merge_params({name: value for name, value in query.items() if value})


def game_query(
    game: str | None, invitation: str | None, watching: Watching | None
) -> dict[str, str | None]:
    """What a socket asks for. A new private game gets an invitation if it has none."""
    if watching is not None and game not in ("new", "private"):
        raise CommandError("--watching goes with --game new or --game private")
    if game == "private":
        invitation = invitation or new_invitation()
    return {"game": game, "invitation": invitation, "watching": watching and watching.value}


def read_game_settings(assignments: list[str] | None, map_file: Path | None) -> dict[str, Any]:
    settings = {}
    for assignment in assignments or ():
        name, equals, text = assignment.partition("=")
        if not equals:
            raise CommandError(f"--set {assignment}: expected NAME=VALUE, such as tick_ms=100")
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError:
            value = text
        settings[name.replace("-", "_")] = value
    if map_file is not None:
        settings["map"] = read_map(map_file)
    return settings


def read_entrant(argument: str, number: int, *, public: bool) -> Entrant:
    """`URL` or `NAME=URL`. A `public` name gives nothing of the URL away."""
    if named := re.fullmatch(r"([^=:/]+)=(.*)", argument):
        return Entrant(named[1], named[2])
    if re.fullmatch(rf"{BUILT_IN}(:\w+)?", argument):
        return Entrant(argument, argument)
    try:
        place = urlsplit(argument).netloc.rpartition("@")[2] or argument
    except ValueError:
        place = ""
    return Entrant(f"bot {number}" if public or not place else place, argument)
