"""The sockets that one scene opens to a server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx

from tickhall.conformance.check import Check
from tickhall.conformance.websocket import Connect
from tickhall.plugin import GamePlugin
from tickhall.stock_checks.client import Client


@dataclass
class Session:
    check: Check
    plugin: GamePlugin
    url: str
    connect: Connect
    _opened: int = 0

    @asynccontextmanager
    async def open(self, **query: str) -> AsyncIterator[Client]:
        self._opened += 1
        url, party = str(httpx.URL(self.url).copy_merge_params(query)), f"client {self._opened}"
        self.check.event(f"connects to {url}", party)
        async with self.connect(url) as socket:
            yield Client(self.check, socket, party, self.plugin.versions.newest.view_type)
        self.check.event("drops its connection", party)

    @asynccontextmanager
    async def seated(self, **query: str) -> AsyncIterator[Client]:
        """For a client that starts a game, which only a limit should refuse."""
        async with self.open(**query) as client:
            if not await client.take_seat():
                self.check.interrupt("the server refused to start a game")
            yield client
