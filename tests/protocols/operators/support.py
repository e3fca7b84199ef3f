"""Calls to the routes for tokens, the audit log and bans."""

import socket
from contextlib import closing
from http.client import HTTPConnection

from tests.support.clients import Bomber
from tests.support.waiting import PATIENCE_S

ELSEWHERE = "127.0.0.2"  # Another address on loopback, for a client to come from.


def call(server, method, path, body=None, key=...):
    return server.request(method, f"/api/v1{path}", body, token=key)


def made(answer):
    assert answer.status == 201, answer.text
    return answer.json


def mint(server, *scopes, name="helpdesk", key=..., **more):
    """The token's id and its key."""
    body = {"name": name, "scopes": scopes, **more}
    answer = made(call(server, "POST", "/tokens", body, key))
    return answer["token"]["id"], answer["key"]


def ban(server, **body):
    return made(call(server, "POST", "/bans", body))["id"]


def entries(server, query=""):
    """All of them, oldest first."""
    found, cursor = [], ""
    while cursor is not None:
        page = call(server, "GET", f"/audit?{query}{cursor and f'&cursor={cursor}'}").json
        found, cursor = found + page["entries"], page["next"]
    return found[::-1]


def connection_from(server, source):
    return socket.create_connection((server.host, server.port), PATIENCE_S, (source, 0))


def bomber_from(server, source, path="/ws/dynablaster"):
    return Bomber(server, path, sock=connection_from(server, source))


def status_from(server, source, path="/api/v1/games", key=None):
    with closing(HTTPConnection(server.host, server.port, PATIENCE_S, (source, 0))) as connection:
        connection.request("GET", path, headers={"Authorization": f"Bearer {key}"} if key else {})
        return connection.getresponse().status
