"""A second Dynablaster server, with switches that break it or read the spec another way."""

import random
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import msgspec
import trio

from tests.conformance.dynablaster_server.world import MOVES, World
from tests.conformance.stock.memory import connector, on_mock_clock
from tickhall.conformance.runner import run_scenes
from tickhall.games.dynablaster.check_server import scenes, session


@dataclass(frozen=True)
class Switches:
    # The board
    width: int = 13
    odd_walls: tuple = ()
    barrier_share: float = 0.4
    random_barriers: bool = True
    room: int = 2
    bots: int = 3
    bots_play: bool = True
    any_corner: bool = False
    last_home: tuple | None = None
    # Moves
    step_s: float = 0.25
    stride: int = 1
    swapped: dict = field(default_factory=dict)
    wraps: bool = False
    walls_block: bool = True
    barriers_block: bool = True
    bombs_block: bool = True
    players_block: bool = False
    # Bombs
    first_bombs: int = 1
    spare_bombs: int = 0
    most_bombs: int = 99
    growth_s: float = 30
    growth: int = 1
    counts_bombs_in_hand: bool = True
    fuse_s: float = 3
    dead_s: float = 0.5
    # Fire and death
    reach: int = 3
    fire_s: float = 1
    chains: bool = False
    fire_passes_walls: bool = False
    fire_passes_barriers: bool = False
    barriers_burn: bool = True
    barriers_linger: bool = False
    barriers_rot: bool = False
    walls_burn: bool = False
    fire_kills: bool = True
    death_s: float = 3
    dead_obey: tuple = ()
    resets: tuple = ("place", "bombs")
    # Frames
    keys: str = "xy"
    id_type: type = str
    barrier_type: str = "Barrier"
    rubble_state: str = "LIVE"
    owner_key: str = "owner"
    score_key: str = "score"
    lists_empty_cells: bool = True
    tells_of_emptied_cells: bool = True
    tells_of_dead_bombs: bool = True
    sends_changes: str = "cells"  # Or "maps", or "none".
    greeting: str | None = None
    binary: bool = False
    # Commands and time
    tick_s: float = 0.25
    frame_s: float = 0.25
    acts_at_once: bool = True  # If not, commands wait for the tick, GETMAP too.
    start_sends_map: bool = True
    answers_getmap: bool = True
    refuses_extras: bool = False
    on_quit: str = "stop"  # Or "close", or "ignore".
    on_malformed: str = "ignore"  # Or "complain", "close", "hang" or "crash".
    stalls: tuple = ()  # Each is (from, until), in seconds.
    after_a_stall: str = "skip"  # Or "hurry", or "jump".


class Connection:
    def __init__(self, server, socket):
        self.server, self.on, self.socket = server, server.on, socket
        self.world, self.told, self.held, self.is_hung = None, {}, [], False

    async def run(self):
        if self.on.greeting:
            self.socket.send(self.on.greeting)
        async with trio.open_nursery() as self.nursery:
            while True:
                message = await self.socket.get_message()
                await self.server.sit_out_stalls()
                if not (self.is_hung or self.server.has_crashed):
                    self.receive(message)

    def receive(self, message):
        try:
            fields = msgspec.json.decode(message)
            command = fields["command"]
            if command not in ("START", "QUIT", "GETMAP", "ACT_BOMB", *MOVES):
                raise ValueError(command)
        except (ValueError, TypeError, KeyError):
            self.refuse()
            return
        if self.on.refuses_extras and len(fields) > 1:
            return
        if command == "START" and self.world is None:
            self.world = World(self.on, self.server.chance)
            self.told = self.world.cells()
            self.nursery.start_soon(self.keep_time, self.world)
            if self.on.start_sends_map:
                self.send_map()
        elif self.world and self.on.acts_at_once:
            self.obey(command)
        elif self.world:
            self.held.append(command)

    def refuse(self):
        self.is_hung = self.on.on_malformed in ("hang", "close", "crash")
        self.server.has_crashed |= self.on.on_malformed == "crash"
        if self.on.on_malformed == "complain":
            self.socket.send("What was that?")
        elif self.on.on_malformed in ("close", "crash"):
            self.socket.close(1011)

    def obey(self, command):
        if command == "GETMAP" and self.on.answers_getmap:
            self.send_map()
        elif command == "QUIT" and self.on.on_quit != "ignore":
            self.is_hung = True
            if self.on.on_quit == "close":
                self.socket.close()
        elif command.startswith("ACT_"):
            self.world.act(self.world.players[0], command)

    async def keep_time(self, world):
        on, told_at = self.on, 0
        began = due = trio.current_time()
        while True:
            due += on.tick_s
            await trio.sleep_until(due)
            await self.server.sit_out_stalls()
            if self.is_hung:
                return
            if on.after_a_stall != "hurry":
                due = trio.current_time()
            world.tick(due - began if on.after_a_stall == "jump" else world.now + on.tick_s)
            while self.held:
                self.obey(self.held.pop(0))
            if world.now >= told_at + on.frame_s - 1e-6:
                told_at = world.now
                self.send_changes()

    def send_changes(self):
        on, before, now = self.on, self.told, self.world.cells()
        self.told = now
        changed = [at for at in now.keys() | before.keys() if now.get(at) != before.get(at)]
        if not on.tells_of_emptied_cells:
            changed = [at for at in changed if at in now]
        if not on.tells_of_dead_bombs:
            changed = [at for at in changed if "'Bomb', 'state': 'DEAD'" not in str(now.get(at))]
        if changed and on.sends_changes == "cells":
            self.send(changed, now)
        elif changed and on.sends_changes == "maps":
            self.send_map()

    def send_map(self):
        cells = self.world.cells()
        self.send(self.world.points if self.on.lists_empty_cells else cells, cells)

    def send(self, points, cells):
        x, y = self.on.keys
        listed = [{"point": {x: at[0], y: at[1]}, "objects": cells.get(at, ())} for at in points]
        frame = msgspec.json.encode({"objects": listed})
        self.socket.send(frame if self.on.binary else frame.decode())


class Server:
    def __init__(self, switches, seed):
        self.on, self.chance, self.has_crashed = switches, random.Random(seed), False

    async def sit_out_stalls(self):
        for start, end in self.on.stalls:
            if start <= trio.current_time() < end:
                await trio.sleep_until(end)

    async def serve(self, socket, url):
        try:
            await Connection(self, socket).run()
        except* Exception as errors:
            raise errors.exceptions[0] from None


def check(only=None, *, seed=0, delay=lambda: 0.002, serve=None, **switches):
    """Plays all the scenes, or the one named, on the mock clock. Returns the report."""
    chosen = [scene for scene in scenes.SCENES if only in (None, scene.name)]
    server = Server(Switches(**switches), seed)

    async def play(nursery):
        connect = connector(nursery, serve or server.serve, delay)

        @asynccontextmanager
        async def connect_if_up(url):
            if server.has_crashed:
                raise ConnectionError("connection refused")
            async with connect(url) as socket:
                yield socket

        subject = session.Server("ws://mock", connect_if_up)
        options = {"seed": seed, "at_once": len(chosen), "limit_s": scenes.LIMIT_S}
        return await run_scenes(chosen, subject, title="a mock", **options)

    return on_mock_clock(play)
