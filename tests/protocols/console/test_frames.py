"""Watch frames and segments, over real sockets and with no browser."""

import gzip
import json
from contextlib import ExitStack
from pathlib import Path

import pytest
import trio
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from actors.storage.replay import read_replay
from protocols.console import replays, watching
from protocols.console.artwork import Artwork
from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.waiting import PATIENCE_S, eventually
from tickhall.config.plugins import find_plugin


def watch(server, game, **options):
    return connect(f"ws://{server.host}:{server.port}/ws/watch/{game['id']}", proxy=None, **options)


def until(socket, test):
    while not test(frame := json.loads(socket.recv(PATIENCE_S))):
        pass
    return frame


def segment(server, game, number=0):
    answer = server.request("GET", f"/console/replays/{game['id']}/{number}")
    return json.loads(gzip.decompress(answer.data)) if answer.status == 200 else answer.status


def test_each_frame_is_drawn_once_however_many_watch(server, monkeypatch):
    drawn, frame_of = [], Artwork.frame
    monkeypatch.setattr(Artwork, "frame", lambda *what: drawn.append(1) or frame_of(*what))
    game = server.create("nuggets")
    with ExitStack() as stack, Miner(game) as miner:
        miner.join()
        sockets = [stack.enter_context(watch(server, game)) for _ in range(20)]
        for tick in range(4):
            frames = [until(one, lambda got, at=tick: got.get("tick") == at) for one in sockets]
            assert frames == [frames[0]] * 20
            miner.send("KEY h")
        assert len(drawn) <= 2 + 4
        assert server.metric("tickhall_connections", wire="watch") == 20


def test_watchers_leave_the_spectator_seat_alone_and_no_task_behind(server):
    game = server.create("nuggets")
    with Miner(game) as spectator:
        spectator.join("SPECTATE")
        tasks = server.tasks()
        with watch(server, game) as socket:
            scenery, frame = (json.loads(socket.recv(PATIENCE_S)) for _ in range(2))
        picture = "\n".join(spectator.rows)
        assert frame["items"] == {"*": [at for at, sign in enumerate(picture) if sign == "*"]}
        assert "\n".join(scenery["terrain"]) == picture.replace("*", ".")
        eventually(lambda: server.tasks() <= tasks)
        assert spectator.drain() == []


def test_a_watcher_that_does_not_read_skips_frames_and_holds_up_nobody(server, monkeypatch):
    monkeypatch.setattr(watching, "_BETWEEN_FRAMES_S", 0)
    released, send = trio.Event(), watching.ServedSocket.send

    async def stall_the_first(socket, texts, first=[]):  # noqa: B006
        first.append(socket)
        await send(socket, texts)
        if socket is first[0]:
            await released.wait()

    monkeypatch.setattr(watching.ServedSocket, "send", stall_the_first)
    game = server.create("arena", bots=["builtin"], tick_ms=10, ticks=100_000)
    with watch(server, game) as slow:
        stalled_at = until(slow, lambda frame: "tick" in frame)["tick"]
        with watch(server, game) as quick:
            until(quick, lambda frame: frame.get("tick", 0) > stalled_at + 20)
        server.call(released.set)
        assert json.loads(slow.recv(PATIENCE_S))["tick"] > stalled_at + 20


@pytest.mark.parametrize("code", [1000, 1001])
def test_a_watcher_is_told_of_a_pause_and_of_how_the_game_stopped(server, code):
    game = server.create("arena", bots=["builtin"])
    with watch(server, game) as socket:
        server.api("POST", f"/{game['id']}/pause")
        until(socket, lambda frame: frame.get("state") == "paused")
        server.stop() if code == 1001 else server.api("DELETE", f"/{game['id']}")
        with pytest.raises(ConnectionClosed) as closed:
            until(socket, lambda _: False)
    assert closed.value.rcvd.code == code


def test_a_segment_has_the_frames_that_watchers_got(server):
    game = server.create("dynablaster", tick_ms=50, fuse_ms=100)
    with Bomber(server, f"/?game={game['id']}") as player, watch(server, game) as socket:
        player.start()
        player.send("ACT_BOMB")
        seen = until(socket, lambda frame: frame.get("fire"))
        assert segment(server, game) == 409
        server.api("DELETE", f"/{game['id']}")
    assert segment(server, game)["frames"][seen["tick"]] == seen
    assert [segment(server, game, 1), segment(server, {"id": "0123"})] == [404, 404]


def test_later_segments_count_the_misses_of_earlier_ones(server, monkeypatch):
    monkeypatch.setattr(replays, "SEGMENT_TICKS", 4)
    with HttpBot(lambda _: "what?") as bot:
        game = server.create("arena", bots=[bot.url], pace="fast", tick_ms=5000, ticks=9)
        server.wait_for(game, "finished")
    frames = segment(server, game, 1)["frames"]
    polls = {frame["tick"]: frame["players"][0]["polls"] for frame in frames}
    assert {tick: (one["misses"], one["said"]) for tick, one in polls.items()} == {
        tick: (tick, "what?") for tick in range(4, 8)
    }


@pytest.mark.parametrize("bound", ["_LARGEST_REPLAY_BYTES", "_WITHIN_S", "_WAITING_LIMIT"])
def test_a_replay_that_would_cost_too_much_is_refused(server, monkeypatch, bound):
    monkeypatch.setattr(replays, bound, 0)
    game = server.create("arena", bots=["builtin"], pace="fast", ticks=5)
    assert segment(server, server.wait_for(game, "finished")) == 503


@pytest.mark.parametrize("kind", ["arena", "dynablaster", "nuggets"])
def test_the_sample_replays_are_rendered_with_rests_for_other_tasks(kind, monkeypatch):
    monkeypatch.setattr(replays, "_SLICE_S", 0)
    replay = read_replay((Path(__file__).parents[2] / f"samples/1/{kind}.replay").read_bytes())
    rests = []

    async def rest(seconds):
        rests.append(seconds)

    monkeypatch.setattr(replays.trio, "sleep", rest)
    plugin = find_plugin(kind)
    packed = trio.run(replays.render_segment, replay, plugin.versions.newest, plugin.artwork, 0)
    rendered = json.loads(gzip.decompress(packed))
    assert [frame["tick"] for frame in rendered["frames"]] == [*range(replay.result.tick + 1)]
    assert len(rests) > replay.result.tick
