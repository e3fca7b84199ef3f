"""Wires one server together from its settings."""

import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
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
from protocols.dynablaster import connection as dynablaster
from protocols.nuggets.port import use_known_port
from protocols.options import WireOptions
from protocols.seating import Seating
from protocols.transport.binding import CannotListen, bind
from protocols.transport.datagrams import DatagramSocket, PortRange
from protocols.transport.hypercorn_bridge import HypercornBridge
from protocols.transport.listener import Listener
from tickhall import kinds
from tickhall.directions import directions
from tickhall.errors import CommandError
from tickhall.house_games import keep_demo_running, keep_nuggets_open
from tickhall.settings import ServerSettings
from tickhall.textfiles import read_map
from tickhall.version import VERSION
from worlds.nuggets.terrain import shipped_maps
from worlds.settings import BadSetting


@dataclass
class Server:
    lobby: Lobby
    drain: Drain
    addresses: Addresses
    udp_port: int


@asynccontextmanager
async def open_server(
    settings: ServerSettings, admin_token: str, metrics: Metrics
) -> AsyncIterator[Server]:
    """Serves while the block runs. Leaving it saves every game and tells the clients.

    Raises `CommandError` or `StoreError`, before anything is served, for what cannot be used.
    """
    options = WireOptions(trace=settings.trace, rate_limits=settings.rate_limits)
    seating = dynablaster.new_seating()
    game_kinds = _register_games(settings, options, seating)
    with (
        _open_ports(settings) as (tcp, udp),
        open_store(settings.data_folder) as store,
    ):
        host, port = tcp.getsockname()[:2]
        addresses = Addresses(host, port, settings.public_url, settings.public_udp_host)
        async with (
            open_lobby(game_kinds, store, metrics, _retention(settings)) as lobby,
            trio.open_nursery() as nursery,
        ):
            known_port = partial(use_known_port, udp, options)
            await lobby.recover({"udp_port": known_port})
            site = Site(
                lobby=lobby,
                drain=Drain(lobby),
                addresses=addresses,
                admin_token=admin_token,
                version=VERSION,
                directions=partial(directions, udp.port),
            )
            sockets = dynablaster.Service(lobby, seating, options).routes()
            listener = Listener(tcp, HypercornBridge(build_app(site)), sockets, metrics)
            nursery.start_soon(listener.run)
            nursery.start_soon(keep_nuggets_open, lobby, "udp_port", {}, known_port)
            nursery.start_soon(partial(keep_demo_running, lobby, wanted=settings.demo))
            await trio.lowlevel.checkpoint()
            yield Server(lobby, site.drain, addresses, udp.port)
            all_saved = await lobby.close()
            listener.stop()
    if not all_saved:
        raise CommandError("the store did not take the last play; see the log")


def _retention(settings: ServerSettings) -> Retention:
    age_s, size = settings.keep_replays_days * 86_400, int(settings.keep_replays_mib * 2**20)
    return Retention(age_s, size, settings.keep_results)


def _register_games(
    settings: ServerSettings, options: WireOptions, seating: Seating
) -> list[GameKind]:
    nuggets = settings.nuggets
    if settings.map is not None:
        shipped = settings.map in shipped_maps() and not Path(settings.map).is_file()
        text = settings.map if shipped else read_map(Path(settings.map))
        nuggets = msgspec.structs.replace(nuggets, map=text)
    game_kinds = [
        kinds.arena(settings.arena, options),
        kinds.dynablaster(settings.dynablaster, seating),
        kinds.nuggets(nuggets, options, PortRange(settings.host, settings.udp_ports)),
    ]
    for kind in game_kinds:
        try:
            kind.rules.create(kind.defaults, seed=0)
        except BadSetting as error:
            from_file = kind.defaults is nuggets and error.field == "map" and settings.map
            source = from_file or f"{kind.name}.{error.field}"
            raise CommandError(f"{source}: {error.reason}") from None
    return game_kinds


@contextmanager
def _open_ports(settings: ServerSettings) -> Iterator[tuple[socket.socket, DatagramSocket]]:
    with ExitStack() as opened:
        flag = "--port"
        try:
            tcp = opened.enter_context(bind(settings.host, settings.port, socket.SOCK_STREAM))
            flag = "--udp-port"
            udp = DatagramSocket(settings.host, settings.udp_port)
            opened.callback(udp.close)
        except CannotListen as error:
            raise CommandError(f"{error.strerror} (see --host and {flag})") from None
        yield tcp, udp
