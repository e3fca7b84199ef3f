"""Registers the games: each one's rules, cadence, built-in bot and wire."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from actors.competition.settings import Network
from actors.runtime.cadence import OnClock, OnInput, OnReplies
from actors.runtime.kind import GameKind
from actors.runtime.lobby import Lobby
from protocols.arena.poller import ArenaWire
from protocols.dynablaster import connection as dynablaster
from protocols.nuggets import connection as nuggets
from protocols.nuggets.port import open_own_port
from protocols.transport.websocket import SocketRoutes
from protocols.wires.options import WireOptions
from protocols.wires.polling.guard import AddressGuard
from protocols.wires.seating import Seating
from tickhall.config.settings import ServerSettings
from tickhall.server.nuggets_setup import USUAL, nuggets_defaults, own_ports
from worlds.arena.bot import ArenaBot
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import Arena
from worlds.contract.world import AnyWorld
from worlds.dynablaster.bot import DynablasterBot
from worlds.dynablaster.world import Dynablaster
from worlds.nuggets.bot import NuggetsBot
from worlds.nuggets.world import Nuggets


@dataclass(frozen=True)
class Hosting:
    """One game, as one server offers it."""

    kind: GameKind
    sockets: Callable[[Lobby], SocketRoutes] = lambda _: {}
    seating: Seating | None = None  # If its seats can be taken back with a key.


def arena_kind(
    defaults: ArenaSettings, options: WireOptions, networks: Iterable[Network] = ()
) -> GameKind:
    """Strangers' bots may be in `networks`, and at any public address."""
    return GameKind(
        name="arena",
        rules=Arena,
        defaults=defaults,
        cadence=lambda settings: OnReplies(settings.tick_ms, fast=settings.pace == "fast"),
        bot=lambda seat, seed, settings: ArenaBot(seat, seed, settings.power),
        attach=partial(ArenaWire, options, AddressGuard(networks)),
        takes_entrants=True,
    )


def _host_arena(settings: ServerSettings, options: WireOptions) -> Hosting:
    return Hosting(arena_kind(settings.arena, options, settings.competition.networks))


def _host_dynablaster(settings: ServerSettings, options: WireOptions) -> Hosting:
    seating = dynablaster.new_seating()
    kind = GameKind(
        name="dynablaster",
        rules=Dynablaster,
        defaults=settings.dynablaster,
        cadence=lambda settings: OnClock(settings.tick_ms),
        bot=lambda seat, seed, _: DynablasterBot(seat, seed),
        attach=partial(dynablaster.DynablasterWire, seating),
    )
    return Hosting(
        kind, lambda lobby: dynablaster.Service(lobby, seating, options).routes(), seating
    )


def _host_nuggets(settings: ServerSettings, options: WireOptions) -> Hosting:
    seating = nuggets.new_seating()
    kind = GameKind(
        name="nuggets",
        rules=Nuggets,
        defaults=nuggets_defaults(settings),
        cadence=lambda settings: OnInput(settings.built_in_players and settings.bot_step_ms),
        bot=lambda seat, seed, _: NuggetsBot(seat, seed),
        attach=partial(open_own_port, own_ports(settings), seating, options),
    )
    return Hosting(
        kind, lambda lobby: nuggets.Service(lobby, seating, options, USUAL).routes(), seating
    )


class Registration(NamedTuple):
    rules: type[AnyWorld]  # All that a replay needs.
    host: Callable[[ServerSettings, WireOptions], Hosting]


GAMES = {
    "arena": Registration(Arena, _host_arena),
    "dynablaster": Registration(Dynablaster, _host_dynablaster),
    "nuggets": Registration(Nuggets, _host_nuggets),
}
