import itertools
import socket
import ssl
import threading
import time

import pytest
import trustme

from protocols.transport.dialling import tls_context
from tests.protocols.arena.test_codec import OK, READABLE
from tests.support.clients import HttpBot, SocketBot
from tests.support.waiting import eventually

CORRIDOR = "A" + " " * 20 + "\nB" + " " * 20


def play(server, *urls, ticks=4, **settings):
    """A fast match whose ticks are long enough that no prompt bot is ever late."""
    settings = {"pace": "fast", "tick_ms": 10_000, "map": CORRIDOR, **settings}
    return server.wait_for(server.create("arena", bots=urls, ticks=ticks, **settings), "finished")


def outcomes(server):
    names = ("ok", "late", "refused", "bad_status", "redirected", "too_long", "invalid")
    counts = {name: server.metric("tickhall_bot_replies_total", outcome=name) for name in names}
    return {name: count for name, count in counts.items() if count}


def bot_tls(monkeypatch, folder, trusted=True):
    authority = trustme.CA()
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(folder / "roots.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "roots.pem"))
    tls_context.cache_clear()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    return tls


def xs(bot):
    return [request["body"]["x"] for request in bot.requests]


def test_a_bot_is_polled_at_its_url_on_one_connection_with_the_extra_facts_in_headers(server):
    answers = iter(["R", "what", "˃", " "])
    with HttpBot(lambda _: next(answers)) as bot:
        game = play(server, bot.url + "move?key=1")
    assert xs(bot) == [0, 1, 1, 2]
    assert {(one["path"], one["from"]) for one in bot.requests} == {
        ("/move?key=1", bot.requests[0]["from"])
    }
    headers = [request["headers"] for request in bot.requests]
    assert [one["X-Tickhall-Last-Reply"] for one in headers] == ["none", "ok", "invalid", "ok"]
    assert [one["X-Tickhall-Tick"] for one in headers] == ["0", "1", "2", "3"]
    facts = [headers[0][f"X-Tickhall-{name}"] for name in ("Game", "Letter", "Score")]
    assert (facts, headers[0]["Content-Type"]) == ([game["id"], "A", "0"], "application/json")
    assert 0 < int(headers[0]["X-Tickhall-Deadline-Ms"]) <= 10_000
    eventually(lambda: server.metric("tickhall_connections", wire="arena") == 0)


def test_all_bots_are_polled_at_once(server):
    together = threading.Barrier(5, timeout=10)
    with HttpBot(lambda _: "R" if together.wait() >= 0 else "") as bot:
        play(server, *[bot.url] * 5)
    assert outcomes(server) == {"ok": 20}


def test_an_http_1_0_bot_that_closes_every_connection(server):
    with HttpBot(lambda _: "R", protocol="HTTP/1.0") as bot:
        play(server, bot.url)
    assert xs(bot) == [0, 1, 2, 3]


@pytest.mark.parametrize("style", READABLE)
def test_a_hand_written_server(server, style):
    def respond(connection):
        connection.sendall(READABLE[style])
        connection.close()

    with SocketBot(respond) as bot:
        play(server, bot.url)
    assert outcomes(server) == {"ok": 4}
    assert b'{"x":3,' in bot.requests[-1]


def test_a_kept_connection_closed_just_as_it_is_reused_is_tried_again(server):
    turns = itertools.count()

    def respond(connection):
        if next(turns) % 2:
            connection.close()
        else:
            connection.sendall(READABLE["plain"])

    with SocketBot(respond) as bot:
        play(server, bot.url)
    assert (outcomes(server), bot.connections) == ({"ok": 4}, 4)


def test_a_late_reply_counts_for_no_tick_and_costs_the_others_nothing(server):
    def dawdle(_):
        if len(slow.requests) > 1:
            return " "
        eventually(lambda: len(slow.requests) > 1)
        return "R"

    with HttpBot(dawdle) as slow, HttpBot(lambda _: "R") as prompt:
        play(server, slow.url, prompt.url, tick_ms=1000)
    assert (xs(slow), xs(prompt)) == ([0, 0, 0, 0], [0, 1, 2, 3])
    assert slow.requests[1]["headers"]["X-Tickhall-Last-Reply"] == "late"
    assert outcomes(server) == {"ok": 7, "late": 1}


def test_a_reply_that_drips_is_cut_off_at_the_deadline(server):
    def drip(connection):
        connection.sendall(OK)
        for _ in range(5000):
            connection.sendall(b"X: y\r\n")
            time.sleep(0.002)

    with SocketBot(drip) as bot:
        play(server, bot.url, tick_ms=100)
    eventually(lambda: outcomes(server) == {"late": 4})


def test_a_reply_that_nobody_asked_for_is_not_taken_for_the_next(server):
    def respond(connection):
        connection.sendall(OK + b"Content-Length: 0\r\n\r\n")
        time.sleep(0.02)
        connection.sendall(READABLE["plain"])

    with SocketBot(respond) as bot:
        play(server, bot.url, pace="clock", tick_ms=400, ticks=3)
    assert b'{"x":0,' in bot.requests[-1]


@pytest.mark.parametrize(
    ("raw", "outcome"),
    [
        (b"HTTP/1.1 500 Oops\r\nContent-Length: 1\r\n\r\nR", "bad_status"),
        (b"HTTP/1.1 307 Go\r\nLocation: /\r\nContent-Length: 1\r\n\r\nR", "redirected"),
        (OK + b"Content-Length: 99999\r\n\r\nR" + b" " * 99998, "too_long"),
        (b"R\n", "invalid"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_reply_is_stand_and_is_counted_by_cause(server, raw, outcome):
    with SocketBot(lambda connection: connection.sendall(raw)) as bot:
        play(server, bot.url)
    assert outcomes(server) == {outcome: 4}
    assert b'{"x":0,' in bot.requests[-1]


def test_a_bot_that_is_not_there_costs_only_its_own_moves(server):
    with socket.socket() as unused, HttpBot(lambda _: "R") as prompt:
        unused.bind(("127.0.0.1", 0))
        play(server, f"http://127.0.0.1:{unused.getsockname()[1]}/", prompt.url)
    assert (outcomes(server), xs(prompt)) == ({"ok": 4, "refused": 4}, [0, 1, 2, 3])


def test_the_dead_are_not_polled_for_one_tick(server):
    with HttpBot(lambda _: "1") as bot:
        play(server, bot.url)
    assert [one["headers"]["X-Tickhall-Tick"] for one in bot.requests] == ["0", "1", "3"]


@pytest.mark.parametrize(("trusted", "outcome"), [(True, "ok"), (False, "refused")])
def test_https_checks_the_certificate(server, monkeypatch, tmp_path, trusted, outcome):
    with HttpBot(lambda _: "R", tls=bot_tls(monkeypatch, tmp_path, trusted)) as bot:
        play(server, bot.url)
    assert outcomes(server) == {outcome: 4}
    assert len({request["from"] for request in bot.requests}) == trusted
