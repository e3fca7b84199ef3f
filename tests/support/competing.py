"""Calls to the competition's API and commands."""

from typer.testing import CliRunner

from tests.support.waiting import eventually
from tickhall.cli.app import build_app

CODE = "open sesame"
CLASSROOM = {"invitation": CODE, "allow_networks": "127.0.0.0/8", "ladder": False}
SHORT = {"ticks": 5, "tick_ms": 10_000}  # So that no prompt bot is ever late.


def command(*arguments):
    """Runs `tickhall` in this process, which saves a second. A `CommandError` is `.exception`."""
    return CliRunner().invoke(build_app(str(arguments[0])), list(map(str, arguments)))


def call(server, method, path, body=None, *, key=None):
    """As a stranger, unless a key is given."""
    return server.request(method, f"/api/v1{path}", body, token=key)


def get(server, path):
    answer = call(server, "GET", path)
    assert answer.status == 200, answer.text
    return answer.json


def sign_up(server, name, url, **more):
    """The bot's path in the API, and its key."""
    answer = call(server, "POST", "/bots", {"name": name, "url": url, "invitation": CODE, **more})
    assert answer.status == 201, answer.text
    return f"/bots/{answer.json['bot']['id']}", answer.json["key"]


def open_tournament(server, urls=None, **order):
    """`urls` are by name. It returns the tournament's path in the API."""
    entrants = urls and [{"name": name, "url": url} for name, url in urls.items()]
    body = {"name": "Cup", "entrants": entrants, "settings": SHORT, **order}
    answer = call(server, "POST", "/tournaments", body, key=server.token)
    assert answer.status == 201, answer.text
    return f"/tournaments/{answer.json['id']}"


def finished(server, path, **patience):
    return eventually(lambda: (now := get(server, path))["state"] == "finished" and now, **patience)


def refusal(answer):
    assert answer.headers["Content-Type"] == "application/problem+json"
    return answer.status, answer.json.get("field")
