"""Each fault is put into a real server, and the simulated clients have to notice it."""

import random
import socket
import time

import pytest
import trio
from msgspec.structs import replace

from actors.runtime.audience import Audience
from actors.runtime.link import Link
from protocols.arena.codec import RequestBodies
from protocols.dynablaster.codec import Framing
from protocols.nuggets.codec import Dialect
from protocols.transport import handshake
from protocols.transport.datagrams import DatagramSocket
from tests.support.servers import TOKEN
from tickhall.games.arena import load_test as arena
from tickhall.games.dynablaster import simulated as dynablaster
from tickhall.games.nuggets import simulated as nuggets
from tickhall.load.lookup import find_load_test
from tickhall.load.plan import Behaviour, Target
from tickhall.load.preflight import check_wires
from tickhall.load.runner import open_runner
from tickhall.system.errors import CommandError
from worlds.arena.layout import Layout
from worlds.dynablaster.view import Thing
from worlds.dynablaster.world import Dynablaster
from worlds.nuggets.moves import Moves

pytestmark = pytest.mark.long


def wrap(monkeypatch, owner, name, change):
    """`change` gets the original and then the arguments."""
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: change(original, *arguments))


async def play_until(server, kind, enough, **behaviour):
    behaviour = Behaviour(**{"tick_ms": 50, "actions_per_second": 20, **behaviour})
    async with open_runner(Target(server.url, TOKEN), behaviour, 0) as runner:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(find_load_test(kind, behaviour).play, runner, random.Random(1))
            with trio.move_on_after(20):
                while nursery.child_tasks and not enough(runner.recorder):  # noqa: ASYNC110
                    await trio.sleep(0.02)
            nursery.cancel_scope.cancel()
        return runner.recorder


def crumble_unseen(step, world, actions):
    world.state.barriers &= world.state.barriers - 1
    return step(world, actions)


def add_a_wall_walker(frame, framing, shown, *ids):
    wall, walker = Thing("Wall", "LIVE"), Thing("Player", "LIVE", None, "9", 1, 0)
    squares = [
        replace(one, objects=[wall, walker]) if wall in one.objects else one
        for one in shown.squares
    ]
    return frame(framing, replace(shown, squares=squares), *ids)


def inflate(pick_up, *arguments):
    return [(s, replace(gold, purse=gold.purse + 1)) for s, gold in pick_up(*arguments)]


def skim(pick_up, moves, finder, cell):
    news = pick_up(moves, finder, cell)
    finder.purse -= bool(news) and not moves._state.piles
    return news


FAULTS = {
    "went from": ("dynablaster", Dynablaster, "_move", lambda f, *a: [f(*a), f(*a)]),
    "do not add up to GETMAP": ("dynablaster", Dynablaster, "step", crumble_unseen),
    "is in a wall": ("dynablaster", Framing, "frame", add_a_wall_walker),
    "malformed frame": (
        "dynablaster",
        Framing,
        "frame",
        lambda f, *a: f(*a).replace(b'"x"', b'"X"'),
    ),
    "no key asked for": ("nuggets", Moves, "play", lambda f, *a: [f(*a), f(*a), f(*a)][0]),
    "gold does not add up: GOLD": ("nuggets", Moves, "_pick_up", inflate),
    "gold does not add up: the summary": ("nuggets", Moves, "_pick_up", skim),
    "not the size": ("nuggets", Dialect, "write_news", lambda f, *a: [d.rstrip() for d in f(*a)]),
    "took the player": ("arena", Layout, "step", lambda f, *a: -f(*a)),
    "malformed request": ("arena", RequestBodies, "encode", lambda f, *a: f(*a)[:-1]),
}


@pytest.mark.parametrize("violation", FAULTS)
async def test_a_broken_rule_is_a_violation(start_server, monkeypatch, violation):
    kind, *fault = FAULTS[violation]
    wrap(monkeypatch, *fault)
    monkeypatch.setattr(dynablaster, "_GETMAP_EVERY_S", 0.3)
    server = start_server(rate_limits=False, nuggets={"map": ("." * 12 + "\n") * 6})
    # Only a whole game needs haste. With many keys in flight, a client excuses any short move.
    rate = 200 if "summary" in violation else 4
    options = {"players": 1, "actions_per_second": rate} if kind == "nuggets" else {}
    recorder = await play_until(server, kind, lambda recorder: recorder.violations, **options)
    assert violation in recorder.violations[0]


