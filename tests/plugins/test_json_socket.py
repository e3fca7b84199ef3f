import json
import time

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.plugins import hunt_variants
from tests.plugins.hunter import Hunter
from tests.support.plugins import HUNTS
from tests.support.three_games import verify
from tests.support.waiting import PATIENCE_S, eventually

pytestmark = pytest.mark.usefixtures("plugins")


def closing_code(hunter):
    with pytest.raises(ConnectionClosed) as closed:
        hunter.receive()
    return closed.value.rcvd.code


@pytest.mark.parametrize("kind", HUNTS)
def test_two_clients_play_a_whole_game_in_any_cadence(server, kind):
    game = server.create(kind, goal_points=7)
    assert game["endpoints"] == {
        "websocket": f"ws://{server.host}:{server.port}/ws/{kind}?game={game['id']}"
    }
    with Hunter(server, f"game={game['id']}&name=Ada", kind) as ada:
        assert (ada.sit()["state"], ada.game, ada.seat) == ("waiting", game["id"], "A")
        with Hunter(server, f"game={game['id']}&name=B%07ob", kind) as bob:
            assert [one["name"] for one in bob.sit()["players"]] == ["Ada", "B_ob"]
            ada.until("view", lambda view: view["state"] == "running")
            bob.claim(7)
            for hunter in (ada, bob):
                assert hunter.until("end")["reason"] == "finished"
                assert hunter.received[-2]["players"][1]["score"] == 7
                assert closing_code(hunter) == 1000
    assert server.wait_for(game, "finished")["players"][1]["score"] == 7
    verify(server, game["id"])


def test_a_refused_join_sends_the_players_nothing(server):
    game = server.create("hunt-turns", bots=["builtin:asleep"] * 2)
    with Hunter(server, f"game={game['id']}", "hunt-turns") as ada:
        ada.sit()
        with Hunter(server, f"game={game['id']}", "hunt-turns") as late:
            assert late.receive()["reason"] == "refused"
        ada.act(type="claim", points=1)
        assert ada.score_in(ada.receive()) == 1


def test_a_view_says_who_is_built_in_and_whose_turn_it_is(plugins, start_server):
    plugins.install(hunt_variants.ENTRY_POINTS)
    server = start_server(limits={"idle_s": 1})
    with Hunter(server) as solo:
        view = solo.until("view", lambda view: len(view["players"]) == 2)
        assert [one["built_in"] for one in view["players"]] == [False, True]
    with Hunter(server, "game=new", "in-turns") as ada:
        assert not ada.sit()["can_act"]
        with Hunter(server, f"game={ada.game}", "in-turns") as bob:
            assert not bob.sit()["can_act"]
            ada.until("view", lambda view: view["can_act"])
            for _ in range(15):  # She thinks for longer than a socket may be silent.
                ada.socket.send("{}")
                time.sleep(0.1)
            ada.act(type="walk", by=1)
            assert bob.until("view", lambda view: view["tick"] == 1)["can_act"]
            assert closing_code(bob) == 1008


def test_a_seat_sees_its_own_secret_and_a_watcher_sees_none(server):
    game = server.create("hunt", seed=3)
    with (
        Hunter(server, f"game={game['id']}&scenes=1") as ada,
        connect(f"ws://{server.host}:{server.port}/ws/watch/{game['id']}", proxy=None) as watcher,
    ):
        view = ada.sit()
        assert view["scene"]["status"] == f"Your goal is cell {view['view']['goal']}"
        assert view["scene"]["controls"][0]["action"] == {"type": "walk", "by": -1}
        _, frame = (json.loads(watcher.recv(PATIENCE_S)) for _ in range(2))
    assert (frame["scene"]["status"], "controls" in frame["scene"]) == ("Watching", False)
    assert [sprite.get("text") for sprite in frame["scene"]["sprites"]] == [None]


def test_the_plain_address_is_a_solo_game_against_bots_which_ends_when_one_leaves(server):
    with Hunter(server) as ada:
        ada.sit()
        view = ada.until("view", lambda view: view["players"][-1]["score"] > 0)
        assert [one["name"] for one in view["players"]] == ["player", "bot 1"]
        with Hunter(server, f"game={ada.game}") as stranger:
            assert stranger.receive()["text"] == "this is a solo game"
        ada.socket.send('{"leave": true}')
        assert (ada.until("end")["reason"], closing_code(ada)) == ("left", 1000)
    server.wait_for(ada.game, "finished")


def test_a_shared_game_ends_with_its_last_client_and_an_operators_game_does_not(server):
    made = server.create("hunt")
    with Hunter(server, "game=new") as ada, Hunter(server, f"game={made['id']}") as guest:
        assert (ada.sit()["state"], guest.sit()["state"]) == ("waiting", "waiting")
        with Hunter(server, f"game={ada.game}") as bob:
            bob.sit()
        eventually(lambda: len(server.show(ada.game)["players"]) == 1)
        assert server.show(ada.game)["state"] == "running"
    server.wait_for(ada.game, "finished")
    assert (
        eventually(lambda: not (now := server.show(made))["players"] and now)["state"] == "waiting"
    )


