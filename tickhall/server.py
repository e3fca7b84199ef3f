"""Wires one server together from its settings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import trio

from actors.drain import Drain
from actors.kind import GameKind
from actors.lobby import Lobby, open_lobby
from actors.metrics import Metrics
from actors.storage.sqlite_store import open_store
from actors.storage.store import Retention
from protocols.addresses import Addresses
from protocols.api.app import Site, build_app
from protocols.api.games import GameRoutes
from protocols.dynablaster import connection as dynablaster
from protocols.nuggets import connection as nuggets
from protocols.nuggets.port import use_known_port
from protocols.transport.datagrams import PortRange
from tickhall import kinds
from tickhall.competition import Competition
from tickhall.console import Console
from tickhall.errors import CommandError
from tickhall.guards import Guards
from tickhall.house_games import keep_demo_running, keep_nuggets_open
from tickhall.ports import open_ports
from tickhall.settings import ServerSettings, is_map_name
from tickhall.textfiles import read_map
from tickhall.version import VERSION
from worlds.nuggets.settings import NuggetsSettings
from worlds.settings import BadSetting, with_changes

# The well-known Nuggets ports, by the label of their games, with those games' own settings.
_USUAL, _CS50 = "udp_port", "cs50_port"
_KNOWN_PORTS = {_USUAL: {}, _CS50: {"rules": "cs50", "dialect": "cs50"}}


@dataclass(frozen=True)
class Server:
    lobby: Lobby
    drain: Drain
    addresses: Addresses
    udp_port: int
    cs50_port: int


@asynccontextmanager
async def open_server(
    settings: ServerSettings, admin_token: str, metrics: Metrics
) -> AsyncIterator[Server]:
    """Serves while the block runs. Leaving it saves every game and tells the clients.

    Raises `CommandError` or `StoreError`, before anything is served, for what cannot be used.
    """
    guards = Guards(settings, metrics)
    options = guards.options
    bombers, miners = dynablaster.new_seating(), nuggets.new_seating()
    own_ports = PortRange(settings.host, settings.udp_ports)
    game_kinds = [
        kinds.arena(settings.arena, options),
        kinds.dynablaster(settings.dynablaster, bombers),
        kinds.nuggets(_nuggets_defaults(settings), miners, options, own_ports),
    ]
    _check_defaults(game_kinds, settings)
    with open_ports(settings) as ports, open_store(settings.data_folder) as store:
        host, port = ports.tcp.getsockname()[:2]
        addresses = Addresses(host, port, settings.public_url, settings.public_udp_host)
        known = {
            label: partial(use_known_port, sock, miners, options)
            for label, sock in ((_USUAL, ports.udp), (_CS50, ports.cs50))
        }
        async with (
            open_lobby(game_kinds, store, metrics, _retention(settings)) as lobby,
            trio.open_nursery() as nursery,
        ):
            guards.guard(lobby)
            await lobby.recover(known)

            async def ask_all() -> list[bytes]:
                return [console.overview()]

            competition = Competition(settings, lobby, addresses, options)
            udp_ports = ports.udp.port, ports.cs50.port
            console: Console = Console(lobby, addresses, options, udp_ports, ask_all)
            site = Site(
                lobby=lobby,
                drain=Drain(lobby),
                addresses=addresses,
                admin_token=admin_token,
                version=VERSION,
                options=options,
                blueprints=[
                    GameRoutes(lobby, addresses).blueprint(),
                    *competition.blueprints,
                    *console.blueprints,
                ],
            )
            sockets = {
                **dynablaster.Service(lobby, bombers, options).routes(),
                **nuggets.Service(lobby, miners, options, _USUAL).routes(),
                **console.sockets,
            }
            listener = guards.listener(ports.tcp, build_app(site), sockets)
            for label, attach in known.items():
                await nursery.start(keep_nuggets_open, lobby, label, _KNOWN_PORTS[label], attach)
            nursery.start_soon(partial(keep_demo_running, lobby, wanted=settings.demo))
            competing = trio.CancelScope()

            async def compete(task_status: trio.TaskStatus[None]) -> None:
                with competing:
                    await competition.run(task_status)

            await nursery.start(compete)
            nursery.start_soon(listener.run)
            yield Server(lobby, site.drain, addresses, ports.udp.port, ports.cs50.port)
            competing.cancel()
            all_saved = await lobby.close()
            listener.stop()
    if not all_saved:
        raise CommandError("the store did not take the last play; see the log")


def _retention(settings: ServerSettings) -> Retention:
    age_s, size = settings.keep_replays_days * 86_400, int(settings.keep_replays_mib * 2**20)
    return Retention(age_s, size, settings.keep_results)


def _nuggets_defaults(settings: ServerSettings) -> NuggetsSettings:
    if settings.map is None:
        return settings.nuggets
    named = is_map_name(settings.map) and not Path(settings.map).is_file()
    text = settings.map if named else read_map(Path(settings.map))
    return msgspec.structs.replace(settings.nuggets, map=text)


def _check_defaults(game_kinds: list[GameKind], settings: ServerSettings) -> None:
    for kind in game_kinds:
        try:
            for changes in _KNOWN_PORTS.values() if kind.name == "nuggets" else [{}]:
                kind.rules.create(with_changes(kind.defaults, changes), seed=0)
        except BadSetting as error:
            from_file = (kind.name, error.field) == ("nuggets", "map") and settings.map
            source = from_file or f"{kind.name}.{error.field}"
            raise CommandError(f"{source}: {error.reason}") from None
