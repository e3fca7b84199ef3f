"""Watchers' sockets. A watched game has one broadcast, which passes each frame on to them all.

The world sees the broadcast as a single onlooker, so watchers take no seat and slow no tick.
"""

from collections.abc import Mapping
from functools import partial

import trio

from actors.runtime.channels import Outbox, Wakeup
from actors.runtime.handle import GameHandle
from actors.runtime.lobby import Lobby
from actors.runtime.subscriber import Feed
from actors.runtime.supervision import Job
from actors.runtime.updates import CANNOT_SHOW, Dismissal, Drawing, Reason
from protocols.transport.served import ServedSocket, SocketRoutes
from protocols.transport.websocket import NORMAL
from protocols.wires.seating import CLOSE_CODES

PATH = "/ws/watch/"
_BETWEEN_FRAMES_S = 0.04  # A game that ticks faster than this is sampled.
_WAKES_A_TURN = 16  # So that a tick waits for this many sends at most.
_DRAWINGS = 3  # The one asked for, the game's last, and the dismissal. So it is never full.


class Broadcast:
    """It keeps only the latest frame, so a slow watcher skips what it has missed."""

    def __init__(self, game: GameHandle) -> None:
        outbox = Outbox[Drawing | Dismissal](_DRAWINGS)
        self._drawings, self._link = outbox.updates, game.watch(outbox, Feed.DRAWINGS)
        self.scenery = self.frame = b""  # Until the first drawing.
        self.watchers: set[Wakeup] = set()
        self.ending: Dismissal | None = None

    async def run(self) -> None:
        """Returns when the game stops or it is told to `stop`. `ending` is set however it ends."""
        try:
            while isinstance(drawing := await self._drawings.receive(), Drawing):
                self.scenery = self.scenery or drawing.scenery
                next_at = trio.current_time() + _BETWEEN_FRAMES_S
                if drawing.frame != self.frame:
                    self.frame = drawing.frame
                    await self._wake_watchers()
                await trio.sleep_until(next_at)
                self._link.refresh()
        finally:
            self.ending = self._link.dismissal or Dismissal(Reason.FAILED, CANNOT_SHOW)
            self.stop()
            for watcher in self.watchers:
                watcher.set()

    def stop(self) -> None:
        self._link.leave()

    async def _wake_watchers(self) -> None:
        for count, watcher in enumerate(list(self.watchers), 1):
            watcher.set()
            if count % _WAKES_A_TURN == 0:
                await trio.lowlevel.checkpoint()


class Watching:
    """What all watchers of one process share."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._connections = lobby.metrics.connections.labels("watch")
        self._broadcasts: dict[GameHandle, Broadcast] = {}

    def routes(self) -> SocketRoutes:
        return {PATH: self._serve}

    async def _serve(self, socket: ServedSocket, query: Mapping[str, str]) -> None:
        if (game := self._lobby.find(query.get("game", ""))) is None:
            socket.close(NORMAL, "there is no such live game")
            return
        if (broadcast := self._broadcasts.get(game)) is None:
            broadcast = self._broadcasts[game] = Broadcast(game)
            game.spawn("broadcast", broadcast.run)
        broadcast.watchers.add(wakeup := Wakeup())
        try:
            with self._connections.track_inprogress():
                await socket.converse(_ignore, partial(_write, socket, broadcast, wakeup))
        finally:
            broadcast.watchers.remove(wakeup)
            if not broadcast.watchers:
                self._broadcasts.pop(game).stop()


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
