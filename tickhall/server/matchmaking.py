"""Wires matchmaking into a server."""

from contextlib import suppress

from actors.matching.agent import Agent
from actors.matching.matchmaker import Matchmaker
from actors.matching.messages import Sync, Synced
from actors.matching.metrics import QueueMetrics
from actors.matching.settings import MatchSettings
from actors.matching.sizing import GroupSizes
from actors.matching.stored_places import TABLE
from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from protocols.cluster.channel import PeerError
from protocols.cluster.messages import MatchRequest, ShowMatch, StartMatch
from protocols.limits.gate import Gate
from protocols.matching.games import MatchedGames
from protocols.matching.places import NewPlaces
from protocols.matching.routes import QueueRoutes
from protocols.matching.sockets import QueueSockets
from protocols.transport.addresses import Addresses
from tickhall.config.plugins import installed_plugins
from tickhall.server.hosting import Hosting
from tickhall.server.node import Node
from tickhall.server.players import Players


class Matchmaking:
    def __init__(
        self,
        settings: MatchSettings,
        lobby: Lobby,
        node: Node,
        hosting: Hosting,
        players: Players,
        gate: Gate,
        addresses: Addresses,
    ) -> None:
        """It puts the queue in front of the `hosting`'s sockets."""
        self._finder, self._peers, self._spare = node.finder, node.peers, lobby.spare
        self.kinds = {kind for kind, _ in hosting.queue_wordings.values() if settings.enabled}
        hiding = [name for name, one in installed_plugins().items() if one.has_hidden_information]
        self._games = MatchedGames(settings, lobby, node.finder, node.peers, addresses, hiding)
        self._sizes = sizes = GroupSizes(lobby, self.kinds, settings.players)
        table, metrics = (
            lobby.archive.table(TABLE),
            QueueMetrics(lobby.metrics.registry, self.kinds),
        )
        self.matchmaker = Matchmaker(settings, sizes.of, self._games, table, lobby.spare, metrics)
        self.agent = Agent(settings, self._sync)
        places, passes = NewPlaces(settings, sizes, players.careers, gate), players.passes
        self._places = places
        self.blueprint = QueueRoutes(
            self.matchmaker, places, self._games, players.access, passes, addresses
        ).blueprint()
        self.sockets = QueueSockets(
            self.agent, places, passes, hosting.holds_key, lobby.metrics.connections
        )
        for path, (kind, wording) in hosting.queue_wordings.items():
            hosting.sockets[path] = self.sockets.around(hosting.sockets[path], path, kind, wording)
        node.answer_for_queues = self._answer

    def use(self, settings: MatchSettings) -> None:
        self.matchmaker.settings = self.agent.settings = settings
        self._games.settings = self._places.settings = settings
        self._sizes.measure_again(settings.players)

    async def _sync(self, news: Sync) -> Synced:
        synced: Synced | None = None
        if (leader := await self._finder.leader()) is None:
            synced = await self.matchmaker.ask(news)
        else:
            with suppress(PeerError):
                synced = await self._peers.ask(leader, news, Synced | None)
        if synced is None:
            raise Unavailable("the leader does not answer")
        return synced

    async def _answer(self, request: MatchRequest) -> object:
        await self._spare.turn()
        if isinstance(request, StartMatch):
            return await self._games.start_here(request)
        if isinstance(request, ShowMatch):
            return self._games.show_here(request)
        try:
            return await self.matchmaker.ask(request)
        except Unavailable:
            return None
