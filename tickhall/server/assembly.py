"""Wires one server together from its settings."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

import trio

from actors.cluster.leader import Job
from actors.runtime.kind import Attach, GameKind
from actors.runtime.lobby import Lobby, open_lobby
from actors.runtime.metrics import Metrics
from actors.storage.store import Retention
from protocols.api.app import Site, build_app
from protocols.nuggets.port import use_known_port
from protocols.transport.addresses import Addresses
from protocols.transport.listener import Listener
from tickhall.config.settings import ServerSettings
from tickhall.server.competition import Competition
from tickhall.server.console import Console
from tickhall.server.guards import Guards
from tickhall.server.house_games import keep_demo_running, keep_nuggets_open
from tickhall.server.kinds import GAMES
from tickhall.server.node import Node
from tickhall.server.nuggets_setup import CS50, KNOWN_PORTS, USUAL
from tickhall.server.resources import WorkerSlot, open_resources
from tickhall.system.errors import CommandError
from tickhall.version import VERSION
from worlds.contract.settings import BadSetting, with_changes


@dataclass(frozen=True)
class Server:
    lobby: Lobby
    node: Node
    listener: Listener
    addresses: Addresses
    udp_port: int
    cs50_port: int


@asynccontextmanager
async def open_server(
    settings: ServerSettings, admin_token: str, metrics: Metrics, slot: WorkerSlot | None = None
) -> AsyncIterator[Server]:
    """Serves while the block runs. Leaving it saves every game and tells the clients.

    Raises `CommandError` or `StoreError`, before anything is served, for what cannot be used.
    """
    guards = Guards(settings, metrics)
    options = guards.options
    hostings = {name: game.host(settings, options) for name, game in GAMES.items()}
    game_kinds = [hosting.kind for hosting in hostings.values()]
    seatings = {name: one.seating for name, one in hostings.items() if one.seating}
    _check_defaults(game_kinds, settings)
    async with (
        open_resources(settings, admin_token, slot) as resources,
        open_lobby(game_kinds, resources.store, metrics, _retention(settings)) as lobby,
        trio.open_nursery() as nursery,
    ):
        guards.guard(lobby)
        ports, addresses = resources.ports, resources.addresses
        node = Node(lobby, resources, list(seatings.values()))
        competition = Competition(settings, lobby, addresses, options)
        console = Console(
            lobby, addresses, options, (ports.udp.port, ports.cs50.port), node.overviews
        )
        node.overview = console.overview
        site = Site(
            lobby=lobby,
            drain=node.drain,
            addresses=addresses,
            admin_token=resources.admin_token,
            version=VERSION,
            options=options,
            blueprints=[*node.blueprints(on_leader=competition.blueprints), *console.blueprints],
        )
        sockets = dict(console.sockets)
        for hosting in hostings.values():
            sockets |= hosting.sockets(lobby)
        listener = guards.listener(ports.tcp, app := build_app(site), sockets)
        known: dict[str, Attach] = {
            label: partial(use_known_port, node.share(label, sock), seatings["nuggets"], options)
            for label, sock in ((USUAL, ports.udp), (CS50, ports.cs50))
        }
        jobs = [*_house_jobs(lobby, known, demo=settings.demo), competition.run]
        await nursery.start(node.serve, app, listener)
        await nursery.start(node.play, known, jobs, settings.workers or 1)
        async with trio.open_nursery() as listening:
            listening.start_soon(listener.run)
            yield Server(lobby, node, listener, addresses, ports.udp.port, ports.cs50.port)
            all_saved = await node.leave()
            listener.stop()
        nursery.cancel_scope.cancel()
    if not all_saved:
        raise CommandError("the store did not take the last play; see the log")


def _house_jobs(lobby: Lobby, known: Mapping[str, Attach], *, demo: bool) -> list[Job]:
    ports: list[Job] = [
        partial(keep_nuggets_open, lobby, label, KNOWN_PORTS[label], attach)
        for label, attach in known.items()
    ]
    return [*ports, partial(keep_demo_running, lobby, demo)]


def _retention(settings: ServerSettings) -> Retention:
    age_s, size = settings.keep_replays_days * 86_400, int(settings.keep_replays_mib * 2**20)
    return Retention(age_s, size, settings.keep_results)


def _check_defaults(game_kinds: list[GameKind], settings: ServerSettings) -> None:
    for kind in game_kinds:
        try:
            for changes in KNOWN_PORTS.values() if kind.name == "nuggets" else [{}]:
                kind.rules.create(with_changes(kind.defaults, changes), seed=0)
        except BadSetting as error:
            from_file = (kind.name, error.field) == ("nuggets", "map") and settings.map
            source = from_file or f"{kind.name}.{error.field}"
            raise CommandError(f"{source}: {error.reason}") from None
