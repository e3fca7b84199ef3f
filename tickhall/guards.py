"""Wires the limits into a server."""

import socket

from quart import Quart

from actors.lobby import Lobby
from actors.metrics import Metrics
from protocols.options import WireOptions
from protocols.transport.hypercorn_bridge import HypercornBridge
from protocols.transport.listener import Listener
from protocols.transport.websocket import SocketRoutes
from tickhall.settings import ServerSettings


class Guards:
    def __init__(self, settings: ServerSettings, metrics: Metrics) -> None:
        self._metrics = metrics
        self.options = WireOptions(trace=settings.trace, rate_limits=settings.rate_limits)

    def guard(self, lobby: Lobby) -> None:
        """Called once, before any game is made or recovered."""

    def listener(self, sock: socket.socket, app: Quart, routes: SocketRoutes) -> Listener:
        return Listener(sock, HypercornBridge(app), routes, self._metrics)
