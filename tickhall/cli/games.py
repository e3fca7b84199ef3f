import json
import time
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import msgspec
from rich.cells import cell_len, set_cell_size
from typer import Argument, Context, Option, Typer

from tickhall.cli.game_options import (
    Assignments,
    Invitation,
    MapFile,
    Seed,
    WatchingChoice,
    read_entrant,
    read_game_settings,
)
from tickhall.client.api import ApiClient
from tickhall.system.errors import CommandError
from tickhall.system.outfiles import write_file
from tickhall.system.text import printable

app = Typer()

_ASK_EVERY_S = 0.5

Url = Annotated[
    str | None,
    Option(envvar="TICKHALL_URL", help="The server.", show_default="http://127.0.0.1:8080"),
]
Token = Annotated[
    str | None, Option(help="The admin token or a token's key, if not in TICKHALL_ADMIN_TOKEN.")
]
DataDir = Annotated[str | None, Option(metavar="DIR", help="Where a local server keeps its token.")]
AsJson = Annotated[bool, Option("--json", help="Print the API's JSON.")]
AsAdmin = Annotated[bool, Option("--admin", help="Send the token, for private games.")]
GameId = Annotated[str, Argument(metavar="ID")]


@app.callback(invoke_without_command=True)
def games(context: Context, url: Url = None, token: Token = None, data_dir: DataDir = None) -> None:
    """List, create and end the games on a running server. Alone, it lists them."""
    if context.invoked_subcommand is None:
        print_games(list(ApiClient(url, token, data_dir).games()))


def client_of(context: Context) -> ApiClient:
    """These options may stand before the subcommand or after it, and win over a variable."""
    return ApiClient(*(_given(context, name) for name in ("url", "token", "data_dir")))


def _given(context: Context, name: str) -> Any:
    """The outer command has read the same variables, so only a flag here overrules it."""
    source = context.get_parameter_source(name)
    is_flag = source is not None and source.name == "COMMANDLINE"
    return (context if is_flag or context.parent is None else context.parent).params.get(name)


