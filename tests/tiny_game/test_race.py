import json

from websockets.sync.client import connect

from tests.support.three_games import verify
from tests.support.waiting import PATIENCE_S
from tests.tiny_game import wire
from tests.tiny_game.rules import Race
from tickhall.server.kinds import GAMES, Registration


def test_one_line_gives_a_game_the_api_recovery_and_replays(start_server, monkeypatch, tmp_path):
    monkeypatch.setitem(GAMES, "race", Registration(Race, wire.host))
    server = start_server(data_dir=tmp_path)
    assert server.api("POST", "", {"game": "race", "settings": {"goal": 1}}).status == 400
    assert "RaceSettings" in server.request("GET", "/api/v1/openapi.json").text
    game = server.create("race", goal_steps=30)

    with connect(game["endpoints"]["websocket"] + "&seat=mine", proxy=None) as racer:
        assert json.loads(racer.recv(PATIENCE_S)) == {"A": 0}
        racer.send("roll")
        places = json.loads(racer.recv(PATIENCE_S))
        assert 1 <= places["A"] <= 6
    server.stop()

    server = start_server(data_dir=tmp_path)
    with connect(server.show(game)["endpoints"]["websocket"] + "&seat=mine", proxy=None) as racer:
        assert json.loads(racer.recv(PATIENCE_S)) == places
        while places["A"] < 30:
            racer.send("roll")
            places = json.loads(racer.recv(PATIENCE_S))
    assert server.wait_for(game, "finished")["players"][0]["score"] == places["A"]
    verify(server, game["id"])
