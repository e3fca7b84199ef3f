"""Watchers' sockets. A watched game has one broadcast, which encodes each frame once for them all.

The world sees the broadcast as a single onlooker, so watchers take no seat and slow no tick.
"""

from collections.abc import Mapping
from functools import partial

import msgspec
import trio

from actors.runtime.handle import Game
from actors.runtime.lobby import Lobby
from actors.runtime.mailbox import Mailbox
from actors.runtime.messages import Dismissal, Reason
from protocols.arena.poller import ArenaWire
from protocols.console.frames import Polls, frame_of, scenery_of
from protocols.transport.websocket import NORMAL, SocketRoutes, WebSocket
from protocols.wires.seating import CLOSE_CODES
from worlds.contract.world import Seat

PATH = "/ws/watch/"
_BETWEEN_FRAMES_S = 0.04  # A game that ticks faster than this is sampled.
_LOOK_AGAIN_S = 0.5  # A pause, or a reply that came too late, changes a frame with no tick.
_WAKES_A_TURN = 16  # So that a tick waits for this many sends at most.

_encode = msgspec.json.Encoder().encode


class _Nudges(Mailbox[object]):
    """An outbox that keeps no view, and so is never full: frames are drawn from the world."""

    def offer(self, item: object) -> bool:
        self.wake()
        return True


class Broadcast:
    """It keeps only the latest frame, so a slow watcher skips what it has missed."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.scenery = _encode(scenery_of(game.journal.world))
        self.frame = self._draw()
        self.watchers: set[Mailbox[None]] = set()
        self.ending: Dismissal | None = None

    async def run(self) -> None:
        """Returns when the game stops, or nobody watches. `ending` is set however it stops."""
        changes = _Nudges(0)
        link = self._game.watch(changes)
        try:
            while self.watchers and link.dismissal is None:
                with trio.move_on_after(_LOOK_AGAIN_S):
                    await changes.take()
                if (frame := self._draw()) != self.frame:
                    self.frame, next_at = frame, trio.current_time() + _BETWEEN_FRAMES_S
                    await self._wake_watchers()
                    await trio.sleep_until(next_at)
            if link.dismissal is not None:
                self.frame = self._draw()
        finally:
            self.ending = link.dismissal or Dismissal(Reason.FAILED, Reason.FAILED.value)
            link.leave()
            for watcher in self.watchers:
                watcher.wake()

    async def _wake_watchers(self) -> None:
        for count, watcher in enumerate(list(self.watchers), 1):
            watcher.wake()
            if count % _WAKES_A_TURN == 0:
                await trio.lowlevel.checkpoint()

    def _draw(self) -> bytes:
        return _encode(frame_of(self._game.journal.world, self._game.state, self._polls()))

    def _polls(self) -> dict[Seat, Polls]:
        if not isinstance(wire := self._game.wire, ArenaWire):
            return {}
        return {
            seat: Polls.of(reply, wire.misses[seat].count if seat in wire.misses else 0)
            for seat, reply in wire.latest.items()
        }


class Watching:
    """What all watchers of one process share."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._connections = lobby.metrics.connections.labels("watch")
        self._broadcasts: dict[Game, Broadcast] = {}

    def routes(self) -> SocketRoutes:
        return {PATH: self._serve}

    async def _serve(self, socket: WebSocket, query: Mapping[str, str]) -> None:
        if (game := self._lobby.find(query.get("game", ""))) is None:
            await socket.close(NORMAL, "there is no such live game")
            return
        broadcast, wakes = self._tune_in(game), Mailbox[None](0)
        broadcast.watchers.add(wakes)
        try:
            with self._connections.track_inprogress():
                await socket.converse(_ignore, partial(_write, socket, broadcast, wakes))
        finally:
            broadcast.watchers.discard(wakes)

    def _tune_in(self, game: Game) -> Broadcast:
        async def run() -> None:
            try:
                await self._broadcasts[game].run()
            finally:
                del self._broadcasts[game]

        if game not in self._broadcasts:
            self._broadcasts[game] = Broadcast(game)
            game.spawn("broadcast", run)
        return self._broadcasts[game]


async def _write(socket: WebSocket, broadcast: Broadcast, wakes: Mailbox[None]) -> tuple[int, str]:
    await socket.send([broadcast.scenery, sent := broadcast.frame])
    while broadcast.ending is None or sent is not broadcast.frame:
        if sent is broadcast.frame:
            await wakes.take()
        else:
            await socket.send([sent := broadcast.frame])
    return CLOSE_CODES.get(broadcast.ending.reason, NORMAL), broadcast.ending.text


async def _ignore(_: str | bytes) -> None:
    await trio.sleep(0.1)  # A watcher has nothing to say, so one that chatters is read slowly.
