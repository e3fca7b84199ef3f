"""A seat knows its player on every wire, and a result says so."""

import time
import zlib

import pytest
from itsdangerous import TimestampSigner
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.clients import Bomber, Miner
from tests.support.players import KnownPlayer, await_a_tick, duel, leaderboard
from tests.support.waiting import PATIENCE_S, eventually


def holders(server, game_id):
    ended = server.api("DELETE", f"/{game_id}").json
    return {one["player"]: one["seat"] for one in ended.get("holders", ())}


def open_socket(server, path):
    return connect(f"ws://{server.host}:{server.port}{path}", proxy=None)


def test_a_duel_moves_ratings_and_has_a_replay_that_names_no_id(server):
    ada, bob = KnownPlayer(server), KnownPlayer(server, "Bob")
    won, lost = ada.played(game_id := duel(server, ada, bob)), bob.played(game_id)
    assert won["rating_change"] > 0 > lost["rating_change"]
    assert (won["quit"], lost["quit"], lost["place"]) == (False, True, lost["players"])
    assert ada.stats() == {
        "game": "dynablaster",
        "played": 1,
        "best": won["score"],
        "rating": won["rating"],
        "rank": 1,
        "rated_games": 1,
        "wins": 1,
    }
    (row,) = leaderboard(server, "around=me&limit=1", token=bob.key)["standings"]
    assert (row["rank"], row["player"], row["rating"]) == (2, bob.id, lost["rating"])
    assert {"Ada", "Bob"} <= {one["name"] for one in server.show(game_id)["players"]}
    replay = server.request("GET", won["replay"].removeprefix(server.url), token=None).data
    unpacked = zlib.decompress(replay.partition(b"\n")[2])
    assert b"Ada" in unpacked and ada.id.encode() not in unpacked


@pytest.mark.parametrize("own", [{"kill_points": 999}, {"seed": 1}], ids=str)
def test_a_game_with_settings_of_its_own_is_only_history(server, own):
    ada, bob = KnownPlayer(server), KnownPlayer(server)
    assert ada.played(duel(server, ada, bob, **own))["rating"] is None
    assert (ada.stats()["played"], ada.stats()["best"], ada.stats()["rank"]) == (1, None, None)


def test_the_settings_of_the_consoles_games_are_standard(server):
    ada, bob = KnownPlayer(server), KnownPlayer(server)
    rounds = server.lobby.kinds["dynablaster"].room_settings
    assert rounds and ada.played(duel(server, ada, bob, **rounds))["rating"] > 0


def test_a_solo_game_sets_a_best_and_no_rating(server):
    headers = {"Authorization": f"bearer {(ada := KnownPlayer(server)).key}"}
    with Bomber(server, "/?seat=solo", additional_headers=headers) as bomber:
        await_a_tick(server, game_id := bomber.start()["gameId"])
        bomber.send("QUIT")
        played = ada.played(game_id)
    assert (played["personal_best"], played["rating"], played["quit"]) == (True, None, False)


def test_a_seat_stays_its_first_players(server):
    ada, bob, game_id = KnownPlayer(server), KnownPlayer(server), server.create("dynablaster")["id"]
    with ada.sit(game_id, "&seat=k"), Bomber(server, "/?seat=k") as guest:
        seat = guest.start()["playerId"]
        with bob.sit(game_id, "&seat=k"):
            assert holders(server, game_id) == {ada.id: seat}


def test_nuggets_knows_players_on_both_wires(server):
    ada, zoe, game = KnownPlayer(server), KnownPlayer(server, "Zoë"), server.create("nuggets")
    path = f"/ws/nuggets?game={game['id']}&pass={ada.new_pass()}"
    with open_socket(server, path) as socket, Miner(game) as miner, Miner(game) as stranger:
        socket.send("PLAY Ada")
        assert socket.recv(PATIENCE_S) == "OK A"
        forged = ada.id + zoe.new_pass()[12:]
        assert stranger.ask(f"PLAY {forged}") == "NO that is not a pass of this server"
        for _ in range(2):
            miner.send(f"PLAY {zoe.new_pass()}")
        assert miner.receive() == "OK B"
        assert [one["name"] for one in server.show(game)["players"]] == ["Ada", "Zo__"]
        assert holders(server, game["id"]) == {ada.id: "A", zoe.id: "B"}


def test_the_stock_wire_knows_its_player(plugins, start_server):
    ada = KnownPlayer(server := start_server())
    game_id = server.create("hunt")["id"]
    with open_socket(server, f"/ws/hunt?game={game_id}&pass={ada.new_pass()}"):
        (seated,) = eventually(lambda: server.show(game_id)["players"])
        assert (seated["name"], holders(server, game_id)) == ("Ada", {ada.id: seated["id"]})
    assert leaderboard(server, kind="hunt")["standings"] == []


def test_a_socket_with_a_bad_credential_is_told_so(server, monkeypatch):
    ada, bob = KnownPlayer(server), KnownPlayer(server)
    with monkeypatch.context() as patch:
        patch.setattr(TimestampSigner, "get_timestamp", lambda _: int(time.time()) - 121)
        expired = ada.new_pass()
    orphaned = bob.new_pass()
    bob.call("DELETE")
    for query, key, words in [
        (f"pass={expired}", "", b"expired"),
        (f"pass={orphaned}", "", b"deleted"),
        (f"pass={ada.key}", "", b"not a pass"),
        ("", bob.key, b"not the key"),
    ]:
        with pytest.raises(InvalidStatus) as refusal:
            Bomber(server, f"/?{query}", additional_headers={"Authorization": f"Bearer {key}"})
        assert refusal.value.response.status_code == 401
        assert words in refusal.value.response.body
    assert server.request("GET", "/api/v1/players/me", token=ada.new_pass()).status == 401


@pytest.mark.parametrize("header", ["Bearer for-the-proxy", "Basic YTpi", "Bearer eyJ.e30.x"])
def test_a_header_that_is_for_someone_else_changes_nothing(server, header):
    with Bomber(server, additional_headers={"Authorization": header}) as bomber:
        assert len(bomber.start()["objects"]) == 143


def test_a_private_game_shows_only_in_its_players_own_history(server):
    ada, eve = KnownPlayer(server), KnownPlayer(server)
    game = server.api("POST", "", {"game": "dynablaster", "private": True}).json
    with ada.sit(game["id"], f"&invitation={game['invitation']}"):
        await_a_tick(server, game["id"])
    assert ada.played(game["id"])["private"]
    for path in ("", "/history"):
        shown = server.request("GET", f"/api/v1/players/{ada.id}{path}", token=eve.key)
        assert shown.status == 200 and game["id"] not in shown.text
    replays = (
        server.api("GET", f"/{game['id']}/replay", token=key) for key in (ada.key, eve.key, None)
    )
    assert [answer.status for answer in replays] == [200, 403, 403]
