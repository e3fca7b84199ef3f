"""One game of each kind in play, with clients that outlast their server."""

import random
from contextlib import ExitStack

from actors.storage.replay import Playback, read_replay
from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.ports import free_port
from tickhall.config.plugins import find_plugin


def free_ports():
    """Flags for a server that will come back on the same ports."""
    port = free_port(4)
    return f"--port={port}", f"--udp-port={port}", f"--udp-port-range={port + 1}-{port + 3}"


def verify(server, game_id):
    """Returns the game's replay, having played it to its end."""
    replay = read_replay(server.api("GET", f"/{game_id}/replay").data)
    playback = Playback(replay, replay.rules_among(find_plugin(replay.result.kind).versions))
    assert (len(list(playback.ticks())) - 1, playback.gaps) == (server.show(game_id)["tick"], [])
    return replay


class ThreeGames(ExitStack):
    def __init__(self, server, tick_ms=50):
        super().__init__()
        self.chance = chance = random.Random(1)
        self.bot = self.enter_context(HttpBot(lambda _: chance.choice("LRUD3")))
        bots = [self.bot.url + "hush-path", "builtin"]
        arena = server.create("arena", bots=bots, tick_ms=tick_ms, ticks=100_000)
        dynablaster = server.create("dynablaster", tick_ms=tick_ms)
        nuggets = server.create("nuggets", gold_pieces=1000)
        self.ids = {game["game"]: game["id"] for game in (arena, dynablaster, nuggets)}
        self.miner = self.enter_context(Miner(nuggets))
        self.miner.join("PLAY Ada")
        self.seat = self.sit(server)

    def sit(self, server):
        path = f"/?game={self.ids['dynablaster']}&seat=hush-key"
        self.bomber = self.enter_context(Bomber(server, path))
        return self.bomber.start()["playerId"]

    def act(self):
        self.bomber.send("ACT_" + self.chance.choice(["LEFT", "RIGHT", "UP", "DOWN", "BOMB"]))
        self.miner.send("KEY " + self.chance.choice("hjklyubnHJKL"))
        self.miner.until("DISPLAY")

    def ticks(self, server):
        return {kind: server.show(game_id)["tick"] for kind, game_id in self.ids.items()}
