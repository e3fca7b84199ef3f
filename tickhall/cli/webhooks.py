import json
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from tickhall.cli.games import AsJson, DataDir, Token, Url, client_of, print_columns
from tickhall.client.api import ApiClient
from tickhall.system.text import printable

app = Typer()


@app.callback(invoke_without_command=True)
def webhooks(
    context: Context, url: Url = None, token: Token = None, data_dir: DataDir = None
) -> None:
    """Have a running server post its events to URLs. Alone, it lists the webhooks."""
    if context.invoked_subcommand is None:
        _print_table(_all(ApiClient(url, token, data_dir)))


@app.command("list")
def list_webhooks(
    context: Context,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List the webhooks, with their backlogs and latest failures."""
    found = _all(client_of(context))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        _print_table(found)


@app.command()
def create(
    context: Context,
    receiver: Annotated[str, Argument(metavar="RECEIVER", help="The URL to post events to.")],
    events: Annotated[
        list[str] | None,
        Option("--event", metavar="TYPE", help="Such as game.ended; repeats.", show_default="all"),
    ] = None,
    private: Annotated[bool, Option("--private", help="Send private games' events too.")] = False,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Add a webhook, and show its secret."""
    body = {"url": receiver, "events": events or None, "private": private}
    created = client_of(context).call("POST", "webhooks", json=body)
    if as_json:
        print(json.dumps(created, indent=2))
    else:
        _print_table([created["webhook"]])
        print(printable(f"Its secret, which is not shown again: {created['secret']}"))


@app.command()
def delete(
    context: Context,
    webhook_id: Annotated[str, Argument(metavar="ID")],
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
) -> None:
    """Delete a webhook, with the events that wait for it."""
    deleted = client_of(context).call("DELETE", "webhooks", webhook_id)
    print(printable(f"Deleted the webhook to {deleted['receiver']}."))


def _all(client: ApiClient) -> list[dict[str, Any]]:
    return list(client.call("GET", "webhooks", as_admin=True)["webhooks"])


def _print_table(found: list[dict[str, Any]]) -> None:
    keys = "id", "receiver", "state", "waiting", "delivered", "dropped"
    rows = [[*(one[key] for key in keys), one["last_error"] or ""] for one in found]
    print_columns([[*map(str.upper, keys), "LAST ERROR"], *rows])
