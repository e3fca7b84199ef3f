"""Limits on requests and connections."""

import json
import socket
from contextlib import ExitStack

import pytest
from websockets.exceptions import InvalidStatus

from tests.protocols.limits.support import STRICT, read_to_the_end, refusals, status_and_detail
from tests.protocols.test_transport import HANDSHAKE, PLAIN, connect
from tests.support.clients import Bomber
from tests.support.servers import TOKEN
from tests.support.waiting import eventually

POST = f"POST /api/v1/games HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n".encode()


@pytest.mark.parametrize("used", [False, True])
@pytest.mark.parametrize("ending", [b"", b"\r\n\r\n"])
def test_a_long_head_is_refused(start_server, used, ending):
    server = start_server(limits={"header_bytes": 1024})
    with connect(server, used=used) as sock:
        sock.sendall(POST + b"X: " + b"y" * 2000 + ending)
        assert status_and_detail(sock)[0] == 431
    assert refusals(server, "header_bytes") == 1
    assert server.request("GET", "/healthz", headers={"X": "y" * 800}).status == 200


@pytest.mark.parametrize(
    ("limit", "body", "status"),
    [
        ("body_bytes", {"game": "x" * 3000}, 413),
        ("json_depth", {"game": "arena", "settings": {"map": [[[[]]]]}}, 400),
        ("map_bytes", {"game": "arena", "settings": {"map": "A" + " " * 50}}, 413),
    ],
)
def test_a_body_past_a_limit_is_refused_by_name(start_server, limit, body, status):
    server = start_server(limits={"body_bytes": 2048, "json_depth": 5, "map_bytes": 50})
    answer = server.api("POST", "", body)
    assert (answer.status, f"limits.{limit}" in answer.json["detail"]) == (status, True)
    assert refusals(server, limit) == 1
    server.create("arena", map="A" + " " * 49)


@pytest.mark.parametrize("head", [POST, POST.replace(TOKEN.encode(), b"wrong")])
def test_a_body_without_end_is_cut_off_and_leaves_nothing_behind(server, head):
    server.request("GET", "/healthz")
    eventually(lambda: not server.lobby.metrics.connections.labels("http")._value.get())
    tasks = server.tasks()
    with connect(server) as sock, pytest.raises(ConnectionError):
        sock.sendall(head + b"Transfer-Encoding: chunked\r\n\r\n")
        for _ in range(10_000):
            sock.sendall((b"100\r\n" + b" " * 256 + b"\r\n") * 40)
    eventually(lambda: server.tasks() <= tasks)
    assert server.metric("tickhall_errors_total") == 0


@pytest.mark.parametrize("start", [b"POS", POST, POST + b"Content-Length: 9\r\n\r\n{"])
def test_a_request_that_never_ends_times_out(start_server, start):
    server = start_server(limits={"handshake_s": 0.3})
    with connect(server) as sock:
        sock.sendall(start)
        status, detail = status_and_detail(sock)
    assert (status, "limits.handshake_s" in detail) == (408, True)
    assert refusals(server, "handshake_s") == 1


def test_silent_and_idle_connections_are_closed(start_server):
    server = start_server(limits={"handshake_s": 0.5, "http_idle_s": 0.5})
    with connect(server) as silent, connect(server, used=True) as idle:
        idle.sendall(b"GET /he")
        assert (read_to_the_end(silent), read_to_the_end(idle)) == (b"", b"")
    eventually(lambda: refusals(server, "handshake_s") == refusals(server, "http_idle_s") == 1)


def test_an_offer_of_http_2_is_answered_in_http_1(server):
    offer = b"Upgrade: h2c\r\nConnection: Upgrade, HTTP2-Settings\r\nHTTP2-Settings: !\r\n\r\n"
    with connect(server) as sock:
        sock.sendall(PLAIN[:-2] + offer)
        assert sock.recv(4096).startswith(b"HTTP/1.1 200")


def test_an_address_has_so_many_connections_and_others_have_theirs(start_server):
    server = start_server(limits={**STRICT, "trusted_proxies": [], "connections_per_address": 2})
    with Bomber(server), connect(server, used=True):
        with connect(server) as third:
            third.sendall(HANDSHAKE[:-2] + b"X-Forwarded-For: 192.0.2.1\r\n\r\n")
            assert status_and_detail(third)[0] == 429
        other = socket.create_connection((server.host, server.port), None, ("127.0.0.2", 0))
        with Bomber(server, sock=other) as neighbour:
            assert "error" not in neighbour.start()
    assert refusals(server, "connections_per_address") == 1

    def is_served():
        with connect(server) as sock:
            sock.sendall(PLAIN)
            return sock.recv(4096).startswith(b"HTTP/1.1 200")

    eventually(is_served)


def test_behind_a_trusted_proxy_each_forwarded_address_has_its_own_limits(start_server):
    server = start_server(limits={"connections_per_address": 1})

    def come_from(address):
        return Bomber(server, additional_headers={"X-Forwarded-For": address})

    with ExitStack() as stack:
        for address in ("192.0.2.1", "192.0.2.2", "2001:db8::1"):
            stack.enter_context(come_from(address))
        for address in ("127.0.0.1, 192.0.2.1", "2001:db8::2"):
            with pytest.raises(InvalidStatus, match="429") as refused:
                come_from(address)
            assert "connections_per_address" in json.loads(refused.value.response.body)["detail"]
    assert refusals(server, "connections_per_address") == 2


@pytest.mark.parametrize("rate_limits", [True, False])
def test_requests_have_a_rate_but_not_the_admins_or_the_probes(start_server, rate_limits):
    server = start_server(limits={"requests_per_second": 1}, rate_limits=rate_limits)

    def get(path="/api/v1/games", address="192.0.2.1", token=None):
        return server.request("GET", path, token=token, headers={"X-Forwarded-For": address})

    answers = [get() for _ in range(40)]
    assert [one.status for one in answers[:10]] == [200] * 10
    refused = [one.headers["Retry-After"] for one in answers if one.status == 429]
    assert (bool(refused), len(refused)) == (rate_limits, refusals(server, "requests_per_second"))
    for _ in range(3):
        others = get(token=TOKEN), get("/healthz"), get("/readyz"), get(address="192.0.2.2")
        assert [one.status for one in others] == [200] * 4
