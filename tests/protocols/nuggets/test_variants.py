"""The cs50 port and the enhancements, as a client meets them."""

import pytest

from tests.support.clients import Miner
from tests.support.three_games import verify
from tests.support.waiting import eventually


def test_the_cs50_port_byte_for_byte(start_server):
    server = start_server(nuggets={"map": "." * 40, "gold_pieces": 30})
    with Miner(server.cs50_port) as miner, Miner(server.cs50_port) as spectator:
        assert miner.ask("KEY h") == "QUIT you have no seat"
        *words, display = miner.join("PLAY Ada #1")
        assert (words, display[:8], len(display)) == (
            ["OK A", "GRID 1 40", "GOLD 0 0 30"],
            "DISPLAY\n",
            8 + 41,
        )
        assert miner.ask("KEY x") == "ERROR unknown key"
        spectator.join("SPECTATE")
        assert spectator.ask("KEY Q") == "QUIT you left the game"
        miner.send("KEY H")  # Under these rules a run does not stop on gold.
        if "*" in display.partition("@")[2]:  # Or that run has ended the game.
            miner.send("KEY L")
        assert [miner.until("GAMEOVER"), miner.receive()] == [
            "GAMEOVER\nA     30 Ada #1\n",
            "QUIT GAME OVER:\nA     30 Ada #1\n",
        ]
        assert miner.join()[0] == "OK A"


def test_a_full_cs50_game_says_no_and_then_quit(server):
    game = server.create("nuggets", map="..", gold_pieces=1, dialect="cs50")
    with Miner(game) as first, Miner(game) as second:
        first.join()
        assert [second.ask("PLAY b"), second.receive()] == ["NO", "QUIT the game is full"]


def test_built_in_players_give_one_person_a_game_and_its_replay_verifies(server):
    game = server.create("nuggets", map="cellar", built_in_players=5, bot_step_ms=10)
    with Miner(game) as miner:
        miner.join()
        lines = miner.until("GAMEOVER").splitlines()[1:]
    assert (len(lines), sum(int(line.split()[1]) for line in lines)) == (6, 250)
    verify(server, server.wait_for(game, "finished")["id"])


def test_a_player_whose_lifetime_runs_out_is_told_and_the_others_play_on(server):
    game = server.create("nuggets", lifetime_moves=3, food_spots=0)
    with Miner(game) as doomed, Miner(game) as other:
        doomed.join()
        other.join()
        for key in "hlhlhljk":
            doomed.send(f"KEY {key}")
        assert doomed.until("QUIT") == "QUIT"
        assert [one["id"] for one in server.show(game)["players"]] == ["B"]
    assert server.metric("tickhall_errors_total") == 0


@pytest.mark.parametrize("seed", range(3))
def test_all_enhancements_together_survive_a_restart_and_verify(start_server, tmp_path, seed):
    server = start_server(data_dir=tmp_path, udp_port_range=f"{19500 + seed}")
    settings = {
        "map": "random",
        "nonconvex_rooms_percent": 50,
        "obstacle_rooms_percent": 50,
        "status_line": True,
        "teleport_spots": 2,
        "teleport_pairs": 2,
        "sight_range_spots": 6,
        "hearing_range_spots": 9,
        "steal_pieces": 1,
        "treasure_items": 40,
        "lifetime_moves": 5000,
        "built_in_players": 3,
        "bot_step_ms": 20,
    }
    game = server.create("nuggets", seed=seed, rules=("original", "cs50")[seed % 2], **settings)
    with Miner(game) as miner:
        miner.join()
        eventually(lambda: server.show(game)["tick"] > 20)
        server.stop()
        server = start_server(data_dir=tmp_path)
        tick = server.show(game)["tick"]
        eventually(lambda: server.show(game)["tick"] > tick + 20)
    server.api("DELETE", f"/{game['id']}")
    verify(server, game["id"])


def test_every_key_is_answered_on_the_largest_map(server):
    with Miner(server.create("nuggets", map=("." * 254 + "\n") * 256)) as miner:
        assert len(miner.join()[-1]) == 8 + 255 * 256
        for key in "HLJK":
            miner.send(f"KEY {key}")
            assert miner.until("DISPLAY").count("@") == 1
