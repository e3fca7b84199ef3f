"""The one TCP port, and the traps in the libraries behind it."""

import socket
import time

import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from wsproto.frame_protocol import FrameProtocol

from protocols.transport import served, stream
from tests.protocols.dynablaster.test_playing import close_code, over_a_used_connection
from tests.support.clients import Bomber
from tests.support.waiting import PATIENCE_S, eventually

PLAIN = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"
HANDSHAKE = (
    b"GET /ws/dynablaster HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
MALFORMED = {
    "a subprotocol in UTF-8": HANDSHAKE[:-2] + "Sec-WebSocket-Protocol: café\r\n\r\n".encode(),
    "a host in UTF-8": HANDSHAKE.replace(b"Host: x", "Host: é".encode()),
    "no key": HANDSHAKE.replace(b"Sec-WebSocket-Key", b"X"),
    "an old version": HANDSHAKE.replace(b": 13", b": 8"),
    "an unknown path": HANDSHAKE.replace(b"dynablaster", b"chess"),
    "a query that is not text": HANDSHAKE.replace(b"blaster", b"blaster?\xff"),
    "a huge head": HANDSHAKE[:-2] + b"X: y\r\n" * 5000,
    "TLS": b"\x16\x03\x01\x00\x05hello",
}


def connect(server, *, used=False, receive_buffer=None):
    sock = socket.socket()
    if receive_buffer:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    sock.settimeout(PATIENCE_S)
    sock.connect((server.host, server.port))
    if used:
        sock.sendall(PLAIN)
        while not sock.recv(4096).endswith(b"}\n"):
            pass
    return sock


def command(name):
    return bytes(FrameProtocol(client=True, extensions=[]).send_data(f'{{"command":"{name}"}}'))


def start_and_stop_reading(server, used=False):
    sock = connect(server, used=used, receive_buffer=2048)
    sock.sendall(HANDSHAKE)
    assert sock.recv(4096).startswith(b"HTTP/1.1 101")
    sock.sendall(command("START") + command("GETMAP") * 200)
    return sock


def playing(server):
    return server.metric("tickhall_connections", wire="dynablaster")


def servers_send_buffer(client):
    """The server runs in this process, so its end of the connection is one of our descriptors."""
    [end] = [one for one in psutil.Process().net_connections() if one.raddr == client.getsockname()]
    with socket.fromfd(end.fd, end.family, end.type) as sock:
        return sock.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF)


def test_http_has_room_for_several_segments_and_a_socket_keeps_a_small_backlog(server):
    loopback_segment = 64 * 1024
    with connect(server, used=True) as sock:
        assert servers_send_buffer(sock) >= 2 * loopback_segment
        sock.sendall(HANDSHAKE)
        assert sock.recv(4096).startswith(b"HTTP/1.1 101")
        assert servers_send_buffer(sock) <= loopback_segment


@pytest.mark.parametrize("used", [False, True])
@pytest.mark.parametrize("fault", MALFORMED)
def test_a_malformed_handshake_is_refused_and_harms_nobody(server, fault, used):
    with Bomber(server) as bystander:
        bystander.start()
        tasks = server.tasks()
        with connect(server, used=used) as sock:
            sock.sendall(MALFORMED[fault])
            status = sock.recv(4096)[9:12]
        assert status.startswith(b"4")
        eventually(lambda: server.tasks() <= tasks)
        bystander.send("GETMAP")
        bystander.until(lambda frame: len(frame["objects"]) == 143)
    assert server.metric("tickhall_errors_total") == 0


def test_a_request_an_odd_upgrade_and_a_command_may_all_come_in_one_write(server):
    odd = b"Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits=x\r\n\r\n"
    with connect(server) as sock:
        sock.sendall(PLAIN + HANDSHAKE[:-2] + odd + command("START"))
        received = b""
        while b'"Player"' not in received:
            received += (data := sock.recv(4096))
            assert data
    assert received.index(b"HTTP/1.1 200") < received.index(b"HTTP/1.1 101")


