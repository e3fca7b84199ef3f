"""How an arena is shown."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actors.runtime.kind import PollTally
from protocols.console.artwork import Artwork
from protocols.console.frames import Frame, FramePlayer, Polls, Scenery
from worlds.arena.board import Board
from worlds.arena.world import Arena
from worlds.contract.cells import members
from worlds.contract.world import Role, Seat


class ArenaArtwork(Artwork[Arena]):
    scripts = Path(__file__).with_name("static")

    def draw_scenery(self, world: Arena) -> Scenery:
        settings, terrain = world.state.settings, world.layout.terrain.decode().splitlines()
        return Scenery(self.kind, terrain, settings.tick_ms, settings.ticks)

    def draw_frame(self, frame: Frame, world: Arena, polls: Mapping[Seat, PollTally]) -> None:
        state = world.state
        for seat, one in state.players.items():
            is_bot, is_dead = one.role is Role.BOT, one.cell is None
            player = FramePlayer(seat, one.name, one.score, one.cell, is_bot, is_dead)
            if not is_bot and (tally := polls.get(seat)):
                latest, said = tally.latest, tally.latest.start.decode(errors="replace")
                player.polls = Polls(latest.outcome, latest.ms, said, tally.misses)
            frame.players.append(player)
        frame.bombs = [(cell, bomb.countdown) for cell, bomb in state.bombs.items()]
        frame.fire = members(state.fire)

    def picture(self, world: Arena) -> list[str]:
        return [" ".join(row) for row in _board(world).rows()]

    def export_board(self, world: Arena) -> dict[str, Any]:
        board = _board(world)

        def place(cell: int) -> dict[str, int]:
            return dict(zip("xy", board.layout.xy(cell), strict=True))

        return {
            "map": [list(row) for row in board.rows()],
            "players": [{**place(cell), "name": letter} for letter, cell in board.players.items()],
            "bombs": [
                {**place(one.cell), "countdown": one.countdown, "power": one.power}
                for one in board.bombs
            ],
        }


def _board(world: Arena) -> Board:
    board = world.view(None)
    assert board is not None
    return board
