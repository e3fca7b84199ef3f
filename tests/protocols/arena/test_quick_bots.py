"""The metronome reads a quick bot's replies. One that then misbehaves is treated as any other."""

import time

import pytest

from protocols.wires.polling import client
from tests.protocols.arena.test_codec import OK, READABLE
from tests.protocols.arena.test_polling import outcomes, play
from tests.support.clients import SocketBot
from tests.support.waiting import eventually

PLAIN = READABLE["plain"]


@pytest.fixture
def watched_polls(monkeypatch):
    """Every bot counts as quick, however busy the machine is."""
    polls, post = [], client.BotClient.post_nowait
    monkeypatch.setattr(client, "_QUICK_S", 60)
    monkeypatch.setattr(client, "_SLOW_S", 60)
    monkeypatch.setattr(
        client.BotClient, "post_nowait", lambda *facts: polls.append(1) or post(*facts)
    )
    return polls


def in_two_pieces(connection):
    connection.sendall(PLAIN[:-1])
    time.sleep(0.03)
    connection.sendall(PLAIN[-1:])


def then_hang_up(connection):
    connection.sendall(PLAIN)
    connection.close()


def then_speak_unasked(connection):
    connection.sendall(PLAIN)
    time.sleep(0.1)
    connection.sendall(OK + b"Content-Length: 1\r\n\r\nL")


def with_an_error(connection):
    connection.sendall(b"HTTP/1.1 500 Oops\r\nContent-Length: 1\r\n\r\nR")


@pytest.mark.parametrize(
    ("second_reply", "expected"),
    [
        (in_two_pieces, {"ok": 3}),
        (then_hang_up, {"ok": 3}),
        (then_speak_unasked, {"ok": 3}),
        pytest.param(lambda connection: connection.close(), {"ok": 3}, id="hang_up_instead"),
        pytest.param(lambda _: None, {"ok": 2, "late": 1}, id="never"),
        (with_an_error, {"ok": 2, "bad_status": 1}),
    ],
)
def test_one_odd_reply(server, watched_polls, second_reply, expected):
    def respond(connection):
        second_reply(connection) if len(bot.requests) == 2 else connection.sendall(PLAIN)

    with SocketBot(respond) as bot:
        play(server, bot.url, pace="clock", tick_ms=400, ticks=3)
    eventually(lambda: outcomes(server) == expected)
    assert watched_polls
    assert b'{"x":%d,' % (expected["ok"] - 1) in bot.requests[-1]