def test_a_handshake_may_come_a_byte_at_a_time_but_not_for_ever(server, start_server):
    with connect(server) as sock:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in HANDSHAKE:
            sock.send(bytes([byte]))
            time.sleep(0.001)
        assert sock.recv(4096).startswith(b"HTTP/1.1 101")
    with connect(start_server(limits={"handshake_s": 0.5})) as sock:
        sock.sendall(HANDSHAKE[:20])
        assert sock.recv(4096).startswith(b"HTTP/1.1 408")


@pytest.mark.parametrize("used", [False, True])
def test_a_client_that_stops_reading_is_dropped_and_harms_nobody(server, monkeypatch, used):
    monkeypatch.setattr(stream, "STUCK_S", 1.0)
    with Bomber(server) as bystander, start_and_stop_reading(server, used):
        bystander.start()
        bystander.send("ACT_RIGHT")
        bystander.until(lambda _: (1, 0) in bystander.find("Player"))
        eventually(lambda: server.games("game=dynablaster&state=finished"))
        eventually(lambda: playing(server) == 1)
        assert server.metric("tickhall_dropped_messages_total", reason="slow_reader") > 0


@pytest.mark.parametrize("used", [False, True])
def test_a_client_that_stops_reading_cannot_hang_the_shutdown(server, monkeypatch, used):
    monkeypatch.setattr(stream, "STUCK_S", 3600)
    with start_and_stop_reading(server, used) as sock:
        eventually(lambda: server.metric("tickhall_dropped_messages_total", reason="slow_reader"))
        server.stop()
        with pytest.raises(ConnectionError):
            eventually(lambda: not sock.send(b"x"))


def test_a_slow_reader_that_comes_back_has_a_true_board(start_server):
    server = start_server(dynablaster={"tick_ms": 10})
    sock = connect(server, receive_buffer=2048)
    with Bomber(server, "/?game=new", sock=sock) as bomber:
        game_id = bomber.start()["gameId"]
        bomber.socket.recv_flow_control.acquire()
        bomber.send(*["GETMAP"] * 100)
        eventually(lambda: server.metric("tickhall_dropped_messages_total", reason="slow_reader"))
        bomber.socket.recv_flow_control.release()
        tick = server.show(game_id)["tick"]
        eventually(lambda: server.show(game_id)["tick"] > tick + 30)
        server.api("POST", f"/{game_id}/pause")
        eventually(lambda: bomber.send("?") or _error_within(bomber, 1))
        added_up = dict(bomber.board)
        bomber.send("GETMAP")
        bomber.until(lambda frame: len(frame["objects"]) == 143)
        assert bomber.board == added_up


def _error_within(bomber, seconds):
    try:
        while "error" not in bomber.receive(seconds):
            pass
    except TimeoutError:
        return False
    return True


@pytest.mark.parametrize("used", [False, True])
def test_a_peer_that_answers_no_ping_is_dropped_and_one_that_does_is_kept(
    server, monkeypatch, used
):
    monkeypatch.setattr(served, "PING_AFTER_S", 0.05)
    monkeypatch.setattr(served, "PONG_WITHIN_S", 1.0)
    with Bomber(server) as alive, connect(server, used=used) as mute:
        mute.sendall(HANDSHAKE)
        received = b""
        while data := mute.recv(4096):
            received += data
        assert received.partition(b"\r\n\r\n")[2][0] == 0x89
        assert len(alive.start()["objects"]) == 143


@pytest.mark.parametrize("open_socket", [Bomber, over_a_used_connection])
def test_a_flood_does_not_block_pings_and_an_oversize_message_closes(server, open_socket):
    with open_socket(server, "/") as bomber:
        bomber.start()
        bomber.send(*["ACT_UP"] * 1000)
        assert bomber.socket.ping().wait(PATIENCE_S)
        bomber.socket.send("x" * 17_000)
        assert close_code(bomber) == 1009
    eventually(lambda: playing(server) == 0)


def test_shutting_down_tells_players_and_idle_sockets(server):
    with Bomber(server) as player, over_a_used_connection(server, "/") as idle:
        player.start()
        server.stop()
        assert player.error() == "the server is shutting down"
        assert [close_code(player), close_code(idle)] == [1001, 1001]
        with pytest.raises(ConnectionClosed):
            idle.send("START")
