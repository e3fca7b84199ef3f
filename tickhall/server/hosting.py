"""Puts plug-ins to work on a server: each becomes a kind of game in the lobby, with its wires."""

from collections.abc import Iterable, Mapping
from typing import Any

from actors.runtime.kind import GameKind
from actors.runtime.lobby import Lobby
from protocols.api.openapi import GameTypes
from protocols.transport.served import SocketHandler
from protocols.wires.queueing import QueueWording
from protocols.wires.wire import WireHost, WireService
from tickhall.plugin import GamePlugin
from tickhall.server.house_games import end_if_outdated
from worlds.contract.settings import Settings


def _room_settings(plugin: GamePlugin, defaults: Settings) -> dict[str, Any]:
    return {
        name: value
        for name, value in plugin.room_settings.items()
        if getattr(defaults, name) == getattr(plugin.defaults, name)
    }


def change_defaults(
    lobby: Lobby, plugins: Iterable[GamePlugin], defaults: Mapping[str, Settings]
) -> None:
    """For new games. A house game that nobody has played in makes way for a new one."""
    for plugin in plugins:
        if (new := defaults[plugin.name]) != (kind := lobby.kinds[plugin.name]).defaults:
            kind.defaults, kind.room_settings = new, _room_settings(plugin, new)
            for house in plugin.extras.house_games:
                if game := lobby.find_labelled(house.label):
                    end_if_outdated(game, house)


class Hosting:
    def __init__(self) -> None:
        self._services: list[WireService] = []
        self.sockets: dict[str, SocketHandler] = {}  # By path.
        self.queue_wordings: dict[str, tuple[str, QueueWording]] = {}  # By path, with the kind.
        self.leader_paths: set[str] = set()
        self.game_types: dict[str, GameTypes] = {}

    def add(self, plugin: GamePlugin, defaults: Settings, host: WireHost) -> None:
        offers_bots = bool(plugin.bots) and not plugin.extras.seats_own_bots
        kind = GameKind(
            name=plugin.name,
            rules=plugin.versions,
            defaults=defaults,
            cadence=plugin.cadence,
            renderer=plugin.artwork,
            bots=plugin.bots,
            has_quick_bots=plugin.extras.has_quick_bots,
            room_settings=_room_settings(plugin, defaults),
            seating_settings=plugin.extras.seating_settings,
            takes_entrants=offers_bots or any(wire.calls_bots for wire in plugin.wires),
        )
        services = [wire.serve(host) for wire in plugin.wires]
        host.lobby.register(kind, [service.attach for service in services])
        self._services += services
        for service in services:
            self.sockets |= service.routes()
            for path, wording in service.queue_wordings().items():
                self.queue_wordings[path] = plugin.name, wording
            self.leader_paths |= {service.leader_path} if service.leader_path else set()
        carried = (wire.messages(plugin.versions.newest).items() for wire in plugin.wires)
        messages = {name: message for pairs in carried for name, message in pairs}
        self.game_types[plugin.name] = GameTypes(type(defaults), messages)

    def holds_key(self, key: str) -> bool:
        return any(service.holds_key(key) for service in self._services)
