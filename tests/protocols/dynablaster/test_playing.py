import json
import socket
import time

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.clients import Bomber
from tests.support.waiting import eventually

BROWSER = "/websocket/bomberman"


@pytest.fixture
def server(start_server):
    return start_server(dynablaster={"tick_ms": 20, "max_bots": 0})


def close_code(bomber):
    with pytest.raises(ConnectionClosed) as closed:
        bomber.until(lambda _: False)
    return closed.value.rcvd.code


def over_a_used_connection(server, path):
    """As a proxy may do it: the upgrade follows a plain request."""
    sock = socket.create_connection((server.host, server.port))
    sock.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
    answer = b""
    while not answer.endswith(b"}\n"):
        answer += sock.recv(4096)
    return Bomber(server, path, sock=sock)


@pytest.mark.parametrize("connect", [Bomber, over_a_used_connection])
@pytest.mark.parametrize("path", ["/ws/dynablaster", "/", BROWSER])
def test_every_command_on_every_path(server, path, connect):
    with connect(server, path) as bomber:
        keys = {"objects", "gameId", "playerId", "message"} if path == BROWSER else {"objects"}
        assert set(bomber.start()) == keys
        me = {"type": "Player", "state": "LIVE", "id": "1", "bombCount": 1, "score": 0}
        assert bomber.board[0, 0] == [me]
        assert bomber.board[1, 1] == [{"type": "Wall", "state": "LIVE"}]
        moves = {"ACT_RIGHT": (1, 0), "ACT_LEFT": (0, 0), "ACT_DOWN": (0, 1), "ACT_UP": (0, 0)}
        for command, place in moves.items():
            bomber.send(command)
            assert set(bomber.receive()) == keys
            assert bomber.find("Player") == {place: me}
        bomber.send("ACT_BOMB")
        bomber.receive()
        assert bomber.board[0, 0][0] == {"type": "Bomb", "state": "LIVE", "owner": "1"}
        added_up = dict(bomber.board)
        bomber.send("GETMAP")
        assert (len(bomber.receive()["objects"]), bomber.board) == (143, added_up)
        bomber.send("QUIT", "GETMAP")
        assert "START" in bomber.error()
        server.wait_for(server.games("game=dynablaster")[0], "finished")
        assert len(bomber.start()["objects"]) == 143
    eventually(lambda: not server.games("game=dynablaster&state=running"))
    eventually(lambda: server.metric("tickhall_connections", wire="dynablaster") == 0)


def test_the_browser_client_finds_the_frame_in_message(server):
    with Bomber(server, BROWSER) as bomber:
        bomber.send("GETMAP")
        assert bomber.receive()["message"] == ""
        frame = bomber.start()
    assert json.loads(frame["message"]) == {"objects": frame["objects"]}
    assert (server.show(frame["gameId"])["game"], frame["playerId"]) == ("dynablaster", "1")


@pytest.mark.parametrize("connect", [Bomber, over_a_used_connection])
def test_bad_messages_get_errors_in_order_and_the_socket_stays_open(server, connect):
    causes = {
        "{": "not JSON",
        "": "not JSON",
        b"": "not JSON",
        b"\xff": "not JSON",
        "[]": '"command"',
        '{"command": 5}': '"command"',
        '{"command": "JUMP"}': "JUMP",
        '{"command": "ACT_UP"}': "START",
        '{"command": "QUIT"}': "START",
        '{"x":' + "[" * 9000: "nests over 32 deep",
    }
    with connect(server, "/ws/dynablaster") as bomber:
        for message in causes:
            bomber.socket.send(message)
        for cause in causes.values():
            frame = bomber.receive()
            assert (frame["objects"], set(frame)) == ([], {"objects", "error"})
            assert cause in frame["error"]
        bomber.socket.send('{"command": "START", "gameId": 7, "playerId": "9", "message": "hi"}')
        assert len(bomber.receive()["objects"]) == 143


