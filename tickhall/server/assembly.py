"""Puts one server together from its settings and the installed plug-ins."""

import secrets
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial

import trio
from quart import Blueprint

from actors.cluster.leader import Job
from actors.operators.audit import AuditLog
from actors.runtime.cadence import OnClock
from actors.runtime.lobby import Lobby, open_lobby
from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.spare_time import SpareTime
from actors.runtime.stalls import StallWatch
from actors.runtime.timers import system_timer
from actors.storage.store import Retention
from protocols.api.app import Site, build_app, limit_bodies
from protocols.api.cors import allow_origins
from protocols.api.replays import replay_routes
from protocols.api.settings import SettingsRoutes
from protocols.console.catalogue import InstalledGame
from protocols.console.replay_files import replay_file_routes
from protocols.console.routes import console_routes
from protocols.console.watching import Watching
from protocols.limits.gate import Gate
from protocols.transport.addresses import Addresses
from protocols.transport.datagrams import PortRange
from protocols.transport.hypercorn_bridge import HypercornBridge
from protocols.transport.listener import Listener
from protocols.wires.arbitrary import example_action
from protocols.wires.options import WireOptions
from protocols.wires.wire import WireHost
from tickhall.config.fields import ServerSettings
from tickhall.config.game_defaults import checked_defaults
from tickhall.config.origins import read_origins
from tickhall.config.plugins import default_competition_game, installed_plugins
from tickhall.plugin import GamePlugin
from tickhall.server.admission import Admission
from tickhall.server.competition import Competition
from tickhall.server.directions import directions
from tickhall.server.events import Events
from tickhall.server.hosting import Hosting, change_defaults
from tickhall.server.house_games import keep_demo_running, keep_port_open
from tickhall.server.matchmaking import Matchmaking
from tickhall.server.node import Node
from tickhall.server.operators import Operators
from tickhall.server.players import Players, operator_tokens
from tickhall.server.reloading import Origin, Reloader
from tickhall.server.resources import NodeResources, WorkerSlot, open_resources
from tickhall.system.errors import CommandError
from tickhall.system.logs import throttle
from tickhall.version import VERSION


@dataclass(frozen=True)
class Server:
    lobby: Lobby
    node: Node
    listener: Listener
    addresses: Addresses
    udp_ports: Mapping[str, int]  # The well-known ones, by the names of their settings.
    reloader: Reloader
    audit: AuditLog

    async def reload_on_signal(self) -> None:
        succeeded = not (await self.reloader.reload()).error
        await self.audit.note("reload_settings", by="SIGHUP", succeeded=succeeded)


@asynccontextmanager
async def open_server(
    settings: ServerSettings,
    admin_token: str,
    metrics: Metrics,
    slot: WorkerSlot | None = None,
    origin: Origin | None = None,
) -> AsyncIterator[Server]:
    """Serves while the block runs. Leaving it saves every game and tells the clients.

    Raises `CommandError` or `StoreError`, before anything is served, for what cannot be used.
    """
    plugins, options = list(installed_plugins().values()), _wire_options(settings, metrics)
    defaults = {plugin.name: checked_defaults(plugin, settings) for plugin in plugins}
    tokens = operator_tokens(settings.players)
    metronome, spare = Metronome(metrics, system_timer), SpareTime()
    admission = Admission(options.gate, metronome, spare.load)
    async with (
        open_resources(settings, admin_token, slot, plugins) as resources,
        open_lobby(resources.store, metronome, _retention(settings), admission, spare) as lobby,
        trio.open_nursery() as nursery,
    ):
        node, own_ports = Node(lobby, resources, hosting := Hosting()), _own_ports(settings)
        reloader = Reloader(settings, defaults, origin, node.membership, spare)
        node.reload = reloader.reload
        players = Players(settings.players, tokens, lobby, resources, options.gate.bans)
        operators = Operators(settings, lobby, node, options.gate)
        options = replace(options, identify=players.access.of_pass)
        for plugin in plugins:
            known = node.share_ports(plugin.name, [one.label for one in plugin.extras.house_games])
            host = WireHost(lobby, plugin.name, options, own_ports, known)
            hosting.add(plugin, defaults[plugin.name], host)
        competition = Competition(
            settings, lobby, resources.addresses, options, node.match_games, resources.node_registry
        )
        queues = Matchmaking(
            settings.matchmaking, lobby, node, hosting, players, options.gate, resources.addresses
        )
        events = Events(lobby, options)
        console = _console(plugins, lobby, node, resources, queues.kinds)
        site = Site(
            lobby=lobby,
            drain=node.drain,
            addresses=resources.addresses,
            admin_token=resources.admin_token,
            tokens=operators.tokens,
            audit=operators.audit,
            caller=players.access.caller,
            version=VERSION,
            options=options,
            blueprints=[
                *node.blueprints(on_leader=[*competition.blueprints, queues.blueprint]),
                replay_routes(lobby, resources.addresses),
                *events.blueprints,
                SettingsRoutes(reloader, node.peers).blueprint(),
                *players.blueprints,
                operators.blueprint(players.accounts, resources.addresses),
                console,
                replay_file_routes([sys.executable, "-m", "tickhall.server.replay_drawer"]),
            ],
            game_types=hosting.game_types,
        )
        http = HypercornBridge(app := build_app(site), options.gate)
        allow_origins(app, read_origins(settings.cors_origins))
        sockets = {**hosting.sockets, **Watching(lobby).routes()}
        listener = Listener(resources.ports.tcp, http, sockets, metronome, spare.turn)
        listener.identify = players.access.of_socket
        queues.sockets.move = listener.move
        jobs = [*_house_jobs(plugins, lobby, resources, demo=settings.demo), *competition.jobs]
        jobs.append(lobby.events.run_upkeep)
        jobs.append(events.dispatcher.run)
        jobs.append(players.recorder.run)
        jobs.append(queues.matchmaker.run)
        jobs.append(operators.run_upkeep)
        nursery.start_soon(operators.audit.run)
        nursery.start_soon(operators.enforcer.run, listener.open_sockets)
        nursery.start_soon(queues.agent.run)
        nursery.start_soon(events.run, node.membership.id, admission)
        reloader.follow(
            partial(_set_options, options),
            partial(_set_retention, lobby),
            lambda new: limit_bodies(app, new.limits),
            lambda _: change_defaults(lobby, plugins, reloader.defaults),
            lambda new: allow_origins(app, read_origins(new.cors_origins)),
            competition.use,
            operators.use,
            lambda new: queues.use(new.matchmaking),
            lambda new: players.routes.use(new.players),
        )
        spare.load.reset()  # Or the work of starting would keep the first games out.
        await nursery.start(node.serve, app, listener)
        await operators.enforcer.refresh()
        await nursery.start(node.play, jobs, settings.workers or 1)
        async with trio.open_nursery() as listening:
            listening.start_soon(listener.run)
            trio.lowlevel.add_instrument(StallWatch(metrics))
            udp_ports = resources.ports.udp_numbers
            spare.load.reset()  # And so would the work of recovering games.
            yield Server(
                lobby, node, listener, resources.addresses, udp_ports, reloader, operators.audit
            )
            all_saved = await node.leave()
            listener.stop()
            await lobby.events.flush()
        nursery.cancel_scope.cancel()
    if not all_saved:
        raise CommandError("the store did not take the last play; see the log")


