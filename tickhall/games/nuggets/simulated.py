"""A simulated Nuggets player."""

import math
import re
from collections import Counter

import trio
from msgspec.structs import replace

from protocols.nuggets.codec import DIALECTS
from protocols.transport.dialling import explain
from tickhall.games.nuggets.checks import CheckedView, shows_another_player
from tickhall.games.nuggets.client_socket import ClientSocket
from tickhall.games.nuggets.move_check import MoveCheck
from tickhall.games.nuggets.sent_keys import LOST_DATAGRAM, Seen, SentKeys
from tickhall.load.player import DROPPED, NO_ANSWER, PATIENCE_S, Player, Violation
from tickhall.load.recorder import Recorder
from tickhall.load.timing import Schedule
from tickhall.load.waits import Wait
from worlds.nuggets.terrain import DIRECTIONS

NO_DISPLAY = "OK came, but no DISPLAY"
_PLAY = b"PLAY simulated"
_OPEN = b".#*"
_LOSS_PERCENT = 10
_REPEAT_PLAY_S = 1.0
_OVERDUE_S = 0.1
_UNANSWERED_KEYS = 5
_OVERTAKEN_S = 0.3  # How long after a refusal the game's proper end may still come.
_REORDERED_S, _LEAST_MEMORY = 2.0, 8  # The time, and the moves, within which order is in doubt.
_SLOW_NETWORK_S = 0.25
_CHECK_SIGHT_EVERY_KEYS = 16
_EXCUSES = 3  # The errors that one datagram may cause, when the simulated network disturbs it.
_FIRST_WORD = re.compile(rb"[A-Za-z]*")


