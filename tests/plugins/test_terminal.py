"""The terminal plays, watches and replays any game from its scenes."""

import json

import httpx
import pytest

from tests.plugins import hunt_variants
from tests.support.servers import run_tickhall
from tests.support.terminal import Terminal
from tests.support.waiting import eventually
from tickhall import Label, Scene, Sprite, Tile
from tickhall.terminal.scenes import lay_out

pytestmark = pytest.mark.usefixtures("plugins")


def test_a_scene_is_laid_out_two_characters_a_cell():
    scene = Scene(
        rows=["#.~?", "#"],
        tiles={"#": Tile("grey"), ".": Tile("green"), "~": Tile("blue", "≈")},
        sprites=[Sprite(1, 1, seat="A"), Sprite(2, 1, "100", "red"), Sprite(-1, 10**9, "x")],
        labels=[Label(1, 3, "far below")],
    )
    picture = lay_out(scene)
    assert picture.rows == ["##. ≈", "##A 10", "", "  far below"]
    assert (picture.colours[0, 4], picture.colours[1, 5]) == ("blue", "red")


def test_playing_through_a_restart_and_leaving(start_server, tmp_path):
    server = start_server(data_dir=tmp_path)
    game = server.create("hunt-turns", bots=["builtin:asleep"])
    with Terminal("play", "hunt-turns", server.url, "--game", game["id"], "--name=Ada") as terminal:
        assert "[q] Quit" in terminal.shows("[c] Claim five points")
        terminal.shows("Your goal is cell")
        terminal.press("c")
        terminal.shows("B    5  Ada (you)")
        server.stop()
        terminal.shows("Connection lost")
        server = start_server(data_dir=tmp_path, port=server.port)
        terminal.shows("Friends join with")
        terminal.press("Right")
        terminal.shows("A B ")
        terminal.press("q")
        assert "You left the game." in terminal.ended(0)
    eventually(lambda: len(server.show(game)["players"]) == 1)


def test_a_refusal_is_one_line(server):
    with Terminal("play", "hunt", server.url, "--game=0123") as terminal:
        assert "tickhall: there is no live Hunt game '0123'" in terminal.ended(1)


@pytest.mark.parametrize(
    ("kind", "sight"), [("hunt", "The hunt <b>is on"), ("arena", "# # # # #"), ("nuggets", "+--")]
)
@pytest.mark.long
def test_watching_until_the_game_ends(server, kind, sight):
    game = server.create(kind, bots=[] if kind == "nuggets" else ["builtin"])
    with Terminal("watch", game["id"], "--url", server.url) as terminal:
        assert "goal" not in terminal.shows(sight)
        server.api("DELETE", f"/{game['id']}")
        terminal.ended(0)
    assert "has ended" in run_tickhall("watch", game["id"], "--url", server.url).stderr


@pytest.mark.long
def test_a_replay_plays_prints_and_exports(server, tmp_path):
    settings = {"min_players": 1, "goal_points": 1, "tick_ms": 10}
    game = server.wait_for(server.create("hunt", bots=["builtin"], **settings), "finished")
    (file := tmp_path / "a.replay").write_bytes(server.api("GET", f"/{game['id']}/replay").data)
    assert run_tickhall("replay", file).stdout.startswith("#" * 16 + "\n")
    lines = [
        json.loads(one) for one in run_tickhall("replay", file, "--export=-").stdout.splitlines()
    ]
    last, steps = lines[-1], sum(len(one.get("actions", ())) for one in lines)
    assert last["actions"] == [{"player": "A", "action": {"type": "walk", "by": 1}}]
    assert last["board"] == {"places": {"A": steps}, "goal": None, "broken": ""}
    with Terminal("replay", file) as terminal:
        terminal.shows(f"tick {game['tick']} of {game['tick']}, ended")
        terminal.shows("The hunt <b>is on")
        terminal.press("q")
        terminal.ended(0)


@pytest.mark.long
def test_a_replay_can_show_what_watchers_may_not_see(plugins, start_server, tmp_path):
    plugins.install(hunt_variants.ENTRY_POINTS)
    server = start_server()
    game = server.create("revealing", bots=["builtin:asleep"] * 2)
    with Terminal("watch", game["id"], "--url", server.url) as terminal:
        assert "$" not in terminal.shows("Watching")
    server.api("DELETE", f"/{game['id']}")
    (file := tmp_path / "a.replay").write_bytes(server.api("GET", f"/{game['id']}/replay").data)
    assert "$" in run_tickhall("replay", file).stdout
    assert json.loads(run_tickhall("replay", file, "--export=-").stdout.split("\n")[0])["board"][
        "goal"
    ]
    frames = httpx.get(f"{server.url}/console/replays/{game['id']}/0", trust_env=False).json()
    assert frames["frames"][0]["scene"]["status"].startswith("Your goal is cell")
