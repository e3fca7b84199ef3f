"""An ended game holds no reference cycle, so it is freed with no pause for a collection."""

import gc
from collections import Counter

import pytest

from actors.runtime.handle import GameHandle
from actors.runtime.link import Link
from actors.runtime.world_actor import WorldActor
from actors.storage.journal import Journal
from protocols.transport.served import ServedSocket
from tests.plugins.hunter import Hunter
from tests.protocols.arena.test_codec import READABLE
from tests.support.clients import Bomber, Miner, SocketBot
from tests.support.waiting import eventually
from worlds.contract.world import World

PARTS = (GameHandle, Link, WorldActor, Journal, World, ServedSocket)


def end_after_some_ticks(server, game):
    eventually(lambda: server.api("GET", f"/{game['id']}").json["tick"] >= 3)
    assert server.api("DELETE", f"/{game['id']}").json["state"] == "finished"


def play_arena(server):
    with SocketBot(lambda peer: peer.sendall(READABLE["plain"])) as bot:
        bots = [bot.url, "builtin", "builtin:hard"]
        end_after_some_ticks(server, server.create("arena", bots=bots, tick_ms=50))


def play_dynablaster(server):
    game = server.create("dynablaster", tick_ms=50)
    path = f"/ws/dynablaster?game={game['id']}"
    with Bomber(server, path) as stays, Bomber(server, f"{path}&seat=key") as drops:
        stays.start()
        drops.start()
        drops.drop()
        end_after_some_ticks(server, game)


def play_nuggets(server):
    game = server.create("nuggets", built_in_players=1)
    with Miner(game) as stays, Miner(game) as leaves:
        stays.join()
        leaves.join()
        leaves.send("KEY Q")
        end_after_some_ticks(server, game)


def play_a_plug_in(server):
    game = server.create("hunt", bots=["builtin:asleep"])
    with Hunter(server, f"game={game['id']}") as hunter:
        hunter.sit()
        end_after_some_ticks(server, game)


@pytest.mark.parametrize("play", [play_arena, play_dynablaster, play_nuggets, play_a_plug_in])
def test_an_ended_game_is_freed_without_the_collector(plugins, server, play):
    def parts():
        return Counter(type(one) for one in gc.get_objects() if issubclass(type(one), PARTS))

    gc.collect()
    gc.disable()
    try:
        before = parts()
        play(server)
        eventually(lambda: not parts() - before)
    finally:
        gc.enable()
