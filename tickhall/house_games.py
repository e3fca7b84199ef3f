"""The games that a server keeps going by itself."""

import trio

from actors.game import Game
from actors.kind import Entrant
from actors.lobby import Lobby
from actors.messages import Why
from protocols.arena.poller import BUILT_IN
from protocols.nuggets.port import open_known_port
from protocols.options import WireOptions
from protocols.transport.datagrams import DatagramSocket

_DEMO_BOTS = [Entrant(f"demo {number}", BUILT_IN) for number in range(1, 5)]
_REST_AFTER_A_FAULT_S = 1.0


async def keep_nuggets_open(lobby: Lobby, socket: DatagramSocket, options: WireOptions) -> None:
    """The well-known port always holds a game."""
    while not lobby.closing:
        await _see_out(open_known_port(lobby, socket, options))


async def keep_demo_running(lobby: Lobby) -> None:
    """One match after another, until an operator ends one."""
    while not lobby.closing:
        settings = {"pace": "clock", "min_players": 1}
        await _see_out(game := lobby.create("arena", settings, entrants=_DEMO_BOTS))
        if game.ending is Why.FINISHED and game.report().tick < game.settings.ticks:
            return


async def _see_out(game: Game) -> None:
    await game.closed.wait()
    if game.ending is Why.FAILED:
        await trio.sleep(_REST_AFTER_A_FAULT_S)
