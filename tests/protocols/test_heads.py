"""The forms that a request's head may take, on a new connection and on a kept one."""

import pytest

from tests.protocols.limits.support import status_and_detail
from tests.protocols.test_transport import HANDSHAKE, PLAIN, command, connect

FORMS = {
    "absolute": lambda head: head.replace(b"GET /", b"GET http://x:80/"),
    "after an empty line": lambda head: b"\r\n" + head,
    "after several": lambda head: b"\n\r\n\r\n" + head,
    "bare line feeds": lambda head: head.replace(b"\r", b""),
    "an empty header": lambda head: head.replace(b"Host: x", b"Host: x\r\nX:"),
    "a folded header": lambda head: head[:-2] + b"X: y\r\n z\r\n\r\n",
}


def status_of(server, request, used):
    with connect(server, used=used) as sock:
        sock.sendall(request)
        return int(sock.recv(4096)[9:12])


@pytest.mark.parametrize("used", [False, True])
def test_every_form_is_served_as_a_request_and_as_an_upgrade(server, used):
    answers = {
        form: [status_of(server, write(head), used) for head in (PLAIN, HANDSHAKE)]
        for form, write in FORMS.items()
    }
    assert answers == {form: [200, 101] for form in FORMS}


@pytest.mark.parametrize("used", [False, True])
def test_what_is_not_served_keeps_its_own_answer(server, used):
    expected = {
        PLAIN.replace(b"GET", b"BREW"): 405,
        PLAIN.replace(b"Host: x", b"Host x"): 400,
        HANDSHAKE.replace(b"GET", b"BREW"): 400,
        HANDSHAKE.replace(b"GET", b"POST"): 400,
        HANDSHAKE.replace(b"1.1", b"1.0"): 400,
        HANDSHAKE.replace(b"/ws/dynablaster", b"*"): 400,
        HANDSHAKE.replace(b"/ws/dynablaster", b"http://x/ws/chess"): 404,
    }
    assert {request: status_of(server, request, used) for request in expected} == expected


def test_an_upgrade_in_absolute_form_keeps_its_query(server):
    game = server.create("dynablaster")["id"]
    with connect(server) as sock:
        target = f"ws://x/ws/dynablaster?game={game}".encode()
        sock.sendall(HANDSHAKE.replace(b"/ws/dynablaster", target) + command("START"))
        assert server.wait_for(game, "running")["players"]


def test_empty_lines_count_towards_the_limit_on_a_head(start_server):
    with connect(start_server(limits={"header_bytes": 1024})) as sock:
        sock.sendall(b"\r\n" * 600)
        assert status_and_detail(sock)[0] == 431
