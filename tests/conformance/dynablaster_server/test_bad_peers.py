"""Whatever is at the address, the check ends in time, says why, and does not pass."""

import ssl
from contextlib import suppress
from functools import partial

import pytest
import trio
import trustme
from trio_websocket import serve_websocket
from typer import BadParameter

from tests.conformance.dynablaster_server.server import check
from tests.conformance.stock.memory import named
from tickhall.conformance import websocket
from tickhall.conformance.runner import run_scenes
from tickhall.conformance.text import report_lines
from tickhall.games.dynablaster.check_server.scenes import SCENES
from tickhall.games.dynablaster.check_server.session import Server


def sending(message, every_s):
    async def serve(socket, url):
        for _ in range(1000):
            socket.send(message)
            await trio.sleep(every_s)

    return serve


@pytest.mark.parametrize(
    ("message", "every_s", "rule"),
    [
        ("{}", 1000, "command.getmap"),
        ('{"objects": []}', 0.001, "changes.pace"),
        (b"\xff\x00", 1, "frame.form"),
        ("[" * 100_000, 1, "frame.form"),
        ('{"objects": [{"point": {"x": 1}, "objects": []}]}', 1, "frame.form"),
        ("\x1b[2J\x07", 1, "frame.form"),
    ],
    ids=["silence", "flood", "bytes", "nesting", "half a point", "escapes"],
)
def test_a_server_that_plays_no_game_fails(message, every_s, rule):
    report = check(serve=sending(message, every_s))
    assert (named(report, "failed"), named(report, "passed")) == ({rule}, set())
    assert report.interruptions == []  # So the time limit was not needed.
    assert all(line.isprintable() for line in report_lines(report))


def test_a_server_that_freezes_in_mid_game_is_no_pass():
    report = check(stalls=[(2, 1000)])
    assert report.verdict != "passed"
    assert named(report, "failed") <= {"command.getmap"}  # For the games that began later.
    assert report.interruptions == ["the server stopped answering for 10 s"]


def test_a_server_that_hangs_up_is_no_pass():
    async def hang_up(socket, url):
        socket.close(1011)

    report = check(serve=hang_up)
    assert report.verdict == "incomplete"
    assert report.interruptions == ["the connection closed in mid-game, with code 1011"]


async def why_cut_short(url):
    report = await run_scenes(SCENES[:1], Server(url), title=url)
    assert (report.verdict, named(report, "passed")) == ("incomplete", set())
    return "".join(report.interruptions)


async def test_a_port_where_nothing_listens():
    with trio.socket.socket() as bound:
        await bound.bind(("127.0.0.1", 0))
        why = await why_cut_short(f"ws://127.0.0.1:{bound.getsockname()[1]}/")
    assert why == "cannot connect: connection refused"


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "404"),
        (b"HTTP/1.1 101 Switching\r\nUpgrade: \xff\r\n\r\n", "does not speak WebSocket"),
        (b"SSH-2.0-something\r\n\r\n", "does not speak WebSocket"),
        (b"", "came within 1 s"),
    ],
    ids=["no such path", "bad upgrade", "another protocol", "hangs up"],
)
async def test_a_port_that_is_no_websocket(answer, why, nursery, monkeypatch):
    if not answer:  # The library waits on for a handshake.
        monkeypatch.setattr(websocket, "_CONNECT_WITHIN_S", 1)

    async def reply(stream):
        with suppress(trio.BrokenResourceError):
            await stream.receive_some()
            await stream.send_all(answer)

    (listener,) = await nursery.start(partial(trio.serve_tcp, reply, 0, host="127.0.0.1"))
    assert why in await why_cut_short(f"ws://127.0.0.1:{listener.socket.getsockname()[1]}/")


async def test_wss_needs_a_trusted_certificate(nursery, monkeypatch):
    async def echo(request):
        socket = await request.accept()
        await socket.send_message(await socket.get_message())

    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = await nursery.start(serve_websocket, echo, "127.0.0.1", 0, context)
    url = f"wss://127.0.0.1:{server.port}/"
    assert "certificate is not trusted" in await why_cut_short(url)
    authority.configure_trust(trusting := ssl.create_default_context())
    monkeypatch.setattr(websocket, "tls_context", lambda: trusting)
    async with websocket.open_socket(url) as socket:
        await socket.send_message("hello")
        assert await socket.get_message() == "hello"


@pytest.mark.parametrize(
    "url",
    ["", "127.0.0.1:80", "http://127.0.0.1/", "ws://", "ws://h:99999/", "ws://[::1", "ws://a:b@h/"],
)
def test_a_wrong_url_is_refused(url):
    with pytest.raises(BadParameter):
        websocket.websocket_url(url)
