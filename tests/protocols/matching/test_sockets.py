import json

import pytest
from websockets.exceptions import ConnectionClosed

from tests.protocols.matching.support import QUICK, await_waiting, game_of, join, queue
from tests.protocols.private.support import GREETINGS, ask_for_seat, hear, is_seated, opened
from tests.support.clients import Bomber
from tests.support.players import KnownPlayer
from tests.support.waiting import eventually

PATH = "/ws/dynablaster?game=match"
LEAVING = {"dynablaster": '{"command": "QUIT"}', "nuggets": "KEY Q", "hunt": '{"leave": true}'}


@pytest.fixture
def server(plugins, start_server):
    return start_server(matchmaking=QUICK)


def waiting(server, kind, query=""):
    return opened(server, f"/ws/{kind}?game=match{query}", GREETINGS[kind][0])


@pytest.mark.parametrize("kind", GREETINGS)
def test_two_strangers_meet_in_a_game_that_is_theirs_alone(server, kind):
    before = {game["id"] for game in server.games()}
    with waiting(server, kind) as one, waiting(server, kind) as other:
        assert is_seated(kind, hear(one)) and is_seated(kind, hear(other))
        [game] = [game for game in server.games() if game["id"] not in before]
        assert game["needs_invitation"] and "private" not in game
        assert game.get("watching") == ("delayed" if kind == "nuggets" else None)
        assert "needs its invitation" in ask_for_seat(server, kind, f"game={game['id']}")
        room = server.api("GET", f"/{game['id']}/room").json["room"]
        assert room is None or room["starts_in_ms"] is not None
    assert server.metric("tickhall_queue_matches_total", game=kind, group="full") == 1
    eventually(lambda: server.metric("tickhall_connections", wire=kind) == 0)


@pytest.mark.parametrize("kind", GREETINGS)
def test_leaving_or_dropping_cancels_the_place(server, kind):
    with waiting(server, kind) as socket:
        await_waiting(server, kind, 1)
        socket.send(LEAVING[kind])
        await_waiting(server, kind, 0)
        if kind == "dynablaster":
            socket.send(GREETINGS[kind][0])
            await_waiting(server, kind, 1)
        else:
            assert hear(socket) == "QUIT" if kind == "nuggets" else '"left"' in hear(socket)
    with Bomber(server, f"/ws/{kind}?game=match") as dropped:
        await_waiting(server, kind, 0 if GREETINGS[kind][0] else 1)
        dropped.socket.send(GREETINGS[kind][0] or "{}")
        await_waiting(server, kind, 1)
        dropped.drop()
        await_waiting(server, kind, 0)


def test_someone_alone_plays_a_standard_game_with_bots(start_server):
    server = start_server(matchmaking={"fill_after_s": 0.5})
    with Bomber(server, "/websocket/bomberman?game=match") as bomber:
        bomber.send("ACT_UP")
        assert "send START" in (refusal := bomber.receive())["error"] and refusal["message"] == ""
        bomber.send("START", "ACT_UP", "GETMAP")
        game = server.lobby.find(game_of(bomber))
        assert len(bomber.find("AIPlayer")) == 3 and game.settings.round_ms == 120_000
        bomber.send("dance")
        assert "unknown command" in bomber.error()


def test_bots_fill_a_match_beyond_what_its_rules_need(plugins, start_server):
    server = start_server(matchmaking={"fill_after_s": 0})
    with waiting(server, "hunt") as socket:
        game = server.wait_for(json.loads(hear(socket))["game"], "running")
    assert [one["name"] for one in game["players"]] == ["player", "bot 1", "bot 2"]


def test_a_key_gets_its_seat_back_at_the_same_address(start_server):
    server = start_server(matchmaking={"fill_after_s": 0})
    with Bomber(server, f"{PATH}&seat=mine") as first:
        seat = first.start()
        first.drop()
    with Bomber(server, f"{PATH}&seat=mine") as again:
        back = again.start()
    assert (back["gameId"], back["playerId"]) == (seat["gameId"], seat["playerId"])


def test_a_known_player_has_one_place_and_one_seat(server):
    ada = KnownPlayer(server)
    tab = lambda: Bomber(server, f"{PATH}&pass={ada.new_pass()}")  # noqa: E731
    with tab() as first, tab() as second, Bomber(server, PATH) as rival:
        first.send("START")
        await_waiting(server, "dynablaster", 1)
        second.send("START")
        assert "somewhere else" in first.error()
        with pytest.raises(ConnectionClosed, match="4001"):
            first.receive()
        rival.send("START")
        assert (game_id := game_of(second)) == game_of(rival)
        assert [one.player for one in server.lobby.find(game_id).summary.holders] == [ada.id]
        place = join(server, "nuggets", ada.key)
        assert place["state"] == "playing"
        second.send("QUIT")
        eventually(lambda: queue(server, "nuggets", place=place).json["state"] == "waiting")


def test_a_party_waits_for_its_own(server):
    party = "&party=our-own-code&party_size=2"
    with waiting(server, "hunt", party) as one, waiting(server, "hunt"):
        await_waiting(server, "hunt", 2)
        with waiting(server, "hunt", party) as other:
            assert json.loads(hear(one))["game"] == json.loads(hear(other))["game"]
            await_waiting(server, "hunt", 1)


@pytest.mark.parametrize(
    ("query", "why"),
    [
        ("&party=short&party_size=2", "party: must be 8 to 64"),
        ("&party=long-enough", "party_size: must be a whole number from 2 to 2"),
        ("&party=long-enough&party_size=%C2%B2", "party_size: must be"),
        ("&party_size=2", "party: must be"),
    ],
)
def test_a_bad_party_is_refused_in_each_wires_words(server, query, why):
    for kind, start in [("dynablaster", '{"objects"'), ("nuggets", "NO "), ("hunt", '{"type"')]:
        answer = ask_for_seat(server, kind, f"game=match{query}")
        assert answer.startswith(start) and why in answer


def test_an_operator_can_switch_it_off(start_server):
    server = start_server(matchmaking={"enabled": False})
    assert "switched off" in ask_for_seat(server, "dynablaster", "game=match")
    assert queue(server, "dynablaster", "POST").status == 404
    assert not any(
        one["has_queue"] for one in server.request("GET", "/console/games").json["games"]
    )
