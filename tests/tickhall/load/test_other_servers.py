"""Load on a server that has no API, and over a network that muddles datagrams."""

import json
import random
import socket
from functools import partial

import pytest
import trio

import tickhall
from tests.support.servers import run_tickhall
from tests.tickhall.load.other_servers import BadNetwork, DynablasterServer, NuggetsServer
from tests.tickhall.load.test_several_nodes import until
from tickhall.load.lookup import find_load_test
from tickhall.load.plan import Behaviour, Target
from tickhall.load.runner import open_runner

BRIEFLY = ("--ramp-up=0", "--warm-up=0.5", "--duration=2")


async def play_at(url, kind, enough, games=1, **behaviour):
    async def play():
        for _ in range(games):
            await find_load_test(kind, behaviour).play_at(url, runner, random.Random(1))

    behaviour = Behaviour(**{"actions_per_second": 50, **behaviour})
    async with open_runner(Target("", ""), behaviour, 0) as runner, trio.open_nursery() as nursery:
        nursery.start_soon(play)
        await until(lambda: runner.recorder.violations or enough(runner.recorder))
        nursery.cancel_scope.cancel()
    return runner.recorder


def has_acted(kind, times):
    return lambda recorder: recorder.counts[f"{kind}.actions"] > times


async def load(*arguments, **options):
    return await trio.to_thread.run_sync(partial(run_tickhall, "load", *arguments, **options))


@pytest.mark.parametrize(
    ("spoken", "asked"), [("original", None), ("cs50", None), ("cs50", "cs50")]
)
async def test_another_reading_of_the_nuggets_spec_passes(nursery, spoken, asked):
    server = await nursery.start(NuggetsServer(spoken).run)
    recorder = await play_at(server.url, "nuggets", has_acted("nuggets", 100), dialect=asked)
    assert recorder.violations == []
    assert recorder.percentile_ms("nuggets.latency", 50) > 0
    assert len(server.gold) < 10
    await until(lambda: not server.players)


async def test_the_wrong_dialect_is_named(nursery):
    server = await nursery.start(NuggetsServer("cs50").run)
    recorder = await play_at(server.url, "nuggets", lambda _: False, dialect="original")
    assert recorder.violations[0] == "nuggets: a DISPLAY is in the cs50 dialect, not original"


FAULTS = {"shows all gold": "shows through a wall", "mints gold": "gold does not add up"}


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_wrong_message_is_a_violation_even_on_a_bad_network(nursery, fault):
    server = await nursery.start(NuggetsServer(fault=fault).run)
    network = await nursery.start(BadNetwork(server.port, jitter_s=0.03).run)
    recorder = await play_at(network.url, "nuggets", lambda _: False)
    assert FAULTS[fault] in recorder.violations[0]


@pytest.mark.parametrize("port", ["udp_port", "cs50_port"])
async def test_a_bad_network_gives_no_violation_on_our_own_ports(start_server, nursery, port):
    server = start_server(rate_limits=False)
    network = await nursery.start(BadNetwork(getattr(server, port), jitter_s=0.05).run)
    # Ten players may find all the gold in fewer keys, and then go on to the port's next game.
    recorder = await play_at(network.url, "nuggets", has_acted("nuggets", 400), 5, players=10)
    assert recorder.violations == []


async def test_the_public_player_plays_a_cs50_game_to_its_end(start_server):
    class Sweeper(tickhall.NuggetsPlayer):
        def choose(self):
            return "L" if "*" in self.rows[0][self.place[0] :] else "H"

    server = start_server(nuggets={"map": "." * 40})
    player = Sweeper("127.0.0.1", server.cs50_port, actions_per_second=50, dialect="cs50")
    with trio.fail_after(20):
        await player.play()
    assert (player.purse, player.recorder.violations, player.recorder.errors) == (250, [], {})


async def test_another_reading_of_the_dynablaster_spec_passes(nursery):
    server = await nursery.start(DynablasterServer().run)
    recorder = await play_at(server.url, "dynablaster", has_acted("dynablaster", 10), tick_ms=50)
    assert (recorder.violations, recorder.errors) == ([], {})
    assert recorder.percentile_ms("dynablaster.lateness", 50) > 0
    assert (server.paths, server.starts) == (["/bomber"], 1)


async def test_another_dynablaster_server_is_still_checked(nursery):
    server = await nursery.start(DynablasterServer(stride=2).run)
    recorder = await play_at(server.url, "dynablaster", lambda _: False, tick_ms=50)
    assert "went from (0, 0)" in recorder.violations[0]


async def test_a_plug_in_is_played_with_no_api(plugins, server):
    url = f"ws://127.0.0.1:{server.port}/ws/hunt"
    recorder = await play_at(url, "hunt", lambda seen: seen.counts["hunt.ticks"] > 3)
    assert (recorder.violations, recorder.errors) == ([], {})
    assert [len(game["players"]) for game in server.games("game=hunt")] == [2]


@pytest.mark.long
async def test_the_command_shares_addresses_among_games_and_processes(nursery, tmp_path):
    ports = [await nursery.start(NuggetsServer(one).run) for one in ("original", "cs50")]
    sockets = await nursery.start(DynablasterServer(tick_s=0.25).run)
    urls = [one.url for one in (*ports, sockets)]
    options = ("--nuggets=2", "--dynablaster=3", "--processes=2", "--max-error-percent=50")
    done = await load(*urls, *options, *BRIEFLY, "--json=run.json", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Passed.")
    assert [one.heard.count("KEY Q") for one in ports] == [4, 4]
    assert sockets.starts == 3
    measured = json.loads((tmp_path / "run.json").read_text())["measured"]
    assert [one["live_games"] for one in measured["kinds"].values()] == [3, 2]
    assert measured["server_cpu_percent"] is None


@pytest.mark.long
async def test_the_command_fails_a_server_that_shows_gold_through_walls(nursery):
    server = await nursery.start(NuggetsServer(fault="shows all gold").run)
    done = await load(server.url, *BRIEFLY)
    assert done.returncode == 1
    assert "VIOLATION nuggets: gold at (24, 2) shows through a wall" in done.stdout


@pytest.mark.long
async def test_an_address_with_no_server_ends_the_run_early():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{unused.getsockname()[1]}"
        done = await load(url, "--duration=600")
    assert done.returncode == 1
    assert f"connection refused. Check that a server is at {url}." in done.stderr
