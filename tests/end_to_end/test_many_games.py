import gc
from collections import Counter
from contextlib import ExitStack, suppress

import psutil
import pytest

from actors.runtime.faults import MOST_FAULTS
from actors.runtime.handle import GameHandle
from actors.runtime.link import Link
from protocols.transport.stream import LeanStream
from tests.protocols.arena.test_codec import READABLE
from tests.protocols.test_transport import MALFORMED, connect, start_and_stop_reading
from tests.support.clients import Bomber, Miner, SocketBot
from tests.support.waiting import eventually
from tickhall.system.process import raise_open_file_limit
from worlds.arena.world import Arena
from worlds.contract.world import World

pytestmark = pytest.mark.long


def living_things(server):
    gc.collect()
    kinds = (GameHandle, World, Link, LeanStream)
    things = Counter(type(one).__name__ for one in gc.get_objects() if isinstance(one, kinds))
    return things + Counter(tasks=server.tasks(), descriptors=psutil.Process().num_fds())


def ticks(server):
    return {game["id"]: game["tick"] for game in server.games("state=running")}


def test_many_games_run_through_three_faults_and_leave_nothing_behind(start_server, monkeypatch):
    each = 200
    slow = {"tick_ms": 1000}  # It shares an interpreter with us.
    never_full = {"overload_lateness_ms": 10**6, "overload_percent": 100}
    server = start_server(limits=never_full, arena=slow, dynablaster=slow)
    raise_open_file_limit()
    before = living_things(server)
    with ExitStack() as stack:
        bot = stack.enter_context(SocketBot(lambda peer: peer.sendall(READABLE["plain"])))
        lengths = range(300, 300 + each)  # So that one can be told from the others.
        arenas = [server.create("arena", bots=[bot.url, "builtin"], ticks=n) for n in lengths]
        miners = [stack.enter_context(Miner(server.create("nuggets"))) for _ in range(each)]
        bombers = [stack.enter_context(Bomber(server, f"/?seat={n}")) for n in range(each)]
        assert {miner.join()[0] for miner in miners} == {"OK A"}
        assert {len(bomber.start()["objects"]) for bomber in bombers} == {143}
        for kind in ("arena", "dynablaster", "nuggets"):
            assert server.metric("tickhall_games", game=kind, state="running") == each

        step, doomed = Arena.step, {}

        def step_unless_doomed(world, actions):
            """Ticks that were played before it was doomed can still be played again."""
            tick, is_doomed = world.state.tick, world.state.settings.ticks == lengths[0]
            raises = is_doomed and tick >= doomed.setdefault("from", tick)
            return 1 / 0 if raises else step(world, actions)

        monkeypatch.setattr(Arena, "step", step_unless_doomed)
        stack.enter_context(connect(server)).sendall(MALFORMED["a subprotocol in UTF-8"])
        stack.enter_context(start_and_stop_reading(server))
        server.wait_for(arenas[0], "failed")
        eventually(lambda: server.metric("tickhall_dropped_messages_total", reason="slow_reader"))

        earlier = ticks(server)
        assert len(earlier) == 3 * each
        for miner, bomber in zip(miners, bombers, strict=True):
            miner.send("KEY h")
            bomber.send("GETMAP")
        for miner, bomber in zip(miners, bombers, strict=True):
            miner.until("DISPLAY")
            bomber.until(lambda frame: len(frame["objects"]) == 143)
        eventually(lambda: all(tick > earlier[game] for game, tick in ticks(server).items()))
        assert server.metric("tickhall_errors_total") == MOST_FAULTS
        monkeypatch.undo()

        for game_id in earlier:
            assert server.api("DELETE", f"/{game_id}").json["state"] == "finished"
        assert {miner.until("GAMEOVER")[:10] for miner in miners} == {"GAMEOVER\nA"}
    eventually(lambda: server.tasks() <= before["tasks"])
    with suppress(AssertionError):
        eventually(lambda: not living_things(server) - before)
    assert living_things(server) - before == Counter()
    assert server.metric("tickhall_connections") == 1  # The one that asks.
