"""A function is sent what a socket is, and the same seed and moves lead to the same state."""

import importlib
import json
import random
import zlib
from contextlib import suppress
from dataclasses import replace

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

import outward
import tickhall
from actors.storage.replay import Playback, read_replay
from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.waiting import PATIENCE_S, eventually
from tests.tickhall.offline.playing import play
from tickhall.config.plugins import find_plugin
from tickhall.kit.new_package import write_package


def replay_on(server, game):
    server.wait_for(game, "finished")
    path = f"/{game['id']}/replay"
    return read_replay(
        eventually(lambda: (got := server.api("GET", path)).status == 200 and got).data
    )


def without_game(value):
    """The game's id is the one thing that differs."""
    return [{k: v for k, v in one.items() if k not in ("game", "gameId")} for one in value]


def lay_a_card(view):
    return {"type": "lay", "card": view["playable"][0]} if view["playable"] else {"type": "draw"}


def test_the_arena(server):
    def answer(request):
        return ["L", "r", "˄", "v\n", "2", "", "?"][zlib.crc32(repr(request).encode()) % 7]

    def function(request, headers):
        sent.append((request, headers))
        return answer(request)

    sent, rivals = [], ["builtin:easy", "builtin", "builtin:hard"]
    settings = {"ticks": 60, "pace": "fast", "tick_ms": 60_000}
    with HttpBot(answer) as bot:
        game = server.create("arena", bots=[bot.url, *rivals], seed=7, **settings)
        recorded = replay_on(server, game)
    offline = play(find_plugin("arena"), [function, *rivals], **settings)
    assert offline.world.digest() == recorded.chunks[-1].digest
    assert [body for body, _ in sent] == [one["body"] for one in bot.requests]
    for name in ("Tick", "Letter", "Score", "Last-Reply"):
        name = f"X-Tickhall-{name}"
        assert [own[name] for _, own in sent] == [one["headers"][name] for one in bot.requests]


def test_dynablaster(server):
    """A command's tick depends on the network, so the function repeats what the server played."""
    plugin, settings = find_plugin("dynablaster"), {"tick_ms": 20, "round_ms": 1600, "fuse_ms": 240}
    game, chance = server.create("dynablaster", seed=7, **settings), random.Random(1)
    with Bomber(server, f"/ws/dynablaster?game={game['id']}&name=bot%200") as client:
        frames = [client.start()]
        with suppress(ConnectionClosed):
            while "error" not in frames[-1]:
                client.send(f"ACT_{chance.choice(['LEFT', 'RIGHT', 'UP', 'DOWN', 'BOMB'])}")
                frames.append(client.receive())
    recorded, sent = replay_on(server, game), []
    ticks = list(Playback(recorded, plugin.rules[-1]).ticks())[1:]
    moves = [[{"command": f"ACT_{a.name}"} for seat, a in tick if seat == "1"] for tick in ticks]
    assert any(moves)
    offline = play(plugin, [lambda new: sent.extend(new) or moves.pop(0)], **settings)
    assert offline.world.digest() == recorded.chunks[-1].digest
    assert len(sent) > 20
    assert without_game(sent) == without_game(frames[: len(sent)])


@pytest.mark.parametrize("dialect", ["original", "cs50"])
def test_nuggets(server, dialect):
    settings = {"dialect": dialect, "rules": dialect}
    keys = [f"KEY {key}" for key in random.Random(2).choices("hjklyubnHJKL", k=30)]
    game = server.create("nuggets", seed=7, **settings)
    with Miner(game) as first, Miner(game) as second:
        heard = [first.join("PLAY bot 0"), second.join("PLAY bot 1")]
        for index, key in enumerate(keys):
            (first, second)[index % 2].send(key)
            eventually(lambda index=index: server.show(game)["tick"] > index)
        server.api("DELETE", f"/{game['id']}")
        for client, messages in zip((first, second), heard, strict=True):
            while not (message := client.receive()).startswith("GAMEOVER"):
                messages.append(message)
    sent = [], []
    bots = [lambda new, own=own: own.extend(new) or keys.pop(0) for own in sent]
    offline = play(find_plugin("nuggets"), bots, max_turns=15, **settings)
    assert offline.world.digest() == replay_on(server, game).chunks[-1].digest
    for own, messages in zip(sent, heard, strict=True):
        assert len(own) > 15
        assert own == messages[: len(own)]


def test_the_game_that_new_game_writes(tmp_path, plugins, start_server, monkeypatch):
    """It is on a clock, so the function repeats what the server played."""
    # In a thread, the built-in bot would miss ticks on a busy machine.
    monkeypatch.setattr("actors.runtime.bots._QUICK_TO_BE_TRUSTED", 0)
    monkeypatch.setattr("actors.runtime.bots._LEAST_S", PATIENCE_S)
    (write_package("riders", tmp_path) / "src" / "riders").rename(plugins.folder / "riders")
    plugins.install({"riders": "riders:plugin"})
    plugin, server = importlib.import_module("riders").plugin, start_server()
    settings, sent = {"tick_ms": 30, "rounds": 2}, []
    with HttpBot(lambda request: ('"down"', '"right"')[request["tick"] % 2]) as bot:
        game = server.create("riders", bots=[bot.url, "builtin"], seed=7, **settings)
        recorded = replay_on(server, game)
    ticks = list(Playback(recorded, plugin.rules[-1]).ticks())[1:]
    moves = [dict(tick).get("A") for tick in ticks]
    assert any(moves)
    bots = [lambda request: sent.append(request) or moves[request["tick"]], "builtin"]
    assert play(plugin, bots, **settings).world.digest() == recorded.chunks[-1].digest
    heard = without_game(one["body"] for one in bot.requests)
    assert heard and all(one in without_game(sent) for one in heard)


@pytest.fixture
def card_server(plugins, start_server):
    plugins.install({"outward": "outward:plugin"})
    return start_server()


def test_a_plug_in_that_polls(card_server):
    def answer(request):
        heard.append(request)
        return json.dumps(lay_a_card(request["view"]))

    settings, heard, sent = {"bot_step_ms": 10, "rounds": 1}, [], []
    with HttpBot(answer) as bot:
        game = card_server.create("outward", bots=[bot.url, "builtin"], seed=7, **settings)
        recorded = replay_on(card_server, game)
    bots = [lambda request: sent.append(request) or lay_a_card(request["view"]), "builtin"]
    assert play(outward.plugin, bots, **settings).world.digest() == recorded.chunks[-1].digest
    assert without_game(sent) == without_game(heard)


def test_a_plug_in_that_has_only_a_socket(card_server):
    settings, heard, sent = {"bot_step_ms": 10, "rounds": 1}, [], []
    game = card_server.create("outward", bots=["builtin"], seed=7, **settings)
    url = f"ws://{card_server.host}:{card_server.port}/ws/outward?game={game['id']}&name=bot%201"
    with connect(url, proxy=None) as socket:
        while (message := json.loads(socket.recv(PATIENCE_S)))["type"] != "end":
            if message["type"] == "seat" or message["can_act"]:
                heard.append(message)
            if message.get("can_act"):
                socket.send(json.dumps({"action": lay_a_card(message["view"])}))

    def function(messages):
        sent.extend(messages)
        return {"action": lay_a_card(messages[-1]["view"])}

    plugin = replace(outward.plugin, wires=[tickhall.JsonSocket()])
    offline = play(plugin, ["builtin", function], **settings)
    assert offline.world.digest() == replay_on(card_server, game).chunks[-1].digest
    assert without_game(sent) == without_game(heard)
