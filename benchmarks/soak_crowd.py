"""The soak's players. Each stays a few seconds, and another takes its place."""

import random
from collections.abc import Awaitable, Callable
from functools import partial

import trio

from tickhall.games.dynablaster.simulated import DynablasterPlayer
from tickhall.games.nuggets.simulated import NuggetsPlayer
from tickhall.load.lookup import find_load_test
from tickhall.load.runner import GameRunner

_GAMES = {"dynablaster": 20, "nuggets": 8, "arena": 8}  # Made and ended through the API.
_SOLO_PLAYERS = 8  # They start their own games, and drop without a word.
_PASSERS_BY = 8  # They join and leave the well-known port's game while it runs.
_STAY_S = (3, 20)

_Visit = Callable[[random.Random], Awaitable[object]]


async def come_and_go(runner: GameRunner, port: int, udp_port: int) -> None:
    """Runs until it is cancelled."""

    async def play_solo(chance: random.Random) -> None:
        url = f"ws://127.0.0.1:{port}/ws/dynablaster"
        await DynablasterPlayer(url, **runner.player_options(chance)).play()

    async def pass_by(chance: random.Random) -> None:
        await NuggetsPlayer("127.0.0.1", udp_port, **runner.player_options(chance)).play()

    visits: list[_Visit] = [
        *(
            partial(find_load_test(kind, runner.behaviour).play, runner)
            for kind, games in _GAMES.items()
            for _ in range(games)
        ),
        *[play_solo] * _SOLO_PLAYERS,
        *[pass_by] * _PASSERS_BY,
    ]
    async with trio.open_nursery() as nursery:
        for seed, visit in enumerate(visits):
            nursery.start_soon(_keep_visiting, visit, random.Random(seed))


async def _keep_visiting(visit: _Visit, chance: random.Random) -> None:
    while True:
        await trio.sleep(chance.uniform(0.1, 2))
        with trio.move_on_after(chance.uniform(*_STAY_S)):
            await visit(chance)
