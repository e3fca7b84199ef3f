"""The route that tells whom to ban. It is among the games' routes, and relayed as those."""

from quart import Blueprint, Response

from actors.operators.scopes import Scope
from actors.runtime.lobby import Lobby
from protocols.api.access import needs
from protocols.api.contract import Contract
from protocols.api.lookups import find_report
from protocols.api.replies import Problem, reply
from protocols.limits.networks import read_address
from protocols.operators.models import SeatedClient, SeatedClients


class ClientRoutes:
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby

    def add_to(self, games: Blueprint) -> None:
        games.get("/<game_id>/clients")(self.list_clients)

    @needs(Scope.BANS_MANAGE)
    @Contract(SeatedClients)
    async def list_clients(self, game_id: str) -> Response:
        """List the addresses and known players in a live game's seats."""
        if (game := self._lobby.find(game_id)) is None:
            await find_report(self._lobby, game_id)
            raise Problem(409, "the game has ended")
        addresses = {
            link.seat: str(address)
            for link, text in game.clients.items()
            if link.dismissal is None and (address := read_address(text)) is not None
        }
        players = {one.seat: one.player for one in game.summary.holders if one.left_tick is None}
        clients = [
            SeatedClient(one.id, one.name, addresses.get(one.id), players.get(one.id))
            for one in game.summary.players
            if one.id in addresses or one.id in players
        ]
        response = reply(SeatedClients(clients))
        response.cache_control.no_store = True
        return response