class NuggetsPlayer(Player):
    """Fetches the gold that it sees, and else explores. Override `choose` for other behaviour.

    One that `misbehaves` loses a tenth of its datagrams, each way. Given the game's `gold_pieces`,
    it checks the summary against them. With no `dialect`, it speaks the server's.
    """

    game = "nuggets"
    _is_strict = True  # Whether it holds the server to Tickhall's reading of the spec.

    def __init__(
        self,
        host: str,
        port: int,
        *,
        seed: int = 0,
        actions_per_second: float = 4,
        gold_pieces: int | None = None,
        misbehaves: bool = False,
        recorder: Recorder | None = None,
        dialect: str | None = None,
    ) -> None:
        if dialect is not None and dialect not in DIALECTS:
            raise ValueError(f"dialect: expected {' or '.join(DIALECTS)}, not {dialect!r}")
        super().__init__(seed, misbehaves, recorder)
        self._server, self._period, self._gold = (host, port), 1 / actions_per_second, gold_pieces
        conditions = self._network.conditions
        if misbehaves:
            loss = max(_LOSS_PERCENT, conditions.loss_percent)
            conditions = replace(conditions, loss_percent=loss)
        self._socket = ClientSocket(conditions, seed, self._count)
        self._round_trip_s = conditions.longest_round_trip_s
        self._answer_s = self._round_trip_s  # Or what joining took, if that is longer.
        self._patience_s = PATIENCE_S + self._round_trip_s
        self._is_lossy = conditions.loss_percent > 0
        self._view = CheckedView(dialect, is_strict=self._is_strict)
        self._keys = SentKeys(
            self._answered, self._blame, conditions.shortest_round_trip_s, self._round_trip_s
        )
        self._early_display = b""  # One that came before GRID.
        self._asked_at: float | None = None  # The first key since we last heard anything.
        self._check_sight_at = 0.0
        self._excused = 0
        self._refusal: str | None = None
        self._has_ended = False
        self._visits: Counter[int] = Counter()
        self._steps: list[tuple[str, int]] = []
        self._seated = trio.Event()
        self._playing = trio.CancelScope()

    @property
    def rows(self) -> list[str]:
        """The latest display."""
        return self._view.display.decode().splitlines()

    @property
    def place(self) -> tuple[int, int]:
        """(x, y), once the keys on their way have been played."""
        y, x = divmod(self._destination(), self._view.stride)
        return x, y

    @property
    def purse(self) -> int:
        return self._view.purse

    def choose(self) -> str:
        """The next move key."""
        display, stride, here = self._view.display, self._view.stride, self._destination()
        self._visits[here] += 1
        piles = [at for at in (display.find(b"*", here), display.rfind(b"*", 0, here)) if at >= 0]
        row, column = divmod(min(piles, key=lambda at: abs(at - here), default=here), stride)
        best, least = "h", float("inf")
        for key, step in self._steps:
            cell = here + step
            if 0 <= cell < len(display) and (display[cell] in _OPEN or cell == self._view.cell):
                cost = self._visits.get(cell, 0) + self.random.random()
                if piles:
                    cost += 2 * (abs(cell // stride - row) + abs(cell % stride - column))
                if cost < least:
                    best, least = key, cost
        return best

    def _destination(self) -> int:
        return self._keys.destination(self._view.cell)

    async def play(self) -> None:
        """Plays until the game ends or fails. What goes wrong is recorded, not raised."""
        try:
            connected = await self._socket.connect(*self._server)
        except OSError as error:
            self.recorder.errors[f"{self.game}: cannot connect: {explain(error)}"] += 1
            return
        with connected, self._network.connection(self._rejoin):
            try:
                with self.recorder.waits.including(self._wait), self._playing:
                    await self._play()
                if self._refusal is not None and not self._has_ended:
                    self._give_up(self._refusal)
            finally:
                self._playing.cancel()  # The simulated network may still hold datagrams for us.
                now = trio.current_time()
                self._keys.give_up_on(now - _OVERDUE_S - self._round_trip_s, now, is_lost=False)
                if not self._has_ended:
                    self._socket.send_at_once(b"KEY Q")

    async def _play(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._socket.listen, self._receive, self._closed)
            await self._join()
            schedule = Schedule(self._period, self.random.random(), self.recorder)
            while True:
                turn = await schedule.turn()
                try:
                    self._take_turn(turn)
                except Violation as violation:
                    self._violated(violation)
                    self._playing.cancel()

    async def _join(self) -> None:
        view, began = self._view, trio.current_time()
        while not view.display:
            if trio.current_time() >= began + self._patience_s * (8 if self._is_lossy else 1):
                self._give_up(NO_DISPLAY if view.letter else NO_ANSWER)
            # Another server may take a second PLAY for a second player. A key brings a display too.
            if self._is_strict or not view.stride:
                self._socket.send(_PLAY)
            else:
                self._socket.send(b"KEY " + self.random.choice(list(DIRECTIONS)).encode())
            with trio.move_on_after(_REPEAT_PLAY_S + self._round_trip_s):
                await self._seated.wait()
            if self._early_display and not view.stride:
                view.guess_grid(self._early_display)
                self._receive(self._early_display)
        self._joined(began, now := trio.current_time())
        self._answer_s = max(self._answer_s, min(now - began, _REPEAT_PLAY_S))
        self._keys.longest_s = self._answer_s
        if not self._is_strict:  # Later on, keys that go backwards can pass for slow answers.
            self._moves.start_trying(now, self._answer_s)

    def _rejoin(self) -> None:
        """UDP has no connection to lose, so it only asks for its seat again."""
        if self._is_strict and self._view.display:
            self._count(DROPPED)
            self._socket.send(_PLAY)

    def _take_turn(self, turn: float) -> None:
        view, keys, now = self._view, self._keys, trio.current_time()
        keys.give_up_on(turn - self._patience_s, now, is_lost=True)
        # Every move key is answered, so a run with no answer means that the server has gone.
        if self._socket.unanswered > max(_UNANSWERED_KEYS, self._patience_s / self._period):
            self._give_up(NO_ANSWER)
        if self._refusal is not None or (key := self._next_key(now)) is None:
            return
        self.recorder.counts[self._actions] += 1
        self._moves.pressed(key)
        if self._socket.send(b"KEY " + key.encode()):
            down, right = DIRECTIONS[key.lower()]
            step = down * view.stride + right
            must_move = keys.send(turn, step, key.isupper(), view.display, view.cell)
            if self._asked_at is None and (must_move or self._is_strict):
                self._asked_at = turn

    def _next_key(self, now: float) -> str | None:
        view, moves = self._view, self._moves
        if moves.is_trying:
            key = moves.next_key(now, view.display, view.cell, view.dialect == "cs50")
            if moves.is_trying:
                return key
        return self.choose()

    def _wait(self) -> Wait | None:
        return None if self._misbehaves or not self._asked_at else Wait(self.game, self._asked_at)

    def _blame(self, cause: str) -> None:
        """What the simulated network may have caused is no error of the server's."""
        if self._excused < _EXCUSES * self._socket.disturbances:
            self._excused += 1
        else:
            self._fail(cause)

    def _receive(self, datagram: bytes) -> None:
        if self._playing.cancel_called:
            return
        self.recorder.counts[self._messages] += 1
        now = trio.current_time()
        if self._asked_at is not None:
            self._heard_after(now - self._asked_at)
            self._asked_at = None
        try:
            if datagram.startswith(b"DISPLAY"):
                self._see(datagram, now)
            else:
                self._read(datagram, now)
        except Violation as violation:
            self._violated(violation)
            self._playing.cancel()

    def _read(self, datagram: bytes, now: float) -> None:
        view, word = self._view, _FIRST_WORD.findall(datagram)[0].upper()
        datagram = word + datagram[len(word) :]
        if word == b"DISPLAY":
            self._see(datagram, now)
        elif word == b"GOLD":
            view.gold(datagram)
        elif word == b"OK":
            if not view.ok(datagram):
                self._give_up("a repeated PLAY was given a second seat")
        elif word == b"GRID":
            view.grid(datagram)
            if self._early_display and not view.display:
                self._see(self._early_display, now)
        elif word == b"GAMEOVER" or datagram.startswith(b"QUIT GAME OVER"):
            view.summary(datagram.partition(b"\n")[2], self._gold)
            self._keys.forget()
            self._has_ended = True
            self._playing.cancel()
        elif word in (b"QUIT", b"NO", b"ERROR"):
            self._refused(f"the server said {datagram[:80].decode(errors='replace').strip()}")
        else:
            raise Violation(f"an unknown message: {datagram[:60]!r}")

    def _see(self, datagram: bytes, now: float) -> None:
        view = self._view
        if not view.stride:
            self._early_display = datagram
            return
        display, cell = view.read_display(datagram)
        # It costs more than all the other checks, which matters only with thousands of players.
        if now >= self._check_sight_at or not self._is_strict:
            self._check_sight_at = now + _CHECK_SIGHT_EVERY_KEYS * self._period
            view.check_sight(display, cell)
        if not view.display:
            self._sit_down(cell)
        elif cell != view.cell:
            if not self._follow(display, cell, now):
                return
        elif display == view.display:
            self._keys.see_no_change(now)
        view.display, view.cell = display, cell
        self._keys.note_obstacles(display, cell)

    def _sit_down(self, cell: int) -> None:
        stride, memory = self._view.stride, (_REORDERED_S + self._round_trip_s) / self._period
        self._steps = [(key, down * stride + right) for key, (down, right) in DIRECTIONS.items()]
        self._moves = MoveCheck(stride, cell, max(_LEAST_MEMORY, math.ceil(memory)))
        self._seated.set()

    def _follow(self, display: bytes, cell: int, now: float) -> bool:
        """False if the display is known to be older than the one that we have."""
        view, moves, unanswered = self._view, self._moves, len(self._keys)
        seen = self._keys.see_move(view.cell, cell, now)
        if seen is Seen.STALE:
            moves.distrust_the_network()
            return False
        if seen is Seen.UNEXPLAINED:
            if self._socket.disturbances or self._answer_s > _SLOW_NETWORK_S:
                moves.distrust_the_network()
            may_be_swapped = view.dialect == "cs50" and shows_another_player(display + view.display)
            if not may_be_swapped and moves.object_to(view.cell, cell, now, self._answer_s):
                self._blame(LOST_DATAGRAM)
        moves.moved(cell, unanswered, as_expected=seen is Seen.EXPECTED)
        return True

    def _closed(self, error: OSError) -> None:
        self._refused(explain(error))

    def _refused(self, cause: str) -> None:
        """A key that comes just after the end is refused, and that may overtake the end itself."""
        if self._refusal is None:
            self._refusal, self._has_ended = cause, self._view.remaining == 0
            self._playing.deadline = trio.current_time() + _OVERTAKEN_S + self._answer_s

    def _give_up(self, cause: str) -> None:
        self._fail(cause)
        self.recorder.waits.give_up(self._wait(), trio.current_time())
        self._playing.cancel()
