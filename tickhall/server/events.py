"""Wires the stream of events and webhooks into a server."""

from functools import partial

import trio
from quart import Blueprint

from actors.events.dispatcher import Dispatcher
from actors.events.overload import announce_overload
from actors.events.reader import EventReader
from actors.events.webhooks import TABLE, Webhooks
from actors.runtime.lobby import Lobby
from protocols.events.receiver import HttpReceiver
from protocols.events.stream import EventStream
from protocols.events.webhooks import WebhookRoutes
from protocols.wires.options import WireOptions
from tickhall.server.admission import Admission


class Events:
    def __init__(self, lobby: Lobby, options: WireOptions) -> None:
        self._log, self._reader = lobby.events, EventReader(lobby)
        webhooks = Webhooks(lobby.archive.table(TABLE))
        receiver = partial(HttpReceiver, permits=options.guard.permits, spare=lobby.spare)
        self.dispatcher = Dispatcher(webhooks, self._reader, receiver, lobby.metrics)
        listeners = lobby.metrics.connections.labels("events")
        self.blueprints: list[Blueprint] = [
            EventStream(self._reader, options.gate, listeners).blueprint(),
            WebhookRoutes(webhooks, lobby.events, options.guard).blueprint(),
        ]

    async def run(self, node_id: str, admission: Admission) -> None:
        """What every node does."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._log.run)
            nursery.start_soon(self._reader.run)
            await announce_overload(self._log, node_id, lambda: admission.overloaded_by)
