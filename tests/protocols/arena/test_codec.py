import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.arena.codec import RequestBodies, read_action, read_request
from protocols.wires.polling.bot_url import read_bot_url
from protocols.wires.polling.outcome import BadReply
from protocols.wires.polling.response import HttpResponse
from tests.worlds.arena.boards import arena_from, step
from worlds.contract.settings import BadSetting


def test_a_request_has_exactly_five_keys_and_leaves_out_the_receiver_and_the_dead():
    arena = arena_from(["A B", "4##", "##1", "##C"])
    step(arena)
    assert json.loads(RequestBodies().encode(arena.view("A"), "A")) == {
        "x": 0,
        "y": 0,
        "map": [["A", " ", "B"], ["3", "#", "#"], ["#", "#", "*"], ["#", "#", "*"]],
        "players": [{"x": 2, "y": 0, "name": "B"}],
        "bombs": [{"x": 0, "y": 1, "countdown": 3, "power": 2}],
    }


def test_a_bot_reads_back_the_board_that_was_sent():
    board = arena_from(["A B", "4#*"]).view(None)
    assert read_request(RequestBodies().encode(board, "B"), "B").rows() == board.rows()


@pytest.mark.parametrize(
    ("action", "bodies"),
    [
        ("L", ["L", "l", "<", "˂", '"\\u02c2"']),
        ("R", ["R", "r", ">", "˃", "\ufeffR", " R\r\n", '"R"\n']),
        ("U", ["U", "u", "^", "˄"]),
        ("D", ["D", "d", "v", "˅"]),
        ("3", ["3", '"3"']),
        (" ", [" ", "", "\n", '" "', '""']),
    ],
)
def test_every_spelling_of_an_action(action, bodies):
    assert {read_action(body.encode()) for body in bodies} == {action}


@pytest.mark.parametrize("body", [b"0", b"10", b"RR", b"right", b"\xff", b'"R', b'{"a":"R"}', b"V"])
def test_anything_else_is_invalid(body):
    with pytest.raises(BadReply) as raised:
        read_action(body)
    assert raised.value.outcome == "invalid"


OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
READABLE = {
    "plain": OK + b"Content-Length: 1\r\n\r\nR",
    "HTTP/1.0 until close": b"HTTP/1.0 200 OK\r\n\r\nR",
    "HTTP/1.1 until close": OK + b"\r\nR",
    "chunked": CHUNKED + b"1\r\nR\r\n0\r\n\r\n",
    "chunked with extras": CHUNKED + b"1;x=y\r\nR\r\n0\r\nTrailer: 1\r\n\r\n",
    "chunked with bare newlines": CHUNKED.replace(b"\r", b"") + b"1\nR\n0\n\n",
    "bare newlines": b"HTTP/1.1 200 OK\nContent-Length: 1\n\nR",
    "bare newlines until close": b"HTTP/1.0 200 OK\n\nR",
    "mixed newlines": OK + b"Server: mine\n\r\nR",
    "doubled returns": b"HTTP/1.1 200 OK\r\r\nContent-Length: 1\r\r\n\r\r\nR",
    "no reason": b"HTTP/1.1 200\r\nContent-Length: 1\r\n\r\nR",
    "two spaces": b"HTTP/1.1  200  OK\r\nContent-Length:   1  \r\n\r\nR",
    "a space in a name": OK + b"Content Type: text\r\nContent-Length: 1\r\n\r\nR",
    "a space before a colon": OK + b"Content-Length : 1\r\n\r\nR",
    "a folded header": OK + b"X-A: b\r\n  c\r\nContent-Length: 1\r\n\r\nR",
    "a header in UTF-8": OK + "X-É: é\r\ncontent-length: 1\r\n\r\nR".encode(),
    "the length twice": OK + b"Content-Length: 1\r\nContent-Length: 1\r\n\r\nR",
    "length and chunks": OK
    + b"Content-Length: 9\r\n"
    + CHUNKED[len(OK) :]
    + b"1\r\nR\r\n0\r\n\r\n",
    "more than the length": OK + b"Content-Length: 1\r\n\r\nR\r\nbye",
    "100 first": b"HTTP/1.1 100 Continue\r\n\r\n" + OK + b"Content-Length: 1\r\n\r\nR",
    "100 first, bare newlines": b"HTTP/1.1 100 Continue\n\nHTTP/1.1 200 OK\n\nR",
}