@pytest.mark.parametrize("kind", ["dynablaster", "nuggets", "arena"])
async def test_a_sound_server_gives_no_violation_even_to_bad_clients(server, monkeypatch, kind):
    monkeypatch.setattr(dynablaster, "_GETMAP_EVERY_S", 0.3)
    monkeypatch.setattr(dynablaster, "_MISBEHAVE_EVERY_S", 1.0)
    enough = {"dynablaster": 250, "nuggets": 2000, "arena": 200}[kind]
    options = {"players": 20} if kind == "nuggets" else {"players": 4}
    recorder = await play_until(
        server, kind, lambda seen: seen.counts[f"{kind}.actions"] > enough, bad_share=0.5, **options
    )
    misbehaviour = ("slow_reads", "dropped_connections", "lost_datagrams", "late_replies")
    assert sum(recorder.counts[f"{kind}.{name}"] for name in misbehaviour) > 0
    assert recorder.violations == []


@pytest.mark.parametrize("kind", ["dynablaster", "nuggets"])
async def test_inputs_that_a_server_drops_in_silence_are_counted(server, monkeypatch, kind):
    chance = random.Random(0)
    wrap(monkeypatch, Link, "act", lambda act, *a: chance.random() < 0.2 or act(*a))
    recorder = await play_until(server, kind, lambda recorder: recorder.errors.total() > 2)
    assert recorder.errors[f"{kind}: lost input"] > 0
    assert recorder.violations == []


async def test_timely_replies_that_a_server_calls_late_are_counted(server, monkeypatch):
    monkeypatch.setattr(Link, "answer", lambda *_: None)
    monkeypatch.setattr(Link, "is_in_time", lambda *_: False)
    recorder = await play_until(server, "arena", lambda seen: seen.errors.total() > 8, tick_ms=200)
    assert recorder.errors["arena: timely reply counted late"] > 0


@pytest.mark.parametrize("kind", ["dynablaster", "nuggets"])
async def test_a_stall_shows_in_every_action_that_it_held_up(server, kind):
    def stall_once_then_finish(recorder):
        actions = recorder.counts[f"{kind}.actions"]
        if actions >= 5 and not stalls:
            stalls.append(server._trio.run_sync_soon(time.sleep, 1))
        return actions >= 40

    stalls = []
    recorder = await play_until(server, kind, stall_once_then_finish, players=1)
    assert recorder.percentile_ms(f"{kind}.latency", 75) > 300


async def test_a_late_answer_to_a_repeated_play_is_no_violation(monkeypatch):
    monkeypatch.setattr(nuggets, "_REPEAT_PLAY_S", 0.05)
    view = [b"GOLD 0 0 9", b"DISPLAY @.\n"]
    with trio.socket.socket(type=socket.SOCK_DGRAM) as server, trio.fail_after(20):
        await server.bind(("127.0.0.1", 0))
        player = nuggets.NuggetsPlayer(*server.getsockname())

        async def answer(awaited, *datagrams):
            while (heard := await server.recvfrom(99))[0] != awaited:
                pass
            for datagram in datagrams:
                await server.sendto(datagram, heard[1])

        async with trio.open_nursery() as nursery:
            nursery.start_soon(player.play)
            await answer(b"PLAY simulated")
            await answer(b"PLAY simulated", b"OK A", b"GRID 1 2", *view)
            await answer(b"KEY l", *view, b"DISPLAY .@\n", b"GAMEOVER\nA 0 simulated\n")
    assert (player.rows, player.recorder.violations) == ([".@"], [])


def drop(starting):
    return lambda send, sock, data, *to: data.startswith(starting) or send(sock, data, *to)


async def refuse_upgrade(stream, *_):
    await stream.send_all(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 2\r\n\r\nno")


@pytest.mark.parametrize(
    ("kind", "fault", "advice"),
    [
        ("nuggets", (DatagramSocket, "send_nowait", drop(b"")), "no answer.*--udp-port-range"),
        ("nuggets", (DatagramSocket, "send_nowait", drop(b"DISPLAY")), "IP fragments"),
        ("arena", (Audience, "ask", lambda *_: []), "not polled.*--bot-host"),
        (
            "dynablaster",
            (handshake, "accept", lambda _, *a: refuse_upgrade(*a)),
            "502.*proxy",
        ),
    ],
)
async def test_the_first_game_on_each_wire_names_what_is_in_the_way(
    server, monkeypatch, kind, fault, advice
):
    monkeypatch.setattr(nuggets, "PATIENCE_S", 0.5)
    monkeypatch.setattr(arena, "PATIENCE_S", 0.5)
    wrap(monkeypatch, *fault)
    with pytest.raises(CommandError, match=advice):
        await check_wires(Target(server.url, TOKEN), {kind: 1})
    assert server.games(f"game={kind}")[-1]["state"] == "finished"
