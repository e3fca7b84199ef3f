import socket
import time

import pytest

from tests.support.clients import Miner
from tests.support.waiting import eventually

ROOM = "+----------+\n" + "|..........|\n" * 4 + "+----------+\n"


@pytest.fixture
def game(server):
    return server.create("nuggets", map=ROOM, seed=1, gold_pieces=20)


def test_a_player_gets_ok_grid_gold_and_a_display_in_that_order(game):
    with Miner(game) as miner:
        *words, display = miner.join()
    assert words == ["OK A", "GRID 6 12", "GOLD 0 0 20"]
    assert display.replace("*", ".").replace("@", ".") == "DISPLAY " + ROOM
    assert display.count("@") == 1


def test_a_spectator_gets_no_ok_sees_everything_and_is_replaced_by_the_next(server):
    with Miner(server.udp_port) as first, Miner(server.udp_port) as second:
        assert first.join("SPECTATE")[:-1] == ["GRID 21 79", "GOLD 0 0 250"]
        assert [len(row) for row in first.rows] == [79] * 21
        assert first.ask("KEY h") == "NO a spectator can only quit"
        assert first.join("SPECTATE")[0] == "GRID 21 79"
        second.join("SPECTATE")
        assert first.receive() == "QUIT"
        with Miner(server.udp_port) as player:
            player.join()
            second.until("DISPLAY")
            assert second.where("A") == player.where()
        assert second.ask("KEY Q") == "QUIT"
        assert first.drain() == []


def test_a_spectator_may_turn_player_but_not_the_other_way_round(game):
    with Miner(game) as miner:
        miner.join("SPECTATE")
        assert miner.join()[0] == "OK A"
        assert miner.ask("SPECTATE").startswith("NO ")
        assert miner.ask("KEY h").startswith(("DISPLAY", "GOLD"))


def test_a_repeated_play_gets_the_same_seat(server, game):
    with Miner(game) as miner:
        assert miner.join() == miner.join("PLAY again")
    assert server.show(game)["players"] == [{"id": "A", "name": "tester", "score": 0}]


def test_every_key_of_a_burst_gets_its_display_even_one_sent_with_play(server):
    with Miner(server.create("nuggets", map="cellar")) as miner:
        for message in ["PLAY a", *["KEY h", "KEY l"] * 40]:
            miner.send(message)
        assert len([miner.until("DISPLAY") for _ in range(81)]) == 81
        assert miner.drain() == []


def test_the_27th_player_gets_a_bare_no_until_one_leaves(server):
    miners = [Miner(server.udp_port) for _ in range(27)]
    answers = [miner.join()[0] for miner in miners]
    assert answers == [f"OK {chr(65 + index)}" for index in range(26)] + ["NO"]
    miners[3].send("KEY Q")
    assert miners[3].until("QUIT") == "QUIT"
    assert miners[26].join()[0] == "OK D"
    assert server.metric("tickhall_connections", wire="nuggets") == 26
    for miner in miners:
        miner.socket.close()


def test_nonsense_gets_a_reason_and_costs_no_seat(game):
    with Miner(game) as miner:
        assert miner.ask("HELLO") == "NO unknown message; use PLAY, SPECTATE or KEY"
        assert miner.ask("PLAY ") == "NO PLAY needs a name"
        miner.join()
        assert miner.ask("KEY x") == "NO unknown key"
        assert miner.ask(b"\xff" * 60_000).startswith("NO ")
        assert miner.ask("KEY Q") == "QUIT"


@pytest.mark.parametrize(("rate_limits", "most"), [(True, 2), (False, 20)])
def test_keys_from_a_stranger_get_a_rate_limited_quit(start_server, rate_limits, most):
    with Miner(start_server(rate_limits=rate_limits).udp_port) as stranger:
        for _ in range(20):
            stranger.send("KEY h")
        answers = [stranger.receive(), *stranger.drain(0.5)]
    assert set(answers) == {"QUIT"}
    assert most - 1 <= len(answers) <= most


