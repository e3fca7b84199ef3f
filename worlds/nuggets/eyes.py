"""One player's sight and memory."""

from collections.abc import Sequence

from worlds.contract.cells import Cell
from worlds.nuggets.rule_sets import RULE_SETS
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.state import Player
from worlds.nuggets.terrain import Terrain


class Eyes:
    __slots__ = ("_down_passages", "_drawn", "_known", "_lasting", "_reach", "_terrain", "sight")

    def __init__(self, terrain: Terrain, settings: NuggetsSettings, player: Player) -> None:
        rules, lines = RULE_SETS[settings.rules], terrain.sightlines
        self._terrain = terrain
        self._down_passages, self._reach = rules.sees_down_passages, settings.sight_range_spots
        self._lasting = lines.all_ink if rules.floor_is_remembered else lines.lasting_ink
        self._known = lines.ink_of(player.memory) if player.memory else 0
        self._drawn = b""
        self.follow((player.cell,))

    def follow(self, path: Sequence[Cell]) -> None:
        """Looks from each cell. On a large map, only from the last, and at what the rest touch."""
        terrain = self._terrain
        if terrain.is_large and len(path) > 1:
            self._known |= terrain.sightlines.ink_beside(path) & self._lasting
            path = path[-1:]
        for cell in path:
            self.sight = terrain.sight_from(cell, self._down_passages, self._reach)
            self._known |= self.sight.ink & self._lasting
        self._drawn = b""

    def scenery(self) -> bytes:
        """The terrain that is in sight or remembered."""
        if not self._drawn:
            self._drawn = self._terrain.sightlines.draw(self._known | self.sight.ink)
        return self._drawn

    def memory(self) -> bytes:
        return self._terrain.sightlines.draw(self._known)
