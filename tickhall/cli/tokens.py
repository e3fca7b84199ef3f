import json
import sys
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from actors.operators.scopes import PURPOSES
from tickhall.cli.games import AsJson, DataDir, Token, Url, client_of, print_columns
from tickhall.cli.operator_options import Expires, listed, read_lifetime
from tickhall.system.text import printable

app = Typer()


@app.callback(invoke_without_command=True)
def tokens(
    context: Context, url: Url = None, token: Token = None, data_dir: DataDir = None
) -> None:
    """List, create and revoke tokens with scopes. Alone, it lists them."""
    if context.invoked_subcommand is None:
        list_tokens(context)


@app.command("list")
def list_tokens(
    context: Context,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List the tokens that have not been revoked."""
    found = sorted(listed(client_of(context), "tokens", "tokens"), key=lambda one: one["name"])
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        print_columns([["ID", "NAME", "EXPIRES", "MADE BY", "SCOPES"], *map(_row, found)])


@app.command()
def create(
    context: Context,
    name: Annotated[str, Argument(help="Who or what will use it. The audit log shows it.")],
    scopes: Annotated[list[str], Option("--scope", help="See `tokens scopes`; repeats.")],
    expires_in: Expires = None,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Create a token, and print its key."""
    each = [one for text in scopes for one in text.replace(",", " ").split()]
    body = {"name": name, "scopes": each, "expires_in_s": read_lifetime(expires_in)}
    made = client_of(context).call("POST", "tokens", json=body)
    if as_json:
        print(json.dumps(made, indent=2))
        return
    note = f"Made token {made['token']['id']}. Its key is shown only this once:"
    print(printable(note), file=sys.stderr)
    print(printable(made["key"]))


@app.command()
def revoke(
    context: Context,
    token_id: Annotated[str, Argument(metavar="ID")],
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
) -> None:
    """Revoke a token. Its key stops working at once."""
    print(printable(f"Revoked {client_of(context).call('DELETE', 'tokens', token_id)['name']}."))


@app.command("scopes")
def list_scopes() -> None:
    """List the scopes that a token can have."""
    print_columns([["SCOPE", "LETS A TOKEN"], *map(list, PURPOSES.items())])


def _row(token: dict[str, Any]) -> list[Any]:
    expires = "expired" if token["expired"] else token["expires_at"] or "never"
    return [token["id"], token["name"], expires, token["created_by"], " ".join(token["scopes"])]
