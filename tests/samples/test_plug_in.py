"""What the stock wires and a plug-in's named bots store. The game is that of `tests/plugins`."""

import json
import shutil

from tests.plugins.hunter import Hunter
from tests.samples import SAMPLES
from tests.support.servers import run_tickhall
from tests.support.three_games import verify

FOLDER = SAMPLES / "plug-in-1"


def test_an_old_replay_of_a_plug_in_verifies(plugins):
    assert "Verified hunt game" in run_tickhall("replay", FOLDER / "hunt.replay", "--verify").stdout


def test_old_games_of_a_plug_in_open_with_every_seat(plugins, start_server, tmp_path):
    """The live game is paused, so the address that it remembers is never polled."""
    shutil.copy(FOLDER / "tickhall.db", tmp_path)
    server = start_server(data_dir=tmp_path, keep_replays_days=100_000)
    shown = json.loads((FOLDER / "listing.json").read_text())
    assert [{**game, "endpoints": {}} for game in server.games() if game["players"]] == shown
    with Hunter(server, "seat=ada-key") as ada:
        view = ada.sit()
        assert (view["state"], ada.score_in(view)) == ("paused", 5)
        assert [one["built_in"] for one in view["players"]] == [True, False, False]
        server.api("DELETE", f"/{ada.game}/players/B")
        server.api("POST", f"/{ada.game}/resume")
        later = ada.until("view", lambda one: one["tick"] > view["tick"] + 5)
        assert later["view"]["places"]["A"] == 0  # It is still the bot that sleeps.
    for game in shown:
        server.api("DELETE", f"/{game['id']}")
        verify(server, game["id"])
