"""A simulated Dynablaster player."""

import itertools
import math
import secrets
from contextlib import suppress
from typing import Any

import msgspec
import trio

from protocols.dynablaster.codec import ACTIONS, COMMANDS, Envelope, write_command
from protocols.transport.websocket import SocketClosed
from tickhall.games.dynablaster.checks import CheckedBoard, read_frame
from tickhall.games.dynablaster.owed_frames import OwedFrames
from tickhall.games.dynablaster.sent_commands import SentCommands
from tickhall.load.delayed_socket import Socket, open_socket
from tickhall.load.player import DROPPED, LOST_INPUT, NO_ANSWER, PATIENCE_S, Player, Violation
from tickhall.load.recorder import Recorder
from tickhall.load.timing import Beat, Schedule
from tickhall.load.waits import Wait
from worlds.contract.cells import Cell, Cells, beside, holds, members
from worlds.dynablaster.board import FLOOR, HEIGHT, STRIDE, WIDTH, cell_at, fire_from

_MESSAGES = {command: [write_command(command).encode()] for command in COMMANDS}
_MOVES = [(command, int(action)) for command, action in ACTIONS.items() if action]
_NOTHING = "START"  # A second one does nothing here. Another server might start a new game.
_FIRE_CELLS = 3
_GETMAP_EVERY_S = 30.0
_MISBEHAVE_EVERY_S = 8.0
_LEAST_LOOK_S = 0.25
_RESENDS_S = 5.0  # What a run of lost segments may add to a round trip.


