"""Names resolve through a mock, and only to loopback addresses."""

import socket
from contextlib import ExitStack

import pytest
import trio

from protocols.transport import dialling
from protocols.transport.binding import resolve
from protocols.transport.dialling import dial, dial_guarded, explain
from protocols.wires.polling.bot_url import read_bot_url
from worlds.contract.settings import BadSetting

LIVE, SILENT, CLOSED = "127.0.0.1", "127.0.0.2", "127.0.0.3"


@pytest.fixture
def names(monkeypatch):
    table, real = {}, socket.getaddrinfo

    def look_up(host, port, family=0, type=0, proto=0, flags=0):
        name = (host.encode("idna") if isinstance(host, str) else host).decode()
        if name not in table or flags & socket.AI_NUMERICHOST:
            return real(host, port, family, type, proto, flags | socket.AI_NUMERICHOST)
        return [(socket.AF_INET, type, 0, "", (address, port or 0)) for address in table[name]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return table


@pytest.fixture
def port():
    """`SILENT` has a full backlog, so it drops new connections as a dead machine does."""
    with ExitStack() as stack:
        port = stack.enter_context(socket.create_server((LIVE, 0))).getsockname()[1]
        stack.enter_context(socket.create_server((SILENT, port), backlog=0))
        stack.enter_context(socket.create_connection((SILENT, port)))
        yield port


async def reached(port, guarded=False):
    with trio.fail_after(10):
        opening = (
            dial_guarded("bot.test", port, lambda _: True) if guarded else dial("bot.test", port)
        )
        stream = await opening
    with stream.socket:
        return stream.socket.getpeername()[0]


@pytest.mark.parametrize("guarded", [False, True])
async def test_a_dead_first_address_is_waited_for_only_once(names, port, guarded, monkeypatch):
    names["bot.test"] = [SILENT, LIVE]
    assert await reached(port, guarded) == LIVE
    monkeypatch.setattr(dialling, "_NEXT_ADDRESS_AFTER_S", 60)
    assert await reached(port, guarded) == LIVE


async def test_a_refusal_starts_the_next_try_at_once(names, port, monkeypatch):
    monkeypatch.setattr(dialling, "_NEXT_ADDRESS_AFTER_S", 60)
    names["bot.test"] = [CLOSED, LIVE]
    assert await reached(port) == LIVE


async def test_a_winner_that_the_name_has_lost_is_not_tried(names, port):
    names["bot.test"] = [CLOSED, LIVE]
    await reached(port)
    names["bot.test"] = [CLOSED, "127.0.0.4"]
    with pytest.raises(OSError) as failure:
        await reached(port)
    assert explain(failure.value) == "connection refused"


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("faß.test", "xn--fa-hia.test"),
        ("βόλος.test", "xn--nxasmm1c.test"),
        ("ΒΌΛΟΣ-1.test", "xn---1-e9b0buy4d.test"),
        ("BÜCHER\u3002test.", "xn--bcher-kva.test."),
        ("my_bot.test", "my_bot.test"),
        ("my_bot.faß.test", "my_bot.xn--fa-hia.test"),
        ("r3--a.test", "r3--a.test"),
        ("☃.test", "xn--n3h.test"),
    ],
)
def test_a_host_name_is_encoded_as_a_browser_does(names, written, sent):
    url = read_bot_url(f"http://user:pass@{written}:81/")
    assert url.host == sent and f"Host: {sent}:81\r\n".encode() in url.head
    names[sent] = [LIVE]
    assert resolve(written, 81, socket.SOCK_DGRAM)[1] == (LIVE, 81)


@pytest.mark.parametrize("host", ["a..test", "a" * 64, "ü" * 64, "ü..test", "a\u2003b", "\ufffd"])
def test_a_malformed_host_name_is_refused(host):
    with pytest.raises(BadSetting, match="malformed host"):
        read_bot_url(f"http://{host}/")
