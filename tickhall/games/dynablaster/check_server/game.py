"""One solo game, from the checker's side. It keeps asking for the map, and judges all it sees."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import msgspec
import trio
from trio_websocket import ConnectionClosed

from tickhall.conformance.websocket import Socket
from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.board import Board, Cells, Point, Thing
from tickhall.games.dynablaster.check_server.bombs import BombWatcher
from tickhall.games.dynablaster.check_server.changes import ChangeWatcher
from tickhall.games.dynablaster.check_server.frames import FrameReader
from tickhall.games.dynablaster.check_server.opening import judge_opening
from tickhall.games.dynablaster.check_server.patience import PATIENCE_S, has_come
from tickhall.games.dynablaster.check_server.players import PlayerWatcher
from tickhall.games.dynablaster.check_server.timing import POLL_PAUSE_S, Clock, Span
from tickhall.games.dynablaster.check_server.verdicts import Judge

_ROUNDS_TO_ACT = 7  # About a second.
_GETMAP = '{"command":"GETMAP"}'
_START_ANSWERS_WITHIN_S, _ASK_AGAIN_S = 0.4, 2.0
_FLOOD_PER_S = 100
# Nothing marks a whole map, but a change has few walls if any.
_WALLS_IN_A_MAP, _CELLS_IN_A_MAP, _CELLS_IN_A_FIRST_MAP = 15, 100, 30


class Game:
    """Waits are counted in rounds, so they stretch when the server or the network is slow."""

    board: Board
    me: str

    def __init__(self, judge: Judge, socket: Socket) -> None:
        self.judge, self._check, self._socket = judge, judge.check, socket
        self.may_end = False  # If so, errors, silence and a closed socket are for the scene.
        self.is_closed = self.is_silent = False
        self.extras: Mapping[str, str] = {}  # To send with each command.
        self._reader = FrameReader(judge.check, judge.party)
        self._started_at = trio.current_time()
        self._clock = Clock(self._started_at)
        self._asked_at: float | None = None
        self._has_map, self._answered, self._woken = trio.Event(), trio.Event(), trio.Event()
        self._awaited: Callable[[], object] = lambda: False
        self._messages = 0

    @property
    def at(self) -> Point:
        return self._mine[0]

    @property
    def player(self) -> Thing:
        return self._mine[1]

    @property
    def deaths(self) -> int:
        return self._players.deaths(self.me)

    @property
    def has_grown(self) -> bool:
        return (self.player.bomb_count or 0) > self._players.first_count

    @property
    def age(self) -> Span:
        return Span.between(self._began, self._clock.moment(trio.current_time()))

    async def start(self, nursery: trio.Nursery) -> None:
        """Returns with the first map. If none comes, it has ended the scene unless it `may_end`."""
        nursery.start_soon(self._read)
        await self.command("START")
        with trio.move_on_after(_START_ANSWERS_WITHIN_S):
            await self._has_map.wait()
        if self._has_map.is_set():
            nursery.start_soon(self._poll, 0)
            return
        self._asked_at = trio.current_time()
        async with trio.open_nursery() as asking:
            asking.start_soon(self._ask_for_the_first_map)
            self.is_silent = not await has_come(self._check, self._has_map, PATIENCE_S)
            asking.cancel_scope.cancel()
        if not self.is_silent:
            # A slow answer to START has another behind it, which must not be taken for the next.
            waited_s = trio.current_time() - self._started_at
            nursery.start_soon(self._poll, min(waited_s, _ASK_AGAIN_S))
        elif not self.may_end:
            self.judge.require(rules.GETMAP, False, f"No map came in {PATIENCE_S} s.")

    async def _ask_for_the_first_map(self) -> None:
        while True:  # A server may take a moment to make the game.
            await self.send(_GETMAP)
            await trio.sleep(_ASK_AGAIN_S)

    async def command(self, name: str) -> None:
        await self.send(msgspec.json.encode({**self.extras, "command": name}).decode())

    async def send(self, message: str) -> None:
        self._check.sent(message, self.judge.party)
        with suppress(ConnectionClosed):  # The reader reports it.
            await self._socket.send_message(message)

    async def until(self, has_happened: Callable[[], object], rounds: int = _ROUNDS_TO_ACT) -> bool:
        """Looks after every message, and returns on the first that shows it."""
        last, found = self._clock.rounds + rounds, bool(has_happened())

        def is_over() -> bool:
            nonlocal found
            found = found or bool(has_happened())
            return found or self._clock.rounds >= last

        if found or self.is_closed or self.is_silent:
            await trio.lowlevel.checkpoint()
        else:
            self._awaited, self._woken = is_over, trio.Event()
            await self._woken.wait()
        return found

    async def wait(self, rounds: int) -> None:
        await self.until(lambda: False, rounds)

    async def _poll(self, after_s: float) -> None:
        await trio.sleep(after_s)
        while not self.is_closed:
            await trio.sleep(POLL_PAUSE_S)
            self._asked_at, self._answered = trio.current_time(), trio.Event()
            heard = self._messages
            with trio.move_on_after(PATIENCE_S), suppress(ConnectionClosed):
                await self._socket.send_message(_GETMAP)
            if not await has_come(self._check, self._answered, PATIENCE_S):
                self._give_up(has_heard=self._messages > heard + PATIENCE_S)
                return

    def _give_up(self, *, has_heard: bool) -> None:
        self._check.event(f"{_GETMAP} has had no answer for {PATIENCE_S} s", self.judge.party)
        if not self.may_end:
            if has_heard:
                self.judge.require(rules.GETMAP, False, "Changes kept coming, but no map.")
            self._check.interrupt(f"the server stopped answering for {PATIENCE_S} s")
        self.is_silent = True
        self._woken.set()

    async def _read(self) -> None:
        try:
            while True:
                self._receive(await self._socket.get_message(), trio.current_time())
                if not self._woken.is_set() and self._awaited():
                    self._woken.set()
        except ConnectionClosed as closed:
            code = closed.reason.code if closed.reason else "none"
        self._check.event(f"closed by the server, with code {code}", self.judge.party)
        if (
            not self.may_end
        ):  # The script is not woken, or it would judge a wait that was cut short.
            self._check.interrupt(f"the connection closed in mid-game, with code {code}")
        self.is_closed = True
        self._woken.set()

    def _receive(self, message: str | bytes, now: float) -> None:
        self._messages += 1
        # The many routine maps would crowd all else out of a finding.
        is_routine = self._has_map.is_set() and str(message).count("Wall") >= _WALLS_IN_A_MAP
        if not (is_routine and self._asked_at is not None):
            self._check.received(message, self.judge.party)
        if self._messages > _FLOOD_PER_S * (now - self._started_at + 2):
            problem = f"The server sent over {_FLOOD_PER_S} messages a second."
            self.judge.require(rules.PACE, False, problem)
        if not (cells := self._reader.read(message, may_be_error=self.may_end)):
            return
        if not self._has_map.is_set():
            if len(cells) >= _CELLS_IN_A_FIRST_MAP:
                self._begin(cells, now)
        elif is_routine or len(cells) >= _CELLS_IN_A_MAP:
            self._see_map(cells, now)
        else:
            self._changes.see_change(cells, self._clock.moment(now))
            self._see({**self.board.cells, **cells}, now)

    def _begin(self, cells: Cells, now: float) -> None:
        self.board, self._began = Board(cells), self._clock.moment(now)
        self.me = judge_opening(self.judge, self.board, now - self._started_at)
        self._mine = self.board.players[self.me]
        self._changes = ChangeWatcher(self.judge, cells)
        self._bombs = BombWatcher(self.judge, self.board)
        self._players = PlayerWatcher(self.judge, self.board, self._began, self.me)
        if self._asked_at is None:
            self.judge.note(rules.GETMAP, "START is answered with the map too.")
        self._asked_at = None
        self._has_map.set()

    def _see_map(self, cells: Cells, now: float) -> None:
        if self._asked_at is None:
            self._changes.see_unasked_map(cells)
            self._see(cells, now)
            return
        self.judge.passed(rules.GETMAP)
        self._changes.see_answer(cells)
        self._see(cells, now)
        self._clock.end_round(self._asked_at, now)
        self._asked_at = None
        self._answered.set()

    def _see(self, cells: Cells, now: float) -> None:
        before, moment = self.board, self._clock.moment(now)
        if cells != before.cells:
            self.board = Board(cells)
            self._mine = self.board.players.get(self.me, self._mine)
        self._bombs.see(before, self.board, moment, self._clock.rounds)
        self._players.see(self.board, moment)