def test_a_second_start_does_nothing_and_a_still_board_sends_nothing(server):
    with Bomber(server) as bomber:
        bomber.start()
        bomber.send("START")
        with pytest.raises(TimeoutError):
            bomber.receive(timeout=0.3)
    assert len(server.games("game=dynablaster")) == 1


def test_friends_share_a_game_until_the_last_one_leaves(start_server):
    server = start_server()
    with Bomber(server, "/?game=new") as host:
        game = server.show(host.start()["gameId"])
        path = game["endpoints"]["websocket"].removeprefix(f"ws://127.0.0.1:{server.port}")
        friends = [Bomber(server, path) for _ in range(4)]
        first_frames = [friend.start() for friend in friends]
        assert first_frames[3]["error"] == "the game is full"
        host.until(lambda _: len(host.find("Player")) == 4 and not host.find("AIPlayer"))
        friends[0].drop()
        host.until(lambda _: len(host.find("AIPlayer")) == 1)
        assert len(friends[3].start()["objects"]) == 143
    for friend in friends:
        assert server.show(game)["state"] == "running"
        friend.socket.close()
    server.wait_for(game, "finished")


def test_a_solo_game_an_unknown_one_and_another_kind_refuse_joiners(server):
    with Bomber(server) as solo:
        solo.start()
        nuggets, game = server.games()
        assert game["endpoints"] == {}
        for game_id, cause in ((game["id"], "solo"), ("x", "no live"), (nuggets["id"], "no live")):
            with Bomber(server, f"/?game={game_id}") as joiner:
                assert cause in joiner.start()["error"]


@pytest.mark.parametrize("connect", [Bomber, over_a_used_connection])
def test_a_key_takes_its_seat_back_after_a_drop_and_from_a_live_connection(server, connect):
    with connect(server, "/?seat=k") as first:
        seat = first.start()
        first.send("ACT_RIGHT")
        assert set(first.receive()) == {"objects"}
        first.drop()
    eventually(lambda: server.metric("tickhall_connections", wire="dynablaster") == 0)
    with connect(server, "/?seat=k") as second, Bomber(server, "/?seat=k") as third:
        again = second.start()
        assert (again["gameId"], again["playerId"]) == (seat["gameId"], seat["playerId"])
        assert list(second.find("Player")) == [(1, 0)]
        assert third.start()["gameId"] == seat["gameId"]
        assert (second.error(), close_code(second)) == ("another connection took your seat", 4001)
        third.send("ACT_LEFT")
        third.until(lambda _: (0, 0) in third.find("Player"))
        with Bomber(server, "/?seat=other") as stranger:
            assert stranger.start()["gameId"] != seat["gameId"]


def test_a_held_seat_is_given_up_in_the_end(start_server):
    server = start_server(dynablaster={"seat_hold_ms": 500})
    with Bomber(server, "/?seat=k") as bomber:
        game_id = bomber.start()["gameId"]
        dropped_at = time.monotonic()
    server.wait_for(game_id, "finished")
    assert time.monotonic() - dropped_at >= 0.5
    with Bomber(server, "/?seat=k") as bomber:
        assert bomber.start()["gameId"] != game_id


def test_quit_frees_a_keyed_seat_at_once(server):
    with Bomber(server, "/?seat=k") as bomber:
        game_id = bomber.start()["gameId"]
        bomber.send("QUIT")
    assert server.wait_for(game_id, "finished")["players"][0]["id"] == "1"


@pytest.mark.parametrize(("path", "words"), [("", "has ended"), ("/players/1", "removed")])
def test_a_client_is_told_what_the_operator_did(server, path, words):
    game = server.create("dynablaster")
    with Bomber(server, f"/?game={game['id']}") as bomber:
        bomber.start()
        assert server.api("DELETE", f"/{game['id']}{path}").status == 200
        assert words in bomber.error()
        assert close_code(bomber) == 1000


def test_a_name_is_cut_and_made_printable(server):
    with Bomber(server, "/?game=new&name=Zo%C3%AB%1B" + "x" * 60) as bomber:
        game = server.show(bomber.start()["gameId"])
    assert game["players"][0]["name"] == "Zoë_" + "x" * 46
