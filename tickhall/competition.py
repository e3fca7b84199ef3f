"""Wires competitions into a server."""

import trio
from quart import Blueprint

from actors.lobby import Lobby
from protocols.addresses import Addresses
from protocols.options import WireOptions
from tickhall.settings import ServerSettings


class Competition:
    def __init__(
        self, settings: ServerSettings, lobby: Lobby, addresses: Addresses, options: WireOptions
    ) -> None:
        self.blueprints: list[Blueprint] = []

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        """Runs on one node at a time, until it is cancelled. It may then be run again."""
        task_status.started()