class DynablasterPlayer(Player):
    """Walks, bombs and takes cover. Override `choose` for other behaviour.

    One that `misbehaves` now and then stops reading, or drops its connection and comes back.
    """

    game = "dynablaster"
    _is_strict = True  # Whether it counts on what Tickhall adds to the spec.

    def __init__(
        self,
        url: str,
        *,
        seed: int = 0,
        actions_per_second: float = 4,
        tick_ms: int = 250,
        misbehaves: bool = False,
        recorder: Recorder | None = None,
    ) -> None:
        super().__init__(seed, misbehaves, recorder)
        key = f"{'&' if '?' in url else '?'}seat={secrets.token_hex(8)}"
        self._url = url + key if self._is_strict else url
        self._period = 1 / actions_per_second
        self._beat = Beat(tick_ms / 1000)
        self._board = CheckedBoard()
        conditions = self._network.conditions
        self._network_s = conditions.longest_round_trip_s + _RESENDS_S * bool(
            conditions.loss_percent
        )
        frames = math.ceil(self._network_s / self._beat.interval)
        self._sent_commands = SentCommands(
            self._time_answer, lambda: self._fail(LOST_INPUT), frames
        )
        self._owed = OwedFrames(self._beat, 2 * conditions.jitter_ms / 1000)
        self._seat = ""
        self._seated = trio.Event()
        self._maps_asked = 0
        self._deaf_until = 0.0
        self._danger: tuple[Cells, Cells] = (0, 0)  # Some bombs, and the cells that they threaten.
        self._over = False

    @property
    def place(self) -> tuple[int, int]:
        """(x, y), once the commands on their way have been played."""
        y, x = divmod(self._destination(), STRIDE)
        return x, y

    def objects_at(self, x: int, y: int) -> list[dict[str, Any]]:
        """A cell's objects as the wire gives them."""
        inside = 0 <= x < WIDTH and 0 <= y < HEIGHT
        return list(msgspec.to_builtins(self._board.cells[cell_at(x, y)])) if inside else []

    def choose(self) -> str:
        """The next `ACT_` command. It is asked only while the player is alive."""
        board, here = self._board, self._destination()
        coming = self._sent_commands.coming_bombs
        bombs = board.bombs | coming
        free = FLOOR & ~(board.barriers | bombs | board.fire)
        safe = free & ~self._threatened_by(bombs)
        around = beside(1 << here, STRIDE)
        if safe >> here & 1 and not coming and board.players[self._seat][1].bomb_count:
            eager = 0.5 if around & board.barriers else 0.1
            if self.random.random() < eager:
                return "ACT_BOMB"
        for _ in range(_FIRE_CELLS + 1):
            if around & safe:
                break
            safe |= beside(safe, STRIDE) & free
        ways = around & safe or around & free
        moves = [command for command, step in _MOVES if holds(ways, here + step)]
        return self.random.choice(moves) if moves else "ACT_BOMB"

    def _threatened_by(self, bombs: Cells) -> Cells:
        if bombs != self._danger[0]:
            cells = 0
            for cell in members(bombs):
                cells |= fire_from(cell, _FIRE_CELLS, self._board.barriers)
            self._danger = bombs, cells
        return self._danger[1]

    def _destination(self) -> Cell:
        return self._sent_commands.destination(self._board.players[self._seat][0])

    async def play(self) -> None:
        """Plays until the game ends or fails. What goes wrong is recorded, not raised."""
        try:
            with self._network.connection(self._drop), self.recorder.waits.including(self._wait):
                while not self._over:
                    self._over = not self._misbehaves
                    await self._connect_and_play()
        except ConnectionError as error:
            self.recorder.errors[f"{self.game}: cannot connect: {error}"] += 1
        finally:
            self._time_what_is_overdue(2 * self._beat.interval + self._network_s)

    async def _connect_and_play(self) -> None:
        self._board, self._maps_asked = CheckedBoard(is_strict=self._is_strict), 0
        self._seated, self._began = trio.Event(), trio.current_time()
        async with (
            open_socket(self._url, PATIENCE_S, self._path) as socket,
            trio.open_nursery() as nursery,
        ):
            self._connection = nursery.cancel_scope
            nursery.start_soon(self._act, socket)
            with suppress(SocketClosed):
                await socket.read(self._receive)
            self._give_up("the server closed the connection")

    async def _act(self, socket: Socket) -> None:
        with suppress(SocketClosed):
            await self._start(socket)
            # A slow player still has to look, between its actions, whether the game has stalled.
            looks = math.ceil(self._period / max(self._beat.interval, _LEAST_LOOK_S))
            phase = self.random.random() * looks
            schedule = Schedule(self._period / looks, phase % 1, self.recorder)
            next_map = trio.current_time() + self.random.random() * _GETMAP_EVERY_S
            for look in itertools.count(-int(phase)):
                turn = await schedule.turn()
                if look % looks == 0:
                    if command := self._take_turn(turn):
                        await socket.send(_MESSAGES[command])
                        self.recorder.counts[self._actions] += 1
                    if (
                        self._misbehaves
                        and self.random.random() < self._period / _MISBEHAVE_EVERY_S
                    ):
                        self._misbehave(turn)
                if turn >= next_map or (not self._misbehaves and self._owed.should_ask(turn)):
                    next_map = turn + _GETMAP_EVERY_S
                    self._maps_asked += 1
                    await socket.send(_MESSAGES["GETMAP"])

    async def _start(self, socket: Socket) -> None:
        asked_at = trio.current_time()
        await socket.send(_MESSAGES["START"])
        with trio.move_on_after(PATIENCE_S + self._network_s):
            if not self._is_strict:  # By the spec, only GETMAP has to be answered with a map.
                await socket.send(_MESSAGES["GETMAP"])
            await self._seated.wait()
        if not self._seated.is_set():
            self._stop(NO_ANSWER)
        self._owed.round_trip_s = min(self._owed.round_trip_s, trio.current_time() - asked_at)

    def _take_turn(self, turn: float) -> str | None:
        sent_commands, board = self._sent_commands, self._board
        me = board.players.get(self._seat)
        if me is None or me[1].state == "DEAD":
            return "ACT_BOMB"  # Ignored; a move could land just after the respawn, untracked.
        if not sent_commands.has_room:
            sent_commands.wait_behind(turn)
            if self._time_what_is_overdue(PATIENCE_S + 2 * self._beat.interval + self._network_s):
                self._fail(NO_ANSWER)
            return _NOTHING if self._is_strict else None
        command = self.choose()
        cell, is_bomb = self._destination() + ACTIONS[command], command == "ACT_BOMB"
        is_free = holds(FLOOR & ~(board.barriers | board.bombs | sent_commands.coming_bombs), cell)
        if is_free and (not is_bomb or (me[1].bomb_count and not sent_commands.coming_bombs)):
            sent_commands.send(cell, turn, is_bomb=is_bomb)
            self._owed.sent(turn)
        return command

    def _time_answer(self, seconds: float) -> None:
        if seconds < self._owed.round_trip_s:
            self._owed.round_trip_s = seconds
        self._answered(seconds)

    def _time_what_is_overdue(self, allowed: float) -> bool:
        oldest, now = self._sent_commands.oldest_turn, trio.current_time()
        if overdue := oldest is not None and now - oldest > allowed:
            self._sent_commands.write_off(overdue_at=now)
        return overdue

    def _wait(self) -> Wait | None:
        if self._misbehaves or not self._seated.is_set():
            return None
        return self._owed.wait(self.game, trio.current_time())

    def _misbehave(self, now: float) -> None:
        if self.random.random() < 0.5:
            self._count("slow_reads")
            self._deaf_until = now + self.random.uniform(1, _MISBEHAVE_EVERY_S)
        else:
            self._drop()

    def _drop(self) -> None:
        if self._seated.is_set() and not self._connection.cancel_called:
            self._count(DROPPED)
            self._sent_commands.write_off()
            self._over = False
            self._connection.cancel()

    async def _receive(self, message: bytes) -> None:
        now = trio.current_time()
        if now < self._deaf_until:
            await trio.sleep_until(self._deaf_until)
        if self._connection.cancel_called:
            return
        self.recorder.counts[self._messages] += 1
        try:
            self._read(message, now)
        except Violation as violation:
            self._violated(violation)
            self._stop()

    def _read(self, message: bytes, now: float) -> None:
        frame = read_frame(message, is_strict=self._is_strict)
        if frame.error is not None:
            self._stop(frame.error)
        elif len(frame.objects) >= WIDTH * HEIGHT:
            self._see_map(frame, now)
        elif self._is_strict or (frame.objects and self._seated.is_set()):
            self._see_change(frame, now)

    def _see_map(self, frame: Envelope, now: float) -> None:
        # A slow reader may be sent one unasked, in place of frames.
        self._board.replace(frame.objects, must_match=self._maps_asked > 0 and not self._misbehaves)
        self._maps_asked = max(0, self._maps_asked - 1)
        if not self._seated.is_set():
            self._sit_down(frame, now)
        elif self._owed.map_is_overdue(now):
            self._time_tick(now)
        elif not self._is_strict and self._sent_commands.oldest_turn is not None:
            self._see_effects(now, moved=False)  # Another server may play a command at once.
        self._owed.heard(now, self._sent_commands.oldest_turn)

    def _sit_down(self, frame: Envelope, now: float) -> None:
        players = self._board.players
        humans = [seat for seat, (_, one) in players.items() if one.type == "Player"]
        if frame.player_id not in players and len(humans) != 1:
            raise Violation(
                f"the first map has {len(humans)} of type Player, and names none as ours"
            )
        self._seat = frame.player_id if frame.player_id in players else humans[0]
        self._beat.due = None  # It may be another game, or the same on another node.
        self._joined(self._began, now)
        self._seated.set()

    def _see_change(self, frame: Envelope, now: float) -> None:
        board = self._board
        before = board.players.get(self._seat)
        board.change(frame.objects)
        if before is None or self._seat not in board.players:
            raise Violation("our own player is not on the board")
        self._time_tick(now)
        self._see_effects(now, moved=board.players[self._seat][0] != before[0])
        self._owed.heard(now, self._sent_commands.oldest_turn)

    def _see_effects(self, now: float, *, moved: bool) -> None:
        here, me = self._board.players.get(self._seat) or (0, None)
        if me is None or me.state == "DEAD":
            self._sent_commands.write_off()
        else:
            self._sent_commands.see(now, here, moved, self._board.bombs)

    def _time_tick(self, now: float) -> None:
        owed, beat = self._owed, self._beat
        ticks = None
        if now < owed.heard_at + 1.5 * beat.interval:  # No tick can be missing.
            self._heard_after(now - owed.heard_at)
        elif ticks := owed.first_owed(now):
            self._heard_after(now - owed.silent_since(ticks))
            if beat.due is None:
                beat.due = owed.heard_at
        self._ticked(beat, now, ticks)

    def _give_up(self, cause: str) -> None:
        if not self._connection.cancel_called:
            self._fail(cause)
            if self._seated.is_set() and not self._misbehaves:
                heard_at, interval = self._owed.heard_at, self._beat.interval
                wait = self._wait() or Wait(self.game, heard_at, trio.current_time(), interval)
                self.recorder.waits.give_up(wait, trio.current_time())
            self._connection.cancel()

    def _stop(self, cause: str | None = None) -> None:
        if cause is not None:
            self._give_up(cause)
        self._over = True
        self._connection.cancel()
