"""A simulated Dynablaster player."""

import secrets
from contextlib import suppress
from typing import Any

import msgspec
import trio

from protocols.dynablaster.codec import ACTIONS, COMMANDS, write_command
from protocols.transport.websocket import ClientSocket, SocketClosed, open_websocket
from tickhall.games.dynablaster.checks import CheckedBoard, read_frame
from tickhall.games.dynablaster.sent_commands import SentCommands
from tickhall.load.player import LOST_INPUT, NO_ANSWER, PATIENCE_S, Player, Violation
from tickhall.load.recorder import Recorder
from tickhall.load.timing import Beat, Schedule
from worlds.contract.cells import Cell, Cells, beside, holds, members
from worlds.dynablaster.board import FLOOR, HEIGHT, STRIDE, WIDTH, cell_at, fire_from

_MESSAGES = {command: [write_command(command).encode()] for command in COMMANDS}
_MOVES = [(command, int(action)) for command, action in ACTIONS.items() if action]
_NOTHING = "START"  # A second one does nothing.
_FIRE_CELLS = 3
_GETMAP_EVERY_S = 30.0
_MISBEHAVE_EVERY_S = 8.0


class DynablasterPlayer(Player):
    """Walks, bombs and takes cover. Override `choose` for other behaviour.

    One that `misbehaves` now and then stops reading, or drops its connection and comes back.
    """

    game = "dynablaster"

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
        self._url = f"{url}{'&' if '?' in url else '?'}seat={secrets.token_hex(8)}"
        self._period = 1 / actions_per_second
        self._beat = Beat(tick_ms / 1000)
        self._board = CheckedBoard()
        self._sent_commands = SentCommands(self._answered, lambda: self._fail(LOST_INPUT))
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
            while not self._over:
                self._over = not self._misbehaves
                await self._connect_and_play()
        except ConnectionError as error:
            self.recorder.errors[f"{self.game}: cannot connect: {error}"] += 1
        finally:
            self._time_what_is_overdue(2 * self._beat.interval)

    async def _connect_and_play(self) -> None:
        self._board, self._seated, self._maps_asked = CheckedBoard(), trio.Event(), 0
        async with open_websocket(self._url, PATIENCE_S) as socket, trio.open_nursery() as nursery:
            self._connection = nursery.cancel_scope
            nursery.start_soon(self._act, socket)
            with suppress(SocketClosed):
                await socket.read(self._receive)
            self._fail("the server closed the connection")
            nursery.cancel_scope.cancel()

    async def _act(self, socket: ClientSocket) -> None:
        with suppress(SocketClosed):
            await socket.send(_MESSAGES["START"])
            with trio.move_on_after(PATIENCE_S):
                await self._seated.wait()
            if not self._seated.is_set():
                self._stop(NO_ANSWER)
            schedule = Schedule(self._period, self.random.random(), self.recorder)
            next_map = trio.current_time() + self.random.random() * _GETMAP_EVERY_S
            while True:
                turn = await schedule.turn()
                await socket.send(_MESSAGES[self._take_turn(turn)])
                self.recorder.counts[self._actions] += 1
                if turn >= next_map:
                    next_map += _GETMAP_EVERY_S
                    self._maps_asked += 1
                    await socket.send(_MESSAGES["GETMAP"])
                if self._misbehaves and self.random.random() < self._period / _MISBEHAVE_EVERY_S:
                    self._misbehave(turn)

    def _take_turn(self, turn: float) -> str:
        sent_commands, board = self._sent_commands, self._board
        me = board.players.get(self._seat)
        if me is None or me[1].state == "DEAD":
            return "ACT_BOMB"  # Ignored; a move could land just after the respawn, untracked.
        if not sent_commands.has_room:
            sent_commands.wait_behind(turn)
            if self._time_what_is_overdue(PATIENCE_S + 2 * self._beat.interval):
                self._fail(NO_ANSWER)
            return _NOTHING
        command = self.choose()
        cell = self._destination() + ACTIONS[command]
        if holds(FLOOR & ~(board.barriers | board.bombs | sent_commands.coming_bombs), cell):
            if command != "ACT_BOMB":
                sent_commands.send(cell, turn, is_bomb=False)
            elif me[1].bomb_count and not sent_commands.coming_bombs:
                sent_commands.send(cell, turn, is_bomb=True)
        return command

    def _time_what_is_overdue(self, allowed: float) -> bool:
        oldest, now = self._sent_commands.oldest_turn, trio.current_time()
        if overdue := oldest is not None and now - oldest > allowed:
            self._sent_commands.write_off(overdue_at=now)
        return overdue

    def _misbehave(self, now: float) -> None:
        if self.random.random() < 0.5:
            self._count("slow_reads")
            self._deaf_until = now + self.random.uniform(1, _MISBEHAVE_EVERY_S)
        else:
            self._count("dropped_connections")
            self._connection.cancel()

    async def _receive(self, message: bytes) -> None:
        now = trio.current_time()
        if now < self._deaf_until:
            await trio.sleep_until(self._deaf_until)
        self.recorder.counts[self._messages] += 1
        try:
            self._read(message, now)
        except Violation as violation:
            self._violated(violation)
            self._stop()

    def _read(self, message: bytes, now: float) -> None:
        board, sent_commands, frame = self._board, self._sent_commands, read_frame(message)
        if frame.error is not None:
            self._stop(frame.error)
        elif len(frame.objects) >= WIDTH * HEIGHT:
            # A slow reader may be sent one unasked, in place of frames.
            board.replace(frame.objects, must_match=self._maps_asked > 0 and not self._misbehaves)
            self._maps_asked = max(0, self._maps_asked - 1)
            self._seat = frame.player_id or self._seat
            self._seated.set()
        else:
            before = board.players.get(self._seat)
            board.change(frame.objects)
            if before is None or self._seat not in board.players:
                raise Violation("our own player is not on the board")
            here, me = board.players[self._seat]
            self._ticked(self._beat, now, 1 if sent_commands.owed_a_frame else None)
            if me.state == "DEAD":
                sent_commands.write_off()
            else:
                sent_commands.see(now, here, here != before[0], board.bombs)

    def _stop(self, cause: str | None = None) -> None:
        if cause is not None:
            self._fail(cause)
        self._over = True
        self._connection.cancel()
