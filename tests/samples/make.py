"""Makes the samples of a new format version: `python -m tests.samples.make`."""

import json
import tempfile
import time
from pathlib import Path

from actors.storage.sqlite_file import FILE_NAME, VERSION, copy_store
from tests.samples import SAMPLES
from tests.support.servers import ServerThread
from tests.support.three_games import ThreeGames


def play(games, seconds):
    for _ in range(seconds * 10):
        games.act()
        time.sleep(0.1)


def main(scratch):
    (folder := SAMPLES / str(VERSION)).mkdir()
    server = ServerThread(data_dir=scratch, udp_port_range="19900-19909")
    with ThreeGames(server, tick_ms=100) as games:
        play(games, 14)
        for kind, game_id in games.ids.items():
            server.api("DELETE", f"/{game_id}")
            (folder / f"{kind}.replay").write_bytes(server.api("GET", f"/{game_id}/replay").data)
    with ThreeGames(server, tick_ms=100) as games:
        play(games, 12)
        for game_id in games.ids.values():
            server.api("POST", f"/{game_id}/pause")
        shown = [{**game, "endpoints": {}} for game in server.games() if game["players"]]
        (folder / "games.json").write_text(json.dumps(shown, indent=1) + "\n")
        copy_store(Path(scratch) / FILE_NAME, folder / FILE_NAME)
    (folder / "admin-token").write_text("0123456789abcdef" * 3 + "\n")
    server.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