def test_a_key_takes_its_seat_back_after_a_drop_a_restart_and_from_another_socket(
    start_server, tmp_path
):
    server = start_server(data_dir=tmp_path)
    game = server.create("hunt-turns", bots=["builtin:asleep"])
    with Hunter(server, f"game={game['id']}&seat=k", "hunt-turns") as ada:
        goal = ada.sit()["view"]["goal"]
        ada.claim(5)
    with Hunter(server, "seat=k", "hunt-turns") as back:
        assert back.score_in(back.sit()) == 5
        server.stop()
        assert (back.until("end")["reason"], closing_code(back)) == ("shutdown", 1001)
    server = start_server(data_dir=tmp_path)
    with Hunter(server, "seat=k", "hunt-turns") as again:
        assert (again.sit()["view"]["goal"], again.seat) == (goal, ada.seat)
        with Hunter(server, "seat=k", "hunt-turns") as newest:
            newest.sit()
            assert (again.until("end")["reason"], closing_code(again)) == ("replaced", 4001)
            view = newest.claim(1, total=6)
    assert (view["tick"], view["view"]["places"]["A"]) == (2, 0)  # The bot is still asleep.


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("walk", "not JSON"),
        (b"\xff", "not JSON"),
        ("[]", 'send {"action"'),
        ("{}", 'send {"action"'),
        ('{"type": "walk", "by": 1}', 'send {"action"'),
        ('{"action": null}', "not an action"),
        ('{"action": {"type": "fly"}}', "'fly'"),
        ('{"action": {"type": "walk", "by": 2}}', "$.by"),
        ('{"action": {"type": "claim", "points": 18446744073709551616}}', "too large"),
        ("[" * 100, "limits.json_depth"),
    ],
)
def test_a_bad_message_is_explained_and_never_reaches_the_rules(server, message, cause):
    with Hunter(server) as ada:
        ada.sit()
        ada.socket.send(message)
        assert cause in ada.until("error")["error"]
        ada.claim(500)
    assert server.metric("tickhall_refused_messages_total", game="hunt") == 1
    assert server.metric("tickhall_errors_total") == 0


def test_a_refusal_says_why(start_server):
    server = start_server(limits={"games_per_address": 1, "exempt_addresses": []})
    full, other = server.create("hunt", bots=["builtin"] * 3), server.create("arena")
    with Hunter(server) as first:
        first.sit()
        for query, cause in [
            (f"game={full['id']}", "the hunt is full"),
            (f"game={other['id']}", "there is no live Hunt game"),
            ("", "limits.games_per_address"),
        ]:
            with Hunter(server, query) as hunter:
                refusal = hunter.receive()
                assert (refusal["type"], refusal["reason"]) == ("end", "refused")
                assert cause in refusal["text"]
                assert closing_code(hunter) == 1000


def test_a_pause_and_a_removal_are_told(server):
    game = server.create("hunt-turns", bots=["builtin:asleep"])
    with Hunter(server, f"game={game['id']}", "hunt-turns") as ada:
        ada.sit()
        server.api("POST", f"/{game['id']}/pause")
        ada.until("view", lambda view: view["state"] == "paused")
        server.api("DELETE", f"/{game['id']}/players/{ada.seat}")
        assert ada.until("end")["reason"] == "removed"


def test_a_fast_game_waits_for_a_socket_as_for_a_bot(server):
    game = server.create("hunt-replies", bots=["builtin"], pace="fast", tick_ms=60_000)
    with Hunter(server, f"game={game['id']}", "hunt-replies") as ada:
        ada.sit()
        assert [ada.claim(1, total)["tick"] for total in (1, 2, 3)] == [1, 2, 3]


@pytest.mark.parametrize("broken", ["draw", "view"])
def test_a_view_that_cannot_be_shown_ends_that_socket_alone(server, broken):
    game = server.create("hunt", bots=["builtin:asleep"] * 2, broken=broken)
    with Hunter(server, f"game={game['id']}&scenes=1") as ada:
        assert (ada.until("end")["reason"], closing_code(ada)) == ("failed", 1011)
    with (
        connect(f"ws://{server.host}:{server.port}/ws/watch/{game['id']}", proxy=None) as watcher,
        pytest.raises(ConnectionClosed, match="cannot show you this game"),
    ):
        list(watcher)
    before = server.show(game)["tick"]
    eventually(lambda: server.show(game)["tick"] > before)
    assert server.metric("tickhall_errors_total", part="connection") == 1