def _wire_options(settings: ServerSettings, metrics: Metrics) -> WireOptions:
    _set_options(options := WireOptions(gate=Gate(metrics=metrics)), settings)
    return options


def _set_options(options: WireOptions, settings: ServerSettings) -> None:
    options.trace, options.rate_limits = settings.trace, settings.rate_limits
    options.gate.use(settings.limits, rate_limits=settings.rate_limits)
    options.guard.allow(settings.competition.networks)
    lines = settings.limits.log_lines_per_second if settings.rate_limits else None
    throttle.set_rate(lines, partial(options.gate.count, "log_lines_per_second"))


def _own_ports(settings: ServerSettings) -> PortRange:
    """Processes that share a range begin apart, so as not to take the port of a game on its way."""
    ports, shared = settings.udp_ports, settings.workers or settings.store
    start = secrets.randbelow(len(ports)) if shared else 0
    return PortRange(settings.host, ports, start, keeps_to_range=bool(settings.store))


def _console(
    plugins: list[GamePlugin], lobby: Lobby, node: Node, resources: NodeResources, queued: set[str]
) -> Blueprint:
    udp_ports = resources.ports.udp_numbers
    in_words = partial(directions, plugins, udp_ports)
    games = [
        InstalledGame(
            kind=lobby.kinds[plugin.name],
            title=plugin.title,
            description=plugin.description,
            wires=plugin.wires,
            scripts=plugin.artwork.scripts,
            is_real_time=issubclass(plugin.cadence, OnClock),
            has_queue=plugin.name in queued,
            has_competitions=plugin.has_competitions,
            is_default_competition=plugin is default_competition_game(),
            example_action=example_action(plugin.rules[-1]),
        )
        for plugin in sorted(plugins, key=lambda one: one.name)
    ]
    return console_routes(lobby, games, resources.addresses, udp_ports, in_words, node.overviews)


def _house_jobs(
    plugins: list[GamePlugin], lobby: Lobby, resources: NodeResources, *, demo: bool
) -> list[Job]:
    ports: list[Job] = []
    demos: list[Job] = []
    for plugin in plugins:
        for house in plugin.extras.house_games:
            if house.label in resources.ports.well_known:
                ports.append(partial(keep_port_open, lobby, plugin.name, house))
            else:
                demos.append(partial(keep_demo_running, lobby, plugin.name, house, demo))
    return ports + demos


def _set_retention(lobby: Lobby, settings: ServerSettings) -> None:
    lobby.writer.retention = _retention(settings)


def _retention(settings: ServerSettings) -> Retention:
    age_s, size = settings.keep_replays_days * 86_400, int(settings.keep_replays_mib * 2**20)
    return Retention(age_s, size, settings.keep_results)