@app.command("list")
def list_games(
    context: Context,
    game: Annotated[str | None, Option(help="The game's name.")] = None,
    state: Annotated[str | None, Option(help="Such as running or finished.")] = None,
    as_admin: AsAdmin = False,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List games, oldest first."""
    found = list(client_of(context).games(as_admin=as_admin, game=game, state=state))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        print_games(found)


@app.command()
def show(
    context: Context,
    game_id: GameId,
    invitation: Invitation = None,
    as_admin: AsAdmin = False,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Show one game and its scores."""
    game_id = (client := client_of(context)).whole_id(game_id, as_admin=as_admin)
    game = client.call("GET", "games", game_id, invitation=invitation, as_admin=as_admin)
    _print_game(game, as_json)


@app.command("settings")
def show_settings(
    context: Context,
    game_id: GameId,
    invitation: Invitation = None,
    as_admin: AsAdmin = False,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
) -> None:
    """Print a game's settings as JSON. A live game's take --admin, and leave out seeds."""
    game_id = (client := client_of(context)).whole_id(game_id, as_admin=as_admin)
    shown = client.call(
        "GET", "games", game_id, "settings", invitation=invitation, as_admin=as_admin
    )
    print(json.dumps(shown, indent=2))


@app.command("replays")
def list_replays(
    context: Context,
    search: Annotated[str | None, Option(help="Part of an id, or of a player's name.")] = None,
    game: Annotated[str | None, Option(help="The game's name.")] = None,
    limit: Annotated[int, Option(min=1, max=1_000_000, help="List this many at most.")] = 50,
    as_admin: AsAdmin = False,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List the games that have replays, the latest to end first."""
    listed = client_of(context).replays(as_admin=as_admin, game=game, search=search)
    found = list(islice(listed, limit))
    if as_json:
        print(json.dumps(found, indent=2))
        return
    rows = [
        [
            *(one[key] for key in ("id", "game", "state")),
            time.strftime("%Y-%m-%d %H:%M", time.localtime(one["ended_at"])),
            ", ".join(player["name"] for player in one["players"]),
        ]
        for one in found
    ]
    print_columns([["ID", "GAME", "STATE", "ENDED", "PLAYERS"], *rows])


@app.command()
def create(
    context: Context,
    game: Annotated[str, Argument(help="The game's name.")],
    bots: Annotated[
        list[str] | None, Option("--bot", metavar="URL", help="URL, NAME=URL or builtin; repeats.")
    ] = None,
    seed: Seed = None,
    map_file: MapFile = None,
    assignments: Assignments = None,
    private: Annotated[bool, Option("--private", help="Unlisted, and only by invitation.")] = False,
    invitation: Annotated[str | None, Option(help="With --private: use this one.")] = None,
    watching: WatchingChoice = None,
    watch_delay_s: Annotated[int | None, Option(help="For --watching delayed.")] = None,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Create a game."""
    entrants = [read_entrant(bot, number, public=True) for number, bot in enumerate(bots or (), 1)]
    settings = read_game_settings(assignments, map_file)
    body = {"game": game, "seed": seed, "settings": settings, "bots": msgspec.to_builtins(entrants)}
    access = {"invitation": invitation, "watching": watching, "watch_delay_s": watch_delay_s}
    body |= {name: value for name, value in access.items() if value is not None}
    body |= {"private": True} if private else {}  # An older server knows none of these.
    _print_game(client_of(context).call("POST", "games", json=body), as_json)


@app.command()
def end(
    context: Context,
    game_id: GameId,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """End a game and show its final scores."""
    game_id = (client := client_of(context)).whole_id(game_id, as_admin=True)
    _print_game(client.call("DELETE", "games", game_id), as_json)


@app.command()
def replay(
    context: Context,
    game_id: GameId,
    file: Annotated[Path, Argument(metavar="FILE")],
    invitation: Invitation = None,
    as_admin: AsAdmin = False,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
) -> None:
    """Save the replay of a game that has ended."""
    write_file(file, client_of(context).replay(game_id, invitation=invitation, as_admin=as_admin))


@app.command()
def drain(
    context: Context,
    deadline: Annotated[float, Option(metavar="SECONDS", help="Stop after this at most.")] = 600,
    wait: Annotated[bool, Option("--wait", help="Show its progress until it is done.")] = False,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
) -> None:
    """Have the server take no new games, and stop when the others end."""
    client = client_of(context)
    if wait:  # From now on the server knows that somebody is following.
        client.call("GET", "drain", as_admin=True)
    left = client.call("POST", "drain", json={"deadline_s": deadline})["games"]
    print(f"Draining: the server waits for {left} games, for {deadline:g} seconds at most.")
    if wait:
        _follow_the_drain(client, left)


def _follow_the_drain(client: ApiClient, left: int) -> None:
    while progress := client.call("GET", "drain", as_admin=True)["drain"]:
        if progress["done"]:
            print("Drained. The server is saving any games that are left, and stopping.")
            return
        if left != (left := progress["games"]):
            print(f"Games left: {left}. Seconds left: {progress['seconds_left']}.", flush=True)
        time.sleep(_ASK_EVERY_S)
    raise CommandError(f"{client.url} is not draining; is it a balancer, and not one server?")


def _print_game(game: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(game, indent=2))
        return
    print_games([game])
    if game.get("private"):
        print(printable(f"Private. Invitation: {game.get('invitation', 'not shown again')}"))
    if watching := game.get("watching"):
        by = f" by {game['watch_delay_s']} s" if "watch_delay_s" in game else ""
        print(printable(f"Watching is {watching}{by}."))
    if players := game["players"]:
        print()
        rows = [[one["id"], one["score"], one["name"]] for one in players]
        print_columns([["PLAYER", "SCORE", "NAME"], *rows])


def print_games(games: list[dict[str, Any]]) -> None:
    rows = [
        [
            *(game[key] for key in ("id", "game", "state", "tick")),
            len(game["players"]),
            " ".join(game["endpoints"].values()),
        ]
        for game in games
    ]
    print_columns([["ID", "GAME", "STATE", "TICK", "PLAYERS", "CONNECT"], *rows])


def print_columns(rows: list[list[Any]]) -> None:
    """Plain columns that never wrap, so that ids and addresses can be copied or piped."""
    cells = [[printable(str(value)) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(set_cell_size, row, widths)).rstrip())
