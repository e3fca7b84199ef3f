"""Load-tests Nuggets with simulated players on each game's own UDP port."""

import random
from typing import Any
from urllib.parse import urlsplit

import trio

from protocols.nuggets.codec import DIALECTS
from tickhall.games.nuggets.simulated import NO_DISPLAY, NuggetsPlayer
from tickhall.load.load_test import LoadTest
from tickhall.load.plan import Behaviour, Criterion
from tickhall.load.player_classes import PlayerClasses
from tickhall.load.runner import GameRunner
from tickhall.plugin import GamePlugin
from worlds.nuggets.world import MOVE_KEYS

_GOLD_PIECES = 250
# What the players' checks assume, whatever the server's own defaults.
_SETTINGS = {
    "gold_pieces": _GOLD_PIECES,
    "status_line": False,
    "teleport_spots": 0,
    "teleport_pairs": 0,
    "hearing_range_spots": 0,
    "steal_pieces": 0,
    "treasure_items": 0,
    "lifetime_moves": 0,
    "built_in_players": 0,
}


class _LenientPlayer(NuggetsPlayer):
    """For someone else's server."""

    _is_strict = False


class NuggetsLoadTest(LoadTest):
    criterion = Criterion.LATENCY
    dialects, schemes = tuple(DIALECTS), ("udp",)

    def __init__(self, plugin: GamePlugin, behaviour: Behaviour) -> None:
        super().__init__(plugin, behaviour)
        is_key = set(MOVE_KEYS).__contains__
        self._classes = PlayerClasses(behaviour.player_classes, NuggetsPlayer, is_key)
        self._classes.try_out("", 0, actions_per_second=1, gold_pieces=None, dialect=None)

    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        dialect = self.behaviour.dialect or "original"

        async def play(game: dict[str, Any]) -> None:
            address, known = f"udp://{game['endpoints']['udp']}", {"gold_pieces": _GOLD_PIECES}
            await self._seat_players(address, runner, chance, None, dialect=dialect, **known)

        # Each dialect comes with its rules, as on the well-known ports.
        settings = _SETTINGS | {"dialect": dialect, "rules": dialect}
        return await runner.run_game(self.kind, chance, {"settings": settings}, play)

    async def play_at(self, address: str, runner: GameRunner, chance: random.Random) -> bool:
        dialect = self.behaviour.dialect
        await self._seat_players(address, runner, chance, _LenientPlayer, dialect=dialect)
        return False

    async def _seat_players(
        self,
        address: str,
        runner: GameRunner,
        chance: random.Random,
        variant: type[NuggetsPlayer] | None,
        **options: Any,
    ) -> None:
        parts = urlsplit(address)
        options["actions_per_second"] = self.behaviour.actions_per_second
        async with trio.open_nursery() as nursery:
            for _ in range(self.players):
                seat, own = self._classes.pick(chance, variant), runner.player_options(chance)
                nursery.start_soon(
                    seat(parts.hostname or "", parts.port or 0, **options, **own).play
                )

    def advice(self, cause: str) -> str:
        if NO_DISPLAY in cause:
            return "The network drops IP fragments; let them pass, or serve the map cellar."
        return "Open the server's --udp-port-range in the firewall, and check --public-udp-host."
