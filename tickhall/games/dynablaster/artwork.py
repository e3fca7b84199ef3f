"""How a Dynablaster game is shown."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actors.runtime.kind import PollTally
from protocols.console.artwork import Artwork
from protocols.console.frames import Frame, FramePlayer, Kill, Scenery
from protocols.dynablaster.codec import Envelope
from tickhall.games.dynablaster.client_board import ClientBoard
from worlds.contract.cells import holds, members
from worlds.contract.world import Role, Seat
from worlds.dynablaster.board import HEIGHT, WALLS, WIDTH, cell_at
from worlds.dynablaster.settings import Timing
from worlds.dynablaster.state import Action
from worlds.dynablaster.world import Dynablaster

_KILL_SHOWN_MS = 6000
_TERRAIN = [
    "".join("#" if holds(WALLS, cell_at(x, y)) else " " for x in range(WIDTH))
    for y in range(HEIGHT)
]


class DynablasterArtwork(Artwork[Dynablaster]):
    scripts = Path(__file__).with_name("static")
    players_see_all = True

    def draw_scenery(self, world: Dynablaster) -> Scenery:
        return Scenery(self.kind, _TERRAIN, world.state.settings.tick_ms)

    def draw_frame(self, frame: Frame, world: Dynablaster, polls: Mapping[Seat, PollTally]) -> None:
        state, fire = world.state, 0
        for seat, one in state.players.items():
            is_bot = one.role is Role.BOT
            player = FramePlayer(seat, one.name, one.score, one.cell, is_bot, not one.alive)
            player.bombs = one.bombs
            player.back_in = None if one.alive else max(0, one.timer - state.tick)
            frame.players.append(player)
        timing, tick_ms = Timing.of(state.settings), state.settings.tick_ms
        if timing.round:
            frame.ms_left = (timing.round - state.tick) * tick_ms
        frame.kills = [
            Kill(one.tick, one.victim, one.killer)
            for one in world.deaths
            if (state.tick - one.tick) * tick_ms < max(_KILL_SHOWN_MS, state.settings.respawn_ms)
        ]
        wait = timing.detonation - state.tick
        frame.bombs = [(cell, bomb.dead_at + wait) for cell, bomb in state.bombs.items()]
        for flame in state.flames:
            fire |= flame.cells
        frame.fire, frame.barriers = members(fire), members(state.barriers)

    def picture(self, world: Dynablaster) -> list[str]:
        board = ClientBoard()
        board.apply(Envelope(world.view(None).squares))
        return board.rows()

    def export_board(self, world: Dynablaster) -> dict[str, Any]:
        return {"objects": [square for square in world.view(None).squares if square.objects]}

    def export_action(self, action: Action) -> str:
        return f"ACT_{action.name}"
