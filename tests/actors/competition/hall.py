"""A competition on the mock clock, between built-in bots."""

from contextlib import asynccontextmanager

import trio

from actors.competition.director import Director
from actors.competition.history import History
from actors.competition.match_games import LocalGames
from actors.competition.records import Format, TournamentState
from actors.competition.settings import CompetitionSettings
from actors.competition.state import CompetitionState
from actors.runtime.lobby import open_lobby
from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.recovery import Recovery
from actors.runtime.spare_time import SpareTime
from protocols.wires.options import WireOptions
from protocols.wires.wire import WireHost
from tickhall.games.arena.plugin import plugin
from tickhall.server.competition import match_rules
from tickhall.server.hosting import Hosting
from worlds.arena.settings import ArenaSettings
from worlds.contract.rng import Rng

TEN_SECONDS = {"pace": "clock", "tick_ms": 1000, "ticks": 10}


@asynccontextmanager
async def open_hall(store, ticks=10, others=(), **options):
    """A server's lobby. Leaving the block is a crash."""
    async with open_lobby(store, Metronome(Metrics()), **options) as lobby:
        Hosting().add(plugin, ArenaSettings(ticks=ticks), WireHost(lobby, "arena", WireOptions()))
        for one in others:
            Hosting().add(one, one.defaults, WireHost(lobby, one.name, WireOptions()))
        await Recovery(lobby).recover(await store.adopt())
        yield lobby
        assert not [sample for sample in lobby.metrics.errors.collect()[0].samples if sample.value]


@asynccontextmanager
async def directing(lobby, seed=0, games=None, game=plugin, **settings):
    settings = CompetitionSettings(**{"ladder": False, **settings})
    competition = await CompetitionState.load(lobby.archive, lobby.spare)
    director = Director(
        lobby,
        competition,
        match_rules(game, lobby),
        settings,
        Rng(seed),
        games or LocalGames(lobby),
    )
    async with trio.open_nursery() as nursery:
        nursery.start_soon(director.run)
        yield director
        nursery.cancel_scope.cancel()


async def open_cup(director, bots, settings=TEN_SECONDS, **format):
    """`bots` is a number, URLs by name, or the names of those that have signed up."""
    if isinstance(bots, int):
        listed = [(f"bot {number}", "builtin:easy") for number in range(bots)]
    elif isinstance(bots, dict):
        listed = list(bots.items())
    else:
        listed = [(name, None) for name in bots]
    entries, settings = (
        director.tournaments.entries(listed),
        director.match_rules.settings(settings),
    )
    order = entries, Format(**format), settings, 1, director.limits
    return (await director.tournaments.open("Cup", *order)).id


async def until(director, test):
    with trio.fail_after(10_000):
        while not test():
            await director.competition.changed.wait()


async def played_out(director, cup):
    tournaments = director.competition.tournaments
    await until(director, lambda: tournaments[cup].state is TournamentState.FINISHED)
    return await director.history.matches(tournaments[cup])


@asynccontextmanager
async def reading(store):
    """The stored competition, with no director."""
    async with trio.open_nursery() as nursery:
        nursery.start_soon((spare := SpareTime()).run)
        yield await CompetitionState.load(store, spare)
        nursery.cancel_scope.cancel()


async def stored_matches(competition, cup):
    return await History(competition).matches(competition.tournaments[cup])