def test_the_known_port_has_a_new_game_at_once_and_loses_no_play_in_between(server):
    with Miner(server.udp_port) as miner:
        miner.join()
        for _ in range(20):
            miner.send("KEY Q")
            miner.send("PLAY again")
            assert [miner.receive(), miner.receive()] == ["QUIT", "OK A"]
            miner.until("DISPLAY")
    eventually(lambda: len(server.games("state=finished")) == 20)


def test_when_all_players_leave_the_spectator_gets_the_summary_and_the_port_closes(server, game):
    with Miner(game) as player, Miner(game) as spectator:
        spectator.join("SPECTATE")
        player.join("PLAY Ada")
        assert player.ask("KEY Q") == "QUIT"
        assert spectator.until("GAMEOVER") == "GAMEOVER\nA      0 Ada\n"
        assert spectator.drain() == player.drain() == []
        assert server.wait_for(game, "finished")["endpoints"] == {}
        with pytest.raises(ConnectionRefusedError):
            player.ask("PLAY Ada")


def test_silence_removes_a_player_but_not_a_spectator_or_one_who_plays(server):
    game = server.create("nuggets", silence_limit_ms=1000)
    with Miner(game) as silent, Miner(game) as busy, Miner(game) as spectator:
        spectator.join("SPECTATE")
        silent.join()
        busy.join()
        eventually(lambda: busy.send("KEY h") or "QUIT" in silent.drain(0.05))
        assert [one["id"] for one in server.show(game)["players"]] == ["B"]
        assert spectator.until("QUIT", "GAMEOVER").startswith("GAMEOVER")


def test_a_pause_does_not_count_as_silence(server):
    game = server.create("nuggets", silence_limit_ms=1000)
    with Miner(game) as miner:
        miner.join()
        server.api("POST", f"/{game['id']}/pause")
        time.sleep(1.7)
        resumed_at = time.monotonic()
        server.api("POST", f"/{game['id']}/resume")
        assert miner.receive() == "QUIT"
    assert time.monotonic() - resumed_at >= 1


def test_the_operator_can_pause_remove_and_end(server, game):
    with Miner(game) as one, Miner(game) as other:
        one.join()
        server.api("POST", f"/{game['id']}/pause")
        assert one.ask("KEY h") == "NO the game is paused"
        server.api("POST", f"/{game['id']}/resume")
        other.join()
        server.api("DELETE", f"/{game['id']}/players/A")
        assert one.until("QUIT") == "QUIT"
        assert server.api("DELETE", f"/{game['id']}").json["tick"] == 0
        assert other.until("GAMEOVER").count("\n") == 3


def test_shutting_down_is_announced_without_making_clients_exit(server):
    with Miner(server.udp_port) as miner:
        miner.join()
        server.stop()
        assert miner.receive().startswith("NO the server is stopping")


@pytest.mark.parametrize(
    ("host", "written_to"), [("0.0.0.0", "127.0.0.2"), ("::", "127.0.0.2"), ("::", "::1")]
)
def test_replies_leave_from_the_address_that_was_written_to(start_server, host, written_to):
    for address in (written_to, "::1" if host == "::" else "127.0.0.1"):
        try:
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            socket.create_server((address, 0), family=family).close()
        except OSError:
            pytest.skip(f"this machine's loopback has no {address}")
    # A connected socket takes replies from no other address.
    with Miner(start_server(host=host).udp_port, written_to) as miner:
        assert miner.join()[0] == "OK A"


def test_games_take_ports_from_the_range_and_give_them_back(start_server):
    with socket.socket(type=socket.SOCK_DGRAM) as busy:
        busy.bind(("127.0.0.1", 0))
        port = busy.getsockname()[1]
        server = start_server(udp_port_range=f"{port}-{port}")
        refusal = server.api("POST", "", {"game": "nuggets"})
    assert (refusal.status, refusal.json["detail"]) == (
        503,
        f"no UDP port is free in {port}-{port}",
    )
    game = server.create("nuggets")
    assert game["endpoints"]["udp"] == f"127.0.0.1:{port}"
    assert server.api("POST", "", {"game": "nuggets"}).status == 503
    server.api("DELETE", f"/{game['id']}")
    eventually(lambda: server.api("POST", "", {"game": "nuggets"}).status == 201)
