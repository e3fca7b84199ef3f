"""Watchers' sockets. A watched game has one broadcast, which passes each frame on to them all.

The world sees the broadcast as a single onlooker, so watchers take no seat and slow no tick. If
its players may watch a delayed game live, they have a second one.
"""

from collections.abc import Mapping
from functools import partial

import trio

from actors.runtime.channels import Outbox, Wakeup
from actors.runtime.delay import Delay
from actors.runtime.handle import GameHandle
from actors.runtime.lobby import Lobby
from actors.runtime.subscriber import Feed
from actors.runtime.supervision import Job
from actors.runtime.updates import CANNOT_SHOW, Dismissal, Drawing, Reason
from actors.storage import access
from protocols.transport.served import ServedSocket, SocketRoutes
from protocols.transport.websocket import NORMAL
from protocols.wires.seating import CLOSE_CODES, NoSeat, Ticket, check_watcher

PATH = "/ws/watch/"
_BETWEEN_FRAMES_S = 0.04  # A game that ticks faster than this is sampled.
_WAKES_A_TURN = 16  # So that a tick waits for this many sends at most.
_DRAWINGS = 3  # The one asked for, the game's last, and the dismissal. So it is never full.


class Broadcast:
    """It keeps only the latest frame, so a slow watcher skips what it has missed."""

    def __init__(self, game: GameHandle, delay_s: float = 0) -> None:
        outbox = Outbox[Drawing | Dismissal](_DRAWINGS)
        self._drawings, self._link = outbox.updates, game.watch(outbox, Feed.DRAWINGS)
        self.scenery = self.frame = b""  # Until the first drawing.
        self._drawn = b""
        self._delay = Delay[bytes](game.metronome, delay_s, self._show) if delay_s else None
        self._is_due = Wakeup()
        self.watchers: set[Wakeup] = set()
        self.ending: Dismissal | None = None

    async def run(self) -> None:
        """Returns when the game stops or it is told to `stop`. `ending` is set however it ends."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._wake_watchers)
                await self._read_drawings()
                nursery.cancel_scope.cancel()
        finally:
            self.ending = self._link.dismissal or Dismissal(Reason.FAILED, CANNOT_SHOW)
            if self._delay is not None:
                if self.ending.reason is Reason.FINISHED:
                    self._delay.skip_to_the_end()
                self._delay.clear()
            self.stop()
            for watcher in self.watchers:
                watcher.set()

    def stop(self) -> None:
        self._link.leave()

    async def _read_drawings(self) -> None:
        while isinstance(drawing := await self._drawings.receive(), Drawing):
            self.scenery = self.scenery or drawing.scenery
            if (frame := drawing.frame) != self._drawn:
                self._drawn = frame
                if self._delay is None:
                    self._show(frame)
                else:
                    self._delay.put(frame, len(frame))
            await trio.sleep(_BETWEEN_FRAMES_S)
            self._link.refresh()

    def _show(self, frame: bytes) -> None:
        self.frame = frame
        self._is_due.set()

    async def _wake_watchers(self) -> None:
        while True:
            await self._is_due.wait()
            for count, watcher in enumerate(list(self.watchers), 1):
                watcher.set()
                if count % _WAKES_A_TURN == 0:
                    await trio.lowlevel.checkpoint()


class Watching:
    """What all watchers of one process share."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._connections = lobby.metrics.connections.labels("watch")
        self._broadcasts: dict[tuple[GameHandle, float], Broadcast] = {}  # By game and delay.

    def routes(self) -> SocketRoutes:
        return {PATH: self._serve}

    async def _serve(self, socket: ServedSocket, query: Mapping[str, str]) -> None:
        if (game := self._lobby.find(query.get("game", ""))) is None:
            socket.close(NORMAL, "there is no such live game")
            return
        try:
            key = game, _delay_s(game, Ticket.from_query(query))
        except NoSeat as why:
            socket.close(NORMAL, str(why))
            return
        if (broadcast := self._broadcasts.get(key)) is None:
            broadcast = self._broadcasts[key] = Broadcast(*key)
            game.spawn("broadcast", broadcast.run)
        broadcast.watchers.add(wakeup := Wakeup())
        try:
            with self._connections.track_inprogress():
                await socket.converse(_ignore, partial(_write, socket, broadcast, wakeup))
        finally:
            broadcast.watchers.remove(wakeup)
            if not broadcast.watchers:
                self._broadcasts.pop(key).stop()


def _delay_s(game: GameHandle, ticket: Ticket) -> float:
    """Raises `NoSeat` if this client may not watch at all."""
    is_seated = bool(ticket.key) and ticket.key in game.summary.bindings.values()
    if is_seated and game.kind.renderer.players_see_all:
        return 0
    check_watcher(game, ticket.invitation)
    return game.access.watch_delay_s if game.access.watching is access.Watching.DELAYED else 0


async def _write(socket: ServedSocket, broadcast: Broadcast, wakeup: Wakeup) -> tuple[int, str]:
    sent = b""
    while broadcast.ending is None or sent != broadcast.frame:
        if sent == broadcast.frame:
            await wakeup.wait()
        else:
            scenery, sent = [] if sent else [broadcast.scenery], broadcast.frame
            await socket.send([*scenery, sent])
    return CLOSE_CODES.get(broadcast.ending.reason, NORMAL), broadcast.ending.text


def _ignore(_: bytes) -> Job:
    """A watcher has nothing to say, so one that chatters is read slowly."""
    return partial(trio.sleep, 0.1)
