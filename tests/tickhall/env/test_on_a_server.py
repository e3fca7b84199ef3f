"""A policy meets the same game on a server as in its environment."""

import socket
import subprocess
import sys
import zlib

import numpy as np
import pytest
from websockets.sync.client import connect

import tickhall
from tests.support.clients import HttpBot
from tests.support.plugins import CHECKOUT
from tests.support.waiting import PATIENCE_S

LEARNER = CHECKOUT / "examples/learner/src/learner.py"
FAST = {"pace": "fast", "tick_ms": 10_000}


def policy(observation):
    return zlib.crc32(observation.tobytes()) % 14


def test_a_seed_gives_the_servers_arena(server):
    env = tickhall.parallel_env("arena", opponents=["builtin:easy", "builtin"], ticks=60)
    expected, observations = [], env.reset(seed=11)[0]
    while env.agents:
        if (seen := observations["player_0"])[..., 4].any():
            expected.append(seen)
        observations, *_, infos = env.step({"player_0": policy(seen)})
    translator, served = env.translator(), []

    def answer(request):
        served.append(translator.read(request))
        return translator.write(policy(served[-1]))

    with HttpBot(answer) as bot:
        bots = [bot.url, "builtin:easy", "builtin"]
        game = server.create("arena", bots=bots, seed=11, ticks=60, **FAST)
        players = server.wait_for(game, "finished")["players"]
    assert np.array_equal(served, expected) and 30 < len(served) < 60
    assert players[0]["score"] == infos["player_0"]["score"]


def test_a_seed_gives_the_servers_dynablaster(server):
    env = tickhall.parallel_env("dynablaster", agents=1, max_bots=3)
    game = server.create("dynablaster", seed=11, tick_ms=60_000)
    url = f"ws://{server.host}:{server.port}/ws/dynablaster?game={game['id']}"
    with connect(url, proxy=None) as client:
        client.send('{"command": "START"}')
        seen = env.translator().read(client.recv(PATIENCE_S))
    assert np.array_equal(seen, env.reset(seed=11)[0]["player_0"])


def test_a_seed_gives_the_servers_nuggets(server):
    env = tickhall.parallel_env("nuggets", agents=1)
    translator, game = env.translator(), server.create("nuggets", seed=11)
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(PATIENCE_S)
        client.connect((server.host, int(game["endpoints"]["udp"].split(":")[1])))

        def send(text):
            client.send(text.encode())
            while (seen := translator.read(client.recv(9999))) is None:
                pass
            return seen

        assert np.array_equal(send("PLAY Ada"), env.reset(seed=11)[0]["player_0"])
        for action in range(1, 17):
            expected = env.step({"player_0": action})[0]["player_0"]
            assert np.array_equal(send(translator.write(action)), expected)


@pytest.mark.long
def test_the_example_learns_to_beat_the_easy_bot_on_seeds_that_it_has_not_met(server, tmp_path):
    weights = tmp_path / "weights.npy"
    subprocess.run([sys.executable, LEARNER, "train", weights], check=True, capture_output=True)
    command, wins = [sys.executable, LEARNER, "serve", weights, "--port=0"], 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bot:
        try:
            url = bot.stdout.readline().split()[-1]
            for number in range(10):  # In both seats.
                bots = [url, "builtin:easy"][:: -1 if number % 2 else 1]
                game = server.create("arena", bots=bots, seed=10**6 + number, **FAST)
                scores = [one["score"] for one in server.wait_for(game, "finished")["players"]]
                wins += scores[number % 2] > scores[1 - number % 2]
        finally:
            bot.kill()
    assert wins >= 9
