"""The text under the map, in a game that has more to say than the protocol's messages can.

It holds no sign that a client could take for a wall, a spot, gold or a player, and no `%`.
"""

from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.sight import squared_reach
from worlds.nuggets.state import NuggetsState, Player

_GAP = "  "


def status_rows(settings: NuggetsSettings, columns: int) -> int:
    """One, unless the game has nothing to say or the map is too narrow for it."""
    longest = [
        "life 999999" if settings.lifetime_moves else "",
        "purse 5000  left 5000" if settings.status_line else "",
        "you hear someone northeast" if settings.hearing_range_spots else "",
        "pack 40: sapphire, 39 more" if settings.treasure_items else "",
    ]
    if settings.status_line and settings.treasure_items:
        longest[1] = "left 40"
    return -(-len(_GAP.join(filter(None, longest))) // columns)


class StatusLine:
    def __init__(self, state: NuggetsState, columns: int) -> None:
        self._state, self._columns = state, columns
        self.rows = status_rows(state.settings, columns)

    def of_player(self, player: Player, sees: bytes) -> bytes:
        settings, parts = self._state.settings, []
        if settings.lifetime_moves:
            parts.append(f"life {player.life}")
        if settings.status_line:
            parts += [] if settings.treasure_items else [f"purse {player.purse}"]
            parts.append(self._left())
        if settings.hearing_range_spots and (bearing := self._heard_by(player, sees)):
            parts.append(f"you hear someone {bearing}")
        if settings.treasure_items:
            used = sum(len(part + _GAP) for part in parts)
            parts.append(_inventory(player.pack, self.rows * self._columns - used))
        return self._lay_out(_GAP.join(parts))

    def of_spectator(self) -> bytes:
        return self._lay_out(self._left() if self._state.settings.status_line else "")

    def _left(self) -> str:
        return f"left {sum(self._state.piles.values())}"

    def _heard_by(self, player: Player, sees: bytes) -> str:
        """The bearing of the nearest player who is in earshot and out of sight."""
        stride = self._columns + 1
        row, column = divmod(player.cell, stride)
        offsets = [
            (other.cell // stride - row, other.cell % stride - column)
            for other in self._state.players.values()
            if not sees[other.cell]
        ]
        down, right = min(offsets, key=lambda to: to[0] ** 2 + to[1] ** 2, default=(0, 0))
        if not 0 < down**2 + right**2 <= squared_reach(self._state.settings.hearing_range_spots):
            return ""
        vertical = ("south" if down > 0 else "north") if 2 * abs(down) >= abs(right) else ""
        horizontal = ("east" if right > 0 else "west") if 2 * abs(right) >= abs(down) else ""
        return vertical + horizontal

    def _lay_out(self, text: str) -> bytes:
        width = self._columns
        rows = (text[row * width : (row + 1) * width].ljust(width) for row in range(self.rows))
        return "".join(row + "\n" for row in rows).encode()


def _inventory(pack: list[str], width: int) -> str:
    """The newest first, and as many as fit."""
    newest = pack[::-1]
    for shown in range(len(pack), 0, -1):
        more = [f"{len(pack) - shown} more"] if shown < len(pack) else []
        if len(text := f"pack {len(pack)}: {', '.join(newest[:shown] + more)}") <= width:
            return text
    return f"pack {len(pack)}"
