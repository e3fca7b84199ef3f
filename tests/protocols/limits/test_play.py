"""Limits on seats, games and messages, each refused in its wire's own form."""

import socket
import time
from functools import partial

import pytest
import trio
from websockets.exceptions import ConnectionClosed

from protocols.transport.stream import LeanStream
from tests.protocols.dynablaster.test_playing import close_code
from tests.protocols.limits.support import STRICT, refusals, status_and_detail
from tests.protocols.nuggets.test_websocket import SocketMiner
from tests.protocols.test_transport import HANDSHAKE
from tests.support.clients import Bomber, Miner
from tests.support.waiting import PATIENCE_S, eventually


def test_seats_are_counted_over_all_wires_until_they_are_given_up(start_server):
    server = start_server(limits={**STRICT, "seats_per_address": 2})
    why = "your address has too many seats (limits.seats_per_address)"
    with Bomber(server) as bomber, Miner(server.udp_port) as miner:
        bomber.start()
        miner.join()
        with Bomber(server) as late, Miner(server.cs50_port) as udp, SocketMiner(server) as web:
            assert late.start()["error"] == why
            assert (udp.ask("SPECTATE"), web.ask("PLAY a")) == (f"ERROR {why}", f"NO {why}")
            assert miner.join()[0] == "OK A"
            assert refusals(server, "seats_per_address") == 3
            assert len(server.games("game=dynablaster")) == 1
            miner.ask("KEY Q")
            assert "error" not in late.start()


def test_a_held_seat_counts_and_its_owner_can_come_back_at_the_limit(start_server):
    server = start_server(limits={**STRICT, "seats_per_address": 1})
    with Bomber(server, "/?seat=k") as first:
        game_id = first.start()["gameId"]
    with Bomber(server) as other, Bomber(server, "/?seat=k") as back:
        assert "seats_per_address" in other.start()["error"]
        assert back.start()["gameId"] == game_id


def test_an_address_starts_so_many_games_and_may_still_join_others(start_server):
    server = start_server(limits={**STRICT, "games_per_address": 1})
    shared = server.create("dynablaster")
    with Bomber(server) as first, Bomber(server) as second:
        first.start()
        assert "limits.games_per_address" in second.start()["error"]
        with SocketMiner(server, "?game=new") as miner:
            assert "limits.games_per_address" in miner.ask("PLAY a")
        with Bomber(server, f"/?game={shared['id']}") as guest:
            assert "error" not in guest.start()
        first.send("QUIT", "GETMAP")
        first.error()
        assert "error" not in second.start()
    assert refusals(server, "games_per_address") == 2


def test_starting_and_quitting_without_end_is_slowed(start_server):
    server = start_server(limits={**STRICT, "joins_per_minute": 3})
    with Bomber(server) as bomber:
        bomber.send(*["START", "QUIT"] * 4)
        assert "limits.joins_per_minute" in bomber.error()
    assert len(server.games("game=dynablaster")) == 3


def test_a_full_server_refuses_games_and_keeps_its_own_ports_open(start_server):
    server = start_server(limits={"games": 3})
    game = server.create("arena")
    answer = server.api("POST", "", {"game": "arena"})
    assert (answer.status, "limits.games" in answer.json["detail"]) == (503, True)
    with Bomber(server) as bomber, Miner(server.udp_port) as miner:
        assert "the server is full" in bomber.start()["error"]
        for _ in range(2):
            assert miner.join()[0] == "OK A"
            miner.ask("KEY Q")
    assert (refusals(server, "games"), server.request("GET", "/readyz").status) == (2, 200)
    server.api("DELETE", f"/{game['id']}")
    eventually(lambda: server.api("POST", "", {"game": "arena"}).status == 201)


@pytest.mark.parametrize("wire", ["udp", "websocket"])
def test_a_nuggets_flood_is_dropped_with_one_reason_and_only_for_the_flooder(start_server, wire):
    server = start_server(limits={"messages_per_second": 10})
    flooder = Miner(server.udp_port) if wire == "udp" else SocketMiner(server)
    with flooder, Miner(server.udp_port) as other:
        flooder.join()
        for _ in range(100):
            flooder.send("KEY x")
        answers = [flooder.receive(), *flooder.drain(0.5)]
        assert answers.count("NO too many messages (limits.messages_per_second)") in (1, 2)
        dropped = 100 - answers.count("NO unknown key")
        assert 60 <= dropped == refusals(server, "messages_per_second")
        assert other.join()[0] == "OK B"
        assert flooder.join()[-1].startswith("DISPLAY")


def test_a_dynablaster_flood_gets_an_error_and_then_the_door(start_server):
    server = start_server(limits={"messages_per_second": 10})
    with Bomber(server) as bomber:
        bomber.start()
        bomber.send(*["ACT_UP"] * 50)
        assert bomber.error() == "too many messages (limits.messages_per_second)"
        with pytest.raises(ConnectionClosed):
            bomber.send(*["ACT_UP"] * 100_000)
        assert close_code(bomber) == 1008
    eventually(lambda: server.games("game=dynablaster&state=finished"))
    assert server.metric("tickhall_errors_total") == 0


def test_the_size_of_a_message_is_a_setting(start_server):
    with Bomber(start_server(limits={"message_bytes": 300})) as bomber:
        bomber.socket.send('{"command": "START"}'.ljust(300))
        assert len(bomber.receive()["objects"]) == 143
        bomber.socket.send(" " * 301)
        assert close_code(bomber) == 1009


def test_idle_sockets_are_closed_but_not_spectators_or_those_in_a_pause(start_server):
    server = start_server(limits={"idle_s": 1})
    with Bomber(server, "/?game=new") as paused, SocketMiner(server) as spectator:
        spectator.join("SPECTATE")
        server.api("POST", f"/{paused.start()['gameId']}/pause")
        with Bomber(server) as idle, SocketMiner(server) as unseated, Bomber(server) as busy:
            idle.start()
            for _ in range(15):
                busy.send("START")
                time.sleep(0.1)
            assert (close_code(idle), unseated.close_code()) == (1008, 1008)
            assert refusals(server, "idle_s") == 2
        assert spectator.join("SPECTATE")[0].startswith("GRID")
        assert paused.socket.ping().wait(PATIENCE_S)


def test_a_relayed_socket_counts_against_its_own_address(start_server):
    server = start_server(limits={"connections_per_address": 1})

    def relay(peer):
        near, far = socket.socketpair()
        near.settimeout(PATIENCE_S)
        serve = partial(trio.lowlevel.spawn_system_task, server.listener.serve_relayed)
        server.call(lambda: serve(LeanStream(far), peer))
        return near

    with relay("192.0.2.1:1000") as first:
        first.sendall(HANDSHAKE)
        assert first.recv(4096).startswith(b"HTTP/1.1 101")
        with relay("192.0.2.1:1001") as second, relay("127.0.0.1:1002") as proxied:
            proxied.sendall(HANDSHAKE[:-2] + b"X-Forwarded-For: 192.0.2.1\r\n\r\n")
            assert status_and_detail(second)[0] == status_and_detail(proxied)[0] == 429
    assert refusals(server, "connections_per_address") == 2
