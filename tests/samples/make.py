"""Makes the samples of each format version that has none: `python -m tests.samples.make`."""

import json
import shutil
import tempfile
import time
from pathlib import Path

from actors.storage.formats import VERSION
from actors.storage.redis.keys import FORMAT
from actors.storage.sqlite_file import FILE_NAME, copy_store
from tests.samples import SAMPLES
from tests.support.redis import RedisServer
from tests.support.servers import TOKEN, ServerThread
from tests.support.three_games import ThreeGames

PORTS = {"udp_port_range": "19900-19909"}


def play(games, seconds):
    for _ in range(seconds * 10):
        games.act()
        time.sleep(0.1)


def fill(server, listing):
    """Ends a game of each kind, and pauses another. Returns the replays of the first three."""
    with ThreeGames(server, tick_ms=100) as games:
        play(games, 14)
        replays = {}
        for kind, game_id in games.ids.items():
            server.api("DELETE", f"/{game_id}")
            replays[kind] = server.api("GET", f"/{game_id}/replay").data
    with ThreeGames(server, tick_ms=100) as games:
        play(games, 12)
        for game_id in games.ids.values():
            server.api("POST", f"/{game_id}/pause")
        shown = [{**game, "endpoints": {}} for game in server.games() if game["players"]]
        listing.write_text(json.dumps(shown, indent=1) + "\n")
        server.stop()
    return replays


def make_the_data_folder(scratch):
    (folder := SAMPLES / str(VERSION)).mkdir(exist_ok=True)
    replays = fill(ServerThread(data_dir=scratch, **PORTS), folder / "games.json")
    for kind, replay in replays.items():
        (folder / f"{kind}.replay").write_bytes(replay)
    copy_store(Path(scratch) / FILE_NAME, folder / FILE_NAME)
    (folder / "admin-token").write_text("0123456789abcdef" * 3 + "\n")


def make_the_redis_dump(scratch):
    (folder := SAMPLES / str(FORMAT)).mkdir(exist_ok=True)
    redis = RedisServer(scratch)
    try:
        fill(ServerThread(store=redis.url, admin_token=TOKEN, **PORTS), folder / "redis-games.json")
        redis.say("SAVE")
        shutil.copy(Path(scratch) / "dump.rdb", folder)
    finally:
        redis.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        if not (SAMPLES / str(VERSION) / FILE_NAME).exists():
            make_the_data_folder(temporary)
        if not (SAMPLES / str(FORMAT) / "dump.rdb").exists():
            make_the_redis_dump(temporary)
