import json
from itertools import islice
from typing import Annotated, Any

from typer import Option

from actors.operators.audit import Part
from tickhall.cli.games import AsJson, DataDir, Token, Url, print_columns
from tickhall.cli.operator_options import listed
from tickhall.client.api import ApiClient


def audit(
    only: Annotated[Part | None, Option(help="One part of the log.")] = None,
    limit: Annotated[int, Option(min=1, max=10**9, help="List this many at most.")] = 50,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List who has changed what on a running server, newest first."""
    query = {"only": only.value} if only else {}
    entries = listed(ApiClient(url, token, data_dir), "audit", "entries", **query)
    found = list(islice(entries, limit))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        print_columns([["WHEN", "WHO", "FROM", "OUTCOME", "ACTION", "ON"], *map(_row, found)])


def _row(entry: dict[str, Any]) -> list[Any]:
    by, outcome = entry["by"], entry["outcome"]
    who = "admin" if by["kind"] == "admin" else f"{by['kind']} {by['name'] or by['id']}"
    if outcome in ("refused", "failed"):
        outcome += f" {entry['status']}"
    subject = f"{entry['path'].removeprefix('/api/v1/')} {entry['detail']}".strip()
    return [entry["at"], who, entry["address"], outcome, entry["action"], subject]
