"""How a Nuggets game is shown."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actors.runtime.kind import PollTally
from protocols.console.artwork import Artwork
from protocols.console.frames import Frame, FramePlayer, Scenery
from worlds.contract.world import Seat
from worlds.nuggets.world import Nuggets

_TICK_MS = 120  # The pace of a replay, since ticks follow the players' keys.
_ITEM = re.compile(rb"[*$:^1-9]")


class NuggetsArtwork(Artwork[Nuggets]):
    scripts = Path(__file__).with_name("static")

    def draw_scenery(self, world: Nuggets) -> Scenery:
        return Scenery(self.kind, world.terrain.text.decode().splitlines(), _TICK_MS)

    def draw_frame(self, frame: Frame, world: Nuggets, polls: Mapping[Seat, PollTally]) -> None:
        for seat, one in world.state.players.items():
            frame.players.append(FramePlayer(seat, one.name, one.purse, one.cell, one.is_bot))
        view = world.view(None)
        for item in _ITEM.finditer(view.display.text, 0, len(world.terrain.text)):
            frame.items.setdefault(item[0].decode(), []).append(item.start())
        frame.gold_left = view.gold.remaining

    def picture(self, world: Nuggets) -> list[str]:
        return world.view(None).display.text.decode().splitlines()

    def export_board(self, world: Nuggets) -> dict[str, Any]:
        return {"display": self.picture(world)}
