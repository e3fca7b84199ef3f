"""Two doors to one server stand in for two nodes: either answers for any game."""

import random
import re
import socket
from collections import Counter

import pytest
import trio

from tests.support.servers import TOKEN, run_tickhall
from tickhall.load.lookup import find_load_test
from tickhall.load.plan import Behaviour, Target
from tickhall.load.runner import open_runner
from tickhall.load.server_stats import ServiceMeter
from tickhall.load.service import open_service


class Door:
    def __init__(self, port):
        self._port, self.heard, self.answers = port, b"", True
        self.scope = trio.CancelScope()

    async def run(self, task_status):
        listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
        self.url = f"http://127.0.0.1:{listeners[0].socket.getsockname()[1]}"
        task_status.started(self)
        with self.scope:
            await trio.serve_listeners(self._pass_on, listeners)

    async def _pass_on(self, client):
        async def pump(source, sink):
            async for data in source:
                if source is client:
                    self.heard += data
                elif not self.answers:
                    break
                await sink.send_all(data)
            nursery.cancel_scope.cancel()

        try:
            server = await trio.open_tcp_stream("127.0.0.1", self._port)
            async with server, trio.open_nursery() as nursery:
                nursery.start_soon(pump, client, server)
                nursery.start_soon(pump, server, client)
        except* trio.BrokenResourceError:
            pass


@pytest.fixture
async def doors(server, nursery):
    return [await nursery.start(Door(server.port).run) for _ in range(2)]


def target_of(first, second):
    return Target(first.url, TOKEN, other_urls=(second.url,))


async def until(probe):
    with trio.fail_after(20):
        while not probe():  # noqa: ASYNC110
            await trio.sleep(0.02)


async def test_a_call_with_no_answer_is_tried_elsewhere_under_the_same_key(doors):
    doors[0].answers = False
    async with open_service(target_of(*doors)) as api:
        for _ in range(3):
            await api.create({"game": "arena"})
    lost, answered = (re.findall(rb"Idempotency-Key: (\w+)", door.heard) for door in doors)
    assert (len(lost), len(set(answered))) == (1, 3)
    assert lost[0] in answered


async def test_players_come_back_to_their_seats_through_the_other_node(server, doors):
    behaviour = Behaviour(tick_ms=50, actions_per_second=20, players=4)

    def seats(door):
        return set(re.findall(rb"\?game=\w+&seat=\w+", door.heard))

    async with open_runner(target_of(*doors), behaviour, 0) as runner, trio.open_nursery() as play:
        counts = runner.recorder.counts
        play.start_soon(find_load_test("dynablaster", behaviour).play, runner, random.Random(1))
        await until(lambda: counts["dynablaster.actions"] > 40)
        assert [len(seats(door)) for door in doors] == [2, 2]
        doors[0].scope.cancel()
        await until(lambda: len(seats(doors[1])) == 4)
        await until(lambda: server.metric("tickhall_connections", wire="dynablaster") == 4)
        play.cancel_scope.cancel()
    assert seats(doors[0]) < seats(doors[1])
    assert runner.recorder.errors["dynablaster: the server closed the connection"] == 2
    assert runner.recorder.violations == []
    assert [game["state"] for game in server.games("game=dynablaster")] == ["finished"]


async def test_metrics_add_up_and_do_not_go_back_when_a_node_dies(start_server):
    servers = [start_server(), start_server()]
    async with open_service(target_of(*servers)) as api:
        meter = ServiceMeter(api)
        await meter.read()
        for one, ticks in zip(servers, (3, 4), strict=True):
            one.lobby.metrics.ticks.of("arena").played += ticks
        both = await meter.read()
        await trio.to_thread.run_sync(servers[0].stop)
        one_left = await meter.read()
    assert both.ticks == one_left.ticks == Counter(arena=7)
    assert one_left.cpu_s >= both.cpu_s
    assert one_left.memory_bytes == pytest.approx(both.memory_bytes / 2, rel=0.2)


def test_a_node_that_is_down_at_the_start_is_named(server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{unused.getsockname()[1]}"
        done = run_tickhall("load", server.url, down, f"--token={TOKEN}", "--nuggets=1")
    assert (done.returncode, f"{down}: nuggets: game refused" in done.stderr) == (1, True)
