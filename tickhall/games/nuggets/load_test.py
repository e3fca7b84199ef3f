"""Load-tests Nuggets with simulated players on each game's own UDP port."""

import random
from typing import Any

import trio

from tickhall.games.nuggets.simulated import NO_DISPLAY, NuggetsPlayer
from tickhall.load.load_test import LoadTest
from tickhall.load.plan import Criterion
from tickhall.load.runner import GameRunner

_GOLD_PIECES = 250
# What the players' checks assume, whatever the server's own defaults.
_SETTINGS = {
    "gold_pieces": _GOLD_PIECES,
    "rules": "original",
    "dialect": "original",
    "status_line": False,
    "teleport_spots": 0,
    "teleport_pairs": 0,
    "hearing_range_spots": 0,
    "steal_pieces": 0,
    "treasure_items": 0,
    "lifetime_moves": 0,
    "built_in_players": 0,
}


class NuggetsLoadTest(LoadTest):
    criterion = Criterion.LATENCY

    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        rate = self.behaviour.actions_per_second

        async def play(game: dict[str, Any]) -> None:
            host, _, port = game["endpoints"]["udp"].rpartition(":")
            async with trio.open_nursery() as nursery:
                for _ in range(self.players):
                    options = runner.player_options(chance)
                    options |= {"gold_pieces": _GOLD_PIECES, "actions_per_second": rate}
                    nursery.start_soon(NuggetsPlayer(host.strip("[]"), int(port), **options).play)

        return await runner.run_game(self.kind, chance, {"settings": _SETTINGS}, play)

    def advice(self, cause: str) -> str:
        if NO_DISPLAY in cause:
            return "The network drops IP fragments; let them pass, or serve the map cellar."
        return "Open the server's --udp-port-range in the firewall, and check --public-udp-host."
