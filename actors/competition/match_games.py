"""What a competition does to the games of its matches, wherever they are played."""

from typing import Protocol

from msgspec import Struct

from actors.runtime.cadence import OnInput
from actors.runtime.lobby import Lobby
from actors.storage.formats import GameState
from worlds.contract.world import AnyWorld, Seat


class Turn(Struct, frozen=True):
    """Whom a running game waits for. It is empty for a game that ticks whether or not they move."""

    position: str = ""
    waits_for: tuple[Seat, ...] = ()
    allowed_s: float = 0  # The longest that asking for a move and getting it may take.


def position_hash(world: AnyWorld) -> str:
    """A hash of all but the tick, which also counts the actions that the rules ignore."""
    tick, world.state.tick = world.state.tick, 0
    digest = world.digest()
    world.state.tick = tick
    return digest


class MatchGames(Protocol):
    """Each method may raise `Unavailable`."""

    async def end(self, game_id: str) -> bool:
        """False if no node has the game."""

    async def turn(self, game_id: str) -> Turn | None:
        """None unless the game is running."""


class LocalGames:
    """Those of this node."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby

    async def end(self, game_id: str) -> bool:
        if (game := self._lobby.find(game_id)) is not None:
            game.end()
        return game_id in self._lobby.games

    async def turn(self, game_id: str) -> Turn | None:
        game = self._lobby.find(game_id)
        if game is None or game.summary.state is not GameState.RUNNING:
            return None
        if not isinstance(cadence := game.kind.cadence(game.settings), OnInput):
            return Turn()
        if (saved := await game.copy()) is None:
            return None
        await self._lobby.spare.turn()
        world = game.rules.restore(saved)
        allowed_ms = cadence.bot_step_ms + cadence.bot_deadline_ms(game.settings)
        waits_for = tuple(filter(world.can_act, world.seats()))
        return Turn(position_hash(world), waits_for, allowed_ms / 1000)
