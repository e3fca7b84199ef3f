import json
import re
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from actors.players.accounts import ID_PATTERN
from tickhall.cli.games import AsJson, DataDir, GameId, Token, Url, client_of, print_columns
from tickhall.cli.operator_options import Expires, listed, read_lifetime
from tickhall.system.text import printable

app = Typer()


@app.callback(invoke_without_command=True)
def bans(context: Context, url: Url = None, token: Token = None, data_dir: DataDir = None) -> None:
    """List, add and lift bans of players, addresses and networks. Alone, it lists them."""
    if context.invoked_subcommand is None:
        list_bans(context)


@app.command("list")
def list_bans(
    context: Context,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List the bans in force, newest first."""
    found = list(listed(client_of(context), "bans", "bans"))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        _print_table(found)


@app.command()
def add(
    context: Context,
    who: Annotated[str, Argument(help="A player's id, an IP address, or a network.")],
    reason: Annotated[str, Option(help="The banned are told it.")] = "",
    expires_in: Expires = None,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Ban someone, and remove them from live games."""
    field = "player" if re.fullmatch(ID_PATTERN, who) else "address"
    body = {field: who, "reason": reason, "expires_in_s": read_lifetime(expires_in)}
    ban = client_of(context).call("POST", "bans", json=body)
    if as_json:
        print(json.dumps(ban, indent=2))
    else:
        _print_table([ban])


@app.command()
def lift(
    context: Context,
    ban_id: Annotated[str, Argument(metavar="ID")],
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
) -> None:
    """Lift a ban."""
    ban = client_of(context).call("DELETE", "bans", ban_id)
    print(printable(f"Lifted the ban of {_subject(ban)}."))


@app.command()
def who(
    context: Context,
    game_id: GameId,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
) -> None:
    """Show the addresses and players' ids in a live game's seats."""
    game_id = (client := client_of(context)).whole_id(game_id, as_admin=True)
    found = client.call("GET", "games", game_id, "clients", as_admin=True)["clients"]
    rows = [[one[key] or "" for key in ("seat", "address", "player", "name")] for one in found]
    print_columns([["SEAT", "ADDRESS", "PLAYER", "NAME"], *rows])


def _subject(ban: dict[str, Any]) -> str:
    return str(ban["address"] or f"player {ban['player']}")


def _print_table(found: list[dict[str, Any]]) -> None:
    rows = [
        [ban["id"], _subject(ban), ban["expires_at"] or "never", ban["created_by"], ban["reason"]]
        for ban in found
    ]
    print_columns([["ID", "BANNED", "EXPIRES", "BY", "REASON"], *rows])
