"""Waiting rooms and rematches, over real sockets and the API."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.sync.client import connect

from tests.support.clients import Bomber, Miner
from tests.support.waiting import eventually

OPENS = "/ws/dynablaster?game=new&room=1&seat=ada&name=Ada"


def room_of(server, game):
    return server.api("GET", f"/{game}/room", token=None).json["room"]


@pytest.mark.long
def test_only_a_seated_player_or_the_admin_has_a_say(server):
    with Bomber(server, OPENS) as ada:
        game = ada.start()["gameId"]
        room = room_of(server, game)
        assert room["players"][0] == {"id": "1", "name": "Ada", "built_in": False}
        assert room["bot_choices"] == ["builtin:easy", "builtin:medium", "builtin:hard"]
        for token, status in ((None, 401), ("eve", 403)):
            assert server.api("POST", f"/{game}/room/start", token=token).status == status
            change = server.api("PATCH", f"/{game}/room", {"bots": "builtin"}, token=token)
            assert (change.status, change.json["field"]) == (status, "Authorization")
        wrong = server.api("PATCH", f"/{game}/room", {"bots": "builtin:eazy"}, token="ada")
        assert (wrong.status, wrong.json["field"]) == (400, "bots")
        assert "did you mean builtin:easy" in wrong.json["detail"]
        assert room_of(server, game)["starts_in_ms"] is None
        changed = server.api("PATCH", f"/{game}/room", {"bots": "builtin"})
        assert changed.json["room"]["bots"] == "builtin:hard"
        assert server.api("POST", f"/{game}/rematch", token=None).status == 409
        server.api("POST", f"/{game}/room/start", token="ada")
        server.wait_for(game, "running")
        assert room_of(server, game) is None
        assert server.api("POST", f"/{game}/room/start", token="ada").status == 409
    assert server.api("GET", "/0123/room").status == 404
    assert server.api("POST", "/0123/rematch", token=None).status == 404


def test_only_a_game_with_a_room_is_timed(server):
    with Bomber(server, OPENS) as ada, Bomber(server, "/?game=new") as other:
        games = [server.lobby.games[one.start()["gameId"]] for one in (ada, other)]
        assert [game.settings.round_ms for game in games] == [120_000, 0]
        assert room_of(server, games[1].id) is None


def test_a_waiting_player_is_not_taken_for_silent_on_any_wire(start_server):
    server = start_server(limits={"idle_s": 0.2}, nuggets={"silence_limit_ms": 200})
    url = f"ws://127.0.0.1:{server.port}/ws/nuggets?game=new&room=1&tell=game"
    with Bomber(server, OPENS) as ada, connect(url, proxy=None) as host:
        ada.start()
        host.send("PLAY Ada")
        game = host.recv().removeprefix("GAME ")
        with Miner(server.show(game)) as miner:
            miner.join("PLAY Bo")
            miner.send("KEY l")
            time.sleep(1)
            names = [one["name"] for one in room_of(server, game)["players"]]
            assert (names, server.show(game)["tick"]) == (["Ada", "bot B", "bot C", "Bo"], 0)
        ada.send("GETMAP")
        assert len(ada.receive()["objects"]) == 143


def test_a_private_games_room_and_rematch_need_its_invitation(server):
    invited = {"token": None, "headers": {"Tickhall-Invitation": (secret := "s" * 20)}}
    with Bomber(server, f"/?game=private&invitation={secret}&room=1&watching=closed") as ada:
        game = ada.start()["gameId"]
        assert server.api("GET", f"/{game}/room", token=None).status == 403
        assert server.api("GET", f"/{game}/room", **invited).json["room"]["players"]
    server.wait_for(game, "finished")
    assert server.api("POST", f"/{game}/rematch", token=None).status == 403
    again = server.api("POST", f"/{game}/rematch", **invited).json["id"]
    assert server.api("GET", f"/{again}", token=None).status == 403
    assert server.api("GET", f"/{again}", **invited).json["watching"] == "closed"


@pytest.mark.parametrize("link", ["", "é", "a" * 401, 5])
def test_what_is_no_link_gets_no_code(server, link):
    answer = server.request("POST", "/console/qr-code", json.dumps({"link": link}).encode())
    assert (answer.status, answer.json["field"]) == (400, "link")


@pytest.mark.long
def test_a_room_moves_with_its_game_and_all_nodes_give_one_rematch(redis, start_server):
    nodes = [start_server(store=redis.url, dynablaster={"round_ms": 500}) for _ in range(3)]
    with Bomber(nodes[2], OPENS) as ada:
        game = ada.start()["gameId"]
        eventually(lambda: nodes[0].api("GET", f"/{game}/room").status == 200)
        nodes[0].api("PATCH", f"/{game}/room", {"bots": "builtin:easy"}, token="ada")
        nodes.pop().stop()
    with Bomber(nodes[0], f"/?game={game}&seat=ada") as ada:
        assert ada.start()["playerId"] == "1"
        assert nodes[1].api("POST", f"/{game}/room/start", token="ada").status == 200
        assert ada.error() == "the game has ended"
    assert nodes[0].wait_for(game, "finished")["tick"] == 2
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda at: at.api("POST", f"/{game}/rematch", token=None), nodes * 4)
        (again,) = {answer.json["id"] for answer in answers}
    assert [room_of(node, again)["bots"] for node in nodes] == ["builtin:easy"] * 2
    assert [one["id"] for one in nodes[0].games("game=dynablaster&state=live")] == [again]
