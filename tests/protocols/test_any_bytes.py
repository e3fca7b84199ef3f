"""Whatever arrives, each parser of ours gives a value or its own refusal, and nothing else."""

import json
import socket
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protocols.arena.codec import read_action
from protocols.dynablaster.codec import COMMANDS, BadCommand, Framing, read_command
from protocols.wires.polling.outcome import BadReply
from protocols.wires.polling.response import HttpResponse, PlainReplies, unpacked
from tests.protocols.limits.support import read_to_the_end
from tests.protocols.test_transport import HANDSHAKE, PLAIN, connect
from tests.support.clients import Bomber, Miner
from tests.support.fuzzing import damaged, pieced_from

COMMAND = pieced_from(b'{"command":', b'"START"', b'"\\ud800"', b"}", b"[", b'"', b"1e999", b",")
REPLY = pieced_from(
    *(b"HTTP/1.1 200 OK\r\n", b"HTTP/1.1 100 Go\r\n\r\n", b"HTTP/1.1 101 Up\r\n", b"\r\n", b"\n"),
    *(b"Content-Length: 1\r\n", b"Transfer-Encoding: chunked\r\n", b"1\r\nR\r\n", b"0\r\n", b"f"),
)


@given(COMMAND | damaged(b'{"command": "ACT_UP", "gameId": [1]}'))
def test_a_command(data):
    try:
        assert read_command(data) in COMMANDS
    except BadCommand as error:
        frame = Framing(names_seat=False).error(str(error), "", "")
        assert len(frame) < 1000
        assert json.loads(frame)["error"]


@given(st.lists(REPLY.filter(bool), max_size=4))
def test_a_bots_reply_in_any_pieces(pieces):
    reply = HttpResponse()
    with suppress(BadReply):
        for piece in [*pieces, b""]:
            if not reply.complete:
                reply.feed(piece)
        assert reply.complete
        assert read_action(reply.body) in " LRUD123456789"


def read_in_full(data):
    """The body, if the data is one whole 2xx reply that keeps the connection and is not packed."""
    with suppress(BadReply):
        (reply := HttpResponse()).feed(data)
        reply.check_status()
        if reply.reusable and unpacked(reply.body) == reply.body:
            return reply.body
    return None


SIZED = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n"
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
WHOLE_REPLY = (
    (st.binary(min_size=1, max_size=3) | st.just(b"\x1f\x8b")).map(SIZED.__add__)
    | st.sampled_from([b"1\r\nR\r\n0\r\n\r\n", b"2\r\nR\r\n0\r\n\r\n"]).map(CHUNKED.__add__)
    | damaged(SIZED + b"RR")
    | REPLY
)


@given(st.lists(WHOLE_REPLY.filter(bool), max_size=5))
def test_skipping_a_known_head_gives_what_parsing_it_would(replies):
    reader = PlainReplies()
    assert list(map(reader.plain_body, replies)) == list(map(read_in_full, replies))


@given(pieced_from(b'"', b"R", b"\\u", b"\xef\xbb\xbf", b"\\ud800", "˃".encode(), b" "))
def test_a_bots_action(body):
    with suppress(BadReply):
        assert read_action(body) in " LRUD123456789"


REQUEST = b'POST /api/v1/bots?a=1 HTTP/1.1\r\nHost: x\r\nContent-Length: 8\r\n\r\n{"a": 1}'
FRAMES = pieced_from(b"\x81\x80", b"\x01\x81", b"\x89\x80", b"\x88\x82", b"\x80\xfe", b"\0\0\0\0")
STREAMS = {
    "requests": damaged(REQUEST) | damaged(PLAIN),
    "handshakes": damaged(HANDSHAKE) | damaged(HANDSHAKE).map(PLAIN.__add__),
    "frames": FRAMES.map(HANDSHAKE.__add__),
}


@pytest.mark.parametrize("kind", STREAMS)
def test_the_tcp_port(server, kind):
    @settings(max_examples=150)
    @given(STREAMS[kind])
    def send(data):
        with connect(server) as sock, suppress(ConnectionError):
            sock.sendall(data)
            sock.settimeout(0.02)
            with suppress(TimeoutError):
                assert not sock.recv(4096).startswith(b"HTTP/1.1 5")
            sock.settimeout(20)
            with suppress(OSError):
                sock.shutdown(socket.SHUT_WR)
            read_to_the_end(sock)

    send()
    with Bomber(server) as bomber:
        assert len(bomber.start()["objects"]) == 143
    assert server.metric("tickhall_errors_total") == 0


def test_the_udp_port(start_server):
    server = start_server(rate_limits=False)

    @given(pieced_from(b"PLAY ", b"KEY ", b"SPECTATE", b"#", b"\n", b"\0", b"h", b"Q"))
    def send(data):
        miner.send(data)
        miner.drain(0.001)

    with Miner(server.udp_port) as miner, Miner(server.udp_port) as newcomer:
        send()
        assert newcomer.join()[0].startswith("OK")
    assert server.metric("tickhall_errors_total") == 0
