import json
from typing import Annotated, Any

from typer import Argument

from tickhall.cli.games import AsJson, DataDir, Token, Url, print_columns, print_games
from tickhall.client.api import ApiClient


def nodes(
    node_id: Annotated[
        str | None, Argument(metavar="[ID]", help="List this node's live games instead.")
    ] = None,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List the nodes and workers of a running service, or the games on one."""
    client = ApiClient(url, token, data_dir)
    if node_id is None:
        found = client.call("GET", "nodes", as_admin=True)["nodes"]
    else:
        found = list(client.games_on(node_id))
    if as_json:
        print(json.dumps(found, indent=2))
    elif node_id is None:
        print_columns([["ID", "NAME", "STATE", "VERSION", "PID", "GAMES"], *map(_row, found)])
    else:
        print_games(found)


def _row(node: dict[str, Any]) -> list[Any]:
    state = node["state"].replace("_", " ") + (", leader" if node["leader"] else "")
    games = ", ".join(f"{count} {kind}" for kind, count in sorted(node["games"].items()))
    return [node["id"], node["name"], state, node["version"] or "", node["pid"] or "", games]
