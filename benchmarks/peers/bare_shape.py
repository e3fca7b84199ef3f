"""The least that a Dynablaster server of Tickhall's design has to do.

A game is a world's task and a connection's task, with three channels. It has no journal, summary,
limits, metrics or supervision. With the argument `rules` it plays the real game, and without it a
tick sends the frame that `no_rules` sends.
"""

import socket
import sys
from itertools import count

import trio

from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.timers import system_timer
from benchmarks.peers.frame import FRAME
from protocols.dynablaster.codec import ACTIONS, Framing, read_command
from protocols.transport import handshake
from protocols.transport.frames import FrameReader, text_frame
from protocols.transport.stream import LeanStream
from tickhall.system.process import raise_open_file_limit, tune_interpreter
from worlds.contract.world import Role
from worlds.dynablaster.bot import DynablasterBot
from worlds.dynablaster.settings import DynablasterSettings
from worlds.dynablaster.state import Action
from worlds.dynablaster.view import Frame
from worlds.dynablaster.world import Dynablaster

HAS_RULES = sys.argv[1:] == ["rules"]
TICK_MS = 250
FRAMING, SEEDS = Framing(names_seat=False), count()


class Game:
    def __init__(self, metronome: Metronome, stream: LeanStream) -> None:
        self._metronome, self._socket = metronome, stream.socket
        self._reader = FrameReader(1024, peer_masks=True)
        self._to_beats, self._beats = trio.open_memory_channel[None](1)
        self._to_inputs, self._inputs = trio.open_memory_channel[Action](256)
        self._to_frames, self._frames = trio.open_memory_channel[Frame](16)
        self._inputs_sent = 0
        stream.read_in_slots(metronome.reader, self._read)

    def _read(self, _: float) -> None:
        for message in self._reader.feed(self._socket.recv(1024)):
            if isinstance(message, bytes) and (command := read_command(message)) in ACTIONS:
                self._to_inputs.send_nowait(ACTIONS[command])
                self._inputs_sent += 1

    def _wake(self) -> None:
        self._to_beats.send_nowait(None)

    async def play(self) -> None:
        world = Dynablaster.create(DynablasterSettings(), seed := next(SEEDS))
        me, _ = world.join("", Role.PLAYER)
        bots = {seat: DynablasterBot(seat, seed) for seat in world.seats() if seat != me}
        for deadline_ms in count(self._metronome.first_beat(TICK_MS), TICK_MS):
            self._metronome.call_at(deadline_ms, self._wake)
            await self._beats.receive()
            actions = [(me, self._inputs.receive_nowait()) for _ in range(self._inputs_sent)]
            self._inputs_sent = 0
            if not HAS_RULES:
                self._to_frames.send_nowait(FRAME)
                continue
            for seat, bot in bots.items():
                for action in bot.decide(world.observe(seat)):
                    actions.append((seat, action))
            for _, frame in world.step(actions):
                self._to_frames.send_nowait(frame)

    async def write(self) -> None:
        while True:
            frame = await self._frames.receive()
            self._socket.send(text_frame(FRAMING.frame(frame, "", "")))


async def main() -> None:
    metronome = Metronome(Metrics(), system_timer)
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listening:
        print(listening.getsockname()[1], flush=True)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(metronome.run)
            while True:
                await trio.lowlevel.wait_readable(listening)
                await handshake.accept(stream := LeanStream(listening.accept()[0]))
                game = Game(metronome, stream)
                nursery.start_soon(game.play)
                nursery.start_soon(game.write)


raise_open_file_limit()
tune_interpreter()
trio.run(main)
