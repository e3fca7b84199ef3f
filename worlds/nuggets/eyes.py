"""One player's sight and memory, kept as the picture that the player is shown."""

from collections.abc import Sequence
from string import ascii_uppercase

from worlds.contract.cells import Cell
from worlds.contract.world import Seat
from worlds.nuggets.rule_sets import RULE_SETS
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.sight import Sight
from worlds.nuggets.signs import FOOD, PAIRS, PILE, SELF, TELEPORT, TREASURE
from worlds.nuggets.state import Player
from worlds.nuggets.terrain import Terrain

_ON_FLOOR = bytes([*b".", PILE, TREASURE, FOOD, TELEPORT, *PAIRS])
_PLAYERS = bytes([SELF, *ascii_uppercase.encode()])
# By how floor is remembered. What a player stands on cannot be told, so that becomes a zero.
_FORGETTING = {
    floor: bytes.maketrans(
        _ON_FLOOR + _PLAYERS, bytes([floor] * len(_ON_FLOOR) + [0] * len(_PLAYERS))
    )
    for floor in b". "
}


class Eyes:
    __slots__ = (
        "_down_passages",
        "_lasting",
        "_reach",
        "_sight",
        "_terrain",
        "_whole",
        "picture",
        "player",
        "seat",
        "sees",
    )

    def __init__(
        self,
        terrain: Terrain,
        settings: NuggetsSettings,
        seat: Seat,
        player: Player,
        whole: bytearray,
    ) -> None:
        """`whole` is the board's own picture of everything."""
        rules = RULE_SETS[settings.rules]
        self._terrain, self._whole, self.seat, self.player = terrain, whole, seat, player
        self._down_passages, self._reach = rules.sees_down_passages, settings.sight_range_spots
        self._lasting = terrain.text if rules.floor_is_remembered else terrain.without_floor
        self.picture = bytearray(player.memory or terrain.blank)
        self._look(terrain.sight_from(player.cell, self._down_passages, self._reach))

    def follow(self, passed: Sequence[Cell] = ()) -> None:
        """After a move. It looks from each cell passed, or on a large map at what they touch."""
        ahead = self._terrain.sight_from(self.player.cell, self._down_passages, self._reach)
        if not passed and ahead.sees == self.sees:
            return  # As within one room. The board redraws the cells that have changed.
        self._sight.copy(self._lasting, self.picture)
        if passed and self._terrain.is_large:
            self._remember_beside([*passed, self.player.cell])
        else:
            for cell in passed:
                sight = self._terrain.sight_from(cell, self._down_passages, self._reach)
                sight.copy(self._lasting, self.picture)
        self._look(ahead)

    def _look(self, sight: Sight) -> None:
        self._sight, self.sees = sight, sight.sees
        sight.copy(self._whole, self.picture)
        self.picture[self.player.cell] = SELF

    def _remember_beside(self, cells: Sequence[Cell]) -> None:
        stride = self._terrain.stride
        for cell in cells:
            for middle in (cell - stride, cell, cell + stride):
                if 0 <= middle < len(self.picture):
                    three = slice(max(0, middle - 1), middle + 2)
                    self.picture[three] = self._lasting[three]

    def memory(self) -> bytes:
        memory = self.picture.translate(_FORGETTING[self._lasting[self._terrain.room_spots[0]]])
        cell = 0
        while (cell := memory.find(0, cell)) >= 0:
            memory[cell] = self._lasting[cell]
        return bytes(memory)
