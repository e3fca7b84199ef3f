"""A competition on the mock clock, between built-in bots."""

from contextlib import asynccontextmanager

import trio

from actors.competition.director import Director
from actors.competition.records import Format, TournamentState
from actors.competition.settings import CompetitionSettings
from actors.competition.state import CompetitionState
from actors.runtime.lobby import open_lobby
from actors.runtime.metrics import Metrics
from protocols.wires.options import WireOptions
from tickhall.server import kinds
from tickhall.server.competition import arena_match_rules
from worlds.arena.settings import ArenaSettings
from worlds.contract.rng import Rng

TEN_SECONDS = {"pace": "clock", "tick_ms": 1000, "ticks": 10}


@asynccontextmanager
async def open_hall(store, ticks=10):
    """A server's lobby. Leaving the block is a crash."""
    kind = kinds.arena_kind(ArenaSettings(ticks=ticks), WireOptions())
    async with open_lobby([kind], store, Metrics()) as lobby:
        await lobby.recover(await store.adopt(), {})
        yield lobby
        assert not [sample for sample in lobby.metrics.errors.collect()[0].samples if sample.value]


@asynccontextmanager
async def directing(lobby, seed=0, **settings):
    settings = CompetitionSettings(**{"ladder": False, **settings})
    competition = await CompetitionState.load(lobby.archive)
    director = Director(lobby, competition, arena_match_rules(ArenaSettings()), settings, Rng(seed))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(director.run)
        yield director
        nursery.cancel_scope.cancel()


async def open_cup(director, bots, settings=TEN_SECONDS, **format):
    """`bots` is a number, or the names of those that have signed up."""
    if isinstance(bots, int):
        listed = [(f"bot {number}", "builtin:easy") for number in range(bots)]
    else:
        listed = [(name, None) for name in bots]
    entries, settings = director.tournaments.entries(listed), director.match_settings(settings)
    return (await director.tournaments.open("Cup", entries, Format(**format), settings, 1)).id


async def until(director, test):
    with trio.fail_after(10_000):
        while not test():
            await director.competition.changed.wait()


async def played_out(director, cup):
    tournaments = director.competition.tournaments
    await until(director, lambda: tournaments[cup].state is TournamentState.FINISHED)
    return list(director.competition.matches(cup).values())
