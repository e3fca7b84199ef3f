"""Wires the limits into a server."""

import socket
from functools import partial

from quart import Quart

from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.metrics import Metrics
from protocols.limits.gate import Gate
from protocols.limits.overload import OverloadWatch
from protocols.transport.descriptors import FOR_HTTP, SHORTAGE, too_few_left
from protocols.transport.hypercorn_bridge import HypercornBridge
from protocols.transport.listener import Listener
from protocols.transport.websocket import SocketRoutes
from protocols.wires.options import WireOptions
from tickhall.config.settings import ServerSettings
from tickhall.server.garbage import collect_ended_games
from tickhall.system.logs import throttle


class Guards:
    def __init__(self, settings: ServerSettings, metrics: Metrics) -> None:
        self._metrics = metrics
        self._gate = gate = Gate(settings.limits, metrics, rate_limits=settings.rate_limits)
        self.options = WireOptions(
            trace=settings.trace, rate_limits=settings.rate_limits, gate=gate
        )
        lines = settings.limits.log_lines_per_second if settings.rate_limits else None
        throttle.set_rate(lines, partial(gate.count, "log_lines_per_second"))

    def guard(self, lobby: Lobby) -> None:
        """Called once, before any game is made or recovered."""
        gate, limits = self._gate, self._gate.limits
        watch = OverloadWatch(lobby.metronome, self._metrics, limits.overload_lateness_ms)

        def admit_game() -> None:
            if len(lobby.games) >= limits.games:
                raise gate.refusal("games", "the server is full; try again later")
            if watch.overloaded:
                raise gate.refusal("overload_lateness_ms", "the server is overloaded; try later")
            if too_few_left(FOR_HTTP):
                gate.count("descriptors")
                raise Unavailable(SHORTAGE)

        lobby.admit_game = admit_game
        collect_ended_games(lobby)

    def listener(self, sock: socket.socket, app: Quart, routes: SocketRoutes) -> Listener:
        return Listener(sock, HypercornBridge(app, self._gate), routes, self._metrics)
