"""Running short of time, of file descriptors and of UDP ports."""

import resource
import time
from contextlib import ExitStack, closing

import pytest
import trio
from websockets.exceptions import InvalidStatus

from actors.events.reader import EventReader
from actors.operators.audit import AuditLog
from actors.runtime.events import EventLog
from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.spare_time import Load
from protocols.api.auditing import Auditing
from protocols.limits import overload
from protocols.limits.overload import OverloadWatch
from protocols.transport.datagrams import PortRange
from tests.protocols.limits.support import refusals, status_and_detail
from tests.protocols.nuggets.test_websocket import SocketMiner
from tests.protocols.test_transport import connect
from tests.support.clients import Bomber, Miner
from tests.support.waiting import eventually
from tickhall.server.node import Node
from worlds.dynablaster.world import Dynablaster


async def watch_over(nursery, core_share):
    metronome = Metronome(Metrics())
    nursery.start_soon(metronome.run)
    watch = OverloadWatch(metronome, 50, lambda: trio.current_time() * core_share)

    async def play(*lateness_ms):
        """One second for each. Returns a picture: `#` where new games were refused after it."""
        picture = ""
        for late_ms in lateness_ms:
            metronome.beats += 100
            metronome.lateness_s += 100 * late_ms / 1000
            await trio.sleep(1.001)
            picture += ".#"[watch.overloaded]
        return picture

    return play


@pytest.mark.parametrize(
    ("core_share", "lateness_ms", "picture"),
    [
        (1.0, [80, 80, 80, 80, 80, 1, 1, 1], "...###.."),
        (1.0, [80, 80, 80, 1, 80, 80, 80, 1], "........"),
        (1.0, [80, 80, 80, 80, 1, 80, 1, 80], "...#####"),
        (1.0, [40] * 8, "........"),
        (0.2, [200] * 8, "........"),
        (0.2, [600] * 8, "...#####"),
    ],
)
async def test_only_sustained_lateness_is_overload(
    nursery, autojump_clock, core_share, lateness_ms, picture
):
    assert await (await watch_over(nursery, core_share))(*lateness_ms) == picture


async def test_one_long_stall_is_not_overload(nursery, autojump_clock):
    play = await watch_over(nursery, 1.0)
    await play(1)
    autojump_clock.jump(60)
    assert await play(60_000, 1, 1, 1, 1) == "....."


@pytest.mark.parametrize("limit", ["overload_lateness_ms", "overload_percent"])
@pytest.mark.long
def test_an_overloaded_server_refuses_games_keeps_its_own_and_recovers(
    start_server, monkeypatch, limit
):
    def step_slowly(world, actions):
        until = time.monotonic() + 0.08
        while time.monotonic() < until:
            pass
        return step(world, actions)

    monkeypatch.setattr(overload, "_LOOK_EVERY_MS", 100)
    monkeypatch.setattr(overload, "_BUSY_SHARE", 0)  # This machine may be busy too.
    limits = {"overload_lateness_ms": 10**6, "overload_percent": 100, limit: 15}
    # Faster ticks would come near the limit even when they are not slowed.
    server = start_server(dynablaster={"tick_ms": 40}, limits=limits)
    step, gauge = Dynablaster.step, server.lobby.metrics.overloaded._value.get
    with Bomber(server, "/?game=new") as running, Bomber(server) as late:
        game_id = eventually(lambda: running.start().get("gameId"))  # Starting up is load too.
        monkeypatch.setattr(Dynablaster, "step", step_slowly)
        eventually(gauge)
        assert "the server is overloaded" in late.start()["error"]
        assert server.api("POST", "", {"game": "arena"}).status == 503
        assert refusals(server, limit) == 2
        assert server.request("GET", "/readyz").status == 200
        with Bomber(server, f"/?game={game_id}") as friend:
            assert "error" not in friend.start()
        monkeypatch.setattr(Dynablaster, "step", step)
        eventually(lambda: "error" not in late.start())


def test_the_work_of_starting_is_not_load(start_server, monkeypatch):
    async def start_at_full_load(node, *arguments, task_status):
        used_s[0] += 60
        await trio.sleep(1)
        await play(node, *arguments, task_status=task_status)

    play, used_s = Node.play, [0]
    monkeypatch.setattr(Node, "play", start_at_full_load)
    monkeypatch.setattr(Load.__init__, "__defaults__", (lambda: used_s[0],))
    server = start_server()
    assert server.call(lambda: server.lobby.spare.load.share) == 0
    assert server.api("POST", "", {"game": "arena"}).status == 201


@pytest.mark.parametrize(
    ("waits", "goes_on", "request_line"),
    [
        ((AuditLog, "record"), (Auditing, "begin"), ("POST", "/api/v1/games", {"game": "arena"})),
        ((EventLog, "newest"), (EventReader, "start_after"), ("HEAD", "/api/v1/events")),
    ],
)
def test_a_request_that_waited_for_the_store_goes_on_in_spare_time(
    start_server, monkeypatch, waits, goes_on, request_line
):
    """Or a crowd of them would count as load, and games would be refused."""
    wait, go_on, had_turns = getattr(*waits), getattr(*goes_on), []

    async def wait_long(*arguments):
        await trio.sleep(0.1)
        return await wait(*arguments)

    async def note_turn(*arguments):
        result = await go_on(*arguments)
        had_turns.append(server.lobby.spare._is_taken)
        return result

    monkeypatch.setattr(*waits, wait_long)
    monkeypatch.setattr(*goes_on, note_turn)
    server = start_server()
    assert server.request(*request_line).status < 300
    assert had_turns == [True]


def test_running_out_of_descriptors_is_survived(launch):
    server = launch(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (120, 120)))
    with Bomber(server, "/?game=new") as player, Miner(server.udp_port) as miner:
        game_id = player.start()["gameId"]
        with ExitStack() as crowd:
            with pytest.raises(InvalidStatus, match="503"):
                for _ in range(120):
                    crowd.enter_context(Bomber(server))
            answer = server.api("POST", "", {"game": "nuggets"})
            assert (answer.status, "file descriptors" in answer.json["detail"]) == (503, True)
            assert server.api("POST", f"/{game_id}/pause").status == 200
            silent = [crowd.enter_context(connect(server)) for _ in range(200)]
            assert status_and_detail(silent[-1])[0] == 503
            assert miner.join()[0] == "OK A"
            player.send("GETMAP")
            player.until(lambda frame: len(frame["objects"]) == 143)

    def creates():
        try:
            return server.api("POST", "", {"game": "nuggets"}).status == 201
        except ConnectionError:
            return False

    eventually(creates)
    assert server.metric("tickhall_limit_refusals_total", limit="descriptors") > 100
    assert server.metric("tickhall_errors_total") == 0
    assert server.metric("tickhall_store_errors_total") == 0


def test_running_out_of_udp_ports_is_survived(start_server):
    server = start_server(udp_port_range="19011")
    game = server.create("nuggets")
    assert server.api("POST", "", {"game": "nuggets"}).status == 503
    with SocketMiner(server, "?game=new") as miner:
        assert miner.ask("PLAY a") == "NO no UDP port is free in 19011-19011"
        assert refusals(server, "udp_ports") == 2
        server.api("DELETE", f"/{game['id']}")
        assert miner.join()[0] == "OK A"


@pytest.mark.parametrize(("keeps_to_range", "port"), [(False, 19012), (True, 19014)])
def test_a_recovered_games_port_outside_the_range(keeps_to_range, port):
    ports = PortRange("127.0.0.1", range(19013, 19015), keeps_to_range=keeps_to_range)
    with closing(ports.open(19012)) as sock:
        assert sock.port == port
