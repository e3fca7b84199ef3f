"""A simulated Nuggets player."""

import socket
from collections import Counter
from contextlib import suppress

import trio
from msgspec import Struct

from protocols.transport.dialling import explain
from tickhall.games.nuggets.checks import CheckedView
from tickhall.load.player import LOST_INPUT, NO_ANSWER, PATIENCE_S, Player, Violation
from tickhall.load.recorder import Recorder
from tickhall.load.timing import Schedule
from worlds.nuggets.terrain import DIRECTIONS

NO_DISPLAY = "OK came, but no DISPLAY"
_OPEN = b".#*"
_LOSS = 0.1
_REPEAT_PLAY_S = 1.0
_OVERDUE_S = 0.1
_UNANSWERED_KEYS = 5


class _Sent(Struct):
    turn: float
    step: int
    runs: bool
    may_be_blocked: bool = False


class NuggetsPlayer(Player):
    """Fetches the gold that it sees, and else explores. Override `choose` for other behaviour.

    One that `misbehaves` loses a tenth of its datagrams, each way. Given the game's `gold_pieces`,
    it checks the summary against them.
    """

    game = "nuggets"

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
    ) -> None:
        super().__init__(seed, misbehaves, recorder)
        self._server, self._period, self._gold = (host, port), 1 / actions_per_second, gold_pieces
        self._view = CheckedView()
        self._sent: list[_Sent] = []
        self._unaccounted = 0  # Keys that we gave up on, and that may yet move us.
        self._views_owed = 0  # One for each PLAY, since a repeated one is answered too.
        self._keys_since_heard = 0
        self._visits: Counter[int] = Counter()
        self._steps: list[tuple[str, int]] = []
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
        return self._view.cell + sum([one.step for one in self._sent if not one.may_be_blocked])

    async def play(self) -> None:
        """Plays until the game ends or fails. What goes wrong is recorded, not raised."""
        try:
            found = await trio.socket.getaddrinfo(*self._server, type=socket.SOCK_DGRAM)
            family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
            self._socket = socket.socket(family, socket.SOCK_DGRAM)
            with self._socket, self._playing:
                self._socket.setblocking(False)
                self._socket.connect(address)
                await self._play()
        except OSError as error:
            self.recorder.errors[f"{self.game}: cannot connect: {explain(error)}"] += 1

    async def _play(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._listen)
                await self._join()
                await self._act()
        finally:
            self._give_up_on(trio.current_time() - _OVERDUE_S, None)
            self._send(b"KEY Q")

    async def _join(self) -> None:
        give_up_at = trio.current_time() + PATIENCE_S * (4 if self._misbehaves else 1)
        while not self._view.display:
            if trio.current_time() >= give_up_at:
                self._stop(NO_DISPLAY if self._view.letter else NO_ANSWER)
            self._views_owed += 1
            self._send(b"PLAY simulated")
            self._joined = trio.Event()
            with trio.move_on_after(_REPEAT_PLAY_S):
                await self._joined.wait()
        stride = self._view.stride
        self._steps = [(key, down * stride + right) for key, (down, right) in DIRECTIONS.items()]

    async def _act(self) -> None:
        schedule = Schedule(self._period, self.random.random(), self.recorder)
        while True:
            self._press(await schedule.turn())

    def _press(self, turn: float) -> None:
        self._give_up_on(turn - PATIENCE_S, LOST_INPUT)
        # Every move key is answered, so a run with no answer means that the server has gone.
        if self._keys_since_heard > max(_UNANSWERED_KEYS, PATIENCE_S / self._period):
            self._stop(NO_ANSWER)
        self._keys_since_heard += 1
        key = self.choose()
        down, right = DIRECTIONS[key.lower()]
        # After a key that may not have moved us, the next may meet a wall.
        unsure = bool(self._sent) and (self._sent[-1].may_be_blocked or self._sent[-1].runs)
        self._sent.append(_Sent(turn, down * self._view.stride + right, key.isupper(), unsure))
        self._note_obstacles()
        self.recorder.counts[self._actions] += 1
        self._send(b"KEY " + key.encode())

    def _give_up_on(self, before: float, cause: str | None) -> None:
        while self._sent and self._sent[0].turn < before:
            key = self._sent.pop(0)
            self._unaccounted += len(self._view.display) if key.runs else 1
            if not key.may_be_blocked:
                self._answered(trio.current_time() - key.turn)
                if cause is not None:
                    self._fail(cause)

    def _send(self, datagram: bytes) -> None:
        if not self._loses():
            with suppress(OSError):  # The listener hears of a closed port too.
                self._socket.send(datagram)

    def _loses(self) -> bool:
        if lost := self._misbehaves and self.random.random() < _LOSS:
            self._count("lost_datagrams")
        return lost

    async def _listen(self) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._socket)
            try:
                datagram = self._socket.recv(65_536)
                self._keys_since_heard = 0
                # The ending is spared, or the player would outstay its game.
                if datagram.startswith(b"GAMEOVER") or not self._loses():
                    self.recorder.counts[self._messages] += 1
                    self._read(datagram)
            except Violation as violation:
                self._violated(violation)
                self._stop()
            except BlockingIOError:
                pass
            except OSError as error:
                self._closed(error)

    def _closed(self, error: OSError) -> None:
        """The error overtakes what is still queued, which may be the game's proper end."""
        try:
            while not self._playing.cancel_called:
                self._read(self._socket.recv(65_536))
        except Violation as violation:
            self._violated(violation)
        except OSError:
            pass
        if not self._playing.cancel_called:
            self._stop(explain(error))

    def _read(self, datagram: bytes) -> None:
        view = self._view
        if datagram.startswith(b"DISPLAY "):
            if view.stride:
                self._see(datagram[8:])
        elif datagram.startswith(b"GOLD "):
            view.gold(datagram)
        elif datagram.startswith(b"OK"):
            view.ok(datagram)
        elif datagram.startswith(b"GRID "):
            view.grid(datagram)
        elif datagram.startswith(b"GAMEOVER\n"):
            view.summary(datagram, self._gold)
            self._sent.clear()
            self._stop()
        elif datagram == b"QUIT" or datagram.partition(b" ")[0] == b"NO":
            self._stop(f"the server said {datagram[:80].decode(errors='replace')}")
        else:
            raise Violation(f"an unknown message: {datagram[:60]!r}")

    def _see(self, display: bytes) -> None:
        view, sent, now = self._view, self._sent, trio.current_time()
        earlier, start = view.display, view.cell
        view.show(display)
        if not earlier:
            self._views_owed -= 1
            self._joined.set()
        elif view.cell != start:
            self._account_for(start, now)
        elif self._views_owed and display == earlier:
            self._views_owed -= 1
        elif sent and display == earlier:  # Only a blocked key is sent the same view again.
            if self._misbehaves:  # Or we lost a view between the two, and the key is yet to come.
                self._unaccounted += len(display) if sent[0].runs else 1
            self._answered(now - sent.pop(0).turn)
        if sent:
            self._note_obstacles()

    def _account_for(self, start: int, now: float) -> None:
        """Finds the key that moved us. Those before it were blocked, or lost."""
        sent, stride, shift = self._sent, self._view.stride, self._view.cell - start
        for index, key in enumerate(sent):
            if shift == key.step or (key.runs and shift % key.step == 0 and shift // key.step > 0):
                self._answered(now - key.turn)
                if lost := sum([not one.may_be_blocked for one in sent[:index]]):
                    self._fail(LOST_INPUT, lost)
                self._unaccounted = self._unaccounted + index if self._misbehaves else index
                del sent[: index + 1]
                for later in sent if index else ():
                    later.may_be_blocked = True
                return
        was, is_now = divmod(start, stride), divmod(self._view.cell, stride)
        distance = max(abs(was[0] - is_now[0]), abs(was[1] - is_now[1]))
        # Displays may have been lost, so any of the keys not yet seen could have moved us.
        keys = self._unaccounted + len(sent)
        if (distance > keys or keys == len(sent) == 1) and not any(key.runs for key in sent):
            raise Violation(f"the player went from {was} to {is_now}, which no key asked for")
        self._give_up_on(now, None)
        self._fail("lost datagram")

    def _note_obstacles(self) -> None:
        display, cell, blocked = self._view.display, self._view.cell, False
        for key in self._sent:
            cell += key.step
            blocked = blocked or not 0 <= cell < len(display) or display[cell] not in b".#*@"
            key.may_be_blocked = key.may_be_blocked or blocked

    def _stop(self, cause: str | None = None) -> None:
        if cause is not None:
            self._fail(cause)
        self._playing.cancel()
