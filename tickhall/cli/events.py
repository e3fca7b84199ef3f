import json
import sys
import time
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Option

from protocols.events.stream import KEEP_ALIVE_S, LAST_EVENT_ID, MISSED
from tickhall.cli.games import AsJson, DataDir, Token, Url
from tickhall.client.api import ApiClient, ApiError
from tickhall.system.text import printable

_RECONNECT_S = 1.0


def events(
    types: Annotated[
        list[str] | None, Option("--type", metavar="TYPE", help="Such as game.ended; repeats.")
    ] = None,
    after: Annotated[
        str | None, Option(metavar="ID", help="Go on after this event; 0 for all that are kept.")
    ] = None,
    count: Annotated[int | None, Option(min=1, help="Stop after so many.")] = None,
    as_admin: Annotated[
        bool, Option("--admin", help="Send the token, for private games and overload.")
    ] = False,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Print a running server's events as they happen, one a line."""
    query = {"types": ",".join(types or ()), **({} if after is None else {"after": after})}
    client = ApiClient(url, token, data_dir)
    for number, text in enumerate(_follow(client, query, as_admin or bool(token)), 1):
        event = json.loads(text)
        print(json.dumps(event) if as_json else printable(_in_words(event)), flush=True)
        if number == count:
            return


def _follow(client: ApiClient, query: dict[str, str], as_admin: bool) -> Iterator[str]:
    """Once it has been connected it outlasts restarts, and goes on from where it was."""
    headers: dict[str, str] = {}
    options = {"params": query, "as_admin": as_admin, "timeout": 3 * KEEP_ALIVE_S}
    while True:
        fields: dict[str, str] = {}
        was_connected = False
        try:
            for line in client.lines("events", headers=headers, **options):
                was_connected = True
                if line:
                    name, _, fields[name] = line.partition(": ")
                    continue
                if fields.get("event") == MISSED:
                    print("Some events are too old to be kept, and are missing.", file=sys.stderr)
                elif "data" in fields:
                    yield fields["data"]
                if "id" in fields:
                    headers[LAST_EVENT_ID] = fields["id"]
                fields = {}
        except ApiError as error:
            if not headers or error.status in (400, 401, 403, 404):
                raise
            if was_connected:
                print(f"{error}; trying again", file=sys.stderr)
        time.sleep(_RECONNECT_S)


def _in_words(event: dict[str, Any]) -> str:
    data, words = event["data"], []
    if game := data.get("game"):
        words += [game["game"], game["id"], game.get("private") and "private", game.get("state")]
        words.append(", ".join(f"{one['name']} {one['score']}" for one in game.get("players", ())))
    if player := data.get("player"):
        words += [player["name"], player.get("reason") and f"({player['reason']})"]
    if cup := data.get("tournament"):
        words += [cup["name"], cup["state"], cup["winner"] and f"won by {cup['winner']['name']}"]
    if overload := data.get("overload"):
        words += [f"node {overload['node']}", overload["limit"]]
    when = f"{event['timestamp'][:19]}Z"
    return f"{event['id']}  {when}  {event['type']:16}  {' '.join(filter(None, words))}"