def read(raw, piece):
    reply = HttpResponse()
    for data in [*(raw[at : at + piece] for at in range(0, len(raw), piece)), b""]:
        if not reply.complete:
            reply.feed(data)
    return reply


@pytest.mark.parametrize("piece", [1, 7, 4096])
@pytest.mark.parametrize("style", READABLE)
def test_sloppy_replies_are_read_however_they_are_cut(style, piece):
    reply = read(READABLE[style], piece)
    assert (reply.status, reply.body, reply.complete) == (200, b"R", True)


@pytest.mark.parametrize(
    ("raw", "outcome"),
    [
        (b"R", "invalid"),
        (b"R\n", "invalid"),
        (OK + b"Content-Length: 5\r\n\r\nR", "invalid"),
        (CHUNKED + b"zz\r\n", "invalid"),
        (OK + b"\r\n" + b" " * 5000, "too_long"),
        (OK + b"X: y\r\n" * 20_000, "too_long"),
    ],
    ids=lambda value: value[:30],
)
def test_unreadable_replies_are_counted_by_cause(raw, outcome):
    with pytest.raises(BadReply) as raised:
        read(raw, 4096)
    assert raised.value.outcome == outcome


@pytest.mark.parametrize(
    "raw", [OK, OK + b"Content-Length: 0\r\n", b"HTTP/1.1 204 \nA b\nContent-Length: 1\n\n"]
)
def test_sloppy_replies_with_no_body(raw):
    reply = read(raw, 4096)
    assert (reply.status // 100, reply.body, reply.complete) == (2, b"", True)


def test_a_connection_is_reusable_only_after_exactly_one_clean_reply():
    plain = READABLE["plain"]
    assert read(plain, 4096).reusable
    for raw in (plain + plain, plain + b"junk", plain.replace(b"1.1", b"1.0"), OK + b"\r\nR"):
        assert not read(raw, 4096).reusable


@given(st.sampled_from(list(READABLE.values())), st.integers(0, 80), st.binary(max_size=8))
def test_a_damaged_reply_is_read_or_refused_and_never_raises_otherwise(raw, at, noise):
    try:
        assert read(raw[:at] + noise + raw[at + 1 :], 9).complete
    except BadReply as bad:
        assert bad.outcome == "invalid"


@pytest.mark.parametrize(
    ("url", "start"),
    [
        ("http://bot.test", "POST / HTTP/1.1\r\nHost: bot.test\r\n"),
        ("HTTPS://bot.test:443?", "POST /? HTTP/1.1\r\nHost: bot.test\r\n"),
        (
            "http://[::1]:81/a%2Fb/../é?k=v#x",
            "POST /a%2Fb/../%C3%A9?k=v HTTP/1.1\r\nHost: [::1]:81",
        ),
    ],
)
def test_the_request_goes_to_exactly_the_url(url, start):
    assert read_bot_url(url).head.decode().startswith(start)


def test_a_login_in_the_url_becomes_basic_authentication():
    assert b"Authorization: Basic YTpiQGM=\r\n" in read_bot_url("http://a:b%40c@bot.test/").head


@pytest.mark.parametrize(
    "url", ["secret:80", "ftp://secret", "http:///secret", "http://secret:x", "http://secret/\r\nA"]
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(BadSetting) as raised:
        read_bot_url(url)
    assert "secret" not in str(raised.value)
