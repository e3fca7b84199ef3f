"""Registers the games: each one's rules, cadence, built-in bot and wire."""

from collections.abc import Iterable
from functools import partial

from actors.cadence import OnClock, OnInput, OnReplies
from actors.competition.settings import Network
from actors.kind import GameKind
from protocols.arena.guard import AddressGuard
from protocols.arena.poller import ArenaWire
from protocols.dynablaster.connection import DynablasterWire
from protocols.nuggets.port import open_own_port
from protocols.options import WireOptions
from protocols.seating import Seating
from protocols.transport.datagrams import PortRange
from worlds.arena.bot import ArenaBot
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import Arena
from worlds.dynablaster.bot import DynablasterBot
from worlds.dynablaster.settings import DynablasterSettings
from worlds.dynablaster.world import Dynablaster
from worlds.nuggets.bot import NuggetsBot
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.world import Nuggets
from worlds.world import AnyWorld

RULES: dict[str, type[AnyWorld]] = {"arena": Arena, "dynablaster": Dynablaster, "nuggets": Nuggets}


def arena(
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


def dynablaster(defaults: DynablasterSettings, seating: Seating) -> GameKind:
    return GameKind(
        name="dynablaster",
        rules=Dynablaster,
        defaults=defaults,
        cadence=lambda settings: OnClock(settings.tick_ms),
        bot=lambda seat, seed, _: DynablasterBot(seat, seed),
        attach=partial(DynablasterWire, seating),
    )


def nuggets(
    defaults: NuggetsSettings, seating: Seating, options: WireOptions, ports: PortRange
) -> GameKind:
    return GameKind(
        name="nuggets",
        rules=Nuggets,
        defaults=defaults,
        cadence=lambda settings: OnInput(settings.built_in_players and settings.bot_step_ms),
        bot=lambda seat, seed, _: NuggetsBot(seat, seed),
        attach=partial(open_own_port, ports, seating, options),
    )
