import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from protocols.nuggets import wire
from tests.support.clients import Miner
from tests.support.waiting import PATIENCE_S, eventually

ROOM = ("." * 12 + "\n") * 4


class SocketMiner(Miner):
    def __init__(self, server, query=""):
        url = f"ws://127.0.0.1:{server.port}/ws/nuggets{query}"
        self.socket = connect(url, proxy=None, max_queue=None).__enter__()

    def send(self, message):
        self.socket.send(message)

    def receive(self, timeout=PATIENCE_S):
        return self.socket.recv(timeout)

    def close_code(self):
        with pytest.raises(ConnectionClosed) as closed:
            self.until("nothing")
        return closed.value.rcvd.code


@pytest.mark.parametrize("dialect", ["original", "cs50"])
def test_a_socket_gets_the_very_messages_that_udp_gets(server, dialect):
    games = [
        server.create("nuggets", map=ROOM, seed=3, gold_pieces=20, dialect=dialect) for _ in "ab"
    ]
    script = ["HELLO", "KEY h", "PLAY Ada #1", "KEY x", *(f"KEY {key}" for key in "hjLK"), "KEY Q"]
    heard = []
    for miner in (Miner(games[0]), SocketMiner(server, f"?game={games[1]['id']}")):
        with miner:
            heard.append([])
            for message in script:
                heard[-1].append(miner.ask(message))
                while heard[-1][-1].startswith(("OK", "GRID", "GOLD")):
                    heard[-1].append(miner.receive())
    assert heard[0] == heard[1]
    assert heard[0][2] == "OK A"


def test_with_no_query_it_plays_beside_the_udp_players_of_the_known_port(server):
    with Miner(server.udp_port) as udp, SocketMiner(server) as web:
        udp.join()
        assert web.join("SPECTATE")[-1].count("A") == 2  # One is in the word DISPLAY.
        assert web.join()[0] == "OK B"
        server.api("DELETE", f"/{server.games()[0]['id']}")
        assert web.until("GAMEOVER") == udp.until("GAMEOVER")
        assert web.close_code() == 1000
    with SocketMiner(server) as web:
        assert web.join()[0] == "OK A"


def test_a_new_game_an_unknown_one_and_a_full_one(server):
    with SocketMiner(server, "?game=new") as host, SocketMiner(server, "?game=x") as lost:
        assert host.join()[0] == "OK A"
        assert [game["state"] for game in server.games()] == ["waiting", "running"]
        assert lost.ask("PLAY a") == "NO there is no live Nuggets game 'x'"
    eventually(lambda: server.games("state=finished"))
    tiny = server.create("nuggets", map="..", gold_pieces=1)
    with Miner(tiny) as first, SocketMiner(server, f"?game={tiny['id']}") as second:
        first.join()
        assert (second.ask("PLAY b"), second.close_code()) == ("NO", 1000)


def test_a_key_holds_a_seat_across_a_drop_and_a_restart_but_not_for_ever(
    start_server, tmp_path, monkeypatch
):
    server = start_server(data_dir=tmp_path)
    with SocketMiner(server, "?seat=k") as first, SocketMiner(server, "?seat=k") as second:
        greeting = first.join()
        assert second.join() == greeting
        assert (first.receive(), first.close_code()) == ("QUIT", 4001)
        server.stop()
        assert second.close_code() == 1001
    server = start_server(data_dir=tmp_path)
    with SocketMiner(server, "?seat=k") as third:
        assert third.join() == greeting
        monkeypatch.setattr(wire, "SEAT_HOLD_S", 0.2)
    eventually(lambda: server.games("state=finished"))


def test_silence_removes_a_player_on_a_socket_too(server):
    game = server.create("nuggets", silence_limit_ms=200)
    with SocketMiner(server, f"?game={game['id']}") as miner:
        miner.join()
        assert (miner.receive(), miner.close_code()) == ("QUIT", 1000)


def test_a_new_game_may_have_bots_and_tell_its_id(server):
    with SocketMiner(server, "?game=new&bots=3&tell=game") as miner:
        told, greeting, *_ = miner.join()
        assert greeting == "OK A"
        eventually(lambda: len(server.show(told.removeprefix("GAME "))["players"]) == 4)
    for bots in ("26", "-1", "", "x"):
        with SocketMiner(server, f"?game=new&bots={bots}") as miner:
            assert miner.ask("PLAY a") == "NO bots must be a whole number from 0 to 25"


def test_a_new_game_that_was_only_watched_ends_when_its_maker_leaves(server):
    with SocketMiner(server, "?game=new&tell=game") as miner:
        game_id = miner.join("SPECTATE")[0].removeprefix("GAME ")
    server.wait_for(game_id, "finished")
