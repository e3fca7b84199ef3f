"""However a bot fails, it loses only its own moves, and the server keeps nothing of it."""

import socket
import struct
import time

import pytest

from tests.protocols.arena.test_codec import OK
from tests.protocols.arena.test_polling import outcomes, play, xs
from tests.support.clients import HttpBot, SocketBot
from tests.support.waiting import eventually


def drip_the_body(connection):
    connection.sendall(OK + b"Content-Length: 4000\r\n\r\n")
    for _ in range(3999):
        connection.sendall(b" ")
        time.sleep(0.01)


def without_end(head, piece):
    def respond(connection):
        connection.sendall(head)
        for _ in range(10_000):
            connection.sendall(piece * 500)

    return respond


def reset_after(data):
    def respond(connection):
        connection.sendall(data)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.close()

    return respond


BOTS = {
    "drips its body": (drip_the_body, "late"),
    "never answers": (lambda _: None, "late"),
    "sends headers without end": (without_end(OK, b"X: y\r\n"), "too_long"),
    "sends a body without end": (without_end(OK + b"\r\n", b"R"), "too_long"),
    "sends chunks without end": (
        without_end(OK + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\nR\r\n"),
        "too_long",
    ),
    "continues without end": (without_end(b"", b"HTTP/1.1 100 Continue\r\n\r\n"), "too_long"),
    "resets at once": (reset_after(b""), "refused"),
    "resets amid its reply": (reset_after(OK + b"Content-Length: 5\r\n\r\nR"), "invalid"),
}


def assert_only_its_moves_are_lost(server, url, outcome):
    tasks = server.tasks()
    with HttpBot(lambda _: "R") as prompt:
        play(server, url, prompt.url, ticks=2, tick_ms=500 if outcome == "late" else 10_000)
    assert xs(prompt) == [0, 1]
    eventually(lambda: outcomes(server) == {"ok": 2, outcome: 2})
    eventually(lambda: server.metric("tickhall_connections", wire="arena") == 0)
    eventually(lambda: server.tasks() <= tasks)
    assert server.metric("tickhall_errors_total") == 0


@pytest.mark.parametrize("fault", BOTS)
def test_a_bot_that(server, fault):
    respond, outcome = BOTS[fault]
    with SocketBot(respond) as bot:
        assert_only_its_moves_are_lost(server, bot.url, outcome)


def test_a_bot_whose_name_does_not_resolve(server, monkeypatch):
    def resolve_only_loopback(host, *arguments, **options):
        if host in ("bot.invalid", b"bot.invalid"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *arguments, **options)

    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", resolve_only_loopback)  # No name server is asked.
    assert_only_its_moves_are_lost(server, "http://bot.invalid/", "refused")
