import json
import time

import pytest

from tests.protocols.private.support import create, first_answer, hear, next_frame, opened
from tests.support.clients import Bomber, Miner

CLOSED = "this game is closed to watchers"


def test_a_closed_game_is_played_and_replayed_but_not_watched(server):
    game = create(server, "nuggets", watching="closed")
    with opened(server, f"/ws/nuggets?game={game['id']}&seat=mine", "PLAY ann") as player:
        assert hear(player) == "OK A"
        assert first_answer(server, f"/ws/watch/{game['id']}") == CLOSED
        assert first_answer(server, f"/ws/watch/{game['id']}?seat=mine") == CLOSED
        assert first_answer(server, f"/ws/nuggets?game={game['id']}", "SPECTATE") == f"NO {CLOSED}"
        with Miner(game) as miner:
            assert miner.ask("SPECTATE") == f"NO {CLOSED}"
    assert server.api("DELETE", f"/{game['id']}").json["watching"] == "closed"
    assert server.api("GET", f"/{game['id']}/replay", token=None).status == 200


def test_every_watcher_of_a_delayed_game_waits(server):
    game = create(server, "nuggets", watching="delayed", watch_delay_s=1)
    with Miner(game) as player, Miner(game) as spectator:
        began = time.monotonic()
        with opened(server, f"/ws/watch/{game['id']}") as watcher:
            assert spectator.join("SPECTATE")[0] == "GRID 21 79"
            assert not "".join(spectator.rows).strip()
            assert spectator.receive() == "NO this view is delayed by 1 s"
            next_frame(watcher)
            assert time.monotonic() - began >= 1
            assert "*" in spectator.until("DISPLAY")
            began = time.monotonic()
            player.join()
            assert "A" in spectator.until("DISPLAY")
            assert time.monotonic() - began >= 1
            while not next_frame(watcher)["players"]:
                pass


def test_asking_again_shows_nothing_newer_and_the_end_comes_at_once(server):
    game = create(server, "nuggets", watching="delayed", watch_delay_s=600)
    with (
        Miner(game) as player,
        opened(server, f"/ws/watch/{game['id']}") as watcher,
        opened(server, f"/ws/nuggets?game={game['id']}") as spectator,
    ):
        player.join()
        for _ in range(2):
            spectator.send("SPECTATE")
            *_, display, notice = [hear(spectator) for _ in range(4)]
            assert (display.strip(), notice) == ("DISPLAY", "NO this view is delayed by 600 s")
        with pytest.raises(TimeoutError):
            watcher.recv(0.2)
        server.api("DELETE", f"/{game['id']}")
        assert "A" in hear(spectator).removeprefix("DISPLAY")
        assert hear(spectator).startswith("GAMEOVER")
        assert next_frame(watcher)["players"][0]["name"] == "tester"


@pytest.mark.parametrize("watching", ["closed", "delayed&watch_delay_s=600"])
def test_a_player_who_sees_the_whole_board_anyway_watches_live(server, watching):
    with Bomber(server, f"/ws/dynablaster?game=new&seat=mine&watching={watching}") as player:
        path = f"/ws/watch/{player.start()['gameId']}"
        assert "terrain" in json.loads(first_answer(server, f"{path}?seat=mine"))
        with opened(server, f"{path}?seat=other") as other:
            if watching == "closed":
                assert hear(other) == CLOSED
            else:
                with pytest.raises(TimeoutError):
                    other.recv(0.3)
